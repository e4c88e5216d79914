"""Dask frames with chosen partitions, and the comparison with the local join."""

import dask.dataframe as dd
import pandas as pd
import pytest

import asofx


def _itself(part):
    return part


def of_parts(parts, **arguments):
    return dd.from_map(_itself, parts, meta=parts[0][:0], **arguments)


def cut(frame, *cuts):
    return [frame[begin:end] for begin, end in zip([0, *cuts], [*cuts, len(frame)], strict=True)]


def evenly(frame, count):
    return of_parts(cut(frame, *(len(frame) * at // count for at in range(1, count))))


def check_equal(result, expected):
    """Every partition has the announced dtypes, and together they are the expected rows."""
    parts = dd.compute(*result.to_delayed())
    assert len(parts) == result.npartitions
    for part in parts:
        assert list(map(str, part.dtypes)) == list(map(str, result.dtypes))
    for found, wanted in zip(result.dtypes, expected.dtypes, strict=True):
        assert str(found).lower().replace("boolean", "bool") == (
            str(wanted).lower().replace("boolean", "bool")
        )
    whole = pd.concat([part.astype(object) for part in parts])
    pd.testing.assert_frame_equal(whole, expected.astype(object), check_index_type=False)


def check_same(left, right, lazy_left, lazy_right, **options):
    """The same rows as the local join, or the same kind of error. Tells whether it gave rows."""
    try:
        expected = asofx.join(left, right, **options)
    except asofx.Error as error:
        refusal = error
    else:
        check_equal(asofx.dask.join(lazy_left, lazy_right, **options), expected)
        return True
    with pytest.raises(type(refusal)) as caught:
        asofx.dask.join(lazy_left, lazy_right, **options).compute()
    # Which of several faults the tasks meet first is up to the scheduler.
    in_tasks = isinstance(refusal, asofx.AmbiguousMatchError) or (
        isinstance(refusal, asofx.NullKeyError) and getattr(lazy_right, "npartitions", 1) == 1
    )
    assert in_tasks or str(caught.value) == str(refusal)
    return False

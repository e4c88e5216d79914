"""`join` on Dask DataFrames. Dask schedules and shuffles; `asofx.join` joins."""

from functools import partial
from typing import Any, Unpack

import dask
import dask.dataframe as dd
import pandas as pd

import asofx
from asofx._core import Report
from asofx._errors import OptionError, TypeMismatchError
from asofx._join import _sides
from asofx._options import JoinOptions, refuse_unknown
from asofx.dask._expression import deferred
from asofx.dask._plan import plan
from asofx.dask._result import result_meta
from asofx.dask._side import Side, empty_like, kept_right

__all__ = ["join"]


def join(
    left: dd.DataFrame | pd.DataFrame,
    right: Any,
    *,
    report: Report | None = None,
    **options: Unpack[JoinOptions],
) -> dd.DataFrame:
    """`asofx.join`, lazily. The result has the left's partitions, index and row order.

    Options and types are checked at once. When the result is first computed, a pass over the keys
    finds how the inputs are partitioned. Attached integers and booleans are nullable wherever a
    row could lack a match.

    Args:
        left: A Dask DataFrame, or a pandas frame as its one partition.
        right: A Dask DataFrame or any right side of `asofx.join`; or a list of these, each bare or
            in a `Right`.
        report: Refused, since no single call makes the result.
        **options: Those of `asofx.join`. `threads` is for each task, and 1 by default.

    >>> trades = dd.from_pandas(pd.DataFrame({"t": [0, 5, 9]}), npartitions=2)
    >>> quotes = dd.from_pandas(pd.DataFrame({"t": [1, 2, 8], "bid": [7, 8, 9]}), npartitions=3)
    >>> join(trades, quotes, on="t").compute()["bid"].tolist()
    [<NA>, 8, 9]
    """
    refuse_unknown("join", options, JoinOptions.__optional_keys__)
    given = _sides(right, options, None)
    if report is not None or any(own is not None for _, _, own in given):
        raise OptionError("report describes one call, but Dask makes many; leave it out")
    if isinstance(left, pd.DataFrame):
        with dask.config.set({"dataframe.convert-string": False}):
            left = dd.from_pandas(left, npartitions=1, sort=False)
    if not isinstance(left, dd.DataFrame):
        raise TypeMismatchError(
            f"left side: a {type(left).__name__} is no Dask or pandas DataFrame", "left"
        )
    rights = [(kept_right(table), own) for table, own, _ in given]
    empty = empty_like(left)
    labels = asofx.join(
        empty, [asofx.Right(empty_like(table), **own) for table, own in rights]
    ).columns
    sides = [
        Side.of(empty, table, own, position if len(rights) > 1 else None)
        for position, (table, own) in enumerate(rights)
    ]
    tables = [table for table, _ in rights]
    meta = result_meta(left._meta, sides, labels)
    return deferred(partial(plan, left, tables, sides, labels), meta, left.divisions)

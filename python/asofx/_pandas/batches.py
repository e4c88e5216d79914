"""A stream's pandas frames as tables whose types do not drift, and its results as frames."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Final

import numpy as np
import pandas as pd
import pyarrow as pa

from asofx import _numpy
from asofx._core import Column, Table
from asofx._errors import Error, Side
from asofx._join import join
from asofx._options import compared_names, key_names, wanted_names
from asofx._pandas import arrays, frames
from asofx._pandas.arrays import Array
from asofx._pandas.assembly import frame_of, index_of
from asofx._source import Source

Joins = Sequence[Mapping[str, Any]]
_TYPED_BY_KEYS: Final = ("age", "matched_on")
_MOST_DIGITS = 38  # Of a 128-bit decimal.


def _has_values(array: Array) -> bool:
    return len(array) > 0 and not (pd.isna(array[0]) is True and pd.isna(array).all())


def _in_steady_type(column: Column) -> Column:
    """Widens what PyArrow chose to fit this batch's values alone."""

    def steady(kind: Any) -> Any:
        if pa.types.is_dictionary(kind):
            return pa.dictionary(pa.int32(), steady(kind.value_type), kind.ordered)
        if pa.types.is_decimal128(kind):
            return pa.decimal128(_MOST_DIGITS, kind.scale)
        return pa.large_string() if pa.types.is_string(kind) else kind

    values = pa.chunked_array(column)
    return Column.from_arrow(values.cast(steady(values.type)))


def _to_column(fields: frames.Fields, at: int, *, is_compared: bool) -> Column:
    array = fields.array(at)
    dtype = array.dtype
    if dtype == np.dtype(object) and (text := _numpy.from_text(array)) is not None:
        return text
    if dtype == np.dtype(bool):
        return fields.key(at)
    column = fields.key(at) if is_compared else fields.arrow(at)
    is_chosen = dtype.kind == "O" and not isinstance(array, pd.arrays.ArrowExtensionArray)
    return _in_steady_type(column) if is_chosen else column


def to_table(frame: pd.DataFrame, joins: Joins, right: int | None) -> tuple[Table, Source]:
    """A column without values gets the null type, since pandas had to guess its dtype."""
    side: Side = "left" if right is None else "right"
    own = joins if right is None else [joins[right]]
    compared = {name for options in own for name in compared_names(options, side)}
    wanted = None if right is None else wanted_names(joins[right])
    fields = frames.Fields(frame, side, compared)
    levels = fields.add_index() if right is None else []
    columns, dtypes, unsettled = [], [], []
    for at, name in enumerate(fields.names):
        array = fields.array(at)
        dtypes.append(array.dtype)
        if (wanted is None or name in wanted) and _has_values(array):
            columns.append(_to_column(fields, at, is_compared=name in compared))
        else:
            columns.append(Column.nulls(len(frame)))
            unsettled.append(name)
    source = Source("pandas", fields.names, fields.labels, dtypes, unsettled, levels)
    return Table.of(fields.names, columns), source


def _all_missing(rows: int, dtype: Any) -> Array:
    empty = np.empty(0, dtype) if isinstance(dtype, np.dtype) else pd.array([], dtype)
    if rows == 0:
        return empty
    needs_mask = isinstance(dtype, np.dtype) and dtype.kind in "biu"
    return arrays.take_rows(pd.array(empty) if needs_mask else empty, np.full(rows, -1))


def _to_array(column: Column, dtype: Any, missing_object: object) -> Array:
    if dtype is None:
        return arrays.from_arrow(column)
    if len(column) == 0 or column.plain_format == "n":
        array = _all_missing(len(column), dtype)
    else:
        array = arrays.from_arrow(column, dtype)
    if dtype == np.dtype(object):
        array[pd.isna(array)] = missing_object
    return array.astype(dtype) if dtype == np.dtype(np.float16) else array


def _guessed_dtypes(options: Mapping[str, Any], left: Source, right: Source) -> dict[str, Any]:
    """Of `age` and `matched_on`, while a key has had no value: what `join` gives empty frames."""
    if "add" not in options or right.kind != "pandas":
        return {}
    keys = [(left, key_names(options, "left")[0][0]), (right, key_names(options, "right")[0][0])]
    if not any(name in source.unsettled for source, name in keys):
        return {}
    ours, theirs = (
        pd.DataFrame({"key": _all_missing(0, source.dtypes[source.names.index(name)])})
        for source, name in keys
    )
    own = {name: options[name] for name in ("offset", "dates_at") if name in options}
    with suppress(Error):  # The guesses need not compare.
        return {
            added: join(ours, theirs, on="key", add=added, **own).dtypes.iloc[-1]
            for added in _TYPED_BY_KEYS
        }
    return {}


def _attached(
    names: list[str], columns: list[Column], joins: Joins, sources: Mapping[int | None, Source]
) -> Iterator[tuple[Any, Array]]:
    """The label and the values of each column that the right tables add."""
    rest = zip(names, columns, strict=True)
    for right, options in enumerate(joins):
        if (source := sources.get(right)) is None:
            break  # Its batches came before a checkpoint from C or C++.
        keys = key_names(options, "left"), key_names(options, "right")
        layout = frames.Layout(frames.attached_names(source.names, *keys, options), options)
        for origin, (name, column) in zip(layout.sources, rest, strict=False):
            at = source.names.index(origin)
            label = source.labels[at] if origin == name else name
            yield label, _to_array(column, source.dtypes[at], np.nan)
        guessed = _guessed_dtypes(options, sources[None], source)
        for added, (name, column) in zip(layout.added, rest, strict=False):
            if added in guessed:
                yield name, _all_missing(len(column), guessed[added])
            else:
                yield name, arrays.from_arrow(column)
    yield from ((name, arrays.from_arrow(column)) for name, column in rest)


def to_frame(table: Table, joins: Joins, sources: Mapping[int | None, Source]) -> pd.DataFrame:
    """A result as `join` gives it for frames, the left's index included."""
    names, columns = table.column_names, table.columns
    if not columns:
        return pd.DataFrame()
    left = sources[None]
    width = len(left.names)
    values = [_to_array(*pair, None) for pair in zip(columns, left.dtypes, strict=False)]
    in_index = {left.names.index(name): label for name, label in left.levels}
    levels = [
        pd.Index(values[at], values[at].dtype, copy=False, name=label, tupleize_cols=False)
        for at, label in in_index.items()
    ]
    labels = [label for at, label in enumerate(left.labels) if at not in in_index]
    values = [array for at, array in enumerate(values) if at not in in_index]
    for label, array in _attached(names[width:], columns[width:], joins, sources):
        labels.append(label)
        values.append(array)
    index = levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
    return frame_of(values, index_of(labels), index)

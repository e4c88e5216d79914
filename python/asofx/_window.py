"""`window`: statistics of the right rows around each left row."""

import datetime
from collections.abc import Mapping
from typing import Any, Literal, Unpack

from asofx import _core, _polars
from asofx._errors import OptionError
from asofx._index import Index
from asofx._inputs import as_kind, kind_of, to_table
from asofx._join import _left_keys, _right_side
from asofx._options import Distance, Names, PassOptions, TableOptions, names_in, refuse_unknown

_KEEP_THEIR_TYPE = (":min", ":max", ":first", ":last")


class WindowOptions(PassOptions, TableOptions, total=False):
    before: Distance | None
    after: Distance | None
    closed: Literal["right", "left", "both", "neither"]
    opening_row: bool
    row_range: bool
    nulls_equal: bool
    dates_at: str | datetime.time | None


def window(
    left: Any,
    right: Any,
    *,
    agg: Mapping[Any, Names] | None = None,
    report: _core.Report | None = None,
    **options: Unpack[WindowOptions],
) -> Any:
    """Attach to each left row statistics of the right rows in a window around its key.

    Either side may be in any order. The result has the left's order and, as in `join`, its kind.

    Args:
        left: A pandas or Polars frame, a PyArrow table, any Arrow stream, or a dict of arrays.
        right: The same, or an `Index`.
        agg: For each right column, one or a list of "count", "sum", "mean", "min", "max", "first",
            "last", "std" and "weighted_mean(COLUMN)". Each skips nulls.
        report: Filled with how the call ran.
        **options:
            before, after: How far the window reaches from the left key; "inf" for no end.
            closed: The ends that hold their rows: "right" (default), "left", "both" or "neither".
            opening_row: Also count the row in force as the window opens.
            row_range: Add first_row, last_row and row_count.
            on, by and their left_ and right_ forms, skip_nulls, null_keys, nulls_equal, dates_at,
            require_sorted, prefix, suffix, threads, instruction_set: As in `join`.

    >>> import pyarrow as pa
    >>> readings = {"t": [1, 2, 4], "temp": [10.0, 12.0, 17.0]}
    >>> agg = {"temp": ["mean", "count"]}
    >>> window(pa.table({"t": [3, 9]}), readings, on="t", before=3, agg=agg).to_pydict()
    {'t': [3, 9], 'temp_mean': [11.0, None], 'temp_count': [2, 0]}
    """
    refuse_unknown("window", options, WindowOptions.__optional_keys__)
    if not isinstance(agg, Mapping | None):
        raise OptionError('agg maps columns to statistics, such as {"bid": ["mean", "count"]}')
    texts = [f"{name}:{each}" for name, wanted in (agg or {}).items() for each in names_in(wanted)]
    sources = [_core.aggregate_columns(text) for text in texts]

    def attach(table: _core.Table) -> _core.Table:
        columns = [name for names in sources for name in names]
        prepared = _right_side(right, {**options, "columns": columns})
        return _core.window(table, prepared, {**options, "agg": texts}, report)

    kind = kind_of(type(left))
    if kind not in {"polars", "pandas"}:
        return as_kind(attach(to_table(left, "left")), kind)
    on, by = _left_keys(right, options)
    if kind == "polars":
        return _polars.extend(left, on + by, attach, {})

    from asofx._pandas import arrays, frames

    outline = frames._outline(left, (on, by), {})
    _, names, gathered = outline.split(attach(outline.table))
    own = _pandas_dtypes(right)
    dtypes = [None] * len(names)
    dtypes[: len(texts)] = [
        own.get(name) if text.endswith(_KEEP_THEIR_TYPE) else None
        for text, (name, _) in zip(texts, sources, strict=True)
    ]
    return frames._result(left, None, list(map(arrays.from_arrow, gathered, dtypes)), names)


def _pandas_dtypes(right: Any) -> dict[str, Any]:
    """By column name; none unless the right side is, or was, a pandas frame."""
    frame = right._pandas_schema if isinstance(right, Index) else right
    if kind_of(type(frame)) != "pandas":
        return {}
    return {str(label): dtype for label, dtype in frame.dtypes.items()}

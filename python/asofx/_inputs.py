"""Whatever users pass, as the library's columns and tables. No other library is imported first."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from asofx import _numpy, _polars
from asofx._core import Column, Keys, Table
from asofx._errors import Error, Side, TypeMismatchError, placed

Kind = Literal["table", "batch", "reader", "polars", "pandas", "arrow", "mapping", "other"]

_KINDS: list[tuple[str, str, Kind]] = [
    ("pyarrow", "Table", "table"),
    ("pyarrow", "RecordBatch", "batch"),
    ("pyarrow", "RecordBatchReader", "reader"),
    ("polars", "DataFrame", "polars"),
    ("pandas", "DataFrame", "pandas"),
]


def _is_arrow(cls: type) -> bool:
    return hasattr(cls, "__arrow_c_stream__") or hasattr(cls, "__arrow_c_array__")


def _kind_of(cls: type) -> Kind:
    for module, name, kind in _KINDS:
        if issubclass(cls, getattr(sys.modules.get(module), name, ())):
            return kind
    if _is_arrow(cls):
        return "arrow"
    return "mapping" if issubclass(cls, Mapping) else "other"


kind_of: Callable[[type], Kind] = lru_cache(maxsize=64)(_kind_of)


def to_column(values: Any, side: Side, name: str | None = None) -> Column:
    """An array of any library, or a sequence, as a column."""
    try:
        return _to_column(values)
    except Error as error:
        raise placed(error, side, name) from None


def _to_column(values: Any) -> Column:
    if isinstance(values, Column):
        return values
    if isinstance(values, np.ndarray):
        return _numpy.from_numpy(values)
    if (pandas := sys.modules.get("pandas")) and isinstance(
        values, (pandas.Series, pandas.Index, pandas.api.extensions.ExtensionArray)
    ):
        from asofx._pandas import arrays

        return arrays.to_column(arrays.unwrap(values))
    if (polars := sys.modules.get("polars")) and isinstance(values, polars.Series):
        return _polars.to_column(values)
    if _is_arrow(type(values)):
        return Column.from_arrow(values)
    if isinstance(values, (list, tuple, range)):
        return _numpy.from_sequence(values)
    return _numpy.from_numpy(np.asarray(values))


def _is_array(value: object) -> bool:
    if isinstance(value, (str, bytes)):
        return False
    return isinstance(value, Sequence) or _is_arrow(type(value)) or np.ndim(value) > 0  # type: ignore[arg-type]


def to_entities(by: Any, side: Side) -> list[Column]:
    """Columns from None, one array, or a list of arrays."""
    if by is None:
        return []
    if isinstance(by, (list, tuple)) and by and _is_array(by[0]):
        return [to_column(values, side) for values in by]
    return [to_column(by, side)]


def to_keys(on: Any, by: Any, side: Side, skip_nulls: Any = None, **ordered: Any) -> Keys:
    """One side's arrays. `ordered` may have `known_at`, `available_on` and `revision`."""
    more: dict[str, Any] = {
        name: to_column(values, side, name)
        for name, values in ordered.items()
        if values is not None
    }
    if skip_nulls is not None:
        more["skip_nulls"] = to_entities(skip_nulls, side)
    return Keys(to_column(on, side), to_entities(by, side), **more)


def to_table(table: Any, side: Side, wanted: Collection[str] | None = None) -> Table:
    """A table of any library. Columns outside `wanted`, if given, may be left out."""
    kind = kind_of(type(table))
    if kind == "batch":
        return Table.from_batch(table)
    if kind == "polars":
        return _polars.to_table(table, side, wanted)
    if kind == "pandas":
        from asofx._pandas import frames

        return frames.to_table(table, side, wanted)
    if kind == "mapping":
        names = [str(name) for name in table]
        pairs = zip(names, table.values(), strict=True)
        return Table.of(names, [to_column(values, side, name) for name, values in pairs])
    if kind == "other":
        name, remedy = type(table).__name__, "collect a lazy frame first"
        if hasattr(table, "__dask_graph__"):
            name, remedy = f"Dask {name}", "compute it first, or use asofx.dask.join"
        raise TypeMismatchError(
            f"{side} side: a {name} is no table; pass a data frame, an Arrow stream or a dict of "
            f"arrays ({remedy})",
            side,
        )
    return Table.from_arrow(table)


def as_kind(table: Table, kind: Kind) -> Any:
    """A result as the kind of PyArrow table that the left was; for any other kind, as it is."""
    if kind not in {"table", "batch", "reader"}:
        return table
    import pyarrow

    reader = pyarrow.RecordBatchReader.from_stream(table)
    if kind == "reader":
        return reader
    if kind == "table":
        return reader.read_all()
    batches = list(reader)
    if len(batches) == 1:
        return batches[0]
    result = pyarrow.Table.from_batches(batches, reader.schema)
    columns = [each.combine_chunks() for each in result]
    return pyarrow.RecordBatch.from_arrays(columns, schema=result.schema)

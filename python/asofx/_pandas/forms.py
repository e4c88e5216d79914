"""pandas' dtypes and arrays in the note of a checkpoint, free of pandas' own pickled layout."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype
from pandas.api.types import pandas_dtype

from asofx._notes import Form
from asofx._pandas import arrays
from asofx._pandas.arrays import Array


def _to_stream(values: Any) -> bytes:
    import pyarrow as pa

    table, sink = pa.table({"values": values}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def _from_stream(data: bytes) -> Any:
    import pyarrow as pa

    values = pa.ipc.open_stream(data).read_all()[0]
    values.validate(full=True)
    return values


def _dtype_form(dtype: Any) -> Form | None:
    if isinstance(dtype, pd.CategoricalDtype):
        return "categories", arrays.unwrap(dtype.categories), dtype.ordered
    if isinstance(dtype, pd.StringDtype):
        return "string", dtype.storage, dtype.na_value
    if isinstance(dtype, pd.ArrowDtype):
        import pyarrow as pa

        return "arrow dtype", _to_stream(pa.chunked_array([], dtype.pyarrow_dtype))
    with suppress(TypeError, ValueError):
        if pandas_dtype(str(dtype)) == dtype:
            return "named dtype", str(dtype)
    return None


def _array_form(array: Array) -> Form | None:
    dtype = array.dtype
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return "arrow", dtype, _to_stream(array.__arrow_array__())
    if isinstance(array, arrays.MASKED):
        values, mask = arrays.masked_parts(array)
        return "masked", dtype, np.where(mask, values.dtype.type(0), values), mask
    if isinstance(array, pd.Categorical):
        return "codes", dtype, array.codes
    if isinstance(dtype, (pd.DatetimeTZDtype, pd.PeriodDtype)):
        return "ticks", array.asi8, dtype
    if isinstance(array, pd.arrays.IntervalArray):
        return "intervals", arrays.unwrap(array.left), arrays.unwrap(array.right), array.closed
    if isinstance(dtype, (pd.StringDtype, pd.SparseDtype)):
        return "values", dtype, np.asarray(array)
    return None


def form_of(value: Any) -> Form | None:
    if value is pd.NA or value is pd.NaT:
        return ("NA" if value is pd.NA else "NaT",)
    if isinstance(value, ExtensionDtype):
        return _dtype_form(value)
    return _array_form(value) if isinstance(value, ExtensionArray) else None


def _string_dtype(storage: Any, missing: Any) -> Any:
    if missing is pd.NA:
        return pd.StringDtype(storage)
    if pd.__version__.startswith("2.2."):  # Where that dtype had a storage's name.
        return pandas_dtype("string[pyarrow_numpy]")
    return pd.StringDtype(storage, na_value=missing)


MAKERS: dict[str, Callable[..., Any]] = {
    "NA": lambda: pd.NA,
    "NaT": lambda: pd.NaT,
    "categories": lambda values, ordered: pd.CategoricalDtype(
        pd.Index(values, dtype=values.dtype, tupleize_cols=False), ordered
    ),
    "string": _string_dtype,
    "arrow dtype": lambda data: pd.ArrowDtype(_from_stream(data).type),
    "named dtype": pandas_dtype,
    "arrow": lambda dtype, data: dtype.__from_arrow__(_from_stream(data)),
    "masked": lambda dtype, values, mask: dtype.construct_array_type()(values, mask),
    "codes": lambda dtype, codes: pd.Categorical.from_codes(codes, dtype=dtype),
    "ticks": arrays.from_ticks,
    "intervals": pd.arrays.IntervalArray.from_arrays,
    "values": lambda dtype, values: pd.array(values, dtype),
}

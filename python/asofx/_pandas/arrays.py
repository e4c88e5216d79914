"""pandas' arrays as columns, and gathered columns as pandas' arrays again."""

import datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import take
from pandas.arrays import ArrowExtensionArray, BooleanArray, FloatingArray, IntegerArray

from asofx import _numpy
from asofx._core import Column
from asofx._errors import TypeMismatchError
from asofx._scalars import zone_name

# A NumPy array, or one of pandas' extension arrays. Naive times are NumPy's.
Array = Any

MASKED = (IntegerArray, FloatingArray, BooleanArray)
_BITS = {1: "C", 2: "S", 4: "I", 8: "L"}
_EXACT_IN_FLOAT64 = 2**53


def unwrap(values: Any) -> Array:
    """The array inside a Series, an Index or a wrapper of NumPy's, not copied."""
    if isinstance(values, (pd.Series, pd.Index)):
        values = values.array
    if type(values) is pd.arrays.NumpyExtensionArray or isinstance(values.dtype, np.dtype):
        return np.asarray(values)
    return values


def array_at(frame: pd.DataFrame, position: int) -> Array:
    """A frame's column, without the cost of making a Series."""
    return unwrap(frame._get_column_array(position))  # type: ignore[operator]


def zoned_as_numpy(array: Array) -> NDArray[Any]:
    """Zoned timestamps as `datetime64` in UTC, not copied."""
    times: NDArray[Any] = array.asi8.view(array.dtype.base)
    return times


def plain_times(array: Array) -> tuple[Array, str]:
    """Zoned timestamps as NumPy's, and their zone; any other array as it is."""
    if isinstance(array.dtype, pd.DatetimeTZDtype):
        return zoned_as_numpy(array), zone_name(array.dtype.tz)
    return array, ""


def to_column(array: Array) -> Column:
    """The values, for comparison as keys or entities."""
    if isinstance(array, np.ndarray):
        return _numpy.from_numpy(array)
    dtype = array.dtype
    if isinstance(array, ArrowExtensionArray):
        return Column.from_arrow(array.__arrow_array__())
    if isinstance(array, MASKED):
        return _numpy.from_numpy(*masked_parts(array))
    if isinstance(dtype, pd.DatetimeTZDtype):
        times, zone = plain_times(array)
        return _numpy.from_numpy(times, zone=zone)
    if isinstance(dtype, pd.CategoricalDtype):
        return to_column(unwrap(array.categories)).take(array.codes.astype(np.int64))
    if isinstance(dtype, pd.PeriodDtype):
        raise TypeMismatchError("a period is no point in time; convert it with to_timestamp()")
    return _numpy.from_numpy(np.asarray(array))


def masked_parts(array: Array) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """A nullable array's values and mask. pandas' public accessors would copy both."""
    return array._data, array._mask


def bits_of(values: NDArray[Any], missing: _numpy.Mask = None) -> Column:
    """Fixed-width values as unsigned integers, to be moved or tested for equality."""
    return _numpy.view(_BITS[values.itemsize], values, missing)


def missing_in(array: Array) -> NDArray[np.bool_]:
    """Where the values are missing or NaN, which nullable floats tell apart."""
    missing: NDArray[np.bool_] = np.asarray(pd.isna(array))
    if array.dtype.kind == "f" and not isinstance(array, np.ndarray):
        missing = missing | np.isnan(array.to_numpy(np.float64, na_value=np.nan))
    return missing


def to_payload(array: Array, missing: _numpy.Mask = None) -> Column | None:
    """What the library gathers for `from_payload`; None if only `take_rows` can move the values.

    NaN, NaT and the like are mere bits to the library, unless `missing` marks them.
    """
    if isinstance(array, np.ndarray):
        dtype = array.dtype
        movable = dtype.kind in "biufmM" and dtype.itemsize in _BITS and dtype.isnative
        return bits_of(array, missing) if movable else None
    if isinstance(array, ArrowExtensionArray):
        return to_column(array)
    if isinstance(array, MASKED):
        values, mask = masked_parts(array)
        return bits_of(values, mask if missing is None else missing)
    if isinstance(array, pd.Categorical):
        return bits_of(array.codes, missing)
    if isinstance(array.dtype, (pd.DatetimeTZDtype, pd.PeriodDtype)):
        return bits_of(array.asi8, missing)
    return None


def _release(gathered: Column, dtype: np.dtype[Any], null_value: object) -> NDArray[Any]:
    return gathered.release_values(np.array(null_value, dtype).tobytes()).view(dtype)


def from_payload(like: Array, gathered: Column, *, complete: bool, promote: bool) -> Array:
    """The gathered rows of `like`, in its dtype where that can hold what is missing.

    Unless all rows matched (`complete`), NumPy's integers and booleans become nullable, or with
    `promote` what pandas makes of them.
    """
    dtype = like.dtype
    if isinstance(like, np.ndarray):
        values = _release(gathered, dtype, {"f": np.nan, "m": "NaT", "M": "NaT"}.get(dtype.kind, 0))
        if complete or dtype.kind in "fmM":
            return values
        return _with_gaps(values, gathered.null_mask(), promote=promote)
    if isinstance(like, ArrowExtensionArray):
        import pyarrow as pa

        return dtype.__from_arrow__(pa.chunked_array(gathered))
    if isinstance(like, MASKED):
        return type(like)(_release(gathered, dtype.numpy_dtype, 0), gathered.null_mask())
    if isinstance(like, pd.Categorical):
        codes: Any = _release(gathered, like.codes.dtype, -1)
        return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    return _release_ticks(gathered, dtype)


def _release_ticks(gathered: Column, dtype: Any) -> Array:
    return from_ticks(_release(gathered, np.dtype("m8[ns]"), "NaT").view(np.int64), dtype)


def from_ticks(ticks: NDArray[np.int64], dtype: Any) -> Array:
    """Zoned timestamps or periods from their `asi8`."""
    if dtype.kind == "M":
        # The public constructors take as long as a small join.
        return pd.arrays.DatetimeArray._simple_new(ticks.view(dtype.base), dtype=dtype)  # type: ignore[attr-defined]
    return dtype.construct_array_type()(ticks, dtype)


def _with_gaps(values: NDArray[Any], missing: NDArray[np.bool_], *, promote: bool) -> Array:
    if values.dtype.kind == "b":
        if not promote:
            return BooleanArray(values, missing)
        promoted = values.astype(object)
    elif promote and _fit_float64(values):
        promoted = values.astype(np.float64)
    else:
        return IntegerArray(values, missing)
    np.copyto(promoted, np.nan, where=missing)
    return promoted


def _fit_float64(integers: NDArray[Any]) -> bool:
    if integers.itemsize < np.dtype(np.float64).itemsize:
        return True
    if max(-int(integers.min()), int(integers.max())) <= _EXACT_IN_FLOAT64:
        return True
    rounded = integers.astype(np.float64)
    in_range = rounded.max() < float(np.iinfo(integers.dtype).max)
    return bool(in_range and (rounded.astype(integers.dtype) == integers).all())


def take_rows(array: Array, rows: NDArray[np.int64]) -> Array:
    """The given rows of any array, with its dtype's missing value for -1."""
    return take(array, rows, allow_fill=True)


def plain_to_arrow(array: Array) -> Column | None:
    """What `to_arrow` gives for NumPy's numbers and for times, sooner; else None."""
    dtype = array.dtype
    if isinstance(dtype, pd.DatetimeTZDtype):
        return to_column(array)
    if not isinstance(array, np.ndarray) or dtype not in _numpy.DTYPES.values():
        return None
    return _numpy.from_numpy(array, np.isnan(array) if dtype.kind == "f" else None)


def to_arrow(array: Array) -> Any:
    """Refuses unlike times, or text and bytes, which PyArrow would force into one type."""
    import pyarrow as pa

    values = pa.array(array, from_pandas=True)
    if array.dtype == object and (pa.types.is_temporal(values.type) or values.type == pa.binary()):
        kinds = sorted(set(map(_kind_of_object, array[~pd.isna(array)])))
        if len(kinds) > 1:
            raise TypeError("they mix " + " and ".join(kinds))
    return values


def _kind_of_object(value: object) -> str:
    if isinstance(value, (datetime.datetime, datetime.time)):
        return "naive times" if value.tzinfo is None else "zoned times"
    return "timedelta" if isinstance(value, datetime.timedelta) else type(value).__name__


def from_arrow(gathered: Column, like: Any = None) -> Array:
    """An Arrow column in the dtype `like` that it came from, or else in pandas' usual one."""
    arrow_format = gathered.plain_format
    plain = _numpy.DTYPES.get(arrow_format)
    if plain is not None and (like is None or (isinstance(like, np.dtype) and like == plain)):
        complete = plain.kind in "fmM" or not gathered.has_nulls()
        return from_payload(np.empty(0, plain), gathered, complete=complete, promote=False)
    if isinstance(like, pd.DatetimeTZDtype) and arrow_format.startswith(f"ts{like.unit[0]}:"):
        return _release_ticks(gathered, like)

    import pyarrow as pa

    values = pa.chunked_array(gathered)
    if like is None or like == np.dtype(bool):
        like = pd.BooleanDtype() if values.type == pa.bool_() and values.null_count else None
    if isinstance(like, pd.CategoricalDtype):
        array = _to_categorical(values, like)
    elif isinstance(like, pd.IntervalDtype):
        # pandas' own conversion makes up bounds for the gaps in integer intervals.
        whole = values.combine_chunks()
        left, right = (each.to_pandas() for each in getattr(whole, "storage", whole).flatten())
        array = pd.arrays.IntervalArray.from_arrays(left, right, like.closed)  # type: ignore[attr-defined]
    elif hasattr(like, "__from_arrow__"):
        array = like.__from_arrow__(values)
    elif like is not None and like == np.dtype(object):
        array = values.to_pandas(integer_object_nulls=True).to_numpy(dtype=object)
    else:
        array = unwrap(values.to_pandas(integer_object_nulls=True))
    return array.copy()  # What PyArrow shares is read-only.


def _to_categorical(values: Any, like: Any) -> Array:
    """Arrow values in the categories of `like`, and after those any others that occur."""
    import pyarrow as pa

    categories, parts = like.categories, []
    for chunk in values.chunks:
        encoded = chunk if pa.types.is_dictionary(chunk.type) else chunk.dictionary_encode()
        if len(encoded.dictionary) == 0:
            parts.append(np.full(len(chunk), -1))
            continue
        entries = from_arrow(Column.from_arrow(encoded.dictionary), like.categories.dtype)
        rows = encoded.indices.cast(pa.int64()).fill_null(-1).to_numpy()
        codes = categories.get_indexer_for(entries)
        unknown = np.flatnonzero((codes < 0) & ~pd.isna(entries))
        if len(unknown) and len(used := unknown[np.isin(unknown, rows)]):
            categories = categories.append(pd.Index(entries[used]).unique())
            codes = categories.get_indexer_for(entries)
        parts.append(np.append(codes, -1)[rows])
    dtype = like if categories is like.categories else pd.CategoricalDtype(categories, like.ordered)
    return pd.Categorical.from_codes(np.concatenate([np.empty(0, int), *parts]), dtype=dtype)

"""NumPy arrays and Python sequences as columns."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asofx import _scalars
from asofx._core import Column
from asofx._errors import OutOfRangeError, TypeMismatchError

Mask = NDArray[np.bool_] | None

_FORMATS = {
    np.dtype(code): arrow_format
    for code, arrow_format in zip(
        ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"], "csilCSILfg", strict=True
    )
}
DTYPES = {arrow_format: dtype for dtype, arrow_format in _FORMATS.items()}
_TIMES = [np.dtype(f"{kind}8[{unit}]") for kind in "mM" for unit in ("s", "ms", "us", "ns")]
DTYPES |= {_scalars.time_layout(dtype)[1]: dtype for dtype in _TIMES}


def view(arrow_format: str, values: NDArray[Any], missing: Mask = None) -> Column:
    """Shares the values where they are contiguous, reading them as the format says."""
    validity = None
    if missing is not None and missing.any():
        validity = ~np.packbits(missing, bitorder="little")
    if arrow_format == "b":
        return Column.view("b", len(values), np.packbits(values, bitorder="little"), validity)
    return Column.view(arrow_format, len(values), np.ascontiguousarray(values), validity)


def from_numpy(values: NDArray[Any], missing: Mask = None, zone: str = "") -> Column:
    """A column of the same values, in which NaT and masked values are null."""
    if values.ndim != 1:
        raise TypeMismatchError(f"a column has one dimension, but this has shape {values.shape}")
    if type(values) is not np.ndarray:
        missing = np.ma.getmaskarray(values) if np.ma.is_masked(values) else None
        values = np.asarray(values)
    dtype = values.dtype
    if (arrow_format := _FORMATS.get(dtype)) is not None:
        return view(arrow_format, values, missing)
    if not dtype.isnative:
        return from_numpy(values.astype(dtype.newbyteorder()), missing, zone)
    if dtype.kind in "mM":
        return _from_times(values, missing, zone)
    if dtype.kind == "b":
        return view("b", values, missing)
    if dtype == np.float16:
        return view("f", values.astype(np.float32), missing)
    if dtype.kind in "OSTU":
        objects = values.astype(object, copy=missing is not None)
        if missing is not None:
            objects[missing] = None
        return _from_objects(objects)
    raise TypeMismatchError(f"values of dtype {dtype} cannot be joined; convert them")


def from_sequence(values: Any) -> Column:
    """Goes by each value's own type, where `np.array` would turn [1, "a"] into two strings."""
    return _from_objects(np.fromiter(values, dtype=object, count=len(values)))


def from_text(objects: NDArray[Any], *, binary: bool = False) -> Column | None:
    """A column of the objects if each is a `str` (or `bytes`) or missing."""
    return Column.from_text(np.ascontiguousarray(objects), binary, _scalars.null_markers())


def _from_times(values: NDArray[Any], missing: Mask, zone: str) -> Column:
    dtype, arrow_format = _scalars.time_layout(values.dtype, zone)
    if missing is not None:
        values = np.where(missing, values.dtype.type("NaT"), values)
    ticks = _scalars.in_layout(values, dtype).view(np.int64)
    has_nat = len(ticks) and ticks.min() == _scalars.NAT
    return view(arrow_format, ticks, ticks == _scalars.NAT if has_nat else None)


def _is_missing(value: Any, markers: tuple[object, ...]) -> bool:
    if isinstance(value, (float, np.floating, np.datetime64, np.timedelta64)):
        return bool(np.isnan(value))
    return any(value is marker for marker in markers)


def _from_objects(objects: NDArray[Any]) -> Column:
    markers = _scalars.null_markers()
    if all(_is_missing(value, markers) for value in objects):
        return Column.nulls(len(objects))
    for binary in (False, True):
        if (text := from_text(objects, binary=binary)) is not None:
            return text
    missing = None
    present = objects
    if set(map(type, objects)) not in ({int}, {float}, {datetime.date}):
        missing = np.array([_is_missing(value, markers) for value in objects])
        present = objects[~missing]
    typed, zone = _to_typed(present.tolist())
    values = np.zeros(len(objects), typed.dtype)
    values[slice(None) if missing is None else ~missing] = typed
    if isinstance(present[0], datetime.time):
        return view("ttu", values, missing)
    return from_numpy(values, missing, zone)


def _to_typed(values: list[Any]) -> tuple[NDArray[Any], str]:
    """Python values of one kind, none missing, as an array; and their time zone."""
    types = set(map(type, values))

    def all_are(*kinds: type) -> bool:
        return all(issubclass(each, kinds) for each in types)

    if types == {datetime.date}:  # How pandas holds dates, so worth a faster way.
        days = np.fromiter(map(datetime.date.toordinal, values), np.int64, len(values))
        return np.datetime64("0000-12-31") + days, ""
    if all_are(*_scalars.TIME_TYPES):
        return _to_times(values)
    if all_are(datetime.time):
        return np.array([_scalars.microseconds_of_day(value) for value in values]), ""
    if all_are(bool, np.bool_):
        return np.array(values), ""
    if np.timedelta64 not in types:  # NumPy counts it among the integers.
        if all_are(int, np.integer):
            return _to_integers([int(value) for value in values]), ""
        if all_are(int, float, np.integer, np.floating):
            return np.array(values, np.float32 if types == {np.float32} else np.float64), ""
    if all_are(str):
        raise TypeMismatchError("text with a lone surrogate has no UTF-8 form; encode it to bytes")
    found = " and ".join(sorted(each.__name__ for each in types))
    raise TypeMismatchError(f"objects of type {found} make no column of numbers, times or text")


def _to_integers(values: list[int]) -> NDArray[Any]:
    try:
        return np.array(values, np.int64 if max(values) < 2**63 else np.uint64)
    except OverflowError:
        raise OutOfRangeError("the integers fit neither int64 nor uint64") from None


def _to_times(values: list[Any]) -> tuple[NDArray[Any], str]:
    times, zones = zip(*map(_scalars.to_numpy_time, values), strict=True)
    layouts = {_scalars.time_layout(dtype) for dtype in {time.dtype for time in times}}
    if len({arrow_format[:2] for _, arrow_format in layouts}) > 1 or any(zones) != all(zones):
        raise TypeMismatchError("dates, durations, naive and zoned times do not mix in one column")
    finest = np.result_type(*{time.dtype for time in times})
    return np.array([_scalars.in_layout(time, finest) for time in times]), zones[0]

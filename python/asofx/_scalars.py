"""Single Python, NumPy and pandas values in the forms that the library takes."""

import datetime
import sys
from functools import lru_cache
from typing import Any

import numpy as np

from asofx._core import Column
from asofx._errors import OptionError, OutOfRangeError, TypeMismatchError

NAT = -(2**63)
_EPOCH = datetime.datetime(1970, 1, 1)
_UTC_EPOCH = _EPOCH.replace(tzinfo=datetime.UTC)
_ARROW_UNITS = {"s": "s", "ms": "m", "us": "u", "ns": "n"}
_NANOSECONDS = {"d": 86400 * 10**9, "h": 3600 * 10**9, "min": 60 * 10**9}
_NANOSECONDS |= {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}


def null_markers() -> tuple[object, ...]:
    """The objects that, besides NaN, stand for a missing value."""
    pandas = sys.modules.get("pandas")
    return (None, np.ma.masked) if pandas is None else (None, pandas.NA, pandas.NaT, np.ma.masked)


@lru_cache(maxsize=64)
def time_layout(dtype: np.dtype[Any], zone: str = "") -> tuple[np.dtype[Any], str]:
    """The dtype in an Arrow unit that holds a NumPy time dtype's values, and its Arrow format.

    Days and longer units of `datetime64` are dates, whose Arrow type counts milliseconds.
    """
    unit = np.datetime_data(dtype)[0]
    if dtype.kind == "M" and unit in {"D", "W", "M", "Y"}:
        return np.dtype("M8[ms]"), "tdm"
    if unit in {"W", "D", "h", "m"}:
        unit = "s"
    if unit not in _ARROW_UNITS:
        raise TypeMismatchError(f"{dtype} has no unit between weeks and nanoseconds; convert it")
    letter = _ARROW_UNITS[unit]
    return np.dtype(f"{dtype.kind}8[{unit}]"), (
        f"ts{letter}:{zone}" if dtype.kind == "M" else f"tD{letter}"
    )


def in_layout(times: Any, dtype: np.dtype[Any]) -> Any:
    """NumPy times in the unit that `time_layout` chose. NumPy itself would let them wrap."""
    if times.dtype == dtype:
        return times
    converted = times.astype(dtype)
    wrapped = np.flatnonzero((converted.astype(times.dtype) != times) & ~np.isnat(times))
    if len(wrapped):
        row = int(wrapped[0])
        raise OutOfRangeError(f"the time in row {row} does not fit {dtype}", row=row)
    return converted


def zone_name(zone: datetime.tzinfo | None) -> str:
    """A time zone as Arrow spells it; empty for none."""
    if zone is None:
        return ""
    offset = zone.utcoffset(None)
    if offset is None:
        # dateutil's zones know only their file.
        return str(getattr(zone, "_filename", zone)).rpartition("zoneinfo/")[2]
    return datetime.time(tzinfo=datetime.timezone(offset)).isoformat()[8:] if offset else "UTC"


def _microseconds(time: datetime.datetime) -> int:
    return (time - (_EPOCH if time.tzinfo is None else _UTC_EPOCH)) // datetime.timedelta.resolution


def to_numpy_time(value: Any) -> tuple[Any, str]:
    """A date, datetime or timedelta of any library as a NumPy scalar, and its zone."""
    zone = zone_name(getattr(value, "tzinfo", None))
    if hasattr(value, "asm8"):  # pandas' scalars, which may hold nanoseconds
        return value.asm8, zone
    if isinstance(value, datetime.timedelta):
        return np.timedelta64(value // datetime.timedelta.resolution, "us"), zone
    if isinstance(value, datetime.datetime):
        return np.datetime64(_microseconds(value), "us"), zone
    return np.datetime64(value) if isinstance(value, datetime.date) else value, zone


TIME_TYPES = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)


def microseconds_of_day(time: datetime.time) -> int:
    return ((time.hour * 60 + time.minute) * 60 + time.second) * 10**6 + time.microsecond


def to_value(value: Any) -> object:
    """None, a number, text, or an Arrow format with the value's bits."""
    if type(value) in {int, str, float, bytes}:
        return value
    if type(value) is datetime.datetime:  # NumPy's scalars cost more than the look-up itself.
        return "tsu:" + zone_name(value.tzinfo), _microseconds(value)
    if isinstance(value, TIME_TYPES):
        time, zone = to_numpy_time(value)
        if (ticks := _ticks(time)) == NAT:
            return None
        dtype, arrow_format = time_layout(time.dtype, zone)
        return arrow_format, ticks if dtype == time.dtype else _ticks(in_layout(time, dtype))
    if any(value is marker for marker in null_markers()):
        return None
    if isinstance(value, datetime.time):
        return "ttu", microseconds_of_day(value)
    if isinstance(value, (bool, np.bool_)):
        return "b", int(value)
    if isinstance(value, np.float32):
        return "f", int(value.view(np.int32))
    if isinstance(value, (np.number, np.character)):
        return value.item()
    if isinstance(value, (int, str, float, bytes)):
        return value
    if isinstance(value, getattr(sys.modules.get("pyarrow"), "Scalar", ())):
        return _from_arrow_scalar(value)
    raise TypeMismatchError(f"a {type(value).__name__} cannot be a key or an entity")


def _ticks(time: Any) -> int:
    return int(time.view(np.int64))


def _from_arrow_scalar(scalar: Any) -> object:
    """Times go by their ticks, since Python's own cannot hold nanoseconds."""
    import pyarrow as pa

    if not scalar.is_valid:
        return None
    if pa.types.is_dictionary(scalar.type):
        return _from_arrow_scalar(scalar.value)
    if pa.types.is_temporal(scalar.type) and not pa.types.is_interval(scalar.type):
        return Column.from_arrow(pa.nulls(0, scalar.type)).plain_format, scalar.value
    return to_value(np.float32(scalar.as_py()) if scalar.type == pa.float32() else scalar.as_py())


def to_text(value: Any) -> str:
    """An option's value as the library's parser reads it."""
    if isinstance(value, str):
        return value
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, (datetime.timedelta, np.timedelta64)):
        # The largest whole unit, since an offset's text goes into column names.
        total = _nanoseconds(value)
        unit = next(unit for unit, size in _NANOSECONDS.items() if total % size == 0)
        return f"{total // _NANOSECONDS[unit]}{unit}" if total else "0s"
    return str(float(value) if isinstance(value, np.floating) else value)


def _nanoseconds(duration: datetime.timedelta | np.timedelta64) -> int:
    if isinstance(duration, datetime.timedelta):
        seconds = duration.days * 86400 + duration.seconds
        finest: int = getattr(duration, "nanoseconds", 0)
        return seconds * 10**9 + duration.microseconds * 1000 + finest
    if np.isnat(duration):
        raise OptionError("NaT is no duration; pass None to set no limit")
    dtype, _ = time_layout(duration.dtype)
    ticks = _ticks(in_layout(duration, dtype))
    return ticks * _NANOSECONDS[np.datetime_data(dtype)[0]]

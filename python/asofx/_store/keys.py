"""The values that order a dataset, in one form whatever their column's width or unit."""

import datetime
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from asofx._errors import NullKeyError, TypeMismatchError
from asofx._scalars import microseconds_of_day

Key = Any
"""An int (nanoseconds, for times of all kinds), a float or a str."""
Keys = NDArray[Any]
"""A column's keys, in its own unit."""

DAY = 86400 * 10**9
_NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_KINDS = {
    "integer": pa.types.is_integer,
    "float": pa.types.is_floating,
    "text": lambda type_: type_ in (pa.string(), pa.large_string(), pa.string_view()),
    "naive timestamp": lambda type_: pa.types.is_timestamp(type_) and type_.tz is None,
    "zoned timestamp": pa.types.is_timestamp,
    "date": pa.types.is_date,
    "duration": pa.types.is_duration,
    "time": pa.types.is_time,
}


def kind_of(type_: pa.DataType) -> str | None:
    """Keys compare if they are of one kind. None if the type cannot be a key."""
    return next((kind for kind, fits in _KINDS.items() if fits(type_)), None)


def _nanoseconds(time: pd.Timestamp | pd.Timedelta) -> int:
    return int(time.asm8.view(np.int64)) * _NANOSECONDS[time.unit]


class KeyType:
    def __init__(self, field: pa.Field) -> None:
        self.name: str = field.name
        self.type = field.type
        if (kind := kind_of(field.type)) is None:
            raise TypeMismatchError(
                f"column {self.name!r} is {field.type}, but only numbers, times and text can "
                "order a dataset",
                column=self.name,
            )
        self.kind = kind
        self.scale = _NANOSECONDS[getattr(field.type, "unit", "ns")]
        if kind == "date":
            self.scale = DAY if field.type == pa.date32() else _NANOSECONDS["ms"]

    def keys(self, table: pa.Table, where: str) -> Keys:
        """Refuses nulls and NaN."""
        column = table[self.name]
        if column.null_count == 0:
            if pa.types.is_temporal(self.type):
                column = column.cast(pa.int32() if self.type.bit_width == 32 else pa.int64())
            keys: Keys = column.to_numpy()
            if self.kind != "float":
                return keys
            if not np.isnan(keys).any():
                return keys.astype(np.float64, copy=False)
        row = int(column.is_null(nan_is_null=True).to_numpy().argmax())
        raise NullKeyError(
            f"{where}: column {self.name!r} has no value in row {row}", column=self.name, row=row
        )

    def at(self, keys: Keys, row: int) -> Key:
        return keys[row] if self.kind == "text" else keys[row].item() * self.scale

    def rank(self, keys: Keys, key: Key, side: Literal["left", "right"] = "left") -> int:
        """How many of the sorted keys are below `key`, or with "right" not above it."""
        if len(keys) == 0 or key < self.at(keys, 0):
            return 0
        if key > self.at(keys, -1):
            return len(keys)
        if keys.dtype.kind in "iu":
            key = keys.dtype.type(-(-key // self.scale) if side == "left" else key // self.scale)
        return int(keys.searchsorted(key, side))

    def parse(self, value: Any, what: str) -> Key:
        """A user's value as a key."""
        try:
            key = self._parse(value)
        except (ValueError, TypeError, OverflowError):
            key = None
        if key is None:
            raise TypeMismatchError(
                f"{what} is {value!r}, but column {self.name!r} holds {self.kind} values",
                column=self.name,
            )
        return key

    def _parse(self, value: Any) -> Key:
        if pd.isna(value):
            return None
        if self.kind == "text":
            return value if isinstance(value, str) else None
        if isinstance(value, Real) and not isinstance(value, np.timedelta64):
            if self.kind == "integer" and isinstance(value, Integral):
                return int(value)
            return float(value) if self.kind == "float" else None
        if self.kind in ("integer", "float"):
            return None
        if self.kind == "duration":
            return _nanoseconds(pd.Timedelta(value))
        if self.kind == "time":
            return microseconds_of_day(value) * 1000 if isinstance(value, datetime.time) else None
        time = pd.Timestamp(value)
        return _nanoseconds(time) if (time.tz is None) != (self.kind == "zoned timestamp") else None

    def show(self, key: Key) -> Any:
        """A key as a user's value. None stays None."""
        if key is None or not pa.types.is_temporal(self.type):
            return key
        if self.kind == "date":
            return datetime.date(1970, 1, 1) + datetime.timedelta(-(-key // DAY))
        if self.kind == "time":
            return (datetime.datetime.min + datetime.timedelta(microseconds=key // 1000)).time()
        unit: Any = next(u for u, ns in _NANOSECONDS.items() if ns <= self.scale and key % ns == 0)
        if self.kind == "duration":
            return pd.Timedelta(np.timedelta64(key // _NANOSECONDS[unit], unit))
        time = pd.Timestamp(np.datetime64(key // _NANOSECONDS[unit], unit))
        return time if self.type.tz is None else time.tz_localize("UTC").tz_convert(self.type.tz)


def first_descent(keys: Keys) -> int | None:
    """The first row whose key is below the one before."""
    descents = keys[1:] < keys[:-1]
    return int(descents.argmax()) + 1 if descents.any() else None

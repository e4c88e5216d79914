"""What a position is in each kind of input. The digests are stored data."""

import dataclasses
import datetime
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Set
from enum import Enum
from numbers import Number
from os import PathLike
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa

from asofx._errors import Error
from asofx._store.intersections import Intersections, Position

Items = Iterator[tuple[Any, Position | None, bool]]
"""Each item, the position after it, and whether it is the last."""

_END = object()
_PLAIN = (str, Number, np.generic, PathLike, range, slice, Enum, UUID, type(None))
_PLAIN_TIMES = (datetime.date, datetime.time, datetime.timedelta, pd.Period, pd.Interval)


def _frame_digest(frame: pd.DataFrame) -> bytes:
    try:
        hashes = pd.util.hash_pandas_object(frame, index=False)
    except (TypeError, ValueError):  # Cells that are lists or the like.
        return _digest(frame.to_numpy().tolist())
    return _digest([list(frame.columns), hashes.to_numpy()])


def _content(item: Any) -> bytes:
    if isinstance(item, (bytes, bytearray)):
        return bytes(item)
    if isinstance(item, _PLAIN + _PLAIN_TIMES):
        return str(item).encode(errors="surrogatepass")
    if isinstance(item, np.ndarray):
        return _digest(item.tolist()) if item.dtype.hasobject else item.tobytes()
    if isinstance(item, (pd.DataFrame, pd.Series, pd.Index)):
        return _frame_digest(pd.DataFrame(item)) if item.size else b""
    if isinstance(item, (list, tuple)):
        return b"".join(map(_digest, item))
    if isinstance(item, (Mapping, Set)):
        return b"".join(sorted(map(_digest, item.items() if isinstance(item, Mapping) else item)))
    if dataclasses.is_dataclass(item):
        return _digest([getattr(item, field.name) for field in dataclasses.fields(item)])
    # Hashing a stream would use it up, so only tables, which have a length, are looked into.
    if (
        hasattr(item, "__arrow_c_stream__")
        and hasattr(item, "__len__")
        and hasattr(item, "columns")
    ):
        return _content(pa.table(item).to_pandas())
    return type(item).__name__.encode()


def _digest(item: Any) -> bytes:
    return hashlib.sha256(_content(item)).digest()


def _with_last(source: Iterator[Any]) -> Iterator[tuple[Any, bool]]:
    item = next(source, _END)
    while item is not _END:
        following = next(source, _END)
        yield item, following is _END
        item = following


def _after_count(source: Iterator[Any], saved: Position | None) -> Items:
    digest, count = hashlib.sha256(), 0
    if saved:
        while count < saved["items"] and (item := next(source, _END)) is not _END:
            digest.update(_digest(item))
            count += 1
        if digest.hexdigest() != saved["digest"]:
            raise Error(
                f"the input does not begin with the {saved['items']} items that the loop has "
                "read; give those again first, or pass resume=False if it has only new items. "
                "iter_intersections resumes by rows only if it is passed as it is"
            )
    for item, is_last in _with_last(source):
        digest.update(_digest(item))
        count += 1
        yield item, {"items": count, "digest": digest.hexdigest()}, is_last


def unread(source: Iterable[Any], saved: Position | None) -> Items:
    """The items after a position: by rows in a store's datasets, else by a count of items."""
    if saved and isinstance(source, Intersections) != ("marks" in saved):
        raise Error(
            "the loop has read another kind of input under this name; iter_intersections goes "
            "into iterate as it is, and another input needs its own name="
        )
    if isinstance(source, Intersections):
        return source.after(saved)
    return _after_count(iter(source), saved)


def all_new(source: Iterable[Any]) -> Items:
    return ((item, None, is_last) for item, is_last in _with_last(iter(source)))

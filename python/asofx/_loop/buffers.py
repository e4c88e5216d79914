"""The frames that `StatefulLoop.buffer` holds back."""

import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from asofx._errors import Error, TypeMismatchError
from asofx._inputs import kind_of


@dataclass(frozen=True, eq=False, repr=False)
class Buffer:
    """Never changed, and linked backward, so that both adding and going back cost nothing."""

    frames: Mapping[Hashable, Any]
    size: int
    earlier: "Buffer | None"


def _kept(frame: Any) -> tuple[Any, int]:
    """A frame that later changes to the caller's cannot reach, and its size in bytes."""
    if isinstance(frame, (pd.DataFrame, pd.Series)):
        return frame.copy(), int(pd.Series(frame.memory_usage(deep=True)).sum())
    if kind_of(type(frame)) == "polars":
        return frame.clone(), frame.estimated_size()
    if not hasattr(frame, "__arrow_c_stream__"):
        raise TypeMismatchError(f"buffer takes frames and tables, not {type(frame).__name__}")
    table = pa.table(frame)
    return table, table.nbytes


def add(buffer: Buffer | None, data: Mapping[Hashable, Any]) -> Buffer:
    kept = {name: _kept(frame) for name, frame in data.items()}
    size = sum(size for _, size in kept.values()) + (buffer.size if buffer else 0)
    return Buffer({name: frame for name, (frame, _) in kept.items()}, size, buffer)


def entries(buffer: Buffer | None) -> list[tuple[Mapping[Hashable, Any], int]]:
    """What each call added, oldest first, and the size after it."""
    found = []
    while buffer is not None:
        found.append((buffer.frames, buffer.size))
        buffer = buffer.earlier
    return found[::-1]


def from_entries(stored: list[tuple[Mapping[Hashable, Any], int]]) -> Buffer | None:
    buffer = None
    for frames, size in stored:
        buffer = Buffer(frames, size, buffer)
    return buffer


def by_name(buffer: Buffer) -> dict[Hashable, list[Any]]:
    found: dict[Hashable, list[Any]] = {}
    for frames, _ in entries(buffer):
        for name, frame in frames.items():
            found.setdefault(name, []).append(frame)
    return found


def concat(frames: list[Any]) -> Any:
    """Frames without rows are left out, since their types are often arbitrary."""
    frames = [frame for frame in frames if len(frame)] or frames[-1:]
    if isinstance(frames[0], pa.Table):
        return pa.concat_tables(frames, promote_options="default")
    if not isinstance(frames[0], (pd.DataFrame, pd.Series)):
        return sys.modules["polars"].concat(frames)
    numbered = all(isinstance(frame.index, pd.RangeIndex) for frame in frames)
    return pd.concat(frames, ignore_index=numbered and frames[0].index.name is None)


def refuse_other_names(buffer: Buffer | None, data: Mapping[Hashable, Any]) -> None:
    """The code after one call would not look for the frames that another call has left."""
    while buffer is not None and not buffer.frames:
        buffer = buffer.earlier
    if buffer is not None and set(buffer.frames) != set(data):
        raise Error(
            f"buffer is given {list(data)}, but holds {list(buffer.frames)} from a call in another "
            "branch of the body, which would be lost; pass all frames in one call"
        )

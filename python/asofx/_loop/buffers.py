"""The frames that `StatefulLoop.buffer` holds back."""

import ast
import linecache
import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

import pandas as pd
import pyarrow as pa

from asofx._errors import Error, TypeMismatchError
from asofx._inputs import kind_of

_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
Site = list[tuple[str, int]]
"""The files and lines that lead from the body to a call."""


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


def _is_within(node: Any, place: tuple[int, int]) -> bool:
    return bool((node.lineno, node.col_offset) <= place < (node.end_lineno, node.end_col_offset))


def _repeats(loop: Any, place: tuple[int, int]) -> bool:
    """What a loop runs over is evaluated once."""
    source = getattr(getattr(loop, "generators", [loop])[0], "iter", None)
    return _is_within(loop, place) and not (source and _is_within(source, place))


@lru_cache(maxsize=64)
def _is_in_loop(filename: str, code: CodeType, instruction: int, after: int) -> bool:
    line, _, column, _ = list(code.co_positions())[instruction // 2]
    try:
        nodes = ast.walk(ast.parse("".join(linecache.getlines(filename))))
    except SyntaxError:
        return False
    loops = (node for node in nodes if isinstance(node, _LOOPS) and node.lineno > after)
    return any(_repeats(loop, (line or 0, column or 0)) for loop in loops)


def site_outside_loops(caller: FrameType | None, body: FrameType, body_line: int) -> Site:
    """Leaving the body from a loop inside it would drop the rows of that loop's other turns."""
    site = []
    while caller is not None:
        code = caller.f_code
        after = body_line if caller is body else code.co_firstlineno
        if _is_in_loop(code.co_filename, code, caller.f_lasti, after):
            raise Error(
                f"buffer is called in a loop inside the body ({code.co_filename}, line "
                f"{caller.f_lineno}), whose other turns it would skip; pass all frames in one call"
            )
        site.append((code.co_filename, caller.f_lineno))
        caller = None if caller is body else caller.f_back
    return site


def refuse_other_names(buffer: Buffer | None, data: Mapping[Hashable, Any]) -> None:
    """The code after one call would not look for the frames that another call has left."""
    while buffer is not None and not buffer.frames:
        buffer = buffer.earlier
    if buffer is not None and set(buffer.frames) != set(data):
        raise Error(
            f"buffer is given {list(data)}, but holds {list(buffer.frames)} from a call in another "
            "branch of the body, which would be lost; pass all frames in one call"
        )

"""Where in a loop's body `buffer` is called, as the stack and the source tell."""

import ast
import linecache
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from asofx._errors import Error

_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
Site = list[tuple[str, int]]
"""The files and lines that lead from the body to a call."""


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

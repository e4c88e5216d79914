"""Fast as-of joins: each left row gets the right row that was in force at that moment.

>>> import asofx
>>> asofx.match([1, 5, 10], [2, 3, 7]).tolist()
[-1, 1, 2]
"""

from typing import TYPE_CHECKING

from asofx._audit import Findings, audit, explain
from asofx._carry import carry
from asofx._core import Report, Table, instruction_sets, set_cache_limit, version
from asofx._errors import (
    AmbiguousMatchError,
    CheckpointError,
    ColumnError,
    Error,
    LateRowError,
    NullKeyError,
    OptionError,
    OutOfRangeError,
    StateLimitError,
    TooFewMatchesError,
    TypeMismatchError,
    UnsortedError,
)
from asofx._index import Index
from asofx._join import Right, join
from asofx._match import match
from asofx._options import get_option, rows_found
from asofx._stream import Stream
from asofx._window import window

if TYPE_CHECKING:
    from asofx import dask as dask
    from asofx._merger import AsofMerger as AsofMerger
    from asofx._pandas.merge import merge_asof as merge_asof
else:

    def __getattr__(name: str) -> object:
        # pandas is optional and slow to import, so it waits for the first use.
        if name == "dask":
            from importlib import import_module

            return import_module("asofx.dask")
        if name == "AsofMerger":
            from asofx._merger import AsofMerger

            return AsofMerger
        if name != "merge_asof":
            raise AttributeError(f"module 'asofx' has no attribute {name!r}")
        from asofx._pandas.merge import merge_asof

        globals()[name] = merge_asof
        return merge_asof


__version__ = version()
__all__ = [
    "AmbiguousMatchError",
    "CheckpointError",
    "ColumnError",
    "Error",
    "Findings",
    "Index",
    "LateRowError",
    "NullKeyError",
    "OptionError",
    "OutOfRangeError",
    "Report",
    "Right",
    "StateLimitError",
    "Stream",
    "Table",
    "TooFewMatchesError",
    "TypeMismatchError",
    "UnsortedError",
    "audit",
    "carry",
    "explain",
    "get_option",
    "instruction_sets",
    "join",
    "match",
    "rows_found",
    "set_cache_limit",
    "window",
]

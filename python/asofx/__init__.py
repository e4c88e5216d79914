"""Fast as-of joins: each left row gets the right row that was in force at that moment.

>>> import asofx
>>> asofx.match([1, 5, 10], [2, 3, 7]).tolist()
[-1, 1, 2]
"""

from importlib import import_module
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
    from asofx._loop.loop import StatefulLoop as StatefulLoop
    from asofx._merger import AsofMerger as AsofMerger
    from asofx._pandas.merge import merge_asof as merge_asof
    from asofx._store.disk import BusyError as BusyError
    from asofx._store.intersections import Chunk as Chunk
    from asofx._store.names import toplevel as toplevel
    from asofx._store.store import Dataset as Dataset
    from asofx._store.store import Store as Store
else:
    # pandas and PyArrow are optional and slow to import, so these wait for their first use.
    _LAZY = {
        "AsofMerger": "_merger",
        "BusyError": "_store.disk",
        "Chunk": "_store.intersections",
        "Dataset": "_store.store",
        "StatefulLoop": "_loop.loop",
        "Store": "_store.store",
        "merge_asof": "_pandas.merge",
        "toplevel": "_store.names",
    }

    def __getattr__(name: str) -> object:
        if name == "dask":
            return import_module("asofx.dask")
        if name not in _LAZY:
            raise AttributeError(f"module 'asofx' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"asofx.{_LAZY[name]}"), name)
        return globals()[name]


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

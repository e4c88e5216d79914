"""`Stream`: a join whose inputs arrive over time."""

import operator
import threading
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self, Unpack

from asofx import _core, _notes, _polars
from asofx._errors import CheckpointError, Error, OptionError, Side
from asofx._inputs import as_kind, kind_of, to_table
from asofx._join import Right
from asofx._options import JoinOptions, override, refuse_unknown, wanted_names
from asofx._scalars import to_value
from asofx._source import Source

_ALL_ROWS = 2**63 - 1
_NO_EFFECT_ON_ROWS = {"threads", "instruction_set", "block_rows", "task_rows", "max_state_bytes"}


class InputStats(NamedTuple):
    rows: int
    """Accepted so far, late ones included."""
    late: int
    held: int
    """In memory: left rows not yet taken, or right rows."""
    matched: int
    """Of a right table: the left rows taken that it matched at the first offset."""
    finished: bool


class StreamStats(NamedTuple):
    left: InputStats
    rights: list[InputStats]
    state_bytes: int
    """What `max_state_bytes` limits."""


class Stream:
    """A join whose inputs arrive over time. All the rows taken, in turn, are the one-shot join's.

    A call that raises leaves the stream as it was. Calls from several threads take turns.

    Args:
        rights: For several right tables, a `Right` with each one's own options. A table in it
            is that input's first batch.
        ordered: Promises that each input comes in order, so that every row raises its watermark.
        late_rows: "error" refuses a batch with a row below its watermark; "count" leaves the row
            out, and counts it in `stats`.
        max_state_bytes: A batch that would take the rows held past this size is refused; 1 GiB
            by default.
        **options: As in `join`, but for `require_match`, `strategy` and `add="reason"`.

    >>> import pyarrow as pa
    >>> stream = Stream(on="t")
    >>> stream.push_left(pa.table({"t": [3, 9]}))
    >>> stream.push_right(pa.table({"t": [1, 4], "bid": [9.5, 9.6]}))
    >>> stream.advance(5)
    >>> stream.take().to_pylist()
    [{'t': 3, 'bid': 9.5}]
    >>> stream.finish()
    >>> stream.take().to_pylist()
    [{'t': 9, 'bid': 9.6}]
    """

    __module__ = "asofx"  # Pickles name the class, and must outlive this module's name.

    def __init__(
        self,
        rights: Right | Sequence[Right] | None = None,
        *,
        ordered: bool = False,
        late_rows: Literal["error", "count"] = "error",
        max_state_bytes: int | None = None,
        **options: Unpack[JoinOptions],
    ) -> None:
        refuse_unknown("Stream", options, JoinOptions.__optional_keys__)
        sides = _to_sides(rights)
        own = {"ordered": ordered, "late_rows": late_rows, "max_state_bytes": max_state_bytes}
        self._lock = threading.Lock()
        self._adopt(_core.Stream([override(options, side.options) for side in sides], own), {})
        for number, side in enumerate(sides):
            if side.table is not None:
                self.push_right(side.table, number)

    def _adopt(self, core: _core.Stream, sources: dict[int | None, Source]) -> None:
        self._core = core
        self._joins = core.joins
        self._wanted = [wanted_names(options) for options in self._joins]
        self._sources = sources  # By the right table's number, and None for the left.
        self._undelivered: _core.Table | None = None  # Taken, but its conversion raised.

    def _right(self, right: int) -> int:
        if not 0 <= operator.index(right) < len(self._joins):
            raise OptionError(f"right must be from 0 to {len(self._joins) - 1}, not {right}")
        return operator.index(right)

    def push_left(self, table: Any) -> None:
        """Add rows, in any order at or above the watermark. The stream copies what it needs.

        The first batch fixes the input's columns, and the kind of table that `take` gives.
        """
        self._push(table, None)

    def push_right(self, table: Any, right: int = 0) -> None:
        """Add rows to a right table, as `push_left` does to the left."""
        self._push(table, self._right(right))

    def _push(self, table: Any, right: int | None) -> None:
        kind = kind_of(type(table))
        side: Side = "left" if right is None else "right"
        if kind == "pandas":
            from asofx._pandas import batches

            if table.shape == (0, 0):
                return
            batch, seen = batches.to_table(table, self._joins, right)
        else:
            batch = to_table(table, side, None if right is None else self._wanted[right])
            names = batch.column_names
            seen = Source(kind, names, names, [None] * len(names), [], [])
        with self._lock:
            known = self._sources.get(right)
            source = seen if known is None else known.after(seen, side)
            # Noted first, since Ctrl-C takes effect once the batch is in.
            before, self._sources = self._sources, self._sources | {right: source}
            try:
                self._core.push(batch, right)
            except Exception:
                self._sources = before
                raise

    def advance_left(self, watermark: object) -> None:
        """Promise that no later left row has a key below `watermark`."""
        with self._lock:
            self._core.advance(to_value(watermark), None)

    def advance_right(self, watermark: object, right: int = 0) -> None:
        """Promise the same of a right table; with `available_on`, of its availability."""
        with self._lock:
            self._core.advance(to_value(watermark), self._right(right))

    def advance(self, watermark: object) -> None:
        """Advance all inputs."""
        with self._lock:
            self._core.advance_all(to_value(watermark))

    def finish_left(self) -> None:
        """Promise that the left has no more rows."""
        with self._lock:
            self._core.finish(None)

    def finish_right(self, right: int = 0) -> None:
        """Promise that a right table has no more rows."""
        with self._lock:
            self._core.finish(self._right(right))

    def finish(self) -> None:
        """Finish all inputs, after which every row can be taken."""
        with self._lock:
            self._core.finish_all()

    def take(self, max_left_rows: int | None = None) -> Any:
        """The result for the first left rows that no later input can change.

        It is the left's kind of table. It has no columns while an input has had no batch.
        """
        limit = _ALL_ROWS if max_left_rows is None else min(max_left_rows, _ALL_ROWS)
        with self._lock:
            if self._undelivered is None:
                self._undelivered = self._core.take(limit)
            result = self._convert(self._undelivered)
            self._undelivered = None
        return result

    def _convert(self, table: _core.Table) -> Any:
        left = self._sources.get(None)
        if left is None and not table.column_names:  # So that the takes can be concatenated.
            left = next(iter(self._sources.values()), None)
        if left is None:
            return table
        if left.kind == "pandas":
            from asofx._pandas import batches

            return batches.to_frame(table, self._joins, self._sources)
        return _polars.to_frame(table) if left.kind == "polars" else as_kind(table, left.kind)

    def waiting_for(self) -> int | None:
        """The right table that the first left row not yet taken is waiting for, or None.

        Reading that input next, or else the left, holds the fewest rows.
        """
        with self._lock:
            return self._core.waiting_for()

    def stats(self) -> StreamStats:
        """The counts of each input, and the size of the state."""
        with self._lock:
            left, rights, state_bytes = self._core.stats()
        return StreamStats(InputStats(*left), [InputStats(*each) for each in rights], state_bytes)

    def set_max_state_bytes(self, size: int) -> None:
        """Change the limit for later batches, such as after a `StateLimitError`."""
        with self._lock:
            self._core.set_max_state_bytes(size)

    def save(self) -> bytes:
        """A checkpoint of the options and the state, for `restore`."""
        with self._lock:
            if self._undelivered is not None:
                raise Error("the last take() did not return its rows; call it again first")
            sources = {right: tuple(source) for right, source in self._sources.items()}
            return self._core.save(_notes.dumps(sources))

    @classmethod
    def restore(cls, checkpoint: bytes, *, allow_pickle: bool = False) -> Self:
        """A stream that goes on as the saved one would.

        pandas labels and dtypes that have no plain form were pickled. Since unpickling can run
        any code, such a checkpoint needs `allow_pickle`.
        """
        stream = cls.__new__(cls)
        stream._lock = threading.Lock()
        stream._adopt(*_read(checkpoint, allow_pickle=allow_pickle))
        return stream

    def __getstate__(self) -> bytes:
        return self.save()

    def __setstate__(self, checkpoint: bytes) -> None:
        """A stream that is already set up takes only the state of one with the same options.

        It keeps its own `max_state_bytes`, so that a run which met the limit can go on.
        """
        core, sources = _read(checkpoint, allow_pickle=True)
        with vars(self).setdefault("_lock", threading.Lock()):
            if hasattr(self, "_core"):
                _require_same_options(core, self._core)
                core.set_max_state_bytes(int(self._core.options["max_state_bytes"]))
            self._adopt(core, sources)


def _to_sides(rights: Right | Sequence[Right] | None) -> Sequence[Right]:
    if rights is None or isinstance(rights, Right):
        rights = [rights or Right()]
    if not isinstance(rights, (list, tuple)) or not all(isinstance(r, Right) for r in rights):
        raise OptionError("rights must be a list with an asofx.Right for each right table")
    if any(side.report is not None for side in rights):
        raise OptionError("a stream fills no report; call stats()")
    return rights


def _read(
    checkpoint: bytes, *, allow_pickle: bool
) -> tuple[_core.Stream, dict[int | None, Source]]:
    core, note = _core.Stream.restore(_notes.to_bytes(checkpoint))
    with _notes.reading():
        stored = _notes.loads(note, allow_pickle=allow_pickle) if note else {}
        return core, {right: Source(*source) for right, source in stored.items()}


def _require_same_options(saved: _core.Stream, live: _core.Stream) -> None:
    def require(theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> None:
        for name in sorted((theirs.keys() | ours.keys()) - _NO_EFFECT_ON_ROWS):
            if theirs.get(name) != ours.get(name):
                raise CheckpointError(
                    f"the state is of a stream with {name}={theirs.get(name)!r}, "
                    f"not {ours.get(name)!r}"
                )

    require({"right tables": len(saved.joins)}, {"right tables": len(live.joins)})
    for theirs, ours in zip(
        [saved.options, *saved.joins], [live.options, *live.joins], strict=True
    ):
        require(theirs, ours)

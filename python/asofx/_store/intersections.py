"""Several datasets, read side by side in chunks that cover the same keys."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from asofx._errors import Error, OptionError, TypeMismatchError
from asofx._store import columns
from asofx._store.keys import Key, KeyType
from asofx._store.snapshot import Snapshot

Position = dict[str, Any]
"""How far each dataset has been read, as JSON values. A loop stores it."""


class _Part(NamedTuple):
    table: pa.Table
    """The chunk's rows, after the earlier ones asked for."""
    hidden: int
    """How many of the earlier rows the chunk itself does not show."""
    watermark: Any


class Arrivals(NamedTuple):
    """What a loop needs to know of the rows that a chunk shows."""

    key_type: KeyType
    first: Key
    last: Key
    ties: list[Key]
    """The keys that a dataset has both in this chunk and in its rows read before."""
    finishes_a_dataset: bool


class Chunk(Mapping[Any, pd.DataFrame]):
    """Each dataset's rows with keys from `start` to below `end_excl`, as a frame, by its key.

    `end_excl` is None where the input ends without a bound. `last` is the greatest key present.
    """

    __module__ = "asofx"

    def __init__(
        self, parts: dict[Hashable, _Part], start: Key, end_excl: Key, arrivals: Arrivals
    ) -> None:
        bounds = start, end_excl, arrivals.last
        self.start, self.end_excl, self.last = map(arrivals.key_type.show, bounds)
        self._arrivals = arrivals
        self._parts = parts
        self._frames: dict[Hashable, pd.DataFrame] = {}

    def __getitem__(self, key: Hashable) -> pd.DataFrame:
        if key not in self._frames:
            self._frames[key] = columns.to_frame(self.table(key))
        return self._frames[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __repr__(self) -> str:
        rows = {key: len(self.table(key)) for key in self}
        return f"Chunk(start={self.start!r}, end_excl={self.end_excl!r}, rows={rows})"

    def table(self, key: Hashable) -> pa.Table:
        """The rows of `chunk[key]`, without the conversion to pandas."""
        part = self._parts[key]
        return part.table.slice(part.hidden)

    def with_previous(self, key: Hashable) -> pd.DataFrame:
        """The dataset's `n_prev` rows before this chunk, then its rows in it."""
        return columns.to_frame(self._parts[key].table)

    def watermark(self, key: Hashable) -> Any:
        """No later chunk, nor any append, has a key below this. None for a dataset without rows."""
        return self._parts[key].watermark


class _Mark(NamedTuple):
    """A dataset's rows read so far, and what shows whether they are still the same."""

    rows: int = 0
    last: Key = None
    below_last: int = 0
    revisions: int = 0


def _mark(data: Snapshot, rows: int) -> _Mark:
    if rows == 0:
        return _Mark()
    last = data.key_at(rows - 1)
    return _Mark(rows, last, data.rank(last), bisect_right(data.revisions, last))


def _check(data: Snapshot, saved: _Mark) -> None:
    if saved.rows == 0 or (saved.rows <= data.rows and _mark(data, saved.rows) == saved):
        return
    added = data.rank(saved.last) - saved.below_last
    change = "inserted" if added > 0 else "removed" if added < 0 else "changed"
    raise Error(
        f"{data.folder} has had rows {change} among those that the loop has read, which reach "
        f"{data.key_type.show(saved.last)}; to take that in, start again with a new state file "
        "and new output datasets"
    )


def _counts(n_prev: Any, datasets: int) -> list[int]:
    counts = list(n_prev) if isinstance(n_prev, Iterable) else [n_prev] * datasets
    if len(counts) != datasets or not all(isinstance(n, Integral) and int(n) >= 0 for n in counts):
        raise OptionError(
            f"n_prev must be a count of rows, or one for each of {datasets} keys, not {n_prev!r}"
        )
    return list(map(int, counts))


def _least(keys: Iterable[Key]) -> Key:
    return min((key for key in keys if key is not None), default=None)


class Intersections(Iterator[Chunk]):
    """The chunks of the datasets as they were when this was made."""

    def __init__(
        self,
        datasets: dict[Hashable, tuple[str, Snapshot]],
        start: Any,
        n_prev: Any,
        end_excl: Any,
        settled: bool,
    ) -> None:
        self._keys = list(datasets)
        self.folders = {data.folder for _, data in datasets.values()}
        self._names = [name for name, _ in datasets.values()]
        self._data = [data for _, data in datasets.values()]
        self._n_prev = _counts(n_prev, len(datasets))
        typed = [data for data in self._data if data.rows] or self._data[:1]
        self._type = min((data.key_type for data in typed), key=lambda each: each.scale)
        if odd := [data for data in typed if data.key_type.kind != typed[0].key_type.kind]:
            raise TypeMismatchError(
                f"{odd[0].folder} is ordered on {odd[0].key_type.kind} values, but "
                f"{typed[0].folder} on {typed[0].key_type.kind} values"
            )
        self._start = None if start is None else self._type.parse(start, "start")
        self._end = None if end_excl is None else self._type.parse(end_excl, "end_excl")
        self._is_empty = settled and any(data.rows == 0 for data in self._data)
        if settled:
            self._end = _least([self._end, *(data.last_key for data in self._data)])
        self._chunks: Iterator[tuple[Chunk, Position, bool]] | None = None

    def __next__(self) -> Chunk:
        self._chunks = self._chunks or self.after(None)
        return next(self._chunks)[0]

    def _saved_marks(self, saved: Position) -> list[_Mark]:
        if set(saved["marks"]) != set(self._names) or saved["kind"] != self._type.kind:
            raise Error(
                f"the loop has read {sorted(saved['marks'])}, ordered on {saved['kind']} values, "
                f"but is now given {sorted(self._names)}; another input needs its own name="
            )
        marks = [_Mark(*saved["marks"][name]) for name in self._names]
        moved = self._start is not None and (saved["start"] is None or saved["start"] < self._start)
        for data, mark in zip(self._data, marks, strict=True):
            _check(data, mark)
            if moved and data.rank(self._start) > mark.rows:
                raise Error(
                    f"start={self._type.show(self._start)} would skip rows of {data.folder} that "
                    "the loop has not read; keep the first run's start, and it resumes by itself"
                )
        return marks

    def after(self, saved: Position | None) -> Iterator[tuple[Chunk, Position, bool]]:
        """The chunks not yet read, each with the position after it and whether it is the last."""
        marks = self._saved_marks(saved) if saved else [_Mark()] * len(self._data)
        start = saved["start"] if saved else self._start
        rows = [
            max(mark.rows, 0 if start is None else data.rank(start))
            for data, mark in zip(self._data, marks, strict=True)
        ]
        stops = [data.rows if self._end is None else data.rank(self._end) for data in self._data]
        begin = None if saved else start
        while not self._is_empty and (first := self._least_unread(rows, stops)) is not None:
            end = _least([self._end, *(data.next_start(first) for data in self._data)])
            parts, firsts, lasts, ties, finishes = {}, [], [], [], False
            for i, data in enumerate(self._data):
                low = max(rows[i] - self._n_prev[i], 0)
                data.release_before(min(low, rows[i] - 1))
                high = max(rows[i], data.rows if end is None else data.rank(end))
                watermark = _least([end, data.last_key]) if data.rows else None
                # Rows before `start` are shown once, so that no row ever comes twice.
                hidden = max(marks[i].rows - low, 0)
                parts[self._keys[i]] = _Part(
                    data.slice(low, high), hidden, self._type.show(watermark)
                )
                if high > low + hidden:
                    firsts.append(data.key_at(low + hidden))
                    ties += [firsts[-1]] if firsts[-1] == marks[i].last else []
                if high > marks[i].rows:
                    marks[i] = _mark(data, high)
                if high > rows[i]:
                    lasts.append(marks[i].last)
                    finishes |= high >= stops[i]
                rows[i] = high
            is_last = all(row >= stop for row, stop in zip(rows, stops, strict=True))
            end = self._end if is_last else end
            arrivals = Arrivals(self._type, min(firsts), max(lasts), ties, finishes)
            position = {"kind": self._type.kind, "start": start}
            position["marks"] = dict(zip(self._names, marks, strict=True))
            yield Chunk(parts, first if begin is None else begin, end, arrivals), position, is_last
            begin = end
        for data in self._data:
            data.release_before(data.rows)

    def _least_unread(self, rows: list[int], stops: list[int]) -> Key:
        ranges = zip(self._data, rows, stops, strict=True)
        return _least(data.key_at(row) for data, row, stop in ranges if row < stop)

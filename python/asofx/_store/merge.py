"""New rows into a draft. Only the files among whose keys they fall are read and rewritten."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from asofx._errors import ColumnError, OptionError, TypeMismatchError
from asofx._store import columns, layout
from asofx._store.draft import Draft
from asofx._store.files import File, encode, in_parallel
from asofx._store.keys import Key, Keys, KeyType, first_descent

_COMPRESSIONS = ("none", "snappy", "gzip", "brotli", "lz4", "zstd")
# A staged file below this size takes in the next rows, so that a loop leaves few files.
_SMALL_ROWS = 4096


def _in_order(table: pa.Table, keys: Keys) -> tuple[pa.Table, Keys]:
    if first_descent(keys) is None:
        return table, keys
    order = keys.argsort(kind="stable")
    return table.take(order), keys[order]


def _first_difference(one: pa.Table, other: pa.Table) -> int:
    """The number of leading rows that are equal. Unlike Arrow, pandas has NaN equal itself."""
    ours, theirs = columns.to_frame(one), columns.to_frame(other)
    if ours.equals(theirs):
        return len(one)

    def differs(row: int) -> bool:
        frames = [columns.to_frame(table.slice(0, row + 1)) for table in (one, other)]
        return not frames[0].equals(frames[1])

    return bisect_left(range(len(one)), True, key=differs)


def _drop_duplicates(table: pa.Table, stored: int, names: list[str]) -> tuple[Keys, int | None]:
    """The rows to keep, and the first of the `stored` leading rows that changes or goes.

    The last of a new row's duplicates takes the place of the first. Other rows all stay.
    """
    try:
        frame = columns.to_frame(table.select(names))
        groups = frame.groupby(names, sort=False, dropna=False, observed=True).ngroup().to_numpy()
    except (TypeError, NotImplementedError) as error:
        raise TypeMismatchError(f"duplicates_on cannot compare {names}: {error}") from None
    rows = np.arange(len(table))
    firsts, lasts = np.full(len(table), len(table)), np.zeros(len(table), np.int64)
    np.minimum.at(firsts, groups, rows)
    np.maximum.at(lasts, groups, rows)
    first, last = firsts[groups], lasts[groups]
    touched = last >= stored
    kept = np.where(touched, last, rows)[~touched | (first == rows)]
    replaced = np.flatnonzero(touched[:stored])
    same = _first_difference(table.take(replaced), table.take(last[replaced]))
    changed = [*replaced[same : same + 1], *replaced[first[replaced] != replaced][:1]]
    return kept, int(min(changed)) if changed else None


class Rewrite:
    """One change to a draft's files, which takes effect only if all of it succeeds."""

    def __init__(self, draft: Draft, target: Any, compression: str | None) -> None:
        self._draft = draft
        self._paths = draft.paths
        self._last = draft.file(draft.paths[-1]) if draft.paths else None
        inherited = self._last.entry.target if self._last else layout.FILE_ROWS
        self._wanted_target = inherited if target is None else target
        self._compression = str(compression).lower()
        if self._compression not in _COMPRESSIONS:
            raise OptionError(f"compression must be one of {_COMPRESSIONS}, not {compression!r}")

    def _settle(self, like: pa.RecordBatch, key_type: KeyType) -> None:
        self._like, self._key_type = like, key_type
        self._target = layout.to_target(self._wanted_target, key_type)

    def _file(self, place: int) -> File:
        return self._draft.file(self._paths[place])

    def _first_key(self, place: int) -> Key:
        return self._file(place).entry.bounds[0][0]

    def _last_key(self, place: int) -> Key:
        return self._file(place).entry.bounds[-1][1]

    def write(self, table: pa.Table, ordered_on: str | None, duplicates_on: Any) -> None:
        stored = self._last if self._last and self._last.rows else None
        on = stored.entry.ordered_on if stored else ordered_on
        if stored and ordered_on not in (None, on):
            raise OptionError(f"{self._draft.folder} is ordered on {on!r}, not {ordered_on!r}")
        if (on := on or (self._last.entry.ordered_on if self._last else None)) is None:
            raise OptionError("a dataset's first write needs ordered_on, the column that orders it")
        if on not in table.column_names:
            raise ColumnError(f"df has no column {on!r}, only {table.column_names}", column=on)
        names = _duplicate_names(duplicates_on, on, table.column_names)
        if len(table) == 0 and (self._last or pa.types.is_null(table[on].type)):
            return
        if stored:
            table = self._adapt_to(stored, table)
        else:
            self._paths = ()
            self._settle(columns.outline(table), KeyType(table.schema.field(on)))
        table, keys = _in_order(table, self._key_type.keys(table, "df"))
        while True:
            low, high, rows = self._next_overlap(keys, bool(names))
            self._replace(low, high, table.slice(0, rows), keys[:rows], names)
            table, keys = table.slice(rows), keys[rows:]
            if len(keys) == 0:
                break
        self._draft.paths = self._paths

    def compact(self) -> None:
        """Joins neighbouring files as long as they fit into one."""
        if self._last is None:
            return
        like = self._last.outline()
        self._settle(like, KeyType(like.schema.field(self._last.entry.ordered_on)))
        high = len(self._paths)
        while high > 0:
            low, rows = high - 1, self._file(high - 1).rows
            while low > 0 and (rows := rows + self._file(low - 1).rows) <= layout.FILE_ROWS:
                low -= 1
            if high - low > 1:
                self._replace(low, high)
            high = low
        self._draft.paths = self._paths

    def _adapt_to(self, stored: File, table: pa.Table) -> pa.Table:
        """A column that has only had nulls takes its type now, in every file."""
        like = known = stored.outline()
        names = set(table.column_names)
        for place, field in enumerate(known.schema):
            if field.name in names and columns.fills_in(field.type, table[field.name].type):
                model = columns.outline(table.select([field.name]))
                like = like.set_column(place, model.schema[0], model[0])
        self._settle(like, KeyType(like.schema.field(stored.entry.ordered_on)))
        table = columns.conform(table, like, "df")
        if like.schema != known.schema:
            for place in reversed(range(len(self._paths))):
                self._replace(place, place + 1)
        return table

    def _next_overlap(self, keys: Keys, with_equals: bool) -> tuple[int, int, int]:
        """The range of files that the first of the keys belong to, and how many keys do."""
        end = len(self._paths)
        if end == 0:
            return 0, 0, len(keys)
        key, last = self._key_type.at(keys, 0), self._file(end - 1)
        if key > self._last_key(end - 1) or (key == self._last_key(end - 1) and not with_equals):
            is_small = last.rows < _SMALL_ROWS and len(last.sizes) < layout.FILE_GROUPS
            return end - (is_small and self._draft.is_staged(last.path)), end, len(keys)
        high = max(bisect_right(range(end), key, key=self._first_key), 1)
        low = high - 1
        while with_equals and low > 0 and self._last_key(low - 1) == key:
            low -= 1
        if high == end:
            return low, high, len(keys)
        return low, high, self._key_type.rank(keys, self._first_key(high))

    def _replace(
        self,
        low: int,
        high: int,
        new: pa.Table = None,
        keys: Keys | None = None,
        duplicates_on: list[str] | None = None,
    ) -> None:
        """Stages the files from `low` to `high` again, with the new rows among theirs."""
        key_type, files = self._key_type, [self._file(place) for place in range(low, high)]
        parts = [columns.conform(file.read_own(), self._like, file.path) for file in files]
        revisions = [key for file in files for key in file.entry.revisions]
        table = pa.concat_tables(parts if new is None else [*parts, new]).unify_dictionaries()
        if files or keys is None:
            keys = key_type.keys(table, str(self._draft.folder))
        if duplicates_on:
            kept, changed = _drop_duplicates(table, sum(map(len, parts)), duplicates_on)
            revisions += [] if changed is None else [key_type.at(keys, changed)]
            table, keys = table.take(kept), keys[kept]
        if files:
            table, keys = _in_order(table, keys)
        places = [key_type.rank(keys, key) for key in revisions]

        def stage(edges: list[int]) -> str:
            own = [k for k, at in zip(revisions, places, strict=True) if edges[0] <= at < edges[-1]]
            content = encode(table, keys, key_type, edges, self._target, own, self._compression)
            return self._draft.stage(content)

        staged = in_parallel(stage, layout.cut(keys, key_type, self._target), len(keys))
        self._paths = (*self._paths[:low], *staged, *self._paths[high:])


def _duplicate_names(duplicates_on: Any, on: str, present: list[str]) -> list[str]:
    if duplicates_on is None:
        return []
    is_list = isinstance(duplicates_on, Iterable) and not isinstance(duplicates_on, str)
    names = (list(duplicates_on) or present) if is_list else [duplicates_on]
    if missing := [name for name in names if name not in present]:
        raise ColumnError(f"duplicates_on names {missing[0]!r}, but df has only {present}")
    return list(dict.fromkeys([on, *names]))

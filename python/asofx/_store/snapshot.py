"""A dataset at one moment, as numbered rows that are read a row group at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa

from asofx._errors import ColumnError, Error, UnsortedError
from asofx._store import columns, foreign
from asofx._store.files import File, in_parallel
from asofx._store.keys import Key, Keys, KeyType, first_descent


class Group(NamedTuple):
    file: File
    number: int
    first: Key
    last: Key

    def __str__(self) -> str:
        return f"{self.file.path}, row group {self.number}"


def _key_type_of(schema: pa.Schema, name: str, where: object) -> KeyType:
    if name not in schema.names:
        raise ColumnError(f"{where} has no column {name!r}, only {schema.names}", column=name)
    return KeyType(schema.field(name))


def _own_file(path: str) -> File:
    file = File(path)
    file.forget_footer()
    return file


class Snapshot:
    """Order is checked between row groups at once, and within each when it is read.

    `ordered_on` is for a folder that another program wrote; ours know their own.
    """

    def __init__(self, folder: Path, paths: Sequence[str], own: bool, ordered_on: str | None):
        self.folder = folder
        self._own = own
        self.revisions: list[Key] = []
        if own:
            files = list(map(_own_file, paths))
            self._outline = files[-1].outline()
            self.key_type = _key_type_of(self._outline.schema, files[-1].entry.ordered_on, folder)
            bounded = [(file.entry.bounds, file) for file in files]
            self.revisions = sorted(key for file in files for key in file.entry.revisions)
            gaps = {name for file in files for name in file.entry.gaps}
        else:
            files = list(map(File, sorted(paths, key=foreign.natural_order)))
            self._outline = foreign.common_outline(files)
            schema = self._outline.schema
            name = ordered_on or foreign.find_ordered_on(folder, files, schema)
            self.key_type = _key_type_of(schema, name, folder)
            bounded = [(foreign.bounds_of(f, self.key_type), f) for f in files if f.rows]
            bounded.sort(key=lambda each: (each[0][0][0], each[0][-1][1]))
            gaps = {name for file in files for name in foreign.gaps_of(file)}
            for file in files:
                file.forget_footer()
        self._schema = columns.with_gaps(self._outline.schema, gaps)
        self._groups = [
            Group(file, number, *ends)
            for bounds, file in bounded
            for number, ends in zip(
                (number for number, rows in enumerate(file.sizes) if rows), bounds, strict=True
            )
        ]
        for before, after in pairwise(self._groups):
            if after.first < before.last:
                raise UnsortedError(
                    f"column {self.key_type.name!r} is not in order: {after} starts at "
                    f"{self.key_type.show(after.first)}, but {before} reaches "
                    f"{self.key_type.show(before.last)}",
                    column=self.key_type.name,
                )
        sizes = (group.file.sizes[group.number] for group in self._groups)
        self._offsets: list[int] = list(accumulate(sizes, initial=0))
        self.rows = self._offsets[-1]
        self.last_key = self._groups[-1].last if self._groups else None
        self._loaded: dict[int, tuple[pa.Table, Keys]] = {}

    def _read(self, first: Group, last: Group) -> tuple[pa.Table, Keys]:
        """One row group, or all of a file's."""
        file, on = first.file, self.key_type.name
        number, where = (first.number, str(first)) if first is last else (None, file.path)
        if self._own:
            table = file.read_own(number)
        else:
            table = columns.conform(file.read(number), self._outline, where)
        if last.number == len(file.sizes) - 1:
            file.forget_footer()
        keys = self.key_type.keys(table, where)
        if (row := first_descent(keys)) is not None:
            raise UnsortedError(
                f"column {on!r} is not in order: it falls in row {row} of {where}", None, on, row
            )
        if (self.key_type.at(keys, 0), self.key_type.at(keys, -1)) != (first.first, last.last):
            raise Error(f"{where}: the footer misstates the bounds of column {on!r}", column=on)
        return table, keys

    def _load(self, index: int) -> tuple[pa.Table, Keys]:
        if index not in self._loaded:
            self._loaded[index] = self._read(self._groups[index], self._groups[index])
        return self._loaded[index]

    def release_before(self, row: int) -> None:
        self._loaded = {i: each for i, each in self._loaded.items() if self._offsets[i + 1] > row}

    def key_at(self, row: int) -> Key:
        index = bisect_right(self._offsets, row) - 1
        if row == self._offsets[index]:
            return self._groups[index].first
        if row == self._offsets[index + 1] - 1:
            return self._groups[index].last
        return self.key_type.at(self._load(index)[1], row - self._offsets[index])

    def rank(self, key: Key, side: Literal["left", "right"] = "left") -> int:
        """How many rows are below `key`, or with "right" not above it."""
        search = bisect_left if side == "left" else bisect_right
        index = search(self._groups, key, key=lambda group: group.last)
        if index == len(self._groups) or search([self._groups[index].first], key) == 0:
            return self._offsets[index]
        return self._offsets[index] + self.key_type.rank(self._load(index)[1], key, side)

    def next_start(self, key: Key) -> Key:
        """The least key above `key` that starts a row group other than the first, or None."""
        index = bisect_right(self._groups, key, lo=1, key=lambda group: group.first)
        return self._groups[index].first if index < len(self._groups) else None

    def slice(self, low: int, high: int) -> pa.Table:
        parts = []
        while low < high:
            index = bisect_right(self._offsets, low) - 1
            parts.append(self._load(index)[0].slice(low - self._offsets[index], high - low))
            low += len(parts[-1])
        return self._join(parts)

    def read_all(self) -> pa.Table:
        ends: dict[File, tuple[Group, Group]] = {}
        for group in self._groups:
            ends[group.file] = ends.get(group.file, (group,))[0], group
        return self._join(in_parallel(lambda e: self._read(*e)[0], [*ends.values()], self.rows))

    def _join(self, parts: list[pa.Table]) -> pa.Table:
        table = pa.concat_tables(parts) if parts else pa.Table.from_batches([self._outline])
        return pa.Table.from_arrays(table.columns, schema=self._schema)

"""One Parquet file of a dataset. The names and the footer entry of our own are stored data."""

import base64
import json
import os
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from asofx._errors import Error, TypeMismatchError
from asofx._store import columns
from asofx._store.keys import Key, Keys, KeyType

VERSION = 1
_ENTRY = b"asofx"
_OWN_NAME = re.compile(r"asofx-\d{10}\.parquet")
_SUFFIXES = (".parquet", ".parq", ".pq")
T = TypeVar("T")


def own_name(number: int) -> str:
    """Our files' names sort as their keys do."""
    return f"asofx-{number:010}.parquet"


def number_of(path: str) -> int:
    return int(path[-18:-8])


def _is_parquet(path: Path) -> bool:
    if path.is_dir():
        raise Error(f"{path} is a folder, but a dataset's files must all be in one")
    if path.suffix in _SUFFIXES:
        return True
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def list_files(folder: Path) -> tuple[tuple[str, ...], bool]:
    """The Parquet files by name, and whether all are ours."""
    names = os.listdir(folder)  # noqa: PTH208 (a Path for each file costs ten times as much)
    own = list(filter(_OWN_NAME.fullmatch, names))
    others = [
        name
        for name in set(names).difference(own)
        if name[0] not in "._" and _is_parquet(folder / name)
    ]
    return tuple(map(f"{folder}/".__add__, sorted(own + others))), not others


def in_parallel(function: Callable[[Any], T], items: Sequence[Any], rows: int) -> list[T]:
    """`map`, on Arrow's number of threads if the items have enough rows to pay for them."""
    if len(items) < 2 or rows < 20_000 * len(items):
        return list(map(function, items))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(function, items))


class Entry(NamedTuple):
    """What we add to the footer."""

    id: str
    ordered_on: str
    target: int | str
    """`row_group_target_size`."""
    bounds: list[tuple[Key, Key]]
    """The first and last key of each row group that has rows."""
    revisions: list[Key]
    """For each write that changed stored rows, the least key among them."""
    gaps: list[str]
    """The columns that have nulls."""
    outline: str
    """`columns.outline`, as an Arrow stream in base64."""


class File:
    """A file as it was when this was made. Reading it after it was replaced is an error."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._identity: object = None
        self._footer = None
        with self._open() as file:
            footer = file.metadata
            self.sizes = [footer.row_group(i).num_rows for i in range(footer.num_row_groups)]
            self.rows: int = footer.num_rows
            self._entry = (footer.metadata or {}).get(_ENTRY)

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        changed = f"{self.path} was rewritten while the dataset was being read; read it again"
        try:
            with pa.OSFile(self.path) as source:
                status = os.fstat(source.fileno())
                identity = status.st_ino, status.st_size, status.st_mtime_ns
                if self._identity not in (None, identity):
                    raise Error(changed)
                self._identity = identity
                file = pq.ParquetFile(
                    source, metadata=self._footer, pre_buffer=False, page_checksum_verification=True
                )
                self._footer = file.metadata
                yield file
        except (pa.ArrowInvalid, OSError) as error:
            if isinstance(error, FileNotFoundError) and self._identity:
                raise Error(changed) from None
            if getattr(error, "errno", None):
                raise
            raise Error(f"{self.path} is damaged, or no Parquet file: {error}") from None

    @property
    def footer(self) -> pq.FileMetaData:
        if self._footer is None:
            with self._open():
                pass
        return self._footer

    def forget_footer(self) -> None:
        """Parsed footers are large, and a dataset has many."""
        self._footer = None

    @property
    def has_entry(self) -> bool:
        return self._entry is not None

    @cached_property
    def entry(self) -> Entry:
        try:
            fields = json.loads(self._entry or b"")
            if (version := fields.pop("version")) == VERSION:
                return Entry(**fields)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Error(f"{self.path} is named as asofx's files are, but is none") from None
        raise Error(f"{self.path} has format version {version}, and needs a later asofx")

    def outline(self) -> pa.RecordBatch:
        return pa.ipc.open_stream(base64.b64decode(self.entry.outline)).read_next_batch()

    def read(self, group: int | None = None, names: list[str] | None = None) -> pa.Table:
        """As Parquet has it: a row group, or all."""
        groups = range(len(self.sizes)) if group is None else [group]
        threads = sum(self.sizes[each] for each in groups) > 20_000
        with self._open() as file:
            return file.read_row_groups(groups, names, use_threads=threads)

    def read_own(self, group: int | None = None) -> pa.Table:
        return columns.restore(self.read(group), self.outline())


def encode(
    table: pa.Table,
    keys: Keys,
    key_type: KeyType,
    edges: list[int],
    target: int | str,
    revisions: list[Key],
    compression: str,
) -> pa.Buffer:
    """A file with a row group between each two edges. The dictionaries must be unified."""
    groups = [(low, high) for low, high in pairwise(edges) if low < high]
    outline = pa.BufferOutputStream()
    with pa.ipc.new_stream(outline, table.schema) as stream:
        stream.write_batch(columns.outline(table))
    entry = Entry(
        uuid.uuid4().hex,
        key_type.name,
        target,
        [(key_type.at(keys, low), key_type.at(keys, high - 1)) for low, high in groups],
        revisions,
        [name for name in table.column_names if table[name][edges[0] : edges[-1]].null_count],
        base64.b64encode(outline.getvalue()).decode(),
    )
    metadata = {_ENTRY: json.dumps({"version": VERSION, **entry._asdict()})}
    schema = table.schema.with_metadata((table.schema.metadata or {}) | metadata)
    sink = pa.BufferOutputStream()
    try:
        with pq.ParquetWriter(
            sink,
            schema,
            compression=compression,
            use_dictionary=[name for name in schema.names if name != key_type.name],
            write_page_checksum=True,
        ) as writer:
            for low, high in groups:
                writer.write_table(table.slice(low, high - low), high - low)
    except pa.ArrowNotImplementedError as error:
        raise TypeMismatchError(f"Parquet cannot store these columns: {error}") from None
    return sink.getvalue()

"""`Store` and `Dataset`."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from asofx._errors import OptionError, TypeMismatchError
from asofx._store import columns, disk, transaction
from asofx._store.files import list_files
from asofx._store.intersections import Intersections
from asofx._store.merge import Rewrite
from asofx._store.names import folder_name, key_named
from asofx._store.snapshot import Snapshot


class Dataset:
    """A folder of Parquet files whose rows ascend in one column.

    `ordered_on` names that column for files that do not tell, and for a first write.
    """

    __module__ = "asofx"

    def __init__(self, path: str | PathLike[str], ordered_on: str | None = None) -> None:
        self.path = Path(path).resolve()
        self._ordered_on = ordered_on

    def __repr__(self) -> str:
        return f"Dataset({str(self.path)!r})"

    def write(
        self,
        df: Any,
        *,
        ordered_on: str | None = None,
        row_group_target_size: int | str | timedelta | None = None,
        duplicates_on: str | Sequence[str] | None = None,
        compression: str | None = "snappy",
    ) -> None:
        """Adds rows in key order, after stored rows of the same key: all of them, or none.

        Args:
            df: A pandas or Polars frame, a PyArrow table, an Arrow stream or a dict of arrays.
            ordered_on: The key column. Only the first write needs it.
            row_group_target_size: Rows, or a period such as "1h". By default, as before.
            duplicates_on: A new row replaces those equal to it in the key and in these columns;
                an empty list means all columns.
            compression: A codec of Parquet's, or None.
        """
        table = columns.to_table(df)
        with transaction.writing(self.path) as draft:
            if table.num_columns > 0:
                on = ordered_on or (None if draft.paths else self._ordered_on)
                Rewrite(draft, row_group_target_size, compression).write(table, on, duplicates_on)

    def compact(self, *, compression: str | None = "snappy") -> None:
        """Joins the small files that small appends leave. The rows stay as they are."""
        with transaction.writing(self.path) as draft:
            Rewrite(draft, None, compression).compact()

    def _files(self) -> tuple[tuple[str, ...], bool]:
        if (staged := transaction.staged_paths(self.path)) is not None:
            return staged, True
        return list_files(self.path) if self.path.is_dir() else ((), True)

    def exists(self) -> bool:
        return bool(self._files()[0])

    @contextmanager
    def _snapshot(self) -> Iterator[Snapshot]:
        """Writers wait until the context ends."""
        with disk.steady(self.path):
            paths, own = self._files()
            if not paths:
                raise FileNotFoundError(f"there is no dataset at {self.path}: no Parquet file")
            yield Snapshot(self.path, paths, own, self._ordered_on)

    @property
    def ordered_on(self) -> str:
        with self._snapshot() as snapshot:
            return snapshot.key_type.name

    def to_arrow(self) -> pa.Table:
        with self._snapshot() as snapshot:
            return snapshot.read_all()

    def to_pandas(self) -> pd.DataFrame:
        """All rows, with the dtypes of the first write and an index from 0."""
        return columns.to_frame(self.to_arrow())


class Store:
    """A folder of datasets, each named by an instance of a `toplevel` class.

    `ordered_on` is the key column of datasets that do not tell theirs: one name, or one by key.
    """

    __module__ = "asofx"

    def __init__(
        self,
        path: str | PathLike[str],
        key_class: type,
        *,
        ordered_on: str | Mapping[Any, str] | None = None,
    ) -> None:
        if not isinstance(key_class, type) or "_asofx_fields" not in vars(key_class):
            raise TypeMismatchError(f"{key_class!r} is not a class decorated with asofx.toplevel")
        self.path = Path(path).resolve()
        self._key_class = key_class
        self._ordered_on = ordered_on
        disk.make_folder(self.path)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r}, {self._key_class.__name__})"

    def __getitem__(self, key: Hashable) -> Dataset:
        """The key's dataset, which need not exist yet."""
        if type(key) is not self._key_class:
            raise TypeMismatchError(f"the store's keys are {self._key_class.__name__}, not {key!r}")
        on = self._ordered_on
        return Dataset(self.path / folder_name(key), on.get(key) if isinstance(on, Mapping) else on)

    def __contains__(self, key: Hashable) -> bool:
        return type(key) is self._key_class and self[key].exists()

    def keys(self) -> list[Any]:
        """Those of the datasets that exist, in order."""
        named = (key_named(self._key_class, path.name) for path in self.path.iterdir())
        return sorted(key for key in named if key in self)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self.keys())

    def iter_intersections(
        self,
        keys: Iterable[Hashable],
        start: Any = None,
        n_prev: int | Sequence[int] = 0,
        end_excl: Any = None,
        *,
        settled: bool = False,
    ) -> Intersections:
        """Yields a `Chunk` for each range of keys between two starts of row groups.

        Args:
            keys: The datasets. Every chunk has each, if only without rows.
            start, end_excl: The range to read.
            n_prev: How many earlier rows, for all keys or for each. `Chunk.with_previous` has
                them in every chunk; the first chunk's frames begin with those before `start`.
            settled: Stops before the least of the datasets' last keys, up to which no append
                can add a row.
        """
        listed = list(keys) if isinstance(keys, Iterable) else []
        if not listed or len(set(listed)) < len(listed):
            raise OptionError(f"keys must list one or more different keys, not {keys!r}")
        datasets = {}
        for key in listed:
            with self[key]._snapshot() as snapshot:
                datasets[key] = folder_name(key), snapshot
        return Intersections(datasets, start, n_prev, end_excl, settled)

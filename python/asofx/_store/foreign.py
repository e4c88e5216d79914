"""Folders that other programs wrote: which column orders them, and the order of their files."""

import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from asofx._errors import ColumnError, Error, OptionError, TypeMismatchError
from asofx._store import columns
from asofx._store.files import File
from asofx._store.keys import Key, KeyType, kind_of

# Statistics of text may be cut short, and PyArrow rounds or mistypes those of the other kinds.
_EXACT_STATISTICS = ("integer", "float", "naive timestamp", "zoned timestamp", "date")
_OUPS_BOUNDS = ["ordered_on_mins", "ordered_on_maxs"]


def common_outline(files: list[File]) -> pa.RecordBatch:
    """The types that hold every file's values. Categories have no order across files."""
    schema = None
    for file in [each for each in files if each.rows] or files:
        own = columns.foreign_schema(file.footer.schema.to_arrow_schema())
        if schema is not None and set(own.names) != set(schema.names):
            raise ColumnError(f"{file.path} has the columns {own.names}, unlike {schema.names}")
        try:
            schema = pa.unify_schemas([schema or own, own], promote_options="permissive")
        except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
            raise TypeMismatchError(f"{file.path} differs from the other files: {error}") from None
    unordered = pa.schema(
        field.with_type(pa.dictionary(pa.int32(), field.type.value_type))
        if pa.types.is_dictionary(field.type)
        else field
        for field in schema or []
    )
    return columns.outline(unordered.empty_table())


def _leaves(file: File) -> list[str]:
    return [column.path for column in file.footer.schema]


def bounds_of(file: File, key_type: KeyType) -> list[tuple[Key, Key]]:
    """The least and greatest key of each row group that has rows."""
    leaf = _leaves(file).index(key_type.name) if file.rows else 0
    like = columns.outline(pa.schema({key_type.name: key_type.type}).empty_table())

    def bounds(group: int) -> tuple[Key, Key]:
        known = file.footer.row_group(group).column(leaf).statistics
        if key_type.kind in _EXACT_STATISTICS and known is not None and known.has_min_max:
            what = f"a statistic of {file.path}"
            return key_type.parse(known.min, what), key_type.parse(known.max, what)
        table = columns.conform(file.read(group, [key_type.name]), like, file.path)
        keys = key_type.keys(table, f"{file.path}, row group {group}")
        return key_type.at(keys, int(keys.argmin())), key_type.at(keys, int(keys.argmax()))

    return [bounds(group) for group, rows in enumerate(file.sizes) if rows]


def gaps_of(file: File) -> set[str]:
    """The columns whose statistics count nulls."""
    groups = map(file.footer.row_group, range(len(file.sizes)))
    parts = (group.column(leaf) for group in groups for leaf in range(group.num_columns))
    return {
        part.path_in_schema for part in parts if part.is_stats_set and part.statistics.null_count
    }


def natural_order(path: str) -> list[Any]:
    """Puts part-2 before part-10. It decides only among files of one and the same key."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", path))]


def _declared(file: File) -> str | None:
    if file.has_entry:
        return file.entry.ordered_on
    sorting = file.footer.row_group(0).sorting_columns if file.sizes else ()
    return _leaves(file)[sorting[0].column_index] if sorting and not sorting[0].descending else None


def _fitting_oups_index(index: File, files: list[File], schema: pa.Schema) -> set[str]:
    """The columns whose bounds the index lists. Its metadata, a pickle, is never looked at."""
    table = index.read(names=_OUPS_BOUNDS)
    if table.column_names != _OUPS_BOUNDS:
        return set()

    def fits(key_type: KeyType) -> bool:
        try:
            ends = [[key_type.parse(v, "") for v in each.to_pylist()] for each in table.columns]
            found = [bounds for file in files for bounds in bounds_of(file, key_type)]
        except Error:
            return False
        return sorted(zip(*ends, strict=True)) == sorted(found)

    return {field.name for field in schema if kind_of(field.type) and fits(KeyType(field))}


def find_ordered_on(folder: Path, files: list[File], schema: pa.Schema) -> str:
    """The column that the files, or oups' index, declare. That one is sorted proves nothing."""
    names = {_declared(file) for file in files if file.rows or file.has_entry} - {None}
    index = folder.with_name(f"{folder.name}_opdmd")
    if not names and index.is_file():
        names |= _fitting_oups_index(File(str(index)), files, schema)
    if len(names) != 1:
        raise OptionError(
            f"{folder} does not tell which column orders it; pass ordered_on to Store or Dataset, "
            f"as one of {sorted(map(str, names)) or schema.names}"
        )
    return str(names.pop())

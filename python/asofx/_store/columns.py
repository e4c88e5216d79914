"""Tables on their way into a dataset and out of it, with their types and pandas dtypes kept."""

import re
from collections import Counter
from collections.abc import Container
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from asofx._errors import ColumnError, TypeMismatchError
from asofx._store.keys import kind_of
from asofx._store.labels import from_labels, to_labels

# A field's metadata names its pandas dtype where the Arrow type does not imply it.
_DTYPE = b"asofx.dtype"
_LABELS = "labels of "
_MASKED = re.compile(r"(U?Int|Float)\d+|boolean")
_ARROW_ERRORS = (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError)

# pandas teaches Arrow its periods and intervals at their first use, which reading is not.
pa.array(pd.PeriodIndex([], freq="D").array)


def _dtype_tag(dtype: Any) -> str | None:
    if isinstance(dtype, pd.ArrowDtype):
        return "arrow"
    if isinstance(dtype, pd.CategoricalDtype):
        is_labelled = isinstance(dtype.categories, (pd.IntervalIndex, pd.PeriodIndex))
        return f"{_LABELS}{dtype.categories.dtype}" if is_labelled else None
    if isinstance(dtype, pd.StringDtype) and dtype.na_value is pd.NA:
        return f"string[{dtype.storage}]"
    return str(dtype) if str(dtype) == "object" or _MASKED.fullmatch(str(dtype)) else None


def _tagged(field: pa.Field, tag: str | None) -> pa.Field:
    if tag == "object" and pa.types.is_decimal128(field.type):
        field = field.with_type(pa.decimal128(38, field.type.scale))  # Later values may be longer.
    return field if tag is None else field.with_metadata({_DTYPE: tag})


def _tag_of(field: pa.Field) -> str:
    tag: str = (field.metadata or {}).get(_DTYPE, b"").decode()
    return "" if tag.startswith(_LABELS) and not pa.types.is_dictionary(field.type) else tag


def _check_labels(field: pa.Field, column: pa.ChunkedArray) -> None:
    """Refuses text that would not come back as the categories that the field names."""
    tag = _tag_of(field)
    for chunk in column.chunks if tag.startswith(_LABELS) else ():
        if from_labels(chunk.dictionary.to_pylist(), tag.removeprefix(_LABELS)) is None:
            raise TypeMismatchError(
                f"column {field.name!r} has categories that cannot be stored as {tag}; give them "
                "names, or convert the column",
                column=field.name,
            )


def _stored_type(type_: pa.DataType) -> pa.DataType:
    """Codes get room for later categories, and views, which Arrow cannot reorder, get offsets."""
    if pa.types.is_dictionary(type_):
        values = pa.string() if pa.types.is_null(type_.value_type) else type_.value_type
        return pa.dictionary(pa.int32(), _stored_type(values), type_.ordered)
    if pa.types.is_string_view(type_):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(type_) else type_


def _check_names(names: list[Any]) -> None:
    for name, count in Counter(names).items():
        if not isinstance(name, str) or count > 1:
            raise ColumnError(f"columns need different names that are text, unlike {name!r}")


def to_table(data: Any) -> pa.Table:
    """What a user writes. A pandas index is kept, as columns, only where it is named."""
    is_pandas = isinstance(data, pd.DataFrame)
    tags: list[str | None] = []
    if is_pandas:
        if named := [name for name in data.index.names if name is not None and name not in data]:
            data = data.reset_index(named)
        _check_names(list(data.columns))
        tags = list(map(_dtype_tag, data.dtypes))
        for name, tag in zip(data.columns, tags, strict=True):
            if tag and tag.startswith(_LABELS):
                data, bins = data.copy(deep=False), data[name].cat
                data[name] = bins.rename_categories(pd.Index(to_labels(bins.categories), dtype=str))
    try:
        table = pa.Table.from_pandas(data, preserve_index=False) if is_pandas else pa.table(data)
    except (*_ARROW_ERRORS, TypeError) as error:
        raise TypeMismatchError(f"df cannot be stored as a table: {error}") from None
    _check_names(table.column_names)
    for field in table.schema:
        if pa.types.is_dictionary(field.type) and isinstance(
            field.type.value_type, pa.BaseExtensionType
        ):
            raise TypeMismatchError(
                f"column {field.name!r} has categories that Parquet cannot store; give them "
                "names, or convert the column",
                column=field.name,
            )
    fields = [
        _tagged(field.with_type(_stored_type(field.type)).with_nullable(True), tag)
        for field, tag in zip(table.schema, tags or [None] * table.num_columns, strict=True)
    ]
    schema = pa.schema(fields, table.schema.metadata if is_pandas else None)
    for field, column in zip(fields, table.columns, strict=True):
        _check_labels(field, column)
    return pa.Table.from_arrays(table.columns, schema=schema)


def foreign_schema(schema: pa.Schema) -> pa.Schema:
    """The schema in which another program's file is read."""
    described = (schema.pandas_metadata or {}).get("columns", [])
    dtypes = {column.get("field_name"): str(column.get("numpy_type")) for column in described}
    return pa.schema(
        _tagged(
            field.with_type(_stored_type(field.type)).with_nullable(True),
            dtypes[field.name] if _MASKED.fullmatch(dtypes.get(field.name, "")) else None,
        )
        for field in schema
    )


def _nullable_dtype(field: pa.Field) -> str | None:
    """For a column whose NumPy dtype has no room for a gap."""
    if _tag_of(field):
        return None
    if pa.types.is_integer(field.type):
        return str(field.type).replace("uint", "UInt").replace("int", "Int")
    return "boolean" if pa.types.is_boolean(field.type) else None


def with_gaps(schema: pa.Schema, names: Container[str]) -> pa.Schema:
    """Gives these columns one dtype in all parts of a dataset, also in the parts without a gap."""
    fields = (_tagged(f, _nullable_dtype(f)) if f.name in names else f for f in schema)
    return pa.schema(fields, schema.metadata)


def _to_array(column: pa.ChunkedArray, tag: str) -> Any:
    if tag == "arrow":
        return pd.arrays.ArrowExtensionArray(column)
    if tag == "object":
        is_text = kind_of(column.type) == "text"
        return pd.Series(column.to_numpy() if is_text else column.to_pylist(), dtype=object)
    if tag.startswith(_LABELS):
        bins = column.to_pandas().array
        return bins.rename_categories(from_labels(list(bins.categories), tag.removeprefix(_LABELS)))
    dtype: Any = pd.api.types.pandas_dtype(tag)
    return dtype.__from_arrow__(column)


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Integers and booleans with gaps take pandas' nullable dtypes, since floats would round."""
    tags = {}
    for place, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        if tag := _tag_of(field):
            tags[place] = tag
        elif field.type == pa.time64("ns"):
            tags[place] = "arrow"  # Python's times end at microseconds.
        elif column.null_count and (nullable := _nullable_dtype(field)):
            tags[place] = nullable
    plain = table.select([place for place in range(table.num_columns) if place not in tags])
    frame: pd.DataFrame = plain.replace_schema_metadata().to_pandas(
        use_threads=table.num_rows > 100_000
    )
    if not tags:
        return frame
    arrays = {
        name: _to_array(table[place], tags[place]) if place in tags else frame[name]
        for place, name in enumerate(table.column_names)
    }
    return pd.DataFrame(arrays, copy=False)


def outline(table: pa.Table) -> pa.RecordBatch:
    """No rows, but the types and the categories. The table's dictionaries must be unified."""
    # A slice would not do: without rows, it takes all of its array's bytes into an Arrow stream.
    empty = [
        column.chunk(0).take(pa.nulls(0, pa.int32()))
        if pa.types.is_dictionary(column.type) and column.num_chunks
        else pa.nulls(0, column.type)
        for column in table.columns
    ]
    return pa.RecordBatch.from_arrays(empty, schema=table.schema)


def _recode(column: pa.ChunkedArray, like: pa.DictionaryArray) -> pa.ChunkedArray:
    """The values as codes of `like`'s categories, or null where they are none of them."""

    def codes(values: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(values.type):
            return codes(values.dictionary).take(values.indices)
        return pc.index_in(values.cast(like.type.value_type), like.dictionary)

    chunks = [
        pa.DictionaryArray.from_arrays(codes(chunk), like.dictionary, ordered=like.type.ordered)
        for chunk in column.chunks
    ]
    return pa.chunked_array(chunks or [like], like.type)


def restore(table: pa.Table, like: pa.RecordBatch) -> pa.Table:
    """Gives back what Parquet does not keep, such as seconds as a unit and unused categories."""
    columns = [
        _recode(column, model) if pa.types.is_dictionary(model.type) else column
        for column, model in zip(table.columns, like.columns, strict=True)
    ]
    return pa.Table.from_arrays(columns, schema=like.schema)


def _family(type_: pa.DataType) -> object:
    kind = kind_of(type_)
    return "number" if kind in ("integer", "float") else kind


def fills_in(vague: pa.DataType, known: pa.DataType) -> bool:
    """Whether `known` differs only where `vague` has the null type, as empty lists do."""
    if vague == known:
        return False
    try:
        merged = pa.unify_schemas([pa.schema({"": vague}), pa.schema({"": known})])
    except _ARROW_ERRORS:
        return False
    return bool(merged[0].type == known)


def _cast_exactly(column: pa.ChunkedArray, like: pa.Array) -> pa.ChunkedArray | None:
    target = like.type
    if pa.types.is_dictionary(target) and target.ordered:
        recoded = _recode(column, like)
        return recoded if recoded.null_count == column.null_count else None
    if column.type == target:
        return column
    if fills_in(column.type, target):
        return column.cast(target)
    if column.null_count == len(column):
        return pa.chunked_array([pa.nulls(len(column), target)])
    if pa.types.is_dictionary(column.type):
        return _cast_exactly(column.cast(column.type.value_type), like)
    if pa.types.is_dictionary(target):
        values = _cast_exactly(column, like.dictionary)
        return None if values is None else values.dictionary_encode()
    if _family(column.type) != _family(target):
        return None
    cast = column.cast(target)
    before, after = column, cast.cast(column.type)
    if pa.types.is_floating(column.type):
        numbers = pc.invert(pc.is_nan(column))
        before, after = before.filter(numbers), after.filter(numbers)
    return cast if after.equals(before) else None


def conform(table: pa.Table, like: pa.RecordBatch, where: str) -> pa.Table:
    """The table in the dataset's column order and types. Refuses what would change a value."""
    if odd := sorted(set(table.column_names) ^ set(like.schema.names)):
        raise ColumnError(
            f"{where} has the columns {table.column_names}, but the dataset {like.schema.names}",
            column=odd[0],
        )
    columns = []
    for name, model in zip(like.schema.names, like.columns, strict=True):
        try:
            column = _cast_exactly(table[name], model)
        except _ARROW_ERRORS:
            column = None
        if column is None:
            raise TypeMismatchError(
                f"{where}: column {name!r} is {table[name].type}, with values that the dataset's "
                f"{model.type} cannot hold",
                column=name,
            )
        _check_labels(like.schema.field(name), column)
        columns.append(column)
    return pa.Table.from_arrays(columns, schema=like.schema)

"""`join` with pandas frames. The left's columns, and a pandas right's, stay out of Arrow types."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from asofx import _core
from asofx._core import Column, Report, Table
from asofx._errors import Error, Side, TypeMismatchError, placed
from asofx._options import compared_names, key_names, names_in
from asofx._outline import ROW_NUMBERS, LeftOutline, Prepared, row_numbers, to_rows
from asofx._pandas import arrays
from asofx._pandas.assembly import extend, labels_of, with_labels
from asofx._unscanned import UnscannedKeys

KeyNames = tuple[list[str], list[str]]


class Fields:
    """A frame's columns by name, then the levels of its index that are named as keys."""

    def __init__(self, frame: pd.DataFrame, side: Side, keys: Collection[str]) -> None:
        self._frame = frame
        self._side = side
        self._arrays: dict[int, arrays.Array] = {}
        self.labels: list[Any] = labels_of(frame.columns)
        self._width = len(self.labels)
        self.names = [str(label) for label in self.labels]
        self._levels = [
            level
            for level, label in enumerate(frame.index.names)
            if str(label) in keys and label not in self.labels
        ]
        self.labels += [frame.index.names[level] for level in self._levels]
        self.names += map(str, self.labels[self._width :])

    def add_index(self) -> list[tuple[str, Any]]:
        """Adds the other levels too. Returns each level's field, by name, and its label."""
        labels = self._frame.index.names
        for level, label in enumerate(labels):
            if level not in self._levels:
                self._levels.append(level)
                self.labels.append(label)
                self.names.append(f"index level {level} (asofx)")
        return [
            (self.names[self._width + self._levels.index(level)], label)
            for level, label in enumerate(labels)
        ]

    def array(self, at: int) -> arrays.Array:
        if at not in self._arrays:
            index: Any = self._frame.index  # Its public method takes a number for a level's name.
            self._arrays[at] = (
                arrays.array_at(self._frame, at)
                if at < self._width
                else arrays.unwrap(index._get_level_values(self._levels[at - self._width]))
            )
        return self._arrays[at]

    def key(self, at: int, unscanned: UnscannedKeys | None = None) -> Column:
        array = self.array(at)
        if unscanned is not None:
            column = unscanned.column(self._side, self.names[at], *arrays.plain_times(array))
            if column is not None:
                return column
        if isinstance(array, pd.Categorical) and array.categories.inferred_type == "string":
            return self.arrow(at)  # As a dictionary, each name is read once.
        try:
            return arrays.to_column(array)
        except Error as error:
            raise placed(error, self._side, self.names[at]) from None

    def arrow(self, at: int) -> Column:
        if (plain := arrays.plain_to_arrow(self.array(at))) is not None:
            return plain
        import pyarrow as pa

        try:
            return Column.from_arrow(arrays.to_arrow(self.array(at)))
        except (pa.ArrowException, OverflowError, TypeError) as error:
            cause = TypeMismatchError(f"no Arrow type holds the values ({error}); convert them")
            raise placed(cause, self._side, self.names[at]) from None

    def relabel(self, sources: list[str], names: list[str]) -> list[Any]:
        """Result names, with the labels that were not text restored unless they were renamed."""
        labels = dict(zip(self.names, self.labels, strict=True))
        restored = [
            labels[old] if old == new else new for old, new in zip(sources, names, strict=False)
        ]
        return restored + names[len(sources) :]


def to_table(
    frame: pd.DataFrame, side: Side, wanted: Collection[str] | None, keys: Collection[str] = ()
) -> Table:
    """The frame in Arrow's types."""
    fields = Fields(frame, side, keys)

    def convert(at: int, name: str) -> Column:
        if wanted is not None and name not in wanted:
            return Column.nulls(len(frame))
        return fields.key(at) if name in keys else fields.arrow(at)

    return Table.of(fields.names, [convert(at, name) for at, name in enumerate(fields.names)])


def _outline(
    left: pd.DataFrame,
    keys: KeyNames,
    options: Mapping[str, Any],
    unscanned: UnscannedKeys | None = None,
) -> LeftOutline:
    names = keys[0] + keys[1]
    fields = Fields(left, "left", names)

    def column_at(at: int) -> Column:
        return fields.key(at, unscanned if fields.names[at] in keys[0] else None)

    return LeftOutline(fields.names, len(left), names, column_at, options)


def _result(left: pd.DataFrame, kept: Any, added: list[Any], labels: list[Any]) -> pd.DataFrame:
    if kept is not None:
        left = left.take(kept)
    return extend(left, left.index, added, with_labels(left.columns, labels))


def attached_names(
    names: list[str], left: KeyNames, right: KeyNames, options: Mapping[str, Any]
) -> list[str]:
    """The names of the columns that a join takes from a right side, in order."""
    if options.get("columns") is not None:
        return names_in(options["columns"])
    pairs = zip(left[0] + left[1], right[0] + right[1], strict=False)
    shared = {name for name, other in pairs if name == other}
    return [name for name in names if name not in shared]


class Layout:
    """The columns that one right side adds: each attached one for each row found, then `add`."""

    def __init__(self, attached: list[str], options: Mapping[str, Any]) -> None:
        self.found = offsets = 1
        if options.get("n_prev", "0") != "0" or options.get("offset") is not None:
            self.found = _core.rows_found(options)[0]
            offsets = _core.rows_found({"offset": options.get("offset")})[0]
        self.sources = [name for name in attached for _ in range(self.found)]
        self.added = [
            name
            for name in names_in(options.get("add"))
            for _ in range(offsets if name == "reason" else self.found)
        ]
        self.width = len(self.sources) + len(self.added)


class FrameSide:
    """A right frame, whatever its columns hold. What the library cannot move goes by row number."""

    def __init__(
        self,
        right: pd.DataFrame,
        left_keys: KeyNames,
        options: Mapping[str, Any],
        report: Report | None,
        position: int,
        unscanned: UnscannedKeys | None,
    ) -> None:
        compared = compared_names(options, "right")
        skip_nulls = names_in(options.get("skip_nulls"))
        fields = self._fields = Fields(right, "right", compared)
        keys = key_names(options, "right")
        attached = attached_names(fields.names, left_keys, keys, options)
        self._arrays: dict[str, arrays.Array] = {}
        self._by_row: set[str] = set()
        columns = []
        for at, name in enumerate(fields.names):
            array = self._arrays[name] = fields.array(at)
            missing = arrays.missing_in(array) if name in skip_nulls else None
            payload = arrays.to_payload(array, missing) if name in attached else None
            # Only integer and time keys reach the library with the bits of their payload.
            if payload is None or (name in compared and array.dtype.kind not in "iumM"):
                self._by_row.add(name)
            if name in compared:
                columns.append(fields.key(at, unscanned if name in keys[0] else None))
            elif payload is not None:
                columns.append(payload)
            elif missing is not None:
                columns.append(arrays.bits_of(missing, missing))
            else:
                columns.append(Column.nulls(len(right)))
        extra = [] if self._by_row.isdisjoint(attached) else [f"{ROW_NUMBERS}{position}"]
        table = Table.of(fields.names + extra, columns + [row_numbers(len(right)) for _ in extra])
        self.prepared: Prepared = table, {**options, "columns": extra + attached}, report
        self.layout = Layout(extra + attached, options)
        self._row_columns = len(extra) * self.layout.found

    def restore(self, names: list[str], gathered: list[Column]) -> tuple[list[Any], list[Any]]:
        """The labels and arrays of this side's part of the result."""
        first = self._row_columns
        rows = list(map(to_rows, gathered[:first]))
        sources = self.layout.sources[first:]
        added = []
        for at, name in enumerate(sources):
            like, column = self._arrays[name], gathered[first + at]
            if name in self._by_row:
                added.append(arrays.take_rows(like, rows[at % first]))
            else:
                complete = like.dtype.kind not in "biu" or not column.has_nulls()
                added.append(arrays.from_payload(like, column, complete=complete, promote=False))
        added += map(arrays.from_arrow, gathered[first + len(sources) :])
        return self._fields.relabel(sources, names[first:]), added


class ArrowSide:
    """A right side in Arrow's types. If that was a frame once, `schema` has its dtypes."""

    def __init__(
        self,
        prepared: Prepared,
        left_keys: KeyNames,
        names: list[str],
        keys: KeyNames,
        schema: pd.DataFrame | None,
    ) -> None:
        self.prepared = prepared
        self.layout = Layout(attached_names(names, left_keys, keys, prepared[1]), prepared[1])
        self._fields = None if schema is None else Fields(schema, "right", names)

    def restore(self, names: list[str], gathered: list[Column]) -> tuple[list[Any], list[Any]]:
        """The labels and arrays of this side's part of the result."""
        dtypes = [None] * len(names)
        if (fields := self._fields) is not None:
            sources = self.layout.sources
            dtypes[: len(sources)] = [fields.array(fields.names.index(n)).dtype for n in sources]
            names = fields.relabel(sources, names)
        return names, list(map(arrays.from_arrow, gathered, dtypes))


def join(
    left: pd.DataFrame,
    keys: list[str],
    rights: list[FrameSide | ArrowSide],
    how: Mapping[str, Any],
    unscanned: UnscannedKeys | None,
) -> pd.DataFrame:
    """Joins the right sides to a frame, of whose columns they compare `keys`, a key first."""
    outline = _outline(left, (keys[:1], keys[1:]), how, unscanned)
    joined = _core.join_all(outline.table, [right.prepared for right in rights])
    kept, names, gathered = outline.split(joined)
    labels: list[Any] = []
    added: list[Any] = []
    end = 0
    for right in rights:
        begin, end = end, end + right.layout.width
        own_labels, own_arrays = right.restore(names[begin:end], gathered[begin:end])
        labels += own_labels
        added += own_arrays
    return _result(left, kept, added, labels)

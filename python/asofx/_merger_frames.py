"""One frame of a merger's groups, as the core's tables, and what it gathers as arrays again."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from asofx import _numpy
from asofx._core import Column, HeldRows, Table
from asofx._errors import ColumnError, Error, Side, TypeMismatchError, placed
from asofx._merger_state import Gathered, Held, Part
from asofx._pandas import arrays
from asofx._pandas.arrays import Array


def to_part(frame: Any, where: str) -> Part:
    if not isinstance(frame, pd.DataFrame):
        kind = f"{type(frame).__module__.partition('.')[0]}.{type(frame).__name__}"
        kind = kind.removeprefix("builtins.")
        raise TypeMismatchError(f"{where} is a {kind}; pass a pandas DataFrame")
    names = [str(label) for label in frame.columns.tolist()]
    found = {name: arrays.array_at(frame, at) for at, name in enumerate(names)}
    if len(found) < len(names):
        name = next(name for name in names if names.count(name) > 1)
        raise ColumnError(f"{where} has several columns named {name!r}", "right", name)
    return Part(len(frame), found)


def to_keys(array: Array, side: Side, name: str) -> Column:
    """Keys whose type does not depend on how pandas holds text or categories."""
    try:
        column = arrays.to_column(array)
        if not isinstance(array, np.ndarray) and column.plain_format in {"", "u", "z", "vu", "vz"}:
            return _numpy.from_numpy(np.asarray(array))
    except Error as error:
        raise placed(error, side, name) from None
    return column


def _is_unordered(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and not dtype.ordered


def _is_same_type(one: Any, other: Any) -> bool:
    """Unordered categories may differ, as they do between the files of one data set."""
    if _is_unordered(one) and _is_unordered(other):
        one, other = one.categories, other.categories
        return bool(one.empty or other.empty or one.dtype == other.dtype)
    return type(one) is type(other) and bool(one == other)


def _concatenate(parts: list[Array]) -> Array:
    first = parts[0]
    if isinstance(first, np.ndarray):
        return np.concatenate(parts)
    if isinstance(first, pd.Categorical) and all(
        part.categories.equals(first.categories) for part in parts
    ):
        codes: Any = np.concatenate([part.codes for part in parts])
        return pd.Categorical.from_codes(codes, dtype=first.dtype, validate=False)
    if _is_unordered(first.dtype):
        known = [part.categories for part in parts if not part.categories.empty]
        dtype = pd.CategoricalDtype(known[0].append(known[1:]).unique()) if known else first.dtype
        parts = [part.set_categories(dtype.categories) for part in parts]
    return type(first)._concat_same_type(parts)


def _cast_exactly(values: Array, dtype: Any) -> Array | None:
    """Values, none missing, in another dtype; None if that changes one. Floats may be rounded."""
    given = pd.Series(values, dtype=values.dtype)
    target = dtype.categories.dtype if _is_unordered(dtype) else dtype
    with warnings.catch_warnings(action="ignore"):
        try:
            cast = given.astype(target)
        except (ValueError, TypeError, OverflowError, NotImplementedError):
            return None
    if given.dtype.kind == "f" == cast.dtype.kind:
        exact = (np.isinf(given) == np.isinf(cast)).all()
    else:
        exact = not cast.isna().any() and cast.tolist() == given.tolist()
    if not exact:
        return None
    return pd.Categorical(cast) if _is_unordered(dtype) else arrays.unwrap(cast)


def _cast_fill(values: Array, dtype: Any, name: str, where: str) -> Array:
    """Fill values in a column's dtype, or in its nullable form where it cannot hold their gaps."""
    needs_mask = isinstance(dtype, np.dtype) and dtype.kind in "biu"
    if _is_same_type(values.dtype, dtype) or (
        needs_mask
        and isinstance(values, arrays.MASKED)
        and arrays.masked_parts(values)[0].dtype == dtype
    ):
        return values
    missing = np.asarray(pd.isna(values))
    cast = _cast_exactly(values[~missing], dtype)
    if cast is None:
        raise TypeMismatchError(
            f"fill_values_init of {where}: column {name!r} is {dtype}, which cannot hold "
            f"{values.tolist()}; give values of that type",
            "right",
            name,
        )
    if not missing.any():
        return cast
    rows = np.where(missing, -1, np.cumsum(~missing) - 1)
    return arrays.take_rows(pd.array(cast) if needs_mask else cast, rows)


class _Values:
    """One column in all its tables. What the core cannot move, it sees as row numbers."""

    def __init__(self, like: Array) -> None:
        self.like = like[:0].copy()  # A view would keep the frame alive.
        self._by_row = isinstance(like, pd.Categorical) or arrays.to_payload(self.like) is None
        self._parts = [self.like]
        self._rows = 0

    def add(self, array: Array) -> Column:
        if not self._by_row and (payload := arrays.to_payload(array)) is not None:
            return payload
        if len(array) > 0:
            self._parts.append(array)
        self._rows += len(array)
        return _numpy.view("l", np.arange(self._rows - len(array), self._rows))

    def add_held(self, values: Array | Gathered) -> Column:
        """Called before any `add`."""
        if not isinstance(values, Gathered):
            return self.add(values)
        self._parts, self._rows = [values.source], len(values.source)
        return values.column

    def _gathered(self, column: Column) -> Gathered:
        if len(self._parts) > 1:
            self._parts = [_concatenate(self._parts)]
        return Gathered(self._parts[0], column, self._by_row)

    def restore(self, column: Column) -> Array:
        return self._gathered(column).to_array()

    def hold(self, column: Column) -> Array | Gathered:
        """Rows are taken from their source only once under half of it is in use."""
        # An Arrow array shares the column's chunks, whereas `like` would keep the caller's alive.
        if isinstance(self.like, pd.arrays.ArrowExtensionArray) or 2 * len(column) <= self._rows:
            return self.restore(column)
        return self._gathered(column)


class Frame:
    """Checks dtypes, which the core does not see. Names and everything else are left to it."""

    def __init__(self, index: int, on: str, held: Held | None, parts: Sequence[Part]) -> None:
        self._index = index
        self._on = on
        self._held = held
        model = max(parts, key=lambda part: (part.rows > 0, bool(part.arrays)))
        likes = {name: array for name, array in model.arrays.items() if name != on}
        self.has_rows = model.rows > 0 or (held is not None and len(held.keys) > 0)
        if held is None:
            kinds: dict[str, list[str]] = {}
            for name, array in likes.items():
                kinds.setdefault(str(array.dtype), []).append(name)
            likes = {name: likes[name] for names in kinds.values() for name in names}
        else:
            given = likes if len(held.keys) == 0 and model.rows > 0 else {}
            likes = {
                name: given.get(name, values.source if isinstance(values, Gathered) else values)
                for name, values in held.values.items()
            }
        self.columns = {name: _Values(array) for name, array in likes.items()}

    def _table(self, keys: Column | None, part: Part) -> Table:
        columns = {} if keys is None else {self._on: keys}
        for name, values in self.columns.items():
            if name in part.arrays:
                columns[name] = values.add(part.arrays[name] if part.rows else values.like)
        for name in part.arrays:
            if name not in columns:
                columns[name] = Column.nulls(part.rows)
        return Table.of(list(columns), list(columns.values()))

    def held_rows(self) -> list[HeldRows]:
        """What the core needs of the last call, if there was one."""
        if (held := self._held) is None:
            return []
        columns = [
            values.add_held(held.values[name] if len(held.keys) > 0 else values.like)
            for name, values in self.columns.items()
        ]
        table = Table.of([self._on, *self.columns], [held.keys, *columns])
        return [HeldRows(table, held.counts, held.dropped)]

    def given_table(self, group: int, part: Part) -> Table:
        for name, values in self.columns.items():
            dtype = part.arrays.get(name, values.like).dtype
            if part.rows and not _is_same_type(dtype, values.like.dtype):
                raise TypeMismatchError(
                    f"right column {name!r}: it is {dtype!r}, but this frame's is "
                    f"{values.like.dtype!r}; cast it (in group {group}, frame {self._index})",
                    "right",
                    name,
                )
        keys = part.arrays.get(self._on)
        return self._table(None if keys is None else to_keys(keys, "right", self._on), part)

    def cast_fill(self, group: int, part: Part) -> Part:
        where = f"group {group}, frame {self._index}"
        cast = {
            name: _cast_fill(part.arrays[name], values.like.dtype, name, where)
            for name, values in self.columns.items()
            if name in part.arrays
        }
        return Part(part.rows, part.arrays | cast)

    def fill_table(self, part: Part) -> Table:
        return self._table(Column.nulls(part.rows), part)

    def restore_held(self, held: HeldRows) -> Held:
        keys, *columns = held.rows.columns
        pairs = zip(self.columns.items(), columns, strict=True)
        values = {name: column.hold(gathered) for (name, column), gathered in pairs}
        return Held(keys, values, held.counts, held.dropped)

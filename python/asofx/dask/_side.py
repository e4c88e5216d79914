"""One right table's join, as the tasks know it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.dataframe.utils import has_known_categories

import asofx
from asofx._errors import Error
from asofx._inputs import kind_of, to_table
from asofx._join import _left_keys
from asofx._options import compared_names, key_names, names_in
from asofx._pandas import arrays
from asofx._pandas.frames import Layout
from asofx.dask._frames import column_named, numbered, only

_NO_CATEGORIES = pd.CategoricalDtype(pd.Index([], dtype=object))


def kept_right(table: Any) -> Any:
    """A right side that can be read later, many times, and sent to workers."""
    if isinstance(table, (dd.DataFrame, asofx.Index, pa.Table)):
        return table
    if isinstance(table, pd.DataFrame):
        return table.copy()
    if kind_of(type(table)) == "mapping":
        table = {name: _own(values) for name, values in table.items()}
    return pa.table(to_table(table, "right"))


def _own(values: Any) -> Any:
    return values.copy() if isinstance(values, (np.ndarray, pd.Series)) else values


def empty_like(table: Any) -> Any:
    """What stands in for a table while names and types are checked."""
    if isinstance(table, dd.DataFrame):
        empty = table._meta.copy()
        for label, column in table._meta.items():
            if isinstance(column.dtype, pd.CategoricalDtype) and not has_known_categories(column):
                empty[label] = column.astype(_NO_CATEGORIES)  # Their type is unknown too.
        return empty
    return table if isinstance(table, asofx.Index) else table[:0]


@dataclass(frozen=True)
class Side:
    options: Mapping[str, Any]  # For a part of the join, so without those that judge the whole.
    require_sorted: bool
    require_match: float | None
    table: int | None  # The position among several right tables.
    left_on: str
    left_by: list[str]
    has_untyped_key: bool  # Only the data can tell the type of `age` and `matched_on`.
    has_same_keys: bool  # Both sides' are integers or times of one dtype.
    is_frame: bool
    dtypes: Mapping[
        Any, Any
    ]  # Of the columns that it adds, by their labels beside the left's keys.

    @classmethod
    def of(
        cls, left: pd.DataFrame, right: Any, given: Mapping[str, Any], table: int | None
    ) -> Self:
        """`left` is empty, and the options have been checked."""
        options = dict(given)
        if options.get("threads") is None:
            options["threads"] = 1
        require_sorted = asofx.get_option("require_sorted", **options) == ["true"]
        share = asofx.get_option("require_match", **options)
        options |= {"require_sorted": False, "require_match": None}
        (on,), by = _left_keys(right, options)
        keys = [column_named(numbered(left, [on], 0), on).dtype]
        empty = empty_like(right)
        if is_frame := isinstance(empty, pd.DataFrame):
            empty = numbered(empty, compared_names(options, "right"), 0)
            keys.append(column_named(empty, key_names(options, "right")[0][0]).dtype)
        side = cls(
            options=options,
            require_sorted=require_sorted,
            require_match=float(share[0]) if share else None,
            table=table,
            left_on=on,
            left_by=by,
            has_untyped_key=any(key in (np.dtype(object), _NO_CATEGORIES) for key in keys),
            has_same_keys=keys[0] == keys[-1] and keys[0].kind in "iumM",
            is_frame=is_frame,
            dtypes={},
        )
        return replace(
            side, dtypes=side.attach(side.left_keys(left, 0), empty, [], {}).dtypes.to_dict()
        )

    def names(self, option: str) -> list[str]:
        return names_in(self.options.get(option))

    @property
    def right_on(self) -> str:
        return key_names(self.options, "right")[0][0]

    @property
    def right_by(self) -> list[str]:
        return key_names(self.options, "right")[1]

    @property
    def is_inner(self) -> bool:
        return self.options.get("how") == "inner"

    @property
    def offsets(self) -> list[str]:
        return [text.rstrip(",") for text in asofx.get_option("offset", **self.options)]

    def nothing(self) -> pd.DataFrame:
        """What it adds to no rows."""
        return pd.DataFrame({label: pd.Series(dtype=each) for label, each in self.dtypes.items()})

    def left_keys(self, partition: pd.DataFrame, start: int) -> pd.DataFrame:
        """The columns of a left partition that are compared, indexed from `start`."""
        names = [self.left_on, *self.left_by, *self.names("known_at")]
        return only(numbered(partition, names, start), names)

    def attach(
        self, keys: pd.DataFrame, right: Any, numbers: list[Any], changes: Mapping[str, Any]
    ) -> pd.DataFrame:
        """The added columns for some left rows, under their index.

        `numbers` are the indexes of the pieces that `right` was made of; none if it is whole.
        """
        options = {**self.options, **changes}
        try:
            added: pd.DataFrame = asofx.join(keys, right, **options).iloc[:, keys.shape[1] :]
        except Error as error:
            raise self.renumbered(error, keys.index, numbers) from None
        kinds = Layout([], options).added
        kinds = [""] * (added.shape[1] - len(kinds)) + kinds
        may_lack = not (self.is_inner and self.is_frame) or bool(options.get("n_prev"))
        for at, (label, dtype) in enumerate(added.dtypes.items()):
            values = original = arrays.array_at(added, at)
            if kinds[at] == "right_row" and numbers:
                values = _renumber(values, np.concatenate(numbers))
            if kinds[at] in {"age", "matched_on"} and self.has_untyped_key:
                values = pd.Series(values, added.index).astype(object)
            elif kinds[at] == "age" and dtype.kind == "m" and label in self.dtypes:
                values = values.astype(self.dtypes[label], copy=False)  # Of all offsets' unit.
            elif may_lack and isinstance(values, np.ndarray) and dtype.kind in "biu":
                nullable = pd.arrays.BooleanArray if dtype.kind == "b" else pd.arrays.IntegerArray
                values = nullable(values, np.zeros(len(values), bool))
            if values is not original:
                added.isetitem(at, values)
        return added

    def renumbered(self, error: Error, left: "pd.Index[Any]", right: list[Any]) -> Error:
        """An error about some rows of each side, with their numbers in the whole tables."""
        numbers = np.concatenate(right) if right else None
        message, row = str(error), error.row
        if row is not None and (error.side == "left" or numbers is not None):
            row = int((left if error.side == "left" or numbers is None else numbers)[row])
            message = message.replace(f"row {error.row}:", f"row {row}:", 1)
        if numbers is not None and (pair := re.search(r"right rows (\d+) and (\d+)", message)):
            one, other = (numbers[int(each)] for each in pair.groups())
            message = message.replace(pair[0], f"right rows {one} and {other}")
        return self.placed(type(error)(message, error.side, error.column, row))

    def placed(self, error: Error) -> Error:
        """The error, saying which of several right tables it is about."""
        if self.table is None:
            return error
        message = f"right table {self.table}{', ' if error.side else ': '}{error}"
        return type(error)(message, error.side, error.column, error.row, self.table)


def _renumber(rows: Any, numbers: Any) -> Any:
    if isinstance(rows, np.ndarray):
        return numbers[rows]
    values, missing = arrays.masked_parts(rows)
    return rows if missing.all() else pd.arrays.IntegerArray(numbers[values], missing)

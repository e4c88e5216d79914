"""Polars frames, column by column: a whole frame's Arrow export would rechunk it."""

import sys
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Any

from asofx import _core
from asofx._core import Column, Table
from asofx._errors import Error, Side, TypeMismatchError, placed
from asofx._outline import LeftOutline, Prepared

if TYPE_CHECKING:
    import polars as pl


def to_column(series: "pl.Series") -> Column:
    # Polars exports such objects as bare addresses.
    if type(series.dtype) is sys.modules["polars"].Object:
        raise TypeMismatchError("Python objects have no Arrow type; cast or leave out the column")
    return Column.from_arrow(series)


def _placed_column(series: "pl.Series", side: Side) -> Column:
    try:
        return to_column(series)
    except Error as error:
        raise placed(error, side, series.name) from None


def to_table(frame: "pl.DataFrame", side: Side, wanted: Collection[str] | None) -> Table:
    names = frame.columns
    return Table.of(
        names,
        [
            _placed_column(series, side)
            if wanted is None or name in wanted
            else Column.nulls(len(series))
            for name, series in zip(names, frame.get_columns(), strict=True)
        ],
    )


def join(
    left: "pl.DataFrame", keys: Collection[str], rights: list[Prepared], how: Mapping[str, Any]
) -> "pl.DataFrame":
    return extend(left, keys, lambda table: _core.join_all(table, rights), how)


def extend(
    left: "pl.DataFrame",
    keys: Collection[str],
    attach: Callable[[Table], Table],
    how: Mapping[str, Any],
) -> "pl.DataFrame":
    """The frame with the columns that `attach` appends to its outline."""
    outline = LeftOutline(
        left.columns, left.height, keys, lambda at: _placed_column(left.to_series(at), "left"), how
    )
    kept, names, columns = outline.split(attach(outline.table))
    return (left if kept is None else left[kept]).hstack(_to_series(names, columns))


def _to_series(names: list[str], columns: list[Column]) -> "list[pl.Series]":
    import polars as pl

    return [pl.Series(column).alias(name) for name, column in zip(names, columns, strict=True)]


def to_frame(table: Table) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(_to_series(table.column_names, table.columns))

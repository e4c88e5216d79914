"""Which call takes which options, and their types. The library defines and validates them."""

import datetime
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from asofx import _core
from asofx._scalars import to_text

Names = str | list[str] | tuple[str, ...]
Added = Literal["right_row", "matched_on", "age", "reason"]
Distance = float | str | datetime.timedelta | np.timedelta64 | np.number[Any]
Strategy = Literal["automatic", "merge", "runs", "sweep", "sort", "sort_left", "index"]


class FindOptions(TypedDict, total=False):
    """Which row matches."""

    direction: Literal["backward", "forward", "nearest"]
    tolerance: Distance | None
    allow_exact_matches: bool
    nulls_equal: bool
    dates_at: str | datetime.time | None
    duplicates: Literal["first", "last", "error"] | None
    ties: Literal["backward", "forward", "error"]
    offset: Distance | Sequence[Distance] | np.ndarray[Any, Any] | None
    past_end: Literal["unmatched", "match"]


class PassOptions(TypedDict, total=False):
    """How a pass over the keys checks them and runs."""

    null_keys: Literal["error", "skip"]
    require_sorted: bool
    threads: int | None
    instruction_set: str | None
    block_rows: int
    task_rows: int


class MatchOptions(FindOptions, PassOptions, total=False):
    require_match: float | None
    n_prev: int
    strategy: Strategy


class TableOptions(TypedDict, total=False):
    """The columns that a join or a window compares, and the names of those that it adds."""

    on: str | None
    left_on: str | None
    right_on: str | None
    by: Names | None
    left_by: Names | None
    right_by: Names | None
    skip_nulls: Names | None
    prefix: str
    suffix: str


class JoinOptions(MatchOptions, TableOptions, total=False):
    available_on: str | None
    known_at: str | None
    revision: str | None
    how: Literal["left", "inner"]
    columns: Names | None
    add: Added | list[Added] | tuple[Added, ...] | None


def refuse_unknown(call: str, options: Mapping[str, object], known: frozenset[str]) -> None:
    """An option that a call would ignore is as wrong as a misspelt one."""
    if not known.issuperset(options):
        unknown = min(options.keys() - known)
        raise TypeError(f"{call}() got an unexpected keyword argument {unknown!r}")


def names_in(option: object) -> list[str]:
    """The column names in an option's value."""
    if option is None:
        return []
    if isinstance(option, str):
        return [option]
    return list(map(to_text, option)) if isinstance(option, Collection) else [to_text(option)]


def key_names(options: Mapping[str, object], side: str) -> tuple[list[str], list[str]]:
    """The names that the options give one side's key column, and its entity columns."""
    get = options.get
    return names_in(get("on")) or names_in(get(side + "_on")), (
        names_in(get("by")) or names_in(get(side + "_by"))
    )


def compared_names(options: Mapping[str, object], side: str) -> list[str]:
    """The names of one side's columns whose values are compared: all but `skip_nulls`."""
    on, by = key_names(options, side)
    get = options.get
    if side == "left":
        return on + by + names_in(get("known_at"))
    return on + by + names_in(get("available_on")) + names_in(get("revision"))


def wanted_names(options: Mapping[str, object]) -> list[str] | None:
    """The names of the right columns that a join reads; None for all."""
    if (columns := options.get("columns")) is None:
        return None
    return (
        compared_names(options, "right") + names_in(options.get("skip_nulls")) + names_in(columns)
    )


def override(shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """One table's options over the shared ones. Its `right_on` leaves a shared `on` to the left."""
    merged = dict(shared)
    for both in ("on", "by"):
        sides = ("left_" + both, "right_" + both)
        if both in own:
            merged |= dict.fromkeys(sides)
        elif merged.get(both) is not None and any(own.get(side) is not None for side in sides):
            merged |= dict.fromkeys(sides, merged.pop(both))
    return merged | dict(own)


def rows_found(**options: Unpack[JoinOptions]) -> int:
    """The right rows that these options find for each left row.

    >>> rows_found(n_prev=2, offset=["1s", "5s"])
    6
    """
    return _core.rows_found(options)[0]


def get_option(name: str, /, **options: Unpack[JoinOptions]) -> list[str]:
    """An option's values as the library reads them, or its default; empty if it is unset.

    >>> get_option("ties"), get_option("tolerance", tolerance=datetime.timedelta(seconds=120))
    (['backward'], ['2min'])
    """
    return _core.get_option(options, name)

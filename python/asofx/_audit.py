"""`audit` and `explain`: what a join would do, and why."""

import json
import operator
import sys
from collections.abc import Mapping
from typing import Any, Unpack

from asofx import _core
from asofx._errors import OutOfRangeError
from asofx._inputs import Kind, as_kind, kind_of, to_table
from asofx._join import _left_keys, _right_side
from asofx._options import Distance, JoinOptions, names_in, refuse_unknown
from asofx._scalars import to_text


class Findings:
    """An audit or an explanation. It prints as text, and a notebook shows it as a page."""

    def __init__(self, found: _core.Findings, kind: Kind) -> None:
        self._found = found
        self._kind = kind

    def count(self, name: str) -> int:
        """The left rows with this reason, or another count such as "right_rows_used"."""
        return self._found.count(name)

    def table(self, name: str) -> Any:
        """One of the tables, such as "entities" or "periods", of the left's kind."""
        table = self._found.table(name)
        if self._kind == "polars":
            return sys.modules["polars"].DataFrame(table)
        if self._kind == "pandas":
            from asofx._pandas import arrays

            columns = map(arrays.from_arrow, table.columns)
            named = dict(zip(table.column_names, columns, strict=True))
            return sys.modules["pandas"].DataFrame(named)
        return as_kind(table, self._kind)

    def to_dict(self) -> dict[str, Any]:
        """The JSON, parsed."""
        parsed: dict[str, Any] = json.loads(self._found.json)
        return parsed

    def to_json(self) -> str:
        """One JSON object."""
        return self._found.json

    def to_html(self) -> str:
        """A whole page, which needs no other file."""
        return self._found.html

    def __repr__(self) -> str:
        return self._found.text.rstrip("\n")

    def _repr_html_(self) -> str:
        return self._found.html_fragment


def audit(
    left: Any, right: Any, *, every: Distance | None = None, **options: Unpack[JoinOptions]
) -> Findings:
    """Count what a join matches, by reason, entity and period, and how it uses the right rows.

    Args:
        left: A table, as for `join`.
        right: A table, or a table's `Index`.
        every: The length of a period: a duration for time keys, else a number. By default a round
            one that gives at most 400 periods.
        **options: Those of `join`, but for `n_prev`, a list in `offset`, and those that shape the
            joined table.

    >>> found = audit({"t": [1, 5, 30]}, {"t": [2, 3]}, on="t", tolerance=10)
    >>> {reason: rows for reason, rows in found.to_dict()["reasons"].items() if rows}
    {'matched': 1, 'no_candidate': 1, 'beyond_tolerance': 1}
    """
    refuse_unknown("audit", options, JoinOptions.__optional_keys__)
    length = None if every is None else to_text(every)
    return Findings(
        _core.audit(*_sides(left, right, options), options, length), kind_of(type(left))
    )


def explain(
    left: Any, right: Any, row: int, *, nearby: int = 3, **options: Unpack[JoinOptions]
) -> Findings:
    """Tell why each right row near one left row won or lost.

    Args:
        left: A table, as for `join`.
        right: A table, or a table's `Index`.
        row: The left row's position, from 0.
        nearby: How many right rows to list on each side.
        **options: As for `audit`, but for `require_match` and `strategy`.

    >>> found = explain({"t": [5]}, {"t": [2, 3, 7]}, 0, on="t")
    >>> [each["verdict"] for each in found.to_dict()["nearby"]]
    ['farther', 'matched', 'wrong_direction']
    """
    refuse_unknown("explain", options, JoinOptions.__optional_keys__)
    row, nearby = operator.index(row), operator.index(nearby)
    if max(abs(row), abs(nearby)) >= 2**63:
        raise OutOfRangeError("row and nearby must fit 64 bits")
    found = _core.explain(*_sides(left, right, options), options, row, nearby)
    return Findings(found, kind_of(type(left)))


def _sides(
    left: Any, right: Any, options: Mapping[str, Any]
) -> tuple[_core.Table, _core.Table | _core.Index]:
    """Both sides, of which only the columns that decide matches need an Arrow type."""
    on, by = _left_keys(right, options)
    keys = on + by + names_in(options.get("known_at"))
    if kind_of(type(left)) == "pandas":
        from asofx._pandas import frames

        table = frames.to_table(left, "left", keys, keys)
    else:
        table = to_table(left, "left", keys)
    return table, _right_side(right, {**options, "columns": []})

"""`join`: tables in, the left's kind of table out."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Unpack

from asofx import _core, _polars
from asofx._errors import OptionError
from asofx._index import Index
from asofx._inputs import as_kind, kind_of, to_table
from asofx._options import (
    JoinOptions,
    compared_names,
    key_names,
    names_in,
    override,
    refuse_unknown,
    wanted_names,
)
from asofx._unscanned import UnscannedKeys

# A right table as it was passed, all its options, and its report.
_Side = tuple[Any, Mapping[str, Any], _core.Report | None]


class Right:
    """One of several right tables in `join`, with options that override the call's.

    For a `Stream` it needs no table.

    >>> import pyarrow as pa
    >>> bids, news = {"t": [1, 4], "v": [9.5, 9.6]}, {"at": [2], "v": ["merger"]}
    >>> rights = [Right(bids, prefix="bid_"), Right(news, right_on="at", prefix="news_")]
    >>> join(pa.table({"t": [5]}), rights, on="t", columns="v").to_pylist()
    [{'t': 5, 'bid_v': 9.6, 'news_v': 'merger'}]
    """

    def __init__(
        self,
        table: Any = None,
        *,
        report: _core.Report | None = None,
        **options: Unpack[JoinOptions],
    ) -> None:
        refuse_unknown("Right", options, JoinOptions.__optional_keys__)
        self.table = table
        self.report = report
        self.options = options


def join(
    left: Any, right: Any, *, report: _core.Report | None = None, **options: Unpack[JoinOptions]
) -> Any:
    """Attach to each left row the columns of its matching right row, or nulls.

    Either side may be in any order; the result keeps the left's. A pandas, Polars or PyArrow left
    gives the same kind of table, and any other an `asofx.Table`, which is an Arrow stream.

    Args:
        left: A pandas or Polars frame, a PyArrow table, any Arrow stream, or a dict of arrays.
        right: The same, or an `Index`; or a list of these, each bare or in a `Right`.
        report: Filled with how the call ran. With several tables, each `Right` takes its own.
        **options:
            on, or left_on and right_on: The key column.
            by, or left_by and right_by: The entity columns, which must be equal in a match.
            available_on: A right column that tells from when a row may be used.
            known_at: A left column up to which rows are available; by default the left key.
            revision: A right column whose highest value wins among equal keys.
            skip_nulls: Right columns in which a null or NaN makes a row no candidate.
            direction: "backward" (the default), "forward" or "nearest".
            tolerance: The greatest distance: a number, or for times a duration such as "500ms".
            allow_exact_matches: Whether an equal key matches; by default it does.
            null_keys: "error" (the default) or "skip".
            nulls_equal: Whether a null entity matches a null entity; by default it does.
            dates_at: The time of day at which a date counts against a timestamp.
            require_sorted: Refuse keys that ever decrease.
            duplicates: Which of equal right keys matches: "first", "last" or "error".
            ties: Which of two equally near keys matches: "backward", "forward" or "error".
            require_match: Fail unless this share of the left rows match.
            n_prev: Also attach this many rows before the match, as v_2, v_1 and v_0.
            offset: Shift the left key. A list gives columns such as v_5s and v_30s.
            past_end: "unmatched" (the default) or "match", for keys shifted past the right's last.
            how: "left" (the default), or "inner" to drop unmatched rows.
            columns: The right columns to attach.
            prefix: Put before the name of each attached or added column.
            suffix: For a right name that the left has too; "_right" by default.
            add: Any of "right_row", "matched_on", "age" and "reason".
            threads, strategy, instruction_set: How to run. They never change the result.

    >>> import pyarrow as pa
    >>> trades = pa.table({"t": [3, 9], "symbol": ["a", "b"]})
    >>> quotes = pa.table({"t": [1, 2, 4], "symbol": ["b", "a", "a"], "bid": [9.5, 1.5, 1.6]})
    >>> join(trades, quotes, on="t", by="symbol", tolerance=5, add="age").to_pydict()
    {'t': [3, 9], 'symbol': ['a', 'b'], 'bid': [1.5, None], 'age': [1, None]}
    """
    refuse_unknown("join", options, JoinOptions.__optional_keys__)
    sides = _sides(right, options, report)
    kind = kind_of(type(left))
    if kind not in {"polars", "pandas"}:
        # One stream is read to its end before the next is opened, as one DuckDB connection needs.
        table = to_table(left, "left")
        rights = [(_right_side(each, own), own, filled) for each, own, filled in sides]
        return as_kind(_core.join_all(table, rights), kind)
    keys: list[str] = []
    how = {}
    for each, own, _ in sides:
        on, by = _left_keys(each, own)
        keys += on + by + names_in(own.get("known_at"))
        if own.get("how") == "inner":
            how["how"] = "inner"
    if kind == "polars":
        rights = [(_right_side(each, own), own, filled) for each, own, filled in sides]
        return _polars.join(left, keys, rights, how)
    first, own, filled = sides[0]
    rows = len(left) + (len(first) if kind_of(type(first)) == "pandas" else 0)
    if len(sides) > 1 or (unscanned := UnscannedKeys.if_useful(own, rows)) is None:
        return _join_pandas(left, keys, sides, how, None)
    filled = filled or _core.Report()
    join_one = partial(_join_pandas, left, keys, [(first, own, filled)], how, unscanned)
    return unscanned.run(join_one, filled)


def _sides(right: Any, options: Mapping[str, Any], report: _core.Report | None) -> list[_Side]:
    if not isinstance(right, (list, tuple, Right)):
        return [(right, options, report)]
    rights = [right] if isinstance(right, Right) else right
    if not rights:
        raise OptionError("the list of right tables is empty")
    if report is not None:
        raise OptionError("each right table has its own report; pass Right(table, report=...)")
    return [
        (each.table, override(options, each.options), each.report)
        if isinstance(each, Right)
        else (each, options, None)
        for each in rights
    ]


def _left_keys(right: Any, options: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    on, by = key_names(options, "left")
    return (on or right._keys[0], by or right._keys[1]) if isinstance(right, Index) else (on, by)


def _right_side(right: Any, options: Mapping[str, Any]) -> _core.Table | _core.Index:
    if isinstance(right, Index):
        return right._prepared
    if kind_of(type(right)) == "pandas":
        from asofx._pandas import frames

        compared = compared_names(options, "right")
        return frames.to_table(right, "right", wanted_names(options), compared)
    return to_table(right, "right", wanted_names(options))


def _join_pandas(
    left: Any,
    keys: list[str],
    sides: list[_Side],
    how: Mapping[str, Any],
    unscanned: UnscannedKeys | None,
) -> Any:
    from asofx._pandas import frames

    rights: list[frames.FrameSide | frames.ArrowSide] = []
    for right, options, report in sides:
        left_keys = _left_keys(right, options)
        if kind_of(type(right)) == "pandas":
            rights.append(
                frames.FrameSide(right, left_keys, options, report, len(rights), unscanned)
            )
            continue
        table = _right_side(right, options)
        if isinstance(table, _core.Table):
            source = table.column_names, key_names(options, "right"), None
        else:
            source = right._names, right._keys, right._pandas_schema
        rights.append(frames.ArrowSide((table, options, report), left_keys, *source))
    return frames.join(left, keys, rights, how, unscanned)

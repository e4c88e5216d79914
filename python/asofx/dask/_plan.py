"""Chooses how left rows meet their right rows, and builds the tasks for it.

Only the compared columns of the left travel. What each side adds comes back to the left's
partitions, so the result keeps their order whichever way is taken.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dask.dataframe as dd
import numpy as np
from dask.task_spec import List, TaskRef

import asofx
from asofx import _core
from asofx._options import wanted_names
from asofx.dask import _result, _tasks
from asofx.dask._expression import Tasks, pinned
from asofx.dask._frames import labels_named, ordinals
from asofx.dask._graph import Graph, Node, step
from asofx.dask._ranges import Ranges
from asofx.dask._side import Side, empty_like
from asofx.dask._survey import Layout, add_survey, raise_faults

# The left's and the right's, where they were surveyed.
Layouts = tuple[Layout, Layout | None] | None

# A right side with no more rows than this, or than a left partition, is joined whole to each.
SMALL_ROWS = 50_000
# Beyond this many pairs of a left partition and a range, for each of either, the left is shuffled.
PAIRS_PER_PARTITION = 3


def plan(left: dd.DataFrame, tables: Sequence[Any], sides: Sequence[Side], labels: Any) -> Tasks:
    left = pinned(left, keep_divisions=True)
    tables = [
        pinned(_read_by(side, table), keep_divisions=False)
        if isinstance(table, dd.DataFrame)
        else table
        for table, side in zip(tables, sides, strict=True)
    ]
    graph = Graph()
    results, starts = [], []
    for table, side, layouts in zip(tables, sides, _survey(left, tables, sides), strict=True):
        if layouts is not None:
            raise_faults(side, *layouts, _single(table) if layouts[1] is None else None)
        if side.require_match is not None:
            _require_match(left, table, side, layouts)
        results.append(_join(graph, left, table, side, layouts))
        starts.append(
            [0] * left.npartitions if layouts is None else [e.start for e in layouts[0].extents]
        )
    return graph.finish(
        [
            graph.add(
                _result.assemble,
                partition,
                sides,
                [own[at] for own in starts],
                List(*(own[at] for own in results)),
                labels,
            )
            for at, partition in enumerate(graph.include(left))
        ]
    )


def _read_by(side: Side, table: dd.DataFrame) -> Any:
    wanted = wanted_names(side.options)
    return table if wanted is None else table[labels_named(table.columns, wanted)]


def _single(table: Any) -> Any:
    return empty_like(table) if isinstance(table, dd.DataFrame) else table


def _survey(left: dd.DataFrame, tables: Sequence[Any], sides: Sequence[Side]) -> list[Layouts]:
    """One pass for all sides. A right side in one piece needs none, unless order is required."""
    graph = Graph()
    surveys = []
    for table, side in zip(tables, sides, strict=True):
        is_dask = isinstance(table, dd.DataFrame)
        needed = side.require_sorted or (is_dask and table.npartitions > 1)
        surveys.append(
            (
                add_survey(graph, left, side, "left") if needed else [],
                add_survey(graph, table, side, "right") if needed and is_dask else [],
            )
        )
    tasks = [task for pair in surveys for own in pair for task in own]
    findings = iter(graph.compute(tasks) if tasks else [])

    def layout(own: list[TaskRef], key: str) -> Layout:
        return Layout.of([next(findings) for _ in own], key)

    return [
        (layout(lefts, side.left_on), layout(rights, side.right_on) if rights else None)
        if lefts
        else None
        for side, (lefts, rights) in zip(sides, surveys, strict=True)
    ]


def _require_match(left: dd.DataFrame, table: Any, side: Side, layouts: Layouts) -> None:
    """Counts the reasons in a pass of its own, so that no result has to wait for the verdict."""
    changes = {"columns": [], "add": "reason", "how": "left", "prefix": "__asofx_"}
    counting = replace(side, options={**side.options, **changes})
    graph = Graph()
    results = _join(graph, left, table, counting, layouts)
    counted = graph.compute([graph.add(_result.count_reasons, each) for each in results])
    counted = [each for each in counted if each]
    is_list = _core.rows_found({"offset": side.options.get("offset")})[1]
    for own, offset in zip(zip(*counted, strict=True), side.offsets or [""], strict=False):
        counts = np.add.reduce([each.to_numpy() for each in own]).tolist()
        if not sum(counts) or counts[0] / sum(counts) >= (side.require_match or 0):
            continue
        reasons = list(zip(counts, own[0].index, strict=True))[1:]
        (share,) = asofx.get_option("require_match", require_match=side.require_match)
        message = (
            f"only {counts[0]} of {sum(counts)} left rows matched"
            f"{f' at offset {offset}' if is_list else ''}, less than require_match={share}; "
            f"unmatched: {', '.join(f'{count} {reason}' for count, reason in reasons if count)}"
        )
        raise side.placed(asofx.TooFewMatchesError(message))


def _join(
    graph: Graph, left: dd.DataFrame, table: Any, side: Side, layouts: Layouts
) -> Sequence[Node]:
    """For each left partition, what `assemble` takes for this side."""
    partitions = graph.include(left)
    if isinstance(table, dd.DataFrame):
        pieces = graph.include(_read_by(side, table))
    else:
        pieces = [graph.hold(table)]
    if layouts is None:
        places = range(len(partitions)) if len(partitions) > 1 else [None]
        return [
            List(step(_tasks.join_unsurveyed, partition, pieces[0], side, at))
            for partition, at in zip(partitions, places, strict=True)
        ]

    ours, theirs = layouts
    keys = [
        step(_tasks.left_keys, partition, side, extent)
        for partition, extent in zip(partitions, ours.extents, strict=True)
    ]
    if theirs is None:
        return _broadcast(keys, step(_tasks.Candidates, pieces[0], []), side)
    rows = [
        step(_tasks.right_rows, pieces[at], side, theirs.extents[at]) for at in theirs.keyed or [0]
    ]
    right_rows = sum(theirs.extents[at].rows for at in theirs.keyed)
    if len(rows) == 1 or right_rows <= max(SMALL_ROWS, ours.largest):
        return _broadcast(keys, graph.add(_tasks.candidates, List(*rows)), side)
    ranges = Ranges.of_partitions(rows, theirs)
    if ranges is None and side.right_by:
        return _by_entity(graph, keys, rows, side, ours, theirs)
    ranges = ranges or Ranges.shuffled(graph, rows, side, theirs)
    return _by_key(graph, keys, ranges, side, ours, max(theirs.largest, 3 * ours.largest))


def _broadcast(keys: Sequence[Node], right: Node, side: Side) -> list[Node]:
    return [List(step(_tasks.join_all, each, right, side)) for each in keys]


def _by_entity(
    graph: Graph,
    keys: Sequence[Node],
    rows: Sequence[Node],
    side: Side,
    left: Layout,
    right: Layout,
) -> Sequence[Node]:
    buckets = max(len(keys), len(rows))
    ending = ordinals(right.highs, "right")[0].argmax()
    sent = [
        step(_tasks.split_right_by_entity, each, side, buckets, at == ending)
        for at, each in enumerate(rows)
    ]
    variants: list[_tasks.Variant] = [{}]
    rights = [(step(_tasks.candidates, each), variants) for each in graph.shuffle(sent, buckets)]
    sent = [step(_tasks.split_left_by_entity, each, side, buckets) for each in keys]
    return _there_and_back(graph, sent, rights, side, left)


def _there_and_back(
    graph: Graph, sent: Sequence[Node], rights: Sequence[tuple[Node, Any]], side: Side, left: Layout
) -> Sequence[Node]:
    """Shuffles the left's keys to their candidates, and the results back."""
    starts = np.array([extent.start for extent in left.extents])
    shuffled = graph.shuffle(sent, len(rights))
    joined = [
        step(_tasks.join_received, received, right, side, variants, starts)
        for received, (right, variants) in zip(shuffled, rights, strict=True)
    ]
    return graph.shuffle(joined, len(sent))


def _by_key(
    graph: Graph, keys: Sequence[Node], ranges: Ranges, side: Side, left: Layout, task_rows: int
) -> Sequence[Node]:
    """Each offset of a left row may lie in another range, so each is joined by itself."""
    offsets = side.offsets
    variants: list[Any] = [{"offset": [each]} for each in offsets] if len(offsets) > 1 else [{}]
    lows = graph.hold(ranges.lows)
    candidates = ranges.candidates(graph, side, keys, lows, variants)
    # Only the last range knows where the table ends, and no other's keys lie past that.
    before_end = [variant | {"past_end": "match"} for variant in variants]
    rights = [(each, before_end) for each in candidates[:-1]] + [(candidates[-1], variants)]

    spans = np.zeros((len(keys), len(variants), 2), np.int64)
    for at, variant in enumerate(variants):
        for end, bounds in enumerate((left.lows, left.highs)):
            spans[left.keyed, at, end] = _tasks.left_ranges(bounds, ranges.lows, side, variant)
    if (np.diff(spans) + 1).sum(axis=0).max() <= PAIRS_PER_PARTITION * (len(keys) + len(rights)):
        return _in_place(graph, keys, rights, ranges.lows, spans.tolist(), side, left, task_rows)
    copies = -(-len(keys) // len(rights))  # Of each range, so that none gets too many rows.
    sent = [
        step(_tasks.split_left_by_key, each, lows, side, variants, at % copies * len(rights))
        for at, each in enumerate(keys)
    ]
    return _there_and_back(graph, sent, rights * copies, side, left)


def _in_place(
    graph: Graph,
    keys: Sequence[Node],
    rights: Sequence[tuple[Node, Any]],
    lows: Any,
    spans: list[list[list[int]]],
    side: Side,
    left: Layout,
    task_rows: int,
) -> Sequence[Node]:
    """Joins at each range the left partitions that look into it, up to `task_rows` at a time.

    `spans` has the first and last range for each left partition and variant.
    """
    keys = [graph.run(each) for each in keys]
    visitors: list[list[int]] = [[] for _ in rights]
    for at, own in enumerate(spans):
        for visited in {each for first, last in own for each in range(first, last + 1)}:
            visitors[visited] += [at] if left.extents[at].rows else []

    def rows_within(at: int, visited: int, variant: Any, first: int, last: int) -> Node:
        if not first <= visited <= last:
            return step(_tasks.no_rows, keys[at])
        if first == last:
            return keys[at]
        begin = max(visited - 1, first)
        near = lows.iloc[begin : visited + 2]
        return step(_tasks.within_range, keys[at], near, side, variant, visited - begin)

    results: list[list[Node]] = [[] for _ in keys]
    together = max(task_rows // max(left.largest, 1), 1)
    for visited, (right, variants) in enumerate(rights):
        for begin in range(0, len(visitors[visited]), together):
            group = visitors[visited][begin : begin + together]
            received = [
                List(*(rows_within(at, visited, v, *spans[at][n]) for n, v in enumerate(variants)))
                for at in group
            ]
            starts = [left.extents[at].start for at in group]
            joined = graph.add(_tasks.join_received, List(*received), right, side, variants, starts)
            for position, at in enumerate(group):
                results[at].append(step(dict.get, joined, position))
    return [List(*own) for own in results]

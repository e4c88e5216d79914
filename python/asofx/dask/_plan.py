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
from asofx._options import compared_names
from asofx.dask import _tasks
from asofx.dask._expression import Tasks
from asofx.dask._frames import labels_named, ordinals
from asofx.dask._graph import Graph
from asofx.dask._ranges import Ranges
from asofx.dask._side import Side, empty_like
from asofx.dask._survey import Layout, add_survey, raise_faults

# The left's and the right's, where they were surveyed.
Layouts = tuple[Layout, Layout | None] | None

# Beyond this many pairs of a left partition and a range, for each of either, the left is shuffled.
PAIRS_PER_PARTITION = 3


def plan(left: dd.DataFrame, tables: Sequence[Any], sides: Sequence[Side], labels: Any) -> Tasks:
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
                _tasks.assemble,
                partition,
                sides,
                [own[at] for own in starts],
                List(*(own[at] for own in results)),
                labels,
            )
            for at, partition in enumerate(graph.include(left))
        ]
    )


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
    counted = graph.compute([graph.add(_tasks.count_reasons, each) for each in results])
    counted = [each for each in counted if each]
    is_list = asofx._core.rows_found({"offset": side.options.get("offset")})[1]
    for label, offset in zip(counted[0] if counted else [], side.offsets or [""], strict=False):
        counts = np.add.reduce([each[label].to_numpy() for each in counted]).tolist()
        if not sum(counts) or counts[0] / sum(counts) >= (side.require_match or 0):
            continue
        reasons = list(zip(counts, counted[0][label].index, strict=True))[1:]
        (share,) = asofx.get_option("require_match", require_match=side.require_match)
        message = (
            f"only {counts[0]} of {sum(counts)} left rows matched"
            f"{f' at offset {offset}' if is_list else ''}, less than require_match={share}; "
            f"unmatched: {', '.join(f'{count} {reason}' for count, reason in reasons if count)}"
        )
        raise side.placed(asofx.TooFewMatchesError(message))


def _join(graph: Graph, left: dd.DataFrame, table: Any, side: Side, layouts: Layouts) -> list[Any]:
    """For each left partition, what `assemble` takes for this side."""
    partitions = graph.include(left)
    if isinstance(table, dd.DataFrame):
        if side.options.get("columns") is not None:
            needed = side.names("columns") + side.names("skip_nulls")
            table = table[
                labels_named(table.columns, compared_names(side.options, "right") + needed)
            ]
        pieces = graph.include(table)
    else:
        pieces = [graph.hold(table)]
    if layouts is None:
        return [
            graph.add(_tasks.join_whole, each, pieces[0], side, at if len(partitions) > 1 else None)
            for at, each in enumerate(partitions)
        ]

    ours, theirs = layouts
    keys = [
        graph.add(_tasks.left_keys, partition, side, extent)
        for partition, extent in zip(partitions, ours.extents, strict=True)
    ]
    if theirs is None:
        return _broadcast(graph, keys, graph.add(_tasks.Candidates, pieces[0], []), side)
    rows = [
        graph.add(_tasks.right_rows, pieces[at], side, theirs.extents[at])
        for at in theirs.keyed or [0]
    ]
    right_rows = sum(theirs.extents[at].rows for at in theirs.keyed)
    if len(rows) == 1 or right_rows <= max(extent.rows for extent in ours.extents):
        return _broadcast(graph, keys, graph.add(_tasks.candidates, List(*rows)), side)
    ranges = Ranges.of_partitions(rows, theirs)
    if ranges is None and side.right_by:
        return _by_entity(graph, keys, rows, side, ours, theirs)
    return _by_key(graph, keys, ranges or Ranges.shuffled(graph, rows, side, theirs), side, ours)


def _broadcast(graph: Graph, keys: list[TaskRef], right: TaskRef, side: Side) -> list[Any]:
    return [List(List(graph.add(_tasks.join_all, each, right, side, {}))) for each in keys]


def _by_entity(
    graph: Graph, keys: list[TaskRef], rows: list[TaskRef], side: Side, left: Layout, right: Layout
) -> list[Any]:
    buckets = max(len(keys), len(rows))
    greatest = int(right.highs.index[ordinals(right.highs, "right")[0].argmax()])
    sent = [graph.add(_tasks.split_right_by_entity, each, side, buckets, greatest) for each in rows]
    rights = [(graph.add(_tasks.candidates, each), [{}]) for each in graph.shuffle(sent, buckets)]
    sent = [graph.add(_tasks.split_left_by_entity, each, side, buckets) for each in keys]
    return _there_and_back(graph, sent, rights, side, left)


def _there_and_back(
    graph: Graph,
    sent: list[TaskRef],
    rights: Sequence[tuple[TaskRef, Any]],
    side: Side,
    left: Layout,
) -> list[Any]:
    """Shuffles the left's keys to their candidates, and the results back."""
    starts = graph.hold(np.cumsum([0] + [extent.rows for extent in left.extents]))
    joined = [
        graph.add(_tasks.join_received, received, right, side, variants, starts)
        for received, (right, variants) in zip(
            graph.shuffle(sent, len(rights)), rights, strict=True
        )
    ]
    return [graph.add(_tasks.by_variant, each) for each in graph.shuffle(joined, len(sent))]


def _by_key(
    graph: Graph, keys: list[TaskRef], ranges: Ranges, side: Side, left: Layout
) -> list[Any]:
    """Each offset of a left row may lie in another range, so each is joined by itself."""
    offsets = side.offsets
    variants: list[Any] = [{"offset": [each]} for each in offsets] if len(offsets) > 1 else [{}]
    lows = graph.hold(ranges.lows)
    rights = ranges.candidates(graph, side, keys, lows, variants)
    last = len(rights) - 1

    def within(at: int, variant: _tasks.Variant) -> _tasks.Variant:
        # Only the last range knows where the table ends, and no other's keys lie past that.
        return variant if at == last else {**variant, "past_end": "match"}

    spans = np.zeros((len(variants), len(keys), 2), np.int64)
    for span, variant in zip(spans, variants, strict=True):
        for end, bounds in enumerate((left.lows, left.highs)):
            span[left.keyed, end] = _tasks.left_ranges(bounds, ranges.lows, side, variant)
    pairs = (np.diff(spans) + 1).sum(axis=(1, 2)).max()
    if pairs > PAIRS_PER_PARTITION * (len(keys) + len(rights)):
        copies = -(-len(keys) // len(rights))  # Of each range, so that none gets too many rows.
        sent = [
            graph.add(
                _tasks.split_left_by_key, each, lows, side, variants, at % copies * len(rights)
            )
            for at, each in enumerate(keys)
        ]
        receivers = [(right, [within(at, v) for v in variants]) for at, right in enumerate(rights)]
        return _there_and_back(graph, sent, receivers * copies, side, left)

    def pieces(own: TaskRef, variant: _tasks.Variant, first: int, final: int) -> List:
        if first == final:
            return List(
                graph.add(_tasks.join_all, own, rights[first], side, within(first, variant))
            )
        tasks = []
        for at in range(first, final + 1):
            begin = max(at - 1, first)
            near = ranges.lows.iloc[begin : at + 2]
            arguments = own, rights[at], side, within(at, variant), near, at - begin
            tasks.append(graph.add(_tasks.join_range, *arguments))
        return List(*tasks)

    return [
        List(
            *(pieces(own, v, *spans[n, at].tolist()) for n, v in enumerate(variants) if extent.rows)
        )
        for at, (own, extent) in enumerate(zip(keys, left.extents, strict=True))
    ]

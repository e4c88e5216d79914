"""A right side in ranges of keys, and the rows that each range takes from the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from dask.task_spec import List, TaskRef

from asofx.dask import _tasks
from asofx.dask._frames import concat, ordinals
from asofx.dask._graph import Graph, Node, step
from asofx.dask._side import Side
from asofx.dask._survey import Layout


@dataclass(frozen=True)
class Ranges:
    """Parts of the right side. Rows with equal keys keep their order from one part to the next."""

    parts: Sequence[Node]
    lows: "pd.Series[Any]"  # Each part's least key, ascending.
    overlap: bool  # Whether a part may reach the next one's least key.

    @classmethod
    def of_partitions(cls, parts: Sequence[Node], layout: Layout) -> Self | None:
        """The partitions as they are, if they are disjoint, or in order and reach only the next."""
        ends, _ = ordinals(pd.concat([layout.lows, layout.highs]), "right")
        lows, highs = np.split(ends, 2)
        order = np.argsort(lows, kind="stable")
        if (highs[order[:-1]] < lows[order[1:]]).all():
            return cls([parts[at] for at in order], layout.lows.iloc[order], overlap=False)
        if (lows[:-1] <= lows[1:]).all() and (highs[:-2] <= lows[2:]).all():
            return cls(parts, layout.lows, overlap=True)
        return None

    @classmethod
    def shuffled(cls, graph: Graph, parts: Sequence[Node], side: Side, layout: Layout) -> Self:
        """The rows shuffled into ranges of about equal size."""
        keys = pd.concat([layout.lows, layout.samples])
        values, _ = ordinals(keys, "right")
        order = np.argsort(values, kind="stable")
        rows = np.cumsum(np.concatenate([np.zeros(len(parts)), layout.weights])[order])
        chosen = order[rows.searchsorted(np.linspace(0, rows[-1], len(parts), endpoint=False))]
        lows = keys.iloc[chosen[np.unique(values[chosen], return_index=True)[1]]]
        held = graph.hold(lows)
        sent = [step(_tasks.split_right_by_key, part, held, side) for part in parts]
        parts = [graph.add(concat, each) for each in graph.shuffle(sent, len(lows))]
        return cls(parts, lows, overlap=False)

    def candidates(
        self,
        graph: Graph,
        side: Side,
        keys: Sequence[Node],
        lows: TaskRef,
        variants: Sequence[_tasks.Variant],
    ) -> list[Node]:
        """For each range, the rows that keys from its least up to the next one's can match."""
        # The ranges bound keys that have been shifted already, and in the right key's type.
        options = {**side.options, "offset": None}
        if not side.has_same_keys:
            options["tolerance"] = None
        if self.overlap and side.offsets:
            options["add"] = "reason"  # Keeps what `skip_nulls` excludes: it may hold the last key.
        count = len(self.parts)
        up_to: list[dict[str, Any]] = [{}] * count  # The bounds of `known_at`, in those ranges.
        from_on = up_to
        if side.names("available_on"):
            options["known_at"] = (side.names("known_at") or [side.left_on])[0]
            tasks = [graph.add(_tasks.known_at_bounds, each, lows, side, variants) for each in keys]
            times = concat(graph.compute(tasks)).iloc[:, 0]
            up_to = _known_so_far(times, times.index.to_numpy(), count)
            from_on = _known_so_far(times, count - 1 - times.index.to_numpy(), count)[::-1]

        direction, reasons = options.get("direction"), "reason" in side.names("add")
        bounds = list(self.lows)
        behind: list[list[Node]] = [[] for _ in self.parts]
        ahead: list[list[Node]] = [[] for _ in self.parts]

        def carry(before: list[Node], part: Node, after: list[Node], **ends: Any) -> Any:
            # Each part is cut by itself, so that only small tasks wait for one another.
            own = graph.add_urgent(_tasks.carry, List(part), options | ends)
            if before or after:
                own = graph.add_urgent(_tasks.carry, List(*before, own, *after), options | ends)
            return [own]

        if direction != "forward" or reasons or self.overlap:
            for at, part in enumerate(self.parts[:-1], 1):
                behind[at] = carry(behind[at - 1], part, [], first=bounds[at], **from_on[at])
        if direction in {"forward", "nearest"} or reasons:
            for at in reversed(range(1, count)):
                ahead[at - 1] = carry(
                    [], self.parts[at], ahead[at], last=bounds[at], **up_to[at - 1]
                )
        return [
            step(_tasks.candidates, List(*behind[at], part, *ahead[at]))
            for at, part in enumerate(self.parts)
        ]


def _known_so_far(times: "pd.Series[Any]", steps: Any, count: int) -> list[dict[str, Any]]:
    """For each of `count` steps, the bounds of the times whose step is that or an earlier one."""
    bounds: list[dict[str, Any]] = [{} for _ in range(count)]
    ascending = np.argsort(ordinals(times, "left")[0])
    for name, order in (("known_from", ascending), ("known_until", ascending[::-1])):
        for own, at in zip(
            bounds,
            np.searchsorted(-np.minimum.accumulate(steps[order]), -np.arange(count)),
            strict=True,
        ):
            own[name] = times.iloc[order[at]] if at < len(order) else None
    return bounds

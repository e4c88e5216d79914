"""The pass over the keys that finds how the inputs are partitioned, and their faults."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.task_spec import TaskRef
from numpy.typing import NDArray

import asofx
from asofx import _errors
from asofx.dask._frames import column_named, concat, labels_named, numbered, only, ordinals
from asofx.dask._graph import Graph
from asofx.dask._side import Side

SAMPLES = 32  # Of each partition's keys, from which ranges of about equal size are chosen.


class Extent(NamedTuple):
    """What a plan assumes of a partition."""

    start: int  # The number of its first row.
    rows: int
    bounds: tuple[Any, ...]  # The ordinals of its least and greatest key, if it has keys.

    def verify(self, partition: pd.DataFrame, key: str, side: _errors.Side) -> None:
        keys, _ = ordinals(column_named(partition, key), side)
        bounds = (keys.min(), keys.max()) if len(keys) else ()
        if (len(partition), bounds) != (self.rows, self.bounds):
            raise asofx.Error(
                f"{side} side: a partition has changed since its keys were read; join again, "
                "after persist() if it differs from one computation to the next",
                side,
            )


class Findings(NamedTuple):
    """Of one partition, in which its rows are numbered."""

    extent: Extent
    ends: list[int]  # The rows of the least and greatest key.
    samples: list[int]
    nulls: dict[str, int]
    witnesses: pd.DataFrame  # Those rows, and the first with each kind of fault.


def _extremes(keys: NDArray[Any]) -> list[int]:
    """Positions of the least and greatest key. `argmin` would copy keys that are read-only."""
    return [
        likely if keys[likely] == key else int((keys == key).argmax())
        for likely, key in ((0, keys.min()), (len(keys) - 1, keys.max()))
    ]


def survey(partition: pd.DataFrame, names: list[str], side: _errors.Side, order: bool) -> Findings:
    """`names` are the columns that order rows, the key last."""
    frame = only(numbered(partition, names, 0), names)
    rows: list[int] = []
    nulls = {}
    for name in names:
        keys, present = ordinals(column_named(frame, name), side)
        nulls[name] = len(frame) - len(keys)
        if nulls[name]:
            rows.append(int(np.count_nonzero(present == np.arange(len(keys)))))
        extremes = _extremes(keys) if len(keys) else []
        rows += [present[at] for at in extremes]
    spaced = np.linspace(0, len(keys) - 1, min(len(keys), SAMPLES), dtype=np.int64)
    samples = [present[at] for at in spaced]
    if order:
        falls = np.flatnonzero(keys[1:] < keys[:-1])[:1]
        rows += [present[at] for at in (*falls, *(falls + 1))]
    return Findings(
        Extent(0, len(frame), tuple(keys[at] for at in extremes)),
        [present[at] for at in extremes],
        samples,
        nulls,
        frame.take(np.unique(np.array(rows + samples, np.int64))),
    )


def add_survey(graph: Graph, frame: dd.DataFrame, side: Side, which: _errors.Side) -> list[TaskRef]:
    if which == "left":
        names = [*side.names("known_at"), side.left_on]
    else:
        names = [*side.names("available_on"), *side.names("revision"), side.right_on]
    keys = frame[labels_named(frame.columns, names)]
    return graph.include(
        keys.map_partitions(
            partial(survey, names=names, side=which, order=side.require_sorted),
            meta=keys._meta,
            enforce_metadata=False,
        )
    )


@dataclass(frozen=True)
class Layout:
    """One side's findings, in the row numbers of the whole table."""

    extents: list[Extent]
    keyed: list[int]  # The partitions that have keys.
    lows: "pd.Series[Any]"  # The least key of each of those, under its row number.
    highs: "pd.Series[Any]"
    samples: "pd.Series[Any]"
    weights: list[float]  # The rows that each sample stands for.
    nulls: dict[str, int]
    witnesses: pd.DataFrame

    @property
    def largest(self) -> int:
        return max(extent.rows for extent in self.extents)

    @classmethod
    def of(cls, findings: Sequence[Findings], key: str) -> "Layout":
        starts = np.cumsum([0] + [each.extent.rows for each in findings]).tolist()
        placed = list(zip(findings, starts, strict=False))
        witnesses = concat([each.witnesses for each in findings], ignore_index=True).set_axis(
            np.concatenate([each.witnesses.index.to_numpy() + start for each, start in placed])
        )
        keys = column_named(witnesses, key)
        ends = keys.loc[[start + row for each, start in placed for row in each.ends]]
        return cls(
            extents=[each.extent._replace(start=start) for each, start in placed],
            keyed=[at for at, each in enumerate(findings) if each.ends],
            lows=ends.iloc[::2],
            highs=ends.iloc[1::2],
            samples=keys.loc[[start + row for each, start in placed for row in each.samples]],
            weights=[f.extent.rows / len(f.samples) for f in findings for _ in f.samples],
            nulls={name: sum(each.nulls[name] for each in findings) for name in findings[0].nulls},
            witnesses=witnesses,
        )


def raise_faults(side: Side, left: Layout, right: Layout | None, table: Any) -> None:
    """Joins the witnesses, so that the library refuses what it would in the whole tables.

    `table` stands in for a right side that has no layout.
    """
    numbers = []
    if right is not None:
        table = _with_nulls(right.witnesses, side.right_by + side.names("skip_nulls"))
        numbers = [table.index]
    keys = _with_nulls(left.witnesses, side.left_by)
    changes: dict[str, Any] = dict.fromkeys(["add", "duplicates", "ties", "strategy"])
    changes |= {"columns": [], "require_sorted": side.require_sorted}
    try:
        asofx.join(keys, table, **{**side.options, **changes})
    except asofx.Error as error:
        layout = left if error.side == "left" else right
        if isinstance(error, asofx.NullKeyError) and layout is not None:
            count = layout.nulls[str(error.column)]
            total = f"({count} row{'s' * (count != 1)} in all)"
            error.args = (re.sub(r"\(\d+ rows? in all\)", total, str(error)),)
        raise side.renumbered(error, keys.index, numbers) from None


def _with_nulls(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Adds those of the columns that it lacks, in a type that goes with any other."""
    return frame.assign(**{name: None for name in names if not labels_named(frame.columns, [name])})

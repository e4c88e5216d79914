"""What an `AsofMerger` keeps between calls, and the form in which that is stored.

The note is stored data: a change to its form needs a new version of the checkpoint format.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from asofx import _core, _notes
from asofx._core import Column, HeldRows, Table
from asofx._errors import CheckpointError
from asofx._pandas import arrays
from asofx._pandas.arrays import Array


class Part(NamedTuple):
    """A table's length, and its arrays by name."""

    rows: int
    arrays: dict[str, Array]


class Gathered(NamedTuple):
    """Values that stay in the core's column, so that a call need not copy them."""

    source: Array
    """What the column numbers the rows of, if `by_row`; else an empty array of the dtype."""
    column: Column
    by_row: bool

    def to_array(self) -> Array:
        if self.by_row:
            rows = self.column.release_values(np.int64(-1).tobytes()).view(np.int64)
            return arrays.take_rows(self.source, rows)
        complete = self.source.dtype.kind not in "biu" or not self.column.null_mask().any()
        return arrays.from_payload(self.source, self.column, complete=complete, promote=False)


class Held(NamedTuple):
    """The rows that one frame carries, group by group, as the core's `HeldRows` has them."""

    keys: Column
    values: Mapping[str, Array | Gathered]
    counts: list[int]
    dropped: list[bool]


@dataclass(frozen=True)
class State:
    """Never changed, only replaced."""

    fill: list[list[Part]]
    """By group and frame."""
    positions: int = 0
    held: list[Held] = field(default_factory=list)


def to_outline(options: Mapping[str, Any], state: State) -> _core.Merger:
    """The core's merger of the keys alone, which refuses options and state that do not agree."""
    on = [str(options["on"])]
    return _core.Merger(
        options,
        [[Table.of(on, [Column.nulls(part.rows)]) for part in group] for group in state.fill],
        state.positions,
        [HeldRows(Table.of(on, [held.keys]), held.counts, held.dropped) for held in state.held],
    )


def save(options: Mapping[str, Any], state: State) -> bytes:
    """The outline's checkpoint, with the key's label and the values in its note."""
    fill = [[tuple(part) for part in group] for group in state.fill]
    held = [
        {
            name: values.to_array() if isinstance(values, Gathered) else values
            for name, values in frame.values.items()
        }
        for frame in state.held
    ]
    return to_outline(options, state).save(_notes.dumps([options["on"], fill, held]))


def restore(checkpoint: bytes, *, allow_pickle: bool) -> tuple[dict[str, Any], State]:
    outline, note = _core.Merger.restore(_notes.to_bytes(checkpoint))
    if not note:
        raise CheckpointError("this merger was saved from C or C++; restore it there")
    with _notes.reading():
        on, fill, values = _notes.loads(note, allow_pickle=allow_pickle)
        state = State(
            [[Part(rows, _of_length(rows, own)) for rows, own in group] for group in fill],
            outline.positions,
            [
                Held(
                    held.rows.columns[0], _of_length(len(held.rows), own), held.counts, held.dropped
                )
                for held, own in zip(outline.held, values, strict=True)
            ],
        )
        options = outline.options | {"on": on}
        to_outline(options, state)
    return options, state


def _of_length(rows: int, values: dict[str, Array]) -> dict[str, Array]:
    for name, array in values.items():
        if array.shape != (rows,):
            raise ValueError(f"column {name!r} does not have {rows} rows")
    return values

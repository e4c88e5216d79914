"""A left partition, and beside it what the right sides add."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from dask.dataframe.utils import clear_known_categories
from numpy.typing import NDArray

from asofx._pandas.arrays import array_at
from asofx._pandas.assembly import extend
from asofx.dask._frames import concat
from asofx.dask._side import Side
from asofx.dask._tasks import Pieces

# What one side's tasks found for a partition, in any order. A task may have found nothing.
Results = Sequence[Pieces | None]


def _by_variant(results: Results) -> list[pd.DataFrame]:
    return [concat(pieces) for pieces in zip(*filter(None, results), strict=True)]


def _positions(frame: pd.DataFrame, start: int, size: int) -> NDArray[np.int64] | None:
    """Where the frame has each row of the partition, or -1; None if each is in its place."""
    if len(frame) == size and frame.index.is_monotonic_increasing:
        return None
    positions = np.full(size, -1)
    positions[frame.index.to_numpy() - start] = np.arange(len(frame))
    return positions


def assemble(
    partition: pd.DataFrame,
    sides: Sequence[Side],
    starts: Sequence[int],
    results: Sequence[Results],
    labels: Any,
) -> pd.DataFrame:
    size = len(partition)
    found = [
        (side, frame, _positions(frame, start, size))
        for side, start, own in zip(sides, starts, results, strict=True)
        for frame in _by_variant(own) or [side.nothing()]
    ]
    filters = [
        (side, at >= 0) for side, frame, at in found if len(frame) != size and at is not None
    ]
    if not all(side.is_inner for side, _ in filters):
        raise RuntimeError("the results of a left partition did not all come back")
    kept = np.flatnonzero(np.all([mask for _, mask in filters], axis=0)) if filters else None
    arrays = {}
    for side, frame, positions in found:
        rows = positions if kept is None else kept if positions is None else positions[kept]
        placed = frame if rows is None else frame.take(rows)
        for at, label in enumerate(placed.columns.tolist()):
            arrays[side.table, label] = array_at(placed, at)
    left = partition if kept is None else partition.take(kept)
    added = [arrays[side.table, label] for side in sides for label in side.dtypes]
    return extend(left, left.index, added, labels)


def result_meta(left: pd.DataFrame, sides: Sequence[Side], labels: Any) -> pd.DataFrame:
    """Categories are known only where a right frame's are."""
    added = [(side, dtype) for side in sides for dtype in side.dtypes.values()]
    unknown = [
        label
        for label, (side, dtype) in zip(labels[left.shape[1] :], added, strict=True)
        if isinstance(dtype, pd.CategoricalDtype) and not (side.is_frame and len(dtype.categories))
    ]
    meta = assemble(left, sides, [0] * len(sides), [[]] * len(sides), labels)
    return clear_known_categories(meta, unknown, index=False) if unknown else meta


def count_reasons(results: Results) -> list["pd.Series[int]"]:
    """The rows of each reason, for each offset; none for an empty partition."""
    frames = _by_variant(results)
    return [column.value_counts(sort=False) for frame in frames for _, column in frame.items()]

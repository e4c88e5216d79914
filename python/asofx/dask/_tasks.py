"""What the tasks of a join do."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from dask.dataframe.utils import clear_known_categories
from numpy.typing import NDArray

import asofx
from asofx._options import compared_names
from asofx._pandas.arrays import array_at
from asofx._pandas.assembly import extend
from asofx.dask._frames import column_named, concat, numbered, ordinals, rows_of, split
from asofx.dask._hashing import entity_buckets
from asofx.dask._side import Side
from asofx.dask._survey import Extent

# Options that differ from a side's. A side is joined once for each of its variants.
Variant = Mapping[str, Any]
# A frame for each variant.
Pieces = list[pd.DataFrame]


class Candidates(NamedTuple):
    """The right rows that some left rows are joined to."""

    table: Any
    numbers: list[Any]  # The indexes of its pieces; none for the whole right side.


def left_keys(partition: pd.DataFrame, side: Side, extent: Extent) -> pd.DataFrame:
    keys = side.left_keys(partition, extent.start)
    extent.verify(keys, side.left_on, "left")
    return keys


def right_rows(partition: pd.DataFrame, side: Side, extent: Extent) -> pd.DataFrame:
    rows = numbered(partition, compared_names(side.options, "right"), extent.start)
    extent.verify(rows, side.right_on, "right")
    return rows


def candidates(pieces: Sequence[pd.DataFrame]) -> Candidates:
    return Candidates(concat(pieces, ignore_index=True), [piece.index for piece in pieces])


def carry(pieces: Sequence[pd.DataFrame], options: Mapping[str, Any]) -> pd.DataFrame:
    rows = concat(pieces)
    return rows.take(asofx.carry(rows, **options))


def ranges_of(keys: Any, lows: Any, side: Side, offset: Any) -> NDArray[np.int64]:
    """For each key, the last of the ascending `lows` at or before it, or -1."""
    return asofx.match(
        keys,
        lows,
        offset=offset,
        past_end="match",
        null_keys="skip",
        dates_at=side.options.get("dates_at"),
        threads=1,
    )


def left_ranges(keys: Any, lows: Any, side: Side, variant: Variant) -> NDArray[np.int64]:
    """The range in which each left key is looked up. The first takes those that lie in none."""
    offset = variant.get("offset", side.options.get("offset"))
    return ranges_of(keys, lows, side, offset).ravel().clip(0)


def known_at_bounds(
    keys: pd.DataFrame, lows: Any, side: Side, variants: Sequence[Variant]
) -> pd.DataFrame:
    """A partition's least and greatest `known_at` in each range that it looks into, indexed by range."""
    clock = column_named(keys, (side.names("known_at") or [side.left_on])[0])
    times, present = ordinals(clock, "left")
    found = []
    for variant in variants:
        ranges = left_ranges(column_named(keys, side.left_on), lows, side, variant)[present]
        groups = pd.Series(times, present).groupby(ranges)
        for rows in (groups.idxmin(), groups.idxmax()):
            found.append(clock.iloc[rows.to_numpy(np.int64)].set_axis(rows.index).to_frame())
    return concat(found)


def join_whole(partition: pd.DataFrame, table: Any, side: Side, at: int | None) -> list[Pieces]:
    """For a partition whose place in the left is unknown, unless it is the only one."""
    try:
        return [[side.attach(side.left_keys(partition, 0), table, [], {})]]
    except asofx.Error as error:
        if at is None or error.side != "left":
            raise
        message = f"in left partition {at}, counting its own rows: {error}"
        raise type(error)(message, error.side, error.column, None, error.table) from None


def join_all(keys: pd.DataFrame, right: Candidates, side: Side, variant: Variant) -> pd.DataFrame:
    return side.attach(keys, right.table, right.numbers, variant)


def join_range(
    keys: pd.DataFrame, right: Candidates, side: Side, variant: Variant, lows: Any, own: int
) -> pd.DataFrame:
    """Joins the rows that look into the range which begins at `lows[own]`."""
    ranges = left_ranges(column_named(keys, side.left_on), lows, side, variant)
    return join_all(rows_of(keys, np.flatnonzero(ranges == own)), right, side, variant)


def split_left_by_key(
    keys: pd.DataFrame, lows: Any, side: Side, variants: Sequence[Variant], first_receiver: int
) -> dict[int, Pieces]:
    column = column_named(keys, side.left_on)
    parts = [split(keys, left_ranges(column, lows, side, variant)) for variant in variants]
    return {first_receiver + at: pieces for at, pieces in _by_receiver(parts, keys).items()}


def split_right_by_key(rows: pd.DataFrame, lows: Any, side: Side) -> dict[int, pd.DataFrame]:
    """Rows without a key are left out."""
    parts = split(rows, ranges_of(column_named(rows, side.right_on), lows, side, None) + 1)
    return {at - 1: part for at, part in parts.items() if at}


def split_left_by_entity(keys: pd.DataFrame, side: Side, buckets: int) -> dict[int, Pieces]:
    return _by_receiver([split(keys, entity_buckets(keys, side.left_by, "left", buckets))], keys)


def split_right_by_entity(
    rows: pd.DataFrame, side: Side, buckets: int, greatest: int
) -> dict[int, pd.DataFrame]:
    """Every bucket gets the row numbered `greatest`, whose key tells where the table ends."""
    found = entity_buckets(rows, side.right_by, "right", buckets)
    parts = split(rows, found)
    if greatest in rows.index:
        at = greatest - rows.index[0]
        for bucket in set(range(buckets)) - {found[at]}:
            parts[bucket] = concat([parts.get(bucket, rows[:0]), rows.iloc[[at]]])
    return parts


def join_received(
    received: Sequence[Pieces],
    right: Candidates,
    side: Side,
    variants: Sequence[Variant],
    starts: NDArray[np.int64],
) -> dict[int, Pieces]:
    """Joins shuffled left rows, and addresses the results to the partitions that they came from."""
    if not received:
        return {}
    added = [
        join_all(concat(pieces), right, side, variant)
        for variant, pieces in zip(variants, zip(*received, strict=True), strict=True)
    ]
    results: dict[int, Pieces] = {}
    cuts = np.array([frame.index.to_numpy().searchsorted(starts) for frame in added])
    for at in np.flatnonzero(np.diff(cuts).any(axis=0)).tolist():
        results[at] = [frame[cut[at] : cut[at + 1]] for frame, cut in zip(added, cuts, strict=True)]
    return results


def _by_receiver(parts: list[dict[int, pd.DataFrame]], like: pd.DataFrame) -> dict[int, Pieces]:
    none = like[:0]
    return {at: [part.get(at, none) for part in parts] for at in set().union(*parts)}


def assemble(
    partition: pd.DataFrame,
    sides: Sequence[Side],
    starts: Sequence[int],
    results: Sequence[Sequence[Sequence[pd.DataFrame]]],
    labels: Any,
) -> pd.DataFrame:
    """Puts beside a left partition each side's results: for each variant, pieces in any order."""
    size = len(partition)
    kept = None
    frames = []
    for side, start, variants in zip(sides, starts, results, strict=True):
        own = []
        for frame in [concat(pieces) for pieces in variants if pieces] or [side.meta]:
            order = None
            if len(frame) < size or not frame.index.is_monotonic_increasing:
                order = np.full(size, -1)
                order[frame.index.to_numpy() - start] = np.arange(len(frame))
            if len(frame) != size and not side.is_inner:
                raise RuntimeError(f"{len(frame)} results came back for {size} left rows")
            if len(frame) < size and order is not None:
                kept = order >= 0 if kept is None else kept & (order >= 0)
            own.append((frame, order))
        frames.append(own)
    rows = None if kept is None else np.flatnonzero(kept)
    added = []
    for side, own in zip(sides, frames, strict=True):
        arrays = {}
        for frame, order in own:
            taken = order if rows is None else rows if order is None else order[rows]
            placed = frame if taken is None else frame.take(taken)
            arrays |= {label: array_at(placed, at) for at, label in enumerate(placed.columns)}
        added += [arrays[label] for label in side.meta.columns]
    left = partition if rows is None else partition.take(rows)
    return extend(left, left.index, added, labels)


def by_variant(received: Sequence[Pieces]) -> list[Pieces]:
    return list(map(list, zip(*received, strict=True)))


def result_meta(left: pd.DataFrame, sides: Sequence[Side], labels: Any) -> pd.DataFrame:
    meta = assemble(left, sides, [0] * len(sides), [[]] * len(sides), labels)
    is_frame = [side.is_frame for side in sides for _ in side.meta.columns]
    unknown = [
        label
        for (label, dtype), known in zip(
            meta.dtypes.iloc[left.shape[1] :].items(), is_frame, strict=True
        )
        if isinstance(dtype, pd.CategoricalDtype) and not (known and len(dtype.categories))
    ]
    cleared: pd.DataFrame = clear_known_categories(meta, unknown, index=False)
    return cleared


def count_reasons(variants: Sequence[Sequence[pd.DataFrame]]) -> dict[str, Any]:
    """The rows of each reason, for each column of reasons."""
    frames = [concat(pieces) for pieces in variants if pieces]
    return {
        label: column.value_counts(sort=False)
        for frame in frames
        for label, column in frame.items()
    }

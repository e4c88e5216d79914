"""What the tasks of a join do."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import asofx
from asofx._options import compared_names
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
    """A partition's least and greatest `known_at` in each range, indexed by range."""
    clock = column_named(keys, (side.names("known_at") or [side.left_on])[0])
    times, present = ordinals(clock, "left")
    found = []
    for variant in variants:
        ranges = left_ranges(column_named(keys, side.left_on), lows, side, variant)[present]
        groups = pd.Series(times, present).groupby(ranges)
        found += [
            clock.iloc[rows.to_numpy(np.int64)].set_axis(rows.index).to_frame()
            for rows in (groups.idxmin(), groups.idxmax())
        ]
    return concat(found)


def join_unsurveyed(partition: pd.DataFrame, table: Any, side: Side, at: int | None) -> Pieces:
    """For a partition whose place in the left is unknown, unless it is the only one."""
    try:
        return [side.attach(side.left_keys(partition, 0), table, [], {})]
    except asofx.Error as error:
        if at is None or error.side != "left":
            raise
        message = f"in left partition {at}, counting its own rows: {error}"
        raise type(error)(message, error.side, error.column, None, error.table) from None


def join_all(keys: pd.DataFrame, right: Candidates, side: Side) -> Pieces:
    return [side.attach(keys, right.table, right.numbers, {})]


def within_range(
    keys: pd.DataFrame, lows: Any, side: Side, variant: Variant, own: int
) -> pd.DataFrame:
    """The rows that look into the range which begins at `lows[own]`."""
    ranges = left_ranges(column_named(keys, side.left_on), lows, side, variant)
    return rows_of(keys, np.flatnonzero(ranges == own))


def no_rows(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[:0]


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
    rows: pd.DataFrame, side: Side, buckets: int, has_greatest: bool
) -> dict[int, pd.DataFrame]:
    """Every bucket gets the row with the greatest key, which tells where the table ends.

    That row is looked for here, since Dask's own shuffles may reorder a partition in each pass.
    """
    found = entity_buckets(rows, side.right_by, "right", buckets)
    parts = split(rows, found)
    if has_greatest:
        keys, present = ordinals(column_named(rows, side.right_on), "right")
        at = present[keys.argmax()]
        for bucket in set(range(buckets)) - {found[at]}:
            parts[bucket] = concat([parts.get(bucket, rows[:0]), rows.iloc[[at]]])
    return parts


def join_received(
    received: Sequence[Pieces],
    right: Candidates,
    side: Side,
    variants: Sequence[Variant],
    starts: Sequence[int],
) -> dict[int, Pieces]:
    """Joins left rows of several partitions, and cuts the results where each of those starts."""
    if not received:
        return {}
    added = [
        side.attach(concat(pieces), right.table, right.numbers, variant)
        for variant, pieces in zip(variants, zip(*received, strict=True), strict=True)
    ]
    cuts = np.array([[*frame.index.to_numpy().searchsorted(starts), len(frame)] for frame in added])
    return {
        at: [frame[cut[at] : cut[at + 1]] for frame, cut in zip(added, cuts, strict=True)]
        for at in np.flatnonzero(np.diff(cuts).any(axis=0)).tolist()
    }


def _by_receiver(parts: list[dict[int, pd.DataFrame]], like: pd.DataFrame) -> dict[int, Pieces]:
    none = like[:0]
    return {at: [part.get(at, none) for part in parts] for at in set().union(*parts)}

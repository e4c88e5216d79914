"""Partitions as the tasks hold them: keys in columns, and each row's number as the index."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from asofx._errors import Side
from asofx._inputs import to_column


def labels_named(columns: "pd.Index[Any]", names: Collection[str]) -> list[Any]:
    return [label for label in columns.tolist() if str(label) in names]


def column_named(frame: pd.DataFrame, name: str) -> "pd.Series[Any]":
    column: pd.Series[Any] = frame[labels_named(frame.columns, [name])[0]]
    return column


def numbered(frame: pd.DataFrame, keys: Collection[str], start: int) -> pd.DataFrame:
    """The frame indexed from `start`. Index levels named in `keys` become its last columns."""
    result = frame.copy(deep=False)
    result.index = pd.RangeIndex(start, start + len(frame))
    for level, label in enumerate(frame.index.names):
        if str(label) in keys and label not in frame.columns:
            values = frame.index.get_level_values(level)
            result[label] = pd.Series(values.array, result.index, values.dtype, copy=False)
    return result


def only(frame: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    labels = labels_named(frame.columns, names)
    return frame if len(labels) == frame.shape[1] else frame[labels]


def concat(frames: Sequence[pd.DataFrame], *, ignore_index: bool = False) -> pd.DataFrame:
    """Empty frames have no say in the dtypes, and differing categories are united."""
    frames = [frame for frame in frames if len(frame)] or frames[:1]
    if len(frames) == 1:
        return frames[0]
    for label, dtype in frames[0].dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            own = [frame[label].cat.categories for frame in frames]
            if not all(map(own[0].equals, own)):
                united = own[0].append(own[1:]).unique()
                frames = [frame.copy(deep=False) for frame in frames]
                for frame in frames:
                    frame[label] = frame[label].cat.set_categories(united)
    return pd.concat(frames, ignore_index=ignore_index)


def rows_of(frame: pd.DataFrame, rows: NDArray[np.int64]) -> pd.DataFrame:
    """Rows at ascending positions, not copied if they are adjacent."""
    if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
        return frame.iloc[rows[0] : rows[-1] + 1]
    return frame.take(rows)


def split(frame: pd.DataFrame, buckets: NDArray[np.int64]) -> dict[int, pd.DataFrame]:
    """The rows of each bucket that has any, in their order."""
    counts = np.bincount(buckets)
    order = np.argsort(buckets.astype(np.min_scalar_type(len(counts))), kind="stable")
    grouped, ends = frame.take(order), np.cumsum(counts)
    return {
        int(at): grouped.iloc[ends[at] - counts[at] : ends[at]] for at in np.flatnonzero(counts)
    }


def stored_values(column: "pd.Series[Any]", side: Side) -> Any:
    """The values that the library compares, in Arrow's plain types."""
    values = pa.chunked_array(to_column(column, side, str(column.name)))
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if isinstance(values.type, pa.BaseExtensionType):
        values = values.cast(values.type.storage_type)
    return values


def ticks(times: Any) -> Any:
    """Arrow's times of any kind as the integers that store them."""
    return times.cast(pa.int32() if times.type.bit_width == 32 else pa.int64())


def ordinals(column: "pd.Series[Any]", side: Side) -> tuple[NDArray[Any], Any]:
    """Numbers in the order of the keys that are not null or NaN, and the positions of those."""
    values = stored_values(column, side)
    if pa.types.is_temporal(values.type):
        values = ticks(values)
    if values.null_count or pa.types.is_floating(values.type):
        missing = values.is_null(nan_is_null=True).to_numpy()
        if missing.any():
            return values.filter(~missing).to_numpy(), np.flatnonzero(~missing)
    return values.to_numpy(), range(len(values))

"""A hash under which entities that the library finds equal agree, whatever their dtypes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from asofx._errors import Side
from asofx.dask._frames import column_named, stored_values, ticks

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_MILLISECONDS_PER_DAY = 86_400_000
_MULTIPLIER = np.uint64(1_000_003)


def entity_buckets(
    frame: pd.DataFrame, by: Sequence[str], side: Side, buckets: int
) -> NDArray[np.int64]:
    hashes = np.zeros(len(frame), np.uint64)
    for name in by:
        hashes *= _MULTIPLIER
        hashes += _hash_column(column_named(frame, name), side)
    return (hashes % np.uint64(buckets)).view(np.int64)


def _hash_column(column: "pd.Series[Any]", side: Side) -> NDArray[np.uint64]:
    """Each distinct value is hashed once. Null and NaN give 0."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        distinct = _hash_column(pd.Series(column.cat.categories, name=column.name), side)
    else:
        values = stored_values(column, side)
        if values.null_count == len(values):
            return np.zeros(len(values), np.uint64)
        encoded = values.dictionary_encode().combine_chunks()
        codes, distinct = encoded.indices.fill_null(-1).to_numpy(), _hash(encoded.dictionary)
    hashes: NDArray[np.uint64] = np.append(distinct, np.uint64(0)).take(codes)
    return hashes


def _hash(values: Any) -> NDArray[np.uint64]:
    """Numbers and times are rounded to a form that all their types share."""
    kind = values.type
    if pa.types.is_date(kind):
        numbers = ticks(values).to_numpy() // (_MILLISECONDS_PER_DAY if kind == pa.date64() else 1)
    elif pa.types.is_temporal(kind):
        numbers = ticks(values).to_numpy() // _TICKS_PER_SECOND[kind.unit]
    elif pa.types.is_primitive(kind):
        numbers = values.to_numpy(zero_copy_only=False)
    else:
        if pa.types.is_decimal(kind):
            values = values.view(pa.binary(kind.byte_width))
        texts = values.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
        return pd.util.hash_array(texts, categorize=False)
    reals = numbers.astype(np.float64) + 0.0  # Which makes -0 into 0.
    return np.where(np.isnan(reals), np.uint64(0), pd.util.hash_array(reals))

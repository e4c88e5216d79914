"""Categories that are intervals or periods, as text, which Parquet can store. It is stored data."""

from typing import Any

import pandas as pd


def to_labels(categories: "pd.Index[Any]") -> list[str]:
    if not isinstance(categories, pd.IntervalIndex):
        return list(map(str, categories))
    opening = "[" if categories.closed in ("left", "both") else "("
    closing = "]" if categories.closed in ("right", "both") else ")"
    ends = zip(categories.left.tolist(), categories.right.tolist(), strict=True)
    return [f"{opening}{left}, {right}{closing}" for left, right in ends]


def from_labels(labels: list[str], dtype_name: str) -> "pd.Index[Any] | None":
    """The categories of this dtype that have these labels, or None."""
    dtype: Any = pd.api.types.pandas_dtype(dtype_name)
    try:
        if isinstance(dtype, pd.IntervalDtype):
            any_dtype: Any = dtype
            left, right = (
                pd.Index([label[1:-1].partition(", ")[end] for label in labels], dtype=object)
                for end in (0, 2)
            )
            categories: Any = pd.IntervalIndex.from_arrays(
                left.astype(any_dtype.subtype), right.astype(any_dtype.subtype), any_dtype.closed
            )
        else:
            categories = pd.PeriodIndex(labels, dtype=dtype)
    except (ValueError, TypeError, OverflowError):
        return None
    return categories if to_labels(categories) == labels else None

"""Result frames: a left frame with more columns."""

from functools import lru_cache
from typing import Any

import pandas as pd
from pandas.core.internals import managers  # type: ignore[import-not-found]

from asofx._pandas.arrays import Array

_ALWAYS_COPIES_ON_WRITE = not pd.__version__.startswith("2.")
_OPTION = "mode.copy_on_write"
_places = lru_cache(maxsize=32)(pd.RangeIndex)


def labels_of(columns: "pd.Index[Any]") -> list[Any]:
    """`columns.tolist()`, which for Arrow strings takes as long as a small join."""
    array: Any = columns.array if type(columns) is pd.Index else None
    if isinstance(array, pd.arrays.ArrowStringArray):
        labels: list[Any] = array.__arrow_array__().to_pylist()
        if None not in labels:
            return labels
    return columns.tolist()


@lru_cache(maxsize=32)
def _text_index(labels: tuple[str, ...], dtype: Any) -> Any:
    return pd.Index(labels, dtype=dtype)


def with_labels(columns: "pd.Index[Any]", added: list[Any]) -> Any:
    """A new index of the columns' labels and then `added`."""
    if not added:
        return columns.view()
    labels = (*labels_of(columns), *added)
    if type(columns) is pd.Index and len(columns) and set(map(type, labels)) == {str}:
        return _text_index(labels, columns.dtype).copy(deep=True)
    return columns.append(pd.Index(added))


def index_of(labels: list[Any]) -> Any:
    """`pd.Index(labels)`, in less time."""
    if set(map(type, labels)) == {str} and pd.get_option("future.infer_string"):
        return _text_index(tuple(labels), "str").copy(deep=True)
    return pd.Index(labels)


def _blocks_of(arrays: list[Array], labels: Any, index: Any) -> Any:
    """The step that `pd.DataFrame` ends with. It infers no dtype and copies nothing."""
    create = managers.create_block_manager_from_column_arrays
    return create(arrays, [labels, index], consolidate=False, refs=[None] * len(arrays))


def frame_of(arrays: list[Array], labels: Any, index: Any) -> pd.DataFrame:
    """A frame that takes over the arrays, each of the index's length."""
    blocks = _blocks_of(arrays, labels, index)
    frame: pd.DataFrame = pd.DataFrame._from_mgr(blocks, blocks.axes)  # type: ignore[attr-defined]
    return frame


def extend(left: pd.DataFrame, index: Any, added: list[Array], labels: Any) -> pd.DataFrame:
    """A frame of the left's class with its columns, then `added`, under the given axes.

    The left's data is shared where pandas copies on write, and copied where it does not.
    """
    index = index.view()  # Renaming the result's index must not rename the left's.
    right = _blocks_of(added, _places(len(added)), index)
    source: Any = left if _ALWAYS_COPIES_ON_WRITE or pd.get_option(_OPTION) is True else left.copy()
    # This is the step that `pd.concat` ends with. Its checks take longer than a small join.
    blocks = right.concat_horizontal([source._mgr, right], [labels, index])
    result: pd.DataFrame = source._constructor_from_mgr(blocks, axes=blocks.axes).__finalize__(left)
    return result

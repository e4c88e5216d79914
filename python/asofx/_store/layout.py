"""Where sorted rows are cut into row groups, and row groups into files."""

import datetime
import re
from bisect import bisect_left
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from asofx._errors import OptionError
from asofx._scalars import to_text
from asofx._store.keys import DAY, Keys, KeyType

# A merge rewrites whole files, so a file ends at the first of these limits.
FILE_ROWS = 2**18
FILE_GROUPS = 64

_MONTHS = {"M": 1, "MS": 1, "ME": 1, "Q": 3, "QS": 3, "QE": 3, "Y": 12, "YS": 12, "YE": 12}
_SPANS = {"W": 7 * DAY, "D": DAY, "d": DAY, "h": DAY // 24, "min": 60 * 10**9, "s": 10**9}
_SPANS |= {"ms": 10**6, "us": 10**3, "ns": 1}
_PERIOD = re.compile(rf"([1-9][0-9]*)?({'|'.join([*_MONTHS, *_SPANS])})")


def to_target(size: Any, key_type: KeyType) -> int | str:
    """`row_group_target_size` as a number of rows or the text of a period."""
    if isinstance(size, (datetime.timedelta, np.timedelta64)):
        size = to_text(size)
    if isinstance(size, Integral) and not isinstance(size, bool) and int(size) > 0:
        return int(size)
    if not isinstance(size, str) or not _PERIOD.fullmatch(size):
        raise OptionError(
            "row_group_target_size must be a number of rows above 0, or a period such as "
            f"'15min', '1h', 'D', 'W' or 'MS', not {size!r}"
        )
    if "timestamp" not in key_type.kind and key_type.kind != "date":
        raise OptionError(
            f"row_group_target_size is a period, but column {key_type.name!r} is {key_type.type}"
        )
    return size


def _periods(keys: Keys, key_type: KeyType, period: str) -> Keys:
    """Numbers each key's period on the local clock. Weeks begin on Monday."""
    count, unit = _PERIOD.findall(period)[0]
    if key_type.kind == "zoned timestamp":
        keys = pc.local_timestamp(pa.array(keys, key_type.type)).cast(pa.int64()).to_numpy()
    keys = keys.astype(np.int64, copy=False)
    if unit in _MONTHS or unit == "W":
        days = keys // (DAY // key_type.scale)
        months = days.astype("M8[D]").astype("M8[M]").astype(np.int64)
        keys = (days + 3) // 7 if unit == "W" else months // _MONTHS[unit]
        return keys // int(count or 1)
    ticks = int(count or 1) * _SPANS[unit] // key_type.scale
    return keys // min(max(ticks, 1), pd.Timedelta.max.value)


def cut(keys: Keys, key_type: KeyType, target: int | str) -> list[list[int]]:
    """For each file, the rows at which its row groups start and end."""
    if isinstance(target, int):
        edges = [*range(0, len(keys), target), len(keys)]
    else:
        changes = np.flatnonzero(np.diff(_periods(keys, key_type, target))) + 1
        edges = [0, *changes.tolist(), len(keys)]
    files: list[list[int]] = []
    first, end = 0, len(edges) - 1
    while True:
        last = min(bisect_left(edges, edges[first] + FILE_ROWS), first + FILE_GROUPS, end)
        # A short rest stays, or each row merged into a full file would get a file of its own.
        if edges[end] - edges[last] <= FILE_ROWS // 2 and end - last <= FILE_GROUPS // 2:
            return [*files, edges[first:]]
        files.append(edges[first : last + 1])
        first = last

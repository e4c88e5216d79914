"""`carry`: the right rows that a range of left keys can match."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from asofx import _core
from asofx._inputs import kind_of, to_table
from asofx._options import JoinOptions, refuse_unknown
from asofx._scalars import to_value


def carry(
    right: Any,
    first: object = None,
    last: object = None,
    *,
    known_from: object = None,
    known_until: object = None,
    **options: Unpack[JoinOptions],
) -> NDArray[np.int64]:
    """Find the right rows that left keys from `first` to `last` can match, ascending.

    For such keys, `join` with these options gives the same answers against just those rows as
    against the whole table, row numbers aside; also if other rows are put before or after both.

    Args:
        right: A table, as for `join`, but no `Index`.
        first: The least left key, before any offset and in that key's type; None for no bound.
        last: Likewise the greatest.
        known_from: With `known_at`, its least value; None for no bound.
        known_until: Likewise its greatest.
        **options: Those of the join.

    >>> quotes = {"t": [1, 2, 3, 4, 9], "symbol": ["a", "b", "a", "a", "b"]}
    >>> carry(quotes, first=5, on="t", by="symbol").tolist()
    [1, 3, 4]
    """
    refuse_unknown("carry", options, JoinOptions.__optional_keys__)
    if kind_of(type(right)) == "pandas":
        from asofx._pandas.frames import FrameSide

        side = FrameSide(right, ([], []), options | {"columns": []}, None, 0, None)
        table: Any = side.prepared[0]
    else:
        table = to_table(right, "right")
    ends = tuple(map(to_value, (first, last, known_from, known_until)))
    return _core.carry(table, ends, options).view(np.int64)

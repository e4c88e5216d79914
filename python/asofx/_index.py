"""`Index`: a right side prepared once."""

import copy
from typing import Any, Unpack

from asofx import _core
from asofx._errors import OptionError
from asofx._inputs import kind_of, to_keys, to_table
from asofx._options import FindOptions, PassOptions, compared_names, key_names, refuse_unknown
from asofx._scalars import to_value


class Index:
    """A right side prepared once, which stands in for it in `join` and `match`.

    It is immutable: threads may share it, and later changes to its source do not reach it.
    A table's index pickles as that table, and is prepared again on loading.

    Args:
        right: A table, or an array of keys. Only a table's index serves `join`.
        on: The table's key column.
        by: The table's entity columns; with an array of keys, one array or a list of arrays.
        available_on: As in `join`: a column's name, or with an array of keys an array.
        revision: Likewise.
        skip_nulls: Likewise, or a list of them.
        **options: `null_keys`, `require_sorted` and the options of execution. Those that choose
            the match vary by call.

    >>> index = Index({"t": [1, 2, 3], "symbol": ["a", "b", "a"]}, on="t", by="symbol")
    >>> index.find(2, "a"), index.find(2, "a", direction="forward"), index.find(1, "b")
    (0, 2, None)
    """

    def __init__(
        self,
        right: Any,
        on: str | None = None,
        by: Any = None,
        *,
        available_on: Any = None,
        revision: Any = None,
        skip_nulls: Any = None,
        **options: Unpack[PassOptions],
    ) -> None:
        refuse_unknown("Index", options, PassOptions.__optional_keys__)
        kind = kind_of(type(right))
        self._source: tuple[_core.Table, dict[str, Any]] | None = None
        self._keys: tuple[list[str], list[str]] = ([], [])
        self._names: list[str] = []
        self._pandas_schema: Any = None  # An empty frame with the source's labels and dtypes.
        bound = {"available_on": available_on, "revision": revision, "skip_nulls": skip_nulls}
        if on is None:
            if kind not in {"arrow", "other"}:
                raise OptionError("an Index of a table needs its key column; pass on=")
            self._prepared = _core.Index(to_keys(right, by, "right", **bound), options)
            return
        named = {"on": on, "by": by, **bound, **options}
        if kind == "pandas":
            from asofx._pandas import frames

            self._pandas_schema = right.iloc[:0].copy()
            table = frames.to_table(right.copy(), "right", None, compared_names(named, "right"))
        elif kind == "mapping":
            table = to_table({name: copy.copy(values) for name, values in right.items()}, "right")
        else:
            table = to_table(right, "right")
        self._prepare(table, named)

    def _prepare(self, table: _core.Table, options: dict[str, Any]) -> None:
        self._source = table, options
        self._keys = key_names(options, "right")
        self._names = table.column_names
        self._prepared = _core.Index(table, options)

    def __getstate__(self) -> tuple[Any, dict[str, Any], Any]:
        if self._source is None:
            raise TypeError("an Index of arrays keeps no copy to pickle; prepare one from a table")
        import pyarrow as pa

        table, options = self._source
        return pa.table(table), options | {"instruction_set": None}, self._pandas_schema

    def __setstate__(self, state: tuple[Any, dict[str, Any], Any]) -> None:
        table, options, self._pandas_schema = state
        self._prepare(_core.Table.from_arrow(table), options)

    def find(
        self, key: object, *entity: object, known_at: object = None, **options: Unpack[FindOptions]
    ) -> int | None:
        """The matching right row for one key and its entity (a value per column), or None.

        With `available_on`, right rows count up to `known_at`, which is the key unless given.
        """
        refuse_unknown("find", options, FindOptions.__optional_keys__)
        clock = () if known_at is None else (to_value(known_at),)
        return self._prepared.find(to_value(key), list(map(to_value, entity)), options, clock)

    def __len__(self) -> int:
        """The right side's rows, skipped ones included."""
        return len(self._prepared)

    def __repr__(self) -> str:
        return f"<asofx.Index of {len(self)} rows>"

"""Keeps rows from a bound `AsofMerger` that came too late for the answers it has given.

A merger answers at once and keeps no note of the keys that it was asked, so the loop does.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from asofx._core import Table
from asofx._errors import LateRowError, TypeMismatchError
from asofx._merger import AsofMerger
from asofx._merger_state import Held
from asofx._store.intersections import Arrivals
from asofx._store.keys import Key


class Watch:
    """The merges of one chunk. `answered` is the greatest key of `main` in those before it."""

    def __init__(self, arrivals: Arrivals, answered: Key) -> None:
        self._arrivals = arrivals
        self._before = self._answered = answered
        self._seen: dict[AsofMerger, object] = {}
        """Each merger's state after the last call that was followed."""

    @contextmanager
    def over(self, mergers: Sequence[AsofMerger]) -> Iterator[None]:
        """Follows the calls of these mergers, by shadowing their `merge`."""
        for merger in mergers:
            self._seen[merger] = merger._state
            if type(merger).merge is AsofMerger.merge:
                vars(merger)["merge"] = partial(self._merge, merger)
        try:
            yield
        finally:
            for merger in mergers:
                vars(merger).pop("merge", None)

    def answered(self, mergers: Iterable[AsofMerger]) -> Key:
        """A merger whose calls could not be followed counts as asked about all of the chunk."""
        if any(merger._state is not self._seen.get(merger) for merger in mergers):
            if self._before is not None and self._arrivals.first <= self._before:
                raise self._late(self._arrivals.first)
            if self._arrivals.ties:
                raise self._tied(self._arrivals.ties[0])
            self._note(self._arrivals.last)
        return self._answered

    def _note(self, key: Key) -> None:
        self._answered = key if self._answered is None else max(self._answered, key)

    def _merge(self, merger: AsofMerger, main: Any, *, df_groups: Any, **options: Any) -> Any:
        df_groups = list(df_groups) if isinstance(df_groups, Iterator) else df_groups
        held = merger._state.held
        merged = AsofMerger.merge(merger, main, df_groups=df_groups, **options)
        on, exact, n_prev = map(merger._options.get, ("on", "allow_exact_matches", "n_prev"))
        with suppress(TypeMismatchError):  # The body has made keys of another kind.
            groups = [df_groups] if options.get("combinations") is None else df_groups
            for group, frames in enumerate(groups):
                for place, frame in enumerate(frames):
                    if len(frame):
                        self._refuse_late(frame[on], bool(exact and exact[place]))
                    if len(frame) and held and n_prev and n_prev[place]:
                        self._refuse_tie(self._key(frame[on], 0), held[place], group)
            if len(merged):
                self._note(self._key(merged[on], -1))
            self._seen[merger] = merger._state
        return merged

    def _key(self, keys: "pd.Series[Any]", row: int) -> Key:
        return self._arrivals.key_type.parse(keys.iloc[row], "a key")

    def _refuse_late(self, keys: "pd.Series[Any]", is_exact: bool) -> None:
        first, before = self._arrivals.first, self._before
        if before is not None and first <= before:
            row = bisect_left(range(len(keys)), first, key=partial(self._key, keys))
            key = self._key(keys, row) if row < len(keys) else None
            if key is not None and (key < before or (is_exact and key == before)):
                raise self._late(key)

    def _refuse_tie(self, first: Key, held: Held, group: int) -> None:
        """A frame replaces the held rows with its first key, which `n_prev` may yet need."""
        if first in self._arrivals.ties and held.counts[group]:
            keys = pa.table(Table.of(["key"], [held.keys]))["key"].to_pandas()
            if self._key(keys, sum(held.counts[: group + 1]) - 1) == first:
                raise self._tied(first)

    def _late(self, key: Key) -> LateRowError:
        answered = self._arrivals.key_type.show(self._before)
        return self._refusal(key, f"the AsofMerger has answered keys up to {answered} without it")

    def _tied(self, key: Key) -> LateRowError:
        return self._refusal(key, "it would replace the AsofMerger's earlier rows with that key")

    def _refusal(self, key: Key, cause: str) -> LateRowError:
        return LateRowError(
            f"a new row has the key {self._arrivals.key_type.show(key)}, but {cause}. Start again "
            "with a new state file and new outputs, pass settled=True to iter_intersections so "
            "that it waits for a dataset that lags, and keep main below chunk.end_excl"
        )

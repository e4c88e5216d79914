"""`AsofMerger`: sorted keys against groups of pandas frames that arrive chunk by chunk."""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from asofx import _core, _merger_state
from asofx._errors import CheckpointError, OptionError, TypeMismatchError
from asofx._merger_frames import Frame, to_keys, to_part
from asofx._merger_state import Part, State
from asofx._pandas import arrays
from asofx._pandas.assembly import frame_of, index_of

Groups = Sequence[pd.DataFrame] | Sequence[Sequence[pd.DataFrame]]


def _listed(value: Any, name: str, kind: Any = object, items: str = "entries") -> tuple[Any, ...]:
    is_list = isinstance(value, Iterable) and not isinstance(value, (str, dict, pd.DataFrame))
    found = tuple(value) if is_list else ()
    if not found or not all(isinstance(item, kind) for item in found):
        raise OptionError(f"{name} must be a list of one or more {items}")
    return found


def _integer(value: Any, name: str, least: int = 0) -> int:
    if not isinstance(value, Integral) or not least <= int(value) < 2**31:
        raise OptionError(f"{name} must be an integer from {least} to {2**31 - 1}, not {value!r}")
    return int(value)


def _to_prefixes(prefixes: Any) -> tuple[tuple[str, ...], ...]:
    lists = _listed(prefixes, "prefixes")
    return tuple(
        tuple(map(str, _listed(each, "each position's prefixes", str, "strings")))
        for each in ([lists] if isinstance(lists[0], str) else lists)
    )


def _to_groups(groups: Any, name: str) -> tuple[list[list[Part]], bool]:
    """The parts by group and frame, and whether they came nested."""
    listed = _listed(groups, name)
    nested = isinstance(listed[0], (list, tuple))
    parts = [
        [
            to_part(frame, f"{name}: group {group}, frame {index}")
            for index, frame in enumerate(_listed(frames, f"each group of {name}", items="frames"))
        ]
        for group, frames in enumerate(listed if nested else [listed])
    ]
    return parts, nested


def _to_matrix(combinations: ArrayLike) -> NDArray[np.int64]:
    matrix = np.asarray(combinations)
    if matrix.ndim not in (1, 2) or (matrix.size > 0 and matrix.dtype.kind not in "iu"):
        raise TypeMismatchError(
            "combinations must be integers, with a row for each key and a column for each "
            f"position, not {matrix.dtype} of shape {matrix.shape}"
        )
    return np.ascontiguousarray(matrix[:, None] if matrix.ndim == 1 else matrix, np.int64)


def _to_main(main: Any) -> arrays.Array:
    if isinstance(main, np.ma.MaskedArray) and np.ma.is_masked(main):
        main = main.tolist()
    return np.asarray(main) if isinstance(main, np.ndarray) else arrays.unwrap(pd.Index(main))


def _to_frame(labels: list[Any], columns: list[arrays.Array]) -> pd.DataFrame:
    return frame_of(columns, index_of(labels), pd.RangeIndex(len(columns[0])))


class AsofMerger:
    """Looks sorted keys up, backward, in sorted frames, and carries rows from call to call.

    `allow_exact_matches` (False by default) and `n_prev` (0) have an entry for each frame of a
    group, `prefixes` a list of those for each join position, and `fill_values_init` a list of
    frames of `n_prev + 1` rows for each group. One thread at a time may use a merger.

    >>> import pandas as pd
    >>> quotes = pd.DataFrame({"t": [10, 20, 30], "bid": [1.0, 2.0, 3.0]})
    >>> AsofMerger("t", n_prev=[1]).merge([15, 30], df_groups=[quotes])
        t  bid_1  bid_0
    0  15    NaN    1.0
    1  30    1.0    2.0
    """

    __module__ = "asofx"  # Pickles name the class, and must outlive this module's name.

    def __init__(
        self,
        on: Hashable,
        *,
        n_dfs_per_group: int | None = None,
        prefixes: Sequence[str] | Sequence[Sequence[str]] | None = None,
        allow_exact_matches: Sequence[bool] | None = None,
        n_prev: Sequence[int] | None = None,
        n_prev_suffix_start: int = 0,
        fill_values_init: Groups | None = None,
    ) -> None:
        exact: tuple[Any, ...] = ()
        lags: tuple[Any, ...] = ()
        if allow_exact_matches is not None:
            flags = (Integral, np.bool_)
            exact = _listed(allow_exact_matches, "allow_exact_matches", flags, "booleans")
        if n_prev is not None:
            lags = _listed(n_prev, "n_prev", Integral, "integers")
        if n_dfs_per_group is not None:
            n_dfs_per_group = _integer(n_dfs_per_group, "n_dfs_per_group", 1)
        options = {
            "on": on,
            "n_dfs_per_group": n_dfs_per_group,
            "prefixes": () if prefixes is None else _to_prefixes(prefixes),
            "allow_exact_matches": tuple(map(bool, exact)),
            "n_prev": tuple(_integer(lag, "n_prev") for lag in lags),
            "n_prev_suffix_start": _integer(n_prev_suffix_start, "n_prev_suffix_start", -(2**31)),
        }
        fill = (
            [] if fill_values_init is None else _to_groups(fill_values_init, "fill_values_init")[0]
        )

        def copied(part: Part) -> Part:
            values = {name: array.copy() for name, array in part.arrays.items() if name != str(on)}
            return Part(part.rows, values)

        self._state = State([list(map(copied, group)) for group in fill])
        self._options = _merger_state.to_outline(options, self._state).options | {"on": on}

    def merge(
        self,
        main: ArrayLike,
        *,
        df_groups: Groups,
        combinations: ArrayLike | None = None,
        copy: bool = True,
        check_sorted: bool = False,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """A row for each key of `main`: the key, then each position's and frame's values.

        `df_groups` is a list of frames, or with `combinations` a list of those for each group.
        A frame replaces the held rows from its first key on. An error changes nothing.
        Order is checked whatever `check_sorted` says. Whatever `copy` says, a result is the
        caller's own, and its memory is reused once it is released.
        """
        groups, nested = _to_groups(df_groups, "df_groups")
        if nested != (combinations is not None):
            raise OptionError(
                "df_groups must be a list of frames without combinations, and a list of such "
                "lists, one for each group, with them"
            )
        matrix = None if combinations is None else _to_matrix(combinations)
        state, on = self._state, str(self._options["on"])
        width = len(state.held) or len(groups[0])
        for group in groups + state.fill:
            if len(group) != width:
                raise OptionError(f"every group must have {width} frames, but one has {len(group)}")

        frames = [
            Frame(index, on, state.held[index] if state.held else None, parts)
            for index, parts in enumerate(zip(*groups, strict=True))
        ]
        held = [rows for frame in frames for rows in frame.held_rows()]
        tables = [
            [frame.given_table(group, part) for frame, part in zip(frames, parts, strict=True)]
            for group, parts in enumerate(groups)
        ]
        fill = [
            [frame.cast_fill(group, part) for frame, part in zip(frames, parts, strict=True)]
            for group, parts in enumerate(state.fill)
        ]
        fill_tables = [list(map(Frame.fill_table, frames, parts)) for parts in fill]
        keys = _to_main(main)
        result, held = _core.Merger(self._options, fill_tables, state.positions, held).merge(
            to_keys(keys, "left", on), tables, matrix, {"threads": threads}
        )

        positions = 1 if matrix is None else matrix.shape[1]
        sources = [
            values
            for frame, n_prev in zip(frames, self._options["n_prev"] or [0] * width, strict=True)
            for values in frame.columns.values()
            for _ in range(n_prev + 1)
        ]
        pairs = zip(sources * positions, result.columns[1:], strict=True)
        merged = _to_frame(
            [self._options["on"], *result.column_names[1:]],
            [keys.copy(), *(values.restore(column) for values, column in pairs)],
        )
        self._state = State(
            fill if all(frame.has_rows for frame in frames) else state.fill,
            positions,
            list(map(Frame.restore_held, frames, held)),
        )
        return merged

    def save(self) -> bytes:
        """A checkpoint of the options and the state, for `restore`."""
        return _merger_state.save(self._options, self._state)

    @classmethod
    def restore(cls, checkpoint: bytes, *, allow_pickle: bool = False) -> Self:
        """A merger that goes on as the saved one would.

        Values that have no plain form, such as instances of your own classes, were pickled.
        Since unpickling can run any code, such a checkpoint needs `allow_pickle`.
        """
        merger = cls.__new__(cls)
        merger._options, merger._state = _merger_state.restore(
            checkpoint, allow_pickle=allow_pickle
        )
        return merger

    def __getstate__(self) -> bytes:
        return self.save()

    def __setstate__(self, checkpoint: bytes) -> None:
        """A merger that is already set up takes only the state of one with the same options."""
        options, state = _merger_state.restore(checkpoint, allow_pickle=True)
        own = getattr(self, "_options", options)
        for name, ours in own.items():
            theirs = options[name]
            # A list of defaults means the same as none.
            unset = name in ("n_prev", "allow_exact_matches") and not any((*ours, *theirs))
            if theirs != ours and not unset and name != "n_dfs_per_group":
                raise CheckpointError(
                    f"the state is of a merger with {name}={theirs!r}, not {ours!r}"
                )
        _merger_state.to_outline(own, state)
        self._options, self._state = own, state

    # Each is a checkpoint of the whole state, so either resumes, and both do in any order.
    _conf = _fill_values = property(__getstate__, __setstate__)

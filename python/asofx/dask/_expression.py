"""Collections over graphs of our own: the one use of Dask's expression classes.

Dask's public constructors want the graph at once, but its shape depends on the data. Like
`set_index`, these expressions look at the data only when they are lowered.
"""

# mypy: allow-untyped-calls

import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import dask
import dask.dataframe as dd
import pandas as pd
from dask.dataframe.api import new_collection  # type: ignore[attr-defined]
from dask.dataframe.dask_expr._expr import Blockwise, Expr
from dask.dataframe.dask_expr.io.io import IO
from dask.task_spec import Alias

from asofx._errors import Error

# Tuning merges files according to the columns read, so two passes would not agree.
NO_TUNING = {"optimization.tune.active": False}


class Tasks(NamedTuple):
    by_key: Mapping[Any, Any]
    partitions: list[Any]  # Their keys.
    urgent: Sequence[Any] = ()  # Of the tasks that a cluster should run first.


class _Source(Expr):
    """Partitions whose making the optimiser cannot see, and so cannot regroup."""

    _parameters = ["source", "meta", "boundaries", "token"]  # noqa: RUF012

    @cached_property
    def _name(self) -> str:
        return f"asofx-join-{self.operand('token')}"

    def __dask_tokenize__(self) -> str:
        return self._name

    def __str__(self) -> str:
        return "asofx.dask.join"

    @cached_property
    def _meta(self) -> Any:
        return self.operand("meta")

    def _divisions(self) -> Any:
        return self.operand("boundaries")


class _Planned(_Source):
    def _layer(self) -> dict[Any, Any]:
        tasks, keys, _ = self.operand("source")
        aliases = [Alias((self._name, at), key) for at, key in enumerate(keys)]
        return {**tasks, **{alias.key: alias for alias in aliases}}

    def __dask_annotations__(self) -> dict[str, dict[Any, object]]:
        return {"priority": dict.fromkeys(self.operand("source").urgent, 1)}


class _Deferred(_Source):
    @cached_property
    def _lowered(self) -> Any:
        return planned(self.operand("source")(), self._meta, self.divisions).expr

    def _lower(self) -> Any:
        return self._lowered


def planned(tasks: Tasks, meta: pd.DataFrame, divisions: tuple[Any, ...]) -> dd.DataFrame:
    """A collection of the given partitions."""
    if len(tasks.partitions) != len(divisions) - 1:  # Dask would leave out the rest unnoticed.
        raise Error("Dask changed the number of an input's partitions; persist() it first")
    frame: dd.DataFrame = new_collection(_Planned(tasks, meta, divisions, uuid.uuid4().hex))
    return frame


def pinned(frame: dd.DataFrame, *, keep_divisions: bool) -> dd.DataFrame:
    """The frame with partitions that are the same whichever of its columns a pass reads.

    Dask plans `set_index`, `repartition` and their like anew for each selection of columns, and
    may drop partitions for a filter. So selections pass only through steps within a partition.
    """
    with dask.config.set(NO_TUNING):
        settled: dd.DataFrame = frame.optimize(fuse=False)
    if not keep_divisions or settled.divisions == frame.divisions:
        is_plain = all(isinstance(step, (Blockwise, IO)) for step in settled.expr.walk())
        return settled if is_plain else _opaque(settled.expr)
    if frame.known_divisions:
        return _opaque(frame.expr.lower_completely())
    return _opaque(_opaque(settled.expr).repartition(npartitions=frame.npartitions).expr.optimize())


def _opaque(lowered: Any) -> dd.DataFrame:
    fused = lowered.fuse()
    tasks = Tasks(fused.__dask_graph__(), fused.__dask_keys__())
    return planned(tasks, lowered._meta, fused.divisions)


def deferred(
    plan: Callable[[], Tasks], meta: pd.DataFrame, divisions: tuple[Any, ...]
) -> dd.DataFrame:
    """A collection that calls `plan` once, when its tasks are first needed."""
    frame: dd.DataFrame = new_collection(_Deferred(plan, meta, divisions, uuid.uuid4().hex))
    return frame

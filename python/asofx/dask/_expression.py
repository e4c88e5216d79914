"""Collections over graphs of our own: the one use of Dask's expression classes.

Dask's public constructors want the graph at once, but its shape depends on the data. Like
`set_index`, these expressions look at the data only when they are lowered.
"""

# mypy: allow-untyped-calls

import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import dask.dataframe as dd
import pandas as pd
from dask.dataframe.api import new_collection  # type: ignore[attr-defined]
from dask.dataframe.dask_expr._expr import Expr
from dask.task_spec import Alias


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
    frame: dd.DataFrame = new_collection(_Planned(tasks, meta, divisions, uuid.uuid4().hex))
    return frame


def deferred(
    plan: Callable[[], Tasks], meta: pd.DataFrame, divisions: tuple[Any, ...]
) -> dd.DataFrame:
    """A collection that calls `plan` once, when its tasks are first needed."""
    frame: dd.DataFrame = new_collection(_Deferred(plan, meta, divisions, uuid.uuid4().hex))
    return frame

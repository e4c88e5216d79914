"""A task graph under construction."""

import pickle
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.delayed import Delayed
from dask.task_spec import DataNode, List, Task, TaskRef

from asofx.dask._expression import NO_TUNING, Tasks, planned

# Up to this many pairs of sender and receiver, a task for each costs less than a shuffle's copies.
FEW_PAIRS = 256

# A value to come: a task of the graph, or a step of whichever task uses it.
Node = TaskRef | Task | List


def step(function: Callable[..., object], *arguments: object) -> Task:
    """A call that is made within each task that uses it. Scheduling costs more than many a call."""
    return Task(None, function, *arguments)


class Graph:
    def __init__(self) -> None:
        self._tasks: dict[Any, Any] = {}
        self._urgent: list[Any] = []
        self._token = uuid.uuid4().hex
        self._included: dict[Any, list[TaskRef]] = {}

    def add(self, function: Callable[..., object], *arguments: object) -> TaskRef:
        """A task. References among the arguments, also in a `List`, become their values."""
        key = self._new_key(function.__name__)
        self._tasks[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def add_urgent(self, function: Callable[..., object], *arguments: object) -> TaskRef:
        """A task for which other workers wait."""
        task = self.add(function, *arguments)
        self._urgent.append(task.key)
        return task

    def run(self, node: Node) -> Node:
        """The node as a task of its own, for a step that several use."""
        return self.add(node.func, *node.args) if type(node) is Task else node

    def hold(self, value: object) -> TaskRef:
        """A value that is sent once to each worker, rather than with each task."""
        key = self._new_key("data")
        self._tasks[key] = DataNode(key, value)
        return TaskRef(key)

    def include(self, frame: dd.DataFrame) -> list[TaskRef]:
        """The partitions of a collection."""
        if frame._name not in self._included:
            with dask.config.set(NO_TUNING):
                optimized = frame.optimize()
            self._tasks.update(optimized.__dask_graph__())
            self._included[frame._name] = list(map(TaskRef, optimized.__dask_keys__()))
        return self._included[frame._name]

    def shuffle(self, senders: Sequence[Node], receivers: int) -> list[Task]:
        """Turns each sender's {receiver: value} into each receiver's values, in senders' order.

        Dask's shuffles get the values as bytes, since they keep neither order nor every dtype.
        """
        if len(senders) * receivers <= FEW_PAIRS:
            sent = list(map(self.run, senders))
            return [
                step(present, List(*(self.add(dict.get, each, at) for each in sent)))
                for at in range(receivers)
            ]
        parcels = [self.add(pack, each, at).key for at, each in enumerate(senders)]
        frame = planned(Tasks({}, parcels), pack({}, 0), (None,) * (len(parcels) + 1))
        shuffled = frame.set_index("receiver", divisions=list(range(receivers + 1)))
        return [step(unpack, received) for received in self.include(shuffled)]

    def compute(self, results: Sequence[Node]) -> list[Any]:
        """Runs what the results need, now, on the default scheduler."""
        key = self.add(list, List(*results)).key
        values: list[Any] = Delayed(key, dict(self._tasks)).compute()
        return values

    def finish(self, partitions: Sequence[TaskRef]) -> Tasks:
        return Tasks(self._tasks, [partition.key for partition in partitions], self._urgent)

    def _new_key(self, name: str) -> tuple[str, int]:
        return f"asofx-{name}-{self._token}", len(self._tasks)


def present(values: Sequence[object]) -> list[object]:
    return [value for value in values if value is not None]


def pack(sent: Mapping[int, object], sender: int) -> pd.DataFrame:
    contents = [pickle.dumps(value, pickle.HIGHEST_PROTOCOL) for value in sent.values()]
    return pd.DataFrame(
        {
            "receiver": np.fromiter(sent, np.int64),
            "sender": np.full(len(sent), sender),
            "content": pd.arrays.ArrowExtensionArray(pa.array(contents, pa.large_binary())),
        }
    )


def unpack(received: pd.DataFrame) -> list[Any]:
    contents = pa.array(received["content"])
    return [pickle.loads(contents[at].as_buffer()) for at in np.argsort(received["sender"].array)]

"""Writes to several datasets that commit together with a loop's state file."""

import threading
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from os import getpid
from pathlib import Path
from typing import NamedTuple, Protocol
from weakref import WeakValueDictionary

from asofx._errors import Error
from asofx._store.draft import Draft

Mark = Mapping[Path, tuple[str, ...]]
"""Each draft's files at some moment."""


class Transaction:
    def __init__(self) -> None:
        self.drafts: dict[Path, Draft] = {}
        self.process = getpid()
        self.older_threads = set(threading.enumerate())
        self._began: dict[Path, tuple[str, ...]] = {}

    def draft(self, folder: Path) -> Draft:
        if folder not in self.drafts:
            self.drafts[folder] = Draft(folder)
            self._began[folder] = self.drafts[folder].paths
        return self.drafts[folder]

    def mark(self) -> Mark:
        return {folder: draft.paths for folder, draft in self.drafts.items()}

    def rewind(self, mark: Mark) -> None:
        """Goes back to a mark made since the last commit. Other marks are then void."""
        for folder, draft in self.drafts.items():
            draft.paths = mark.get(folder, self._began[folder])
            draft.drop_unused()

    def commit(self, state: Path, commit: str, write_state: Callable[[], None]) -> None:
        """`write_state` is the commit point. After an error, `close` finds out which side it is."""
        plans = [(draft, plan) for draft in self.drafts.values() if (plan := draft.prepare())]
        for draft, plan in plans:
            draft.pledge(plan, state, commit)
        write_state()
        for draft, plan in plans:
            draft.publish(plan)
            draft.reset()
        self._began = dict(self.mark())

    def close(self) -> None:
        with ExitStack() as stack:
            for draft in self.drafts.values():
                stack.callback(draft.close)


class Owner(Protocol):
    def _step_for_write(self) -> AbstractContextManager[object]: ...


current: ContextVar[Transaction | None] = ContextVar("asofx transaction", default=None)
owners: WeakValueDictionary[Path, Owner] = WeakValueDictionary()
"""The loop, among this process's, that has written each dataset."""


class _Turn(NamedTuple):
    thread: threading.Thread
    inputs: Container[Path]


_turns: dict[Transaction, _Turn] = {}


@contextmanager
def turn(transaction: Transaction, inputs: Container[Path] = ()) -> Iterator[None]:
    """While a loop is at an item, refuses the body's writes that would not commit with it.

    Threads and forks begun during the run count as the body's, unless they feed its `inputs`.
    """
    _turns[transaction] = _Turn(threading.current_thread(), inputs)
    try:
        yield
    finally:
        del _turns[transaction]


def _refuse_stray_write(folder: Path) -> None:
    thread = threading.current_thread()
    for transaction, (loop_thread, inputs) in _turns.copy().items():
        is_forked = transaction.process != getpid()
        if thread is loop_thread and not is_forked:
            place = "outside the item's `with` block; move it in, or close the loop's iterator"
        elif folder not in inputs and (is_forked or thread not in transaction.older_threads):
            place = (
                "by a thread or process begun during the run; write in the `with` block, or "
                "begin an unrelated writer before the loop"
            )
        else:
            continue
        raise Error(f"a rerun of the loop would repeat this write to {folder}, made {place}")


def _active() -> Transaction | None:
    """A fork, or a task begun in a body, inherits `current` and may outlive the run."""
    transaction = current.get()
    is_live = transaction is not None and transaction in _turns and transaction.process == getpid()
    return transaction if is_live else None


def staged_paths(folder: Path) -> tuple[str, ...] | None:
    """The dataset's files as the running loop has changed them, if it has."""
    transaction = _active()
    return (
        transaction.drafts[folder].paths if transaction and folder in transaction.drafts else None
    )


@contextmanager
def writing(folder: Path) -> Iterator[Draft]:
    """A draft that commits with the running loop, or else when the context ends."""
    with ExitStack() as stack:
        if _active() is None:
            _refuse_stray_write(folder)
            if (owner := owners.get(folder)) is not None:
                stack.enter_context(owner._step_for_write())
        if (transaction := _active()) is not None:
            yield transaction.draft(folder)
            return
        draft = Draft(folder)
        stack.callback(draft.close)
        yield draft
        if plan := draft.prepare():
            draft.publish(plan)

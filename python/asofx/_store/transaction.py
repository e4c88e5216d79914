"""Writes to several datasets that commit together with a loop's state file."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from os import getpid
from pathlib import Path
from typing import Protocol
from weakref import WeakValueDictionary

from asofx._store.draft import Draft

Mark = Mapping[Path, tuple[str, ...]]
"""Each draft's files at some moment."""


class Transaction:
    def __init__(self) -> None:
        self.drafts: dict[Path, Draft] = {}
        self.process = getpid()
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


def _active() -> Transaction | None:
    transaction = current.get()
    return transaction if transaction and transaction.process == getpid() else None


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
        if _active() is None and (owner := owners.get(folder)) is not None:
            stack.enter_context(owner._step_for_write())
        if (transaction := _active()) is not None:
            yield transaction.draft(folder)
            return
        draft = Draft(folder)
        stack.callback(draft.close)
        yield draft
        if plan := draft.prepare():
            draft.publish(plan)

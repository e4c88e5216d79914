"""One run of a loop: the steps that it has finished, and the one under way."""

import os
import sys
import time
from collections.abc import Hashable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from types import FrameType, TracebackType
from typing import Any, Generic, Literal, TypeVar

from asofx._errors import Error
from asofx._loop import buffers
from asofx._loop.bindings import Binding
from asofx._loop.mergers import Watch
from asofx._loop.progress import Progress, StateFile
from asofx._loop.sites import Site, site_outside_loops
from asofx._merger import AsofMerger
from asofx._store import transaction
from asofx._store.disk import BusyError
from asofx._store.intersections import Chunk
from asofx._store.keys import Key
from asofx._store.transaction import Transaction

T = TypeVar("T")


class Skip(BaseException):
    """Leaves the body. Like `GeneratorExit`, it passes through `except Exception`."""


class Run:
    """A context that holds the locks, and at its end commits the steps that were accepted."""

    def __init__(self, file: StateFile, bindings: Mapping[str, Binding], name: str) -> None:
        self.name = name
        self.writes = Transaction()
        self.buffers = dict(file.progress.buffers)
        self.sites: dict[tuple[str, int], Site] = {}
        """Where each buffer was last added to."""
        self.step: Step[Any] | None = None
        """The step that has begun, and is not yet accepted."""
        self.committed_at = time.monotonic()
        self._file = file
        self._bindings = bindings
        self._is_due = self._is_committing = False

    def __enter__(self) -> "Run":
        with ExitStack() as held:
            held.enter_context(self._file.locked())
            if not self._file.is_current():
                raise BusyError(
                    f"{self._file.path} has changed since this loop read it; make a new loop"
                )
            self._file.complete()
            self._accepted = self._progress(self._file.progress.inputs)
            self._held = held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        if os.getpid() != self.writes.process:
            return
        with self._held:
            try:
                if not self._is_committing:
                    if self.step is not None:
                        self._restore(self._accepted)
                    self.commit()
            finally:
                try:
                    self.writes.close()
                finally:
                    if self._is_committing:
                        self._file.load()
                        self._restore(self._file.progress)

    def _progress(self, inputs: Mapping[str, Any]) -> Progress:
        states = {name: binding.save() for name, binding in self._bindings.items()}
        states = {**self._file.progress.states, **states}
        return Progress(inputs, states, dict(self.buffers), self.writes.mark())

    def _restore(self, progress: Progress) -> None:
        for name, binding in self._bindings.items():
            binding.restore(progress.states.get(name, binding.initial))

    def accept(self, position: Mapping[str, Any] | None) -> None:
        """Counts all that has happened so far as done."""
        progress = self._progress(self._accepted.inputs)
        entry = dict(progress.inputs.get(self.name, {}))
        if position is not None:
            entry |= {"position": position, "bound": sorted(self._bindings)}
            if self.step is not None and self.step.watch is not None:
                entry["answered"] = self.step.watch.answered(self.mergers())
            progress = replace(progress, inputs={**progress.inputs, self.name: entry})
        self._accepted, self._is_due, self.step = progress, True, None
        self.writes.rewind(self._accepted.writes)

    def mergers(self) -> list[AsofMerger]:
        return [merger for binding in self._bindings.values() for merger in binding.mergers]

    def answered(self) -> Key:
        return self._accepted.inputs.get(self.name, {}).get("answered")

    def commit(self) -> None:
        if self._is_due:
            self._is_committing = True
            self.writes.rewind(self._accepted.writes)
            self._file.save(self._accepted, self.writes)
            self._accepted = replace(self._accepted, writes={})
            self._is_due = self._is_committing = False
            self.committed_at = time.monotonic()

    def refuse_buffered_rows(self) -> None:
        """At the end of the input, nothing would hand them back."""
        held = [buffer for (name, _), buffer in self.buffers.items() if name == self.name]
        entries = [frames for buffer in held for frames, _ in buffers.entries(buffer)]
        if rows := sum(len(frame) for frames in entries for frame in frames.values()):
            raise Error(
                f"the input ends with {rows} rows buffered, since no last item reached buffer. "
                "They are kept: where the body skips an item, call buffer({}) and write what it "
                "returns, or do that in loop.step()"
            )


class Step(Generic[T]):
    """The context of one item. Writes to a store inside it belong to the run."""

    def __init__(self, run: Run, item: T, is_last: bool, checks_usage: bool) -> None:
        self.is_last = is_last
        self.watch = Watch(item._arrivals, run.answered()) if isinstance(item, Chunk) else None
        # A body may well skip the later chunks, in which that dataset's frame is empty.
        self._flushes = is_last or (isinstance(item, Chunk) and item._arrivals.finishes_a_dataset)
        self.stage: Literal["new", "entered", "done", "failed"] = "new"
        self._run = run
        self._item = item
        self._checks_usage = checks_usage
        self._buffer_calls = 0
        self._body: tuple[FrameType, int] | None = None

    def __enter__(self) -> T:
        if self.stage != "new" or self._run.step is not self:
            raise Error("an item can be entered once, and only while the loop is at it")
        self.stage = "entered"
        if self._checks_usage:
            self._body = sys._getframe(1), sys._getframe(1).f_lineno
        self._entered = ExitStack()
        if self.watch is not None:
            self._entered.enter_context(self.watch.over(self._run.mergers()))
        self._entered.callback(transaction.current.reset, transaction.current.set(self._run.writes))
        return self._item

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> bool:
        self._entered.close()
        self._body = None
        self.stage = "done" if kind in (None, Skip) else "failed"
        return kind is Skip

    def buffer(self, data: Mapping[Hashable, Any], limit: float) -> dict[Hashable, list[Any]]:
        slot = self._run.name, self._buffer_calls
        held = self._run.buffers.get(slot)
        if self._body is not None:
            site = site_outside_loops(sys._getframe(2), *self._body)
            if data:
                if self._run.sites.get(slot, site) != site:
                    buffers.refuse_other_names(held, data)
                self._run.sites[slot] = site
        held = buffers.add(held, data)
        self._buffer_calls += 1
        if held.size < limit and not self._flushes:
            self._run.buffers[slot] = held
            raise Skip
        self._run.buffers.pop(slot, None)
        return buffers.by_name(held)

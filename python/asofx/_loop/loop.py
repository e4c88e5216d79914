"""`StatefulLoop`."""

import functools
import time
import weakref
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from asofx._errors import Error, OptionError
from asofx._loop import buffers, sources
from asofx._loop.bindings import Binding
from asofx._loop.progress import StateFile
from asofx._loop.run import Run, Step
from asofx._store import transaction
from asofx._store.intersections import Intersections

T = TypeVar("T")


class _Superseded(BaseException):
    """Ends a run from outside."""


def _amount(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not float(value) >= 0:
        raise OptionError(f"{name} must be a number from 0 up, not {value!r}")
    return float(value)


class StatefulLoop:
    """Runs a body over an input so that a rerun neither loses nor repeats a row.

    The position in the input, the bound state, the buffered frames and the body's writes to any
    `Store` commit together: every `commit_seconds`, and when the loop ends. The state file holds
    a pickle, so trust it as you would code. One thread at a time may use a loop.
    """

    __module__ = "asofx"

    def __init__(
        self,
        filepath: str | PathLike[str],
        default_memory_limit_mb: float = 300,
        *,
        commit_seconds: float = 30,
    ) -> None:
        self.default_memory_limit_mb = _amount(default_memory_limit_mb, "default_memory_limit_mb")
        self.commit_seconds = _amount(commit_seconds, "commit_seconds")
        self.filepath = Path(filepath).resolve()
        self._file = StateFile(self.filepath)
        self._bindings: dict[str, Binding] = {}
        self._run: Run | None = None
        self._steps: Callable[[], Generator[Any, None, None] | None] = lambda: None
        self._note_outputs()

    def __repr__(self) -> str:
        return f"StatefulLoop({str(self.filepath)!r})"

    def bind_object_state(
        self, obj: T, state: Sequence[str] | None = None, name: str | None = None
    ) -> T:
        """Restores these attributes of `obj`, or all of it in place, and saves them from now on.

        A binding is known by `name`, by default the class's, and by its order among that name's.
        """
        name = self._numbered(name or type(obj).__name__)
        if state is None:
            self._bind(Binding(name, {"": obj}))
        else:
            self._bind(Binding(name, {}, obj, [state] if isinstance(state, str) else state))
        return obj

    def bind_function_state(
        self, func: Callable[..., T], *, state: Mapping[str, Any], name: str | None = None
    ) -> Callable[..., T]:
        """`func` with these keyword arguments, which it changes in place and the loop saves."""
        name = name or str(getattr(func, "__name__", "function"))
        self._bind(Binding(self._numbered(name), state))
        return functools.partial(func, **state)

    def _numbered(self, name: str) -> str:
        return f"{name} #{sum(each.rpartition(' #')[0] == name for each in self._bindings) + 1}"

    def _bind(self, binding: Binding) -> None:
        self._end_earlier_run("bind state")
        if (saved := self._file.progress.states.get(binding.name)) is not None:
            binding.restore(saved)
        self._bindings[binding.name] = binding

    def iterate(
        self,
        source: Iterable[T],
        check_loop_usage: bool | None = None,
        *,
        resume: bool = True,
        name: str = "",
    ) -> Iterator[Step[T]]:
        """Yields a context for each item not yet done; `with` gives the item.

        An item is done once its body has ended without an error and the loop asks for the next.
        What an item that is not done has changed is undone, and the next run begins with it.

        Args:
            source: `Store.iter_intersections(...)`, whose position is a row of each dataset; or
                any iterable, which must begin with the items of the earlier runs.
            check_loop_usage: Unless False, refuses a call of `buffer` from a loop in the body,
                and calls in different branches with different names.
            resume: False for a source that has only new items. No position is kept, so the run
                commits as a whole or not at all.
            name: Tells apart the inputs of one loop.
        """

        def generate() -> Generator[Any, None, None]:
            self._end_earlier_run("iterate")
            self._steps = handle
            try:
                yield from self._iterate(source, check_loop_usage is not False, resume, name)
            except _Superseded:
                yield None
                raise Error("this run has ended, since the loop was used for another") from None

        steps = generate()
        handle = weakref.ref(steps)  # A strong one would keep `break` from ending the run.
        return steps

    def _iterate(
        self, source: Iterable[T], checks_usage: bool, resume: bool, name: str
    ) -> Iterator[Step[T]]:
        with self._running(name) as run:
            items = (
                sources.unread(source, self._position(name)) if resume else sources.all_new(source)
            )
            inputs = source.folders if isinstance(source, Intersections) else set()
            for item, position, is_last in items:
                step = run.step = Step(run, item, is_last, checks_usage)
                with transaction.turn(run.writes, inputs):
                    yield step
                if step.stage != "done":
                    raise Error(
                        "the loop cannot pass an item whose `with` block failed or was not "
                        "entered; to skip an item, catch the error or `continue` inside the block"
                    )
                if is_last:
                    run.refuse_buffered_rows()
                if resume or is_last:
                    run.accept(position)
                    if time.monotonic() - run.committed_at >= self.commit_seconds:
                        run.commit()
            run.refuse_buffered_rows()

    def _position(self, name: str) -> Any:
        saved = self._file.progress.inputs.get(name)
        if saved and saved["bound"] != sorted(self._bindings):
            raise Error(
                f"{self.filepath} is of a loop that binds {saved['bound']}, but this one binds "
                f"{sorted(self._bindings)}; another pipeline needs its own state file"
            )
        return saved and saved["position"]

    @contextmanager
    def step(self, name: str = "") -> Iterator[None]:
        """A body without an item, such as for `Stream.finish`. It commits when it ends.

        `buffer` returns at once in it, with what the input `name` has left buffered.
        """
        self._end_earlier_run("take a step")
        with self._running(name) as run:
            run.step = Step(run, None, is_last=True, checks_usage=False)
            with transaction.turn(run.writes), run.step:
                yield
            run.accept(None)

    def buffer(
        self,
        data: Mapping[Any, Any],
        memory_limit_mb: float | None = None,
        concat_func: Callable[[list[Any]], Any] = buffers.concat,
    ) -> dict[Hashable, Any]:
        """Holds frames back by name, and skips the rest of the body.

        At the limit, on the last item, and on a chunk with a dataset's last rows, it returns each
        name's frames concatenated instead. The calls in a body are told apart by their order.
        """
        limit = self.default_memory_limit_mb if memory_limit_mb is None else memory_limit_mb
        if (step := self._entered()) is None:
            raise Error("buffer must be called inside the `with` block of an item")
        held = step.buffer(data, _amount(limit, "memory_limit_mb") * 2**20)
        return {name: concat_func(frames) for name, frames in held.items()}

    def _entered(self) -> Step[Any] | None:
        step = self._run.step if self._run else None
        return step if step and step.stage == "entered" else None

    def _end_earlier_run(self, action: str) -> None:
        """A run that was left lasts for as long as something refers to its iterator."""
        if self._entered() is not None:
            raise Error(f"a loop cannot {action} inside its own body")
        if self._run is not None and (steps := self._steps()) is not None:
            steps.throw(_Superseded())

    @contextmanager
    def _running(self, name: str) -> Iterator[Run]:
        try:
            with Run(self._file, self._bindings, name) as self._run:
                yield self._run
        finally:
            self._run = None
            self._note_outputs()

    def _note_outputs(self) -> None:
        transaction.owners.update(dict.fromkeys(self._file.outputs, self))

    def _step_for_write(self) -> AbstractContextManager[object]:
        """Rows that came out of the bound state after the loop must commit with that state."""
        saved = self._file.progress.states
        is_idle = self._run is None and self._file.is_current()
        if is_idle and any(each.save() != saved.get(n) for n, each in self._bindings.items()):
            return self.step()
        return nullcontext()

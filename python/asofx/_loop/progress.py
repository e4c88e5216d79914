"""What a loop has done, and its state file: a JSON header, then a pickle. Both are stored data."""

import os
import pickle
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from asofx._loop import buffers
from asofx._loop.buffers import Buffer
from asofx._store import disk, draft
from asofx._store.transaction import Mark, Transaction


@dataclass(frozen=True)
class Progress:
    """Everything that commits together, at a moment between two items. Never changed."""

    inputs: Mapping[str, Any] = field(default_factory=dict)
    """By name: the position, and the names of the bindings that have seen the items before it."""
    states: Mapping[str, bytes] = field(default_factory=dict)
    buffers: Mapping[tuple[str, int], Buffer | None] = field(default_factory=dict)
    """By the input's name and the call's number in the body."""
    writes: Mark = field(default_factory=dict)


class StateFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.commit: str | None = None
        """The commit that `progress` was read from or written as."""
        self.progress = Progress()
        self.outputs: set[Path] = set()
        disk.make_folder(path.parent)
        with self.locked():
            self.load()
            self.complete()

    @contextmanager
    def locked(self) -> Iterator[None]:
        with disk.sole_writer(self.path.with_name(f".{self.path.name}.lock")):
            yield

    def is_current(self) -> bool:
        return disk.read_state(self.path)[0].get("commit") == self.commit

    def load(self) -> None:
        header, payload = disk.read_state(self.path)
        if not header:
            return
        states, held = pickle.loads(payload)
        restored = {slot: buffers.from_entries(entries) for slot, entries in held.items()}
        self.commit, self.progress = header["commit"], Progress(header["inputs"], states, restored)
        # The state file may have been moved, with the stores or without them.
        folders = {Path(path) for path in header["outputs"]}
        folders |= {
            Path(os.path.normpath(self.path.parent / os.path.relpath(path, header["folder"])))
            for path in header["outputs"]
        }
        self.outputs = {folder for folder in folders if folder.parent.is_dir()}

    def complete(self) -> None:
        """Publishes what a crash kept the last commit from publishing."""
        if self.commit is not None and self.outputs:
            disk.sync(self.path.parent)
            for folder in sorted(self.outputs):
                draft.complete(folder, self.commit)

    def save(self, progress: Progress, writes: Transaction) -> None:
        """Commits. After an error, only `load` can tell whether it did."""
        commit, outputs = uuid.uuid4().hex, self.outputs | set(writes.drafts)
        header = {"commit": commit, "inputs": progress.inputs, "folder": str(self.path.parent)}
        header["outputs"] = sorted(map(str, outputs))
        held = {slot: buffers.entries(buffer) for slot, buffer in progress.buffers.items()}
        payload = pickle.dumps((progress.states, held), 5)
        writes.commit(self.path, commit, lambda: disk.write_state(self.path, header, payload))
        self.commit, self.outputs = commit, outputs
        self.progress = Progress(progress.inputs, progress.states, progress.buffers)

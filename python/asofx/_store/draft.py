"""Changes to a dataset, kept out of its folder until one rename shows them all.

The work folder, `.asofx/NAME` beside the dataset, holds the writer's lock and the staged files.
One changed file is renamed into place; for more, a folder of hard links swaps with the dataset's.
A loop first leaves a journal there, so that whoever comes after a crash can ask the loop's state
file whether the change was committed. The journal is stored data.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from asofx._errors import Error
from asofx._store import disk
from asofx._store.files import VERSION, File, list_files, number_of, own_name

_LOCK, _JOURNAL, _NEXT = "lock", "journal", "next"


class Plan(NamedTuple):
    source: str
    """In the work folder: a staged file, or the folder that is to become the dataset's."""
    name: str
    id: str
    """The plan has been carried out once the dataset's file `name` has this id."""


def _work_folder(folder: Path) -> Path:
    return folder.parent / ".asofx" / folder.name


def _read_journal(folder: Path) -> dict[str, str]:
    path = _work_folder(folder) / _JOURNAL
    if not path.exists():
        return {}
    try:
        journal = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise Error(f"{path} is damaged") from None
    if journal.get("version") != VERSION:
        raise Error(f"{path} has format version {journal.get('version')}, and needs a later asofx")
    return journal


def complete(folder: Path, commit: str) -> None:
    """Publishes the dataset's part in a commit that has happened, and clears up after a crash."""
    if _read_journal(folder).get("commit") == commit:
        Draft(folder, commit).close()
    elif any(path.name != _LOCK for path in _work_folder(folder).glob("*")):
        with suppress(disk.BusyError):  # Then the files are a live writer's.
            Draft(folder).close()


class Draft:
    """The sole writer of a dataset. `paths` are its files in order, staged ones included."""

    def __init__(self, folder: Path, committed: str | None = None) -> None:
        self.folder = folder
        self._work = _work_folder(folder)
        self._numbers: Iterator[int] = count()
        disk.make_folder(self._work)
        with ExitStack() as held:
            held.enter_context(disk.sole_writer(self._work / _LOCK))
            self._recover(committed)
            self.reset()
            self._held = held.pop_all()

    def close(self) -> None:
        """Drops whatever is not committed."""
        with self._held:
            self._recover()

    def reset(self) -> None:
        self._published, own = list_files(self.folder) if self.folder.exists() else ((), True)
        if not own:
            raise Error(
                f"{self.folder} has Parquet files that another program wrote, and asofx only "
                "reads those; write its to_arrow() to a new dataset, and go on with that"
            )
        self.paths = self._published
        self._staged: set[str] = set()
        self._files: dict[str, File] = {}

    def file(self, path: str) -> File:
        if path not in self._files:
            self._files[path] = File(path)
            self._files[path].forget_footer()
        return self._files[path]

    def is_staged(self, path: str) -> bool:
        return path in self._staged

    def stage(self, content: pa.Buffer) -> str:
        path = f"{self._work}/staged-{next(self._numbers)}"
        self._staged.add(path)
        disk.write(path, content)
        return path

    def drop_unused(self) -> None:
        """Deletes the staged files that `paths` no longer has."""
        for path in self._staged.difference(self.paths):
            Path(path).unlink(missing_ok=True)
            self._staged.remove(path)
            self._files.pop(path, None)

    def prepare(self) -> Plan | None:
        """Does all that needs space on the disk, and makes it durable. None if nothing changed."""
        self.drop_unused()
        for path in self._staged:
            disk.sync(path)
        if not self._staged:
            return None
        old, new = self._published, self.paths
        staged = min(self._staged)
        place, file_id = new.index(staged), self.file(staged).entry.id
        if old and new == (*old[:place], staged, *old[place + 1 :]):
            number = number_of(old[place]) if place < len(old) else number_of(old[-1]) + 1
            return Plan(Path(staged).name, own_name(number), file_id)
        first = number_of(old[0]) if old else 0
        self._link_next(first)
        return Plan(_NEXT, own_name(first + place), file_id)

    def _link_next(self, first: int) -> None:
        following = self._work / _NEXT
        following.mkdir()
        if self.folder.exists():
            # The copy is made aside and swapped in, so a file system that cannot swap says so now.
            copy, ours = self._work / "copy", set(self._published)
            shutil.copytree(
                self.folder,
                copy,
                symlinks=True,
                ignore=lambda at, names: [name for name in names if f"{at}/{name}" in ours],
                copy_function=os.link,
            )
            disk.exchange(copy, following)
        for number, path in enumerate(self.paths, first):
            os.link(path, f"{following}/{own_name(number)}")
        disk.sync(following)

    def pledge(self, plan: Plan, state: Path, commit: str) -> None:
        """From now on the plan counts as committed as soon as the state file names `commit`."""
        journal = {"version": VERSION, "commit": commit, **plan._asdict()}
        journal |= {"state": str(state), "nearby": os.path.relpath(state, self.folder.parent)}
        disk.replace(self._work / _JOURNAL, json.dumps(journal).encode())

    def publish(self, plan: Plan) -> None:
        """May be repeated after a crash at any point."""
        source, witness = self._work / plan.source, self.folder / plan.name
        if not witness.exists() or File(str(witness)).entry.id != plan.id:
            with disk.steady(self.folder, to_change=True):
                if plan.source != _NEXT:
                    source.replace(witness)
                elif self.folder.exists():
                    disk.exchange(source, self.folder)
                else:
                    source.rename(self.folder)
        disk.sync(self.folder.parent if plan.source == _NEXT else self.folder)
        self._clear()

    def _recover(self, committed: str | None = None) -> None:
        if journal := _read_journal(self.folder):
            # The store and the state file may have been moved together.
            nearby = Path(os.path.normpath(self.folder.parent / journal["nearby"]))
            for state in (nearby, Path(journal["state"])):
                if (
                    committed is None
                    and disk.read_state(state)[0].get("commit") == journal["commit"]
                ):
                    disk.sync(state.parent)
                    committed = journal["commit"]
            if committed == journal["commit"]:
                self.publish(Plan(journal["source"], journal["name"], journal["id"]))
        self._clear()

    def _clear(self) -> None:
        leftovers = {path.name: path for path in self._work.iterdir() if path.name != _LOCK}
        if journal := leftovers.pop(_JOURNAL, None):
            journal.unlink()
            disk.sync(self._work)  # It must not come back and speak for later files.
        for path in leftovers.values():
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

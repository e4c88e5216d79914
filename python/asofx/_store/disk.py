"""Changes to files that survive a power cut, locks, and files that carry a checksum."""

import ctypes
import fcntl
import hashlib
import json
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from asofx._errors import Error

_MAGIC = b"asofx loop state"
_VERSION = 1
_HEAD = struct.Struct("<16sI32s")  # The magic, the version, and the SHA-256 of all that follows.
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


class BusyError(Error):
    """Another writer has the dataset or the loop's state file."""

    __module__ = "asofx"


@contextmanager
def _opened(path: Path | str, flags: int = os.O_RDONLY) -> Iterator[int]:
    descriptor = os.open(path, flags, 0o666)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def sync(path: Path | str) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync(folder.parent)


def write(path: Path | str, *parts: Any) -> None:
    """Makes a file of these buffers. It is not durable until `sync`."""
    with _opened(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC) as descriptor:
        for part in parts:
            rest = memoryview(part)
            while rest:
                rest = rest[os.write(descriptor, rest) :]


def replace(path: Path, *parts: Any) -> None:
    """As `write`, but whole or not at all, and durable. The caller excludes other writers."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        write(draft, *parts)
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def exchange(one: Path, other: Path) -> None:
    """Swaps two folders in one step."""
    renameat2 = ctypes.CDLL(None, use_errno=True).renameat2
    if renameat2(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE) != 0:
        code = ctypes.get_errno()
        raise OSError(code, f"cannot swap two folders: {os.strerror(code)}", str(other))


@contextmanager
def _locked(path: Path, flags: int, operation: int) -> Iterator[None]:
    with _opened(path, flags) as descriptor:
        try:
            fcntl.flock(descriptor, operation)
        except BlockingIOError:
            raise BusyError(f"another writer holds {path}; try again once it has ended") from None
        process = os.getpid()
        try:
            yield
        finally:
            if os.getpid() == process:  # Closing would not do: a forked child shares the lock.
                fcntl.flock(descriptor, fcntl.LOCK_UN)


def sole_writer(lock: Path) -> Any:
    """A context that refuses a second holder at once. It ends with the process at the latest."""
    return _locked(lock, os.O_RDWR | os.O_CREAT, fcntl.LOCK_EX | fcntl.LOCK_NB)


def steady(folder: Path, *, to_change: bool = False) -> Any:
    """A context in which nobody else publishes a change to a dataset's folder."""
    return _locked(folder.parent, os.O_RDONLY, fcntl.LOCK_EX if to_change else fcntl.LOCK_SH)


def write_state(path: Path, header: dict[str, Any], payload: bytes) -> None:
    line = json.dumps(header).encode() + b"\n"
    digest = hashlib.sha256(line)
    digest.update(payload)
    replace(path, _HEAD.pack(_MAGIC, _VERSION, digest.digest()), line, payload)


def read_state(path: Path) -> tuple[dict[str, Any], bytes]:
    """The header and the payload of a loop's state file; both are empty if there is no file."""
    if not path.exists():
        return {}, b""
    with path.open("rb") as file:
        magic, version, expected = _HEAD.unpack(file.read(_HEAD.size).ljust(_HEAD.size, b"\0"))
        if magic != _MAGIC:
            raise Error(f"{path} is not the state file of an asofx StatefulLoop")
        if version > _VERSION:
            raise Error(f"{path} has format version {version}, and needs a later asofx")
        line, payload = file.readline(), file.read()
    digest = hashlib.sha256(line)
    digest.update(payload)
    if version != _VERSION or digest.digest() != expected:
        raise Error(f"{path} is truncated or altered: its checksum does not match")
    return json.loads(line), payload

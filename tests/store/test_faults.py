"""Pipelines that are killed, or find the disk full, and then go on."""

import collections
import contextlib
import errno
import itertools
import os
import resource
import shutil
import signal
import subprocess
import time
import traceback

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from store_support import NEEDS_SPACE, OUT, SCALE, A, B, Name, before_disk_calls, column, put

import asofx
from asofx._store import disk, layout

OPTIONS = {"on": "t", "by": "e", "direction": "nearest"}


class Job:
    """Joins into one store and merges out of order into another, so commits of each kind occur."""

    def __init__(self, inputs, size):
        random = np.random.default_rng(size)
        self.inputs, tables = inputs, {}
        for key in (A, B):
            keys, entities = np.sort(random.integers(0, size, size)), random.integers(0, 3, size)
            tables[key] = pa.table({"t": keys, "e": entities, key.name: np.arange(size)})
            inputs[key].write(tables[key], ordered_on="t", row_group_target_size=8)
        self.joined = asofx.join(tables[A], tables[B], **OPTIONS).to_pylist()
        self.chunks = len(list(inputs.iter_intersections([A, B])))

    def run(self, folder, commit_seconds=0):
        out, log = (asofx.Store(folder / name, Name)[OUT] for name in ("out", "log"))
        loop = asofx.StatefulLoop(folder / "state", 0.0004, commit_seconds=commit_seconds)
        stream = loop.bind_object_state(asofx.Stream(**OPTIONS, ordered=True))
        counts = loop.bind_object_state({"chunks": 0})
        for item in loop.iterate(self.inputs.iter_intersections([A, B])):
            with item as chunk:
                stream.push_left(chunk.table(A))
                stream.push_right(chunk.table(B))
                counts["chunks"] += 1
                entries = {"t": [0, 1, 2], "chunk": [counts["chunks"]] * 3}
                log.write(entries, ordered_on="t", row_group_target_size=2)
                held = loop.buffer({"x": stream.take()})
                out.write(held["x"], ordered_on="t", row_group_target_size=4)
        with loop.step():
            stream.finish()
            out.write(stream.take())

    def check(self, folder, is_finished=False):
        """PyArrow must see whole commits, and none that the state file lacks."""
        joined, log = (
            pq.read_table(path).to_pylist() if path.exists() else []
            for path in (folder / "out" / "out", folder / "log" / "out")
        )
        chunks = self.chunks if is_finished else len(log) // 3
        assert log == [{"t": t, "chunk": n + 1} for t in range(3) for n in range(chunks)]
        assert joined == (self.joined if is_finished else self.joined[: len(joined)])
        header, _ = disk.read_state(folder / "state")
        read = header["inputs"][""]["position"]["marks"] if header else {"A": [0], "B": [0]}
        assert len(joined) <= read["A"][0]
        assert chunks <= self.chunks_within(read["A"][0] + read["B"][0])
        if is_finished:
            assert [path.name for path in folder.glob("*/.asofx/*/*")] == ["lock"] * 2

    def chunks_within(self, rows):
        sizes = (len(c.table(A)) + len(c.table(B)) for c in self.inputs.iter_intersections([A, B]))
        return sum(total <= rows for total in itertools.accumulate(sizes))


@pytest.fixture(autouse=True)
def _files_of_a_few_rows(monkeypatch):
    monkeypatch.setattr(layout, "FILE_ROWS", 8)


def in_child(work):
    """Starts `work` in a fork of this process, which has everything imported."""
    if (child := os.fork()) != 0:
        return child
    code = 1
    try:
        work()
        code = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def was_killed(child):
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


def at_call(number, action, names=None, onward=False):
    """Acts before the call of this number that changes the disk, and with `onward` all later."""
    calls = itertools.count()

    def hook(name, *_):
        if names is None or name in names:
            call = next(calls)
            if call == number or (onward and call > number):
                action()

    return before_disk_calls(hook)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def no_space():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def stage_of(folder):
    """How far the commit had come that a kill interrupted."""
    commit = disk.read_state(folder / "state")[0].get("commit", "none")
    journals = [path.read_text() for path in folder.glob("*/.asofx/*/journal")]
    if not journals:
        return "elsewhere"
    return "after the commit point" if commit in journals[0] else "before the commit point"


def test_killed_at_random_moments(store, tmp_path):
    job, random = Job(store, 40), np.random.default_rng(7)
    calls, began = [], time.monotonic()
    with before_disk_calls(lambda *_: calls.append(None)):
        job.run(tmp_path / "whole")
    seconds = time.monotonic() - began
    job.check(tmp_path / "whole", is_finished=True)

    def run_and_die(call, commit_seconds):
        with at_call(call, die):
            job.run(folder, commit_seconds)

    stages, folder, wanted = collections.Counter(), tmp_path / "killed", max(10 * SCALE, 24)
    while stages.total() < wanted:
        # A timer reaches any instruction; a count of calls mostly reaches a commit.
        call, delay = int(random.integers(len(calls) // 2)), random.random() * seconds / 2
        by_timer, commit_seconds = random.random() < 0.35, random.choice([0, 0, seconds / 10])
        child = in_child(lambda c=-1 if by_timer else call, s=commit_seconds: run_and_die(c, s))
        if by_timer:
            time.sleep(delay)
            os.kill(child, signal.SIGKILL)
        if was_killed(child):
            stages[stage_of(folder)] += 1
            job.check(folder)
        else:
            job.check(folder, is_finished=True)
            shutil.rmtree(folder)
    job.run(folder)
    job.check(folder, is_finished=True)
    print(dict(stages))
    assert stages["after the commit point"] + stages["before the commit point"] > 0


@pytest.mark.parametrize("next_writer", ["plain", "plain, after a move", "loop, after a move"])
def test_killed_at_each_call_of_a_commit(tmp_path, next_writer):
    """Whoever writes next finishes or undoes the commit, as the state file says."""

    def run(folder):
        for item in asofx.StatefulLoop(folder / "state").iterate([1]):
            with item:
                put(asofx.Store(folder, Name), A, [1] * 20)

    def run_and_die(folder, call):
        with at_call(call, die, ("replace", "exchange", "unlink")):
            run(folder)

    outcomes = set()
    for call in itertools.count():
        folder = tmp_path / str(call)
        put(asofx.Store(folder, Name), A, [0, 2])
        if not was_killed(in_child(lambda f=folder, c=call: run_and_die(f, c))):
            break
        is_committed = (folder / "state").exists()
        outcomes.add((is_committed, pq.read_table(folder / "A").num_rows))
        if "move" in next_writer:
            folder = folder.rename(tmp_path / f"moved{call}")
        store = asofx.Store(folder, Name)
        if "plain" in next_writer:
            put(store, A, [3])
            assert column(store, A) == [0, *[1] * 20 * is_committed, 2, 3]
        run(folder)
        assert column(store, A)[:22] == [0, *[1] * 20, 2]
    assert outcomes == {(False, 2), (True, 2), (True, 22)}


@pytest.mark.parametrize("stays_full", [False, True])
def test_no_space_at_each_call_in_turn(store, tmp_path, stays_full):
    job, calls = Job(store, 9), []
    with before_disk_calls(lambda name, *_: calls.append(name in NEEDS_SPACE)):
        job.run(tmp_path / "whole")
    assert sum(calls) > 50
    # The quick run takes each call once, in one of the two ways.
    for call in range(sum(calls)) if SCALE > 1 else range(stays_full, sum(calls), 2):
        folder = tmp_path / str(call)
        with (
            at_call(call, no_space, NEEDS_SPACE, stays_full),
            pytest.raises(OSError, match="space"),
        ):
            job.run(folder)
        job.check(folder)
        job.run(folder)
        job.check(folder, is_finished=True)


def test_a_loop_goes_on_after_its_commit_failed(store, state):
    loop = asofx.StatefulLoop(state, commit_seconds=0)
    seen = loop.bind_object_state([])

    def run(numbers):
        for item in loop.iterate(numbers):
            with item as number:
                seen.append(number)
                put(store, OUT, [number])

    for call in range(24):
        with contextlib.suppress(OSError), at_call(call, no_space, NEEDS_SPACE, onward=True):
            run(range(call + 1))
        run(range(call + 1))
        assert seen == column(store, OUT) == list(range(call + 1))


@pytest.mark.parametrize("limit", [100, 1000, 2500])
def test_files_cut_short_by_a_size_limit(store, tmp_path, limit):
    job = Job(store, 16)

    def run():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        with pytest.raises(OSError, match="too large"):
            job.run(tmp_path / "job")

    assert not was_killed(in_child(run))
    job.check(tmp_path / "job")
    job.run(tmp_path / "job")
    job.check(tmp_path / "job", is_finished=True)


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=512k", "tmpfs", folder]
    if (
        not shutil.which("mount")
        or subprocess.run(mount, capture_output=True, check=False).returncode
    ):
        pytest.skip("mounting a tmpfs is not permitted here")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_disk_that_is_really_full(store, small_disk):
    """Space comes back a page at a time, so the job stops wherever it needs more than before."""
    job, ballast = Job(store, 40), small_disk / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free))
    failures = []
    while True:
        try:
            job.run(small_disk)
            break
        except OSError as error:
            failures.append(error.errno)
        job.check(small_disk)
        os.truncate(ballast, ballast.stat().st_size - resource.getpagesize())
    job.check(small_disk, is_finished=True)
    print(len(failures), "runs found the disk full")
    assert set(failures) == {errno.ENOSPC}

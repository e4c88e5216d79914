"""`StatefulLoop`: positions, bound state, buffers and the ways out of a body."""

import collections
import concurrent.futures
import contextlib
import contextvars
import pickle
import shutil
import types

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from store_support import OUT, A, B, column, put, rows

import asofx
from asofx._store.draft import Draft


def copy_rows(store, state, *arguments, keys=(A,)):
    """Returns the values of the rows that this run was given, by dataset."""
    seen = collections.defaultdict(list)
    for item in asofx.StatefulLoop(state).iterate(store.iter_intersections(keys, *arguments)):
        with item as chunk:
            for key, frame in chunk.items():
                seen[key] += frame["v"].tolist()
    return [seen[key] for key in keys]


def sum_up(store, state, items, leave=None, at=None, limit=300):
    """Writes running sums of the items, and leaves the body in some way at one of them."""
    loop = asofx.StatefulLoop(state, limit)
    total = loop.bind_object_state({"sum": 0})
    for item in loop.iterate(items):
        if (leave, at) == ("break outside", total["sum"]):
            break
        with item as number:
            if (leave, at) == ("break first", number):
                break
            total["sum"] += number
            put(store, A, [number])
            if (leave, at) == ("raise first", number):
                raise ZeroDivisionError
            held = loop.buffer({"sums": pd.DataFrame({"t": [total["sum"]]})})
            store[OUT].write(held["sums"], ordered_on="t")
            if (leave, at) == ("raise last", number):
                raise KeyboardInterrupt
            if (leave, at) == ("break last", number):
                break
    return total["sum"]


@pytest.mark.parametrize("limit", [0, 300])
@pytest.mark.parametrize("at", [1, 3, 4])
@pytest.mark.parametrize(
    "leave", ["break outside", "break first", "break last", "raise first", "raise last"]
)
def test_leaving_the_body_loses_and_repeats_nothing(store, state, leave, at, limit):
    with contextlib.suppress(ZeroDivisionError, KeyboardInterrupt):
        total = sum_up(store, state, [1, 2, 3, 4], leave, at, limit)
        assert total == sum(column(store, A))
    if leave.endswith("first"):
        assert column(store, A) == list(range(1, at))
    for _ in range(2):
        assert sum_up(store, state, [1, 2, 3, 4], limit=limit) == 10
        assert (column(store, A), column(store, OUT)) == ([1, 2, 3, 4], [1, 3, 6, 10])


def test_a_continue_on_the_last_item_keeps_the_buffered_rows(store, state):
    def run(items, skips=True):
        loop = asofx.StatefulLoop(state)
        for item in loop.iterate(items):
            with item as number:
                if number == 0 and skips:
                    continue
                for frame in loop.buffer({"x": rows([number])} if number else {}).values():
                    store[OUT].write(frame, ordered_on="t")

    for items in ([1, 2, 0], [1, 2, 0], [1, 2]):
        with pytest.raises(asofx.Error, match="ends with 2 rows buffered"):
            run(items)
    run([1, 2, 0], skips=False)
    assert column(store, OUT) == [1, 2]
    with pytest.raises(asofx.Error, match="ends with 1 rows buffered"):
        run([1, 2, 0, 3, 0])
    with (loop := asofx.StatefulLoop(state)).step():
        store[OUT].write(loop.buffer({})["x"])
    run([1, 2, 0, 3, 0])
    assert column(store, OUT) == [1, 2, 3]


def test_a_body_may_skip_the_chunks_in_which_a_dataset_is_empty(store, state):
    put(store, A, [1, 3, 5, 7])
    put(store, B, range(20))
    loop = asofx.StatefulLoop(state)
    for item in loop.iterate(store.iter_intersections([A, B])):
        with item as chunk:
            if chunk[A].empty:
                continue
            store[OUT].write(loop.buffer({"x": chunk[A]})["x"], ordered_on="t")
    assert column(store, OUT) == [1, 3, 5, 7]


def test_a_buffer_in_each_branch_is_refused_unless_the_names_agree(store, state):
    def run(odd_name):
        loop = asofx.StatefulLoop(state)
        for item in loop.iterate([1, 2, 3, 4]):
            with item as number:
                if number % 2:
                    held = loop.buffer({odd_name: rows([number])})[odd_name]
                else:
                    held = loop.buffer({"even": rows([number])})["even"]
                store[OUT].write(held, ordered_on="t")

    with pytest.raises(asofx.Error, match=r"holds \['odd'\] from a call in another branch"):
        run("odd")
    state.unlink()
    run("even")
    assert column(store, OUT) == [1, 2, 3, 4]


def test_writes_that_a_rerun_would_repeat_are_refused(store, state):
    put(store, A, [1])
    older, newer = (concurrent.futures.ThreadPoolExecutor(1) for _ in range(2))
    with older, newer:
        older.submit(int).result()
        for item in asofx.StatefulLoop(state).iterate(store.iter_intersections([A])):
            with pytest.raises(asofx.Error, match="outside the item's `with` block"):
                put(store, OUT, [1])
            with item:
                with pytest.raises(asofx.Error, match="begun during the run"):
                    newer.submit(put, store, OUT, [1]).result()
                newer.submit(put, store, A, [2]).result()
                older.submit(put, store, B, [3]).result()
            with pytest.raises(asofx.Error, match="outside the item's `with` block"):
                put(store, OUT, [1])
    put(store, OUT, [4])
    assert [column(store, key) for key in (A, B, OUT)] == [[1, 2], [3], [4]]


def test_a_task_that_outlives_the_run_writes_by_itself(store, state):
    for item in asofx.StatefulLoop(state).iterate([1]):
        with item:
            task = contextvars.copy_context()
    task.run(put, store, OUT, [1])
    assert column(store, OUT) == [1]


def test_an_item_cannot_be_passed_over_by_accident(store, state):
    def swallow_errors():
        for item in asofx.StatefulLoop(state).iterate([1, 2, 3]):
            with contextlib.suppress(ZeroDivisionError), item as number:
                put(store, A, [number + 0 // (number - 2)])

    with pytest.raises(asofx.Error, match="cannot pass an item"):
        swallow_errors()
    with pytest.raises(asofx.Error, match="cannot pass an item"):
        list(asofx.StatefulLoop(state).iterate([1, 2, 3]))
    assert column(store, A) == [1]


def test_a_kept_iterator_ends_when_the_loop_goes_on(state):
    loop = asofx.StatefulLoop(state)
    kept = loop.iterate("abc")
    for _ in range(2):
        with next(kept):
            pass
    with next(iter(again := loop.iterate("abc"))) as letter:
        assert letter == "b"
    again.close()
    with pytest.raises(asofx.Error, match="this run has ended"):
        next(kept)


def test_buffers_fill_to_their_limits_in_turn(state):
    loop, flushed = asofx.StatefulLoop(state), []
    for item in loop.iterate(range(7)):
        with item as number:
            frame = rows([number] * 1000)
            try:
                first = loop.buffer({"x": frame, "y": pa.table(frame)}, 0.05)
            finally:
                frame["t"] = -1
            second = loop.buffer({"x": pl.from_pandas(first["x"])}, 0.05, concat_func=pl.concat)
            flushed.append((len(first["y"]), second["x"]["t"].unique().sort().to_list()))
    assert flushed == [(2000, [0, 1, 2, 3]), (1000, [4, 5, 6])]


def test_a_buffer_in_an_inner_loop_or_outside_the_body_is_refused(state):
    loop = asofx.StatefulLoop(state)

    def run():
        for item in loop.iterate([1]):
            with item:
                for name in "xy":
                    loop.buffer({name: rows([1])})

    def comprehend():
        for item in loop.iterate([1]):
            with item:
                assert [name for name in loop.buffer({"x": rows([1])}) if name] == ["x"]
                [loop.buffer({name: rows([1])}) for name in "xy"]

    for body in (run, comprehend):
        with pytest.raises(asofx.Error, match="in a loop inside the body") as refusal:
            body()
    assert f"line {comprehend.__code__.co_firstlineno + 4}" in str(refusal.value)
    with pytest.raises(asofx.Error, match="inside the `with` block"):
        loop.buffer({})


def test_writes_show_only_to_the_body_until_they_commit(store, state):
    put(store, OUT, [0])
    loop = asofx.StatefulLoop(state, commit_seconds=3600)
    visible = []
    for item in loop.iterate([1, 2, 3, 4]):
        with item as number:
            put(store, OUT, [number])
            assert column(store, OUT) == list(range(number + 1))
            visible.append(pq.read_table(store[OUT].path).num_rows)
            loop.commit_seconds = 0 if number == 2 else 3600
    assert visible == [1, 1, 3, 3]
    assert len(list(store[OUT].path.iterdir())) == 3


def test_second_writers_are_refused(store, state, tmp_path):
    loop, stale = asofx.StatefulLoop(state), asofx.StatefulLoop(state)
    for item in loop.iterate([1]):
        with item:
            put(store, OUT, [1])
        for second in (
            lambda: asofx.StatefulLoop(state),
            lambda: next(stale.iterate([1])),
            lambda: Draft(store[OUT].path),
            lambda: sum_up(store, tmp_path / "other", [5]),
        ):
            with pytest.raises(asofx.BusyError, match="another writer"):
                second()
    with pytest.raises(asofx.BusyError, match="has changed since"):
        next(stale.iterate([1]))
    assert column(store, OUT) == [1]


def test_new_rows_come_once_with_equal_keys_and_a_lagging_dataset(store, state):
    put(store, A, [1, 2, 5, 9, 9])
    put(store, B, [1, 3])
    assert copy_rows(store, state, 2, 1, keys=[A, B]) == [[0, 1, 2, 3, 4], [0, 1]]
    assert copy_rows(store, state, 2, 1, keys=[A, B]) == [[], []]
    put(store, A, [9, 10], first=5)
    put(store, B, [3, 4, 12], first=2)
    store[A].compact()
    assert copy_rows(store, state, 2, 1, keys=[B, A]) == [[2, 3, 4], [5, 6]]


def test_late_rows_before_start_serve_as_earlier_rows(store, state):
    put(store, A, [10])
    put(store, B, [1])
    assert copy_rows(store, state, 10, 1, keys=[A, B]) == [[0], [0]]
    put(store, B, [2, 3, 11], first=1)
    assert copy_rows(store, state, 10, 1, keys=[A, B]) == [[], [2, 3]]


@pytest.mark.parametrize("key", [0, 2, 4])
def test_rows_inserted_before_the_position_are_refused(store, state, key):
    put(store, A, [1, 2, 5, 5])
    copy_rows(store, state)
    put(store, A, [key])
    with pytest.raises(asofx.Error, match="rows inserted among those that the loop has read"):
        copy_rows(store, state)


def test_rows_sent_again_pass_but_changed_ones_are_refused(store, state):
    put(store, A, [1, 2, 3])
    copy_rows(store, state)
    store[A].write(rows([2, 3, 4], first=1), duplicates_on="t")
    store[A].write(rows([4], first=44), duplicates_on="t")
    assert copy_rows(store, state) == [[44]]
    store[A].write(rows([2], first=22), duplicates_on="t")
    put(store, A, [5])
    store[A].compact()
    with pytest.raises(asofx.Error, match="rows changed among"):
        copy_rows(store, state)


def test_another_input_is_refused(store, state):
    put(store, A, [1, 2])
    put(store, B, [1])
    copy_rows(store, state)
    put(store, A, [3, 4], first=2)
    with pytest.raises(asofx.Error, match="start=4 would skip rows"):
        copy_rows(store, state, 4)
    with pytest.raises(asofx.Error, match=r"has read \['A'\]"):
        copy_rows(store, state, keys=[A, B])
    with pytest.raises(asofx.Error, match="another kind of input"):
        next(asofx.StatefulLoop(state).iterate([1]))
    assert copy_rows(store, state, 3) == [[2, 3]]


@pytest.mark.parametrize(
    "make",
    [int, str, np.array, lambda n: rows([n]), lambda n: {"x": [n]}, lambda n: pa.table({"t": [n]})],
)
def test_a_plain_iterable_must_begin_as_before(state, make):
    def count(numbers, name=""):
        done = 0
        for item in asofx.StatefulLoop(state).iterate(map(make, numbers), name=name):
            with item:
                done += 1
        return done

    assert (count([1, 2]), count([1, 2, 3]), count([7], "other")) == (2, 1, 1)
    for numbers in ([4, 5, 6, 7], [1, 2], []):
        with pytest.raises(asofx.Error, match="does not begin with the 3 items"):
            count(numbers)


def test_without_a_position_a_run_commits_whole_or_not_at_all(store, state):
    def run(numbers):
        for item in asofx.StatefulLoop(state, commit_seconds=0).iterate(numbers, resume=False):
            with item as number:
                put(store, OUT, [12 // number])

    run([12, 6])
    with pytest.raises(ZeroDivisionError):
        run([4, 0])
    run([4, 3])
    assert column(store, OUT) == [1, 2, 3, 4]


def test_each_kind_of_binding_comes_back(state):
    def note(number, seen, counts, unique):
        seen.append(number)
        counts[number] += 1
        unique.add(number)

    def run(numbers):
        loop = asofx.StatefulLoop(state)
        kept = {"seen": [], "counts": np.zeros(3, int), "unique": set()}
        bound = loop.bind_function_state(note, state=kept)
        part = loop.bind_object_state(types.SimpleNamespace(n=0, unbound=0), state=["n"])
        whole = loop.bind_object_state(types.SimpleNamespace(n=100))
        for item in loop.iterate(numbers):
            with item as number:
                bound(number)
                part.n, part.unbound, whole.n = part.n + 1, part.unbound + 1, whole.n + 1
        return kept["seen"], kept["counts"].tolist(), kept["unique"], vars(part), whole.n

    run([2, 0])
    assert run([2, 0, 2]) == ([2, 0, 2], [1, 0, 2], {0, 2}, {"n": 3, "unbound": 1}, 103)
    with pytest.raises(asofx.Error, match="another pipeline needs its own state file"):
        next(asofx.StatefulLoop(state).iterate([2, 0, 2]))


def test_refused_bindings(state):
    loop = asofx.StatefulLoop(state)
    with pytest.raises(asofx.TypeMismatchError, match="cannot be restored in place"):
        loop.bind_function_state(print, state={"count": 0})
    with pytest.raises(asofx.TypeMismatchError, match="does not pickle"):
        loop.bind_object_state([lambda: 0])
    with pytest.raises(asofx.OptionError, match="no attribute 'typo'"):
        loop.bind_object_state(types.SimpleNamespace(), state=["typo"])
    with loop.step(), pytest.raises(asofx.Error, match="inside its own body"):
        loop.bind_object_state({})


def test_damaged_and_foreign_state_files_are_refused(store, state):
    sum_up(store, state, [1, 2])
    good = state.read_bytes()
    cut = [good[:size] for size in range(0, len(good), 7)]
    flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in range(0, len(good), 3)]
    for bad in [*cut, *flipped, good + b"\0", pickle.dumps({"sum": 3})]:
        state.write_bytes(bad)
        with pytest.raises(asofx.Error, match=r"not the state file|truncated or altered|later"):
            asofx.StatefulLoop(state)
    state.write_bytes(good[:16] + b"\2" + good[17:])
    with pytest.raises(asofx.Error, match="format version 2"):
        asofx.StatefulLoop(state)


def test_a_pipeline_moves_with_its_folder(store, state, tmp_path_factory):
    sum_up(store, state, [1, 2])
    moved = shutil.move(state.parent, tmp_path_factory.mktemp("moved") / "here")
    store = asofx.Store(moved / "store", type(A))
    assert sum_up(store, moved / state.name, [1, 2, 3]) == 6
    assert column(store, OUT) == [1, 3, 6]
    assert not state.parent.exists()

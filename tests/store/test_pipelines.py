"""Whole pipelines against one join over everything."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from store_support import OUT, SCALE, A, B, column, put

import asofx
from asofx import AsofMerger, StatefulLoop, Store, toplevel

ROOT = Path(__file__).resolve().parents[2]
START = pd.Timestamp("2025-01-01 09:00")


def series(name, every, hours):
    times = pd.date_range(START, START + pd.Timedelta(hours=hours), freq=every, inclusive="left")
    return pd.DataFrame({"timestamp": times, name: np.arange(len(times)) + 1})


def new_merger(**options):
    return AsofMerger("timestamp", n_dfs_per_group=2, allow_exact_matches=[True, True], **options)


def test_the_pipeline_of_oups_guide(tmp_path):
    @toplevel
    class Key:
        name: str

    a, b, out = Key("A"), Key("B"), Key("out")
    frame_a, frame_b = series("a", "15min", 1), series("b", "30min", 1)
    store = Store(tmp_path / "new" / "store", Key)
    store[a].write(ordered_on="timestamp", df=frame_a, row_group_target_size=2)
    store[b].write(ordered_on="timestamp", df=frame_b, row_group_target_size=2)
    expected = new_merger().merge(
        main=frame_a["timestamp"].to_numpy(), df_groups=[frame_a, frame_b]
    )

    for _ in range(2):
        loop = StatefulLoop(tmp_path / "state.pkl")
        merger = new_merger()
        loop.bind_object_state(merger, state=["_conf"])
        chunks = store.iter_intersections(keys=[a, b], start=START, n_prev=[1, 0])
        for item in loop.iterate(chunks, check_loop_usage=False):
            with item as chunk:
                if chunk[a].empty and chunk[b].empty:
                    continue
                times = pd.concat([chunk[a]["timestamp"], chunk[b]["timestamp"]])
                grid = pd.date_range(times.min(), times.max(), freq="15min").to_numpy()
                merged = merger.merge(main=grid, df_groups=[chunk[a], chunk[b]], check_sorted=True)
                held = loop.buffer({"merged": merged})
                store[out].write(ordered_on="timestamp", df=held["merged"])
        assert store[out].to_pandas().equals(expected)


def test_a_merger_resumes_on_a_grid_with_empty_frames_and_a_lagging_dataset(store, state):
    frames = {A: series("a", "15min", 3), B: series("b", "20min", 3)}
    for spans in ([(0, 5), (0, 2)], [(5, 9), (2, 8)], [(9, 12), (8, 9)]):
        for (key, frame), span in zip(frames.items(), spans, strict=True):
            store[key].write(frame[slice(*span)], ordered_on="timestamp", row_group_target_size=2)
        loop, merger = StatefulLoop(state), new_merger(n_prev=[1, 1])
        loop.bind_object_state(merger, state=["_conf"])
        for item in loop.iterate(store.iter_intersections([A, B], settled=True)):
            with item as chunk:
                grid = pd.date_range(START, chunk.end_excl, freq="5min", inclusive="left")
                merged = merger.merge(grid[grid >= chunk.start], df_groups=list(chunk.values()))
                store[OUT].write(loop.buffer({"x": merged}, 0.001)["x"], ordered_on="timestamp")
    grid = pd.date_range(START, periods=32, freq="5min")
    expected = new_merger(n_prev=[1, 1]).merge(grid, df_groups=list(frames.values()))
    pd.testing.assert_frame_equal(store[OUT].to_pandas(), expected)


def join_new_rows(store, state, options, limit=300, stop_after=None):
    loop = StatefulLoop(state, limit)
    stream = loop.bind_object_state(asofx.Stream(**options))
    for number, item in enumerate(loop.iterate(store.iter_intersections([A, B]))):
        with item as chunk:
            stream.push_left(chunk.table(A))
            stream.push_right(chunk.table(B))
            for advance, key in ((stream.advance_left, A), (stream.advance_right, B)):
                if chunk.watermark(key) is not None:
                    advance(chunk.watermark(key))
            if number == stop_after:
                break
            store[OUT].write(loop.buffer({"x": stream.take()})["x"], ordered_on="t")
    return loop, stream


@pytest.mark.parametrize("seed", range(25 * SCALE))
def test_any_arrival_and_any_stop_give_the_one_shot_join(store, state, seed):
    random = np.random.default_rng(seed)
    options = {"on": "t", "by": "e", "add": ["right_row"]}
    options["direction"] = str(random.choice(["backward", "forward", "nearest"]))
    options["allow_exact_matches"] = bool(random.integers(2))
    options["tolerance"] = [None, 3][random.integers(2)]
    options["n_prev"] = int(random.integers(3)) if options["direction"] == "backward" else 0
    tables, cuts = {}, {}
    for key in (A, B):
        size = int(random.integers(1, 25))
        keys, entities = np.sort(random.integers(0, 20, size)), random.choice(["x", "y"], size)
        tables[key] = pa.table({"t": keys, "e": entities, key.name: np.arange(size)})
        cuts[key] = [0, *np.sort(random.integers(0, size + 1, 2)), size]
    expected = asofx.join(tables[A], tables[B], **options).to_pylist()

    for day in range(3):
        for key, table in tables.items():
            size = int(random.integers(2, 6))
            new = table[cuts[key][day] : cuts[key][day + 1]]
            store[key].write(new, ordered_on="t", row_group_target_size=size)
        join_new_rows(store, state, options, random.choice([0, 1e-4, 1]), random.integers(4))
        done = store[OUT].to_arrow().to_pylist() if OUT in store else []
        assert done == expected[: len(done)]
    for _ in range(2):
        loop, stream = join_new_rows(store, state, options)
        with loop.step():
            stream.finish()
            store[OUT].write(stream.take(), ordered_on="t")
        assert store[OUT].to_arrow().to_pylist() == expected


def test_the_end_of_the_input_is_no_watermark_and_a_bare_finish_is_kept(store, state):
    put(store, A, [1, 5, 8])
    put(store, B, [0, 5])
    join_new_rows(store, state, {"on": "t"})
    assert column(store, OUT, "v_right") == [0]
    put(store, B, [5, 7], first=2)
    for _ in range(2):
        _loop, stream = join_new_rows(store, state, {"on": "t"})
        stream.finish()
        store[OUT].write(stream.take())
        assert column(store, OUT, "v_right") == [0, 2, 3]


def test_a_stream_with_other_options_is_refused(store, state):
    put(store, A, [1])
    put(store, B, [1])
    join_new_rows(store, state, {"on": "t"})
    with pytest.raises(asofx.Error, match="direction"):
        join_new_rows(store, state, {"on": "t", "direction": "forward"})


def test_the_example(capsys):
    found = runpy.run_path(str(ROOT / "examples" / "nightly.py"))
    assert found["monday"]["mid"].tolist() == [10.0]
    assert found["tuesday"]["mid"].tolist() == [10.0, 10.5, 10.5]
    assert "Tuesday" in capsys.readouterr().out

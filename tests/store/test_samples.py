"""What each format version wrote stays readable. `python test_samples.py FOLDER` makes a sample."""

import contextlib
import shutil
import sys
from pathlib import Path
from unittest import mock

import pandas as pd
import pyarrow as pa
import pytest
from store_support import OUT, Name, column

import asofx
from asofx._store.draft import Draft

FEED = Name("a/b")
FRAME = pd.DataFrame(
    {
        "t": pd.to_datetime([1, 2, 3], unit="s").as_unit("s"),
        "v": [1, 20, 3],
        "n": pd.array([1, None, 3], "Int8"),
        "c": pd.Categorical(["x", "x", None], ["y", "x"]),
    }
)
ITEMS = ["one", 2, FRAME[["t", "v"]]]


def run(folder, items):
    store, loop = asofx.Store(folder / "store", Name), asofx.StatefulLoop(folder / "state")
    seen = loop.bind_object_state([])
    for item in loop.iterate(items, name="plain"):
        with item:
            seen.append("item")
    for item in loop.iterate(store.iter_intersections([FEED])):
        with item as chunk:
            seen += chunk[FEED]["v"].tolist()
            store[OUT].write({"t": [len(seen)]}, ordered_on="t")
    return store, loop, seen


def make_sample(folder):
    """A dataset with a revised row, and a loop with a buffer that died before it published."""
    feed = asofx.Store(folder / "store", Name)[FEED]
    feed.write(FRAME.assign(v=[1, 2, 3]), ordered_on="t", row_group_target_size=2)
    feed.write(FRAME[1:2], duplicates_on="t")
    store, loop, _ = run(folder, ITEMS)
    for item in loop.iterate([0, 1], name="held"):
        with item as number:
            if number == 1:
                break
            loop.buffer({"x": pa.table({"t": [7]})})
    failing = mock.patch.object(Draft, "publish", side_effect=InterruptedError)
    with failing, contextlib.suppress(InterruptedError), loop.step():
        store[OUT].write({"t": [6]})
    for lock in list(folder.rglob("*lock")):
        lock.unlink()


@pytest.mark.parametrize("version", [1])
def test_a_sample_goes_on(tmp_path, version):
    folder = shutil.copytree(Path(__file__).parent / f"sample-{version}", tmp_path / "sample")
    store = asofx.Store(folder / "store", Name)
    pd.testing.assert_frame_equal(store[FEED].to_pandas(), FRAME)
    assert column(store, OUT) == [5, 6]
    store[FEED].write(FRAME[2:].assign(v=4))
    _, loop, seen = run(folder, [*ITEMS, "more"])
    assert seen == ["item"] * 3 + [1, 20, 3, "item", 4]
    assert column(store, OUT) == [5, 6, 6, 8]
    with loop.step("held"):
        assert loop.buffer({})["x"].to_pydict() == {"t": [7]}


if __name__ == "__main__":
    make_sample(Path(sys.argv[1]))

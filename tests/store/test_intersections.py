"""`Store.iter_intersections`."""

import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from store_support import SCALE, A, B, put, rows

import asofx


@pytest.fixture
def both(store):
    put(store, A, [10, 20, 30, 40, 50, 60])
    put(store, B, [5, 15, 35, 38])
    return store


def keys_of(chunks):
    return [[frame["t"].tolist() for frame in chunk.values()] for chunk in chunks]


def test_chunks_and_their_bounds(both):
    chunks = list(both.iter_intersections([A, B]))
    assert keys_of(chunks) == [[[10, 20], [5, 15]], [[30], []], [[40], [35, 38]], [[50, 60], []]]
    bounds = [(chunk.start, chunk.end_excl, chunk.last) for chunk in chunks]
    assert bounds == [(5, 30, 20), (30, 35, 30), (35, 50, 40), (50, None, 60)]
    marks = [(chunk.watermark(A), chunk.watermark(B)) for chunk in chunks]
    assert marks == [(30, 30), (35, 35), (50, 38), (60, 38)]
    assert chunks[1][B].dtypes.equals(chunks[0][B].dtypes)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((36, [2, 1]), [[[20, 30, 40], [35, 38]], [[50, 60], []]]),
        ((45, 1), [[[40, 50, 60], [38]]]),
        ((45, [0, 3]), [[[50, 60], [15, 35, 38]]]),
        ((15, 9, 35), [[[10, 20], [5, 15]], [[30], []]]),
        ((None, 0, 0), []),
        ((61, 1), []),
    ],
)
def test_ranges_and_earlier_rows(both, arguments, expected):
    assert keys_of(both.iter_intersections([A, B], *arguments)) == expected


def test_an_exhausted_dataset_keeps_its_place_and_its_count(both):
    assert keys_of(both.iter_intersections([B, A], 45, [1, 2])) == [[[38], [30, 40, 50, 60]]]


def test_every_chunk_has_the_earlier_rows_on_request(both):
    chunks = both.iter_intersections([A, B], n_prev=[1, 2])
    found = [[chunk.with_previous(key)["t"].tolist() for key in chunk] for chunk in chunks]
    assert found == [
        [[10, 20], [5, 15]],
        [[20, 30], [5, 15]],
        [[30, 40], [5, 15, 35, 38]],
        [[40, 50, 60], [35, 38]],
    ]


def test_settled_stops_where_an_append_could_still_land(both):
    chunks = list(both.iter_intersections([A, B], settled=True))
    assert (keys_of(chunks)[-1], chunks[-1].end_excl) == ([[], [35]], 38)


@pytest.mark.usefixtures("small_files")
@pytest.mark.parametrize("seed", range(20 * SCALE))
def test_chunks_tile_the_range(store, seed):
    random = np.random.default_rng(seed)
    keys = {key: np.sort(random.integers(-5, 12, random.integers(25))) for key in (A, B)}
    for key, values in keys.items():
        put(store, key, values, size=int(random.integers(1, 5)))
    start, end = int(random.integers(-7, 6)), int(random.integers(0, 14))
    n_prev = {key: int(random.integers(4)) for key in keys}
    reached = start
    for chunk in store.iter_intersections(keys, start, n_prev.values(), end):
        assert reached == chunk.start <= chunk.last < chunk.end_excl
        for key, values in keys.items():
            low, high = values.searchsorted([chunk.start, chunk.end_excl])
            wider = list(range(max(low - n_prev[key], 0), high))
            assert chunk.with_previous(key)["v"].tolist() == wider
            assert chunk[key]["v"].tolist() == (wider if reached == start else [*range(low, high)])
        reached = chunk.end_excl
    assert not any(((reached <= values) & (values < end)).any() for values in keys.values())


def test_memory_is_about_a_row_group_of_each_dataset(store):
    size = 10_000
    put(store, A, np.arange(30 * size), size)
    put(store, B, np.arange(30 * size) + size // 2, size)
    before = pa.total_allocated_bytes()
    held = [pa.total_allocated_bytes() - before for _ in store.iter_intersections([A, B], n_prev=1)]
    assert len(held) == 59
    assert 16 * size <= max(held) <= 2 * 2.2 * 16 * size


def test_units_zones_and_names_may_differ(store):
    times = pd.date_range("2024-01-01", periods=4, freq="s", tz="UTC")
    fine = (times.as_unit("ns") + pd.Timedelta(1)).tz_convert("Asia/Tokyo")
    store[A].write(pd.DataFrame({"t": times.as_unit("s")}), ordered_on="t")
    store[B].write(pd.DataFrame({"at": fine}), ordered_on="at", row_group_target_size=2)
    chunks = list(store.iter_intersections([A, B], start=fine[0]))
    assert [(len(chunk[A]), len(chunk[B])) for chunk in chunks] == [(2, 2), (1, 2)]
    assert [chunk.start for chunk in chunks] == [fine[0], fine[2]]
    for start in (datetime.datetime(2024, 1, 1), 5, "soon", pd.NaT):
        with pytest.raises(asofx.TypeMismatchError, match="holds zoned timestamp values"):
            store.iter_intersections([A, B], start)


@pytest.mark.parametrize("is_ours", [True, False])
def test_a_gap_anywhere_gives_all_chunks_the_nullable_dtype(store, is_ours):
    store[A].write({"t": [1], "n": [1], "b": [True], "full": [1]}, ordered_on="t")
    store[A].write({"t": [2], "n": [None], "b": [None], "full": [1]})
    if not is_ours:
        next(store[A].path.iterdir()).rename(store[A].path / "other.parquet")
    dtypes = [list(map(str, chunk[A].dtypes)) for chunk in store.iter_intersections([A])]
    assert dtypes == [["int64", "Int64", "boolean", "int64"]] * 2


def test_keys_at_the_ends_of_their_range(store):
    store[A].write({"t": np.array([0, 2**64 - 2, 2**64 - 1], np.uint64)}, ordered_on="t")
    store[B].write({"t": np.array([-128, 127], np.int8)}, ordered_on="t")
    chunks = store.iter_intersections([A, B], -1, end_excl=2**64 - 1)
    assert keys_of(chunks) == [[[0, 2**64 - 2], [127]]]


def test_appends_do_not_disturb_a_reader_and_merges_are_noticed(both):
    chunks = both.iter_intersections([A, B])
    next(chunks)
    both[A].write(rows([60, 70]))
    assert keys_of(chunks)[-1] == [[50, 60], []]
    chunks = both.iter_intersections([A, B])
    both[A].write(rows([45]))
    with pytest.raises(asofx.Error, match="rewritten while"):
        list(chunks)


def test_refusals(store):
    put(store, A, [1])
    store[B].write({"t": [1.0]}, ordered_on="t")
    with pytest.raises(asofx.TypeMismatchError, match="float values"):
        store.iter_intersections([A, B])
    for n_prev in (-1, [1, 1], 1.5):
        with pytest.raises(asofx.OptionError, match="n_prev"):
            store.iter_intersections([A], n_prev=n_prev)
    for keys in ([], [A, A], A):
        with pytest.raises(asofx.OptionError, match="different keys"):
            store.iter_intersections(keys)

"""Writing datasets, and reading them back with asofx and with other tools."""

import datetime
import decimal
import os
import threading
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from store_support import SCALE, A, Name, before_disk_calls, column, group_sizes, put, rows

import asofx
from asofx._store.files import File

TIMES = pd.to_datetime(["2024-03-31 00:30", "2024-03-31 01:30", "2024-03-31 02:30"])
VALUES = {
    **{name: np.array([1, 0, 1], name) for name in ["i1", "u2", "i4", "u8", "f2", "f4", "?"]},
    "nan": [1.5, np.nan, -np.inf],
    **{f"time_{unit}": TIMES.as_unit(unit) for unit in ["s", "ms", "us", "ns"]},
    "zoned": TIMES.as_unit("s").tz_localize("UTC").tz_convert("Europe/Paris"),
    "span": pd.to_timedelta([1, None, 3], unit="s").as_unit("s"),
    "text": ["a", None, "é"],
    "objects": pd.Series(["a", None, "c"], dtype=object),
    "object_numbers": pd.Series([1, None, 2**60 + 1], dtype=object),
    "string": pd.array(["a", None, "c"], "string[python]"),
    "arrow_string": pd.array(["a", None, "c"], pd.ArrowDtype(pa.string())),
    "arrow_list": pd.array([[1], None, []], pd.ArrowDtype(pa.list_(pa.int8()))),
    "Int64": pd.array([2**60 + 1, None, 3], "Int64"),
    "UInt8": pd.array([1, 2, 3], "UInt8"),
    "Float32": pd.array([1, None, 3], "Float32"),
    "boolean": pd.array([True, None, False], "boolean"),
    "category": pd.Categorical(["z", None, "a"], ["z", "unused", "a"]),
    "ranks": pd.Categorical([3, 1, 3], [3, 2, 1], ordered=True),
    "period": pd.period_range("2024-01", periods=3, freq="M"),
    "interval": pd.interval_range(0, 3),
    "bins": pd.cut([0.1, np.nan, 5], [-np.inf, 1 / 3, 1, 7.25]),
    "whole_bins": pd.cut([1, 5, 5], [0, 2, 4, 6], right=False),
    "time_bins": pd.cut(pd.date_range("2024-03-01", periods=3, freq="30D", tz="Europe/Paris"), 2),
    "span_bins": pd.cut(pd.to_timedelta([1, 2, 30], unit="s"), 3),
    "weeks": pd.Categorical(pd.period_range("2024-01", periods=3, freq="W")),
    "date": [datetime.date(2024, 1, day) for day in (1, 2, 3)],
    "decimal": [decimal.Decimal("1.25"), None, decimal.Decimal("300.50")],
    "bytes": [b"\0", b"", None],
    "lists": [[1, 2], [], None],
    "nothing": [None] * 3,
}


@pytest.mark.parametrize("batches", [[[0, 1, 2]], [[0], [1, 2]], [[1], [0, 2]], [[], [2, 1, 0]]])
def test_dtypes_come_back(store, batches):
    frame = pd.DataFrame({"t": [1, 2, 3], **VALUES})
    for batch in batches:
        store[A].write(frame.iloc[batch], ordered_on="t", row_group_target_size=2)
    pd.testing.assert_frame_equal(store[A].to_pandas(), frame)
    assert store[A].to_pandas().equals(frame)
    chunks = [chunk[A] for chunk in store.iter_intersections([A])]
    assert pd.concat(chunks, ignore_index=True).equals(frame)


@pytest.mark.parametrize(
    "values",
    [
        pa.array([["a"], ["b", None]], pa.list_(pa.dictionary(pa.int8(), pa.string()))),
        pa.array([{"at": 1}, None], pa.struct({"at": pa.timestamp("s")})),
        pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int8())),
        pa.array([[1, 2], [3, 4]], pa.list_(pa.float32(), 2)),
        pa.array([bytes(16), None], pa.uuid()),
        pa.array([1, None], pa.time32("s")),
        pa.array([0, 86_400_000], pa.date64()),
        pa.array([1, 2], pa.timestamp("s", "UTC")).dictionary_encode(),
        pa.array(pd.Categorical([None, None])),
    ],
    ids=lambda values: str(values.type),
)
def test_arrow_types_come_back(store, values):
    for keys in ([1, 3], [2, 4]):
        store[A].write(pa.table({"t": keys, "v": values}), ordered_on="t", row_group_target_size=3)
    assert store[A].to_arrow()["v"].to_pylist() == values.take([0, 0, 1, 1]).to_pylist()


@pytest.mark.usefixtures("small_files")
def test_other_tools_read_the_folder_in_order(store):
    put(store, A, range(0, 40, 2))
    put(store, A, [1, 1, 1, 1, 17, 99], first=100)
    put(store, A, [99], first=200)
    expected, folder = store[A].to_arrow().to_pydict(), store[A].path
    assert len(expected["t"]) == 27
    assert pq.read_table(folder).to_pydict() == expected
    assert pd.read_parquet(folder).to_dict("list") == expected
    for source in (str(folder), f"{folder}/*.parquet", f"{store.path}/*/*.parquet"):
        assert pl.read_parquet(source).to_dict(as_series=False) == expected
        assert duckdb.read_parquet(source).df().to_dict("list") == expected


def replace_duplicates(stored, new):
    for row in new:
        places = [place for place, other in enumerate(stored) if other[:2] == row[:2]]
        stored = [other for place, other in enumerate(stored) if place not in places[1:]]
        place = places[0] if places else len(stored)
        stored[place : place + 1] = [row]
    return stored


@pytest.mark.usefixtures("small_files")
@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_writes_equal_a_stable_sort(store, seed):
    random, expected = np.random.default_rng(seed), []
    for turn in range(7):
        low = random.integers(0, 12)
        new = [
            (int(random.integers(low, low + 5)), int(random.integers(2)), 100 * turn + row)
            for row in range(random.integers(1, 12))
        ]
        drops = random.random() < 0.4
        store[A].write(
            pd.DataFrame(new, columns=["t", "e", "v"]),
            ordered_on="t",
            row_group_target_size=int(random.integers(1, 4)),
            duplicates_on="e" if drops else None,
        )
        if random.random() < 0.2:
            store[A].compact()
        expected = replace_duplicates(expected, new) if drops else expected + new
        expected.sort(key=lambda row: row[0])
        assert list(store[A].to_pandas().itertuples(index=False, name=None)) == expected
    assert pq.read_table(store[A].path)["v"].to_pylist() == [row[2] for row in expected]


def test_duplicates_in_all_columns_with_gaps(store):
    frame = pd.DataFrame({"t": [1, 1, 1, 2], "v": [np.nan, 1, np.nan, 1]})
    for _ in range(2):
        store[A].write(frame, ordered_on="t", duplicates_on=[])
        assert store[A].to_pandas().equals(frame.drop_duplicates(ignore_index=True))


@pytest.mark.usefixtures("small_files")
def test_a_write_leaves_alone_what_it_does_not_touch(store, monkeypatch):
    put(store, A, range(0, 1024, 2))
    before = {path.stat().st_ino for path in store[A].path.iterdir()}
    opened, real = set(), File._open
    monkeypatch.setattr(File, "_open", lambda file: (opened.add(file.path), real(file))[1])
    put(store, A, [1022, 2000])
    assert len(opened) <= 3
    assert before < {path.stat().st_ino for path in store[A].path.iterdir()}
    put(store, A, [101, 901])
    assert len(before) == 128
    assert len(opened) <= 25
    assert len(before - {path.stat().st_ino for path in store[A].path.iterdir()}) == 2


def test_a_footer_holds_no_rows(store):
    texts = [f"row {number}" for number in range(10_000)]
    frame = pd.DataFrame({"t": 1, "s": texts, "l": [[text] for text in texts]})
    store[A].write(frame.assign(c=pd.Categorical(["x"] * len(texts))), ordered_on="t")
    assert pq.read_metadata(next(store[A].path.iterdir())).serialized_size < 10_000


def test_row_group_sizes_and_compacting(store):
    put(store, A, range(7), size=3)
    store[A].write(rows(range(7, 11)))
    assert group_sizes(store[A]) == [3, 3, 1, 3, 1]
    store[A].compact()
    assert group_sizes(store[A]) == [3, 3, 3, 2]
    assert len(list(store[A].path.iterdir())) == 1


@pytest.mark.parametrize(
    ("period", "zone", "sizes"),
    [
        ("12h", None, [1, 2, 2, 2, 2, 1]),
        (datetime.timedelta(hours=12), None, [1, 2, 2, 2, 2, 1]),
        ("D", None, [3, 4, 3]),
        ("D", "Asia/Tokyo", [3, 4, 3]),
        ("W", None, [7, 3]),
        ("MS", "America/New_York", [7, 3]),
        ("YS", None, [10]),
    ],
)
def test_row_groups_by_period(store, period, zone, sizes):
    times = pd.date_range("2024-03-30 07:00", periods=10, freq="6h", tz=zone)
    store[A].write(pd.DataFrame({"t": times}), ordered_on="t", row_group_target_size=period)
    assert group_sizes(store[A]) == sizes


def test_other_kinds_of_table_and_a_named_index(store):
    store[A].write(rows([1]).assign(s="a").set_index("t"), ordered_on="t")
    store[A].write(pl.DataFrame({"s": ["b"], "t": [3], "v": [None]}))
    store[A].write(pa.table({"t": pa.array([2], pa.int8()), "v": [2.0**53], "s": ["c"]}))
    store[A].write(
        pl.DataFrame({"t": [0], "v": [2**60 + 1], "s": pl.Series(["d"], dtype=pl.Categorical)})
    )
    store[A].write(pd.DataFrame())
    store[A].write(pd.DataFrame(columns=["t", "v", "s"]))
    values = pd.array([2**60 + 1, 0, 2**53, None], "Int64")
    expected = pd.DataFrame({"t": [0, 1, 2, 3], "v": values, "s": list("dacb")})
    assert store[A].to_pandas().equals(expected)


def test_later_categories_and_a_type_for_a_column_of_nulls(store):
    store[A].write(
        pd.DataFrame({"t": [1], "c": pd.Categorical(["x"]), "n": [None]}), ordered_on="t"
    )
    many = [f"c{number}" for number in range(200)]
    store[A].write(pd.DataFrame({"t": 2, "c": pd.Categorical(many, many), "n": 1.5}))
    store[A].write({"t": [3], "c": ["y"], "n": [None]})
    frame = store[A].to_pandas()
    assert frame["c"].tolist() == frame["c"].cat.categories.tolist() == ["x", *many, "y"]
    assert pq.read_table(store[A].path)["n"].to_pylist() == [None, *[1.5] * 200, None]


@pytest.mark.parametrize(
    ("changes", "options", "error", "message"),
    [
        ({"v": [4.9]}, {}, asofx.TypeMismatchError, "'v' is double"),
        ({"v": ["4"]}, {}, asofx.TypeMismatchError, "'v' is string"),
        ({"f": [0.1]}, {}, asofx.TypeMismatchError, "'f' is double"),
        ({"t": [np.nan]}, {}, asofx.Error, "'t'"),
        ({"t": [None]}, {}, asofx.NullKeyError, "'t'"),
        ({"w": [1]}, {}, asofx.ColumnError, "has the columns"),
        ({}, {"ordered_on": "v"}, asofx.OptionError, "ordered on 't'"),
        ({}, {"duplicates_on": "w"}, asofx.ColumnError, "'w'"),
        ({}, {"row_group_target_size": 0}, asofx.OptionError, "above 0"),
        ({}, {"row_group_target_size": "1h"}, asofx.OptionError, "is a period"),
        ({}, {"compression": "zip"}, asofx.OptionError, "compression"),
    ],
)
def test_a_refused_write_changes_nothing(store, changes, options, error, message):
    frame = rows([1, 2]).assign(f=np.float32(1))
    store[A].write(frame, ordered_on="t")
    with pytest.raises(error, match=message):
        store[A].write({"t": [1], "v": [4], "f": [0.5]} | changes, **options)
    assert store[A].to_pandas().equals(frame)


def test_refused_first_writes(store):
    with pytest.raises(asofx.OptionError, match="needs ordered_on"):
        store[A].write(rows([1]))
    with pytest.raises(asofx.NullKeyError, match="no value in row 1"):
        store[A].write(pa.table({"t": [1.0, np.nan]}), ordered_on="t")
    with pytest.raises(asofx.ColumnError, match="text"):
        store[A].write(pd.DataFrame({"t": [1], 0: [1]}), ordered_on="t")
    with pytest.raises(asofx.TypeMismatchError, match="cannot be stored"):
        store[A].write(pd.DataFrame({"t": [1, 2], "v": [1, "a"]}), ordered_on="t")
    with pytest.raises(asofx.TypeMismatchError, match="'bin' has categories"):
        store[A].write({"t": [1, 2], "bin": pa.array(pd.cut([1, 5], 2))}, ordered_on="t")
    assert A not in store


def test_bins_are_united_shown_as_text_and_keep_their_type(store):
    def bins(key, *edges):
        return rows([key]).assign(bin=pd.Categorical([pd.Interval(*edges)]))

    store[A].write(bins(1, 0, 2), ordered_on="t")
    store[A].write(bins(2, 2, 4))
    for other in (bins(3, 0.5, 1), bins(3, 0, 2, "left"), rows([3]).assign(bin="low")):
        with pytest.raises(asofx.TypeMismatchError, match="'bin' has categories"):
            store[A].write(other)
    assert column(store, A, "bin") == [pd.Interval(0, 2), pd.Interval(2, 4)]
    assert pd.read_parquet(store[A].path)["bin"].tolist() == ["(0, 2]", "(2, 4]"]


@pytest.mark.usefixtures("small_files")
@pytest.mark.parametrize("keys", [[50], [3], [1, 11, 30], range(40, 60)])
def test_a_write_is_seen_whole_and_is_synced_around_its_one_rename(store, keys):
    put(store, A, range(0, 24, 2))
    (store[A].path / "_notes").write_text("kept")
    old = {path.stat().st_ino for path in store[A].path.iterdir()}
    synced, seen = {}, []

    def look(name, subject, *_):
        seen.append(pq.read_table(store[A].path).num_rows)
        if name == "fsync":
            synced[os.fstat(subject).st_ino] = seen[-1]

    folder = store[A].path.stat().st_ino
    with before_disk_calls(look):
        put(store, A, keys)
    after = 12 + len(keys)
    assert seen == [12] * seen.count(12) + [after] * seen.count(after)
    new = (
        {path.stat().st_ino for path in [store[A].path, *store[A].path.iterdir()]} - old - {folder}
    )
    assert {synced[inode] for inode in new} == {12}
    holder = store[A].path if store[A].path.stat().st_ino == folder else store.path
    assert synced[holder.stat().st_ino] == after
    assert (store[A].path / "_notes").read_text() == "kept"


@pytest.mark.usefixtures("small_files")
def test_readers_see_whole_writes_while_another_thread_merges(store):
    put(store, A, range(20))
    writer = threading.Thread(target=lambda: [put(store, A, [0, 10, 19]) for _ in range(10)])
    writer.start()
    sizes = set()
    while writer.is_alive():
        sizes.add(len(store[A].to_arrow()))
    writer.join()
    assert sizes <= set(range(20, 51, 3))
    assert len(column(store, A)) == 50


def test_a_flipped_bit_is_found(store):
    store[A].write({"t": [1, 2], "v": ["needle", "x"]}, ordered_on="t", compression=None)
    [path] = store[A].path.iterdir()
    path.write_bytes(path.read_bytes().replace(b"needle", b"meedle", 1))
    with pytest.raises(asofx.Error, match=f"{path.name} is damaged"):
        store[A].to_pandas()


def test_a_later_format_is_refused(store):
    put(store, A, [1])
    [path] = store[A].path.iterdir()
    path.write_bytes(path.read_bytes().replace(b'{"version": 1', b'{"version": 2'))
    for use in (store[A].to_pandas, lambda: put(store, A, [2])):
        with pytest.raises(asofx.Error, match="format version 2"):
            use()


def test_a_dataset_behind_a_link(store, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (store.path / "link").symlink_to(tmp_path / "elsewhere")
    put(store, Name("link"), [1, 2])
    assert Path(store.path / "link").is_symlink()
    assert pq.read_table(tmp_path / "elsewhere").num_rows == 2

"""Folders that other programs wrote."""

import pickle

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from store_support import A, B, Name, put, rows

import asofx


def save(folder, name, frame, **options):
    folder.mkdir(exist_ok=True)
    pq.write_table(pa.table(frame), folder / name, **options)


class MakesFolder:
    """Unpickling this leaves a trace."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.mkdir, ()


def save_as_oups(store, frame, listed_as):
    parts = [frame[:2], frame[2:4], frame[4:]]
    ids = [2, 0, 1]
    for number, part in zip(ids, parts, strict=True):
        save(store.path / "A", f"file_{number:05}.parquet", part, compression="none")
    index = pa.table(
        {
            "file_ids": ids,
            "n_rows": list(map(len, parts)),
            "ordered_on_mins": [part[listed_as].min() for part in parts],
            "ordered_on_maxs": [part[listed_as].max() for part in parts],
        },
        metadata={"oups": pickle.dumps(MakesFolder(store.path / "unpickled"))},
    )
    pq.write_table(index, store.path / "A_opdmd")
    (store.path / "A.lock").touch()


def test_oups_layout_is_read_without_its_pickle(store):
    frame = rows(range(6)).assign(at=pd.date_range("2024", periods=6, freq="h", unit="ns"))
    save_as_oups(store, frame, "at")
    assert store[A].ordered_on == "at"
    assert store[A].to_pandas().equals(frame)
    assert [len(chunk[A]) for chunk in store.iter_intersections([A], "2024-01-01 01:00")] == [
        1,
        2,
        2,
    ]
    assert store.keys() == [A]
    assert not (store.path / "unpickled").exists()


def test_an_ambiguous_key_column_is_asked_for(store):
    save_as_oups(store, rows(range(6)), "t")
    with pytest.raises(asofx.OptionError, match=r"pass ordered_on.*\['t', 'v'\]"):
        store[A].to_pandas()
    assert asofx.Store(store.path, Name, ordered_on={A: "v"})[A].ordered_on == "v"


def test_a_sorted_column_is_no_evidence_but_a_declared_one_is(store):
    save(store.path / "A", "x.parquet", {"t": [2, 1], "v": [1, 2]})
    with pytest.raises(asofx.OptionError, match="does not tell which column"):
        store[A].to_pandas()
    save(store.path / "B", "x.parquet", rows([1, 2]), sorting_columns=[pq.SortingColumn(1)])
    assert store[B].ordered_on == "v"


@pytest.mark.parametrize("statistics", [True, False])
@pytest.mark.parametrize(
    "type_",
    ["int8", "uint64", "float32", "string", "date32", "date64", "duration[s]", "time64[ns]",
     "timestamp[s]", "timestamp[ns]", pa.timestamp("us", "Asia/Tokyo")],
)  # fmt: skip
def test_files_are_ordered_by_their_keys(tmp_path, type_, statistics):
    keys = pa.array([1, 2, 3, 3, 3, 3, 3, 4, 5], pa.int32())
    keys = keys.cast("date32" if "date" in str(type_) else "int64").cast(type_)
    table = pa.table({"t": keys, "v": range(9)})
    files = {"z.parquet": (0, 3), "p9.parq": (3, 1), "p10": (4, 2), "a.parquet": (6, 3)}
    for name, span in (files | {"none.parquet": (0, 0)}).items():
        save(
            tmp_path / "A", name, table.slice(*span), write_statistics=statistics, row_group_size=2
        )
    (tmp_path / "A" / "_SUCCESS").touch()
    (tmp_path / "A" / "README.txt").write_text("not data")
    store = asofx.Store(tmp_path, Name, ordered_on="t")
    assert store[A].to_pandas()["v"].tolist() == list(range(9))
    chunks = [chunk[A]["v"].tolist() for chunk in store.iter_intersections([A])]
    assert chunks == [[0, 1], [2, 3, 4, 5, 6, 7], [8]]


def test_files_of_several_writers_and_a_key_in_the_index(tmp_path):
    times = pd.date_range("2024", periods=6, freq="s", unit="ns", name="t")
    frame = pd.DataFrame({"s": list("abcdef"), "n": pd.array(range(6), "Int64")}, times)
    frame[:2].to_parquet(tmp_path / "1.parquet")
    pl.from_pandas(frame[2:4].reset_index()).write_parquet(tmp_path / "2.parquet")
    duckdb.from_df(frame[4:].reset_index()).write_parquet(str(tmp_path / "0.parquet"))
    found = asofx.Dataset(tmp_path, "t").to_pandas()
    assert found.to_dict("list") == frame.reset_index().to_dict("list")


@pytest.mark.parametrize("statistics", [True, False])
@pytest.mark.parametrize(
    ("files", "error", "message"),
    [
        ([[1, 5], [3, 7]], asofx.UnsortedError, r"1\.parquet, row group 0 starts at 3.*0\.parquet"),
        ([[4, 5, 6, 1]], asofx.UnsortedError, r"0\.parquet, row group 1 starts at 1"),
        ([[0], [1, 3, 2]], asofx.UnsortedError, r"'t' .* falls in row 2 of .*1\.parquet"),
        ([[1, None]], asofx.NullKeyError, r"0\.parquet.*no value in row 1"),
        ([[1], ["2"]], asofx.TypeMismatchError, r"1\.parquet differs"),
    ],
)
def test_disorder_is_refused_by_name(tmp_path, files, error, message, statistics):
    for number, keys in enumerate(files):
        name = f"{number}.parquet"
        save(tmp_path / "A", name, {"t": keys}, write_statistics=statistics, row_group_size=3)
    store = asofx.Store(tmp_path, Name, ordered_on="t")
    with pytest.raises(error, match=message):
        store[A].to_pandas()
    with pytest.raises(error, match=message):
        list(store.iter_intersections([A]))


def test_nothing_in_a_folder_is_passed_over(tmp_path):
    dataset = asofx.Dataset(tmp_path, "t")
    save(tmp_path, "0.parquet", rows([1]))
    save(tmp_path, "1.parquet", {"t": [2]})
    with pytest.raises(asofx.ColumnError, match=r"1\.parquet has the columns"):
        dataset.to_arrow()
    (tmp_path / "1.parquet").write_bytes(b"PAR1 cut short")
    with pytest.raises(asofx.Error, match=r"1\.parquet is damaged"):
        dataset.to_arrow()
    (tmp_path / "day=2").mkdir()
    with pytest.raises(asofx.Error, match="day=2 is a folder"):
        dataset.to_arrow()


def test_a_copy_of_our_rows_is_not_taken_for_our_file(store):
    put(store, A, range(6))
    save(store.path / "B", "some.parquet", pq.read_table(store[A].path)[3:])
    assert store[B].to_pandas()["t"].tolist() == [3, 4, 5]
    with pytest.raises(asofx.Error, match="another program wrote"):
        put(store, B, [9])
    assert [path.name for path in store[B].path.iterdir()] == ["some.parquet"]

import datetime
import decimal
import doctest
import subprocess
import sys

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from dask.callbacks import Callback
from partitions import check_equal, check_same, cut, evenly, of_parts

import asofx


def ticks(rows, seed, entities=5):
    random = np.random.default_rng(seed)
    times = np.sort(random.integers(0, 10 * 86_400, rows)).astype("M8[s]").astype("M8[us]")
    symbols = [f"s{each}" for each in random.integers(0, entities, rows)]
    return pd.DataFrame({"t": times, "s": symbols, f"v{seed}": np.arange(rows)})


TRADES, QUOTES = ticks(100, 0, entities=6), ticks(400, 1)
SHUFFLED = QUOTES.sample(frac=1, random_state=0)
KEYS = {"on": "t", "by": "s"}


class Work(Callback):
    """Counts the tasks that run, and the rows of the frames that they make."""

    def __init__(self):
        self.names, self.rows = [], 0

    def _posttask(self, key, result, *_):
        self.names.append(str(key))
        self.rows += len(result) if isinstance(result, pd.DataFrame) else 0

    @property
    def shuffled(self):
        return any("asofx-pack" in name for name in self.names)


def test_importing_asofx_does_not_import_dask():
    check = "import sys, asofx; assert 'dask' not in sys.modules; asofx.dask.join"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_the_docstring():
    assert doctest.testmod(asofx.dask) == (0, 3)


def test_nothing_runs_before_compute():
    left = dd.from_pandas(TRADES.set_index("t"), npartitions=3)
    with Work() as work:
        result = asofx.dask.join(left, evenly(QUOTES, 4), **KEYS, require_match=0.1, add="age")
        assert result.divisions == left.divisions
        assert list(map(str, result.dtypes)) == ["str", "int64", "Int64", "timedelta64[us]"]
        assert "v1" in repr(result[result["v0"] > 1])
    assert not work.names


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"on": "nothing"}, asofx.ColumnError, "nothing"),
        ({"on": "t", "tolerance": 5}, asofx.OptionError, "duration"),
        ({"on": "t", "direction": "up"}, asofx.OptionError, "direction"),
        ({"on": "t", "left_by": "s", "right_by": "v1"}, asofx.TypeMismatchError, "v1"),
        ({"on": "t", "suffix": ""}, asofx.ColumnError, "two columns"),
        ({"on": "t", "report": asofx.Report()}, asofx.OptionError, "report"),
        ({"on": "t", "npartitions": 2}, TypeError, "npartitions"),
    ],
)
def test_options_are_refused_at_once(options, error, message):
    with pytest.raises(error, match=message):
        asofx.dask.join(evenly(TRADES, 2), evenly(QUOTES, 2), **options)


def test_a_left_that_is_no_frame_is_refused():
    with pytest.raises(asofx.TypeMismatchError, match="no Dask or pandas"):
        asofx.dask.join(evenly(TRADES, 2)["t"], QUOTES, on="t")


@pytest.mark.parametrize(
    "right",
    [QUOTES, pa.table(QUOTES), asofx.Index(QUOTES, **KEYS), dict(QUOTES)],
    ids=type,
)
@pytest.mark.parametrize("options", [{"require_sorted": True}, {"require_match": 0.5}, {}])
def test_local_right_sides(right, options):
    assert check_same(TRADES, right, evenly(TRADES, 3), right, **KEYS, add="right_row", **options)
    backwards = TRADES[::-1]
    assert check_same(backwards, right, evenly(backwards, 3), right, **KEYS, **options) != (
        "require_sorted" in options
    )


def test_a_stream_is_read_once_and_a_pandas_left_is_one_partition():
    expected = asofx.join(TRADES, QUOTES, **KEYS)
    check_equal(asofx.dask.join(evenly(TRADES, 3), pa.table(QUOTES).to_reader(), **KEYS), expected)
    check_equal(asofx.dask.join(TRADES, evenly(QUOTES, 9), **KEYS), expected)


def test_several_right_tables():
    news = ticks(300, 2).rename(columns={"t": "at"})
    own = [
        {"how": "inner", "tolerance": "4h", "add": "right_row"},
        {"prefix": "next_", "direction": "forward", "how": "inner", "add": "reason"},
        {"right_on": "at", "by": None, "offset": ["-2d", "1d"], "n_prev": 1},
        {},
    ]
    tables = [QUOTES, SHUFFLED, news, asofx.Index(QUOTES, **KEYS)]
    lazy = [evenly(QUOTES, 4), evenly(SHUFFLED, 5), evenly(news, 3), tables[3]]
    rights = [[asofx.Right(t, **o) for t, o in zip(ts, own, strict=True)] for ts in (tables, lazy)]
    assert check_same(TRADES, rights[0], evenly(TRADES, 3), rights[1], **KEYS)
    for each in rights:
        each[2].options["require_match"] = 1
    assert not check_same(TRADES, rights[0], evenly(TRADES, 3), rights[1], **KEYS)


@pytest.mark.parametrize("right", [QUOTES, SHUFFLED], ids=["sorted", "shuffled"])
def test_errors_count_rows_through_the_whole_table(right):
    doubled = pd.concat([right[:300], right[299:]])
    left = pd.concat([TRADES[:70], right[299:300][["t", "s"]], TRADES[70:]])
    options = {**KEYS, "duplicates": "error", "tolerance": "0s"}
    with pytest.raises(asofx.AmbiguousMatchError, match="row 70: right rows 299 and 300") as caught:
        asofx.dask.join(evenly(left, 3), evenly(doubled, 4), **options).compute()
    assert caught.value.row == 70


def test_without_a_survey_an_error_names_its_partition():
    left = TRADES.assign(t=TRADES["t"].mask(TRADES.index == 60))
    with pytest.raises(asofx.NullKeyError, match=r"left partition 1.*row 10") as caught:
        asofx.dask.join(evenly(left, 2), QUOTES, **KEYS).compute()
    assert caught.value.row is None


def test_divisions_are_not_trusted():
    right = SHUFFLED.set_index("t")
    false = tuple(QUOTES["t"].iloc[[0, 100, 200, 300, -1]])
    lazy = of_parts(cut(right, 100, 200, 300), divisions=false)
    assert check_same(TRADES, right, evenly(TRADES, 3), lazy, **KEYS)


def test_partitions_that_change_are_refused():
    parts = cut(QUOTES, 100, 200, 300)
    lazy = dd.from_map(lambda at: parts[at], range(4), meta=QUOTES[:0])
    result = asofx.dask.join(evenly(TRADES, 3), lazy, **KEYS)
    result.compute()
    parts[1] = parts[2]
    with pytest.raises(asofx.Error, match="changed"):
        result.compute()


@pytest.mark.parametrize(
    "arrange",
    [
        lambda frame: frame.set_index("t"),
        lambda frame: frame.sort_values("t"),
        lambda frame: frame.repartition(partition_size="8kB"),
        lambda frame: frame[["t", "s", "v"]].repartition(partition_size="8kB")[["t", "v", "s"]],
        lambda frame: frame.set_index("t")[["s", "v"]].query("v % 2 == 0"),
    ],
)
def test_partitions_that_dask_chooses_from_the_data(arrange, tmp_path):
    def sampled(seed):
        frame = ticks(1500, seed).drop_duplicates("t").sample(frac=1, random_state=0)
        path = tmp_path / str(seed)
        evenly(frame.assign(v=frame[f"v{seed}"]), 5).to_parquet(path, write_index=False)
        return arrange(dd.read_parquet(path, filesystem="arrow"))

    left, right = sampled(0), sampled(1)
    result = asofx.dask.join(left, right, **KEYS, columns="v")
    expected = asofx.join(left.compute(), right.compute(), **KEYS, columns="v")
    computed = result.compute()
    if expected.index.name is None:  # Then it counts within whatever files Dask has merged.
        computed.index = expected.index
    pd.testing.assert_frame_equal(computed, expected, check_dtype=False)
    assert len(result.to_delayed()) == result.npartitions
    if result.known_divisions:
        for at, part in enumerate(dask.compute(*result.to_delayed())):
            assert result.divisions[at] <= part.index.min()
            assert part.index.max() <= result.divisions[at + 1]


def test_rows_may_change_places_within_a_partition_between_passes():
    parts = cut(SHUFFLED, 100, 200, 300)
    lazy = dd.from_map(lambda at: parts[at].sample(frac=1), range(4), meta=QUOTES[:0])
    left = pd.concat([QUOTES[-6:-1].assign(s=f"s{at}") for at in range(5)], ignore_index=True)
    options = {**KEYS, "offset": "1s", "columns": [], "add": "matched_on"}
    result = asofx.dask.join(evenly(left, 2), lazy, **options).compute()
    pd.testing.assert_frame_equal(result, asofx.join(left, QUOTES, **options))


@pytest.mark.parametrize("filesystem", ["fsspec", "arrow"])
@pytest.mark.parametrize("indexed", [False, True])
def test_daily_files_are_not_shuffled(tmp_path, filesystem, indexed):
    def daily(frame, name):
        (tmp_path / name).mkdir()
        for day in range(1, 11):  # The fourth and fifth are empty.
            rows = frame[(frame["t"].dt.day == day) & (day not in {4, 5})]
            rows = rows.set_index("t") if indexed else rows
            rows.to_parquet(tmp_path / name / f"{day}.parquet", index=indexed)
        return dd.read_parquet(tmp_path / name, filesystem=filesystem)

    with dask.config.set({"dataframe.convert-string": True}):
        left, right = daily(TRADES, "trades"), daily(QUOTES.assign(more=1.5), "quotes")
        with dask.config.set({"optimization.tune.active": False}):  # It renumbers the index.
            whole = left.compute(), right.compute()
        options = {"direction": "nearest", "add": ["reason", "right_row"], "columns": "v1"}
        with Work() as work:
            assert check_same(*whole, left, right, **KEYS, **options)
    assert work.names
    assert not work.shuffled


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"direction": "nearest", "add": "reason", "offset": ["-1h", "1h"]},
        {"available_on": "seen", "direction": "nearest"},
        {"available_on": "seen", "known_at": "t", "n_prev": 2, "add": "reason"},
    ],
)
def test_work_grows_linearly(options):
    def work_for(count):
        left, right = ticks(20 * count, 0), ticks(100 * count, 1)
        right["seen"] = right["t"] + pd.Timedelta("1min")
        with Work() as work:
            asofx.dask.join(evenly(left, count), evenly(right, count), **KEYS, **options).compute()
        assert not work.shuffled
        return np.array([len(work.names), work.rows])

    assert (work_for(24) < 5 * work_for(6)).all()


@pytest.mark.parametrize(
    ("values", "left_type", "right_type"),
    [
        ([1, 2, 2**40, None], pa.int64(), pa.uint64()),
        ([0.0, -0.0, 1.5, float("nan"), None], pa.float32(), pa.float64()),
        ([True, False, None], pa.bool_(), pa.bool_()),
        (["", "a", "é" * 20, None], pa.string(), pa.dictionary(pa.int8(), pa.large_string())),
        ([b"ab", b"\xff\xfe", None], pa.binary(2), pa.binary()),
        ([datetime.date(1960 + n * 9, 1, 2) for n in range(4)], pa.date32(), pa.date64()),
        ([datetime.time(n, 2) for n in range(4)], pa.time32("s"), pa.time64("us")),
        ([datetime.timedelta(-n, 0, 0, n) for n in range(4)], pa.duration("ms"), pa.duration("ns")),
        ([decimal.Decimal(n) / 4 for n in range(4)], pa.decimal128(5, 2), pa.decimal128(9, 2)),
    ],
    ids=str,
)
def test_equal_entities_meet_in_the_shuffle(values, left_type, right_type):
    def with_entities(frame, kind):
        entities = pa.array([values[at % len(values)] for at in range(len(frame))], kind)
        return frame.assign(s=pd.arrays.ArrowExtensionArray(entities))

    left, right = with_entities(TRADES, left_type), with_entities(SHUFFLED, right_type)
    with Work() as work:
        assert check_same(left, right, evenly(left, 2), evenly(right, 7), **KEYS)
    assert work.shuffled


@pytest.mark.parametrize("right", [QUOTES, SHUFFLED], ids=["sorted", "shuffled"])
def test_unknown_categories_and_objects(right):
    right = right.assign(
        s=right["v1"] % 5, kind=right["v1"] // 50, note=[(n,) for n in right["v1"]]
    )
    left = TRADES.assign(s=TRADES["v0"] % 6)
    lazy = evenly(right, 5).astype({"s": "category", "kind": "category"})
    result = asofx.dask.join(evenly(left, 3).astype({"s": "category"}), lazy, **KEYS)
    assert not result["kind"].cat.known
    expected = asofx.join(left, right, **KEYS)
    assert result.compute()["kind"].astype("Int64").equals(expected["kind"])
    assert result.compute()["note"].equals(expected["note"])


def test_the_greatest_key_may_be_a_skipped_row_of_an_earlier_partition():
    left = pd.DataFrame({"t": [6, 9]})
    right = pd.DataFrame({"t": [1, 9, 2, 3], "v": [1.0, None, 2.0, 3.0]})
    options = {"on": "t", "offset": 1, "skip_nulls": "v"}
    assert check_same(left, right, evenly(left, 2), evenly(right, 2), **options)


@pytest.mark.parametrize("right", [QUOTES, SHUFFLED], ids=["sorted", "shuffled"])
def test_keys_that_are_objects_and_entities_in_the_index(right):
    left, right = (each.assign(t=each["t"].dt.date).set_index("s") for each in (TRADES, right))
    lazy = evenly(left, 3), evenly(right, 4)
    assert check_same(left, right, *lazy, **KEYS, tolerance="1d", add="matched_on")
    ages = asofx.dask.join(*lazy, **KEYS, add="age").compute()["age"]
    assert ages.equals(asofx.join(left, right, **KEYS, add="age")["age"].astype(object))


def test_a_small_right_side_goes_whole_to_each_partition(monkeypatch):
    monkeypatch.undo()
    with Work() as work:
        assert check_same(TRADES, SHUFFLED, evenly(TRADES, 3), evenly(SHUFFLED, 4), **KEYS)
    assert not work.shuffled


def test_the_result_takes_part_in_further_queries():
    expected = asofx.join(TRADES, QUOTES, **KEYS)
    result = asofx.dask.join(evenly(TRADES, 4), evenly(QUOTES, 5), **KEYS)
    assert len(result) == 100
    assert result.head(3).equals(expected.head(3))
    assert result.partitions[2].compute().equals(expected[50:75])
    assert result.groupby("s")["v1"].sum().compute().to_dict() == (
        expected.groupby("s")["v1"].sum().to_dict()
    )
    again = asofx.dask.join(result.persist(), result[["t", "v1"]], on="t", n_prev=1)
    check_equal(again, asofx.join(expected, expected[["t", "v1"]], on="t", n_prev=1))


def test_the_local_join_names_the_way_for_dask_frames():
    with pytest.raises(asofx.TypeMismatchError, match=r"Dask DataFrame.*asofx\.dask\.join"):
        asofx.join(evenly(TRADES, 2), QUOTES, **KEYS)

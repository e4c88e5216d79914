"""`Stream` from Python: kinds of table, pandas' dtypes, checkpoints and threads."""

import copy
import datetime
import decimal
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import asofx
from asofx import Right, Stream

SAMPLES = Path(__file__).resolve().parents[1] / "checkpoint" / "samples"
TRADES = pd.DataFrame({"t": [0, 3, 5, 9], "s": ["a", "b", "a", "b"]})
QUOTES = pd.DataFrame({"t": [1, 2, 4, 8], "s": ["b", "a", "a", "b"], "bid": [1, 2, 3, 4]})


def restored(stream):
    return Stream.restore(stream.save())


def takes(left, right, **options):
    """Pushes two rows of each side at a time, through a checkpoint."""
    stream = Stream(ordered=True, **options)
    parts = []
    for first in range(0, len(left), 2):
        stream.push_left(left[first : first + 2])
        stream.push_right(right[first : first + 2])
        stream = restored(stream)
        parts.append(stream.take())
    stream.finish()
    return [*parts, stream.take()]


def assert_as_join(left, right, **options):
    assert_frame_equal(pd.concat(takes(left, right, **options)), asofx.join(left, right, **options))


KINDS = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "table": pa.table,
    "batch": lambda frame: pa.table(frame).to_batches()[0],
}


@pytest.mark.parametrize("right", KINDS)
@pytest.mark.parametrize("left", KINDS)
def test_takes_are_the_lefts_kind_and_equal_the_join(left, right):
    trades, quotes = KINDS[left](TRADES), KINDS[right](QUOTES)
    options = {"on": "t", "by": "s", "n_prev": 1, "add": ["age", "right_row"]}
    parts, expected = takes(trades, quotes, **options), asofx.join(trades, quotes, **options)
    assert {type(part) for part in parts} == {type(trades)}
    if left == "pandas":
        assert_frame_equal(pd.concat(parts), expected)
    elif left == "polars":
        polars.testing.assert_frame_equal(pl.concat(parts), expected)
    else:
        assert pa.concat_tables(map(pa.table, parts)).equals(pa.table(expected))


def test_other_tables_and_takes_before_every_input_has_come():
    stream = Stream(on="t")
    assert stream.take().column_names == []
    stream.push_left({"t": [2]})
    stream.push_right(pa.table({"t": [1], "v": [7]}).to_reader())
    stream.finish()
    taken = stream.take()
    assert isinstance(taken, asofx.Table)
    assert pa.table(taken).to_pylist() == [{"t": 2, "v": 7}]
    for convert in KINDS.values():
        stream = Stream(on="t")
        stream.push_left(convert(TRADES))
        taken = stream.take()
        assert (type(taken), taken.shape) == (type(convert(TRADES)), (0, 0))


TIMES = pd.date_range("2024-03-31", periods=4, freq="h")._with_freq(None)
WORDS = ["a", "a long text that no view holds inline", "b", "é"]
KEYS = {
    "uint8": np.uint8([1, 2, 3, 4]),
    "float16": np.float16([1, 2, 3, 4]),
    "nullable": pd.array([1, 2, 3, 4]),
    "naive": TIMES.as_unit("s"),
    "zoned": TIMES.tz_localize("UTC").tz_convert("Europe/Paris"),
    "duration": TIMES - TIMES[0],
    "dates": np.array([datetime.date(2024, 1, day) for day in (1, 2, 3, 4)]),
}
ENTITIES = KEYS | {
    "bool": [True, False, True, True],
    "text": WORDS,
    "python text": pd.array(["a", None, "c", "d"], "string[python]"),
    "object": pd.Series(WORDS, dtype=object),
    "bytes": [word.encode() for word in WORDS],
    "categorical": pd.Categorical(WORDS, ["unused", *WORDS[::-1]]),
    "ordered": pd.Categorical(WORDS, WORDS[::-1], ordered=True),
    "numbered": pd.Categorical([3, 1, None, 3]),
}
VALUES = ENTITIES | {
    "nan": [np.nan, np.nan, 3.0, np.nan],
    "masked": pd.array([None, None, 3, 4], "Int16"),
    "masked bool": pd.array([True, None, False, True]),
    "decimal": [decimal.Decimal(text) for text in ("1.5", "2.5", "1000.5", "3.0")],
    "period": TIMES.to_period("h"),
    "interval": pd.interval_range(0, 4),
    "bins": pd.cut([1, 2, 3, 4], 2),
    "overlapping": pd.Categorical(pd.IntervalIndex.from_arrays([0, 0, 1, 0], [2, 3, 3, 2])),
    "zoned categories": pd.Categorical(KEYS["zoned"]),
    "list": pd.arrays.ArrowExtensionArray(pa.array([[1], None, [], [2, 3]])),
}


@pytest.mark.parametrize("name", VALUES)
def test_values_keep_their_dtype(name):
    assert_as_join(TRADES.assign(v=VALUES[name]), QUOTES.assign(v=VALUES[name]), on="t", by="s")


@pytest.mark.parametrize("name", ENTITIES)
def test_entities_keep_their_dtype(name):
    assert_as_join(TRADES.assign(s=ENTITIES[name]), QUOTES.assign(s=ENTITIES[name]), on="t", by="s")


@pytest.mark.parametrize("name", KEYS)
def test_keys_keep_their_dtype(name):
    assert_as_join(TRADES.assign(t=KEYS[name]), QUOTES.assign(t=KEYS[name]), on="t", n_prev=1)


@pytest.mark.parametrize("how", ["left", "inner"])
@pytest.mark.parametrize(
    "arrange",
    [
        lambda frame: frame.set_index("t"),
        lambda frame: frame.set_index(["s", "t"]),
        lambda frame: frame.set_axis(KEYS["zoned"].rename("bid")),
        lambda frame: frame.set_axis(WORDS),
        lambda frame: frame.assign(x=1.5).rename(columns={"x": 7, "bid": 8}),
    ],
)
def test_the_index_and_the_labels_come_back(arrange, how):
    assert_as_join(arrange(TRADES), arrange(QUOTES), on="t", by="s", how=how)


def test_polars_types_come_back():
    kinds = {"e": pl.Enum(["b", "a"]), "c": pl.Categorical}
    more = [pl.col("s").cast(kind).alias(name) for name, kind in kinds.items()]
    left, right = (pl.from_pandas(frame).with_columns(more) for frame in (TRADES, QUOTES))
    polars.testing.assert_frame_equal(
        pl.concat(takes(left, right, on="t", by="c")), asofx.join(left, right, on="t", by="c")
    )


def test_ordinary_drift_between_frames():
    many = [f"c{number}" for number in range(300)]
    stream = Stream(on="t", by="s")
    for quotes in [
        pd.DataFrame(),
        pd.DataFrame({"t": [], "s": [], "v": [], "c": []}),
        pd.DataFrame({"t": [1], "s": ["a"], "v": [None], "c": pd.Categorical(["x"])}),
        pd.DataFrame({"t": [2], "s": ["a"], "v": [np.nan], "c": pd.Categorical([None])}),
        pd.DataFrame({"c": pd.Categorical(many[-1:], many), "t": [3], "s": ["a"], "v": ["w"]}),
        pd.DataFrame({"t": [4], "s": ["a"], "v": ["z"], "c": [None]}, dtype=object),
        pd.DataFrame(columns=["t", "s", "v", "c"]),
    ]:
        stream.push_right(quotes)
        stream = restored(stream)
    stream.push_left(pd.DataFrame({"t": [1, 2, 3, 4], "s": "a"}))
    stream.finish()
    taken = stream.take()
    assert taken["v"].fillna("-").tolist() == ["-", "-", "w", "z"]
    assert taken["c"].astype(object).fillna("-").tolist() == ["x", "-", "c299", "-"]
    assert taken["c"].cat.categories.tolist() == [*many, "x"]


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (TRADES.assign(c="text"), "'c'|\"c\""),
        (TRADES.assign(c=pd.Categorical(list("abab"), ["b", "a"], True)), "ordered categories"),
        (TRADES.assign(c=None, s=1), '"s"'),
        (TRADES, '"c"'),
        (TRADES.assign(c=[1, "a", 2, 3]), "no Arrow type"),
        (pa.table(TRADES), "index"),
    ],
)
def test_real_drift_is_refused_and_changes_nothing(batch, message):
    stream = Stream(on="t")
    stream.push_left(TRADES.assign(c=pd.Categorical(list("abab"), ordered=True)))
    before = stream.save()
    with pytest.raises(asofx.Error, match=message):
        stream.push_left(batch)
    assert stream.save() == before


def test_several_right_tables():
    news = pa.table({"at": [4], "headline": ["Open"]})
    own = {"right_on": "at", "by": None, "prefix": "last_", "columns": "headline"}
    stream = Stream([Right(QUOTES, offset=[-1, 0]), Right(**own)], on="t", by="s")
    stream.push_left(TRADES)
    stream.push_right(news, right=1)
    stream.finish_right()
    stream.advance_right(6, right=1)
    stream = restored(stream)
    assert stream.waiting_for() is None
    parts = [stream.take(1), stream.take()]
    assert [len(part) for part in parts] == [1, 2]
    assert stream.waiting_for() == 1
    stream.finish_right(1)
    assert_frame_equal(
        pd.concat([*parts, stream.take()]),
        asofx.join(TRADES, [Right(QUOTES, offset=[-1, 0]), Right(news, **own)], on="t", by="s"),
    )


def test_watermarks_limits_and_counts():
    left = pd.DataFrame({"t": KEYS["zoned"]})
    strict, counting = Stream(on="t"), Stream(on="t", late_rows="count")
    for stream in (strict, counting):
        stream.advance_left(left["t"][1].to_pydatetime())
    with pytest.raises(asofx.LateRowError) as raised:
        strict.push_left(left)
    assert (raised.value.side, raised.value.row) == ("left", 0)
    counting.push_left(left)
    counting.finish_left()
    stats = counting.stats()
    assert (stats.left.rows, stats.left.late, stats.left.finished) == (4, 1, True)
    assert stats.rights == [(0, 0, 0, 0, False)]
    assert stats.state_bytes > 0


def test_a_stream_that_met_its_limit_goes_on_with_a_higher_one():
    small, live = Stream(on="t", max_state_bytes=10), Stream(on="t")
    with pytest.raises(asofx.StateLimitError):
        restored(small).push_left(TRADES)
    live.__setstate__(small.save())
    small.set_max_state_bytes(2**20)
    for stream in (small, live):
        stream.push_left(TRADES)
        stream.push_right(QUOTES)
        assert len(rest_of(stream)) == 4
        assert stream.stats().rights[0].matched == 3


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("pushes", [1, 20])
def test_a_dictionary_that_recurs_is_held_and_counted_once(pushes, nested):
    def batch(number):
        """The last dictionary differs from the others in its last value alone."""
        names = [f"{i:1000}" for i in range(99)] + ["other" if number == 19 else "usual"]
        values = pa.DictionaryArray.from_arrays([99], names)
        values = pa.StructArray.from_arrays([values], ["name"]) if nested else values
        return pa.record_batch({"t": [number], "v": values})

    right = pa.Table.from_batches(map(batch, range(20)))
    stream = Stream(on="t", max_state_bytes=300_000)
    for first in range(0, 20, 20 // pushes):
        stream.push_right(right.slice(first, 20 // pushes))
    assert 2 * 99_000 < stream.stats().state_bytes < 3 * 99_000
    stream.push_left(right.select(["t"]))
    assert rest_of(restored(stream))["v"].to_pylist() == right["v"].to_pylist()


@pytest.mark.parametrize(("pushes", "rows"), [(300, 10), (30, 1100)])
@pytest.mark.parametrize("nested", [False, True])
def test_values_of_old_dictionaries_are_let_go(nested, pushes, rows):
    stream = Stream(on="t", by="g", ordered=True, max_state_bytes=rows * 2_000 + 300_000)
    for first in range(0, pushes * rows, rows):
        times = np.arange(first, first + rows)
        names = pa.array([None if t % 7 == 3 else f"{t:200}" for t in times]).dictionary_encode()
        values = pa.StructArray.from_arrays([names], ["name"]) if nested else names
        stream.push_right(pa.table({"t": times, "g": np.minimum(times, 4), "v": values}))
        stream.push_left(pa.table({"t": times[[-3, -2, -2]], "g": [2, 3, 4]}))
        expected = [f"{2:200}", None, names[-2].as_py()]
        found = stream.take()["v"].to_pylist()
        assert found == ([{"name": name} for name in expected] if nested else expected)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Stream(QUOTES, on="t"),
        lambda: Stream([], on="t"),
        lambda: Stream(Right(report=asofx.Report()), on="t"),
        lambda: Stream(on="t", late_rows="drop"),
        lambda: Stream(on="t", add="reason"),
        lambda: Stream(on="t").push_right(QUOTES, -1),
        lambda: Stream(on="t").finish_right(1),
    ],
)
def test_bad_options(misuse):
    with pytest.raises(asofx.OptionError):
        misuse()


def half_done(**options):
    stream = Stream(**{"on": "t", "by": "s"} | options)
    stream.push_left(TRADES)
    stream.push_right(QUOTES)
    return stream


def rest_of(stream):
    stream.finish()
    return stream.take()


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_a_copy_goes_on_by_itself(clone):
    stream = half_done()
    for each in (clone(stream), stream):
        assert_frame_equal(rest_of(each), asofx.join(TRADES, QUOTES, on="t", by="s"))


def test_a_live_stream_takes_only_the_state_of_its_like():
    live = Stream(on="t", by="s", threads=1)
    live.push_left(pa.table({"other": [1], "t": [1], "s": ["a"]}))
    before = live.save()
    for state, message in [
        (half_done(tolerance=1).__getstate__(), "tolerance='1', not None"),
        (half_done(ordered=True).__getstate__(), "ordered"),
        (half_done(columns=[]).__getstate__(), "columns"),
        (half_done(suffix="").__getstate__(), "suffix"),
        (Stream([Right(), Right()], on="t", by="s").save(), "right tables=2"),
        (asofx.AsofMerger("t").save(), "of a merger, not of a stream"),
        (before[:-1], "truncated"),
        ({"on": "t"}, "not an asofx checkpoint"),
    ]:
        with pytest.raises(asofx.CheckpointError, match=message):
            live.__setstate__(state)
    assert live.save() == before
    live.__setstate__(half_done().__getstate__())
    assert_frame_equal(rest_of(live), asofx.join(TRADES, QUOTES, on="t", by="s"))


def test_checkpoints_of_version_1_open():
    stream = Stream.restore((SAMPLES / "python-stream-1.bin").read_bytes())
    text = "string[pyarrow_numpy]" if pd.__version__.startswith("2.2.") else "str"
    left = TRADES.assign(s=pd.Categorical(TRADES["s"].astype(text)))
    left.index = KEYS["zoned"].as_unit("us").rename("at")
    assert_frame_equal(rest_of(stream), asofx.join(left, QUOTES, on="t", by="s"))
    stream = Stream.restore((SAMPLES / "stream-1.bin").read_bytes())
    assert pa.table(rest_of(stream))["bid_0"].to_pylist() == [3, 4]


def test_a_checkpoint_from_another_language_goes_on_with_frames():
    stream = Stream(Right(pa.table(QUOTES)), on="t", by="s")
    stream = Stream.restore(stream._core.save(b""))
    stream.push_left(TRADES)
    assert_frame_equal(rest_of(stream), asofx.join(TRADES, QUOTES, on="t", by="s"))


def test_rows_survive_an_interrupted_take(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    stream = half_done()
    with monkeypatch.context() as patch:
        patch.setattr(Stream, "_convert", interrupt)
        with pytest.raises(KeyboardInterrupt):
            rest_of(stream)
    with pytest.raises(asofx.Error, match="call it again"):
        stream.save()
    assert len(stream.take()) == len(TRADES)


def test_threads_take_turns():
    stream = Stream(on="t")
    stream.push_right(pa.table({"t": [0], "v": [7]}))
    stream.finish_right()

    def work(first):
        stream.push_left(pa.table({"t": np.arange(first, first + 1000)}))
        stream.save()
        return stream.take(1000)

    with ThreadPoolExecutor(4) as pool:
        taken = pa.concat_tables(pool.map(work, range(0, 100_000, 1000)))
    assert np.array_equal(np.sort(taken["t"]), np.arange(100_000))
    assert taken["v"].unique().to_pylist() == [7]


@pytest.mark.parametrize("offset", [None, ["1ms", "1s"]])
def test_added_columns_have_their_dtypes_before_any_key_has_come(offset):
    left, right = (
        frame.assign(t=pd.to_datetime(frame["t"], unit="s", utc=True)) for frame in (TRADES, QUOTES)
    )
    options = {"on": "t", "add": ["age", "right_row", "matched_on"], "offset": offset}
    stream = Stream(**options)
    stream.push_right(right[:0])
    parts = [stream.take()]
    stream.push_left(left[:0])
    parts.append(stream.take())
    stream.push_left(left)
    parts.append(stream.take())
    stream.push_right(right)
    stream.finish()
    assert_frame_equal(pd.concat([*parts, stream.take()]), asofx.join(left, right, **options))


@pytest.mark.parametrize(
    "kind",
    [
        pa.int32(),
        pa.uint64(),
        pa.float32(),
        pa.float64(),
        pa.date32(),
        pa.time32("s"),
        pa.duration("ns"),
        pa.timestamp("ns"),
        pa.timestamp("ms", "Europe/Oslo"),
    ],
    ids=str,
)
def test_arrow_scalars_are_watermarks_and_keys(kind):
    keys = pa.array([1, 2, 3], pa.int32() if kind.bit_width == 32 else pa.int64()).cast(kind)
    table = pa.table({"t": keys, "s": pa.array(["a", "b", None]).dictionary_encode()})
    stream = Stream(on="t")
    stream.push_left(table)
    stream.push_right(table)
    stream.advance(keys[2])
    assert stream.take()["t"].combine_chunks() == keys[:2]
    index = asofx.Index(table, on="t", by="s")
    assert [index.find(keys[2], entity) for entity in table["s"]] == [0, 1, 2]


def test_the_extreme_zoned_times_are_watermarks():
    stream = Stream(on="t")
    frame = pd.DataFrame({"t": pd.to_datetime([1], utc=True)})
    east, west = (datetime.timezone(datetime.timedelta(hours=hours)) for hours in (5, -5))
    stream.advance(datetime.datetime.min.replace(tzinfo=east))
    stream.push_left(frame)
    stream.push_right(frame)
    stream.advance(datetime.datetime.max.replace(tzinfo=west))
    assert len(stream.take()) == 1

"""`join` between every pair of libraries."""

import pickle
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import asofx

LEFT = {"t": [9, 1, 4], "g": ["a", "a", "b"], "v": [0.5, 1.5, 2.5]}
RIGHT = {"t": [7, 2, 3], "g": ["a", "a", "b"], "v": [2**53 + 1, 20, 30], "w": ["x", "y", None]}
JOINED = LEFT | {"v_right": [2**53 + 1, None, 30], "w": ["x", None, None], "age": [2, None, 1]}
KEYS = {"on": "t", "by": "g"}

KINDS = {
    "table": (pa.table, pa.Table),
    "chunked": (lambda d: pa.Table.from_batches(pa.table(d).to_batches(1)), pa.Table),
    "batch": (pa.record_batch, pa.RecordBatch),
    "reader": (lambda d: pa.table(d).to_reader(2), pa.RecordBatchReader),
    "polars": (pl.DataFrame, pl.DataFrame),
    "pandas": (pd.DataFrame, pd.DataFrame),
    "duckdb": (lambda d: duckdb.from_arrow(pa.table(d)), asofx.Table),
    "dict": (dict, asofx.Table),
}


@pytest.mark.parametrize("left_kind", KINDS)
@pytest.mark.parametrize("right_kind", KINDS)
def test_any_pair_of_kinds(left_kind, right_kind):
    (make_left, result_type), (make_right, _) = KINDS[left_kind], KINDS[right_kind]
    index = asofx.Index(make_right(RIGHT), **KEYS)
    for result in (
        asofx.join(make_left(LEFT), make_right(RIGHT), add="age", **KEYS),
        asofx.join(make_left(LEFT), index, add=["age"]),
    ):
        assert type(result) is result_type
        assert list(pa.table(result).to_pydict().items()) == list(JOINED.items())


@pytest.mark.parametrize("kind", KINDS)
def test_inner_join_of_chosen_columns(kind):
    make = KINDS[kind][0]
    result = asofx.join(
        make(LEFT), make(RIGHT), how="inner", columns=["w", "t", "g"], suffix="_r", **KEYS
    )
    expected = {"t": [9, 4], "g": ["a", "b"], "v": [0.5, 2.5]}
    expected |= {"w": ["x", None], "t_r": [7, 3], "g_r": ["a", "b"]}
    assert pa.table(result).select(range(6)).to_pydict() == expected
    assert len(pa.table(asofx.join(make(LEFT), make(RIGHT), on="t", columns=[])).columns) == 3


@pytest.mark.parametrize("kind", KINDS)
def test_errors_carry_their_place(kind):
    make = KINDS[kind][0]
    with pytest.raises(asofx.NullKeyError) as caught:
        asofx.join(
            make(LEFT | {"t": [1.0, 2.0, 3.0]}), make({"u": [1.0, None]}), left_on="t", right_on="u"
        )
    assert (caught.value.side, caught.value.column, caught.value.row) == ("right", "u", 1)
    with pytest.raises(asofx.ColumnError, match="absent"):
        asofx.join(make(LEFT), make(RIGHT), on="t", columns="absent")
    with pytest.raises(asofx.ColumnError, match="v_right"):
        asofx.join(make(LEFT | {"v_right": [1, 2, 3]}), make(RIGHT), on="t")


def test_refuses_what_is_no_table():
    with pytest.raises(asofx.TypeMismatchError, match=r"right side.*int is no table"):
        asofx.join(LEFT, [1, 2], on="t")
    with pytest.raises(asofx.OptionError, match="on="):
        asofx.Index(pa.table(RIGHT))


def test_a_failing_stream_gives_its_message():
    def batches():
        yield pa.record_batch(RIGHT)
        raise OSError("disk on fire")

    reader = pa.RecordBatchReader.from_batches(pa.table(RIGHT).schema, batches())
    with pytest.raises(asofx.Error, match="disk on fire"):
        asofx.join(LEFT, reader, on="t")


def test_result_stream_can_be_read_again_and_by_duckdb():
    joined = asofx.join(LEFT, RIGHT, **KEYS)
    assert (len(joined), joined.column_names) == (3, ["t", "g", "v", "v_right", "w"])
    assert duckdb.sql("select count(v_right) from joined").fetchall() == [(2,)]
    assert pl.DataFrame(joined)["w"].to_list() == JOINED["w"]


def addresses(column):
    return [chunk.buffers()[1].address for chunk in pa.chunked_array(column).chunks]


def test_left_columns_are_shared():
    table = pa.concat_tables([pa.table(LEFT)] * 2)
    assert addresses(asofx.join(table, RIGHT, **KEYS)["v"]) == addresses(table["v"])
    values = np.array(LEFT["v"])
    joined = pa.table(asofx.join(LEFT | {"v": values}, RIGHT, **KEYS))
    assert addresses(joined["v"]) == [values.ctypes.data]


def test_polars_frames_are_not_rechunked():
    left, right = (pl.concat([pl.DataFrame(side)] * 2, rechunk=False) for side in (LEFT, RIGHT))
    before = addresses(left["v"])
    assert addresses(asofx.join(left, right, **KEYS)["v"]) == before
    assert (left.n_chunks(), right.n_chunks()) == (2, 2)


def test_polars_keeps_its_types():
    right = pl.DataFrame(RIGHT).with_columns(
        enum=pl.col("g").cast(pl.Enum(["b", "a"])),
        category=pl.col("g").cast(pl.Categorical),
        nested=pl.struct("v", items=pl.concat_list("t", "t")),
        decimal=pl.col("t").cast(pl.Decimal(10, 2)),
        zoned=pl.col("t").cast(pl.Datetime("ms", "Asia/Tokyo")),
    )
    left = pl.DataFrame({"t": [7, 2], "objects": pl.Series([{1}, {2}], dtype=pl.Object)})
    joined = asofx.join(left, right, on="t")
    assert joined["objects"].to_list() == [{1}, {2}]
    assert joined.drop("objects").schema == right.schema
    assert joined.drop("objects").equals(right[:2])
    with pytest.raises(asofx.TypeMismatchError, match="right column 'objects'"):
        asofx.join(right, left, on="t")


def typed_frame():
    times = pd.to_datetime([1, 2, 3], unit="s")
    return pd.DataFrame(
        {
            "t": [7, 2, 3],
            0: np.array([1, 2, 3], "u2"),
            "bool": [True, False, True],
            "float32": np.array([1, 2, np.nan], "f4"),
            "nullable": pd.array([1, 2, None], "Int8"),
            "arrow": pd.array([1, 2, None], "int32[pyarrow]"),
            "naive": times,
            "zoned": times.tz_localize("Asia/Tokyo"),
            "period": times.to_period("D"),
            "category": pd.Categorical(["x", "y", "x"], ["y", "unused", "x"], ordered=True),
            "text": pd.array(["x", "y", None], "string"),
            "object": pd.Series([Decimal(1), Decimal(2), Decimal(3)], dtype=object),
        }
    )


@pytest.mark.parametrize("prepare", [lambda frame: frame, lambda frame: asofx.Index(frame, on="t")])
def test_pandas_keeps_its_index_labels_and_dtypes(prepare):
    right = typed_frame()
    left = pd.DataFrame({"t": [7, 2, 3, 0]}, index=pd.Index(["p", "q", "q", "r"], name="row"))
    complete = asofx.join(left[:3], prepare(right), on="t")
    pd.testing.assert_frame_equal(complete, right.set_axis(left.index[:3]))
    complete.iloc[0] = complete.iloc[1]  # Every column is writable.

    partial = asofx.join(left, prepare(right), on="t")
    pd.testing.assert_frame_equal(
        partial[:3], right.astype({0: "UInt16", "bool": "boolean"}).set_axis(left.index[:3])
    )
    assert partial.iloc[3, 1:].isna().all()
    inner = asofx.join(left[::-1], prepare(right), on="t", how="inner")
    assert inner.index.tolist() == ["q", "q", "p"]


def test_pandas_objects_and_index_levels():
    things = [{"a": 1}, [2], object()]
    left = pd.DataFrame(LEFT).assign(own=things).set_index("t")
    right = pd.DataFrame(RIGHT).assign(thing=things).set_index(["g", "t"])
    joined = asofx.join(left, right, **KEYS)
    assert joined.columns.tolist() == ["g", "v", "own", "v_right", "w", "thing"]
    assert (joined.index.tolist(), joined["own"].tolist()) == (LEFT["t"], things)
    assert joined["thing"].iloc[[0, 2]].tolist() == things[::2]
    with pytest.raises(asofx.TypeMismatchError, match="right column 'thing'"):
        asofx.join(LEFT, right, **KEYS)


@pytest.mark.parametrize("make", [dict, pd.DataFrame])
def test_index_ignores_later_changes_to_its_source(make):
    right = make({"t": np.array([1]), "x": np.array([2.0])})
    index = asofx.Index(right, on="t")
    (right.loc if make is pd.DataFrame else right["x"])[:] = 50
    assert pa.table(asofx.join({"t": [1]}, index))["x"].to_pylist() == [2.0]


@pytest.mark.parametrize("dtype", ["category", object, "string[python]", "string[pyarrow]"])
@pytest.mark.parametrize(
    "prepare", [lambda frame: frame, lambda frame: asofx.Index(frame, "t", "h")]
)
def test_pandas_entities_mix_and_can_be_attached(dtype, prepare):
    left = pd.DataFrame({"t": [5, 5, 5], "g": pd.Categorical(["b", None, "c"])})
    right = pd.DataFrame({"t": [1, 1, 1], "h": pd.Series([None, "a", "b"], dtype=dtype)})
    joined = asofx.join(left, prepare(right), on="t", left_by="g", right_by="h", add="right_row")
    assert joined["right_row"].tolist() == [2, 0, pd.NA]
    assert joined["h"].dtype == right["h"].dtype
    assert joined["h"].dropna().tolist() == ["b"]


@pytest.mark.parametrize("kind", ["table", "batch", "reader", "polars", "pandas", "duckdb"])
def test_empty_sides(kind):
    def make(columns, rows):
        table = pa.table(columns)[:rows]
        if kind == "batch":
            return pa.record_batch(columns)[:rows]
        return table.to_pandas() if kind == "pandas" else KINDS[kind][0](table)

    no_left = pa.table(asofx.join(make(LEFT, 0), make(RIGHT, 3), add="age", **KEYS))
    assert no_left.to_pydict() == {name: [] for name in JOINED}
    no_right = pa.table(asofx.join(make(LEFT, 3), make(RIGHT, 0), add="age", **KEYS))
    assert no_right.to_pydict() == {name: [None] * 3 for name in JOINED} | LEFT


@pytest.mark.parametrize(
    "values",
    [
        pa.array(["x"]).dictionary_encode(),
        pa.array([2**53 + 1]).dictionary_encode(),
        pa.array(pd.period_range("2020", periods=1, freq="M")),
        pa.array([True]),
        pa.array([2**64 - 1], pa.uint64()),
        pa.array([Decimal("1.5")]),
        pa.array([[2**53 + 1, None]]),
        pa.array([{"id": 2**53 + 1}]),
        pa.array([1], pa.date32()),
    ],
    ids=lambda values: str(values.type),
)
def test_arrow_values_reach_pandas_unchanged(values):
    joined = asofx.join(pd.DataFrame({"t": [0, 1]}), pa.table({"t": [1], "v": values}), on="t")
    assert pa.array(joined["v"]).to_pylist() == [None, *values.to_pylist()]
    assert isinstance(joined["v"].dtype, pd.PeriodDtype) == ("period" in str(values.type))


def test_names_may_come_in_any_sequence():
    right = pd.DataFrame(RIGHT)
    joined = asofx.join(LEFT, right, on=np.str_("t"), by=np.array(["g"]), columns=right.columns[3:])
    assert pa.table(joined).to_pydict() == LEFT | {"w": JOINED["w"]}


NOON = datetime(2024, 1, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "values",
    [
        [date(2024, 1, 1), NOON.replace(tzinfo=None)],
        [NOON.replace(tzinfo=None), NOON],
        [NOON, 5],
        ["a", b"b"],
    ],
)
def test_unlike_objects_are_never_forced_into_one_type(values):
    left = pd.DataFrame({"t": [1, 2]})
    right = left.assign(v=pd.Series(values, dtype=object))
    assert asofx.join(left, right, on="t")["v"].tolist() == values
    with pytest.raises(asofx.TypeMismatchError, match=r"right column 'v'.*they mix"):
        asofx.Index(right, on="t")
    alike = left.assign(v=pd.Series([values[0], None], dtype=object))
    assert asofx.join(left, asofx.Index(alike, on="t"))["v"][0] == values[0]


def test_an_index_of_a_table_pickles():
    right = pd.DataFrame({"t": [4, 1, 2], "s": pd.Categorical(list("aba")), "v": [7, 8, 9]})
    left = pd.DataFrame({"t": [3, 5], "s": ["a", "c"]})
    index = pickle.loads(pickle.dumps(asofx.Index(right, on="t", by="s")))
    pd.testing.assert_frame_equal(asofx.join(left, index), asofx.join(left, right, on="t", by="s"))
    with pytest.raises(TypeError, match="from a table"):
        pickle.dumps(asofx.Index([1, 2]))


def test_an_index_leaves_gaps_in_integer_intervals():
    right = pd.DataFrame({"t": [2], "v": pd.interval_range(0, 1), "bin": pd.cut([1], 2)})
    left = pd.DataFrame({"t": [1, 3]})
    joined = asofx.join(left, asofx.Index(right, on="t"))
    pd.testing.assert_frame_equal(joined, asofx.join(left, right, on="t"))

"""`window` from Python: kinds of table, types, errors, and the public data."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import public_data
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import asofx

LEFT = {"t": [4, 0, 9], "s": ["a", "a", "b"]}
RIGHT = {"t": [3, 2, 8, 4], "s": ["a", "a", "b", "a"], "v": [2, 1, 7, None], "w": [1, 3, 1, 5]}
AGG = {"v": ["count", "sum", "last", "weighted_mean(w)"], "w": "max"}


def run(left=LEFT, right=RIGHT, **options):
    return asofx.window(left, right, **{"on": "t", "before": 3, **options})


@pytest.mark.parametrize("make_left", [pa.table, pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize("make_right", [dict, pa.table, pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize("indexed", [False, True])
def test_the_result_has_the_lefts_kind(make_left, make_right, indexed):
    left, right, report = make_left(LEFT), make_right(RIGHT), asofx.Report()
    if indexed:
        right = asofx.Index(right, on="t", by="s")
    out = run(left, right, by="s", agg=AGG, row_range=True, report=report)
    assert type(out) is type(left)
    assert report.matched == 2
    assert pa.table(out).to_pydict() == LEFT | {
        "v_count": [2, 0, 1],
        "v_sum": [3, None, 7],
        "v_last": [2, None, 7],
        "v_weighted_mean_w": [1.25, None, 7],
        "w_max": [5, None, 1],
        "first_row": [1, None, 2],
        "last_row": [3, None, 2],
        "row_count": [3, 0, 1],
    }


def test_a_pandas_frame_keeps_its_index_and_the_rights_dtypes():
    times = pd.to_datetime([1, 2], unit="s", utc=True)
    left = pd.DataFrame({"t": times}, index=["x", "y"])
    right = pd.DataFrame(
        {
            "t": times,
            "c": pd.Categorical(["u", None], ["z", "u"]),
            "n": pd.array([1, None], "Int8"),
            "f": [np.nan, 2.0],
        }
    )
    agg = {"c": "last", "n": ["max", "mean"], "f": "mean", "t": "min"}
    out = run(left, right, before=datetime.timedelta(seconds=5), agg=agg)
    expected = left.assign(
        c_last=pd.Categorical(["u", "u"], ["z", "u"]),
        n_max=pd.array([1, 1], "Int8"),
        n_mean=1.0,
        f_mean=[np.nan, 2.0],
        t_min=times[[0, 0]],
    )
    pd.testing.assert_frame_equal(out, expected)


@pytest.mark.parametrize(
    "values",
    [
        pa.array([None, True, False, None]),
        pa.array([None, [1], [2, 3], None]),
        pa.array([None, {"x": 1}, {"x": 2}, None]),
        pa.array([None, 1, 2, None], pa.decimal128(9, 2)),
        pa.array([None, "a long string, out of line", "b", None], pa.string_view()),
        pa.DictionaryArray.from_arrays([0, 1, 2, None], [None, "a", "b"]),
        pa.RunEndEncodedArray.from_arrays([1, 2, 3, 4], [None, "a", "b", None]),
    ],
    ids=lambda values: str(values.type),
)
def test_first_and_last_skip_nulls_and_keep_any_type(values):
    right = pa.table({"t": [1, 2, 3, 4], "v": values})
    out = run(pa.table({"t": [4, 1]}), right, before="inf", agg={"v": ["first", "last", "count"]})
    assert out["v_first"].type == out["v_last"].type == values.type
    assert out["v_first"].to_pylist() == [values.to_pylist()[1], None]
    assert out["v_last"].to_pylist() == [values.to_pylist()[2], None]
    assert out["v_count"].to_pylist() == [2, 0]


def test_booleans_count_as_numbers_and_the_null_type_has_no_values():
    right = pa.table({"t": [1, 2, 3], "b": [True, None, False], "n": pa.nulls(3)})
    agg = {"b": ["sum", "mean", "min", "max"], "n": ["count", "sum", "min", "first"]}
    (row,) = run(pa.table({"t": [3]}), right, agg=agg).to_pylist()
    assert list(row.values()) == [3, 1, 0.5, False, True, 0, None, None, None]


def test_a_window_does_not_depend_on_other_entities_or_left_rows():
    random = np.random.default_rng(1)
    rows = 100_000
    right = pl.DataFrame(
        {"t": np.arange(rows), "s": random.integers(7, size=rows), "v": random.normal(size=rows)}
    )
    options = {"by": "s", "before": 20_000, "agg": {"v": ["sum", "std"]}}
    left = right.drop("v")
    chosen = (pl.col("s") == 5) & pl.col("t").is_between(70_000, 70_100)
    alone = run(left.filter(chosen), right.filter(s=5), **options)
    assert alone.height > 0
    assert run(left, right, **options).filter(chosen).equals(alone)


@pytest.mark.parametrize(
    ("options", "error", "fragment"),
    [
        ({"agg": {"v": "median"}}, asofx.OptionError, "median"),
        ({"agg": ["v"]}, asofx.OptionError, "maps columns"),
        ({"agg": {"x": "sum"}}, asofx.ColumnError, "x"),
        ({"agg": {"s": "sum"}}, asofx.TypeMismatchError, "no sum"),
        ({"agg": AGG, "closed": "none"}, asofx.OptionError, "closed"),
        ({"agg": AGG, "available_on": "t"}, TypeError, "available_on"),
        ({}, asofx.OptionError, "agg"),
    ],
)
def test_refusals(options, error, fragment):
    with pytest.raises(error, match=fragment):
        run(**options)


@pytest.mark.skipif(not public_data.SETS, reason=f"{public_data.DATA} is absent")
def test_public_data():
    sets = public_data.SETS
    cases = [
        (name, case) for name in sets for case in sets[name]["cases"] if case["op"] == "window"
    ]
    assert cases
    for name, case in cases:
        data = sets[name]
        left, right = (
            pq.read_table(path) if path.suffix == ".parquet" else pyarrow.csv.read_csv(path)
            for path in public_data.files(name)
        )
        column = case["params"]["column"]
        out = asofx.window(
            left,
            right.append_column("row", pa.array(np.arange(len(right)))),
            left_on=data["left_on"],
            right_on=data["right_on"],
            by=data["by"],
            null_keys="skip",
            before=case["params"]["window"],
            agg={column: "mean", "row": "sum"},
            row_range=True,
        )
        counts = out["row_count"].to_numpy()
        assert (np.count_nonzero(counts), counts.sum()) == (case["nonempty"], case["pairs"])
        assert out["row_sum"].drop_null().to_numpy().sum() == case["sum_right_index"]
        means = out[f"{column}_mean"].drop_null().to_numpy()
        assert means.sum() == pytest.approx(case["sum_of_means"], rel=1e-8)

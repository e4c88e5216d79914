"""`AsofMerger`: worked examples, refusals, column types and stored state."""

import datetime
import decimal
import gc
import pickle
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import asofx
from asofx import AsofMerger

HERE = Path(__file__).resolve().parent


def frame(t, v):
    return pd.DataFrame({"t": t, "v": v})


X = frame([10, 20, 30], [1, 2, 3])
EMPTY = X[:0]


def rows(merged):
    columns = [merged[name].tolist() for name in merged.columns[1:]]
    return [
        tuple(None if pd.isna(v) is True else v for v in row) for row in zip(*columns, strict=True)
    ]


def merge(merger, main, *frames, **options):
    return rows(merger.merge(np.array(main), df_groups=list(frames), **options))


def test_matching_and_windows():
    main = [5, 10, 20, 25, 99]
    assert merge(AsofMerger("t", n_dfs_per_group=1), main, X) == [
        (None,),
        (None,),
        (1,),
        (2,),
        (3,),
    ]
    merged = AsofMerger("t", allow_exact_matches=[True], n_prev=[2]).merge(main, df_groups=[X])
    assert list(merged) == ["t", "v_2", "v_1", "v_0"]
    assert merged["t"].tolist() == main
    assert merged.index.equals(pd.RangeIndex(5))
    assert rows(merged) == [
        (None, None, None),
        (None, None, 1),
        (None, 1, 2),
        (None, 1, 2),
        (1, 2, 3),
    ]


@pytest.mark.parametrize("fill", [pd.DataFrame({"v": [-2, -1]}), frame([99, 0], [-2.0, -1.0])])
def test_fill(fill):
    merger = AsofMerger("t", n_prev=[1], fill_values_init=[[fill]])
    merged = merger.merge(np.array([5, 15, 25]), df_groups=[X])
    assert rows(merged) == [(-2, -1), (-1, 1), (1, 2)]
    assert set(merged.dtypes) == {np.dtype("int64")}


def test_combinations():
    groups = (
        (pd.DataFrame({"t": [1, 4], "px": [10, 11]}), pd.DataFrame({"t": [2], "n": [7]})),
        (pd.DataFrame({"px": [50, 51], "t": [2, 6]}), pd.DataFrame({"t": [5], "n": [8]})),
    )
    prefixes = [["a_", "a_"], ["b_", "b_"], ["spare_", "spare_"]]
    merger = AsofMerger("t", prefixes=prefixes, allow_exact_matches=[True, True], n_prev=[1, 0])
    merged = merger.merge([4, 4, 6], df_groups=groups, combinations=[[0, 1], [1, 0], [1, 1]])
    assert list(merged) == ["t", "a_px_1", "a_px_0", "a_n", "b_px_1", "b_px_0", "b_n"]
    assert rows(merged) == [
        (10, 11, 7, None, 50, None),
        (None, 50, None, 10, 11, 7),
        (50, 51, 8) * 2,
    ]


@pytest.mark.parametrize(
    ("n_prev", "first", "chunk", "second", "expected"),
    [
        (2, [35], frame([40], [4]), [38, 45], [(1, 2, 3), (2, 3, 4)]),
        (2, [35], frame([30, 40], [3, 4]), [38, 45], [(1, 2, 3), (2, 3, 4)]),
        (0, [15], frame([40], [4]), [25, 45], [(2,), (4,)]),
        (0, [30], frame([40], [4]), [30], [(2,)]),
        (0, [5, 15], X, [5, 15], [(None,), (1,)]),
        (0, [5, 15, 99], X, [5, 15], [(None,), (1,)]),
        (0, [15], frame([20], [7]), [99], [(7,)]),
        (0, [], EMPTY, [15], [(1,)]),
        (1, [35], pd.DataFrame(), [35], [(2, 3)]),
        (1, [35], frame([], []), [35], [(2, 3)]),
    ],
)
def test_two_calls(n_prev, first, chunk, second, expected):
    merger = AsofMerger("t", n_prev=[n_prev])
    assert len(merge(merger, first, X)) == len(first)
    assert merge(merger, second, chunk) == expected


def test_names_and_order():
    data = pd.DataFrame({"p": [1.0], "q": [2], "t": [1], "s": np.float32([4]), "r": [3.0]})
    merger = AsofMerger("t", prefixes=["x_", "y_"], n_prev=[1, 0], n_prev_suffix_start=1)
    merged = merger.merge([2], df_groups=[data, X])
    assert " ".join(merged) == "t x_p_2 x_p_1 x_r_2 x_r_1 x_q_2 x_q_1 x_s_2 x_s_1 y_v"
    assert merged[["x_p_1", "x_q_1", "x_r_1", "x_s_1"]].iloc[0].tolist() == [1, 2, 3, 4]


def test_unused_groups_and_an_untyped_first_frame():
    merger = AsofMerger("t")
    nothing = frame([], [])
    assert rows(merger.merge([5], df_groups=[[nothing]] * 3, combinations=[2])) == [(None,)]
    merged = merger.merge([15], df_groups=[[nothing], [X], [X]], combinations=[1])
    assert_frame_equal(merged, frame([15], [1]))


def test_fill_takes_the_columns_type():
    def filled(value, data):
        merger = AsofMerger("t", fill_values_init=[[pd.DataFrame({"v": [value]})]])
        return merge(merger, [5, 15], frame([10], [data])) + merge(merger, [25], EMPTY)

    assert filled(np.nan, 2**53 + 1) == [(None,), (2**53 + 1,), (2**53 + 1,)]
    assert filled(0.0, 2**53 + 1) == [(0,), (2**53 + 1,), (2**53 + 1,)]
    assert filled(0, 1.75) == [(0,), (1.75,), (1.75,)]
    for value, data in [(0.5, 1), (2**53 + 1, 1.0), (300, np.int8(1)), ("1", 1), (2, True)]:
        with pytest.raises(asofx.TypeMismatchError, match="fill_values_init"):
            filled(value, data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_dfs_per_group": 2, "prefixes": [["a"]]}, "prefixes"),
        ({"n_dfs_per_group": 2, "allow_exact_matches": [True]}, "allow_exact_matches"),
        ({"allow_exact_matches": [True], "n_prev": [1, 1]}, "n_prev"),
        ({"allow_exact_matches": True}, "allow_exact_matches"),
        ({"n_prev": 1}, "n_prev"),
        ({"n_prev": []}, "n_prev"),
        ({"n_prev": [-1]}, "n_prev"),
        ({"n_prev": [10**6]}, "n_prev"),
        ({"prefixes": "a_"}, "prefixes"),
        ({"n_dfs_per_group": 0}, "n_dfs_per_group"),
        ({"fill_values_init": [[X]]}, "has 3 rows"),
        ({"n_dfs_per_group": 2, "fill_values_init": [[X[:1]]]}, "fill_values_init"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(asofx.OptionError, match=message):
        AsofMerger("t", **options)


@pytest.mark.parametrize(
    ("options", "groups", "combinations", "message"),
    [
        ({}, [[X]], [[0, 0]], "several result columns"),
        ({}, [X, X], None, "several result columns"),
        ({"prefixes": ["t"]}, [X.rename(columns={"v": ""})], None, "several result columns"),
        ({"prefixes": ["a"]}, [[X]], [[0, 0]], "prefixes has lists for 1"),
        ({"n_dfs_per_group": 2}, [X], None, "n_dfs_per_group"),
        ({"fill_values_init": [[X[:1]]] * 2}, [X], None, "fill_values_init has 2"),
        ({"fill_values_init": [[X[:1].assign(w=1)]]}, [X], None, '"w".*fill_values_init'),
        ({"fill_values_init": [[X[:1][["t"]]]]}, [X], None, '"v".*fill_values_init'),
    ],
)
def test_calls_that_contradict_the_options(options, groups, combinations, message):
    with pytest.raises(asofx.Error, match=message):
        AsofMerger("t", **options).merge([15], df_groups=groups, combinations=combinations)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"main": [45, 35]}, "row 1: the key is less"),
        ({"main": [35, None]}, "main is|float64"),
        ({"main": ["a", "b"]}, "main is"),
        ({"main": np.zeros((2, 2))}, "one dimension"),
        ({"combinations": None}, "without combinations"),
        ({"df_groups": [X, X]}, "without combinations"),
        ({"combinations": [[0], [-1]]}, "row 1: combinations names group -1"),
        ({"combinations": [[2], [0]]}, "row 0: combinations names group 2"),
        ({"combinations": [[0]]}, "each of the 2 keys"),
        ({"combinations": [[0.5], [0]]}, "must be integers"),
        ({"df_groups": [[X], [X, X]]}, "must have 1 frames"),
        ({"df_groups": [[X], [X.to_numpy()]]}, "pandas DataFrame"),
        ({"df_groups": [[X], [X[::-1]]]}, "is less.*group 1, frame 0"),
        ({"df_groups": [[X], [frame([40], [4.9])]]}, "float64.*group 1, frame 0"),
        ({"df_groups": [[X], [frame([40.0], [4])]]}, "float64.*group 1, frame 0"),
        ({"df_groups": [[X], [X[["t"]]]]}, '"v".*no such column'),
        ({"df_groups": [[X], [X[["v"]]]]}, '"t".*no such column'),
        ({"df_groups": [[X], [X.assign(w=0)]]}, '"w".*no such column'),
        ({"df_groups": [[X], [X[["t", "v", "v"]]]]}, "several columns"),
    ],
)
def test_a_refused_call_changes_nothing(is_first, change, message):
    call = {"main": [35, 45], "df_groups": [[X], [X]], "combinations": [[0], [1]]}
    merger = AsofMerger("t")
    if not is_first:
        merger.merge(**call)
    before = merger._conf
    with pytest.raises(asofx.Error, match=message):
        merger.merge(**call | change)
    assert merger._conf == before


def test_later_calls_keep_the_layout_and_need_only_held_rows():
    merger = AsofMerger("t", prefixes=[["a"], ["b"]])
    merger.merge([25], df_groups=[[X], [X]], combinations=[0])
    for groups, combinations, message in [
        ([[EMPTY]], [0], "the first call had 2"),
        ([[EMPTY]] * 2, [[0, 0]], "the first call had 1"),
        ([[frame([40], [4.9])]] * 2, [0], "float64"),
        ([[X], [EMPTY]], [1], "group 1, frame 0 that are no longer held"),
    ]:
        with pytest.raises(asofx.Error, match=message):
            merger.merge([15], df_groups=groups, combinations=combinations)
    assert rows(merger.merge([15], df_groups=[[X], [EMPTY]], combinations=[0])) == [(1,)]


@pytest.mark.parametrize(
    "keys", [[1.0, np.nan], np.array(["2020", "NaT"], "M8[s]"), np.array(["a", None], object)]
)
def test_missing_keys_are_refused(keys):
    with pytest.raises(asofx.NullKeyError, match=r"row 1.*in main"):
        merge(AsofMerger("t"), keys, frame(keys[:1], [1]))
    with pytest.raises(asofx.NullKeyError, match=r"row 1.*in group 0"):
        merge(AsofMerger("t"), keys[:1], frame(keys, [1, 2]))


def restored(merger):
    return AsofMerger.restore(merger.save())


def arrow(values, kind=None):
    return pd.arrays.ArrowExtensionArray(pa.array(values, kind))


TIMES = pd.date_range("2024-03-31", periods=4, freq="h")
WORDS = ["a", "a long text that no view holds inline", "b", "é"]
KEYS = {
    "int8": np.int8([-1, 2, 3, 4]),
    "uint64": np.uint64([1, 2, 2**63, 2**64 - 1]),
    "float32": np.float32([-np.inf, 0, 0.5, 1]),
    "nullable": pd.array([1, 2, 3, 4]),
    "naive": TIMES,
    "zoned": TIMES.tz_localize("UTC").tz_convert("Europe/Paris"),
    "duration": TIMES - TIMES[0],
    "inferred text": WORDS,
    "object": pd.Series(WORDS, dtype=object),
    "bytes": [word.encode() for word in WORDS],
    "arrow text": arrow(WORDS),
    "arrow date": arrow([datetime.date(2024, 1, day) for day in (1, 2, 3, 4)]),
    "categorical": pd.Categorical(WORDS),
}
VALUES = KEYS | {
    "bool": [True, False, True, True],
    "nan": [1.0, np.nan, 3.0, 4.0],
    "float16": np.float16([1, 2, 3, 4]),
    "complex": [1j, 2, 3, 4],
    "masked": pd.array([1, None, 3, 4]),
    "masked bool": pd.array([True, None, False, True]),
    "string": pd.array(["a", None, "c", "d"], "string[python]"),
    "anything": pd.Series([(1,), {"a": 1}, decimal.Decimal(3), "d"], dtype=object),
    "ordered": pd.Categorical(WORDS, WORDS[::-1], ordered=True),
    "scalars": pd.Series([datetime.date(2024, 1, 1), b"\xff", np.float32(1), pd.NA], dtype=object),
    "bins": pd.cut([1, 2, 3, 4], 2),
    "period": TIMES.to_period("h"),
    "interval": pd.interval_range(0, 4),
    "sparse": pd.arrays.SparseArray([1.0, np.nan, 3.0, 4.0]),
    "list": arrow([[1], None, [], [2, 3]]),
    "struct": arrow([{"a": word} for word in WORDS]),
    "dictionary": arrow(pa.array(WORDS).dictionary_encode()),
}


@pytest.mark.parametrize("name", KEYS)
def test_key_types(name):
    data = frame(KEYS[name], [1, 2, 3, 4])
    main = pd.Index(data["t"])
    merger = AsofMerger("t")
    assert rows(merger.merge(main[:3], df_groups=[data[:3]])) == [(None,), (1,), (2,)]
    merged = restored(merger).merge(data["t"][2:], df_groups=[data[3:]])
    assert rows(merged) == [(2,), (3,)]
    assert merged["t"].tolist() == main[2:].tolist()


def test_keys_compare_by_value():
    assert merge(AsofMerger("t"), ["aa", "c"], frame(["a", "b"], [1, 2])) == [(1,), (2,)]
    data = frame(np.array([999, 1000], "M8[ms]"), [1, 2])
    assert merge(AsofMerger("t"), np.array([1, 2], "M8[s]"), data) == [(1,), (2,)]


@pytest.mark.parametrize("filled", [False, True])
@pytest.mark.parametrize("name", VALUES)
def test_value_types(name, filled):
    data = frame([10, 20, 30, 40], VALUES[name])
    merger = restored(AsofMerger("t", fill_values_init=[[data[3:]]] if filled else None))
    first = merger.merge([5, 15], df_groups=[data[:3]])
    assert rows(first) == [rows(data)[3] if filled else (None,), rows(data)[0]]
    second = restored(merger).merge([15, 25, 35, 45], df_groups=[data[3:]])
    assert rows(second) == rows(data)
    assert second["v"].dtype == data["v"].dtype


def test_categories_may_differ_between_chunks():
    merger = AsofMerger("t", fill_values_init=[[pd.DataFrame({"v": ["none"]})]])
    assert merge(merger, [5], frame([10, 20], pd.Categorical(["a", "b"]))) == [("none",)]
    later = frame([30, 40], pd.Categorical(["a", "b"], ["b", "a", "c"]))
    assert merge(merger, [15, 25, 35, 45], later) == [("a",), ("b",), ("a",), ("b",)]


@pytest.mark.parametrize(
    "convert",
    [
        lambda text: text,
        lambda text: text.dictionary_encode(),
        lambda text: text.cast(pa.string_view()),
        lambda text: pa.StructArray.from_arrays([text.cast(pa.string_view())], ["a"]),
    ],
)
def test_held_rows_keep_no_frame_alive(convert):
    keys = np.arange(10_000)
    watched = weakref.ref(keys)
    gc.collect()
    before = pa.total_allocated_bytes()
    values = convert(pa.array([WORDS[1]] * len(keys)))
    expected = values[0].as_py()
    data = pd.DataFrame({"t": keys, "v": pd.arrays.ArrowExtensionArray(values)}, copy=False)
    merger = AsofMerger("t")
    merger.merge([10_000], df_groups=[data])
    del keys, values, data
    gc.collect()
    assert watched() is None
    assert pa.total_allocated_bytes() - before < 10_000
    merged = merger.merge([10_001], df_groups=[pd.DataFrame()])
    assert pa.array(merged["v"]).to_pylist() == [expected]


def test_a_result_is_its_holders_until_released():
    def address(merged):
        return merged["v"].to_numpy().ctypes.data

    main = np.full(300_000, 15)
    data = frame([10], [1.0])
    merger = AsofMerger("t")
    first = merger.merge(main, df_groups=[data], copy=False)
    main += 1
    second = merger.merge(main, df_groups=[data.assign(v=2.0)], copy=False)
    assert first.drop_duplicates().to_numpy().tolist() == [[15, 1]]
    assert address(second) != address(first)
    released = address(first)
    del first
    assert address(merger.merge(main, df_groups=[data], copy=False)) == released


@pytest.mark.parametrize("names", [["_conf"], ["_fill_values"], ["_conf", "_fill_values"]])
def test_bound_attributes_resume(names):
    old, new = AsofMerger("t", n_prev=[1]), AsofMerger("t", n_dfs_per_group=1, n_prev=[1])
    merge(old, [30], X)
    for name in names:
        setattr(new, name, pickle.loads(pickle.dumps(getattr(old, name))))
    assert merge(new, [30, 45], frame([40], [4])) == [(1, 2), (3, 4)]


def test_foreign_state_is_refused():
    merger = AsofMerger("t")
    merge(merger, [30], X)
    state = merger._conf
    for snapshot, message in [
        (AsofMerger("t", n_prev=[1])._conf, "n_prev"),
        (AsofMerger("u")._conf, "on='u'"),
        ({"on": "t"}, "not an asofx checkpoint"),
        (pickle.dumps(merger), "not an asofx checkpoint"),
        (state[:-1], "truncated"),
        (state[:-1] + b"x", "altered"),
    ]:
        with pytest.raises(asofx.CheckpointError, match=message):
            merger._conf = snapshot
    assert merger._conf == state == merger.save()


@pytest.mark.parametrize(
    ("note", "message"),
    [
        (b"", "saved from C"),
        (b"{", "damaged"),
        (b'["eval", "1"]', "damaged"),
        (b'["list","t",["list"],["list"]]', "damaged"),
        (b'["list","t",["list"],["list",["dict","v",["objects",1]]]]', "does not have 3 rows"),
    ],
)
def test_a_bad_note_under_a_right_checksum_is_refused(note, message):
    merger = AsofMerger("t")
    merge(merger, [30], X)
    outline, _ = asofx._core.Merger.restore(merger.save())
    with pytest.raises(asofx.CheckpointError, match=message):
        AsofMerger.restore(outline.save(note))


def test_objects_without_a_plain_form_are_unpickled_only_on_request():
    merger = AsofMerger("t")
    merge(merger, [30], frame([10], [Path("a")]))
    with pytest.raises(asofx.CheckpointError, match="allow_pickle=True"):
        AsofMerger.restore(merger.save())
    allowed = AsofMerger.restore(merger.save(), allow_pickle=True)
    for resumed in (allowed, pickle.loads(pickle.dumps(merger))):
        assert merge(resumed, [40], pd.DataFrame()) == [(Path("a"),)]


def test_a_checkpoint_of_version_1_opens():
    stored = (HERE.parent / "checkpoint" / "samples" / "python-merger-1.bin").read_bytes()
    merged = AsofMerger.restore(stored).merge(
        np.array([35, 35], "M8[s]"), df_groups=[[pd.DataFrame()]] * 2, combinations=[0, 1]
    )
    assert list(merged) == ["t", "x_v_1", "x_v_0", "x_o_1", "x_o_0"]
    assert rows(merged) == [(2, 3, "b", "c"), (-1, 1, "z", "a")]


@pytest.mark.parametrize("seed", range(10))
def test_chunks_agree_with_pandas(seed):
    random = np.random.default_rng(seed)
    exact = bool(seed % 2)
    main = np.sort(random.integers(0, 60, 50))
    chosen = random.integers(0, 3, len(main))
    values = {"v": lambda data: random.random(30), "o": lambda data: data["v"].astype(object)}
    frames = [
        pd.DataFrame({"t": np.sort(random.integers(0, 60, 30))}).assign(**values) for _ in "abc"
    ]
    right = pd.concat(data.assign(g=group) for group, data in enumerate(frames))
    expected = pd.merge_asof(
        pd.DataFrame({"t": main, "g": chosen}),
        right.sort_values("t", kind="stable"),
        on="t",
        by="g",
        allow_exact_matches=exact,
    )
    merger = AsofMerger("t", allow_exact_matches=[exact])
    parts = []
    for low in range(0, 60, 12):
        here = (main >= low) & (main < low + 12)
        groups = [[data[data["t"].between(low, low + 11)]] for data in frames]
        parts.append(merger.merge(main[here], df_groups=groups, combinations=chosen[here]))
        merger = restored(merger)
    assert_frame_equal(pd.concat(parts, ignore_index=True), expected.drop(columns="g"))


def test_another_librarys_frame_is_refused_by_its_full_name():
    with pytest.raises(asofx.TypeMismatchError, match=r"is a pyarrow\.Table; pass a pandas"):
        asofx.AsofMerger("t").merge([1], df_groups=[pa.table({"t": [1]})])


@pytest.mark.parametrize("dtype", ["int64", "Int64", "str", "category", object])
@pytest.mark.parametrize("key", [int, "{:05}".format])
def test_a_large_frame_is_walked_by_small_calls(dtype, key):
    data = frame([key(row) for row in range(5000)], pd.Series(range(5000)).astype(dtype))
    expected = data["v"].tolist()
    merger = AsofMerger("t")
    merger.merge(np.array([key(0)]), df_groups=[data])
    data.loc[:, "v"] = expected[0]
    for row in range(100, 5000, 100):
        assert merge(merger, [key(row)], pd.DataFrame()) == [(expected[row - 1],)]
        if row % 1500 == 0:
            merger = pickle.loads(pickle.dumps(merger))

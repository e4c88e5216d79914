"""Each type, with unmatched rows, reads back from each format or is refused by name."""

from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

PAIR = pa.list_(pa.int32(), 2)
PAIRS = pa.array([[1, 2], [3, None]], PAIR)
SMALL_CODES = pa.dictionary(pa.int8(), pa.string())
IN_MEMORY_AND_STREAMED = pytest.mark.parametrize("limit", ["1GiB", "1"])


def coded(values):
    return pa.DictionaryArray.from_arrays([0, 1], values)


EVERYWHERE = {
    "null": pa.nulls(2),
    "uint64": pa.array([1, 2**64 - 1], pa.uint64()),
    "seconds": pa.array([1, 2], pa.timestamp("s", "Europe/Paris")),
    "decimal": pa.array([Decimal("1.5"), Decimal(2)], pa.decimal256(50, 2)),
    "view": pa.array(["x" * 20, ""], pa.string_view()),
    "pairs": PAIRS,
    "pairs_in_pairs": pa.array([[[1, 2]], [None]], pa.list_(PAIR, 1)),
    "pairs_in_list": pa.array([[[1, 2], None], []], pa.large_list(PAIR)),
    "pairs_in_map": pa.array([[("a", None), ("b", [1, 2])], []], pa.map_(pa.string(), PAIR)),
    "required": pa.array([{"a": [1, 2]}] * 2, pa.struct([pa.field("a", PAIR, nullable=False)])),
    "tensor": pa.ExtensionArray.from_storage(pa.fixed_shape_tensor(pa.int32(), [2]), PAIRS),
    "list_view": pa.array([[1], [2, 3]], pa.list_view(pa.int8())),
    "coded_duration": coded(pa.array([1500, 2], pa.duration("ms"))),
    "coded_view": coded(pa.array(["a", "b"], pa.string_view())),
    "coded_in_struct": pa.StructArray.from_arrays([coded(pa.array([1, 2], "duration[s]"))], ["d"]),
    "codes_in_list": pa.array([["a"], ["b"]], pa.list_(SMALL_CODES)),
}
NOT_IN_PARQUET = {
    "interval": pa.array([(1, 2, 3)] * 2, pa.month_day_nano_interval()),
    "empty_struct": pa.array([{}, {}], pa.struct([])),
    "empty_lists": pa.array([[], []], pa.list_(pa.int32(), 0)),
    "runs": pc.run_end_encode(pa.array([1, 2])),
    "union": pa.UnionArray.from_sparse(pa.array([0, 0], pa.int8()), [pa.array([1, 2])]),
}
ONLY_IN_STREAMS = {
    "coded_null": coded(pa.array(["a", None])),
    "coded_list": coded(pa.array([[1], [2]])),
}


def as_right(columns):
    table = pa.table({"t": [1, 2], **columns})
    with pa.ipc.new_file("right.arrow", table.schema) as writer:
        writer.write_table(table)
    return Path("right.arrow")


def read(path):
    if path.endswith(".parquet"):
        return pq.read_table(path)
    opener = pa.ipc.open_stream if path.endswith(".arrows") else pa.ipc.open_file
    return opener(Path(path).read_bytes()).read_all()


@IN_MEMORY_AND_STREAMED
@pytest.mark.parametrize(
    ("output", "columns"),
    [
        ("out.parquet", EVERYWHERE),
        ("out.arrow", EVERYWHERE | NOT_IN_PARQUET),
        ("out.arrows", EVERYWHERE | NOT_IN_PARQUET | ONLY_IN_STREAMS),
    ],
)
def test_unmatched_rows_read_back(asofx, output, columns, limit):
    flags = ["--on", "t", "--memory-limit", limit, "-o", output]
    asofx.text({"t": [0, 1, 2]}, as_right(columns), *flags)
    expected = {name: [None, *values.to_pylist()] for name, values in columns.items()}
    assert read(output).drop_columns("t").to_pydict() == expected


@pytest.mark.parametrize(
    ("output", "name"),
    [("out.parquet", name) for name in NOT_IN_PARQUET | ONLY_IN_STREAMS]
    + [("out.arrow", name) for name in ONLY_IN_STREAMS],
)
def test_what_a_format_cannot_hold_is_refused_by_name(asofx, output, name):
    right = as_right({"fine": [1, 2], name: (NOT_IN_PARQUET | ONLY_IN_STREAMS)[name]})
    assert f'column "{name}"' in asofx.error({"t": [0, 1, 2]}, right, "--on", "t", "-o", output)
    assert not Path(output).exists()


def test_fixed_lists_without_nulls_keep_their_type(asofx):
    left = pa.table({"t": [0, 1], "kept": PAIRS})
    out = asofx.table(left, as_right({"loosened": PAIRS}), "--on", "t")
    assert out.schema.types == [pa.int64(), PAIR, pa.list_(pa.int32())]


def test_dictionaries_are_spelled_as_their_values(asofx):
    right = as_right({name: EVERYWHERE[name] for name in ("coded_duration", "coded_view")})
    assert asofx.text("t\n0\n1\n", right, "--on", "t").splitlines()[1:] == ["0,,", "1,1.5,a"]


@IN_MEMORY_AND_STREAMED
@pytest.mark.parametrize("output", ["out.parquet", "out.arrow"])
def test_the_categories_of_many_files_outgrow_their_codes(asofx, output, limit):
    Path("parts").mkdir()
    for start in 0, 100:
        keys = range(start, start + 100)
        part = pa.table({"t": keys, "v": pa.array(map(str, keys), SMALL_CODES)})
        pq.write_table(part, f"parts/{start}.parquet")
    asofx.text(Path("parts"), Path("parts"), "--on", "t", "--memory-limit", limit, "-o", output)
    out = read(output).to_pydict()
    assert out["v"] == out["v_right"] == [str(key) for key in range(200)]


def test_ordered_categories_may_differ_between_files(asofx):
    Path("parts").mkdir()
    for key, name in enumerate("ab"):
        part = {"t": [key], "v": pa.DictionaryArray.from_arrays([0], [name], ordered=True)}
        pq.write_table(pa.table(part), f"parts/{key}.parquet")
    flags = ["--on", "t", "--memory-limit", "1KiB", "-o", "out.arrow"]
    asofx.text({"t": [0] + [1] * 99}, Path("parts"), *flags)
    assert read("out.arrow")["v"].to_pylist() == ["a"] + ["b"] * 99


def test_parquet_refuses_a_repeated_name(asofx):
    message = asofx.error("t,x,x\n1,2,3\n", "t\n", "--on", "t", "-o", "out.parquet")
    assert 'several columns are named "x"' in message

"""Folders and globs as inputs."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ON = ("--on", "t")
DATA = Path("data")


def put(files):
    for name, content in files.items():
        path = DATA / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        else:
            pq.write_table(pa.table(content), path)


def test_files_come_in_natural_order_without_markers(asofx):
    put({f"{name}.csv": f"t,f\n1,{name}\n" for name in ["p-10", "p-2", "p-9/b", "p-9/a", "p-011"]})
    put(dict.fromkeys(["_SUCCESS", ".p-2.csv.crc", "p.crc", "_temporary/0/p.csv"], "junk"))
    put({"p-3.csv": "", "p-4.csv": "t,f\n"})
    assert asofx.column("f", DATA, "t\n", *ON) == ["p-2", "p-9/a", "p-9/b", "p-10", "p-011"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("data/*.csv", ["a"]),
        ("data/*/*.csv", ["x/b", "y/d"]),
        ("data/**/*.csv", ["a", "x/b", "x/z/c", "y/d"]),
        ("d*a/**/[bc].csv", ["x/b", "x/z/c"]),
        ("data/?", ["x/b", "x/z/c", "y/d"]),
        ("data/*/./_*.csv", ["y/_e"]),
    ],
)
def test_globs(asofx, pattern, expected):
    put({f"{name}.csv": f"t,f\n1,{name}\n" for name in ["a", "x/b", "x/z/c", "y/d", "y/_e"]})
    put({"notes.md": "no table"})
    (DATA / "x/z/up").symlink_to("..")
    assert asofx.column("f", Path(pattern), "t\n", *ON) == expected


def test_a_name_that_exists_is_no_glob(asofx):
    put({"[1]/a.csv": "t\n1\n", "1/a.csv": "t\n2\n"})
    for path in "data/[1]/a.csv", "data/[1]/*.csv":
        assert asofx.column("t", Path(path), "t\n", *ON) == ["1"]


@pytest.mark.parametrize(
    "words", ["audit --format json", "explain --row 0", "window --before 5 --agg v:sum"]
)
def test_each_subcommand_takes_a_folder(asofx, words):
    put({"1.csv": "t,v\n1,10\n", "2.csv": "t,v\n2,20\n"})
    verb, *flags = words.split()
    left, whole = asofx.save("left", "t\n3\n"), asofx.save("right", "t,v\n1,10\n2,20\n")
    expected = asofx.run(verb, left, whole, *ON, *flags, "-q")
    assert (expected.returncode, expected.stderr) == (0, b"")
    assert asofx.run(verb, left, DATA, *ON, *flags).stdout == expected.stdout


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([5, 6], [1, 4], "bbaa"),
        ([5, 6], [1, 5], "aabb"),  # Another order would change which 5 is the last.
        ([3, 6], [1, 4], "aabb"),
    ],
)
def test_parquet_files_go_by_their_keys_where_that_changes_no_match(asofx, a, b, expected):
    put({f"{name}.parquet": {"t": t, "f": [name] * 2} for name, t in [("a", a), ("b", b)]})
    put({"ab.parquet": pa.schema({"t": pa.int64(), "f": pa.string()}).empty_table()})
    assert "".join(asofx.column("f", DATA, "t\n", *ON)) == expected


def test_folder_names_are_columns(asofx):
    put(
        {
            "day=2024-01-31/id=7203/venue=a%2Fb/0.parquet": {"t": [1], "v": [10]},
            "day=2024-02-01/id=6758/venue=__HIVE_DEFAULT_PARTITION__/0.parquet": {
                "t": [2],
                "v": [20],
            },
        }
    )
    for ids in [7203, 6758], ["7203", "6758"]:
        assert asofx.table({"t": [5, 5], "id": ids}, DATA, *ON, "--by", "id").to_pydict() == {
            "t": [5, 5],
            "id": ids,
            "v": [10, 20],
            "day": [date(2024, 1, 31), date(2024, 2, 1)],
            "venue": ["a/b", None],
        }
    out = asofx.text("day\n2024-01-31\n", DATA, "--on", "day", "--columns", "id")
    assert out == "day,id\n2024-01-31,7203\n"


def test_columns_go_by_name_and_types_widen(asofx):
    put(
        {
            "1.parquet": {"t": pa.array([1], pa.int32()), "v": [None], "s": ["a"]},
            "2.parquet": {"s": pa.array(["b"]).dictionary_encode(), "v": [0.5], "t": [2**40]},
        }
    )
    expected = {"t": [1, 2**40], "v": [None, 0.5], "s": ["a", "b"]}
    assert asofx.table(DATA, "t\n", *ON).to_pydict() == expected


def test_csv_files_are_read_as_one(asofx):
    put({"1.csv": "t,v\n01/02/2024,1\n", "2.csv": "Title\nv,T\n2.5,13/02/2024\n"})
    expected = {"t": [date(2024, 2, 1), date(2024, 2, 13)], "v": [1, 2.5]}
    assert asofx.table(DATA, "t\n", *ON).to_pydict() == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"_SUCCESS": ""}, "data: right side: the folder has no files"),
        ({"_delta_log/0.json": "", "1": {"t": [1]}}, "_delta_log tells which"),
        ({"1": "t,v\n", "2": "t\n"}, 'data/2: right side: cannot read the file: its column "v"'),
        ({"1": "t\n", "2": "t,v\n"}, 'column "v" is not in data/1'),
        ({"1": "t\n", "2": {"t": [1]}}, "but data/1 is CSV"),
        ({"1": {"t": [1]}, "2.parquet": ""}, "data/2.parquet: right side"),
        ({"1": {"t": [1], "v": [1]}, "2": {"t": [2], "v": ["a"]}}, '"v" is string, but int64'),
        ({"1": {"t": [1], "v": [0.5]}, "2": {"t": [2], "v": [Decimal(1)]}}, '"v" is decimal'),
        ({"1": {"t": [1], "v": [2**53 + 1]}, "2": {"t": [2], "v": [0.5]}}, "does not fit double"),
        ({"k=1/a": "t\n", "b": "t\n"}, 'data/b must lie in one folder that gives the column "k"'),
        ({"1": "t\n1\n2\n", "2": "t\n3\nx\n"}, 'data/2: right column "t", row 1: "x"'),
        ({"1": {"t": [1, 2]}, "2": {"t": [3, None]}}, 'data/2: right column "t", row 1: the key'),
    ],
)
def test_refusals_name_the_file(asofx, files, message):
    put(files)
    assert message in asofx.error("t\n1\n", DATA, *ON)


def test_columns_that_are_not_read_may_differ(asofx):
    put({"1.csv": "t,v,x\n1,a,1\n", "2.csv": "t,y,v\n2,1,b\n"})
    assert asofx.column("v", "t\n1\n2\n", DATA, *ON, "--columns", "v") == ["a", "b"]


def test_the_output_is_never_read_nor_an_input_lost(asofx):
    put({"1.csv": "t\n1\n"})
    asofx.text(DATA, "t\n", *ON, "-o", "data/out.csv")
    for name in "data/out.csv", "data/1.csv":
        assert "both one of its files and the output" in asofx.error(DATA, "t\n", *ON, "-o", name)
        assert Path(name).read_text() == "t\n1\n"


def test_globs_that_go_wrong(asofx):
    assert "no file matches" in asofx.error(Path("*.absent"), "t\n", *ON)
    assert "put a glob in quotes" in asofx.error("t\n", "t\n", "third.csv", *ON, status=2)

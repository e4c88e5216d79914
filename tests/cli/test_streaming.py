"""Streamed joins give what joins in memory give. A low --memory-limit makes small batches."""

import gzip
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

SMALL = ("--memory-limit", "16KiB")
ROWS = 600
ON = ("--on", "t")


def read(path):
    if path.endswith(".parquet"):
        table = pq.read_table(path)
    elif path.endswith(".arrow"):
        table = pa.ipc.open_file(pa.py_buffer(Path(path).read_bytes())).read_all()
    else:
        return Path(path).read_bytes()
    return table.schema, table.schema.metadata, table.to_pylist()


def same(asofx, left, right, *flags, outputs=("out.csv", "out.parquet")):
    """Compare both ways, and return the last result."""
    for output in outputs:
        results = []
        for limit in (), SMALL:
            done = asofx.join(left, right, *flags, *limit, "-o", output)
            assert done.returncode == 0, done.stderr
            assert (b"(streamed)" in done.stderr) == bool(limit), done.stderr
            counts = re.findall(rb"matched .* right rows", done.stderr)
            results.append((read(output), counts))
        assert results[1] == results[0]
    return results[0][0]


def ticks(seed, rows):
    random = np.random.default_rng(seed)
    names = random.choice(["a", "b", "c", "d"], rows).tolist()
    columns = {
        "t": np.sort(random.integers(0, 1000, rows)),
        "s": names,
        "v": pa.array(random.random(rows), mask=random.random(rows) < 0.2),
        "label": pa.array([f"{i // 50}{name}" for i, name in enumerate(names)]).dictionary_encode(),
        "list": [[i] * (i % 3) for i in range(rows)],
    }
    return pa.table(columns, metadata={"seed": str(seed)})


def lines(header, *columns):
    return "".join(
        f"{';'.join(map(str, row))}\n" for row in [header.split(), *zip(*columns, strict=True)]
    )


def ending(cell, last, rows=ROWS):
    return [cell] * (rows - 1) + [last]


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--by s --add right_row,age,matched_on",
        "--by s --direction forward --columns v,label",
        "--by s --direction nearest --tolerance 2 --how inner --threads 1",
        "--by s --n-prev 2 --skip-nulls v",
        "--offset -5,40 --no-allow-exact-matches",
        "--by s --with right.parquet --by label --prefix r_",
    ],
)
def test_options(asofx, flags):
    pq.write_table(ticks(2, 2 * ROWS), "right.parquet", row_group_size=170)
    outputs = "out.parquet", "out.arrow"
    same(asofx, ticks(1, ROWS), Path("right.parquet"), *ON, *flags.split(), outputs=outputs)


@pytest.mark.parametrize(
    "name", ["r.arrow", "r.arrows", "r.arrows.zst", "r.parquet.gz", "r.csv.gz"]
)
def test_formats(asofx, name):
    asofx.text(ticks(2, ROWS).drop_columns("list"), "t\n", *ON, "-o", name)
    same(asofx, {"t": range(0, 1000, 3)}, Path(name), *ON, "--columns", "label,v")


def test_versions_stream_in_the_order_of_their_availability(asofx):
    seen = np.arange(ROWS)
    right = {"t": seen - seen % 7 * 3, "seen": seen, "rev": seen % 5}
    flags = *ON, "--available-on", "seen", "--revision", "rev", "--known-at", "known"
    same(asofx, {"t": seen, "known": seen + 4}, right, *flags)
    assert "row 1" in asofx.error(
        {"t": seen, "known": seen}, right, *flags, "--require-sorted", *SMALL
    )


DAYS = [f"0{1 + i // 200}/01/2024" for i in range(ROWS)]
LATE = {
    "decimals in the key": lines("t", [*range(ROWS), "700.5"]),
    "decimals": lines("t x", range(ROWS), ending(1, "2,5")),
    "decimals, then text": lines("t x", range(ROWS), [1] * 300 + ending("2,5", "a", 300)),
    "a leading zero": lines("t x", range(ROWS), ending(1, "007")),
    "unsigned, after a negative": lines("t x", range(ROWS), [-1, *ending(1, 2**63, ROWS - 1)]),
    "a first value": lines("t x", range(ROWS), ending("", 1)),
    "a mark in doubt": lines("t x", range(ROWS), ending(1, "1,234")),
    "a mark settled": lines("t x", range(ROWS), ending("1,234", "1,5")),
    "nanoseconds": lines("t x", range(ROWS), ending("10:00:00", "10:00:00.000000001")),
    "a day in doubt": lines("t x", range(ROWS), ending("01/01/2024", "01/02/2024")),
    "booleans": lines("t x", range(ROWS), ending("true", "1")),
    "a cell without a name": lines("t", range(ROWS)).replace("\n", ";\n") + "700;a\n",
    "quotes": lines("t x", range(ROWS), ['"a\r\n""é"";"', "1.50", '""'] * 200),
    "marks and empty rows": lines("x t", ["\ufeffa"] * ROWS, range(ROWS)).replace(
        "\n", "\r\n;\r\n"
    ),
}


@pytest.mark.parametrize("way", LATE)
def test_a_late_cell_decides_for_all(asofx, way):
    plain = {"t": range(0, 800, 2)}
    same(asofx, LATE[way], plain, *ON)
    same(asofx, plain, LATE[way], *ON, outputs=["out.parquet"])


def test_the_last_date_tells_day_from_month(asofx):
    left, right = lines("t", [*DAYS, "13/01/2024"]), "t,v\n2024-01-02,a\n2024-01-20,b\n"
    assert same(asofx, left, right, *ON)[2][-2]["v"] == "a"
    undecided = lines("t", DAYS), right, *ON
    assert 'row 200: "02/01/2024" may have the day' in asofx.error(*undecided, *SMALL)


@pytest.mark.parametrize(
    ("left", "right", "flags"),
    [
        (ending("a", "b "), ending("a", "b")[::-1], []),
        (ending("a", " a"), ending("a ", "a"), ["--entity-spaces", "drop"]),
        (ending("a", "a "), {"t": range(ROWS), "s": ending("a", "a ")}, []),
        (ending("a", "e\u0301"), ending("a", "\u00e9")[::-1], []),
        (ending("a", "\u00e9"), {"t": range(ROWS), "s": ending("a", "e\u0301")}, []),
        (ending("", "7"), {"t": range(ROWS), "s": ending(None, 7)}, []),
    ],
)
def test_late_entities(asofx, left, right, flags):
    if isinstance(right, list):
        right = lines("t s", range(ROWS), right)
    flags = [*ON, "--by", "s", "--add", "right_row", *flags]
    assert (
        same(asofx, lines("t s", range(ROWS), left), right, *flags)[2][-1]["right_row"] is not None
    )


def test_another_encoding(asofx):
    left = lines("t x", range(40_000), ["𝄞é"] * 40_000).encode("utf-16")
    done = asofx.join(left, "t\n", *ON, "--left-encoding", "utf-16", "--memory-limit", "100001")
    assert b"streamed" in done.stderr
    assert done.stdout.decode() == left.decode("utf-16").replace(";", ",")


@pytest.mark.parametrize(
    "right",
    [
        lines("t s", [*range(ROWS - 1), "soon"], ["a"] * ROWS),
        lines("t s", range(ROWS), ending("a", "a ")),
        lines("t s", range(ROWS), ending("a", '"a')),
        lines("t s", range(ROWS), ending("a", "a;b")),
    ],
    ids=["no number", "spaces", "quote", "ragged"],
)
def test_a_late_fault_has_the_same_message_and_leaves_no_output(asofx, right):
    join = lines("t s", range(ROWS), ["a"] * ROWS), right, *ON, "--by", "s"
    message = asofx.error(*join)
    assert asofx.error(*join, *SMALL) == message
    assert asofx.error(*join, *SMALL, "-o", "out.parquet") == message
    assert sorted(path.name for path in Path().iterdir()) == ["left.csv", "right.csv"]


def test_pipes_in_and_out(asofx):
    right, flags = LATE["decimals"], (*ON, "--format", "arrows")
    left = lines("t", [*range(ROWS), "700.5"])
    done = asofx.join(Path("-"), right, *flags, *SMALL, input=gzip.compress(left.encode()))
    assert b"streamed" in done.stderr
    assert pa.ipc.open_stream(done.stdout).read_all() == asofx.table(left, right, *ON)


@pytest.mark.parametrize("empty", ["t,v\n", pa.schema({"t": pa.int64()}).empty_table()])
def test_an_input_without_rows(asofx, empty):
    same(asofx, {"t": range(ROWS)}, empty, *ON)
    same(asofx, empty, {"t": range(ROWS)}, *ON)


@pytest.mark.parametrize("output", [[], ["-o", "out.csv"]])
def test_disorder_that_does_not_fit_is_refused_with_its_row(asofx, output):
    Path("data").mkdir()
    Path("data/1.csv").write_text(lines("t", range(ROWS)))
    Path("data/2.csv").write_text(lines("t", [700, 701, 3]))
    message = asofx.error({"t": [1, 4]}, Path("data"), *ON, *SMALL, *output)
    assert 'data/2.csv: right column "t", row 2: ' in message
    assert "16 KiB of --memory-limit; sort the input" in message
    assert not Path("out.csv").exists()


def test_disorder_that_fits_is_joined_in_memory(asofx):
    rows = 7_000_000  # Enough to be tried as a stream, which has written much when it fails.
    times = np.append(np.arange(rows), 0)
    with pa.ipc.new_file("many.arrow", pa.schema({"t": pa.int64()})) as writer:
        writer.write_table(pa.table({"t": times}))
    left = {"t": np.arange(0, rows, 7)}
    out = asofx.table(left, Path("many.arrow"), *ON, "--add", "right_row")
    assert np.array_equal(out["right_row"], [rows, *left["t"][1:]])


def test_what_cannot_stream_says_why(asofx):
    files = asofx.save("left", {"t": range(ROWS)}), asofx.save("right", {"t": range(ROWS)})
    assert "rule out streaming" in asofx.error(*files, *ON, *SMALL, "--add", "reason", status=2)
    done = asofx.run("audit", *files, *ON, *SMALL)
    assert (done.returncode, b"--memory-limit" in done.stderr) == (1, True)


def test_an_endless_wait_names_the_tolerance(asofx):
    rows = 500_000
    right = {"t": np.arange(rows), "s": np.zeros(rows, int)}
    flags = *ON, "--by", "s", "--direction", "forward", "--memory-limit", "8MiB"
    left = {"t": np.arange(rows), "s": np.append(1, np.zeros(rows - 1, int))}
    assert "bound the wait with --tolerance" in asofx.error(left, right, *flags)
    assert asofx.table(left, right, *flags, "--tolerance", "10").num_rows == rows

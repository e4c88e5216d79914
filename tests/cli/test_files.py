"""Formats in and out, and the safety of the output file."""

import bz2
import gzip
import os
import resource
import signal
import subprocess
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LEFT = "t,a\n1,x\n3,y\n"
RIGHT = "t,b\n2,z\n"
JOINED = "t,a,b\n1,x,\n3,y,z\n"
LONG = "t\n" + "1\n" * 100_000


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "a.arrows", "a.tsv", "a.csv.gz", "a.zst"])
def test_each_output_reads_back_by_its_content(asofx, name):
    asofx.text(LEFT, RIGHT, "--on", "t", "-o", name)
    assert Path(name).read_text(errors="replace") != JOINED
    assert asofx.text(Path(name).rename("unnamed"), "t\n", "--on", "t") == JOINED


@pytest.mark.parametrize("level", [1, 9])
def test_bzip2_of_any_level(asofx, level):
    assert asofx.text(bz2.compress(LEFT.encode(), level), RIGHT, "--on", "t") == JOINED


def test_pipes_in_and_out(asofx):
    piped = gzip.compress(LEFT.encode())
    done = asofx.join(Path("-"), RIGHT, "--on", "t", "--format", "arrows", input=piped)
    assert pa.ipc.open_stream(done.stdout).read_all()["b"].to_pylist() == [None, "z"]


@pytest.mark.parametrize("output", ["out.parquet", "out.arrow"])
def test_row_groups_keep_their_types(asofx, output):
    right = pa.table(
        {
            "nested": [
                {"p": 1, "q": [1]},
                {"p": 2, "q": []},
                {"p": 3, "q": None},
                None,
            ],
            "t": [1, 2, 3, 4],
            "name": pa.array(["a", "b", "c", "a"], pa.large_string()),
            "label": pa.array(["w", "x", "y", "z"]).dictionary_encode(),
        }
    )
    pq.write_table(right, "groups.parquet", row_group_size=2)
    left = {"t": [9, 9, 9, 1], "s": ["c", "b", "a", "a"]}
    flags = ["--on", "t", "--left-by", "s", "--right-by", "name", "-o", output]
    asofx.text(left, Path("groups.parquet"), *flags)
    out = pq.read_table(output) if "parquet" in output else pa.ipc.open_file(output).read_all()
    expected = pq.read_table("groups.parquet").drop_columns("t").take([2, 1, 3, 0])
    assert out.schema.types == [pa.int64(), pa.string(), *expected.schema.types]
    assert out.drop_columns(["t", "s"]).to_pylist() == expected.to_pylist()
    assert asofx.column(
        "label", left, Path("groups.parquet"), *flags[:-2], "--columns", "label"
    ) == ["y", "x", "z", "w"]


def test_csv_cells_keep_their_text(asofx):
    left = 't,id,x\n1.50,007,"a,""b""\nc"\n2e0,NA,""\n'
    right = "u,id,y\n01,007,1.10\n01,7,NA\n+2,NA, 1e3\n"
    out = asofx.text(left, right, "--left-on", "t", "--right-on", "u", "--by", "id")
    assert out == 't,id,x,u,y\n1.50,007,"a,""b""\nc",01,1.10\n2e0,NA,"",+2, 1e3\n'


def test_typed_values_in_csv(asofx):
    times = pa.array([1500, 90_000], pa.timestamp("ms"))
    right = {
        "t": pa.array([2], pa.timestamp("s")),
        "day": [date(2024, 1, 31)],
        "x": [0.1],
    }
    assert asofx.text(
        {"t": times}, right, "--on", "t", "--direction", "nearest", "--add", "age"
    ) == (
        "t,day,x,age\n"
        "1970-01-01 00:00:01.500,2024-01-31,0.1,-0.5\n"
        "1970-01-01 00:01:30.000,2024-01-31,0.1,88\n"
    )
    assert 'column "v" is list' in asofx.error(LEFT, {"t": [1], "v": [[1]]}, "--on", "t")


def test_csv_gets_types_that_lose_nothing(asofx):
    noon = datetime(2024, 1, 31, 12, tzinfo=UTC)
    typed = {
        "count": (["-1", "NA"], [-1, None]),
        "unsigned": (["18446744073709551615", "1"], [2**64 - 1, 1]),
        "late": (["1", "10.357019999999999"], [1.0, 10.357019999999999]),
        "flag": (["TRUE", "false"], [True, False]),
        "day": (["2024-01-31", ""], [noon.date(), None]),
        "at": (
            ["2024-01-31T12:00Z", "2024-01-31 12:00+01:00"],
            [noon, noon - timedelta(hours=1)],
        ),
    }
    kept = {
        "zip": ["01234", "98765"],
        "phone": ["+4912345", "+331234"],
        "long_id": ["123456789012345678901234", "1"],
        "id_among_decimals": ["9007199254740993", "0.5"],
        "digits": ["0.12345678901234567890123", "1"],
        "country": ["NA", "DE"],
        "doubtful": ["01/02/2024", "03/04/2024"],
    }
    cells = {"t": ["1", "2"]} | {name: pair[0] for name, pair in typed.items()} | kept
    left = "\n".join(",".join(row) for row in [cells, *zip(*cells.values(), strict=True)])
    out = asofx.table(left, "t\n", "--on", "t").to_pydict()
    assert out == {"t": [1, 2]} | {name: pair[1] for name, pair in typed.items()} | kept


@pytest.mark.parametrize("name", ["cut.parquet", "cut.arrow", "cut.csv.gz"])
def test_a_truncated_file_is_refused(asofx, name):
    asofx.text(LONG, RIGHT, "--on", "t", "-o", name)
    os.truncate(name, Path(name).stat().st_size // 2)
    assert f"{name}: left side: cannot read" in asofx.error(Path(name), RIGHT, "--on", "t")


def test_the_output_may_be_an_input_behind_a_link(asofx):
    left = asofx.save("left", {"t": [1, 3]})
    left.chmod(0o640)
    Path("link.parquet").symlink_to(left)
    asofx.text(left, RIGHT, "--on", "t", "-o", "link.parquet")
    assert pq.read_table(left).to_pydict() == {"t": [1, 3], "b": [None, "z"]}
    assert left.stat().st_mode & 0o777 == 0o640


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file a foreign group")
@pytest.mark.parametrize(("groups", "access"), [("7", (7, 0o660)), ("8", (0, 0o600))])
def test_no_other_group_may_read_a_replaced_file(asofx, groups, access):
    old = asofx.save("left", LEFT)
    os.chown(old, 7, 7)
    old.chmod(0o660)
    as_a_user = ["setpriv", "--bounding-set=-chown", "--inh-caps=-chown", "--groups", groups]
    join = [asofx.program, "join", old, asofx.save("right", RIGHT), "--on", "t", "-o", old]
    subprocess.run([*as_a_user, *join], check=True)
    assert (old.stat().st_gid, old.stat().st_mode & 0o777) == access


@pytest.fixture
def old_output(asofx):
    """A file that must come through the test unchanged, and alone in its folder."""
    path = Path("out/old").resolve()
    path.parent.mkdir()
    path.write_text("old")
    yield path
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "old"


def test_a_failed_join_keeps_the_old_file(asofx, old_output):
    assert "row 0" in asofx.error("t\nsoon\n", RIGHT, "--on", "t", "-o", old_output)


@pytest.mark.parametrize("form", ["csv", "parquet", "arrow"])
def test_a_failed_write_is_noticed(asofx, old_output, form):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    flags = ["--on", "t", "--format", form]
    done = asofx.join(LONG, RIGHT, *flags, "-o", old_output, preexec_fn=limit)
    assert (done.returncode, b"too large" in done.stderr) == (1, True)
    with Path("/dev/full").open("wb") as full:
        done = asofx.join(LEFT, RIGHT, *flags, stdout=full)
    assert (done.returncode, b"No space left" in done.stderr) == (1, True)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_an_interruption_leaves_nothing(asofx, old_output, stop):
    os.mkfifo("slow")
    command = [asofx.program, "join", "slow", "slow", "--on", "t", "-o", old_output]
    with (
        subprocess.Popen(["env", "--default-signal", *command]) as process,
        Path("slow").open("wb"),
    ):
        assert len(list(old_output.parent.iterdir())) == 2
        process.send_signal(stop)
        assert process.wait(10) == -stop


def test_a_closed_pipe_is_no_success(asofx):
    reader, writer = os.pipe()
    os.close(reader)
    done = asofx.join(LEFT, RIGHT, "--on", "t", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_bad_destinations_are_refused_before_reading(asofx):
    absent = Path("absent.csv")
    assert "--format" in asofx.error(absent, absent, "--on", "t", "-o", "out.xlsx")
    assert "cannot write no/out.csv" in asofx.error(absent, absent, "--on", "t", "-o", "no/out.csv")

"""Every feature through every interface: processor time on one thread, over that of C++.

The command's time includes its start, and reading and writing Arrow files.
"""

import argparse
import ctypes
import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

import asofx

KEYS: dict[str, Any] = {"on": "t", "by": "symbol"}
# Each feature's verb and options. interfaces/ has the verbs for C and C++.
FEATURES: dict[str, tuple[str, dict[str, Any]]] = {
    "match": ("match", {}),
    "join": ("join", KEYS),
    "reasons": ("join", KEYS | {"tolerance": "1s", "add": ["reason", "age"]}),
    "two clocks": ("join", KEYS | {"available_on": "seen"}),
    "n_prev": ("join", KEYS | {"n_prev": 2, "columns": ["bid"]}),
    "offsets": ("join", KEYS | {"offset": ["-1s", "1s", "5s"], "columns": ["bid"]}),
    "two tables": ("tables", KEYS),
    "Index": ("index", KEYS),
    "Index join": ("index_join", KEYS),
    "find x1000": ("find", KEYS),
    "audit": ("audit", KEYS),
    "window": ("window", KEYS | {"before": "5s", "agg": ["bid:mean", "size:sum"]}),
    "AsofMerger": ("merger", {}),
    "Stream": ("stream", KEYS),
    "checkpoint": ("checkpoint", KEYS),
    "carry": ("carry", KEYS),
}
SIZES = {"small": (1_000, 5_000, 20), "large": (1_000_000, 4_000_000, 1_000)}  # And symbols.
LIBRARIES: dict[str, Callable[[Any], Any]] = {
    "PyArrow": pa.table,
    "Polars": pl.from_arrow,
    "pandas": pa.Table.to_pandas,
}
INTERFACES = ["C++", "C", *LIBRARIES, "command"]
LOOK_UPS = 1000  # As kLookUps.
BATCH_ROWS = 4096  # Of a stream's right side, at most.
LEAST_SECONDS = 0.005  # Of one sample.

# Makes a call so many times. It gives a number on which all interfaces must agree.
Run = Callable[[int], int]


def generate(size: str, seed: int) -> tuple[Any, Any]:
    """Return trades and quotes, about a thousand quotes a second, with text for symbols."""
    left_rows, right_rows, symbols = SIZES[size]
    random = np.random.default_rng(seed)
    names = pa.array([f"S{number}" for number in range(symbols)])

    def table(rows: int, *values: str) -> Any:
        ticks = 1_700_000_000_000_000 + np.sort(random.integers(0, right_rows * 1000, rows))
        times = pa.timestamp("us", "UTC")
        columns = {
            "t": pa.array(ticks, times),
            "symbol": names.take(random.integers(0, symbols, rows)),
            "seen": pa.array(ticks + random.integers(0, 50_000, rows), times),
            "bid": random.random(rows),
            "size": random.integers(1, 100, rows),
        }
        return pa.table({name: columns[name] for name in ("t", "symbol", *values)})

    trades = table(left_rows, "bid").rename_columns(["t", "symbol", "price"])
    return trades, table(right_rows, "seen", "bid", "size")


def settings(options: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the options as text, a list's name once for each value."""
    for name, value in options.items():
        yield from ((name, str(each)) for each in (value if isinstance(value, list) else [value]))


def count_pieces(right: Any) -> int:
    """Return how many batches of each side a stream gets."""
    return -(-len(right) // BATCH_ROWS)


def cells(table: Any) -> int:
    """Return the rows times the columns."""
    return int(table.shape[0] * table.shape[1])


def in_python(verb: str, options: dict[str, Any], left: Any, right: Any) -> Callable[[], int]:
    """Return the call. What a user would do once, such as preparing an index, is done here."""

    def values(column: Any, rows: Any) -> list[Any]:
        whole = pa.chunked_array(column)
        return [whole[row].as_py() for row in rows]

    match verb:
        case "match":
            keys, symbols = (left["t"], right["t"]), (left["symbol"], right["symbol"])
            return lambda: int(asofx.match(*keys, *symbols, **options)[-1])
        case "join":
            return lambda: cells(asofx.join(left, right, **options))
        case "tables":
            rights = [right, asofx.Right(right, prefix="other_")]
            return lambda: cells(asofx.join(left, rights, **options))
        case "index":
            return lambda: len(asofx.Index(right, **options))
        case "index_join":
            index = asofx.Index(right, **options)
            return lambda: cells(asofx.join(left, index, threads=1))
        case "find":
            index, rows = asofx.Index(right, **options), np.arange(LOOK_UPS) * len(left) // LOOK_UPS
            wanted = list(zip(values(left["t"], rows), values(left["symbol"], rows), strict=True))
            return lambda: sum(index.find(*each) is not None for each in wanted)
        case "audit":
            return lambda: int(asofx.audit(left, right, **options).to_dict()["reasons"]["matched"])
        case "window":
            own = options | {"agg": dict(each.split(":") for each in options["agg"])}
            return lambda: cells(asofx.window(left, right, **own))
        case "merger":
            main = left["t"]
            return lambda: cells(asofx.AsofMerger("t").merge(main, df_groups=[right], **options))
        case "stream":
            count = count_pieces(right)
            lefts, batches = (
                [side[a:b] for a, b in pairwise(at * len(side) // count for at in range(count + 1))]
                for side in (left, right)
            )
            return lambda: stream_through(lefts, batches, options)
        case "checkpoint":
            stream = asofx.Stream(**options)
            stream.push_left(left)
            stream.push_right(right)
            return lambda: asofx.Stream.restore(stream.save()).stats().rights[0].held
    (last,) = values(right["t"], [len(right) - 1])
    return lambda: len(asofx.carry(right, last, **options))


def stream_through(lefts: list[Any], rights: list[Any], options: dict[str, Any]) -> int:
    """Take after each pair of batches."""
    stream = asofx.Stream(ordered=True, **options)
    taken = 0
    for left, right in zip(lefts, rights, strict=True):
        stream.push_left(left)
        stream.push_right(right)
        taken += cells(stream.take())
    stream.finish()
    return taken + cells(stream.take())


class Interfaces:
    """One pair of tables, as each interface takes them."""

    def __init__(self, build: Path, folder: Path, tables: tuple[Any, Any]) -> None:
        self._build, self._folder, self._tables = build, folder, tables
        self._frames = {name: list(map(convert, tables)) for name, convert in LIBRARIES.items()}
        for name, table in zip(("left", "right"), tables, strict=True):
            with pa.ipc.new_file(folder / name, table.schema) as writer:
                writer.write_table(table)

    def prepare(self, interface: str, feature: str, cleanup: ExitStack) -> Run | None:
        """Return None where the interface lacks the feature."""
        verb, options = FEATURES[feature]
        options = options | {"threads": 1}
        if interface == "command":
            return self._command(verb, options)
        if interface not in LIBRARIES:
            return self._compiled(verb, options, cleanup, in_c=interface == "C")
        if verb == "merger" and interface != "pandas":
            return None
        call = in_python(verb, options, *self._frames[interface])
        return lambda times: [call() for _ in range(times)][-1]

    def _compiled(self, verb: str, options: Any, cleanup: ExitStack, *, in_c: bool) -> Run:
        library = np.ctypeslib.load_library("libasofx_interfaces", self._build / "bench")
        library.asofx_bench_prepare.restype = ctypes.c_void_p
        library.asofx_bench_run.restype = ctypes.c_int64
        texts = [text.encode() for pair in settings(options) for text in pair]
        pairs = (ctypes.c_char_p * (len(texts) + 2))(*texts)
        streams = [(ctypes.c_void_p * 5)() for _ in self._tables]  # Of an ArrowArrayStream's size.
        for table, stream in zip(self._tables, streams, strict=True):
            table.to_reader()._export_to_c(ctypes.addressof(stream))
        pieces = ctypes.c_int64(count_pieces(self._tables[1]) if verb == "stream" else 0)
        call = library.asofx_bench_prepare(verb.encode(), in_c, pairs, *streams, pieces)
        if not call:
            raise SystemExit(1)
        # The call borrows the texts, so they stay until it is freed.
        cleanup.callback(lambda _: library.asofx_bench_free(ctypes.c_void_p(call)), pairs)
        return lambda times: library.asofx_bench_run(ctypes.c_void_p(call), ctypes.c_int64(times))

    def _command(self, verb: str, options: Any) -> Run | None:
        if verb not in {"join", "tables", "window", "audit"}:
            return None
        out = self._folder / ("out.json" if verb == "audit" else "out.arrow")
        words = [str(self._build / "cli/asofx"), "join" if verb == "tables" else verb]
        words += ["left", "right", "-o", out.name, "--quiet"]
        words += [f"--{name.replace('_', '-')}={value}" for name, value in settings(options)]
        words += ["--with", "right", "--prefix", "other_"] if verb == "tables" else []

        def run(times: int) -> int:
            for _ in range(times):
                subprocess.run(words, cwd=self._folder, check=True)
            if verb == "audit":
                return int(json.loads(out.read_text())["reasons"]["matched"])
            with pa.memory_map(str(out)) as file:
                return cells(pa.ipc.open_file(file).read_all())

        return run


def children_time() -> float:
    """Return the processor time of the commands that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(run: Run, clock: Callable[[], float], repeats: int) -> tuple[int, float]:
    """Return the answer and the least seconds of a call."""

    def sample(times: int) -> tuple[int, float]:
        start = clock()
        return run(times), (clock() - start) / times

    answer, first = sample(1)
    times = max(int(LEAST_SECONDS / max(first, 1e-6)), 1)
    return answer, min(sample(times)[1] for _ in range(repeats))


def row(interfaces: Interfaces, feature: str, repeats: int) -> list[str]:
    """Return the time of C++ and the others' ratios, once the answers agree."""
    answers, seconds = {}, {}
    for name in INTERFACES:
        with ExitStack() as cleanup:
            if run := interfaces.prepare(name, feature, cleanup):
                clock = children_time if name == "command" else time.process_time
                answers[name], seconds[name] = measure(run, clock, repeats)
    if len(set(answers.values())) > 1 or answers["C++"] < 0:
        raise SystemExit(f"the answers for {feature} differ: {answers}")
    base = seconds["C++"]
    ratios = [f"{seconds[name] / base:.2f}" if name in seconds else "" for name in INTERFACES[1:]]
    return [f"{base * 1e3:.3f}", *ratios]


def main() -> None:
    """Print a table for each size."""
    parser = argparse.ArgumentParser("./run bench interfaces", description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--seed", type=int, default=41)
    parser.add_argument("--repeats", type=int, default=5)
    flags = parser.parse_args()
    build = Path(os.environ["ASOFX_BUILD"]).resolve()
    for size in flags.sizes:
        title = "{:,} x {:,}".format(*SIZES[size])
        print("\n|", " | ".join([title, "C++, ms", *INTERFACES[1:]]), "|")
        print("|---|" + "--:|" * len(INTERFACES))
        with tempfile.TemporaryDirectory() as folder:
            interfaces = Interfaces(build, Path(folder), generate(size, flags.seed))
            for feature in flags.features:
                print(
                    "|",
                    " | ".join([feature, *row(interfaces, feature, flags.repeats)]),
                    "|",
                    flush=True,
                )


if __name__ == "__main__":
    main()

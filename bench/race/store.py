"""Times a store and a loop beside plain PyArrow doing the nearest thing."""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import asofx

Work = Callable[[Path], object]


@asofx.toplevel
class Name:
    name: str


def write_durably(frame: pd.DataFrame, path: Path, group_rows: int) -> None:
    with path.open("wb") as file:
        pq.write_table(pa.Table.from_pandas(frame), file, group_rows)
        file.flush()
        os.fsync(file.fileno())


def contests(folder: Path, rows: int, group_rows: int) -> dict[str, tuple[Work, Work]]:
    """Our work and PyArrow's, each given an empty folder."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "t": np.cumsum(random.integers(1, 1000, rows)).astype("M8[us]"),
            "symbol": pd.Index([f"S{n}" for n in range(500)])[random.integers(0, 500, rows)],
            "price": random.random(rows),
            "size": random.integers(1, 1000, rows),
        }
    )
    store, key, plain = asofx.Store(folder, Name), Name("in"), folder / "plain.parquet"
    grown, last = store[Name("grown")], frame[-1:]
    for dataset in (store[key], grown):
        dataset.write(frame, ordered_on="t", row_group_target_size=group_rows)
    write_durably(frame, plain, group_rows)

    def loop(out: Path) -> None:
        for item in asofx.StatefulLoop(out / "state").iterate(store.iter_intersections([key])):
            with item as chunk:
                asofx.Dataset(out / "copy", "t").write(chunk[key])

    def plain_loop(out: Path) -> None:
        source = pq.ParquetFile(plain)
        with (out / "copy").open("wb") as file:
            with pq.ParquetWriter(file, source.schema_arrow) as writer:
                for group in range(source.num_row_groups):
                    writer.write(pa.Table.from_pandas(source.read_row_group(group).to_pandas()))
            file.flush()
            os.fsync(file.fileno())

    return {
        "write": (
            lambda out: asofx.Dataset(out / "x", "t").write(
                frame, row_group_target_size=group_rows
            ),
            lambda out: write_durably(frame, out / "x", group_rows),
        ),
        "append one row": (
            lambda _: grown.write(last),
            lambda out: write_durably(last, out / "x", 1),
        ),
        "read": (lambda _: store[key].to_pandas(), lambda _: pq.read_table(plain).to_pandas()),
        "copy in a loop": (loop, plain_loop),
    }


def best_milliseconds(work: Work, folder: Path, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        folder.mkdir()
        began = time.perf_counter()
        work(folder)
        times.append(time.perf_counter() - began)
        shutil.rmtree(folder)
    return min(times) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench store", description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 5_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(f"{'rows':>10}  {'':16}{'asofx ms':>10}{'PyArrow ms':>12}")
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for title, pair in contests(folder, rows, min(max(rows // 10, 1), 2**18)).items():
                ours, plain = (
                    best_milliseconds(w, folder / "out", arguments.repeats) for w in pair
                )
                print(f"{rows:>10}  {title:16}{ours:>10.1f}{plain:>12.1f}")


if __name__ == "__main__":
    main()

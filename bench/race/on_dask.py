"""`asofx.dask.join` against Dask's `merge_asof`, on a local cluster of two processes."""

import argparse
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import dask.dataframe as dd
import pandas as pd
from dask.distributed import Client, LocalCluster, wait

import asofx

from .catalog import TICKS
from .generate import generate
from .shape import KEY

CASES = {"ticks": 1, "indexed": 1, "shuffled": 0.25, "small": 0.001}  # Shares of its rows.
LOOPBACK: dict[str, Any] = {
    "n_workers": 2,
    "threads_per_worker": 1,
    "silence_logs": logging.ERROR,
    "host": "127.0.0.1",
    "dashboard_address": None,
    # The scheduler answers HTTP even without a dashboard, by default on a fixed port.
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}
Run = Callable[[], Any]


def spread(client: Any, frame: pd.DataFrame, partitions: int) -> Any:
    """Put the frame in the workers' memory, in partitions of equal length."""
    ends = [len(frame) * at // partitions for at in range(partitions + 1)]
    parts = [frame.iloc[begin:end] for begin, end in pairwise(ends)]
    workers = sorted(client.nthreads())
    futures = [
        client.scatter(part, workers=[workers[at * len(workers) // partitions]], hash=False)
        for at, part in enumerate(parts)
    ]
    divisions = None
    if frame.index.name == KEY and frame.index.is_monotonic_increasing:
        divisions = (*(part.index[0] for part in parts), frame.index[-1])
    spread = dd.from_delayed(futures, frame[:0], divisions, verify_meta=False).persist()
    wait(spread)
    return spread


def least_seconds(run: Run, repeats: int) -> float:
    """Return the best time from the call until the result is in the workers' memory."""
    samples = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = run().persist()
        wait(result)
        samples.append(time.perf_counter() - start)
        del result
        time.sleep(0.1)  # Until the workers have dropped it, Dask could reuse its own result.
    return min(samples)


def in_key_order(result: pd.DataFrame) -> pd.DataFrame:
    rows = result.reset_index(drop=result.index.name != KEY)
    return rows.sort_values(KEY, ignore_index=True).sort_index(axis=1)


def race(client: Any, name: str, scale: float, partitions: int, repeats: int) -> str:
    """Check both answers against the local join, then time them."""
    scale *= CASES[name]
    order: Any = "shuffled" if name == "shuffled" else "time"
    shape = replace(
        TICKS,
        left_rows=max(int(TICKS.left_rows * scale), partitions),
        right_rows=max(int(TICKS.right_rows * scale), partitions),
        left_order=order,
        right_order=order,
    )
    frames = [table.to_pandas() for table in generate(shape, 0)]
    if name == "indexed":
        frames = [frame.set_index(KEY) for frame in frames]
    expected = in_key_order(asofx.join(*frames, on=KEY, by="entity"))
    left, right = (spread(client, frame, partitions) for frame in frames)
    del frames

    def with_asofx() -> Any:
        return asofx.dask.join(left, right, on=KEY, by="entity")

    def with_dask() -> Any:
        if name in {"ticks", "small"}:
            return dd.merge_asof(left, right, on=KEY, by="entity")
        sides = (left, right) if name == "indexed" else (left.set_index(KEY), right.set_index(KEY))
        return dd.merge_asof(*sides, left_index=True, right_index=True, by="entity")

    for run in (with_asofx, with_dask):
        if not in_key_order(run().compute()).equals(expected):
            raise SystemExit(f"{name}: {run.__name__} differs from the local join")
    ours, theirs = least_seconds(with_asofx, repeats), least_seconds(with_dask, repeats)
    return (
        f"{name} ({shape.left_rows:,} x {shape.right_rows:,}): asofx {ours * 1e3:.0f} ms, "
        f"Dask {theirs * 1e3:.0f} ms: {theirs / ours:.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser("./run bench dask", description=__doc__)
    parser.add_argument(
        "--cases",
        nargs="+",
        choices=CASES,
        default=list(CASES),
        help="in time order; the same with known divisions; a quarter in no order; a thousandth",
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows")
    parser.add_argument("--partitions", type=int, default=8, help="of each side")
    parser.add_argument("--repeats", type=int, default=3)
    flags = parser.parse_args()
    with LocalCluster(**LOOPBACK) as cluster, Client(cluster) as client:
        for name in flags.cases:
            print(race(client, name, flags.scale, flags.partitions, flags.repeats), flush=True)


if __name__ == "__main__":
    main()

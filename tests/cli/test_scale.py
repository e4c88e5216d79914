"""A join far larger than its memory. It takes 2 GB of disk, and runs if ASOFX_TEST_SCALE is 20."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

RIGHT_ROWS = 200_000_000
LEFT_ROWS = 20_000_000
FILE_ROWS = 10_000_000
GROUP_ROWS = 1_000_000
SYMBOLS = pa.array([f"SYM{i}" for i in range(5000)])

# A child's peak starts at its parent's size, so a small parent stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def quotes(rows):
    prices = {
        name: (rows % 1000 + i).astype(float) for i, name in enumerate(["ask", "low", "high"])
    }
    symbols = SYMBOLS.take(rows % len(SYMBOLS))
    return pa.table({"t": 10 * rows, "symbol": symbols, "bid": rows.astype(float), **prices})


def symbol_of_trade(rows):
    return rows * 7919 % len(SYMBOLS)


def trades(rows):
    return pa.table({"t": 100 * rows + 5, "symbol": SYMBOLS.take(symbol_of_trade(rows))})


def write_folder(folder, make, rows):
    folder.mkdir()
    encodings = {
        "use_dictionary": ["symbol", "ask", "low", "high"],
        "column_encoding": {"t": "DELTA_BINARY_PACKED"},
    }
    for part, start in enumerate(range(0, rows, FILE_ROWS)):
        path, schema = folder / f"part-{part}.parquet", make(np.arange(0)).schema
        with pq.ParquetWriter(path, schema, **encodings) as writer:
            for first in range(start, start + FILE_ROWS, GROUP_ROWS):
                writer.write_table(make(np.arange(first, first + GROUP_ROWS)))


@pytest.mark.skipif(int(os.environ.get("ASOFX_TEST_SCALE", "1")) < 20, reason="a long test")
def test_200_million_right_rows_within_1_gb(asofx):
    with tempfile.TemporaryDirectory(dir=".") as name:
        left, right, out = (Path(name, each) for each in ["trades", "quotes", "out.parquet"])
        write_folder(left, trades, LEFT_ROWS)
        write_folder(right, quotes, RIGHT_ROWS)
        command = [asofx.program, "join", left, right, "--on", "t", "--by", "symbol", "-o", out]
        peak = int(subprocess.check_output([sys.executable, "-c", MEASURE, *command]))
        print(f"peak resident memory: {peak / 1e6:.0f} MB")
        assert peak < 1e9

        checked = 0
        for batch in pq.ParquetFile(out).iter_batches(GROUP_ROWS, columns=["bid"]):
            rows = np.arange(checked, checked + batch.num_rows)
            matches = 10 * rows - (10 * rows - symbol_of_trade(rows)) % len(SYMBOLS)
            assert np.array_equal(batch["bid"].fill_null(-1), np.maximum(matches, -1))
            checked += batch.num_rows
        assert checked == LEFT_ROWS

"""What the tests of the store and the loop share."""

import math
import os
from contextlib import ExitStack, contextmanager
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

import asofx
from asofx._store import disk

SCALE = math.ceil(float(os.environ.get("ASOFX_TEST_SCALE", "1")))
NEEDS_SPACE = ("write", "fsync", "link", "mkdir", "rename", "replace", "exchange")


@asofx.toplevel
class Name:
    name: str


A, B, OUT = Name("A"), Name("B"), Name("out")


def rows(keys, first=0):
    """A frame whose column v numbers the rows."""
    return pd.DataFrame({"t": np.array(keys, np.int64), "v": np.arange(len(keys)) + first})


def put(store, key, keys, size=2, first=0):
    store[key].write(rows(keys, first), ordered_on="t", row_group_target_size=size)


def column(store, key, name="t"):
    return store[key].to_pandas()[name].tolist() if key in store else []


def group_sizes(dataset):
    footers = [pq.read_metadata(path) for path in sorted(dataset.path.iterdir())]
    return [each.row_group(i).num_rows for each in footers for i in range(each.num_row_groups)]


@contextmanager
def before_disk_calls(hook):
    """Calls `hook(name, *arguments)` before each call that changes the disk."""

    def hooked(name, real):
        def call(*arguments, **keywords):
            hook(name, *arguments)
            return real(*arguments, **keywords)

        return call

    with ExitStack() as stack:
        for name in (*NEEDS_SPACE, "unlink", "rmdir"):
            module = disk if name == "exchange" else os
            stack.enter_context(
                mock.patch.object(module, name, hooked(name, getattr(module, name)))
            )
        yield

"""Any partitioning gives the local join's answers."""

import dask
import numpy as np
import pandas as pd
import pytest
from partitions import check_same, cut, of_parts
from random_joins import SCALE, pick, random_join

from asofx.dask import _graph, _plan

CASES = 14 * SCALE
ORDERS = {"sorted": 0, "nearly": 4, "shuffled": 1000}


def partitioned(random, frame):
    """The same rows, perhaps with the key as the index, and a Dask frame of them."""
    if random.random() < 0.25:
        frame = frame.set_index("t")
    parts = cut(frame, *np.sort(random.integers(0, len(frame) + 1, pick(random, 0, 2, 3, 4, 5))))
    if random.random() < 0.15:
        parts.reverse()
    return pd.concat(parts), of_parts(parts)


@pytest.mark.parametrize("right_order", ORDERS)
@pytest.mark.parametrize("left_order", ORDERS)
def test_partitions_do_not_change_the_answers(left_order, right_order, monkeypatch):
    answered = 0
    for seed in range(CASES):
        random = np.random.default_rng([seed, ORDERS[left_order], ORDERS[right_order]])
        left, right, options = random_join(random, ORDERS[left_order], ORDERS[right_order])
        if not isinstance(options.get("offset"), list) and random.random() < 0.3:
            options["how"] = "inner"
        if random.random() < 0.1:
            options["require_match"] = random.random()
        if random.random() < 0.08:
            options["require_sorted"] = True
        if random.random() < 0.2:
            options["columns"] = ["id", "t"]
        left, lazy_left = partitioned(random, left)
        right, lazy_right = partitioned(random, right)
        # So few partitions would never be worth shuffling the left for.
        monkeypatch.setattr(_plan, "PAIRS_PER_PARTITION", pick(random, 0, 3, 3))
        monkeypatch.setattr(_graph, "FEW_PAIRS", pick(random, 0, 256, 256))
        with dask.config.set({"dataframe.shuffle.method": pick(random, "tasks", "disk")}):
            try:
                answered += check_same(left, right, lazy_left, lazy_right, **options)
            except BaseException as failure:
                failure.add_note(f"seed {seed}: {options}")
                raise
    assert answered > CASES / 2

import numpy as np
import pandas as pd
import pytest
from dask import config
from partitions import check_same, evenly

import asofx

distributed = pytest.importorskip("distributed")


def ticks(rows, seed):
    random = np.random.default_rng(seed)
    symbols = [f"symbol {each}" for each in random.integers(0, 50, rows)]
    return pd.DataFrame(
        {"t": np.sort(random.integers(0, 900, rows)), "s": symbols, "v": range(rows)}
    )


def test_two_processes_give_the_local_answers():
    trades, quotes = ticks(1000, 0), ticks(5000, 1)
    shuffled = quotes.sample(frac=1, random_state=0)
    index = asofx.Index(quotes, on="t", by="s")
    options = {"on": "t", "add": ["right_row", "reason"], "direction": "nearest"}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
        config.set({"scheduler": client, "dataframe.shuffle.method": "p2p"}),
    ):
        left = evenly(trades, 3).persist()
        assert check_same(trades, quotes, left, evenly(quotes, 4), by="s", **options)
        assert check_same(trades, shuffled, left, evenly(shuffled, 4), by="s", **options)
        assert check_same(trades, shuffled, left, evenly(shuffled, 4), **options)
        assert check_same(trades, index, left, index, **options)
        assert not check_same(trades, quotes, left, evenly(quotes, 4), on="t", duplicates="error")
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

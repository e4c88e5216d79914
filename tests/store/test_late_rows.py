"""A bound `AsofMerger` gives the one-shot result, or refuses the rows that came too late for it."""

import numpy as np
import pandas as pd
import pytest
from store_support import OUT, SCALE, A, B, column, put, rows

import asofx

BINDINGS = ["attribute", "whole", "nested", "made in the body", "alias"]


def new_merger(exact=True, n_prev=0):
    return asofx.AsofMerger("t", allow_exact_matches=[exact], n_prev=[n_prev])


def look_up(store, state, *options, binding="attribute", settled=False, main=None):
    """Looks the keys of A up in B."""
    loop, merger = asofx.StatefulLoop(state), new_merger(*options)
    kept = {} if binding == "made in the body" else {"merger": merger}
    if binding in ("nested", "made in the body"):
        loop.bind_object_state(kept)
    else:
        loop.bind_object_state(merger, None if binding == "whole" else ["_conf"])
    alias = merger.merge
    for item in loop.iterate(store.iter_intersections([A, B], settled=settled)):
        with item as chunk:
            merge = alias if binding == "alias" else kept.setdefault("merger", merger).merge
            merged = merge(main(chunk) if main else chunk[A]["t"], df_groups=iter([chunk[B]]))
            if len(merged):
                store[OUT].write(merged, ordered_on="t")


@pytest.mark.parametrize("binding", BINDINGS)
@pytest.mark.parametrize("late", [20, 30])
def test_a_lagging_dataset_is_refused_and_the_way_out_works(store, state, binding, late):
    put(store, A, [10, 30], size=9)
    put(store, B, [5])
    look_up(store, state, binding=binding)
    put(store, A, [40, 60], first=2)
    put(store, B, [late, 50], first=1)
    for _ in range(2):
        with pytest.raises(asofx.LateRowError, match=rf"key {late},.* up to 30 .*settled=True"):
            look_up(store, state, binding=binding)
        assert column(store, OUT) == [10, 30]
    state.unlink()
    store[OUT].path.rename(state.with_name("old"))
    look_up(store, state, binding=binding, settled=True)
    assert column(store, OUT, "v") == [0, 1, 1]


@pytest.mark.parametrize("binding", BINDINGS)
def test_rows_after_all_earlier_ones_pass(store, state, binding):
    for day in range(3):
        put(store, A, np.array([1, 3, 5]) + 10 * day)
        put(store, B, np.array([0, 4, 7]) + 10 * day, first=3 * day)
        look_up(store, state, binding=binding)
    assert column(store, OUT, "v") == [0, 0, 1, 3, 3, 4, 6, 6, 7]


def test_the_dataset_of_main_may_lag_and_repeat_its_last_key(store, state):
    put(store, A, [10])
    put(store, B, [5, 15, 25, 35])
    look_up(store, state)
    put(store, A, [10, 20, 30])
    look_up(store, state)
    assert column(store, OUT, "v") == [0, 0, 1, 2]


def test_a_grid_that_reaches_past_its_chunk_is_refused(store, state):
    put(store, A, [0])
    put(store, B, [0, 1, 2, 3])
    with pytest.raises(asofx.LateRowError, match="keep main below"):
        look_up(store, state, main=lambda chunk: [chunk.start, chunk.start + 5])


@pytest.mark.parametrize(
    "convert",
    [np.array, np.float32, lambda keys: list(map(str, keys))]
    + [lambda keys, z=zoned: pd.to_datetime(keys, unit="s", utc=z) for zoned in (False, True)],
)
def test_a_repeated_key_is_refused_only_where_it_would_drop_earlier_rows(store, state, convert):
    def run(new):
        for key, keys in new.items():
            store[key].write(rows(keys).assign(t=convert(keys)), ordered_on="t")
        look_up(store, state, False, 1)

    run({A: [3], B: [0, 1]})
    run({A: [3], B: [3, 5]})
    with pytest.raises(asofx.LateRowError, match="would replace"):
        run({B: [5]})


def test_a_late_row_of_any_group_is_refused(store, state):
    def run():
        loop = asofx.StatefulLoop(state)
        merger = loop.bind_object_state(new_merger())
        for item in loop.iterate(store.iter_intersections([A, B])):
            with item as chunk:
                merger.merge([chunk.last], df_groups=[[chunk[A]], [chunk[B]]], combinations=[1])

    put(store, A, [1, 9])
    put(store, B, [1])
    run()
    put(store, B, [5, 10])
    with pytest.raises(asofx.LateRowError, match="key 5"):
        run()


@pytest.mark.parametrize("seed", range(20 * SCALE))
def test_any_arrival_gives_the_one_shot_result_or_a_refusal(store, state, seed):
    random = np.random.default_rng(seed)
    options, settled = (bool(random.integers(2)), int(random.integers(2))), seed % 4 == 0
    keys = {key: np.sort(random.integers(0, 12, 8)) for key in (A, B)}
    cuts = {key: int(random.integers(1, 8)) for key in keys}
    for key, cut in cuts.items():
        put(store, key, keys[key][:cut], size=3)
    look_up(store, state, *options, settled=settled)
    for key, cut in cuts.items():
        put(store, key, keys[key][cut:], size=3, first=cut)
    last, new = keys[A][cuts[A] - 1], keys[B][cuts[B]]
    is_tied = options[1] and new == keys[B][cuts[B] - 1]
    if not settled and (new < last or (options[0] and new == last) or is_tied):
        with pytest.raises(asofx.LateRowError):
            look_up(store, state, *options)
        return
    look_up(store, state, *options, settled=settled)
    main = keys[A][keys[A] < min(keys[A][-1], keys[B][-1])] if settled else keys[A]
    expected = new_merger(*options).merge(main, df_groups=[rows(keys[B])])
    for name in expected:
        assert column(store, OUT, name) == expected[name].tolist()

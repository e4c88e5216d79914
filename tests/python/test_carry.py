import numpy as np
import pandas as pd
import pytest
from random_joins import SCALE, random_join

import asofx


def answers(left, right, options):
    try:
        return asofx.join(left, right, **options).astype(object)
    except asofx.AmbiguousMatchError as error:
        return pd.DataFrame({"ambiguous": [error.row]})


def ends(random, column):
    """Bounds of a column in its own type, each sometimes open."""
    present = column.dropna().sort_values()
    return [present.iloc[at] if len(present) and random.random() < 0.8 else None for at in (0, -1)]


@pytest.mark.parametrize("batch", range(4 * SCALE))
def test_the_carry_gives_the_answers_of_the_whole(batch):
    dropped = 0
    for seed in range(batch * 100, (batch + 1) * 100):
        random = np.random.default_rng(seed)
        left, right, options = random_join(random, 0, 1000)
        options |= {"null_keys": "skip", "add": [a for a in options["add"] if a != "right_row"]}
        begin = random.integers(len(left) + 1)
        left = left[begin : begin + random.integers(1, 12)]
        first, last = ends(random, left["t"])
        known = ends(random, left["known"]) if "known_at" in options else (None, None)
        # Only the middle is cut, so the carry must also hold among other rows.
        margin = random.integers(10) * (seed % 2)
        before, middle, after = right[:margin], right[margin : 60 - margin], right[60 - margin :]
        rows = asofx.carry(
            middle, first, last, known_from=known[0], known_until=known[1], **options
        )
        assert (np.diff(rows) > 0).all()
        cut = pd.concat([before, middle.take(rows), after])
        assert answers(left, cut, options).equals(answers(left, right, options)), (seed, options)
        dropped += len(middle) - len(rows)
    assert dropped > 2000


def test_keys_in_order_have_the_carry_of_any_others():
    for seed in range(300 * SCALE):
        random = np.random.default_rng(seed)
        right = {
            "t": [*np.sort(random.integers(0, 40, 80)).tolist(), 41],
            "e": random.choice(["a", "b", "c", None], 81, p=[0.6, 0.3, 0.05, 0.05]).tolist(),
        }
        direction = random.choice(["backward", "forward", "nearest"])
        options = {
            "on": "t",
            "by": random.choice(["e", None]),
            "direction": direction,
            "n_prev": random.integers(3) * (direction == "backward"),
            "tolerance": random.choice([None, 3]),
            "offset": [None, 4, [-5, 2]][random.integers(3)],
            "add": random.choice(["reason", None]),
            "null_keys": "skip",
            "task_rows": 16,
        }
        first = random.integers(-5, 50)
        ends = [(first, None), (None, first), (first, first + random.integers(9))][seed % 3]
        gapped = {"t": [*right["t"], None], "e": [*right["e"], "a"]}  # So it has to be sorted.
        expected = asofx.carry(gapped, *ends, **options).tolist()
        assert asofx.carry(right, *ends, **options).tolist() == expected, seed


QUOTES = {"t": [1, 2, 3, 4, 5, 6], "e": list("ababac"), "seen": [2, 3, 4, 9, 6, 7]}


@pytest.mark.parametrize(
    ("first", "last", "options", "rows"),
    [
        (None, None, {}, [0, 1, 2, 3, 4, 5]),
        (4, 4, {}, [2, 3]),
        (7, None, {"by": "e"}, [3, 4, 5]),
        (7, None, {"by": "e", "tolerance": 2}, [4, 5]),
        (7, None, {"n_prev": 2}, [3, 4, 5]),
        (None, 0, {"by": "e", "direction": "forward"}, [0, 1, 5]),
        (None, 0, {"by": "e"}, []),
        (None, 0, {"by": "e", "add": "reason"}, [0, 1, 5]),
        (0, 0, {"offset": 2}, [0, 1, 5]),
        (0, 0, {"offset": 2, "past_end": "match"}, [0, 1]),
        (5, 5, {"available_on": "seen"}, [2]),
        (None, 2, {"available_on": "seen", "direction": "forward"}, [0]),
        (2**64 - 1, None, {}, [5]),
    ],
)
def test_the_carry_holds_no_more_than_it_needs(first, last, options, rows):
    assert asofx.carry(QUOTES, first, last, on="t", **options).tolist() == rows


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"first": 3, "last": 2}, asofx.OptionError, "ends before it begins"),
        ({"first": 1.5}, asofx.TypeMismatchError, "float"),
        ({"first": 1, "last": 2**63}, asofx.TypeMismatchError, "ends differ in type"),
        ({"known_from": 1}, asofx.OptionError, "without known_at"),
        ({"by": "nothing"}, asofx.ColumnError, "nothing"),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        asofx.carry(QUOTES, on="t", **arguments)


def test_nan_is_no_end():
    with pytest.raises(asofx.NullKeyError, match="NaN"):
        asofx.carry({"t": [1.0]}, float("nan"), on="t")

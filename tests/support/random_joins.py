"""Seeded pandas tables and options, with few distinct keys so that every tie occurs."""

import os

import numpy as np
import pandas as pd

SCALE = int(os.environ.get("ASOFX_TEST_SCALE", "1"))
DAY = 86_400


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def times(unit, zone=None, step=1):
    def convert(numbers):
        keys = pd.Series((numbers * step).astype("M8[s]").astype(f"M8[{unit}]"))
        return keys.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else keys

    return convert


def typed(dtype, convert=pd.Series):
    return lambda numbers: convert(numbers).astype(dtype)


def names(numbers):
    return pd.Series([f"entity number {each}" for each in numbers], dtype="str")


def tenths(numbers):
    return pd.Series(numbers / 10)


DATES = typed("date32[pyarrow]", times("s", step=DAY))

# The left's and the right's conversion of whole numbers, that of a distance, and other options.
KEYS = [
    (typed("Int64"), typed("Int64"), int, {}),
    (typed("int16"), typed("int64"), int, {}),
    (typed("int64"), typed("int32[pyarrow]"), int, {}),
    (typed("float64", tenths), typed("float32", tenths), lambda n: n / 10, {}),
    (typed("float32", tenths), typed("float32", tenths), lambda n: n / 10, {}),
    (times("us"), times("us"), lambda n: f"{n}s", {}),
    (times("s"), times("s"), lambda n: f"{n * 500}ms", {}),
    (times("ms", "Asia/Tokyo"), times("ns", "UTC"), lambda n: f"{n}s", {}),
    (times("s", step=DAY), DATES, lambda n: f"{n * 12}h", {"dates_at": "12:00"}),
]
ENTITIES = [
    (names, names),
    (typed("category", names), typed("large_binary[pyarrow]", names)),
    (typed(object, names), typed("category", names)),
    (typed("int8"), typed("UInt64")),
    (typed("category"), typed("Int32")),
    (lambda numbers: pd.Series(-numbers * 0.5 * (numbers > 0)), lambda n: typed("float32")(n / -2)),
    (times("s"), times("ns")),
]


def with_nulls(random, column, share):
    holds_nulls = not (isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub")
    return column.mask(random.random(len(column)) < share) if holds_nulls else column


def random_options(random, distance):
    def maybe(share, **options):
        return options if random.random() < share else {}

    def offsets(count):
        return [distance(int(n)) for n in random.choice(np.arange(-9, 10), count, replace=False)]

    options = {"on": "t", "direction": pick(random, "backward", "backward", "forward", "nearest")}
    options |= maybe(0.6, by=pick(random, "e", "e", ["e", "flag"]))
    options |= maybe(0.3, tolerance=distance(int(random.integers(6))))
    options |= maybe(0.3, allow_exact_matches=False)
    options |= maybe(0.2, nulls_equal=False)
    options |= maybe(0.3, duplicates=pick(random, "first", "first", "last", "error"))
    options |= maybe(0.3, ties=pick(random, "forward", "forward", "error"))
    options |= maybe(0.2, revision="revision")
    options |= maybe(0.2, skip_nulls="x")
    options |= maybe(0.35, offset=pick(random, offsets(1)[0], offsets(1), offsets(3)))
    options |= maybe(0.2, past_end="match")
    if options["direction"] == "backward":
        options |= maybe(0.3, n_prev=int(random.integers(1, 3)))
    if random.random() < 0.3:
        options |= {"available_on": "available"}
        options |= maybe(1 if "offset" in options else 0.5, known_at="known")
    added = [each for each in ("right_row", "reason", "age", "matched_on") if random.random() < 0.4]
    return options | {"add": added}


def random_join(random, left_order, right_order):
    """Two frames and options. An order is how far a row may stray from its place among the keys."""
    left_key, right_key, distance, needed = pick(random, *KEYS)
    left_entity, right_entity = pick(random, *ENTITIES)
    options = random_options(random, distance) | needed
    null_share = pick(random, 0, 0, 0.05)
    if null_share and random.random() < 0.9:
        options["null_keys"] = "skip"
    span = pick(random, 6, 30, 60)

    def frame(rows, order, key, entity, clock):
        numbers = random.integers(0, span, rows) + pick(random, 0, 0, 0, 10)
        numbers = numbers[np.argsort(numbers + random.random(rows) * order)]
        delays = random.integers(-2, pick(random, 3, 20), rows)
        entities = random.integers(0, 2, rows) + numbers // pick(random, 8, 100)
        columns = {
            "t": with_nulls(random, key(numbers), null_share),
            "e": with_nulls(random, entity(entities), pick(random, 0, 0.1)),
            "flag": random.random(rows) < 0.8,
            clock: with_nulls(random, key(numbers + delays), null_share),
            "id": np.arange(rows),
        }
        return pd.DataFrame(columns)

    left = frame(pick(random, 0, 3, *[30] * 12), left_order, left_key, left_entity, "known")
    right = frame(pick(random, 0, 3, *[60] * 12), right_order, right_key, right_entity, "available")
    right["revision"] = random.integers(0, 3, len(right))
    right["x"] = with_nulls(random, pd.Series(random.random(len(right))), 0.4)
    return left, right, options

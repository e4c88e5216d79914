"""A nightly job that prices each trade at its nearest quote, and goes on where it stopped."""

import tempfile
from pathlib import Path

import pandas as pd

import asofx


@asofx.toplevel
class Feed:
    name: str


TRADES, QUOTES, PRICED = Feed("trades"), Feed("quotes"), Feed("priced")


def job(folder: Path, is_final: bool = False) -> None:
    """May be killed and run again at any time."""
    store = asofx.Store(folder / "store", Feed)
    loop = asofx.StatefulLoop(folder / "job.state")
    stream = asofx.Stream(on="time", by="symbol", direction="nearest")
    loop.bind_object_state(stream)

    for item in loop.iterate(store.iter_intersections([TRADES, QUOTES])):
        with item as chunk:
            stream.push_left(chunk[TRADES])
            stream.push_right(chunk[QUOTES])
            stream.advance_left(chunk.watermark(TRADES))
            stream.advance_right(chunk.watermark(QUOTES))
            store[PRICED].write(stream.take(), ordered_on="time")

    if is_final:
        with loop.step():
            stream.finish()
            store[PRICED].write(stream.take())


def receive(
    store: asofx.Store, feed: Feed, column: str, rows: list[tuple[str, str, float]]
) -> None:
    frame = pd.DataFrame(rows, columns=["time", "symbol", column])
    frame["time"] = pd.to_datetime("2024-05-" + frame["time"])
    store[feed].write(frame, ordered_on="time", row_group_target_size="1h")


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    store = asofx.Store(folder / "store", Feed)

    receive(store, TRADES, "size", [("06 09:10", "OAK", 5), ("06 23:50", "OAK", 7)])
    receive(store, QUOTES, "mid", [("06 09:00", "OAK", 10.0), ("06 16:00", "OAK", 10.2)])
    job(folder)
    monday = store[PRICED].to_pandas()
    print(
        "Monday. Tomorrow may bring a nearer quote for the late trade, so it waits.",
        monday,
        sep="\n",
    )

    receive(store, TRADES, "size", [("07 11:00", "OAK", 2)])
    receive(store, QUOTES, "mid", [("07 00:05", "OAK", 10.5)])
    job(folder, is_final=True)
    tuesday = store[PRICED].to_pandas()
    print("\nTuesday, the last day.", tuesday, sep="\n")

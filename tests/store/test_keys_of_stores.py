"""`toplevel`, and the folders that keys name."""

import itertools
import subprocess
import sys

import pytest
from store_support import A, B, Name, column, put

import asofx

AWKWARD = ["", ".", "..", "../x", "/etc/x", "a/b", "a\\b", "a%2Fb", "%", "%25", ".asofx", "_a", "a"]
AWKWARD += ["A", "a-b", "-", "*", "[a]", "x=1", "a\0", "a\n", "é", "e\u0301", "\udcc3\udca9", " "]


@asofx.toplevel
class Pair:
    one: str
    other: str


@asofx.toplevel
class Feed:
    venue: str
    year: int


def test_keys_are_frozen_hashable_and_ordered():
    assert {Name("A"): 1}[A] == 1
    assert sorted([B, A]) == [A, B]
    assert str(Feed("cme", 2024)) == "cme-2024"
    with pytest.raises(AttributeError):
        A.name = "B"


def test_awkward_text_stays_in_the_store_and_apart(store):
    for number, text in enumerate(AWKWARD):
        put(store, Name(text), [number])
    assert [column(store, Name(text)) for text in AWKWARD] == [[n] for n in range(len(AWKWARD))]
    assert {store[Name(text)].path.parent for text in AWKWARD} == {store.path}
    assert [path.name for path in store.path.parent.iterdir()] == ["store"]
    assert list(store) == sorted(map(Name, AWKWARD))


def test_fields_cannot_run_into_each_other():
    pairs = list(itertools.product(AWKWARD, repeat=2))
    assert len({str(Pair(*pair)) for pair in pairs}) == len(pairs)


def test_listing_finds_only_datasets_of_its_keys(tmp_path):
    store = asofx.Store(tmp_path, Feed)
    put(store, Feed("a-b", -1), [1])
    (tmp_path / "cme-2024").mkdir()
    (tmp_path / "notes").mkdir()
    assert (store.keys(), len(store)) == ([Feed("a-b", -1)], 1)
    assert Feed("cme", 2024) not in store


def test_refusals(store, tmp_path):
    for make in (lambda: Name(1), lambda: Feed("a", "1"), lambda: Feed("a", True)):
        with pytest.raises(asofx.TypeMismatchError, match="must be"):
            make()
    with pytest.raises(asofx.OptionError, match="255 bytes"):
        Name("é" * 128)
    with pytest.raises(asofx.TypeMismatchError, match="keys are Name"):
        store["A"]
    with pytest.raises(asofx.TypeMismatchError, match="toplevel"):
        asofx.Store(tmp_path, str)
    with pytest.raises(asofx.TypeMismatchError, match="str or an int"):
        asofx.toplevel(type("Bad", (), {"__annotations__": {"x": float}}))
    with pytest.raises(FileNotFoundError, match="no dataset"):
        store[A].to_pandas()


def test_importing_asofx_needs_neither_pyarrow_nor_pandas():
    script = (
        "import sys; sys.modules.update(pyarrow=None, pandas=None); import asofx; asofx.toplevel"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

import os

import pytest
from store_support import SCALE, Name

import asofx
from asofx._store import layout


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """Only a power cut could tell, so the quick run just checks where `fsync` is called."""
    if SCALE == 1:
        monkeypatch.setattr(os, "fsync", os.fstat)


@pytest.fixture
def store(tmp_path):
    return asofx.Store(tmp_path / "store", Name)


@pytest.fixture
def state(tmp_path):
    return tmp_path / "loop.state"


@pytest.fixture
def small_files(monkeypatch):
    """Lets a few rows span many files."""
    monkeypatch.setattr(layout, "FILE_ROWS", 4)

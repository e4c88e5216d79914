import pytest
from store_support import Name

import asofx
from asofx._store import layout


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

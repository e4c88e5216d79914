import pytest

dask = pytest.importorskip("dask")


@pytest.fixture(autouse=True)
def _synchronous(monkeypatch):
    """Small tables take the ways of large ones."""
    monkeypatch.setattr("asofx.dask._plan.SMALL_ROWS", 0)
    monkeypatch.setattr("asofx.dask._graph.FEW_PAIRS", 0)
    with dask.config.set({"scheduler": "synchronous", "dataframe.convert-string": False}):
        yield

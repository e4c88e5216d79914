import pytest

dask = pytest.importorskip("dask")


@pytest.fixture(autouse=True)
def _synchronous(monkeypatch):
    monkeypatch.setattr("asofx.dask._plan.SMALL_ROWS", 0)
    with dask.config.set({"scheduler": "synchronous", "dataframe.convert-string": False}):
        yield

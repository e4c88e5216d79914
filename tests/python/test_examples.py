"""The examples in the docstrings and in the manual."""

import doctest
import importlib
import pkgutil
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import asofx

ROOT = Path(__file__).resolve().parents[2]
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```pycon" in page.read_text()
]


def test_docstrings():
    names = [module.name for module in pkgutil.walk_packages(asofx.__path__, "asofx.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["asofx", *names]]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text(), re.DOTALL))
    test = doctest.DocTestParser().get_doctest(blocks, {"__name__": page.stem}, page.name, None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert result.attempted > 0
    assert result.failed == 0


def test_markouts(capsys):
    trades = runpy.run_path(str(ROOT / "examples" / "markouts.py"))["trades"]
    assert trades["side"].tolist() == [1, -1, -1, 1]
    markouts = trades[["markout_1s", "markout_5s"]].to_numpy()
    expected = [[0.01, 0.03], [-0.01, 0.09], [-0.03, -0.03], [-0.01, np.nan]]
    np.testing.assert_allclose(markouts, expected, atol=1e-9)
    assert "markout_5s" in capsys.readouterr().out

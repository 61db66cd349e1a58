"""The benchmark runs, catches a wrong answer and names an absent peer. Nothing here is timed."""

import importlib
import sys
from pathlib import Path

import pytest

import linloss

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture
def main(monkeypatch):
    if not (ROOT / "benchmarks").is_dir():
        pytest.skip("the benchmarks are not beside the tests")
    monkeypatch.syspath_prepend(ROOT)
    return importlib.import_module("benchmarks.__main__").main


def test_it_writes_the_tables(main, tmp_path):
    assert main(["--quick", "--only", "2 to 1,000 rows", "--write", str(tmp_path)]) == 0
    page = (tmp_path / "benchmarks.md").read_text(encoding="utf-8")
    assert "NumPy (one-liner)" in page
    assert f"linloss {linloss.__version__}" in page


def test_the_sweep_agrees_on_every_verb(main, tmp_path):
    assert main(["--sweep", "--only", "^lists, up to 10 rows", "--write", str(tmp_path)]) == 0
    assert "of 8 cases" in (tmp_path / "sweep.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("module", "name"), [(linloss, "linloss"), (linloss.reference, "reference")]
)
@pytest.mark.parametrize("factor", [1 + 1e-5, float("nan")])
def test_a_wrong_answer_fails_the_run(main, monkeypatch, capsys, module, name, factor):
    right = module.mean_loss
    monkeypatch.setattr(module, "mean_loss", lambda *arguments: factor * right(*arguments))
    assert main(["--quick", "--only", "2 to 1,000 rows"]) == 1
    assert f"{name}: wrong answer" in capsys.readouterr().out


def test_an_absent_peer_is_named_and_its_target_is_not_judged(main, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert main(["--quick", "--only", "fit, d ≤ 8"]) == 0
    printed = capsys.readouterr().out
    assert "scikit-learn (needs sklearn)" in printed
    assert "incomplete" in printed

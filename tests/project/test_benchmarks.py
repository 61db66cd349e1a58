"""The benchmark runs, catches a wrong answer and names an absent peer. Nothing here is timed."""

import sys

import pytest

import linloss
from benchmarks.__main__ import main


def test_it_writes_the_tables(tmp_path):
    assert main(["--quick", "--only", "2 to 1,000 rows", "--write", str(tmp_path)]) == 0
    page = (tmp_path / "benchmarks.md").read_text(encoding="utf-8")
    assert "NumPy (one-liner)" in page
    assert f"linloss {linloss.__version__}" in page


def test_the_sweep_agrees_on_every_verb(tmp_path):
    assert main(["--sweep", "--only", "^lists, up to 10 rows", "--write", str(tmp_path)]) == 0
    assert "of 8 cases" in (tmp_path / "sweep.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("module", "name"), [(linloss, "linloss"), (linloss.reference, "reference")]
)
@pytest.mark.parametrize("factor", [1 + 1e-5, float("nan")])
def test_a_wrong_answer_fails_the_run(monkeypatch, capsys, module, name, factor):
    right = module.mean_loss
    monkeypatch.setattr(module, "mean_loss", lambda *arguments: factor * right(*arguments))
    assert main(["--quick", "--only", "2 to 1,000 rows"]) == 1
    assert f"{name}: wrong answer" in capsys.readouterr().out


def test_an_absent_peer_is_named_and_its_target_is_not_judged(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert main(["--quick", "--only", "fit, d ≤ 8"]) == 0
    printed = capsys.readouterr().out
    assert "scikit-learn (needs sklearn)" in printed
    assert "incomplete" in printed

"""The benchmark runs, catches a wrong answer and names an absent peer. Nothing here is timed."""

import sys
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import linloss
from benchmarks import answers, exact_fits, timing
from benchmarks.__main__ import main
from benchmarks.cases import Case, generate
from benchmarks.exact import expected_answer
from benchmarks.race import race
from benchmarks.sweep import sweep_targets
from benchmarks.targets import shrunk, speed_targets

TINY = ["--quick", "--only", "mean_loss and predict"]


def test_the_page_can_be_written_again_from_saved_results(tmp_path, monkeypatch):
    options = [*TINY, "--results", str(tmp_path / "raw.json"), "--write"]
    assert main([*options, str(tmp_path / "first")]) == 0
    monkeypatch.delattr(linloss, "mean_loss")
    assert main([*options, str(tmp_path / "second"), "--saved"]) == 0
    first, second = (tmp_path / one / "benchmarks.md" for one in ("first", "second"))
    page = first.read_text(encoding="utf-8")
    assert page == second.read_text(encoding="utf-8")
    assert "NumPy" in page
    assert f"linloss {linloss.__version__}" in page


def test_the_sweep_agrees_on_every_verb(tmp_path):
    pytest.importorskip("polars")
    options = ["--results", str(tmp_path / "raw.json"), "--write", str(tmp_path)]
    assert main(["--sweep", "--quick", "--only", "^Polars:", *options]) == 0
    page = (tmp_path / "sweep.md").read_text(encoding="utf-8")
    assert "| fit, categories" in page
    assert "| score, by=" in page
    assert "| cross_validate" in page


@pytest.mark.parametrize("factor", [1 + 1e-9, float("nan")])
def test_a_wrong_answer_fails_the_run(monkeypatch, capsys, factor):
    right = linloss.mean_loss
    monkeypatch.setattr(linloss, "mean_loss", lambda *arguments: factor * right(*arguments))
    assert main(TINY) == 1
    assert "linloss: wrong answer" in capsys.readouterr().out


def test_an_absent_peer_is_named_and_its_target_is_not_judged(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert main(["--quick", "--only", "^score:"]) == 0
    printed = capsys.readouterr().out
    assert "scikit-learn (needs sklearn)" in printed
    assert "incomplete" in printed


def test_digits_are_those_of_the_worst_value_of_the_first_part():
    expected = np.array([1.0, 2, 4]), np.array([5.0])
    assert answers.check(([1, 2, 4.0004], 5.005), expected, 2) == pytest.approx(4)
    with pytest.raises(answers.WrongAnswer, match=r"3\.0 correct digits in part 2"):
        answers.check(([1, 2, 4], 5.005), expected, 10)


def test_no_two_cases_share_the_name_that_their_results_are_saved_under():
    cases = {case for target in speed_targets() + sweep_targets(False) for case in target.cases}
    assert len(set(map(str, cases))) == len(cases)


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="long double is float64 here")
def test_the_reference_fit_has_more_digits_than_float64():
    problem = generate(Case("fit", 500, 1))
    x, y = (np.array(list(map(Fraction, one))) for one in (problem.X[:, 0], problem.y))
    x -= x.sum() / len(x)
    found = exact_fits.least_squares(problem.X, problem.y, np.ones(len(y)))[0]
    assert abs(Fraction(*found.as_integer_ratio()) / (x @ y / (x @ x)) - 1) < 1e-17


def test_the_reference_for_leaving_one_out_is_that_of_one_fold_per_row():
    case = Case("cross_validate", 30, 2, folds="loo", ridges=3)
    by_folds = expected_answer(generate(replace(case, folds=case.rows)))
    assert answers.check(expected_answer(generate(case)), by_folds, 13) > 13


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:The inplace keyword")  # pyfixest uses it.
@pytest.mark.parametrize(
    "target",
    [one for one in speed_targets() if one.work.startswith(("fit", "cross_validate"))],
    ids=lambda target: f"{target.work}: {target.peers[0].name}",
)
def test_the_peers_of_fits_agree_with_the_reference(target):
    case = shrunk(target._replace(cases=target.cases[-1:])).cases[0]
    outcome = race(replace(case, d=3), target.peers, timing.QUICK)
    if not outcome.entries and outcome.absent:
        pytest.skip(f"needs {', '.join(outcome.absent.values())}")
    assert outcome.failures == {}
    assert min(entry.digits for entry in outcome.entries) > 5

"""`cross-validate`, and the options of `fit` for ridge and standard errors."""

import json

import pytest

import linloss

pytestmark = pytest.mark.usefixtures("folder")

RENTS = "rents.csv --target rent --features surface rooms"
FEATURES = ["surface", "rooms"]


def as_json(result):
    return json.loads(json.dumps(result.to_dict()))


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("", {}),
        ("--folds loo --ridge 0 0.1", {"folds": "loo", "ridge": [0, 0.1]}),
        ("--folds 4 --seed 7 --no-intercept", {"folds": 4, "seed": 7, "intercept": False}),
        ("--by agency --categories city", {"by": "agency", "categories": ["city"]}),
        ("--by city kind --folds 3", {"by": ["city", "kind"], "folds": 3}),
        ("--ridge 1 --standardize", {"ridge": 1, "standardize": True}),
        ("--sample-weight rooms --missing skip", {"sample_weight": "rooms", "missing": "skip"}),
    ],
)
def test_cross_validate_gives_what_python_does(run, options, keywords):
    expected = linloss.cross_validate("rents.csv", "rent", features=FEATURES, **keywords)
    assert json.loads(run(f"cross-validate {RENTS} {options} --json")) == as_json(expected)


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("--ridge 0,1 --standardize", {"ridge": 0.1, "standardize": True}),
        ("--standard-errors robust", {"standard_errors": "robust"}),
        ("--cluster agency", {"cluster": "agency"}),
        ("--cluster agency --by city -o groups.csv", {"cluster": "agency", "by": "city"}),
    ],
)
def test_fit_gives_what_python_does(run, options, keywords):
    expected = linloss.fit("rents.csv", "rent", features=FEATURES, **keywords)
    assert json.loads(run(f"fit {RENTS} {options} --json")) == as_json(expected)


def test_the_best_fit_and_the_curve_are_saved(run, folder):
    pytest.importorskip("matplotlib")
    run(f"cross-validate {RENTS} --ridge 1000 0.5 --by agency -o best.json --plot c.svg --unit €")
    expected = linloss.fit("rents.csv", "rent", features=FEATURES, ridge=0.5)
    assert linloss.Theta.load("best.json").w == pytest.approx(expected.w)
    assert "Best ridge: 0.5" in (folder / "c.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "values"),
    [("0 0,1 1", [0, 0.1, 1]), ("0,01", [0.01]), ("1e-3 --ridge 2,5e1", [0.001, 25])],
)
def test_a_comma_that_can_only_be_a_decimal_mark(run, words, values):
    result = json.loads(run(f"cross-validate {RENTS} --ridge {words} --json"))
    expected = linloss.cross_validate("rents.csv", "rent", features=FEATURES, ridge=values)
    assert result == as_json(expected)


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize(
    ("command", "options", "parts"),
    [
        ("cross-validate", "--ridge 0,1", ["--ridge 0.1 ", "--ridge 0 1"]),
        ("cross-validate", "--ridge 1,1e3", ["--ridge 1.1e3 ", "--ridge 1 1e3"]),
        ("cross-validate", "--ridge 0 1,000", ["--ridge 1.000 ", "--ridge 1000"]),
        ("cross-validate", "--ridge 0,0.1,1", ["--ridge 0 0", "'0,0.1,1'"]),
        ("cross-validate", "--ridge 0 ,1", ["--ridge 0 0", "',1'"]),
        ("cross-validate", "--ridge 0 -1e-3 1", ["--ridge ", "-0.001"]),
        ("cross-validate", "--ridge -0,5", ["--ridge ", "-0.5"]),
        ("cross-validate", "--folds 2.5", ["--folds ", "2.5"]),
        ("cross-validate", "--folds 500", ["--folds loo"]),
        ("cross-validate", "--folds loo --by city", ["--folds loo", "--by "]),
        ("cross-validate", "--folds loo --ridge 1 --standardize", ["--standardize", "--folds 10"]),
        ("cross-validate", "--by city --categories city", ["--by ", "--categories"]),
        ("cross-validate", "--seed -1", ["--seed ", "-1"]),
        ("cross-validate", "--by city -o folds.csv", [".json", "folds.csv"]),
        ("fit", "--ridge -1e-3", ["--ridge ", "-0.001"]),
        ("fit", "--standard-errors clustered", ["--standard-errors ", "--cluster"]),
    ],
)
def test_errors_name_the_options(run, command, options, parts, lang):
    message = run(f"{command} {RENTS} {options} --lang {lang}", 1)
    assert [part for part in parts if part not in message] == []
    assert "=" not in message

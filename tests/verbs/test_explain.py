"""The hand calculation."""

import re
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linloss
from linloss import explain
from linloss._render.document import Equations
from linloss._render.markup import written

X, Y = [[50, 2], [30, 1]], [200, 115]


def flat(explanation):
    return " ".join(explanation.to_text().split())


def test_the_worked_example_line_by_line():
    lines = [line.strip() for line in explain(X, Y, [3, 10], 20, unit="k€").to_text().splitlines()]
    expected = [
        "ŷ⁽¹⁾ = w₁x₁⁽¹⁾ + w₂x₂⁽¹⁾ + b = 3×50 + 10×2 + 20 = 150 + 20 + 20 = 190",
        "ℓ⁽¹⁾ = (190 − 200)² = (−10)² = 100",
        "The estimate falls short of the observed value by 10 k€.",
        "ŷ⁽²⁾ = w₁x₁⁽²⁾ + w₂x₂⁽²⁾ + b = 3×30 + 10×1 + 20 = 90 + 10 + 20 = 120",
        "ℓ⁽²⁾ = (120 − 115)² = 5² = 25",
        "The estimate passes the observed value by 5 k€.",
        "𝓛_𝓓(θ) = (1/N) Σ ℓ⁽ⁿ⁾ = (1/2)(100 + 25) = 125/2 = 62.5",
    ]
    assert [line for line in lines if line in expected] == expected


def test_french_has_decimal_commas_and_an_explicit_language_wins():
    french, following = explain(X, Y, [3, 10], 22.5, "fr"), explain(X, Y, [3, 10], 22.5)
    assert "= (1/2)(56,25 + 56,25) = 112,5/2 = 56,25" in flat(french)
    assert "w = (w₁ ; w₂) = (3 ; 10) et b = 22,5" in flat(french)
    with linloss.config_context(lang="fr"):
        assert flat(following) == flat(french)
        assert "Mean loss" in flat(explain(X, Y, [3, 10], 22.5, "en"))


@pytest.mark.parametrize(
    ("x", "y", "w", "b", "expected"),
    [
        ([-2, 4], -1, [-3, -1], -5, "(−3)×(−2) + (−1)×4 + (−5) = 6 + (−4) + (−5) = −3"),
        ([-2, 4], -1, [-3, -1], -5, "(−3 − (−1))² = (−2)² = 4"),
        ([1, 1], 0.3, [0.1, 0.2], 0, "= 0.1 + 0.2 + 0 = 0.3 ℓ⁽¹⁾ = (0.3 − 0.3)² = 0² = 0"),
        ([1, 1], 0.3, [0.1, 0.2], 0, "equals the observed value"),
        ([1, 1], 1, [0.1, 0.2], -0.3, "0.1 + 0.2 + (−0.3) = 0 ℓ"),
        ([2], 0, [1 / 3], 0, "w₁x₁⁽¹⁾ + b ≈ 0.333333×2 + 0 ≈ 0.666667 + 0 = 0.666667"),
        ([2], 0, [1 / 3], 0, "by about 0.666667"),
        ([1e9 + 0.125], 1e9, [1], 0, "(1,000,000,000.125 − 1,000,000,000)² = 0.125² = 0.015625"),
        ([1e15 + 1], 1e15, [1], 0, "= 1² = 1"),
        ([123456789.123], 123456789.125, [1], 0, "(−0.002)² = 4e−6"),
        ([3e-20], 0, [1], 0, "= (3e−20)² = 9e−40"),
    ],
)
def test_signs_noise_and_rounding(x, y, w, b, expected):
    assert expected in flat(explain([x], [y], w, b))


def by_hand(step):
    """Evaluate a written step exactly."""
    python = written(step[2:], str, str, "({}/{})".format).replace(")(", ")*(").replace(",", "")
    python = python.replace("−", "-").replace("×", "*").replace("²", "**2")
    return eval(re.sub(r"(?<!\*\*)\b\d[\d.]*(e-?\d+)?", r"F('\g<0>')", python), {"F": Fraction})


value = st.one_of(
    st.integers(-9999, 9999).map(lambda n: n / 100),
    st.floats(-1e12, 1e12),
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    rows=st.lists(st.tuples(value, value, value, st.floats(0.01, 9)), min_size=1, max_size=3),
    theta=st.tuples(value, value, value),
    weighted=st.booleans(),
)
def test_every_equals_sign_is_true_and_no_approximation_is_exact(rows, theta, weighted):
    rows = np.array(rows)
    weights = rows[:, 3] if weighted else None
    explanation = explain(
        rows[:, :2], rows[:, 2], theta[:2], theta[2], sample_weight=weights, learning_rate=0.001
    )
    for block in explanation._document():
        for equation in block.equations if isinstance(block, Equations) else ():
            numeric = [step for step in equation.steps if not re.search("[wηΣ]", step)]
            for before, step in pairwise(numeric):
                assert (by_hand(before) == by_hand(step)) == step.startswith("=")


def test_many_rows_and_features_are_elided_but_counted():
    random = np.random.default_rng(0)
    many, y, w = random.integers(9, size=(5000, 30)), np.zeros(5000), np.ones(30)
    explanation = explain(many, y, w, 0)
    assert explanation.mean_loss == linloss.mean_loss(many, y, w, 0)
    text = flat(explanation)
    assert "w₃x₃⁽¹⁾ + ⋯ + w₃₀x₃₀⁽¹⁾ + b" in text
    assert f"+ 0 = {many[0].sum()} ℓ⁽¹⁾" in text
    assert re.search(r"\(1/5000\)\([\d,+ ]+⋯\)", text)
    assert "𝓛 covers all 5,000" in text
    assert "4 of the 30 features" in text


def test_sample_weights_appear_in_the_mean():
    text = flat(explain(X, Y, [3, 10], 20, sample_weight=[2, 1]))
    assert "(1/Σ s) Σ s⁽ⁿ⁾ℓ⁽ⁿ⁾ = (1/3)(2×100 + 1×25) = 225/3 = 75" in text


def test_one_step_of_gradient_descent():
    explanation = explain(X, Y, [3, 10], 20, learning_rate=0.0001)
    assert explanation.step.gradient == (-350, -15, -5)
    text = flat(explanation)
    assert "= (2/2)((−10)×50 + 5×30) = −350" in text
    for line in ["3 − 0.0001×(−350) = 3.035", "(−15) = 10.0015", "(−5) = 20.0005", "has fallen"]:
        assert line in text
    assert explanation.step.mean_loss == pytest.approx(
        linloss.mean_loss(X, Y, [3.035, 10.0015], 20.0005)
    )


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1, 2, 3], [0.1, 0.2, 0.3]),
        ([1, 2, 3], [0.1, 0.3, 0.2]),
        (X, Y),
        ([*range(11)], np.arange(11) / 10),
    ],
)
def test_float_noise_is_no_slope_at_the_best_theta(x, y):
    assert "already the best" in flat(explain(x, y, *linloss.fit(x, y).theta, learning_rate=0.1))


def test_a_small_error_beside_a_large_y_has_a_slope():
    assert "has fallen" in flat(explain([0], [1e15], [0], 1e15 + 1, learning_rate=0.5))


def test_a_large_mean_that_is_rounded_gets_no_equals_sign():
    assert "≈ 36,363,636,363,636" in flat(explain([0] * 11, [2e7] + [0] * 10, [0], 0))


def test_a_step_that_raises_the_loss_is_called_too_long():
    assert "too long" in flat(explain(X, Y, [3, 10], 20, learning_rate=0.01))


def test_rows_keep_their_numbers_when_some_are_skipped():
    text = flat(explain([[np.nan, 1], *X], [1, *Y], [3, 10], 20, missing="skip"))
    assert "ℓ⁽²⁾ = (190 − 200)²" in text
    assert "Rows skipped for a missing value or a weight of 0: 1." in text


def test_a_table_gives_its_names_and_labels_never_misname_a_column():
    frame = pytest.importorskip("pandas").DataFrame({"rooms": [2, 1], "surface": [50, 30]})
    priced = frame.assign(price=Y)
    text = flat(explain(priced, "price", {"surface": 3, "rooms": 10}, 20))
    assert "x₁ surface x₂ rooms y price 1 50 2 200" in text
    with pytest.raises(ValueError, match="label 'surface' on the column 'rooms'"):
        explain(frame, Y, [3, 10], 20, features=["surface", "rooms"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"b": [20, 22.5]}, "one θ, got 2 candidates"),
        ({"features": ["surface"]}, "features must be a list of 2 names"),
        ({"features": "ab"}, "features must be a list of 2 names"),
        ({"features": 3}, "features must be a list of 2 names"),
        ({"learning_rate": 10**400}, "learning_rate must be a number above 0"),
        ({"unit": 1000}, "unit must be text"),
        ({"lang": "de"}, "lang"),
        ({"b": 22, "lang": 5}, "write a number with a point"),
        ({"learning_rate": -1}, "learning_rate must be a number above 0"),
        ({"learning_rate": 1e308}, "θ overflows"),
        ({"lang": "fr", "y": [200, np.nan]}, "manquante"),
        ({"y": [200, np.nan]}, "missing"),
    ],
)
def test_bad_arguments(change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explain(**{"X": X, "y": Y, "w": [3, 10], "b": 20} | change)

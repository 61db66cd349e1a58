"""Comparisons and their standard errors."""

import math
import pickle

import numpy as np
import pytest

from linloss import Theta, compare

X, Y = [[50, 2], [30, 1]], [200, 115]
THETAS = {"A": Theta([3, 10], 20), "B": ([3, 10], 22.5)}


def flat(comparison):
    return " ".join(comparison.to_text().split())


def test_the_worked_example():
    result = compare(X, Y, THETAS)
    assert (result.best, result.tied, result.differing) == ("B", (), ("b",))
    assert result.mean_loss == {"A": 62.5, "B": 56.25}
    assert result.gap == {"A": 6.25, "B": 0}
    assert result.gap_standard_error == {"A": 37.5, "B": 0}
    text = flat(result)
    assert "θ_A 20 190 100 120 25 62.5 6.25 37.5 θ_B 22.5 192.5 56.25 122.5 56.25 56.25" in text
    assert "The best is θ_B, ahead of θ_A by 6.25 ± 37.5" in text
    assert "Chance could explain" in text


@pytest.mark.parametrize("weighted", [False, True])
def test_the_standard_error_is_paired(weighted):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(3000, 2)), random.normal(size=3000)
    s = random.integers(4, size=3000).astype(float) if weighted else np.ones(3000)
    thetas = {"far": ([1, 1], 0), "near": ([0.1, 0], 0), "middle": ([0.5, 0], 0.1)}
    result = compare(x, y, thetas, sample_weight=s if weighted else None)
    delta = (x @ [0.5, 0] + 0.1 - y) ** 2 - (x @ [0.1, 0] - y) ** 2
    gap, n = np.average(delta, weights=s), np.count_nonzero(s)
    error = math.sqrt(n / (n - 1) * np.sum((s * (delta - gap)) ** 2)) / s.sum()
    assert result.gap["middle"] == pytest.approx(gap, rel=1e-12)
    assert result.gap_standard_error["middle"] == pytest.approx(error, rel=1e-12)
    assert "The best is near, ahead of middle" in flat(result)
    assert "Chance alone hardly explains" in flat(result)


def test_ties_go_to_the_first_and_are_announced():
    result = compare(X, Y, {"far": ([3, 10], 0), "high": ([3, 10], 25), "low": ([3, 10], 20)})
    assert (result.best, result.tied) == ("high", ("low",))
    assert "tie between θ_high and θ_low" in flat(result)


def test_float_rounding_does_not_break_a_tie():
    result = compare([[1]], [0.3], {"low": ([0.2], 0), "high": ([0.4], 0)})
    assert result.gap["high"] > 0
    assert result.tied == ("high",)


@pytest.mark.parametrize(
    ("x", "y", "first", "second"),
    [
        ([[0.1, 0.2]], [0.3], ([1, 1], 0), ([0, 0], 0.3)),
        ([1, 2], [100.1, 100.1], ([0], 100.11), ([0], 100.09)),
    ],
)
def test_a_tie_by_hand_is_a_tie(x, y, first, second):
    result = compare(x, y, {"A": first, "B": second})
    assert {result.best, *result.tied} == {"A", "B"}
    assert "e−" not in flat(result)


def test_a_small_gap_beside_a_large_y_is_no_tie():
    assert compare([0], [1e15], {"A": ([0], 1e15 + 1), "B": ([0], 1e15)}).tied == ()


def test_parameters_that_are_left_out_leave_a_mark():
    assert "w₄ ⋯ ŷ⁽¹⁾" in flat(compare([[1] * 5], [1], {"A": ([1] * 5, 0), "B": ([2] * 5, 1)}))


def test_degenerate_comparisons_say_what_they_are():
    assert "only one candidate" in flat(compare(X, Y, {"A": THETAS["A"]}))
    assert "same parameters" in flat(compare(X, Y, {"A": THETAS["A"], "B": THETAS["A"]}))
    one_row = compare(X[:1], Y[:1], THETAS)
    assert one_row.to_dict()["gap_standard_error"]["A"] is None
    assert "One example gives no standard error" in flat(one_row)


def test_candidates_with_different_features_share_their_rows():
    columns = {"surface": [50, 40, 30], "rooms": [2, None, 1], "price": [200, 9999, 115]}
    frame = pytest.importorskip("pandas").DataFrame(columns)
    thetas = {"both": ({"rooms": 10, "surface": 3}, 20), "one": ({"surface": 4}, 0)}
    result = compare(frame, "price", thetas, missing="skip")
    assert (result.n, result.n_skipped) == (2, 1)
    assert result.mean_loss == {"both": 62.5, "one": 12.5}
    assert "ŷ⁽³⁾ ℓ⁽³⁾" in flat(result)
    assert "θ_one 0 4 0 200 0 120 25 12.5" in flat(result)


def test_many_candidates_give_a_short_ranking_and_a_result_of_size_k():
    x = np.arange(500.0)
    result = compare(x, 2 * x, {k: ([k / 1000], 0) for k in range(10_000)})
    assert result.best == 2000
    assert "The best 10 of 10,000 candidates" in flat(result)
    assert len(pickle.dumps(result)) < 100 * 10_000
    assert result.to_dict()["mean_loss"][result.to_dict()["best"]] == 0


@pytest.mark.parametrize("thetas", [{}, [([3, 10], 20)], {"A": ([3, np.nan], 20)}, {"A": 3}])
def test_bad_candidates_are_refused(thetas):
    with pytest.raises((TypeError, ValueError), match=r"thetas|candidate 'A'"):
        compare(X, Y, thetas)


@pytest.mark.parametrize(("spread", "is_clear"), [(0.4, True), (0.41, False)])
def test_the_limit_of_chance_is_students_t(spread, is_clear):
    # The gaps are 1 and 1 ± spread, so t is √3/spread, against 4.303 for 2 degrees of freedom.
    x = np.sqrt([1 - spread, 1, 1 + spread])
    result = compare(x, [0, 0, 0], {"A": ([0], 0), "B": ([1], 0)})
    assert ("hardly" in result.to_text()) == is_clear


def test_rows_of_weight_zero_change_nothing():
    padded = [[40, 9]] * 50 + X + [[40, 9]] * 50, [0] * 50 + Y + [0] * 50
    result = compare(*padded, THETAS, sample_weight=[0] * 50 + [1, 1] + [0] * 50)
    assert result.to_dict() == compare(X, Y, THETAS).to_dict() | {"n_skipped": 100}
    assert "Comparison on 2 examples" in flat(result)
    assert "ŷ⁽⁵¹⁾ ℓ⁽⁵¹⁾ ŷ⁽⁵²⁾ ℓ⁽⁵²⁾" in flat(result)
    assert "Chance could explain" in flat(result)


@pytest.mark.parametrize("heavy", [[1, 0], [1, 1]])
def test_rows_of_almost_no_weight_give_no_confidence(heavy):
    x, y = np.zeros(102), np.array([2, 3] + [2] * 100)
    s = np.array(heavy + [0] * 100) + 1e-9
    result = compare(x, y, {"A": ([0], 0), "B": ([0], 0.5)}, sample_weight=s)
    assert "Chance could explain" in flat(result)


@pytest.mark.parametrize(("x", "y"), [([1, 2], [2, 3]), ([0.1, 0.2, 0.7], [1.1, 1.2, 1.7])])
def test_no_verdict_from_a_gap_that_never_varies_on_a_few_rows(x, y):
    thetas = {"A": ([1], 0), "B": ([1], 0.5)}
    assert "cannot show whether θ_B would do better" in flat(compare(x, y, thetas))
    assert "hardly explains" not in flat(compare(x, y, thetas))
    assert "hardly explains" in flat(compare(x * 50, y * 50, thetas))


def test_a_feature_named_b_is_told_from_the_intercept():
    result = compare({"b": [1, 2]}, [2, 3], {"A": ({"b": 1}, 0), "B": ({"b": 2}, 1)})
    assert result.differing == ("w₁ (b)", "b")

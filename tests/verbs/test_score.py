import math

import numpy as np
import pytest
from awkward import sample, weights

import linloss


@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_scikit_learn(kernel, weighted):
    metrics = pytest.importorskip("sklearn.metrics")
    X, y, w, b = sample(50_001, 4)
    s = weights(len(y)) if weighted else None
    y_hat = X @ w + b
    score = linloss.score(X, y, w, b, sample_weight=s)
    kept = s > 0 if weighted else slice(None)
    assert [score.mean_loss, score.rmse, score.mae, score.r2, score.max_error] == pytest.approx(
        [
            metrics.mean_squared_error(y, y_hat, sample_weight=s),
            metrics.root_mean_squared_error(y, y_hat, sample_weight=s),
            metrics.mean_absolute_error(y, y_hat, sample_weight=s),
            metrics.r2_score(y, y_hat, sample_weight=s),
            metrics.max_error(y[kept], y_hat[kept]),
        ],
        rel=1e-12,
    )
    assert score.mean_error == pytest.approx(np.average(y_hat - y, weights=s), rel=1e-10)


@pytest.mark.parametrize("repeats", [1, 100_001])
@pytest.mark.parametrize("arrange", [np.tile, np.repeat])
def test_r2_with_a_large_offset(kernel, repeats, arrange):
    y_hat, y = (arrange(1e9 + np.array(values), repeats) for values in ([0, 1, 3], [0, 1, 2]))
    assert linloss.score(y_hat, y, [1], 0).r2 == pytest.approx(0.5, rel=1e-14)


@pytest.mark.parametrize("n_rows", [1, 3, 70_001])
def test_r2_of_a_constant_is_undefined(kernel, n_rows):
    y, s = np.full(n_rows, 0.1), weights(n_rows)
    assert math.isnan(linloss.score(y, y, [0], 0.2).r2)
    y[s == 0] = 5
    assert math.isnan(linloss.score(y, y, [0], 0.2, sample_weight=s).r2)


@pytest.mark.parametrize("worst_row", [0, 7, 255, 256, 16_385, 99_990])
def test_worst_row_is_the_first_of_its_ties_and_counts_skipped_rows(kernel, worst_row):
    x, y, s = np.zeros(100_000), np.ones(100_000), np.ones(100_000)
    y[[worst_row, worst_row + 1, worst_row + 8, -1]] = -5
    x[2], y[2] = np.nan, 50
    y[3], s[3] = 60, 0
    score = linloss.score(x, y, [1], 0, sample_weight=s, missing="skip")
    assert (score.worst_row, score.max_error) == (worst_row, 5)
    assert (score.n, score.n_skipped) == (99_998, 2)


def test_worst_row_of_a_perfect_model_has_some_weight():
    s = np.zeros(40_000)
    s[33_333] = 1
    assert linloss.score(s, s, [1], 0, sample_weight=s).worst_row == 33_333


def test_errors_whose_squares_underflow_are_refused():
    x, y = [1e-170, 2e-170], [2e-170, 5e-170]
    with pytest.raises(ValueError, match=r"underflow.*smaller units"):
        linloss.score(x, y, [1], 0)
    with pytest.raises(ValueError, match="underflow"):
        linloss.compare(x, y, {"far": ([1], 0), "near": ([2], 0)})


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_r2_of_a_perfect_model_in_any_unit(unit):
    y = np.array([1, 2, 4]) * unit
    score = linloss.score(y, y, [1], 0)
    assert (score.rmse, score.r2) == (0, 1)

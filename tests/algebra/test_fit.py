import math

import numpy as np
import pytest
from awkward import sample, weights

import linloss


def fit_of_summary(X, y, *, intercept=True, **options):
    return linloss.summarize(X, y, **options).fit(intercept=intercept)


both = pytest.mark.parametrize("fit", [linloss.fit, fit_of_summary])


@both
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("n_rows", [40, 9000])
def test_weighted_least_squares(kernel, fit, intercept, n_rows):
    X, y, _, _ = sample(n_rows, 4)
    X, s = X + 1, weights(n_rows)
    A = np.column_stack([X, np.ones(n_rows)][: 1 + intercept]) * np.sqrt(s)[:, None]
    theta, (squares,), rank, _ = np.linalg.lstsq(A, y * np.sqrt(s), rcond=None)
    variances = squares / ((s > 0).sum() - rank) * (np.linalg.pinv(A) ** 2).sum(axis=1)
    centre = np.average(y, weights=s) if intercept else 0
    best = fit(X, y, sample_weight=s, intercept=intercept)
    assert (best.rank, best.unique, best.n) == (rank, True, (s > 0).sum())
    assert [*best.w, best.b][:rank] == pytest.approx(theta, rel=1e-9)
    assert [*best.w_standard_error, best.b_standard_error][:rank] == pytest.approx(variances**0.5)
    assert best.mean_loss == pytest.approx(squares / s.sum(), rel=1e-12)
    assert best.r2 == pytest.approx(1 - squares / (s @ (y - centre) ** 2), abs=1e-12)
    assert intercept or best.b == 0


def test_a_large_offset(kernel):
    best = linloss.fit(4e9 + np.arange(4), [1, 3, 5, 7])
    assert (best.w.tolist(), best.b, best.rank, best.mean_loss) == ([2], -7999999999, 2, 0)


def test_the_target_is_not_a_feature():
    with pytest.raises(ValueError, match="must not include the target 'y'"):
        linloss.fit({"x": [1, 2], "y": [3, 5]}, "y", features=["x", "y"])


def test_equal_columns_share_their_weight():
    best = linloss.fit([[1, 1], [2, 2], [3, 3]], [2, 4, 6])
    assert best.w == pytest.approx([1, 1], rel=1e-15)
    assert (best.b, best.rank, best.unique) == (pytest.approx(0, abs=1e-15), 2, False)
    assert np.isnan(best.w_standard_error).all()


@both
def test_a_weight_of_two_is_a_repeated_row(fit):
    X, y = np.array([[1, 1], [2, 2], [3, 3]]), np.array([2, 4, 7])
    weighted, repeated = fit(X, y, sample_weight=[1, 2, 1]), fit(X[[0, 1, 1, 2]], y[[0, 1, 1, 2]])
    assert [*weighted.w, weighted.b, weighted.mean_loss] == pytest.approx(
        [*repeated.w, repeated.b, repeated.mean_loss], rel=1e-13
    )


@both
def test_a_constant_column_gets_no_weight(fit):
    best = fit([[0.1, 1], [0.1, 2], [0.1, 3], [0.1, 5]], [3, 5, 7, 12])
    assert (best.w[0], best.rank) == (0, 2)
    assert math.isnan(best.w_standard_error[0])
    assert math.isnan(best.b_standard_error)
    assert best.w_standard_error[1] > 0


def dependent_columns(n_rows):
    rng = np.random.default_rng(3)
    x, z = rng.normal(size=(2, n_rows)) * 10
    celsius = x + 15
    dummies = np.eye(3)[np.arange(n_rows) % 3]
    return {
        "offset": (np.column_stack([x, x + 4e9]), 2),
        "fahrenheit": (np.column_stack([celsius, celsius * 1.8 + 32]), 2),
        "sum": (np.column_stack([x, z, x + z]), 3),
        "dummies": (np.column_stack([x, dummies]), 4),
        "close but distinct": (np.column_stack([x, x + 1e-10 * z]), 3),
    }


@both
@pytest.mark.parametrize("case", dependent_columns(1))
@pytest.mark.parametrize("n_rows", [10, 1000, pytest.param(1_000_000, marks=pytest.mark.slow)])
def test_rank_depends_on_neither_units_nor_row_count(fit, case, n_rows):
    X, rank = dependent_columns(n_rows)[case]
    y = X[:, 0] + np.random.default_rng(4).normal(size=n_rows)
    best = fit(X, y)
    assert best.rank == rank
    assert linloss.mean_loss(X, y, *best.theta) == pytest.approx(best.mean_loss, rel=1e-4)
    rescaled = X * np.array([1e-9, 1e9, 1, 1e3][: X.shape[1]], X.dtype)
    in_other_units = fit(rescaled, y)
    assert in_other_units.rank == rank
    assert linloss.mean_loss(rescaled, y, *in_other_units.theta) == pytest.approx(
        best.mean_loss, rel=1e-4
    )


@both
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_whose_squares_leave_the_range(fit, unit):
    X, y, _, _ = sample(5000, 2)
    expected, found = fit(X, y), fit(X * [unit, 1], y)
    assert found.w * [unit, 1] == pytest.approx(expected.w, rel=1e-10)
    assert found.w_standard_error * [unit, 1] == pytest.approx(expected.w_standard_error)


def test_equal_columns_beside_one_in_tiny_units():
    X, _, _, _ = sample(100, 2)
    best = linloss.fit(X[:, [0, 0, 1]] * [1e9, 1e9, 1e-9], X @ [2, 3])
    assert best.w == pytest.approx([1e-9, 1e-9, 3e9], rel=1e-9)


@both
def test_more_features_than_rows(fit):
    X, y, _, _ = sample(6, 20)
    best = fit(X, y)
    assert (best.rank, best.mean_loss) == (6, 0)
    assert best.w == pytest.approx(np.linalg.pinv(X - X.mean(axis=0), 1e-12) @ y, abs=1e-10)


@both
def test_one_row_and_no_features(fit):
    best = fit([[3, 4]], [5])
    assert (best.w.tolist(), best.b, best.rank) == ([0, 0], 5, 1)
    assert math.isnan(best.r2)
    assert fit(np.empty((3, 0)), [1, 2, 6]).b == 3


@both
@pytest.mark.parametrize("dtype", ["f8", "f4", "i4"])
def test_the_rank_does_not_depend_on_the_dtype(fit, dtype):
    year = np.arange(2020, 2024)
    best = fit(np.column_stack([year, year**2]).astype(dtype), 2 * (year - 2021.5) ** 2)
    assert (best.rank, best.mean_loss) == (3, 0)
    assert best.w == pytest.approx([-8086, 2])


@pytest.mark.parametrize("x", [np.float32(2**24 - 2 + np.arange(2)), np.float16([2046, 2047])])
def test_a_narrow_float_that_varies_by_one_step_counts(x):
    assert linloss.fit(x, [0, 1]).w == pytest.approx([1])


@both
@pytest.mark.parametrize("constant", [np.ones((60, 1)), np.eye(3)[np.arange(60) % 3] * [1, 2, 7]])
def test_r2_is_centred_where_the_features_span_a_constant(fit, constant):
    X, y, _, _ = sample(60, 2)
    X, y, s = np.hstack([X, constant]), y + 100, weights(60)
    best = fit(X, y, sample_weight=s, intercept=False)
    assert best.r2 == pytest.approx(fit(X, y, sample_weight=s).r2, rel=1e-10)
    assert "from 0" not in best.to_text()
    assert "R² is measured from 0" in fit(X[:, :2], y, intercept=False).to_text()


@pytest.mark.parametrize("verb", [linloss.fit, linloss.summarize])
def test_y_is_not_fitted_on_its_own_column_of_an_array(verb):
    table = np.array([[50.0, 2, 200], [30, 1, 115], [72, 3, 290], [18, 1, 85]])
    with pytest.raises(ValueError, match="column 2 of X is y"):
        verb(table, table[:, 2])
    assert verb(table, table[:, 2].copy()).n == 4
    assert verb(table[:, :2], table[:, 2]).n == 4
    assert verb(table[:, 0], table[:, 0]).n == 4


def test_a_feature_named_b_is_told_from_the_intercept():
    best = linloss.fit({"a": [1, 2, 4, 3], "b": [5, 3, 1, 0]}, [1, 2, 4, 4])
    assert [line.split("  ")[2] for line in best.to_text().splitlines()[4:7]] == [
        "a",
        "w₂ (b)",
        "b",
    ]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_dummies_leave_the_other_standard_errors_defined(intercept, seed):
    rng = np.random.default_rng(seed)
    g, h, year = rng.permutation(60) % 3, rng.permutation(60) % 4, rng.integers(2015, 2025, 60)
    X = np.column_stack([np.eye(3)[g], np.eye(4)[h], year, year**2])
    y = g + 0.3 * year + rng.normal(size=60)
    found = linloss.fit(X, y, intercept=intercept).w_standard_error
    expected = linloss.fit(np.delete(X, [0, 3], axis=1), y).w_standard_error
    assert np.isnan(found[:7]).all()
    assert found[7:] == pytest.approx(expected[-2:], rel=1e-6)

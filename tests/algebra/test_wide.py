"""Large and wide problems keep the digits of a QR factorisation, however they are summarised."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import linloss
from linloss._engine import gram

EPSILON = 2.0**-52


@pytest.fixture
def products_taken(monkeypatch):
    """List the batches that were summarised from their sums of products."""
    taken, from_products = [], gram._from_products

    def noting(batch, skip):
        taken.append(totals := from_products(batch, skip))
        return totals

    monkeypatch.setattr(gram, "_from_products", noting)
    return taken


def problem(n, d, condition, noise, offset=0.0, seed=0):
    """Give X, y and the exact solution: every value is a short binary fraction, and the errors are
    ±e in two copies of each row, so they are exactly orthogonal to the features."""
    rng = np.random.default_rng(seed)
    mixing = np.linalg.qr(rng.normal(size=(d, d)))[0] * np.geomspace(1, 1 / condition, d)
    X = np.round(rng.normal(size=(n // 2, d)) @ mixing.T * 2**32) / 2**32 + offset
    w, errors = (
        rng.integers(1, 9, d) * rng.choice([-1, 1], d),
        np.round(rng.normal(size=n // 2) * noise * 2**32) / 2**32,
    )
    order = rng.permutation(n)
    return (
        np.vstack([X, X])[order],
        np.append(X @ w + 3 + errors, X @ w + 3 - errors)[order],
        w,
        np.mean(errors**2),
    )


@pytest.mark.parametrize("noise", [1e-7, 1e-3, 1])
@pytest.mark.parametrize("condition", [1, 8, 1e3, 1e7])
@pytest.mark.parametrize(
    ("n", "d"),
    [
        (20_000, 16),
        pytest.param(20_000, 33, marks=pytest.mark.slow),
        pytest.param(3000, 150, marks=pytest.mark.slow),
    ],
)
def test_digits_hold_at_every_conditioning(kernel, products_taken, n, d, condition, noise):
    X, y, w, loss = problem(n, d, condition, noise, offset=100.0)
    summary = linloss.summarize(X, y)
    assert bool(products_taken) == (condition <= 8)
    found, size = summary.fit(), np.abs(w) @ X.std(axis=0)
    # These are the bounds of a QR factorisation, with small constants.
    assert np.abs(found.w - w).max() <= 4 * EPSILON * condition * (size + condition * noise)
    assert abs(found.mean_loss**0.5 - loss**0.5) <= 4 * EPSILON * (size + noise)
    best = linloss.fit(X, y)
    assert_allclose(best.w, w, rtol=1e-13)
    strengths, directions = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[1:]
    errors = np.sqrt(loss * n / (n - d - 1)) * np.linalg.norm(directions.T / strengths, axis=1)
    assert_allclose(best.w_standard_error, errors, rtol=20 * EPSILON * (condition + size / noise))


def test_sums_of_products_take_weights_gaps_and_constants(products_taken):
    X, y, _, _ = problem(30_000, 17, 3, 0.1)
    X[:, 2], X[:, 3], X[:29_000, 4] = 0.1, np.arange(30_000), 0
    X[::1000, 5], s = np.nan, np.random.default_rng(1).random(30_000).round(1) * 1e40
    options = {"missing": "skip"}
    whole = linloss.summarize(X, y, sample_weight=s, **options)
    parts = sum(
        linloss.summarize(X[i::3], y[i::3], sample_weight=s[i::3], **options) for i in range(3)
    )
    assert (len(products_taken), whole.n, whole.n_skipped) == (1, parts.n, parts.n_skipped)
    found, expected = whole.fit(), parts.fit()
    assert (found.rank, found.w[2]) == (17, 0)
    assert_allclose(
        [*found.w, found.b, found.r2], [*expected.w, expected.b, expected.r2], rtol=1e-10
    )


@pytest.mark.parametrize("scale", [1e-170, 1e160])
def test_squares_out_of_range_take_the_safe_way(products_taken, scale):
    X, y, w, _ = problem(70_000, 16, 1, 1)
    X[:, 3] *= scale
    assert linloss.fit(X, y).w[3] * scale == pytest.approx(w[3], rel=1e-12)
    assert not products_taken


def test_large_data_still_name_their_faults():
    X, y, w, _ = problem(70_000, 16, 1, 1)
    assert linloss.fit(X, X @ w).mean_loss == 0
    with pytest.raises(ValueError, match="own column"):
        linloss.fit(X, X[:, 2])
    X[60_000, 4] = np.nan
    with pytest.raises(ValueError, match="row 60000, column 4"):
        linloss.fit(X, y)


def test_the_bits_do_not_depend_on_the_threads():
    for condition in (1, 1e5):
        X, y, _, _ = problem(40_000, 40, condition, 1)
        with linloss.config_context(threads=1):
            alone = linloss.summarize(X, y)
        with linloss.config_context(threads=5):
            assert linloss.summarize(X, y) == alone

import pickle
from fractions import Fraction

import numpy as np
import pytest
from awkward import APARTMENTS, sample, weights

import linloss


@pytest.mark.parametrize(("n_rows", "d"), [(1, 1), (3, 5), (9001, 0), (9001, 4), (20_000, 37)])
def test_answers_as_the_data_would(kernel, n_rows, d):
    X, y, w, b = sample(n_rows, d, 9)
    y[5::77] = np.nan
    options = {"sample_weight": weights(n_rows), "missing": "skip"}
    summary = linloss.summarize(X, y, **options)
    mean_losses, gradients = linloss.loss_and_gradient(X, y, w, b, **options)
    n = (np.isfinite(y) & (weights(n_rows) > 0)).sum()
    assert (summary.n, summary.n_skipped) == (n, n_rows - n)
    np.testing.assert_allclose(summary.mean_loss(w, b), mean_losses, rtol=1e-13)
    found = summary.loss_and_gradient(w, b)
    assert (found[0] == summary.mean_loss(w, b)).all()
    np.testing.assert_allclose(found[1], gradients, atol=1e-13 * abs(gradients).max())


def test_more_features_than_a_tile_has_rows():
    X, y, w, b = sample(700, 300)
    merged = linloss.summarize(X[:350], y[:350]) + linloss.summarize(X[350:], y[350:])
    assert merged.mean_loss(w, b) == pytest.approx(linloss.mean_loss(X, y, w, b), rel=1e-13)


def test_a_loss_near_zero_keeps_its_digits_despite_offsets():
    rng = np.random.default_rng(0)
    x = 1e6 + rng.integers(0, 1000, 50_000)
    y = 2 * x + 3 + rng.choice([-1, 1], 50_000) * 2.0**-20
    assert linloss.summarize(x, y).mean_loss([2], 3) == pytest.approx(2.0**-40, rel=1e-6)


def test_adding_and_pickling():
    X, y, w, b = sample(3000, 3)
    s = weights(3000) * np.repeat([1e13, 1e11, 1e14], 1000)
    parts = [
        pickle.loads(pickle.dumps(linloss.summarize(X[rows], y[rows], sample_weight=s[rows])))
        for rows in np.split(np.arange(3000), 3)
    ]
    expected = linloss.mean_loss(X, y, w, b, sample_weight=s)
    assert sum(parts).n == (s > 0).sum()
    assert sum(parts).mean_loss(w, b) == pytest.approx(expected, rel=1e-14)
    assert parts[0] == pickle.loads(pickle.dumps(parts[0])) != parts[1]


@pytest.mark.parametrize("features", [["rooms", "m2"], None])
def test_different_features_do_not_add(features):
    named = linloss.summarize(*APARTMENTS, features=["m2", "rooms"])
    with pytest.raises(ValueError, match=r"same features.*'m2', 'rooms'"):
        named + linloss.summarize(*APARTMENTS, features=features)


def test_named_weights_keep_their_own_order():
    summary = linloss.summarize(*APARTMENTS, features=["m2", "rooms"])
    mean_loss, gradient = summary.loss_and_gradient({"rooms": 10, "m2": 3}, 20)
    assert [mean_loss, *gradient] == pytest.approx([62.5, -15, -350, -5])
    with pytest.raises(ValueError, match="no column 'area'"):
        summary.mean_loss({"area": 3}, 20)
    with pytest.raises(ValueError, match="the summary has no column names"):
        linloss.summarize(*APARTMENTS).mean_loss({"m2": 3, "rooms": 10}, 20)


@pytest.mark.parametrize("parameters", [[3], [1], [0, 2], [1, 3]])
def test_the_slopes_vanish_at_a_slice_minimum(parameters):
    X, y, w, b = sample(500, 3)
    lowest = linloss.summarize(X + 1, y).slice_minimum(w, b, parameters)
    gradient = linloss.loss_and_gradient(X + 1, y, *lowest)[1]
    assert gradient[parameters] == pytest.approx(0, abs=1e-9)
    assert (np.delete([*lowest.w, lowest.b], parameters) == np.delete([*w, b], parameters)).all()


@pytest.mark.parametrize("weight", [0, 1])
def test_a_missing_value_is_an_error_whatever_its_weight(weight):
    X, y, _, _ = sample(600, 2)
    X[300, 1] = np.nan
    s = np.where(np.arange(600) < 100, 1, weight)
    with pytest.raises(ValueError, match="row 300, column 1"):
        linloss.summarize(X, y, sample_weight=s)


def test_too_many_features():
    with pytest.raises(ValueError, match="at most 2048 features, got 100000"):
        linloss.summarize(np.broadcast_to(1.0, (10**9, 10**5)), np.broadcast_to(1.0, 10**9))


@pytest.mark.parametrize("repeats", [1, pytest.param(20_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize("d", [1, 6])
def test_the_documented_error_bound(d, offset, repeats):
    X, noise, w, b = sample(97, d)
    X += offset
    y = X @ w + b + 1e-7 * noise
    exact = np.vectorize(Fraction, [object])
    errors = exact(X) @ exact(w) + Fraction(b) - exact(y)
    found = linloss.summarize(np.tile(X, (repeats, 1)), np.tile(y, repeats)).mean_loss(w, b)
    terms = y.std() + abs(w) @ X.std(axis=0) + abs(b - y.mean()) + abs(w) @ abs(X.mean(axis=0))
    assert abs(found**0.5 - float(errors @ errors / 97) ** 0.5) <= (d + 4) * 2.0**-52 * terms


@pytest.mark.parametrize("parameters", [[-1], [3], ["m2"]])
def test_a_slice_needs_real_positions(parameters):
    with pytest.raises(ValueError, match="positions from 0 to 2"):
        linloss.summarize(*APARTMENTS).slice_minimum([3, 10], 20, parameters)

"""The two apartments, to the digit."""

import numpy as np
import pytest
from awkward import APARTMENTS

import linloss

X, y = APARTMENTS
w = [3, 10]

both = pytest.mark.parametrize("api", [linloss, linloss.reference])


@both
@pytest.mark.parametrize(
    ("b", "y_hat", "losses", "mean_loss", "gradient"),
    [
        (20, [190, 120], [100, 25], 62.5, [-350, -15, -5]),
        (22.5, [192.5, 122.5], [56.25, 56.25], 56.25, [-150, -7.5, 0]),
    ],
)
def test_each_theta(kernel, api, b, y_hat, losses, mean_loss, gradient):
    assert api.predict(X, w, b).tolist() == y_hat
    assert api.losses(X, y, w, b).tolist() == losses
    assert api.mean_loss(X, y, w, b) == mean_loss
    assert type(api.mean_loss(X, y, w, b)) is float
    found_loss, found_gradient = api.loss_and_gradient(X, y, w, b)
    assert (found_loss, found_gradient.tolist()) == (mean_loss, gradient)


@both
def test_both_thetas_at_once(api):
    assert api.mean_loss(X, y, w, [20, 22.5]).tolist() == [62.5, 56.25]
    assert api.mean_loss(X, y, [w, w], 20).tolist() == [62.5, 62.5]
    assert api.predict(X, w, [20, 22.5]).tolist() == [[190, 192.5], [120, 122.5]]
    assert api.losses(X, y, [w], [20]).tolist() == [[100], [25]]


def test_score():
    score = linloss.score(X, y, w, 20)
    assert (score.n, score.n_skipped, score.worst_row) == (2, 0, 0)
    assert (score.mean_loss, score.mae, score.mean_error, score.max_error) == (62.5, 7.5, -2.5, 10)
    assert score.rmse == np.sqrt(62.5)
    assert score.r2 == pytest.approx(1 - 62.5 / 42.5**2, rel=1e-15)


def test_two_sales_do_not_determine_three_parameters():
    best = linloss.fit(X, y)
    assert (best.mean_loss, best.rank, best.unique) == (0, 2, False)
    assert best.w == pytest.approx([85 * 20 / 401, 85 / 401], rel=1e-14)


def test_wine(data_folder):
    table = np.loadtxt(data_folder / "winequality-red.csv", delimiter=";", skiprows=1)
    X, y = table[:, [10, 1, 9]], table[:, 11]
    w, b = [0.3, -1.2, 0.7], 2.7
    assert linloss.mean_loss(X, y, w, b) == 0.4332921969981238
    repeated = np.tile(X, (6254, 1)), np.tile(y, 6254)
    assert linloss.mean_loss(*repeated, w, b) == 0.4332921969981238

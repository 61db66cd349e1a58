"""The formulas as plain Python loops, to read beside the mathematics and to check the core by.

The four verbs have the signatures, result types and errors of their namesakes in `linloss`, with
which they share the reading and checking of arguments, and none of the arithmetic.
"""

from collections.abc import Sequence
from typing import Any

from linloss._base.types import DataLike, Floats, Missing, ParameterLike, PerCandidate
from linloss._engine.lists import Lists
from linloss._inputs.data import NO_Y

__all__ = ["loss_and_gradient", "losses", "mean_loss", "predict"]


def predict_row(x: Sequence[float], w: Sequence[float], b: float) -> float:
    """ŷ = z = Σ wᵢxᵢ + b"""
    d = len(w)
    z = b
    for i in range(d):
        z += w[i] * x[i]
    y_hat = z
    return y_hat


def row_loss(y_hat: float, y: float) -> float:
    """ℓ = (ŷ − y)², as a product, from which `** 2` can differ in the last bit."""
    loss = (y_hat - y) * (y_hat - y)
    return loss


def mean_over(D: Sequence[tuple[Sequence[float], float]], w: Sequence[float], b: float) -> float:
    """𝓛 = (1/N) Σ ℓ"""
    N = len(D)
    total = 0.0
    for x, y in D:
        y_hat = predict_row(x, w, b)
        total += row_loss(y_hat, y)
    return total / N


def predict_row_with_levels(x: Sequence[Any], w: Sequence[Any], b: float) -> float:
    """ŷ, where a category's wᵢ maps each level to a weight, and its xᵢ is the row's level."""
    z = b
    for i in range(len(w)):
        z += w[i][x[i]] if isinstance(w[i], dict) else w[i] * x[i]
    return z


def weighted_average(losses: Sequence[float], sample_weight: Sequence[float]) -> float:
    """𝓛 = Σ s·ℓ / Σ s"""
    total = total_weight = 0.0
    for loss, s in zip(losses, sample_weight, strict=True):
        total += s * loss
        total_weight += s
    return total / total_weight


def predict(
    X: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    missing: Missing = "raise",
    out: Floats | None = None,
) -> Floats:
    """ŷ for each row.

    >>> predict([[50, 2], [30, 1]], [3, 10], 20)
    array([190., 120.])
    """
    given = Lists(X, NO_Y, w, b, missing, out=out)
    return given.per_row([_estimates(given, w, b) for w, b in given.thetas])


def losses(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    missing: Missing = "raise",
    out: Floats | None = None,
) -> Floats:
    """ℓ for each row.

    >>> losses([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    array([100.,  25.])
    """
    given = Lists(X, y, w, b, missing, out=out)
    return given.per_row([_losses(given, w, b) for w, b in given.thetas])


def mean_loss(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> PerCandidate:
    """𝓛, from a plain running total.

    >>> mean_loss([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    62.5
    """
    given = Lists(X, y, w, b, missing, sample_weight, averages=True)
    return given.per_candidate([_mean_loss(given, w, b) for w, b in given.thetas])


def loss_and_gradient(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> tuple[PerCandidate, Floats]:
    """𝓛, and its gradient in w's order with b last.

    >>> loss_and_gradient([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    (62.5, array([-350.,  -15.,   -5.]))
    """
    given = Lists(X, y, w, b, missing, sample_weight, averages=True)
    return (
        given.per_candidate([_mean_loss(given, w, b) for w, b in given.thetas]),
        given.gradients([_gradient(given, w, b) for w, b in given.thetas]),
    )


def _estimates(given: Lists, w: list[Any], b: float) -> list[float]:
    estimate = predict_row_with_levels if given.has_levels else predict_row
    return [estimate(x, w, b) for x in given.X]


def _losses(given: Lists, w: list[Any], b: float) -> list[float]:
    return list(map(row_loss, _estimates(given, w, b), given.y))


def _mean_loss(given: Lists, w: list[Any], b: float) -> float:
    if given.sample_weight is None and not given.has_levels:
        return mean_over(list(zip(given.X, given.y, strict=True)), w, b)
    return weighted_average(_losses(given, w, b), given.sample_weight or [1.0] * len(given.y))


def _gradient(given: Lists, w: list[Any], b: float) -> list[Any]:
    """∂𝓛/∂wᵢ is the mean of 2(ŷ − y)·xᵢ, and ∂𝓛/∂b is the mean of 2(ŷ − y).

    For a level's weight, xᵢ is 1 in the rows that have that level, and 0 in the others.
    """
    errors = [y_hat - y for y_hat, y in zip(_estimates(given, w, b), given.y, strict=True)]
    s = given.sample_weight or [1.0] * len(errors)

    def slope(column: list[float]) -> float:
        return 2 * weighted_average([error * x for error, x in zip(errors, column, strict=True)], s)

    gradient: list[Any] = []
    for i in range(len(w)):
        if isinstance(w[i], dict):
            gradient.append([slope([x[i] == level for x in given.X]) for level in w[i]])
        else:
            gradient.append(slope([x[i] for x in given.X]))
    gradient.append(2 * weighted_average(errors, s))
    return gradient

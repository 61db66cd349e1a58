"""The verbs that evaluate θ on the data: validate, run, finish."""

import math
from typing import Any

import numpy as np

from linloss import _passes
from linloss._core import Task, shortcut
from linloss._inputs import (
    NO_Y,
    check_data,
    check_out,
    check_theta,
    check_underflow,
    uncertain_order,
)
from linloss._results import Score
from linloss._types import DataLike, Floats, Missing, ParameterLike, PerCandidate

# Plain integers reach the core faster than members of an enum.
_PREDICT = int(Task.PREDICT)
_LOSSES = int(Task.LOSSES)
_MEAN_LOSS = int(Task.MEAN_LOSS)
_GRADIENT = int(Task.GRADIENT)


def predict(
    X: DataLike,
    w: ParameterLike,
    b: ParameterLike,
    *,
    missing: Missing = "raise",
    out: Floats | None = None,
) -> Floats:
    """Compute ŷ = w·x + b for each row.

    X is (N, d): an array, a list, a table or a file. w is (d,) or (K, d), or maps column names to
    weights; b is a number or (K,). The result is (N,), or (N, K) for K candidates, and goes to
    `out` if given. With missing="skip", a row with a missing value gives NaN.

    >>> predict([[50, 2], [30, 1]], [3, 10], 20)
    array([190., 120.])
    """
    result: Floats | None = (
        None if out is not None else shortcut(_PREDICT, X, None, w, b, None, missing)
    )
    return _per_row(Task.PREDICT, X, NO_Y, w, b, missing, out) if result is None else result


def losses(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike,
    *,
    missing: Missing = "raise",
    out: Floats | None = None,
) -> Floats:
    """Compute ℓ = (ŷ − y)² for each row.

    y is (N,), or a column's name. The rest is as in `predict`.

    >>> losses([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    array([100.,  25.])
    """
    result: Floats | None = (
        None if out is not None else shortcut(_LOSSES, X, y, w, b, None, missing)
    )
    return _per_row(Task.LOSSES, X, y, w, b, missing, out) if result is None else result


def mean_loss(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike,
    *,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> PerCandidate:
    """Compute 𝓛 = (1/N) Σ ℓ, or Σ s·ℓ / Σ s with sample weights s.

    The result is a float, or (K,) for K candidates, which share one pass over the data.

    >>> X, y = [[50, 2], [30, 1]], [200, 115]
    >>> mean_loss(X, y, [3, 10], 20)
    62.5
    >>> mean_loss(X, y, [3, 10], [20, 22.5])
    array([62.5 , 56.25])
    """
    result = shortcut(_MEAN_LOSS, X, y, w, b, sample_weight, missing)
    if result is not None:
        return result
    data, candidates = check_data(X, y, check_theta(w, b), sample_weight, missing)
    return candidates.unpack(_passes.mean_losses(data, candidates).values)


def loss_and_gradient(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike,
    *,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> tuple[PerCandidate, Floats]:
    """Compute 𝓛 and its gradient: ∂𝓛/∂wᵢ = (2/N) Σ (ŷ − y)·xᵢ, then ∂𝓛/∂b = (2/N) Σ (ŷ − y).

    The gradient is (d + 1,), in w's order with b last, or (K, d + 1) for K candidates.

    >>> loss_and_gradient([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    (62.5, array([-350.,  -15.,   -5.]))
    """
    result: tuple[float, Floats] | None = shortcut(_GRADIENT, X, y, w, b, sample_weight, missing)
    if result is not None:
        return result
    data, candidates = check_data(X, y, check_theta(w, b), sample_weight, missing)
    totals = _passes.total_for(Task.GRADIENT, data, candidates)
    return candidates.unpack(totals.means()), candidates.unpack_gradients(totals.gradients())


def score(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike,
    *,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Score:
    """Compute 𝓛, RMSE, MAE, the mean and largest errors and R², in one pass.

    >>> result = score([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    >>> result.mean_loss, result.mae, result.mean_error, result.worst_row
    (62.5, 7.5, -2.5, 0)
    """
    data, candidates = check_data(X, y, check_theta(w, b), sample_weight, missing)
    totals = _passes.total_for(Task.SCORE, data, candidates)
    mean_losses = totals.means()
    max_errors, worst_rows = totals.peaks()
    check_underflow(mean_losses, max_errors)
    # The variance of y is kept apart from a power of two, so that it stays within range.
    spread_of_y, exponent = math.frexp(totals.moments()[1][0, 0])
    variance_of_y = spread_of_y / totals.weight * spread_of_y
    with np.errstate(over="ignore"):
        r2 = 1 - np.ldexp(mean_losses, -2 * exponent) / (variance_of_y or np.nan)
    fields = (
        mean_losses,
        np.sqrt(mean_losses),
        totals.means(1),
        totals.means(2),
        max_errors,
        worst_rows if data.in_order else np.full(len(worst_rows), np.nan),
        r2,
    )
    return Score(totals.n, totals.n_skipped, *map(candidates.unpack, fields))


def _per_row(
    task: Task, X: Any, y: Any, w: Any, b: Any, missing: Missing, out: Floats | None
) -> Floats:
    data, candidates = check_data(X, y, check_theta(w, b), None, missing)
    if not data.in_order:
        raise uncertain_order()
    streams_to_out = out is not None and data.source.n_rows is None
    if out is not None and data.source.n_rows is not None:
        check_out(out, candidates.shape_for(data.source.n_rows), data, (w, b))
    result: Floats = _passes.per_row(task, data, candidates, None if streams_to_out else out)
    if out is None or not streams_to_out:
        return result
    result = np.asarray(result)  # Only reading told the length.
    check_out(out, result.shape, data, (w, b))
    out[...] = result
    return out

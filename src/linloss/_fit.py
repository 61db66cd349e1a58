"""The best θ, from the moments of the data."""

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from linloss._core import Job, Task, Totals
from linloss._inputs import Data, check_features, finite, overflow
from linloss._least_squares import LeastSquares, lengths
from linloss._moments import EPSILON, Moments, read_moments
from linloss._passes import total
from linloss._results import Fit
from linloss._theta import Theta
from linloss._types import DataLike, Floats, Missing, Names

# The data are read again when they are few, or when about two digits or more are in doubt.
_FEW_ROWS = 1000
_ILL_CONDITIONED = 50
_CANCELLATION_IN_B = 1000
_MOST_REFINEMENTS = 4
_NEGLIGIBLE = 1e-27  # A term this small beside the largest is what refining leaves of a true 0.
_LARGEST_TO_REFINE = 1e140  # Beyond it, and below its inverse, exact products leave the range.


def fit(
    X: DataLike,
    y: DataLike,
    *,
    features: Iterable[Hashable] | None = None,
    intercept: bool = True,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Fit:
    """Find the θ with the least 𝓛, and the standard errors of its parameters.

    `features` chooses the columns of a table, or names those of an array. intercept=False holds b
    at 0. Where several θ are equally good, the one with the least ‖w‖ is returned.

    >>> best = fit([0, 1, 2, 3], [1, 3, 5, 7])
    >>> best.w, best.b
    (array([2.]), 1.0)
    """
    data = check_features(X, y, features, sample_weight, missing)
    return fit_totals(read_moments(X, y, data), data.names, bool(intercept), data)


def fit_totals(
    totals: Totals, names: Names | None, intercept: bool, data: Data | None = None
) -> Fit:
    """Solve from the totals, and refine on the data if they are at hand and it is worth it."""
    moments = Moments.of(totals)
    with np.errstate(over="ignore", invalid="ignore"):
        problem = moments.least_squares(intercept=intercept)
        w = problem.w
        finite(w * moments.means[:-1])
    b = moments.best_b(w) if intercept else 0.0
    if data is not None and _is_worth_refining(moments, problem, b, intercept):
        w, b = _refine(data, moments, problem, b, intercept)

    rank = problem.rank + intercept
    spreads = lengths(moments.factor(centred=intercept))
    # Centring takes a dimension from the features exactly when they can express a constant.
    has_constant = intercept or moments.least_squares(intercept=True).rank < problem.rank
    spread_of_y = float(lengths(moments.R[:, -1]) if has_constant else spreads[-1])
    residual = problem.residual
    if rank == totals.n or residual <= 4 * EPSILON * (spreads @ np.abs([*w, 1])):
        residual = 0.0  # All that is left is our own rounding.
    if not math.isfinite(residual * residual):
        raise overflow()
    freedom = totals.n - rank
    sigma = residual / math.sqrt(freedom) if freedom else math.nan
    b_sensitivity = math.hypot(1, problem.sensitivity_of(moments.means[:-1]))

    return Fit(
        theta=Theta(by_name(w + 0.0, names), b + 0.0),  # Adding 0 turns −0 into 0.
        mean_loss=residual * residual,
        r2=1 - (residual / spread_of_y) ** 2 if spread_of_y else math.nan,
        rank=rank,
        n=totals.n,
        n_skipped=totals.n_skipped,
        intercept=intercept,
        w_standard_error=by_name(sigma * problem.sensitivities(), names),
        b_standard_error=sigma * b_sensitivity if intercept else math.nan,
        _r2_is_from_zero=not has_constant,
    )


def by_name(values: Floats, names: Names | None) -> Any:
    """One value per feature, as a dict if the features have names."""
    return values if names is None else dict(zip(names, values.tolist(), strict=True))


def _is_worth_refining(moments: Moments, problem: LeastSquares, b: float, intercept: bool) -> bool:
    sizes = moments.sizes()
    sizes = sizes[sizes > 0]
    if not ((sizes > 1 / _LARGEST_TO_REFINE) & (sizes < _LARGEST_TO_REFINE)).all():
        return False
    terms_of_b = np.abs(moments.means) @ np.abs([*problem.w, 1])
    # A b that is lost in the scatter of y has no digits worth saving.
    b_size = max(abs(b), problem.residual / math.sqrt(moments.n))
    return bool(
        moments.n <= _FEW_ROWS
        or problem.condition > _ILL_CONDITIONED
        or (intercept and terms_of_b > _CANCELLATION_IN_B * b_size)
    )


def _refine(
    data: Data, moments: Moments, problem: LeastSquares, b: float, intercept: bool
) -> tuple[Floats, float]:
    """Take Newton steps, on a gradient that is computed to about 32 digits."""
    w, x_means = problem.w, moments.means[:-1]
    sizes = np.append(moments.sizes()[:-1], 1.0)
    for _ in range(_MOST_REFINEMENTS):
        totals = total(data, Job(Task.PRECISE_GRADIENT, w[None, :], np.array([b]), data.skip))
        sums = totals.exact_sums()
        slopes = _centred(sums, moments) if intercept else sums[:-1].sum(axis=1)
        w_step = problem.step(slopes / totals.weight)
        b_step = -float(sums[-1].sum() / totals.weight + w_step @ x_means) if intercept else 0.0
        theta, step = np.append(w + w_step, b + b_step), np.append(w_step, b_step)
        terms = np.abs(theta) * sizes
        theta[terms <= _NEGLIGIBLE * terms.max()] = 0
        settled = (theta == [*w, b]).all()
        w, b = theta[:-1], float(theta[-1])
        doubt = 16 * EPSILON * problem.condition * (np.abs(step) @ sizes)  # The step's own error.
        if settled or doubt <= EPSILON * terms.min(initial=np.inf, where=theta != 0):
            break
    return w, b


def _centred(sums: Floats, moments: Moments) -> Floats:
    """Σ e·(x − x̄), from Σ e·x and Σ e, whose leading digits may all cancel."""
    from fractions import Fraction

    *products, errors = (Fraction(hi) + Fraction(lo) for hi, lo in sums.tolist())
    means = zip(moments.means[:-1].tolist(), moments.means_lo[:-1].tolist(), strict=True)
    return np.array(
        [
            float(product - errors * (Fraction(hi) + Fraction(lo)))
            for product, (hi, lo) in zip(products, means, strict=True)
        ]
    )

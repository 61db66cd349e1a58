"""The best θ and its standard errors, from the moments of the data."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from linloss._algebra.least_squares import LeastSquares, lengths
from linloss._algebra.moments import EPSILON, Moments
from linloss._base.types import Floats
from linloss._core import Totals
from linloss._inputs.faults import finite, overflow

# A pass over the data that gives the totals of the task "precise_gradient" at (w, b).
PreciseGradient: TypeAlias = Callable[[Floats, Floats], Totals]

# The data are read again when they are few, or when about two digits or more are in doubt.
_FEW_ROWS = 1000
_ILL_CONDITIONED = 50
_CANCELLATION_IN_B = 1000
_MOST_REFINEMENTS = 4
_NEGLIGIBLE = 1e-27  # A term this small beside the largest is what refining leaves of a true 0.
_LARGEST_TO_REFINE = 1e140  # Beyond it, and below its inverse, exact products leave the range.


def best_theta(
    moments: Moments, intercept: bool, gradient: PreciseGradient | None
) -> dict[str, Any]:
    """Give w, b and the measures of a `Fit`, refined on the data if they are at hand."""
    with np.errstate(over="ignore", invalid="ignore"):
        problem = moments.solve(intercept=intercept)
        w = problem.w
        finite(w * moments.x_means)
    b = moments.best_b(w) if intercept else 0.0
    if gradient is not None and _is_worth_refining(moments, problem, b, intercept):
        w, b = _refine(gradient, moments, problem, b, intercept)

    rank = problem.rank + intercept
    spreads = lengths(moments.R) if intercept else moments.sizes()
    # The features span a constant exactly when centring lowers their rank.
    has_constant = intercept or moments.solve(intercept=True).rank < problem.rank
    spread_of_y = float(lengths(moments.R_of_y) if has_constant else spreads[-1])
    residual = problem.residual
    if rank == moments.n or residual <= 4 * EPSILON * (spreads @ np.abs([*w, 1])):
        residual = 0.0  # All that is left is our own rounding.
    if not math.isfinite(residual * residual):
        raise overflow()
    sigma = residual / math.sqrt(moments.n - rank) if moments.n > rank else math.nan
    b_sensitivity = math.hypot(1, problem.sensitivity_of(moments.x_means))
    return {
        "w": w + 0.0,  # Adding 0 turns −0 into 0.
        "b": b + 0.0,
        "mean_loss": residual * residual,
        "r2": 1 - (residual / spread_of_y) ** 2 if spread_of_y else math.nan,
        "_r2_is_from_zero": not has_constant,
        "rank": rank,
        "w_standard_error": sigma * problem.sensitivities(),
        "b_standard_error": sigma * b_sensitivity if intercept else math.nan,
    }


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
    gradient: PreciseGradient, moments: Moments, problem: LeastSquares, b: float, intercept: bool
) -> tuple[Floats, float]:
    """Take Newton steps, on a gradient that is computed to about 32 digits."""
    w, x_means = problem.w, moments.x_means
    sizes = np.append(moments.sizes()[:-1], 1.0)
    for _ in range(_MOST_REFINEMENTS):
        totals = gradient(w[None, :], np.array([b]))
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
    means = zip(moments.x_means.tolist(), moments.means_lo[:-1].tolist(), strict=True)
    return np.array(
        [
            float(product - errors * (Fraction(hi) + Fraction(lo)))
            for product, (hi, lo) in zip(products, means, strict=True)
        ]
    )

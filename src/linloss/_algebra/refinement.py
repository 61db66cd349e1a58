"""Reading the data again, to mend the digits that an ill-conditioned fit has lost."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from linloss._algebra.least_squares import EPSILON, LeastSquares
from linloss._algebra.moments import Moments
from linloss._base.types import Floats
from linloss._core import Totals, centred_sums

# A pass over the data that gives the totals of the task "precise_gradient" at (w, b).
PreciseGradient: TypeAlias = Callable[[Floats, float], Totals]

# The data are read again when they are few, or when about two digits or more are in doubt.
_FEW_ROWS = 1000
_ILL_CONDITIONED = 50
_CANCELLATION_IN_B = 1000
_CHANCE = 10  # In standard errors.
_MOST_REFINEMENTS = 4
_NEGLIGIBLE = 1e-27  # A term this small beside the largest is what refining leaves of a true 0.
_LARGEST_TO_REFINE = 1e140  # Beyond it, and below its inverse, exact products leave the range.


def refine(
    gradient: PreciseGradient, moments: Moments, intercept: bool, problem: LeastSquares, b: float
) -> tuple[Floats, float]:
    """Take Newton steps, on a gradient that is computed to about 32 digits, if that is worth it."""
    w, x_means, sizes = problem.w[0], moments.x_means, moments.stack.sizes()[0]
    if not _is_worth_refining(moments, sizes, problem, b, intercept):
        return w, b
    sizes[-1] = 1  # The last parameter is b, and not y.
    for _ in range(_MOST_REFINEMENTS):
        totals = gradient(w, b)
        sums = totals.exact_sums()
        slopes = (
            centred_sums(sums, moments.means, moments.means_lo)
            if intercept
            else sums[:-1].sum(axis=1)
        )
        w_step = problem.step(slopes[None] / totals.weight)[0]
        b_step = -float(sums[-1].sum() / totals.weight + w_step @ x_means) if intercept else 0.0
        theta, step = np.append(w + w_step, b + b_step), np.append(w_step, b_step)
        terms = np.abs(theta) * sizes
        theta[terms <= _NEGLIGIBLE * terms.max()] = 0
        settled = (theta == [*w, b]).all()
        w, b = theta[:-1], float(theta[-1])
        error_of_step = 16 * EPSILON * problem.condition[0] * (np.abs(step) @ sizes)
        if settled or error_of_step <= EPSILON * terms.min(initial=np.inf, where=theta != 0):
            break
    return w, b


def _is_worth_refining(
    moments: Moments, sizes: Floats, problem: LeastSquares, b: float, intercept: bool
) -> bool:
    sizes = sizes[sizes > 0]
    if not ((sizes > 1 / _LARGEST_TO_REFINE) & (sizes < _LARGEST_TO_REFINE)).all():
        return False
    terms_of_b = np.abs(moments.means) @ np.abs([*problem.w[0], 1])
    if moments.n <= _FEW_ROWS or problem.condition[0] > _ILL_CONDITIONED:
        return True
    if not intercept or terms_of_b <= _CANCELLATION_IN_B * abs(b):
        return False
    # A b that the scatter of y could have made from 0 has no digits worth saving.
    sensitivity = problem.sensitivities_of(moments.x_means[None, None], 1).item()
    return not abs(b) < _CHANCE * sensitivity * problem.residual[0] / math.sqrt(moments.n)

"""The best θ and its standard errors, from the moments of one set of rows or of many."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.least_squares import EPSILON, LeastSquares, lengths
from linloss._algebra.stack import Stack, with_y
from linloss._base.types import Floats
from linloss._inputs.faults import finite

# This improves a solved problem's w and b on the data, which must be at hand.
Refinement: TypeAlias = Callable[[LeastSquares, float], tuple[Floats, float]]


class Solution(NamedTuple):
    """The numbers of a `Fit`, with a first axis for the sets of rows. Levels follow features."""

    w: Floats
    b: Floats
    w_standard_error: Floats
    b_standard_error: Floats
    mean_loss: Floats
    r2: Floats
    r2_is_from_zero: NDArray[np.bool_]
    rank: NDArray[np.int64]
    n_parameters: NDArray[np.int64]


@np.errstate(all="ignore")
def best_thetas(stack: Stack, intercept: bool, refine: Refinement | None = None) -> Solution:
    """Solve each set of rows. Only a lone one can be refined."""
    problem, x_means = stack.solve(intercept=intercept), stack.means[:, :-1]
    w = problem.w
    finite(w * x_means)
    b = stack.best_b(w) if intercept else np.zeros(len(w))
    if refine is not None:
        refined_w, b[0] = refine(problem, float(b[0]))
        w = refined_w[None]

    rank, spreads = problem.rank + intercept, lengths(stack.R)
    has_constant, spread_of_y = np.full(len(w), intercept), spreads[:, -1]
    if not intercept:
        # The features span a constant exactly when centring lowers their rank.
        has_constant, spreads = stack.solve(intercept=True).rank < problem.rank, stack.sizes()
        spread_of_y = np.where(has_constant, spread_of_y, spreads[:, -1])
    residual, sigma = residual_and_sigma(problem, spreads, stack.n - rank)
    b_sensitivity = problem.sensitivities_of(x_means[:, None], 1)[:, 0] if intercept else np.nan
    return Solution(
        w + 0.0,  # Adding 0 turns −0 into 0.
        b + 0.0,
        sigma[:, None] * problem.sensitivities(),
        sigma * b_sensitivity,
        finite(residual * residual),
        r2_of(residual, spread_of_y),
        ~has_constant,
        rank,
        np.full(len(w), w.shape[1] + intercept),
    )


def residual_and_sigma(
    problem: LeastSquares, spreads: Floats, freedom: NDArray[np.int64]
) -> tuple[Floats, Floats]:
    """Give √𝓛, and the factor √(𝓛/(n − rank)) that makes a sensitivity a standard error."""
    rounding = 4 * EPSILON * (spreads * np.abs(with_y(problem.w))).sum(axis=1)
    residual = np.where((freedom > 0) & (problem.residual > rounding), problem.residual, 0.0)
    return residual, residual / np.sqrt(freedom)


def r2_of(residual: Floats, spread_of_y: Floats) -> Floats:
    return 1 - (residual / np.where(spread_of_y > 0, spread_of_y, np.nan)) ** 2

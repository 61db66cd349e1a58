"""The best θ and its standard errors, from the moments of one set of rows or of many."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.least_squares import (
    EPSILON,
    LeastSquares,
    lengths,
    times,
    triangular_factor,
)
from linloss._algebra.stack import Stack, with_y
from linloss._base.types import Floats
from linloss._inputs.faults import finite
from linloss._inputs.method import Method

# This improves a solved problem's w and b on the data, which must be at hand.
Refinement: TypeAlias = Callable[[LeastSquares, float], tuple[Floats, float]]


class Solution(NamedTuple):
    """The numbers of a `Fit`, with a first axis for the G sets of rows. Levels follow features."""

    w: Floats
    b: Floats
    w_standard_error: Floats
    b_standard_error: Floats
    freedom: NDArray[np.int64]  # The degrees of freedom of Student's t.
    mean_loss: Floats
    r2: Floats
    r2_is_from_zero: NDArray[np.bool_]
    rank: NDArray[np.int64]
    n_parameters: NDArray[np.int64]

    def adjusted_r2(self, n: NDArray[np.int64] | int, method: Method) -> Floats:
        """Charge R² for the parameters. With ridge, how many count is not defined."""
        left = np.where((n > self.rank) & (not method.ridge), n - self.rank, np.nan)
        return np.asarray(1 - (1 - self.r2) * (n - ~self.r2_is_from_zero) / left)

    def with_errors(self, errors: Floats, freedom: NDArray[np.int64]) -> "Solution":
        """Take other standard errors, with b's last."""
        return self._replace(
            w_standard_error=errors[:, :-1], b_standard_error=errors[:, -1], freedom=freedom
        )


class Solved(NamedTuple):
    """A solution, and how it treats a row. Without categories, all rows have the one level.

    With z the row's columns and y, and u = z − centre − its level's offsets, the row's error is
    u·(w, −1). Its leverage is its share of the weights times (its level's own + ‖u, whitened‖²).
    """

    solution: Solution
    problem: LeastSquares
    centre: Floats  # This and the next are (G, columns).
    centre_lo: Floats
    offsets: Floats  # The shape is (G, levels, columns).
    own: Floats  # The shape is (G, levels).
    # With categories, these are the places in a flat w of the columns but y, which are the levels
    # that have a column of their own, and then the features.
    places: NDArray[np.intp] | None = None


@np.errstate(all="ignore")
def best_thetas(stack: Stack, method: Method, refine: Refinement | None = None) -> Solved:
    """Solve each set of rows. Only a lone one can be refined."""
    intercept, sizes, spreads = method.intercept, stack.sizes(), lengths(stack.R)
    R, x_means = stack.factor(intercept=intercept), stack.means[:, :-1]
    if method.ridge:
        scales = penalty_scales(spreads[:, :-1], sizes[:, :-1], method)
        problem = penalised(R, sizes[:, :-1], scales, method.ridge)
    else:
        problem = LeastSquares(R, sizes[:, :-1], stack.n - intercept)
    w = problem.w
    finite(w * x_means)
    b = stack.best_b(w) if intercept else np.zeros(len(w))
    if refine is not None:
        refined_w, b[0] = refine(problem, float(b[0]))
        w = refined_w[None]

    rank, has_constant = problem.rank + intercept, np.full(len(w), intercept)
    if not intercept:
        # The features span a constant exactly when centring lowers their rank.
        plain = stack.solve(intercept=False) if method.ridge else problem
        has_constant = stack.solve(intercept=True).rank < plain.rank
    if method.ridge:
        residual, sigma = lengths(times(R, with_y(w)), -1), np.full(len(w), np.nan)
    else:
        residual, sigma = residual_and_sigma(
            problem, spreads if intercept else sizes, stack.n - rank
        )
    b_sensitivity = problem.sensitivities_of(x_means[:, None], 1)[:, 0] if intercept else np.nan
    solution = Solution(
        w + 0.0,  # Adding 0 turns −0 into 0.
        b + 0.0,
        sigma[:, None] * problem.sensitivities(),
        sigma * b_sensitivity,
        stack.n - rank,
        finite(residual * residual),
        r2_of(residual, np.where(has_constant, spreads[:, -1], sizes[:, -1])),
        ~has_constant,
        rank,
        np.full(len(w), w.shape[1] + intercept),
    )
    centre = stack.means * intercept, stack.means_lo * intercept
    offsets, own = np.zeros_like(stack.means)[:, None], np.full((len(w), 1), float(intercept))
    return Solved(solution, problem, *centre, offsets, own)


def penalty_scales(spreads: Floats, sizes: Floats, method: Method) -> Floats:
    """Give what each feature's weight is multiplied by in the penalty. 0 marks a constant one."""
    if not method.standardize:
        return np.ones_like(spreads)
    return np.where(spreads > EPSILON * sizes, spreads, 0.0)


def penalised(rows: Floats, sizes: Floats, scales: Floats, ridge: float) -> LeastSquares:
    """Minimise ‖rows·(w, −1)‖² + ridge·‖scales·w‖², with a weight of 0 where a scale is 0."""
    n_problems, d = sizes.shape
    is_free = np.column_stack([scales > 0, np.ones(n_problems, bool)])
    penalty = np.eye(d, d + 1) * (ridge**0.5 * np.where(scales > 0, scales, 1))[..., None]
    R = triangular_factor(np.hstack([penalty, rows * is_free[:, None]]))

    return LeastSquares(R, sizes * is_free[:, :-1], np.full(n_problems, d))


def residual_and_sigma(
    problem: LeastSquares, spreads: Floats, freedom: NDArray[np.int64]
) -> tuple[Floats, Floats]:
    """Give √𝓛, and the factor √(𝓛/(n − rank)) that makes a sensitivity a standard error."""
    rounding = 4 * EPSILON * (spreads * np.abs(with_y(problem.w))).sum(axis=1)
    residual = np.where((freedom > 0) & (problem.residual > rounding), problem.residual, 0.0)
    return residual, residual / np.sqrt(freedom)


def r2_of(residual: Floats, spread_of_y: Floats) -> Floats:
    return 1 - (residual / np.where(spread_of_y > 0, spread_of_y, np.nan)) ** 2

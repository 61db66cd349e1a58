"""The best θ and its standard errors, where some features are categories."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.least_squares import (
    LeastSquares,
    lengths,
    shortening_step,
    times,
    triangular_factor,
)
from linloss._algebra.level_moments import LevelMoments, Within
from linloss._algebra.solution import Solution, r2_of, residual_and_sigma
from linloss._algebra.stack import with_y
from linloss._base.types import Floats
from linloss._inputs.faults import finite


class Contrasts(NamedTuple):
    """How each parameter, in a flat w and then b, follows from the fit within levels.

    With v the weights of that fit, each absorbed level has the intercept ȳ − v·x̄ of its own rows.
    A parameter is a weight of v, or a level's intercept less the first level's, or a sum of these.
    """

    on_columns: Floats  # A parameter is this row times (v, −1).
    own_level: NDArray[np.intp]  # The absorbed level whose intercept it adds, or 0 for none.
    of_first_level: Floats  # How many times it adds the first level's intercept.

    def own_sensitivities(self, shares: Floats) -> Floats:
        """Give the part of a sensitivity that comes from the levels' means of y."""
        of_own_level = (self.own_level > 0) / shares[self.own_level]
        return np.asarray(np.sqrt(of_own_level + self.of_first_level**2 / shares[0]))


@np.errstate(all="ignore")
def best_theta_with_levels(moments: LevelMoments, intercept: bool) -> Solution:
    """Solve within the absorbed levels, with the first level of each category as its baseline."""
    baselines = [places[0] for places in moments.places.values()]
    columns = np.flatnonzero(~np.isin(moments.column_places, baselines))
    within = moments.within.select([*columns, -1])
    R, n_levels = triangular_factor(within.R)[None], len(within.shares)
    problem = LeastSquares(R, within.sizes()[None, :-1], np.array([moments.n - n_levels]))
    contrasts = _contrasts(moments, within, moments.column_places[columns], intercept)

    x, own = contrasts.on_columns[None, :, :-1], contrasts.own_sensitivities(within.shares)
    theta = finite(times(contrasts.on_columns[None], with_y(problem.w)))
    sensitivities = np.hypot(own, lengths(problem.whitened(x), -1))
    if (drifts := problem.drifts(x, sensitivities)).size:
        # The norm to lessen is that of all the weights, those of the absorbed levels included.
        theta += times(drifts, shortening_step(theta[:, :-1], drifts[:, :-1]))
        sensitivities[drifts.any(axis=2)] = np.nan
    sensitivities[sensitivities == 0] = np.nan  # A baseline is 0 by choice, and is no estimate.

    rank = problem.rank + n_levels
    residual, sigma = residual_and_sigma(problem, lengths(R), moments.n - rank)
    errors = sigma * sensitivities
    return Solution(
        theta[:, :-1] + 0.0,
        theta[:, -1] + 0.0,
        errors[:, :-1],
        errors[:, -1],
        finite(residual * residual),
        r2_of(residual, within.spreads()[-1:]),
        np.array([False]),
        rank,
        np.array([len(columns) + n_levels]),
    )


def _contrasts(
    moments: LevelMoments, within: Within, places: NDArray[np.intp], intercept: bool
) -> Contrasts:
    n_parameters, absorbed = moments.n_weights + 1, moments.places[moments.absorbed]
    on_columns = np.zeros((n_parameters, len(places) + 1))
    own_level, of_first_level = np.zeros(n_parameters, np.intp), np.zeros(n_parameters)
    on_columns[places, np.arange(len(places))] = 1
    on_columns[absorbed] = -within.offsets()
    own_level[absorbed], of_first_level[absorbed[1:]] = np.arange(len(absorbed)), -1
    # The first level's intercept is b, or else goes into each level of the first category.
    takers = [-1] if intercept else next(iter(moments.places.values()))
    on_columns[takers] -= within.means[0]
    of_first_level[takers] += 1
    return Contrasts(on_columns, own_level, of_first_level)

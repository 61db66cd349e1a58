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
from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.solution import (
    Solution,
    Solved,
    penalised,
    penalty_scales,
    r2_of,
    residual_and_sigma,
)
from linloss._algebra.stack import with_y
from linloss._base.types import Floats
from linloss._inputs.faults import finite
from linloss._inputs.method import Method


class Contrasts(NamedTuple):
    """How each parameter, in a flat w and then b, follows from the fit within levels.

    With v the weights of that fit, each absorbed level has the intercept ȳ − v·x̄ of its own rows.
    A parameter is a weight of v, or a level's intercept less the first level's, or a sum of these.
    """

    # A parameter is its row times (v, −1). The shape is (G, parameters, columns).
    on_columns: Floats
    own_level: NDArray[np.intp]  # The absorbed level whose intercept it adds, or 0 for none.
    of_first_level: Floats  # How many times it adds the first level's intercept.


@np.errstate(all="ignore")
def best_theta_with_levels(moments: LevelMoments, method: Method) -> Solved:
    return _with_ridge(moments, method) if method.ridge else _with_baselines(moments, method)


def _with_baselines(moments: LevelMoments, method: Method) -> Solved:
    """Solve within the absorbed levels, with the first level of each category as its baseline.

    It is the heaviest level that gives up its column, as the others then differ from it clearly.
    """
    heaviest = [
        places[moments.weights_of(role).argmax()] for role, places in moments.places.items()
    ]
    columns = np.flatnonzero(~np.isin(moments.column_places, heaviest))
    within, places = moments.within.select([*columns, -1]), moments.column_places[columns]
    R, n_levels = triangular_factor(within.R)[None], len(within.shares)
    problem = LeastSquares(R, within.sizes()[None, :-1], np.array([moments.n - n_levels]))
    centre, offsets, own = within.means[:1], within.offsets()[None], 1 / within.shares[None]
    on_columns, own_level, of_first = contrasts_of(
        moments, places, centre, offsets, method.intercept
    )

    x, theta = on_columns[..., :-1], finite(times(on_columns, with_y(problem.w)))
    of_levels = np.sqrt((own_level > 0) * own[:, own_level] + of_first**2 * own[:, :1])
    sensitivities = np.hypot(of_levels, lengths(problem.whitened(x), -1))
    if (drifts := problem.drifts(x, sensitivities)).size:
        # The norm to lessen is that of all the weights, those of the absorbed levels included.
        theta += times(drifts, shortening_step(theta[:, :-1], drifts[:, :-1]))
        sensitivities[drifts.any(axis=2)] = np.nan
    sensitivities[sensitivities == 0] = np.nan  # A baseline is 0 by choice, and is no estimate.

    rank = problem.rank + n_levels
    residual, sigma = residual_and_sigma(problem, lengths(R), moments.n - rank)
    solution = _solution(moments, theta, residual, rank, len(columns) + n_levels)
    solution = solution.with_errors(sigma * sensitivities, moments.n - rank)
    return Solved(solution, problem, centre, within.means_lo[:1], offsets, own, places)


def contrasts_of(
    moments: LevelMoments,
    places: NDArray[np.intp],
    centre: Floats,
    offsets: Floats,
    intercept: bool,
) -> Contrasts:
    n_parameters, absorbed = moments.n_weights + 1, moments.places[moments.absorbed]
    on_columns = np.zeros((n_parameters, len(places) + 1))
    own_level, of_first_level = np.zeros(n_parameters, np.intp), np.zeros(n_parameters)
    on_columns[places, np.arange(len(places))] = 1
    on_columns[absorbed] = -offsets[0]
    own_level[absorbed], of_first_level[absorbed[1:]] = np.arange(len(absorbed)), -1
    takers = places_of_b(moments, intercept)
    first_intercept = -centre[0]
    for own in moments.places.values():  # A baseline's weight moves into that intercept.
        baseline = on_columns[own[0]].copy()
        on_columns[own] -= baseline
        first_intercept = first_intercept + baseline
    on_columns[takers] += first_intercept
    of_first_level[takers] += 1
    return Contrasts(on_columns[None], own_level, of_first_level)


def places_of_b(moments: LevelMoments, intercept: bool) -> NDArray[np.intp]:
    """The first level's intercept is b, or else goes into each level of the first category."""
    return np.array([-1]) if intercept else next(iter(moments.places.values()))


def _with_ridge(moments: LevelMoments, method: Method) -> Solved:
    """Solve with a penalty on every level, which pulls the absorbed ones' intercepts towards b.

    A level with the share f of the weights keeps the part f/(f + λ) of its intercept's distance
    from b. The rest stays in its errors, so its means count as a row, of weight f·λ/(f + λ).
    """
    within, ridge, d = moments.within, method.ridge, moments.n_features
    shares, sizes, offsets = within.shares, within.sizes()[:-1], within.offsets()
    pull = ridge / (shares + ridge)
    row_weights = shares * pull
    if method.intercept:
        distances = offsets - row_weights @ offsets / row_weights.sum()
    else:
        distances = within.means
    scales = np.ones(len(sizes))  # Levels are not scaled.
    features = slice(len(sizes) - d, None)
    scales[features] = penalty_scales(within.spreads()[:-1], sizes, method)[features]
    rows = np.vstack([within.R, distances * np.sqrt(row_weights)[:, None]])
    problem = penalised(rows[None], sizes[None], scales[None], ridge)

    factors, theta = with_y(problem.w[0]), np.zeros(moments.n_weights + 1)
    errors = distances @ factors  # Each level's mean error, before its own weight is added.
    theta[moments.column_places] = problem.w[0]
    theta[moments.places[moments.absorbed]] = -errors * (shares / (shares + ridge))
    theta[-1] = (distances[0] - within.means[0]) @ factors
    if method.intercept:
        # A category's best weights add up to 0, which a tiny penalty is too weak to ensure.
        for places in moments.places.values():
            excess = theta[places].mean()
            theta[places] -= excess
            theta[-1] += excess
    residual = lengths(np.append(within.R @ factors, errors * pull * np.sqrt(shares))[None], -1)
    rank = problem.rank + len(shares) + method.intercept
    solution = _solution(
        moments, finite(theta[None]), residual, rank, len(theta) - 1 + method.intercept
    )
    own = 1 / (shares + ridge) + method.intercept * pull * (pull / row_weights.sum())
    offsets = offsets - pull[:, None] * distances
    centre = within.means[:1], within.means_lo[:1]
    return Solved(solution, problem, *centre, offsets[None], own[None], moments.column_places)


def _solution(
    moments: LevelMoments,
    theta: Floats,
    residual: Floats,
    rank: NDArray[np.int64],
    n_parameters: int,
) -> Solution:
    """Gather the numbers, with no standard errors."""
    return Solution(
        theta[:, :-1] + 0.0,
        theta[:, -1] + 0.0,
        np.full((1, moments.n_weights), np.nan),
        np.full(1, np.nan),
        moments.n - rank,
        finite(residual * residual),
        r2_of(residual, moments.within.select([-1]).spreads()),
        np.array([False]),
        rank,
        np.array([n_parameters]),
    )

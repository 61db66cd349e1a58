"""Robust and clustered variances of the parameters, from sums over the rows or the clusters.

A parameter moves with a row's y by the row's share of the weights, times u·t + c/f. Here t is the
whitened row, u is the parameter's whitened contrast, f is the share of the row's absorbed level,
and c says how many times the parameter adds that level's intercept. A variance is a sum of the
squares of such terms, each times an error, so a few sums give it for all the parameters.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.level_solution import Contrasts, contrasts_of, places_of_b
from linloss._algebra.products import position_of
from linloss._algebra.solution import Solution, Solved
from linloss._algebra.solvable import Solvable, solve
from linloss._algebra.tallies import Tally
from linloss._base.types import Floats
from linloss._core import add_to_records
from linloss._inputs.method import Method
from linloss._sources.keys import Key

# A parameter rests on the rows of leverage 1 if they give more than this share of its sensitivity.
_RESTS = 1e-6
_ROUNDING = 1e-7  # An error below this share of the classical one is the root of rounding.


class Scatter(NamedTuple):
    """With g the sum of share·e·t over a row or a cluster, and E that of share·e in one level."""

    of_rows: Floats  # Σ g·gᵀ, with the shape (G, r, r).
    with_levels: Floats  # Σ g·E, with the shape (G, levels, r).
    of_levels: Floats  # Σ E², with the shape (G, levels).
    with_first_level: Floats  # Σ E times the first level's E, in the same shape.


def scatter_of_rows(products: Floats, level_sums: Floats | None, r: int) -> Scatter:
    """Take the weighted products of 1 and t for each group, and one group's sums by level."""
    terms = np.arange(1 + r)
    square = products[:, position_of(terms[:, None], terms)]
    by_level = square[:, :1] if level_sums is None else level_sums[None, :, : 1 + r]
    of_levels = by_level[..., 0]
    return Scatter(square[:, 1:, 1:], by_level[..., 1:], of_levels, np.zeros_like(of_levels))


def with_hc3_errors(
    moments: Solvable, solved: Solved, intercept: bool, usual: Scatter, of_leverage_one: Scatter
) -> Solution:
    """Take the scatter of e/(1 − h), and that of 1 in the rows of leverage 1, both over √𝓛."""
    sensitivities = _errors_of(solved) / solved.problem.residual[:, None]
    sensitivities *= np.sqrt(solved.solution.freedom)[:, None]
    rests_on_one = _deviations(moments, solved, intercept, of_leverage_one) > _RESTS * sensitivities
    errors = np.where(rests_on_one, np.nan, _deviations(moments, solved, intercept, usual))
    return _with_errors(solved, errors, solved.solution.freedom)


def with_clustered_errors(
    moments: Solvable,
    solved: Solved,
    intercept: bool,
    sums: Mapping[Key | None, Tally],
    starts: NDArray[np.intp],
) -> Solution:
    """Take the sums over √𝓛: g and E by cluster under None, and E by cluster and level by category.

    `starts` says where each group's clusters start, and where the last ones end.
    """
    n_clusters, solution = np.diff(starts), solved.solution
    errors = _deviations(
        moments, solved, intercept, _scatter_of_clusters(moments, solved, sums, starts)
    )
    n_nested = 0
    if isinstance(moments, LevelMoments):
        n_nested = _leave_out_lone_clusters(moments, sums, intercept, errors[0])
    n = solution.freedom + solution.rank
    factors = n_clusters / np.where(n_clusters > 1, n_clusters - 1, np.nan)
    factors *= (n - 1) / (solution.freedom + n_nested)
    return _with_errors(solved, errors * np.sqrt(factors)[:, None], n_clusters - 1)


def _scatter_of_clusters(
    moments: Solvable, solved: Solved, sums: Mapping[Key | None, Tally], starts: NDArray[np.intp]
) -> Scatter:
    (n_groups, n_levels), r = solved.own.shape, solved.problem.w.shape[1]
    g = sums[None].sums[:, 0, 1 : 1 + r]
    of_rows = np.array([g[a:b].T @ g[a:b] for a, b in pairwise(starts.tolist())])
    # Each E has its cluster, and its cell: the position of its level among all the groups' levels.
    if isinstance(moments, LevelMoments):
        by_level = sums[moments.absorbed]
        E, cells = by_level.sums[:, 0, 1], np.unique(by_level.codes[:, -1], return_inverse=True)[1]
        clusters = by_level.positions(len(by_level.roles) - 1)
    else:
        E, cells = sums[None].sums[:, 0, -1], np.arange(n_groups).repeat(np.diff(starts))
        clusters = np.arange(len(g))
    is_first = cells % n_levels == 0
    of_first = np.bincount(clusters[is_first], E[is_first], len(g))
    terms = np.column_stack([g[clusters], E, of_first[clusters]]) * E[:, None]
    totals = np.zeros((n_groups * n_levels, 2, r + 2))
    add_to_records(totals, cells.astype(np.int32), terms[:, None])
    each = totals[:, 0].reshape(n_groups, n_levels, r + 2)
    return Scatter(of_rows, each[..., :r], each[..., r], each[..., r + 1])


def _leave_out_lone_clusters(
    moments: LevelMoments, sums: Mapping[Key | None, Tally], intercept: bool, errors: Floats
) -> int:
    """Undefine the errors that rest on a level within one cluster, where its errors add up to 0.

    Also count the parameters of the categories whose levels are all so.
    """
    nested = []
    for role, places in moments.places.items():
        is_lone = np.unique(sums[role].codes[:, -1], return_counts=True)[1] == 1
        errors[places[is_lone]] = np.nan
        has_baseline = intercept or places[0] != moments.n_features
        if is_lone[0] and has_baseline:  # The other levels are measured from it, and b holds it.
            errors[places] = errors[places_of_b(moments, intercept)] = np.nan
        if is_lone.all():
            nested.append(role)
    return int(solve(moments.select([], nested), Method()).solution.rank[0]) - 1 if nested else 0


def _with_errors(solved: Solved, over_rmse: Floats, freedom: NDArray[np.int64]) -> Solution:
    """An error stays undefined if the classical one is. So does one that is only rounding."""
    classical, errors = _errors_of(solved), over_rmse * solved.problem.residual[:, None]
    errors = np.where(errors > _ROUNDING * classical, errors, np.nan)
    return solved.solution.with_errors(
        np.where((classical == 0) & (freedom > 0)[:, None], 0.0, errors), freedom
    )


def _errors_of(solved: Solved) -> Floats:
    return np.column_stack([solved.solution.w_standard_error, solved.solution.b_standard_error])


def _deviations(moments: Solvable, solved: Solved, intercept: bool, scatter: Scatter) -> Floats:
    """Give the root of each parameter's variance, with b's last."""
    on_columns, level, of_first = _contrasts(moments, solved, intercept)
    u = solved.problem.whitened(on_columns[..., :-1])
    first, own = of_first * solved.own[:, :1], (level > 0) * solved.own[:, level]
    # Measured in each parameter's own sensitivity, the squares stay within range.
    units = np.abs(u).max(axis=2, initial=0) + np.abs(first) + own
    units[units == 0] = 1
    u, first, own = u / units[..., None], first / units, own / units
    crossed = first[..., None] * scatter.with_levels[:, :1]
    crossed += own[..., None] * scatter.with_levels[:, level]
    variances = (u * (u @ scatter.of_rows + 2 * crossed)).sum(axis=2)
    variances += first**2 * scatter.of_levels[:, :1] + own**2 * scatter.of_levels[:, level]
    variances += 2 * first * own * scatter.with_first_level[:, level]
    return np.asarray(units * np.sqrt(variances.clip(0)))


def _contrasts(moments: Solvable, solved: Solved, intercept: bool) -> Contrasts:
    if isinstance(moments, LevelMoments):
        assert solved.places is not None
        return contrasts_of(moments, solved.places, solved.centre, solved.offsets, intercept)
    n_parameters = solved.centre.shape[1]
    on_columns = np.tile(np.eye(n_parameters), (len(solved.centre), 1, 1))
    on_columns[:, -1] = -solved.centre
    return Contrasts(on_columns, np.zeros(n_parameters, np.intp), np.eye(n_parameters)[-1])

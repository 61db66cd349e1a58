"""Robust and clustered variances of the parameters, from sums over the rows or the clusters.

A parameter moves with a row's y by the row's share of the weights, times u·t + c/f. Here t is the
whitened row, u is the parameter's whitened contrast, f is the share of the row's absorbed level,
and c says how many times the parameter adds that level's intercept. A variance is a sum of the
squares of such terms, each times an error, so a few sums give it for all the parameters.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from linloss._algebra.grouped import Block
from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.level_solution import Contrasts, contrasts_of
from linloss._algebra.products import position_of
from linloss._algebra.solution import Solved
from linloss._base.types import Floats
from linloss._core import add_to_records
from linloss._sources.coder import Codes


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


def scatter_of_clusters(
    g: Floats, bounds: list[int], E: Floats, clusters: Codes, cells: Codes, n_levels: int
) -> Scatter:
    """Take each cluster's g, where each group's clusters start, and E for each cluster and level.

    Each E has the position of its cluster, and that of its level among all the groups' levels.
    """
    n_groups, r = len(bounds) - 1, g.shape[1]
    of_rows = np.array([g[a:b].T @ g[a:b] for a, b in pairwise(bounds)])
    is_first = cells % n_levels == 0
    first = np.bincount(clusters[is_first], E[is_first], len(g))
    terms = np.column_stack([g[clusters], E, first[clusters]]) * E[:, None]
    add_to_records(sums := np.zeros((n_groups * n_levels, 2, r + 2)), cells, terms[:, None])
    by_level = sums[:, 0].reshape(n_groups, n_levels, r + 2)
    return Scatter(of_rows, by_level[..., :r], by_level[..., r], by_level[..., r + 1])


def deviations(block: Block, solved: Solved, intercept: bool, scatter: Scatter) -> Floats:
    """Give the root of each parameter's variance, with b's last."""
    on_columns, level, of_first = _contrasts(block, solved, intercept)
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


def _contrasts(block: Block, solved: Solved, intercept: bool) -> Contrasts:
    if isinstance(block, LevelMoments):
        assert solved.places is not None
        return contrasts_of(block, solved.places, solved.centre, solved.offsets, intercept)
    n_parameters = solved.centre.shape[1]
    on_columns = np.tile(np.eye(n_parameters), (len(solved.centre), 1, 1))
    on_columns[:, -1] = -solved.centre
    return Contrasts(on_columns, np.zeros(n_parameters, np.intp), np.eye(n_parameters)[-1])

"""The second pass of a fit, which gives robust or clustered standard errors."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from linloss._algebra.grouped import Block, Grouped, solve
from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.level_solution import places_of_b
from linloss._algebra.row_maps import RowMap, end_to_end, error_map, leverage_map, side_by_side
from linloss._algebra.sandwich import deviations, scatter_of_clusters, scatter_of_rows
from linloss._algebra.solution import Solution, Solved
from linloss._algebra.tallies import Tallies, Tally
from linloss._base.types import Floats
from linloss._engine.coding import Known, Roles
from linloss._engine.passes import job_for
from linloss._engine.records import Wanted
from linloss._engine.tallying import CodesOf, Plan, tally
from linloss._inputs.data import Data
from linloss._inputs.method import Method
from linloss._sources.keys import Key

_ALMOST_ONE = 1 - 1e-10  # A leverage above this is 1 but for rounding.
# A parameter rests on the rows of leverage 1 if they give more than this share of its sensitivity.
_RESTS = 1e-6


class Scope(NamedTuple):
    """The fits that share some roles: those of the groups, or with no role that of all the rows."""

    roles: Roles
    blocks: list[tuple[Block, Solved]]
    weights: Floats  # Each fit's Σ s, once divided by 2 to the next power.
    weight_exponent: int


class _Terms(NamedTuple):
    """What a worker needs of a scope."""

    roles: Roles
    row_map: RowMap  # It gives the error, and then what `leverage_map` does.
    rmse: Floats  # Errors are divided by it, so that their squares stay within range.
    weights: Floats
    weight_exponent: int


def scope_of_groups(groups: Grouped, method: Method) -> Scope:
    blocks = [(block := groups.block(span), solve(block, method)) for span in groups.spans()]
    products = groups.products
    return Scope(products.roles, blocks, products.sums[:, 0, 0], groups.tallies.weight_exponent)


def with_robust_errors(
    data: Data, scopes: Sequence[Scope], known: Known, intercept: bool
) -> list[list[Solution]]:
    """Give each block's solution with HC3's standard errors, or clustered ones."""
    absorbed = getattr(scopes[0].blocks[0][0], "absorbed", None)
    all_terms, wanted = list(map(_terms_of, scopes)), dict[Any, Wanted]()
    for terms in all_terms:
        r = terms.row_map.constant.shape[1] - 2
        wanted |= _wanted(terms.roles, r, data, absorbed)
    derive = partial(_derive, all_terms, bool(data.cluster))
    tallies = tally(data, Plan(job_for("features", data), wanted, known=known, derive=derive))
    finish = _clustered if data.cluster else _robust
    with np.errstate(all="ignore"):
        return [list(finish(scope, tallies, absorbed, intercept)) for scope in scopes]


def _terms_of(scope: Scope) -> _Terms:
    maps = [side_by_side([error_map(*each), leverage_map(*each)]) for each in scope.blocks]
    rmse = np.sqrt(np.concatenate([solved.solution.mean_loss for _, solved in scope.blocks]))
    rmse[rmse == 0] = np.inf
    return _Terms(scope.roles, end_to_end(maps), rmse, scope.weights, scope.weight_exponent)


def _wanted(roles: Roles, r: int, data: Data, absorbed: Key | None) -> dict[Any, Wanted]:
    """Name each tally by the scope's roles, the rows that it takes, and its category."""
    wanted: dict[Any, Wanted] = {}
    if data.cluster:
        clusters = (*roles, *data.cluster)
        wanted[roles, "scores", None] = Wanted(clusters, "sums", range(r + 1))
        for role in data.categories:
            wanted[roles, "scores", role] = Wanted((*clusters, role), "sums", [r])
        return wanted
    for rows in ("usual", "leverage 1"):
        wanted[roles, rows, None] = Wanted(roles, "products", range(r))
        if absorbed:
            wanted[roles, rows, absorbed] = Wanted((*roles, absorbed), "sums", range(r))
    return wanted


@np.errstate(all="ignore")
def _derive(
    all_terms: Sequence[_Terms], is_clustered: bool, rows: Floats, codes_of: CodesOf
) -> dict[Any, Floats]:
    """Give the rows that each tally takes, by the first two parts of its name."""
    derived, is_used = {}, rows[:, -1] > 0
    for roles, row_map, rmse, weights, exponent in all_terms:
        groups = codes_of(roles) if roles else None
        mapped = row_map.apply(rows, groups, lambda role, roles=roles: codes_of((*roles, role)))  # type: ignore[misc]
        own = 0 if groups is None else groups
        shares = np.ldexp(rows[:, -1], -exponent) / weights[own]
        errors, whitened = shares * mapped[0] / rmse[own], mapped[2:]
        if is_clustered:
            derived[roles, "scores"] = np.vstack([whitened * errors, errors, is_used]).T
            continue
        leverages = shares * np.einsum("ij,ij->j", mapped[1:], mapped[1:])
        is_usual = is_used & (leverages < _ALMOST_ONE)
        squares = np.where(is_usual, np.square(errors / (1 - leverages)), 0)
        derived[roles, "usual"] = np.vstack([whitened, squares]).T
        if (is_one := is_used & ~is_usual).any():
            derived[roles, "leverage 1"] = np.vstack([whitened, shares * is_one]).T
    return derived


def _robust(
    scope: Scope, tallies: Tallies, absorbed: Key | None, intercept: bool
) -> Iterator[Solution]:
    by_name = {name: each.combined() for name, each in tallies.by_name.items()}
    first_group = first_cell = 0
    for block, solved in scope.blocks:
        (n_groups, n_levels), solution = solved.own.shape, solved.solution
        groups, cells = (
            slice(first_group, first_group + n_groups),
            slice(first_cell, first_cell + n_levels),
        )
        first_group, first_cell, found = groups.stop, cells.stop, {}
        for rows in ("usual", "leverage 1"):
            products = by_name[scope.roles, rows, None].sums[groups, 0]
            sums = by_name[scope.roles, rows, absorbed].sums[cells, 0] if absorbed else None
            scatter = scatter_of_rows(products, sums, solved.problem.w.shape[1])
            found[rows] = deviations(block, solved, intercept, scatter)
        rmse = np.sqrt(solution.mean_loss)[:, None]
        classical = _errors_of(solution)
        sensitivities = classical * np.sqrt(solution.freedom)[:, None] / rmse
        is_open = np.isnan(classical) | (found["leverage 1"] > _RESTS * sensitivities)
        yield solution.with_errors(
            np.where(is_open, np.nan, rmse * found["usual"]), solution.freedom
        )


def _clustered(
    scope: Scope, tallies: Tallies, absorbed: Key | None, intercept: bool
) -> Iterator[Solution]:
    by_name, n_roles = tallies.sorted().by_name, len(scope.roles)
    clusters = by_name[scope.roles, "scores", None]
    bounds = [*clusters.starts(n_roles).tolist(), len(clusters.codes)]
    by_level = {
        role: np.append(each.starts(n_roles), len(each.codes))
        for (roles, _, role), each in by_name.items()
        if roles == scope.roles and role
    }
    first = 0
    for block, solved in scope.blocks:
        (n_groups, n_levels), solution = solved.own.shape, solved.solution
        own = bounds[first : first + n_groups + 1]
        sums, n_clusters = clusters.sums[own[0] : own[-1], 0], np.diff(own)
        cells = {
            role: by_name[scope.roles, "scores", role].take(slice(*starts[first : first + 2]))
            for role, starts in by_level.items()
        }
        if absorbed:
            parts = _cells_of(cells[absorbed])
        else:
            parts = sums[:, -1], np.arange(len(sums)), np.arange(n_groups).repeat(n_clusters)
        g, starts = sums[:, 1 : 1 + solved.problem.w.shape[1]], [each - own[0] for each in own]
        E, of_cluster, of_level = parts
        scatter = scatter_of_clusters(g, starts, E, of_cluster, of_level.astype(np.int32), n_levels)
        errors, n_nested = deviations(block, solved, intercept, scatter), 0
        if isinstance(block, LevelMoments):
            nested = [role for role in cells if len(cells[role].codes) == len(block.levels[role])]
            n_nested = _leave_nested_out(block, nested, intercept, errors[0])
        n = solution.freedom + solution.rank
        factors = n_clusters / (n_clusters - 1) * (n - 1) / (solution.freedom + n_nested)
        errors *= np.sqrt(factors * solution.mean_loss)[:, None]
        errors[np.isnan(_errors_of(solution)) | (n_clusters < 2)[:, None]] = np.nan
        yield solution.with_errors(errors, n_clusters - 1)
        first += n_groups


def _cells_of(tally: Tally) -> tuple[Floats, Any, Any]:
    """Give one group's E by cluster and level, with the position of each cluster and level."""
    counts = np.diff(tally.starts(len(tally.roles) - 1), append=len(tally.codes))
    levels = np.unique(tally.codes[:, -1], return_inverse=True)[1]
    return tally.sums[:, 0, 1], np.arange(len(counts)).repeat(counts), levels


def _leave_nested_out(
    moments: LevelMoments, nested: list[Key], intercept: bool, errors: Floats
) -> int:
    """Undefine the errors that categories nested in the clusters spoil, and count their levels.

    The errors of each such level add up to 0 in its one cluster, so nothing tells its variance.
    """
    nested = [role for role in nested if len(moments.levels[role]) > 1]
    if not nested:
        return 0
    for places in (places_of_b(moments, intercept), *(moments.places[role] for role in nested)):
        errors[places] = np.nan
    return int(solve(moments.select([], nested), Method()).solution.rank[0]) - 1


def _errors_of(solution: Solution) -> Floats:
    return np.column_stack([solution.w_standard_error, solution.b_standard_error])

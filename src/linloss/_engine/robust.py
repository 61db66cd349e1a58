"""The second pass of a fit, which gives robust or clustered standard errors."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from linloss._algebra.grouped import Block, Grouped, solve
from linloss._algebra.row_maps import RowMap, end_to_end, error_map, leverage_map, side_by_side
from linloss._algebra.sandwich import scatter_of_rows, with_clustered_errors, with_hc3_errors
from linloss._algebra.solution import Solution, Solved
from linloss._algebra.tallies import Tallies
from linloss._base.types import Floats
from linloss._engine.coding import CodesOf, Known, Roles
from linloss._engine.passes import job_for
from linloss._engine.records import Wanted
from linloss._engine.tallying import Plan, tally
from linloss._inputs.data import Data
from linloss._inputs.method import Method
from linloss._sources.keys import Key

_ALMOST_ONE = 1 - 1e-10  # A leverage above this is 1 but for rounding.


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
    rmse = np.concatenate([solved.problem.residual for _, solved in scope.blocks])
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
    groups = cells = slice(0)
    for block, solved in scope.blocks:
        n_groups, n_levels = solved.own.shape
        groups, cells = (
            slice(groups.stop, groups.stop + n_groups),
            slice(cells.stop, cells.stop + n_levels),
        )
        usual, of_leverage_one = (
            scatter_of_rows(
                by_name[scope.roles, rows, None].sums[groups, 0],
                by_name[scope.roles, rows, absorbed].sums[cells, 0] if absorbed else None,
                solved.problem.w.shape[1],
            )
            for rows in ("usual", "leverage 1")
        )
        yield with_hc3_errors(block, solved, intercept, usual, of_leverage_one)


def _clustered(
    scope: Scope, tallies: Tallies, absorbed: Key | None, intercept: bool
) -> Iterator[Solution]:
    own = {
        name[2]: each for name, each in tallies.sorted().by_name.items() if name[0] == scope.roles
    }
    bounds = {role: each.bounds(len(scope.roles)) for role, each in own.items()}
    first = 0
    for block, solved in scope.blocks:
        last = first + len(solved.own)
        sums = {role: each.take(slice(*bounds[role][[first, last]])) for role, each in own.items()}
        starts = bounds[None][first : last + 1] - bounds[None][first]
        yield with_clustered_errors(block, solved, intercept, sums, starts)
        first = last

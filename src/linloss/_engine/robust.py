"""The second pass of a fit, which gives robust or clustered standard errors."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from linloss._algebra.grouped import Grouped
from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.row_maps import (
    RowMap,
    end_to_end,
    error_map,
    leverage_map,
    leverages_of,
    side_by_side,
)
from linloss._algebra.sandwich import scatter_of_rows, with_clustered_errors, with_hc3_errors
from linloss._algebra.solution import Solution, Solved
from linloss._algebra.solvable import Solvable, solve
from linloss._algebra.tallies import Tallies
from linloss._base.types import Floats
from linloss._engine.coding import Known
from linloss._engine.passes import job_for
from linloss._engine.records import WantedTally
from linloss._engine.tallying import Derived, Plan, tally
from linloss._inputs.data import Data
from linloss._inputs.method import Method
from linloss._sources.keys import CodesOf, Key, Roles

_ALMOST_ONE = 1 - 1e-10  # A leverage above this is 1 but for rounding.


class Scope(NamedTuple):
    """The fits that share some roles: those of the groups, or with no role that of all the rows."""

    roles: Roles
    fits: list[tuple[Solvable, Solved]]
    weights: Floats  # Each fit's Σ s, in units of 2 to the power `weight_exponent`.
    weight_exponent: int


# Clusters add up the rows' "scores". HC3 keeps the rows of leverage 1 apart from the usual ones.
_Kind: TypeAlias = Literal["scores", "usual", "leverage 1"]
_KINDS_OF_HC3: tuple[_Kind, ...] = ("usual", "leverage 1")


class _Name(NamedTuple):
    """The name of a tally."""

    roles: Roles  # Those of its scope.
    kind: _Kind
    category: Key | None = None  # That by whose levels it is kept, if any.


class _Terms(NamedTuple):
    """What a worker needs of a scope."""

    roles: Roles
    row_map: RowMap  # It gives the error, and then what `leverage_map` does.
    rmse: Floats  # Errors are divided by it, so that their squares stay within range.
    weights: Floats
    weight_exponent: int


def scope_of_groups(groups: Grouped, method: Method) -> Scope:
    fits = [(moments := groups.solvable(span), solve(moments, method)) for span in groups.spans()]
    products = groups.products
    return Scope(products.roles, fits, products.sums[:, 0, 0], groups.tallies.weight_exponent)


def with_robust_errors(
    data: Data, scopes: Sequence[Scope], known: Known, intercept: bool
) -> list[list[Solution]]:
    """Give each fit's solution with HC3's standard errors, or clustered ones."""
    moments, _ = scopes[0].fits[0]
    absorbed = moments.absorbed if isinstance(moments, LevelMoments) else None
    all_terms, wanted = list(map(_terms_of, scopes)), dict[_Name, WantedTally]()
    for terms in all_terms:
        r = terms.row_map.constant.shape[1] - 2  # The length of a whitened row.
        wanted |= _wanted(terms.roles, r, data, absorbed)
    derive = partial(_derive, all_terms, bool(data.cluster))
    tallies = tally(data, Plan(job_for("features", data), wanted, known=known, derive=derive))
    with np.errstate(all="ignore"):
        if data.cluster:
            tallies = tallies.sorted()
            return [list(_clustered(scope, tallies, intercept)) for scope in scopes]
        return [list(_hc3(scope, tallies, absorbed, intercept)) for scope in scopes]


def _terms_of(scope: Scope) -> _Terms:
    maps = [side_by_side([error_map(*each), leverage_map(*each)]) for each in scope.fits]
    rmse = np.concatenate([solved.problem.residual for _, solved in scope.fits])
    rmse[rmse == 0] = np.inf
    return _Terms(scope.roles, end_to_end(maps), rmse, scope.weights, scope.weight_exponent)


def _wanted(roles: Roles, r: int, data: Data, absorbed: Key | None) -> dict[_Name, WantedTally]:
    """Ask for the tallies of one scope."""
    wanted = {}
    if data.cluster:
        clusters, takes = (*roles, *data.cluster), (roles, "scores")
        wanted[_Name(roles, "scores")] = WantedTally(clusters, "sums", range(r + 1), takes)
        for role in data.categories:
            wanted[_Name(roles, "scores", role)] = WantedTally(
                (*clusters, role), "sums", [r], takes
            )
        return wanted
    for kind in _KINDS_OF_HC3:
        takes = roles, kind
        wanted[_Name(roles, kind)] = WantedTally(roles, "products", range(r), takes)
        if absorbed:
            wanted[_Name(roles, kind, absorbed)] = WantedTally(
                (*roles, absorbed), "sums", range(r), takes
            )
    return wanted


@np.errstate(all="ignore")
def _derive(
    all_terms: Sequence[_Terms], is_clustered: bool, rows: Floats, codes_of: CodesOf
) -> Derived:
    """Give the rows of each scope and kind."""
    derived, is_used = dict[Hashable, Floats](), rows[:, -1] > 0
    for roles, row_map, rmse, weights, exponent in all_terms:
        mapped = row_map.apply(rows, codes_of, roles)
        own = codes_of(roles) if roles else 0
        shares = np.ldexp(rows[:, -1], -exponent) / weights[own]
        errors, whitened = shares * mapped[0] / rmse[own], mapped[2:]
        if is_clustered:
            derived[roles, "scores"] = np.vstack([whitened * errors, errors, is_used]).T
            continue
        leverages = leverages_of(mapped[1:], shares)
        is_usual = is_used & (leverages < _ALMOST_ONE)
        squares = np.where(is_usual, np.square(errors / (1 - leverages)), 0)
        derived[roles, "usual"] = np.vstack([whitened, squares]).T
        if (is_one := is_used & ~is_usual).any():
            derived[roles, "leverage 1"] = np.vstack([whitened, shares * is_one]).T
    return derived


def _hc3(
    scope: Scope, tallies: Tallies, absorbed: Key | None, intercept: bool
) -> Iterator[Solution]:
    by_name = {name: each.combined() for name, each in tallies.by_name.items()}
    groups = cells = slice(0)
    for moments, solved in scope.fits:
        n_groups, n_levels = solved.own.shape
        groups = slice(groups.stop, groups.stop + n_groups)
        cells = slice(cells.stop, cells.stop + n_levels)
        usual, of_leverage_one = (
            scatter_of_rows(
                by_name[_Name(scope.roles, kind)].sums[groups, 0],
                by_name[_Name(scope.roles, kind, absorbed)].sums[cells, 0] if absorbed else None,
                solved.problem.w.shape[1],
            )
            for kind in _KINDS_OF_HC3
        )
        yield with_hc3_errors(moments, solved, intercept, usual, of_leverage_one)


def _clustered(scope: Scope, tallies: Tallies, intercept: bool) -> Iterator[Solution]:
    own = {
        name.category: each for name, each in tallies.by_name.items() if name.roles == scope.roles
    }
    bounds = {role: each.bounds(len(scope.roles)) for role, each in own.items()}
    first = 0
    for moments, solved in scope.fits:
        last = first + len(solved.own)
        sums = {role: each.take(slice(*bounds[role][[first, last]])) for role, each in own.items()}
        starts = bounds[None][first : last + 1] - bounds[None][first]
        yield with_clustered_errors(moments, solved, intercept, sums, starts)
        first = last

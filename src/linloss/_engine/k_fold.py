"""Each fold's loss under the fit on all the others."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from linloss._algebra.grouped import Grouped
from linloss._algebra.least_squares import lengths, times
from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.row_maps import (
    RowMap,
    drift_map,
    end_to_end,
    error_map,
    leverage_map,
    side_by_side,
)
from linloss._algebra.solution import Solved
from linloss._algebra.solvable import Solvable, solve
from linloss._algebra.stack import Stack, with_y
from linloss._algebra.tallies import N_USED
from linloss._algebra.training import training_moments
from linloss._base.types import Floats
from linloss._engine.coding import known_from
from linloss._engine.held_out import HeldOut, Scale
from linloss._engine.passes import job_for
from linloss._engine.records import WantedTally
from linloss._engine.tallying import Derived, Plan, tally
from linloss._inputs.data import Data
from linloss._inputs.faults import finite
from linloss._inputs.method import Method
from linloss._sources.keys import CodesOf, Roles


def losses_from_moments(folds: Grouped, methods: Sequence[Method], rank: int) -> HeldOut | None:
    """Score every fold without its rows, or give None if some row may not be determined.

    `rank` is that of all the rows without ridge. Training rows of that rank span every other row.
    """
    mean_losses = np.empty((len(folds), len(methods)))
    for span, training in training_moments(folds):
        held = folds.solvable(span)
        for k, method in enumerate(methods):
            solved = solve(training, method)
            losses = _losses(training, solved, held)
            if losses is None or (not method.ridge and solved.solution.rank.min() < rank):
                return None
            mean_losses[span, k] = losses
    weights = folds.products.sums[:, 0, 0]
    return HeldOut(folds.products.counted(N_USED), weights / weights.sum(), finite(mean_losses))


@np.errstate(all="ignore")
def _losses(training: Solvable, solved: Solved, held: Solvable) -> Floats | None:
    if isinstance(held, Stack):
        factors = with_y(solved.solution.w)
        distances = (held.means - solved.centre) + (held.means_lo - solved.centre_lo)
        mean_errors = (distances * factors).sum(axis=1)
        return np.asarray(lengths(times(held.R, factors), -1) ** 2 + mean_errors**2)
    assert isinstance(training, LevelMoments)
    try:
        places = training.places_of(held)
    except KeyError:  # The fold has a level that the others lack.
        return None
    return held.mean_losses(solved.solution.w[:, places], solved.solution.b)


class _Maps(NamedTuple):
    """What the fits on the training rows make of each held-out row."""

    errors: RowMap  # It gives one for each method.
    # These two are of the fit without ridge, which may leave a row undetermined, if there is one.
    leverages: RowMap | None = None
    drifts: RowMap | None = None


def _maps_of(folds: Grouped, methods: Sequence[Method]) -> _Maps:
    errors, leverages, drifts = list[RowMap](), list[RowMap](), list[RowMap]()
    plain = next((k for k, method in enumerate(methods) if not method.ridge), None)
    for span, training in training_moments(folds):
        solved = [solve(training, method) for method in methods]
        to_fold = _to_levels_of_fold(training, folds, span)
        errors.append(to_fold(side_by_side([error_map(training, each) for each in solved])))
        if plain is not None:
            leverages.append(to_fold(leverage_map(training, solved[plain])))
            drifts.append(to_fold(drift_map(training, solved[plain])))
    if plain is None:
        return _Maps(end_to_end(errors))
    return _Maps(end_to_end(errors), end_to_end(leverages), end_to_end(drifts))


def _to_levels_of_fold(
    training: Solvable, folds: Grouped, span: slice
) -> Callable[[RowMap], RowMap]:
    """Give a function that takes a map from the levels of the training rows to the fold's."""
    if isinstance(training, Stack):
        return lambda row_map: row_map
    return partial(RowMap.for_levels, own=training.levels, wanted=folds.with_levels(span).levels)


def losses_from_rows(
    data: Data, folds: Grouped, methods: Sequence[Method], scale: Scale
) -> HeldOut:
    """Read the rows again, and score those that their training rows determine."""
    roles = folds.products.roles
    plan = Plan(
        job_for("features", data),
        {"scored": WantedTally(roles, "sums", range(len(methods) + 2), takes="scored")},
        known=known_from(folds.tallies),
        derive=partial(_scored_rows, roles, _maps_of(folds, methods), scale),
    )
    scored = tally(data, plan).by_name["scored"]
    shares = scored.sums[:, 0, 0]
    with np.errstate(all="ignore"):
        means = finite(scored.sums[:, 0, 1:]) / shares[:, None]
    return HeldOut(scored.counted(N_USED), shares, means[:, :-2], means[:, -2:])


@np.errstate(all="ignore")
def _scored_rows(
    roles: Roles, maps: _Maps, scale: Scale, rows: Floats, codes_of: CodesOf
) -> Derived:
    """Give each row's ℓ for each method, y and y², and its share of the weights if it is scored."""
    errors = maps.errors.apply(rows, codes_of, roles)
    is_seen = ~np.isnan(errors[0])
    if maps.leverages and maps.drifts and maps.drifts.constant.size:
        noise = 1 + lengths(maps.leverages.apply(rows, codes_of, roles))
        is_seen &= (np.abs(maps.drifts.apply(rows, codes_of, roles)) <= noise).all(axis=0)
    y = scale.y_of(rows)
    return {"scored": np.vstack([errors**2, y, y**2, scale.shares_of(rows) * is_seen]).T}

"""Each fold's loss under the fit on all the others."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from linloss._algebra.grouped import Block, Grouped, solve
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
from linloss._algebra.stack import Stack, with_y
from linloss._algebra.tallies import N_USED
from linloss._algebra.training import training_blocks
from linloss._base.types import Floats
from linloss._engine.coding import CodesOf, Roles, known_from
from linloss._engine.held_out import HeldOut, Scale
from linloss._engine.passes import job_for
from linloss._engine.records import Wanted
from linloss._engine.tallying import Plan, tally
from linloss._inputs.data import Data
from linloss._inputs.faults import finite
from linloss._inputs.method import Method


def losses_from_moments(folds: Grouped, methods: Sequence[Method], rank: int) -> HeldOut | None:
    """Score every fold without its rows, or give None if some row may not be determined.

    `rank` is that of all the rows without ridge. Training rows of that rank span every other row.
    """
    mean_losses = np.empty((len(folds), len(methods)))
    for span, training in training_blocks(folds):
        held = folds.block(span)
        for k, method in enumerate(methods):
            solved = solve(training, method)
            losses = _losses(training, solved, held)
            if losses is None or (not method.ridge and solved.solution.rank.min() < rank):
                return None
            mean_losses[span, k] = losses
    weights = folds.products.sums[:, 0, 0]
    return HeldOut(folds.products.counted(N_USED), weights / weights.sum(), finite(mean_losses))


@np.errstate(all="ignore")
def _losses(training: Block, solved: Solved, held: Block) -> Floats | None:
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


def losses_from_rows(
    data: Data, folds: Grouped, methods: Sequence[Method], scale: Scale
) -> HeldOut:
    """Read the rows again, and score those that their training rows determine."""
    errors, leverages, drifts = list[RowMap](), list[RowMap](), list[RowMap]()
    for span, training in training_blocks(folds):
        solved = [solve(training, method) for method in methods]
        plain = next(
            (each for each, method in zip(solved, methods, strict=True) if not method.ridge), None
        )
        own = [side_by_side([error_map(training, each) for each in solved])]
        if plain is not None:
            own += [leverage_map(training, plain), drift_map(training, plain)]
        if isinstance(training, LevelMoments):
            levels = folds.block(span).levels  # type: ignore[union-attr]
            own = [each.for_levels(training.levels, levels) for each in own]
        for maps, each in zip((errors, leverages, drifts), own, strict=False):
            maps.append(each)
    all_maps = [end_to_end(maps) for maps in (errors, leverages, drifts) if maps]
    roles = folds.products.roles
    plan = Plan(
        job_for("features", data),
        {(roles, "scored"): Wanted(roles, "sums", range(len(methods) + 2))},
        known=known_from(folds.tallies),
        derive=partial(_scored_rows, roles, all_maps, scale),
    )
    (scored,) = tally(data, plan).by_name.values()
    shares = scored.sums[:, 0, 0]
    with np.errstate(all="ignore"):
        means = finite(scored.sums[:, 0, 1:]) / shares[:, None]
    return HeldOut(scored.counted(N_USED), shares, means[:, :-2], means[:, -2:])


@np.errstate(all="ignore")
def _scored_rows(
    roles: Roles, maps: Sequence[RowMap], scale: Scale, rows: Floats, codes_of: CodesOf
) -> dict[Any, Floats]:
    """Give each row's ℓ for each method, y and y², and its share of the weights if it is scored."""

    def mapped(row_map: RowMap) -> Floats:
        return row_map.apply(rows, codes_of(roles), lambda role: codes_of((*roles, role)))

    of_errors, leverages, drifts = (*maps, None, None)[:3]  # The last two come with a ridge of 0.
    assert of_errors is not None
    errors = mapped(of_errors)
    is_seen = ~np.isnan(errors[0])
    if drifts is not None and leverages is not None and drifts.constant.size:
        is_seen &= (np.abs(mapped(drifts)) <= 1 + lengths(mapped(leverages))).all(axis=0)
    y = scale.y_of(rows)
    return {(roles, "scored"): np.vstack([errors**2, y, y**2, scale.shares_of(rows) * is_seen]).T}

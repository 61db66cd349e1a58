"""One pass that keeps sums by group or by level.

The core copies some rows out at a time, checked and with the skipped ones made 0. While they
are in cache, they are added to the records of their codes.
"""

import functools
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from linloss._algebra.tallies import Tallies
from linloss._base.types import Floats
from linloss._core import Batch, Job
from linloss._engine.batches import checked_batches
from linloss._engine.coding import Coding, Known
from linloss._engine.copying import Copier
from linloss._engine.passes import run_job, without_rows
from linloss._engine.records import Records, WantedTally
from linloss._inputs.data import Data
from linloss._inputs.faults import check_counts, overflow
from linloss._inputs.sizes import KeysByRole, check_key_counts
from linloss._sources.keys import Codes, CodesOf
from linloss._sources.source import Placed, Source

_COPIED_BYTES = 1 << 21  # The records that one copy of all the tallies may hold.


# Rows that are computed from the copied ones, by the name that `WantedTally.takes` gives. Their
# last column is their weight. A name that is left out adds nothing.
Derived: TypeAlias = Mapping[Hashable, Floats]


class Plan(NamedTuple):
    """What a pass does. It must pickle, as it goes to the workers of a cluster."""

    copy: Job  # Its task is one of those in _core/tasks/copy.pxi.
    wanted: Mapping[Any, WantedTally]  # The tallies will have the same names.
    overall: Job | None = None  # It runs on the same batches, and gives the `totals`.
    check_size: Callable[[KeysByRole, int], None] = check_key_counts
    known: Known = Known({}, {})
    # This turns the copied rows into others, from which each tally takes its own.
    derive: Callable[[Floats, CodesOf], Derived] | None = None


def tally(data: Data, plan: Plan) -> Tallies:
    """Keep the wanted tallies over all the rows, of which at least one has some weight."""
    try:
        tallies = data.source.add_up(functools.partial(_tally, data=without_rows(data), plan=plan))
    except OverflowError:
        raise overflow() from None
    check_counts(tallies.totals.n, tallies.totals.n_skipped, tallies.totals.n_missing)
    return tallies


def _tally(source: Source, data: Data, plan: Plan) -> Tallies:
    roles = [role for wanted in plan.wanted.values() for role in wanted.roles]
    coding = Coding([*roles, *plan.known.keys], plan.known, data.folds)
    room = _COPIED_BYTES // sum(wanted.terms != "weights" for wanted in plan.wanted.values())
    records = {name: Records(wanted, room) for name, wanted in plan.wanted.items()}
    copier, totals = Copier(plan.copy, data), (plan.overall or plan.copy).start()
    scale = _WeightScale(list(records.values()))
    for placed in checked_batches(source, data, coding.coders_of_columns()):
        if plan.overall:
            run_job(plan.overall, placed, data, totals)
        coding.take(placed.codes, source.first_row + copier.n_rows, placed.batch.n_rows)
        codes = {name: coding.codes_of(each.wanted.roles) for name, each in records.items()}
        plan.check_size(coding.keys(), coding.count(data.by))
        for each in records.values():
            each.make_room(coding.count(each.wanted.roles))
        if plan.derive:
            for span, rows in copier.copies(placed):
                _add_derived(records, codes, span, plan.derive(rows, coding.within(span)))
        else:
            _add_batch(records, codes, placed, copier, scale.after(placed.batch))
    by_name = {
        name: each.finished(coding.combinations(each.wanted.roles))
        for name, each in records.items()
    }
    return Tallies(
        coding.keys(), by_name, scale.exponent, totals if plan.overall else copier.totals
    )


def _add_batch(
    records: Mapping[Any, Records],
    codes: Mapping[Any, Codes],
    placed: Placed,
    copier: Copier,
    weight_scale: float,
) -> None:
    """Add a batch to the records. The core does so as it copies, for those kept in several copies.

    The other records, and the tallies of Σ s alone, are then added to from the copied rows.
    """
    of_weights = [name for name, each in records.items() if each.wanted.terms == "weights"]
    settings = copier.job.n_outputs - 1, copier.data.weighted, weight_scale, copier.n_rows
    addings = tuple(
        each.adding(codes[name], *settings)
        for name, each in records.items()
        if name not in of_weights
    )
    further = [adding for adding in addings if adding.has_further_codes]
    if not (further or of_weights):
        run_job(copier.job, placed, copier.data, copier.totals, addings=addings)
        return
    for span, rows in copier.copies(placed, addings):
        for adding in further:
            adding.add(rows, span.start, False)
        for name in of_weights:
            records[name].add_weights(codes[name][span], rows[:, -1] * weight_scale)


def _add_derived(
    records: Mapping[Any, Records],
    codes: Mapping[Any, Codes],
    span: slice,
    derived: Derived,
) -> None:
    for name, each in records.items():
        if (rows := derived.get(each.wanted.takes)) is not None:
            each.add_rows(codes[name][span], rows)


class _WeightScale:
    """Sample weights are relative, so a power of two keeps the sums within range."""

    def __init__(self, records: list[Records]) -> None:
        self._records, self.exponent = records, 0
        self._job = Job("mean_loss", np.zeros((1, 0)), np.zeros(1), True)
        self._totals = self._job.start()

    def after(self, batch: Batch) -> float:
        """Give the factor for the weights so far, this batch's included, and rescale the sums."""
        if (s := batch.inputs()[2]) is not None:
            self._job.run(
                Batch(batch.n_rows, [], np.broadcast_to(0.0, batch.n_rows), s), self._totals
            )
            if change := self.exponent - self._totals.weight_exponent:
                self.exponent -= change
                for each in self._records:
                    each.scale(change)
        return 2.0**-self.exponent

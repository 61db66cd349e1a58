"""One pass that keeps sums by group or by level.

The core copies a block of rows out at a time, checked and with the skipped ones made 0. While they
are in cache, they are added to the records of their codes.
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from linloss._algebra.tallies import Tallies
from linloss._base.types import Floats
from linloss._core import N_COPIES, Adding, Batch, Job
from linloss._engine.batches import checked_batches
from linloss._engine.coding import CodesOf, Coding, Known
from linloss._engine.passes import job_for, run_job, without_rows
from linloss._engine.records import Records, Wanted
from linloss._inputs.data import Data
from linloss._inputs.faults import check_counts, overflow
from linloss._inputs.sizes import KeysByRole, check_key_counts
from linloss._sources.coder import Codes
from linloss._sources.source import Merging, Placed, Source

_VALUES_AT_ONCE = 1 << 18
_COPIED_BYTES = 1 << 21  # The records that one copy of all the tallies may hold.


class Plan(NamedTuple):
    """What a pass does. It must pickle, as it goes to the workers of a cluster."""

    copy: Job  # Its task is one of those in _core/tasks/copy.pxi.
    wanted: Mapping[Any, Wanted]
    overall: Job | None = None  # It runs on the same batches, and gives the `totals`.
    check_size: Callable[[KeysByRole, int], None] = check_key_counts
    known: Known = Known({}, {})
    # This turns the copied rows into others, whose last column is their weight. A tally takes those
    # that have the first two parts of its name, if there are any.
    derive: Callable[[Floats, CodesOf], Mapping[Any, Floats]] | None = None


def tally(data: Data, plan: Plan) -> Tallies:
    """Keep the wanted tallies over all the rows, of which at least one has some weight."""
    try:
        tallies = data.source.fold(functools.partial(_tally, data=without_rows(data), plan=plan))
    except OverflowError:
        raise overflow() from None
    check_counts(tallies.totals.n, tallies.totals.n_skipped, tallies.totals.n_missing)
    return tallies


def sum_over_rows(
    data: Data, known: Known, sums_of: Callable[[Floats, CodesOf, int], Merging], nothing: Merging
) -> Merging:
    """Add up what a function makes of the copied features, their codes and their first position."""
    data.source.count_rows()
    parts = without_rows(data), job_for("features", data), known, sums_of, nothing
    total: Merging = data.source.fold(functools.partial(_sum_over_rows, *parts))
    return total


def _sum_over_rows(
    data: Data, job: Job, known: Known, sums_of: Callable[..., Any], total: Any, source: Source
) -> Any:
    coding, copier = Coding(known.keys, known), _Copier(job, data)
    for placed in checked_batches(source, data, coding.coders_of_columns()):
        first_row = source.first_row + copier.n_rows
        coding.take(placed.codes, first_row, placed.batch.n_rows)
        for span, rows in copier.copies(placed):
            total = total + sums_of(rows, coding.within(span), first_row + span.start)
    return total


def _tally(source: Source, data: Data, plan: Plan) -> Tallies:
    roles = [role for wanted in plan.wanted.values() for role in wanted.roles]
    coding = Coding([*roles, *plan.known.keys], plan.known, data.folds)
    room = _COPIED_BYTES // sum(wanted.terms != "weights" for wanted in plan.wanted.values())
    records = {name: Records(wanted, room) for name, wanted in plan.wanted.items()}
    copier, totals = _Copier(plan.copy, data), (plan.overall or plan.copy).start()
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
    copier: "_Copier",
    weight_scale: float,
) -> None:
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
    derived: Mapping[Any, Floats],
) -> None:
    for name, each in records.items():
        if (rows := derived.get(name[:2])) is not None:
            adding = each.adding(codes[name][span], rows.shape[1] - 1, True, 1.0, 0)
            adding.add(np.asfortranarray(rows), 0, True)


class _Copier:
    """Copies rows out, into the same memory each time."""

    def __init__(self, job: Job, data: Data) -> None:
        self.job, self.data, self.totals = job, data, job.start()
        step = _VALUES_AT_ONCE >> (job.n_outputs - 1).bit_length()
        self._step = max(step, N_COPIES * job.block_rows)
        # The spare rows keep the columns from sharing a set of the cache.
        self._room = np.empty((self._step + 8, job.n_outputs), order="F")

    @property
    def n_rows(self) -> int:
        return self.totals.n + self.totals.n_skipped

    def copies(
        self, placed: Placed, addings: tuple[Adding, ...] = ()
    ) -> Iterator[tuple[slice, Floats]]:
        """Yield some rows of a batch at a time, with their place in it."""
        for start in range(0, placed.batch.n_rows, self._step):
            span = range(start, min(start + self._step, placed.batch.n_rows))
            rows = self._room[: len(span)]
            run_job(self.job, placed, self.data, self.totals, rows, span, addings)
            yield slice(span.start, span.stop), rows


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

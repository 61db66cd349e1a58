"""One pass that keeps sums by group or by level.

The core copies a few thousand rows out at a time, checked and with the skipped ones made 0. While
they are in cache, they are added to the records of their codes.
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from linloss._algebra.tallies import Tallies
from linloss._base.types import Floats
from linloss._core import TILE_ROWS, Job
from linloss._engine.batches import checked_batches
from linloss._engine.coding import Coding, Known, Roles
from linloss._engine.passes import job_for, run_job, without_rows
from linloss._engine.records import Records, Wanted
from linloss._inputs.data import Data
from linloss._inputs.faults import check_counts, overflow
from linloss._inputs.sizes import KeysByRole, check_key_counts
from linloss._sources.coder import Codes
from linloss._sources.keys import Key
from linloss._sources.source import Merging, Placed, Source

_VALUES_AT_ONCE = 1 << 18
# A tally without keys is kept in several copies, each for a share of the tiles, so that threads can
# share the work. Their number is fixed, so the threads do not change the result.
_COPIES = 8

# This gives the codes that some roles have in the rows at hand.
CodesOf: TypeAlias = Callable[[Roles], Codes]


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
    coding, copier = Coding(known.keys, known), _Copier(job)
    for placed in checked_batches(source, data, coding.coders_of_columns()):
        for rows_before, rows, codes in copier.copies(placed, data):
            coding.take(codes, source.first_row + rows_before, len(rows))
            total = total + sums_of(rows, coding.codes_of, source.first_row + rows_before)
    return total


def _tally(source: Source, data: Data, plan: Plan) -> Tallies:
    roles = [role for wanted in plan.wanted.values() for role in wanted.roles]
    coding = Coding([*roles, *plan.known.keys], plan.known, data.folds)
    records = {name: Records(wanted) for name, wanted in plan.wanted.items()}
    copier, totals, exponent = _Copier(plan.copy), (plan.overall or plan.copy).start(), 0
    for placed in checked_batches(source, data, coding.coders_of_columns()):
        if plan.overall:
            run_job(plan.overall, placed, data, totals)
        for rows_before, rows, codes in copier.copies(placed, data):
            coding.take(codes, source.first_row + rows_before, len(rows))
            all_codes = [
                _codes_of(coding, each.wanted.roles, len(rows)) for each in records.values()
            ]
            plan.check_size(coding.keys(), coding.count(data.by) if data.by else 1)
            derived = plan.derive(rows, coding.codes_of) if plan.derive else None
            change = 0 if plan.derive else exponent - copier.totals.weight_exponent
            exponent -= change
            for (name, each), own_codes in zip(records.items(), all_codes, strict=True):
                each.make_room(_count(coding, each.wanted.roles))
                if change:
                    each.scale(change)
                if derived is None:
                    each.add(own_codes, rows, data.weighted, 2.0**-exponent, rows_before)
                elif name[:2] in derived:
                    each.add(own_codes, np.asfortranarray(derived[name[:2]]), True, 1.0, 0)
    by_name = {name: each.finished(_combinations(coding, each)) for name, each in records.items()}
    return Tallies(coding.keys(), by_name, exponent, totals if plan.overall else copier.totals)


class _Copier:
    """Copies rows out, into the same memory each time."""

    def __init__(self, job: Job) -> None:
        self._job, self.totals = job, job.start()
        step = _VALUES_AT_ONCE >> (job.n_outputs - 1).bit_length()
        self._step = max(step, job.block_rows, _COPIES * TILE_ROWS)
        # The spare rows keep the columns from sharing a set of the cache.
        self._room = np.empty((self._step + 8, job.n_outputs), order="F")

    def copies(self, placed: Placed, data: Data) -> Iterator[tuple[int, Floats, dict[Key, Codes]]]:
        """Yield some rows at a time, with how many came before them and with their codes."""
        for start in range(0, placed.batch.n_rows, self._step):
            stop = min(start + self._step, placed.batch.n_rows)
            rows, rows_before = self._room[: stop - start], self.totals.n + self.totals.n_skipped
            run_job(self._job, placed, data, self.totals, rows, range(start, stop))
            yield rows_before, rows, {role: each[start:stop] for role, each in placed.codes.items()}


def _codes_of(coding: Coding, roles: Roles, n_rows: int) -> Codes:
    if roles:
        return coding.codes_of(roles)
    return (np.arange(n_rows // TILE_ROWS + 1, dtype=np.int32) % _COPIES).repeat(TILE_ROWS)[:n_rows]


def _count(coding: Coding, roles: Roles) -> int:
    return coding.count(roles) if roles else _COPIES


def _combinations(coding: Coding, records: Records) -> Codes:
    roles = records.wanted.roles
    return coding.combinations(roles) if roles else np.empty((_COPIES, 0), np.int32)

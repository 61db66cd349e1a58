"""Passes that work on a copy of some rows at a time, checked and with the skipped ones made 0."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from linloss._base.types import Floats
from linloss._core import N_COPIES, Adding, Job
from linloss._engine.batches import checked_batches
from linloss._engine.coding import Coding, Known
from linloss._engine.passes import job_for, run_job, without_rows
from linloss._inputs.data import Data
from linloss._sources.keys import CodesOf
from linloss._sources.source import Merging, Placed, Source

_VALUES_AT_ONCE = 1 << 18


class Copier:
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


def sum_over_rows(
    data: Data, known: Known, sums_of: Callable[[Floats, CodesOf, int], Merging], nothing: Merging
) -> Merging:
    """Add up what a function makes of the copied features, their codes and their first position."""
    data.source.count_rows()
    parts = without_rows(data), job_for("features", data), known, sums_of, nothing
    total: Merging = data.source.add_up(functools.partial(_sum_over_rows, *parts))
    return total


def _sum_over_rows(
    data: Data, job: Job, known: Known, sums_of: Callable[..., Any], total: Any, source: Source
) -> Any:
    coding, copier = Coding(known.keys, known), Copier(job, data)
    for placed in checked_batches(source, data, coding.coders_of_columns()):
        first_row = source.first_row + copier.n_rows
        coding.take(placed.codes, first_row, placed.batch.n_rows)
        for span, rows in copier.copies(placed):
            total = total + sums_of(rows, coding.within(span), first_row + span.start)
    return total

"""Run a job of the core on every batch of a source."""

import functools
from collections.abc import Callable

import numpy as np

from linloss._base.types import Floats
from linloss._core import Adding, Job, Totals
from linloss._engine.batches import checked_batches
from linloss._engine.rows import checked_copies
from linloss._inputs.data import Data
from linloss._inputs.faults import check_counts, overflow
from linloss._inputs.line_up import Candidates
from linloss._sources.memory_source import MemorySource
from linloss._sources.source import Placed, Source

_NO_ROWS = MemorySource(0, [], {})


def job_for(
    task: str, data: Data, candidates: Candidates | None = None, constants: Floats | None = None
) -> Job:
    """Plan a task for these data. One that computes no ŷ needs no candidates."""
    theta = candidates or Candidates.one(np.zeros(data.n_features), 0.0)
    return Job(task, theta.w, theta.b, data.skip, constants, dict(theta.level_weights))


def total(
    task: str, data: Data, candidates: Candidates | None = None, constants: Floats | None = None
) -> Totals:
    """Give a task's totals over all the rows, of which at least one has some weight."""
    job = job_for(task, data, candidates, constants)
    return checked_totals(data, functools.partial(_total, data=without_rows(data), job=job))


def checked_totals(data: Data, total_of: Callable[[Source], Totals]) -> Totals:
    try:
        totals = data.source.add_up(total_of)
    except OverflowError:
        raise overflow() from None
    check_counts(totals.n, totals.n_skipped, totals.n_missing)
    return totals


def without_rows(data: Data) -> Data:
    """Keep what a worker on another machine needs to word an error, and nothing heavy."""
    return Data(_NO_ROWS, *data[1:])


def _total(source: Source, data: Data, job: Job) -> Totals:
    totals = job.start()
    for placed in checked_batches(source, data):
        run_job(job, placed, data, totals)
    return totals


def run_job(
    job: Job,
    placed: Placed,
    data: Data,
    totals: Totals,
    out: Floats | None = None,
    rows: range | None = None,
    addings: tuple[Adding, ...] = (),
) -> None:
    batch, place, _ = placed
    suspects = job.run(batch, totals, out, rows, addings)
    if suspects is not None:
        # Copying these rows names the bad value, if there is one. If not, a sum has overflowed.
        for _ in checked_copies(batch, suspects, place, data):
            pass
        raise overflow()

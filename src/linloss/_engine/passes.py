"""Run a job of the core on every batch of a source."""

import functools
from typing import Any

import numpy as np

from linloss._base.types import Floats
from linloss._core import Batch, Job, Totals
from linloss._engine.rows import checked_copies
from linloss._inputs.data import Data
from linloss._inputs.faults import check_counts, no_rows, overflow
from linloss._inputs.line_up import Candidates
from linloss._sources.source import MemorySource, Source
from linloss._sources.table import Place


def total(task: str, data: Data, w: Floats, b: Floats, constants: Floats | None = None) -> Totals:
    """Give a task's totals over all the rows, of which at least one has some weight."""
    job = Job(task, w, b, data.skip, constants)
    try:
        totals = data.source.fold(functools.partial(_total, data=_without_rows(data), job=job))
    except OverflowError:
        raise overflow() from None
    check_counts(totals.n, totals.n_skipped, totals.n_missing)
    return totals


def per_row(task: str, data: Data, candidates: Candidates, out: Floats | None = None) -> Any:
    """Give ŷ or ℓ for each row. `out` is only for a source that knows its length."""
    job = Job(task, candidates.w, candidates.b, data.skip)
    shape = candidates.shape_for(0)[1:]
    write = functools.partial(_write, data=_without_rows(data), job=job, shape=shape, out=out)
    result = data.source.map(write, shape)
    if result.shape[0] == 0:
        raise no_rows()
    return result


def _without_rows(data: Data) -> Data:
    """Keep what a worker on another machine needs to word an error, and nothing heavy."""
    return Data(MemorySource(0, [], {}), *data[1:])


def _total(source: Source, data: Data, job: Job) -> Totals:
    totals = job.start()
    for batch, place in source.batches():
        _run(batch, place, data, job, totals)
    return totals


def _write(
    source: Source, data: Data, job: Job, shape: tuple[int, ...], out: Floats | None
) -> Floats:
    totals, width = job.start(), shape[0] if shape else 1
    if source.n_rows is None:
        written = bytearray()  # It grows in place, where joining pieces would double the memory.
        for batch, place in source.batches():
            piece = np.empty((batch.n_rows, width))
            _run(batch, place, data, job, totals, piece)
            written += piece.data
        return source.with_empty_rows(np.frombuffer(written).reshape(-1, *shape))
    if out is None:
        out = np.empty((source.n_rows, *shape), order="F")  # The core writes column by column.
    columns, start = out if shape else out[:, None], 0
    for batch, place in source.batches():
        _run(batch, place, data, job, totals, columns[start : start + batch.n_rows])
        start += batch.n_rows
    return out


def _run(
    batch: Batch, place: Place, data: Data, job: Job, totals: Totals, out: Floats | None = None
) -> None:
    suspects = job.run(batch, totals, out)
    if suspects is not None:
        # Copying these rows names the bad value, if there is one. If not, a sum has overflowed.
        for _ in checked_copies(batch, suspects, place, data):
            pass
        raise overflow()

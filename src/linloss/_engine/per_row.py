"""Passes that give one value per row and candidate."""

import functools
from typing import Any

import numpy as np

from linloss._base.types import Floats, Missing
from linloss._core import Job
from linloss._engine.batches import checked_batches
from linloss._engine.passes import job_for, run_job, without_rows
from linloss._inputs.data import Data, check_data
from linloss._inputs.faults import no_rows
from linloss._inputs.line_up import Candidates
from linloss._inputs.out import check_out
from linloss._inputs.pairing import uncertain_order
from linloss._inputs.theta import check_theta
from linloss._sources.source import Source


def values_per_row(
    task: str, X: Any, y: Any, w: Any, b: Any, missing: Missing, out: Floats | None
) -> Floats:
    """Check the arguments of `predict` or `losses`, and run that task."""
    data, candidates = check_data(X, y, check_theta(w, b), None, missing)
    if not data.in_order:
        raise uncertain_order()
    streams_to_out = out is not None and data.source.n_rows is None
    if out is not None and data.source.n_rows is not None:
        check_out(out, candidates.shape_for(data.source.n_rows), data, (w, b))
    result: Floats = _per_row(task, data, candidates, None if streams_to_out else out)
    if out is None or not streams_to_out:
        return result
    result = np.asarray(result)  # Only reading told the length.
    check_out(out, result.shape, data, (w, b))
    out[...] = result
    return out


def _per_row(task: str, data: Data, candidates: Candidates, out: Floats | None = None) -> Any:
    """Give ŷ or ℓ for each row. `out` is only for a source that knows its length."""
    job = job_for(task, data, candidates)
    shape = candidates.shape_for(0)[1:]
    write = functools.partial(_write, data=without_rows(data), job=job, shape=shape, out=out)
    result = data.source.map(write, shape)
    if result.shape[0] == 0:
        raise no_rows()
    return result


def _write(
    source: Source, data: Data, job: Job, shape: tuple[int, ...], out: Floats | None
) -> Floats:
    totals, width = job.start(), shape[0] if shape else 1
    if source.n_rows is None:
        written = bytearray()  # It grows in place, where joining pieces would double the memory.
        for placed in checked_batches(source, data):
            piece = np.empty((placed.batch.n_rows, width))
            run_job(job, placed, data, totals, piece)
            written += piece.data
        return source.with_empty_rows(np.frombuffer(written).reshape(-1, *shape))
    if out is None:
        out = np.empty((source.n_rows, *shape), order="F")  # The core writes column by column.
    columns, start = out if shape else out[:, None], 0
    for placed in checked_batches(source, data):
        run_job(job, placed, data, totals, columns[start : start + placed.batch.n_rows])
        start += placed.batch.n_rows
    return out

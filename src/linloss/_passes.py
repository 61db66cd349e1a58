"""One pass over the data, for each kind of thing that the verbs want from it."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._core import Batch, Job, Task, Totals
from linloss._inputs import Candidates, Data, check_counts, check_rows, no_rows, overflow
from linloss._sources.source import MemorySource, Place, Source, numbered_from
from linloss._types import Floats

_VALUES_AT_ONCE = 1 << 17
_NO_ROWS = MemorySource(0, [])


def total(data: Data, job: Job) -> Totals:
    """The job's totals over all the rows, of which at least one has some weight."""
    try:
        totals = data.source.fold(functools.partial(_run, data=_without_rows(data), job=job))
    except OverflowError:
        raise overflow() from None
    check_counts(totals.n, totals.n_skipped, totals.n_missing)
    return totals


def total_for(task: Task, data: Data, candidates: Candidates) -> Totals:
    return total(data, Job(task, candidates.w, candidates.b, data.skip))


def per_row(task: Task, data: Data, candidates: Candidates, out: Floats | None = None) -> Any:
    """ŷ or ℓ for each row. `out` is only for a source that knows its length."""
    job = Job(task, candidates.w, candidates.b, data.skip)
    shape = candidates.shape_for(0)[1:]
    write = functools.partial(_write, data=_without_rows(data), job=job, shape=shape, out=out)
    result = data.source.map(write, shape)
    if result.shape[0] == 0:
        raise no_rows()
    return result


def _without_rows(data: Data) -> Data:
    """What a worker needs to word an error, light enough to send."""
    return Data(_NO_ROWS, *data[1:])


def _run(source: Source, data: Data, job: Job) -> Totals:
    totals = job.start()
    for batch, place in source.batches():
        _run_batch(batch, place, data, job, totals)
    return totals


def _run_batch(
    batch: Batch, place: Place, data: Data, job: Job, totals: Totals, out: Floats | None = None
) -> None:
    suspects = job.run(batch, totals, out)
    if suspects is not None:
        for _ in _checked_copies(batch, suspects, place, data):
            pass
        raise overflow()


def _write(
    source: Source, data: Data, job: Job, shape: tuple[int, ...], out: Floats | None
) -> Floats:
    totals, width = job.start(), shape[0] if shape else 1
    if source.n_rows is None:
        written = bytearray()  # Grows in place, where joining pieces would double the memory.
        for batch, place in source.batches():
            piece = np.empty((batch.n_rows, width))
            _run_batch(batch, place, data, job, totals, piece)
            written += piece.data
        return np.frombuffer(written).reshape(-1, *shape)
    if out is None:
        out = np.empty((source.n_rows, *shape), order="F")  # The core writes column by column.
    columns, start = out if shape else out[:, None], 0
    for batch, place in source.batches():
        _run_batch(batch, place, data, job, totals, columns[start : start + batch.n_rows])
        start += batch.n_rows
    return out


def _checked_copies(batch: Batch, rows: range, place: Place, data: Data) -> Iterator[Floats]:
    step = max(1, _VALUES_AT_ONCE // (data.n_features + 2))
    for start in range(rows.start, rows.stop, step):
        copy = batch.copy_rows(start, min(start + step, rows.stop))
        check_rows(copy, numbered_from(start, place), data)
        yield copy


def copies(data: Data) -> Iterator[Floats]:
    """Yield all the rows as [X, y, sample weight], a few at a time. Only skipped ones hold NaN."""
    for batch, place in data.source.batches():
        yield from _checked_copies(batch, range(batch.n_rows), place, data)


class MeanLosses(NamedTuple):
    values: Floats
    n: int
    n_skipped: int


def mean_losses(data: Data, candidates: Candidates) -> MeanLosses:
    totals = total_for(Task.MEAN_LOSS, data, candidates)
    return MeanLosses(totals.means(), totals.n, totals.n_skipped)


def gap_standard_errors(
    data: Data, candidates: Candidates, mean_losses: Floats, best: int
) -> tuple[Floats, float]:
    """Give √(n/(n−1) · Σ s²(δ − δ̄)²) / Σ s, where δ is a candidate's ℓ less that of the best.

    Also give (Σ s)² / Σ s², the number of equally weighted rows that would tell as much.
    """
    job = Job(Task.GAP, candidates.w, candidates.b, data.skip, mean_losses, best)
    totals = total(data, job)
    n = totals.n
    correction = n / (n - 1) if n > 1 else np.nan
    standard_errors: Floats = mean_losses * np.sqrt(correction * totals.means() / totals.weight)
    return standard_errors, totals.weight / float(totals.means(1)[0])


class Rows(NamedTuple):
    index: NDArray[np.int64]  # type: ignore[assignment]
    X: Floats
    y: Floats
    sample_weight: Floats | None


def is_used(rows: Floats) -> NDArray[np.bool_]:
    """Tell which rows of [X, y, sample weight] have all their values and some weight."""
    return np.asarray(~np.isnan(rows).any(axis=1) & (rows[:, -1] > 0))


def _kept_rows(data: Data) -> Iterator[tuple[NDArray[np.int64], Floats]]:
    start = 0
    for rows in copies(data):
        index = np.arange(start, start + len(rows))
        start += len(rows)
        if (data.skip or data.weighted) and not (kept := is_used(rows)).all():
            index, rows = index[kept], rows[kept]
        yield index, rows


def head(data: Data, n_rows: int) -> Rows:
    """The first rows that are not skipped."""
    indexes, pieces = [np.empty(0, np.int64)], [np.empty((0, data.n_features + 2))]
    for index, rows in _kept_rows(data):
        indexes.append(index[:n_rows])
        pieces.append(rows[:n_rows])
        n_rows -= len(pieces[-1])
        if n_rows == 0:
            break
    rows = np.concatenate(pieces)
    sample_weight = rows[:, -1] if data.weighted else None
    return Rows(np.concatenate(indexes), rows[:, :-2], rows[:, -2], sample_weight)


def predictions(
    data: Data, candidates: Candidates
) -> Iterator[tuple[Floats, Floats, Floats | None]]:
    """Yield ŷ, y and the weights of the rows that are not skipped, a few at a time."""
    job = Job(Task.PREDICT, candidates.w[:1], candidates.b[:1])
    for _, rows in _kept_rows(data):
        y_hat = np.empty((len(rows), 1))
        if job.run(Batch(len(rows), rows[:, :-2]), job.start(), y_hat):
            raise overflow()
        yield y_hat[:, 0], rows[:, -2], rows[:, -1] if data.weighted else None

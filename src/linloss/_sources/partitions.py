"""Dask arrays and dataframes: one task per partition, and a tree of merges."""

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import dask
import dask.array
import numpy as np

from linloss._base.errors import Message, value_error
from linloss._base.language import language
from linloss._base.types import Floats
from linloss._core.config import config_context
from linloss._sources.row_order import reordering_steps
from linloss._sources.source import (
    Coders,
    Merging,
    Placed,
    Role,
    Source,
    numbered_from,
    wrong_length,
)
from linloss._sources.table import FromZero

_MERGED_AT_ONCE = 8

Outcome = TypeVar("Outcome")


class _Partition(Source):
    """One partition, whose errors place a row within the whole collection."""

    def __init__(self, local: Source, number: int, first_row: float) -> None:
        self.n_rows, self._local = local.n_rows, local
        self._number, self._first_row = number, first_row
        self.first_row = 0 if math.isnan(first_row) else int(first_row)

    def batches(self, coders: Coders) -> Iterator[Placed]:
        start = 0
        for batch, _, codes in self._local.batches(coders):
            yield Placed(batch, numbered_from(start, self._place), codes)
            start += batch.n_rows

    def _place(self, row: int) -> str:
        if math.isnan(self._first_row):
            return FromZero(
                Message("row {row} of partition {number}", row=row, number=self._number)
            )
        return FromZero(Message("row {row}", row=self._first_row + row))


class DaskSource(Source):
    """`open_local(X, *others)` checks one partition, as it would any data in memory."""

    def __init__(self, X: Any, others: dict[Role, Any], open_local: Callable[..., Source]) -> None:
        self._open_local = open_local
        self._is_frame = not isinstance(X, dask.array.Array)
        if not self._is_frame:
            X = X.rechunk({1: -1})
        # Optimised apart, frames would each get partitions and shuffles of their own.
        lazy = [other for other in others.values() if dask.is_dask_collection(other)]
        self._optimize_frames = not lazy
        self._optimize_arrays = not any(map(reordering_steps, lazy))
        self._parts = [self._parts_of(X)]
        unknown = (math.nan,) * len(self._parts[0])
        self._row_counts: tuple[Any, ...] = unknown if self._is_frame else X.chunks[0]
        self._parts += [self._split_like_X(label, other) for label, other in others.items()]

    def _parts_of(self, collection: Any) -> Sequence[Any]:
        if isinstance(collection, dask.array.Array):
            return list(collection.to_delayed(optimize_graph=self._optimize_arrays).ravel())
        return list(collection.to_delayed(optimize_graph=self._optimize_frames))

    def _split_like_X(self, label: Role, other: Any) -> Sequence[Any]:
        n_parts = len(self._row_counts)
        if not getattr(other, "ndim", 0):  # It is a column's name.
            return [other] * n_parts
        is_array = isinstance(other, dask.array.Array)
        is_series = dask.is_dask_collection(other) and not is_array
        unsized = is_series or math.isnan(other.shape[0])
        is_indexed, x_is_unsized = is_series and self._is_frame, math.isnan(sum(self._row_counts))
        if unsized and other.npartitions == n_parts and (is_indexed or x_is_unsized):
            return self._parts_of(other)  # Each task checks that its own parts line up.
        if is_indexed:
            raise value_error(
                "X and {label} must have the same index and partitions, got {n_parts} partitions "
                "and {n_others}: assign {label} as a column of X",
                label=label,
                n_parts=n_parts,
                n_others=other.npartitions,
            )
        self.count_rows()
        if is_series:
            other = other.to_dask_array()
        if unsized:
            other = other.copy().compute_chunk_sizes()
        if len(other) != sum(self._row_counts):
            raise wrong_length(label, len(other), sum(self._row_counts))
        if dask.is_dask_collection(other):
            return self._parts_of(other.rechunk({0: self._row_counts}))
        rows = getattr(other, "iloc", other)
        bounds = itertools.pairwise(itertools.accumulate(self._row_counts, initial=0))
        return [rows[start:stop] for start, stop in bounds]

    def count_rows(self) -> None:
        if math.isnan(sum(self._row_counts)):
            self._row_counts = dask.compute(*map(dask.delayed(len), self._parts[0]))

    def _partitions(self) -> Iterator[tuple[Any, ...]]:
        """Yield each partition's number, first row, and X, y and weights."""
        first_rows = itertools.accumulate(self._row_counts[:-1], initial=0)
        return zip(range(len(self._row_counts)), first_rows, *self._parts, strict=True)

    def _tasks(self, function: Callable[[Source], Any]) -> list[Any]:
        # A task may run later, or in another process, so it takes the caller's language with it.
        run = dask.delayed(
            functools.partial(_run_partition, function, self._open_local, language())
        )
        return [run(*partition) for partition in self._partitions()]

    def batches(self, coders: Coders) -> Iterator[Placed]:
        for number, first_row, *data in self._partitions():
            local = self._open_local(*dask.compute(*data))
            yield from _Partition(local, number, first_row).batches(coders)

    def add_up(self, total: Callable[[Source], Merging]) -> Merging:
        level = self._tasks(total)
        while len(level) > 1:
            starts = range(0, len(level), _MERGED_AT_ONCE)
            level = [dask.delayed(_merge)(*level[i : i + _MERGED_AT_ONCE]) for i in starts]
        totals: Merging = level[0].compute()
        return totals

    def map(self, per_row: Callable[[Source], Floats], shape: tuple[int, ...]) -> Any:
        blocks = [
            dask.array.from_delayed(task, (n_rows, *shape), dtype=np.float64)
            for task, n_rows in zip(self._tasks(per_row), self._row_counts, strict=True)
        ]
        return dask.array.concatenate(blocks, allow_unknown_chunksizes=True)


def _run_partition(
    function: Callable[[Source], Outcome],
    open_local: Callable[..., Source],
    lang: str,
    number: int,
    first_row: float,
    *data: Any,
) -> Outcome:
    with config_context(threads=1, lang=lang):  # Dask already runs one task per core.
        return function(_Partition(open_local(*data), number, first_row))


def _merge(*totals: Any) -> Any:
    return functools.reduce(operator.add, totals)

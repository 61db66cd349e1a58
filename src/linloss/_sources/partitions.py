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

from linloss._config import config_context
from linloss._core import Totals
from linloss._sources.source import Place, Placed, Source, wrong_length
from linloss._types import Floats

_MERGED_AT_ONCE = 16

Result = TypeVar("Result")


class _Partition(Source):
    """One partition, whose errors place a row within the whole collection."""

    def __init__(self, local: Source, number: int, first_row: float) -> None:
        self.n_rows, self._local = local.n_rows, local
        self._number, self._first_row = number, first_row

    def batches(self) -> Iterator[Placed]:
        start = 0
        for batch, _ in self._local.batches():
            yield Placed(batch, self._place_from(start))
            start += batch.n_rows

    def _place_from(self, start: int) -> Place:
        if math.isnan(self._first_row):
            return lambda row: f"row {start + row} of partition {self._number}"
        return lambda row: f"row {self._first_row + start + row}"


class DaskSource(Source):
    """`open_local(X, y, sample_weight)` checks one partition, as it would any data in memory."""

    def __init__(self, X: Any, others: dict[str, Any], open_local: Callable[..., Source]) -> None:
        self._open_local = open_local
        if isinstance(X, dask.array.Array):
            X = X.rechunk({1: -1})
            self._row_counts = X.chunks[0]
        else:
            self._row_counts = (math.nan,) * X.npartitions
        self._X = X
        self._others = [self._aligned(label, other) for label, other in others.items()]

    def _aligned(self, label: str, other: Any) -> Any:
        """Split y or the weights as X is split. Names and None pass through."""
        if not hasattr(other, "ndim"):
            return other
        is_array = isinstance(other, dask.array.Array)
        is_series = dask.is_dask_collection(other) and not is_array
        unsized = is_series or math.isnan(other.shape[0])
        if math.isnan(sum(self._row_counts)):
            if unsized and other.npartitions == len(self._row_counts):
                return other  # Parts of one collection line up; each task checks that its own do.
            self._row_counts = _count_rows(self._X)
        if is_series:
            other = other.to_dask_array(lengths=True)
        elif unsized:
            other = other.copy().compute_chunk_sizes()
        elif not is_array:
            other = dask.array.from_array(other, name=False, chunks=-1)
        if other.shape[0] != sum(self._row_counts):
            raise wrong_length(label, other.shape[0], sum(self._row_counts))
        return other.rechunk({0: self._row_counts})

    def _partitions(self) -> Iterator[tuple[Any, ...]]:
        """Yield each partition's number, first row, and delayed X, y and weights."""
        n_parts = len(self._row_counts)
        parts = [
            _parts_of(data) if dask.is_dask_collection(data) else [data] * n_parts
            for data in (self._X, *self._others)
        ]
        first_rows = itertools.accumulate(self._row_counts[:-1], initial=0)
        return zip(range(n_parts), first_rows, *parts, strict=True)

    def _tasks(self, function: Callable[[Source], Any]) -> list[Any]:
        run = dask.delayed(functools.partial(_run_partition, function, self._open_local))
        return [run(*partition) for partition in self._partitions()]

    def batches(self) -> Iterator[Placed]:
        for number, first_row, *data in self._partitions():
            local = self._open_local(*dask.compute(*data))
            yield from _Partition(local, number, first_row).batches()

    def fold(self, total: Callable[[Source], Totals]) -> Totals:
        level = self._tasks(total)
        while len(level) > 1:
            starts = range(0, len(level), _MERGED_AT_ONCE)
            level = [dask.delayed(_merge)(*level[i : i + _MERGED_AT_ONCE]) for i in starts]
        totals: Totals = level[0].compute()
        return totals

    def map(self, per_row: Callable[[Source], Floats], shape: tuple[int, ...]) -> Any:
        blocks = [
            dask.array.from_delayed(task, (n_rows, *shape), dtype=np.float64)
            for task, n_rows in zip(self._tasks(per_row), self._row_counts, strict=True)
        ]
        return dask.array.concatenate(blocks, allow_unknown_chunksizes=True)


def _run_partition(
    function: Callable[[Source], Result],
    open_local: Callable[..., Source],
    number: int,
    first_row: float,
    *data: Any,
) -> Result:
    with config_context(threads=1):  # Dask already runs one task per core.
        return function(_Partition(open_local(*data), number, first_row))


def _merge(*totals: Totals) -> Totals:
    return functools.reduce(operator.add, totals)


def _parts_of(collection: Any) -> Sequence[Any]:
    parts = collection.to_delayed()
    return list(parts.ravel()) if isinstance(parts, np.ndarray) else list(parts)


def _count_rows(collection: Any) -> tuple[int, ...]:
    return tuple(dask.compute(*map(dask.delayed(len), _parts_of(collection))))

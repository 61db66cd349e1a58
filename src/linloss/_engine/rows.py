"""Copies of the rows themselves, for what shows them or computes on them in Python."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from linloss._core import Batch
from linloss._engine.batches import checked_batches
from linloss._inputs.data import Data
from linloss._inputs.faults import check_rows
from linloss._sources.source import Rows, numbered_from
from linloss._sources.table import Place

_VALUES_AT_ONCE = 1 << 17


def checked_copies(batch: Batch, positions: range, place: Place, data: Data) -> Iterator[Rows]:
    step = max(1, _VALUES_AT_ONCE // (data.n_features + 2))
    for start in range(positions.start, positions.stop, step):
        rows = Rows(**batch.copy_rows(start, min(start + step, positions.stop)))
        check_rows(rows, numbered_from(start, place), data)
        yield rows


def all_rows(data: Data) -> Iterator[Rows]:
    """Yield all the rows, a few at a time. Only those that will be skipped may hold NaN."""
    for batch, place, _ in checked_batches(data.source, data):
        yield from checked_copies(batch, range(batch.n_rows), place, data)


def used_rows(data: Data) -> Iterator[tuple[NDArray[np.intp], Rows]]:
    """Yield the rows that are not skipped, a few at a time, each with its position."""
    start = 0
    for rows in all_rows(data):
        positions = np.arange(start, start := start + len(rows.X))
        if (data.skip or data.weighted) and not (used := rows.are_used()).all():
            positions, rows = positions[used], rows.take(used)
        yield data.source.positions(positions), rows


def head(data: Data, n_rows: int) -> tuple[list[int], Rows]:
    """Give the first rows that are not skipped, and their positions."""
    positions: list[int] = []
    pieces = []
    for found, rows in used_rows(data):
        wanted = slice(n_rows - len(positions))
        positions += found[wanted].tolist()
        pieces.append(rows.take(wanted))
        if len(positions) == n_rows:
            break
    return positions, Rows.joined(pieces)

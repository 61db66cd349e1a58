"""For each fold, the moments of all the others. They are merged, as subtracting loses digits."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from linloss._algebra.grouped import Grouped
from linloss._algebra.products import stack_of
from linloss._algebra.solvable import Solvable
from linloss._algebra.tallies import Tally
from linloss._base.types import Floats
from linloss._core import add_to_records


def training_moments(folds: Grouped) -> Iterator[tuple[slice, Solvable]]:
    """Yield some consecutive folds at a time, with the moments of each one's training rows."""
    if folds.absorbed is None:
        products = folds.products
        assert products.counts is not None
        counts = products.counts.sum(axis=0) - products.counts  # Whole numbers subtract exactly.
        others = products._replace(sums=_sums_of_others(products.sums), counts=counts)
        return ((span, stack_of(others.take(span))) for span in folds.spans())
    return _LevelTree(folds).walk()


def _sums_of_others(sums: Floats) -> Floats:
    """Add up, for each record, all the others: those outside its pair, and then its partner."""
    if len(sums) == 1:
        return np.zeros_like(sums)
    positions = np.arange(len(sums), dtype=np.int32)
    add_to_records(pairs := np.zeros(((len(sums) + 1) // 2, *sums.shape[1:])), positions // 2, sums)
    others = _sums_of_others(pairs)[positions // 2]
    add_to_records(others, positions ^ 1, sums)  # Partners differ in their last bit.
    return others


class _LevelTree:
    """The same tree for sums by level, walked depth first, so that few of them are held at once."""

    def __init__(self, folds: Grouped) -> None:
        self._folds, n_roles = folds, len(folds.products.roles)
        self._pooled, self._targets = {}, {}
        for name, tally in folds.tallies.by_name.items():
            self._pooled[name], self._targets[name] = tally.without_roles(n_roles).gathered()

    def walk(self) -> Iterator[tuple[slice, Solvable]]:
        return self._within(0, len(self._folds), self._pooled)

    def _within(
        self, start: int, stop: int, outside: dict[Any, Tally]
    ) -> Iterator[tuple[slice, Solvable]]:
        """Yield these folds' training moments, given the tallies of the folds outside them."""
        if stop - start == 1:
            yield slice(start, stop), self._folds.level_moments(outside, 0)
            return
        middle = (start + stop) // 2
        yield from self._within(start, middle, self._with(outside, slice(middle, stop)))
        yield from self._within(middle, stop, self._with(outside, slice(start, middle)))

    def _with(self, tallies: dict[Any, Tally], folds: slice) -> dict[Any, Tally]:
        merged = {}
        for name, tally in tallies.items():
            records = self._folds.records(name, folds)
            added = self._folds.tallies.by_name[name].take(records)
            merged[name] = tally.plus(added, self._targets[name][records])
        return merged

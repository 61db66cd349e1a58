"""The moments of each group or fold, from the tallies of one pass."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.level_moments import LevelMoments, levels_in, to_absorb
from linloss._algebra.moments import Moments
from linloss._algebra.products import stack_of
from linloss._algebra.solvable import Solvable
from linloss._algebra.tallies import N_ROWS, N_USED, Tallies, Tally
from linloss._sources.keys import Key

_SUMS_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class Grouped:
    """`tallies` are sorted, are named as `LevelMoments` wants, and start with the groups' roles."""

    tallies: Tallies

    def __len__(self) -> int:
        return len(self.products.codes)

    @property
    def products(self) -> Tally:
        return self.tallies.by_name[()]

    @cached_property
    def absorbed(self) -> Key | None:
        """Give the category with the most levels, which every group absorbs."""
        levels = levels_in(self.tallies)
        return to_absorb(levels) if levels else None

    def counts(self, groups: slice) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Give how many rows these groups use, and how many they skip."""
        products = self.products.take(groups)
        return products.counted(N_USED), products.counted(N_ROWS) - products.counted(N_USED)

    def spans(self) -> Iterator[slice]:
        """Cut the groups into those that are solved together."""
        step = 1 if self.absorbed else max(1, _SUMS_AT_ONCE // self.products.sums.shape[2])
        return (slice(start, min(start + step, len(self))) for start in range(0, len(self), step))

    def solvable(self, groups: slice) -> Solvable:
        if self.absorbed is None:
            return stack_of(self.products.take(groups))
        return self.with_levels(groups)

    def with_levels(self, groups: slice) -> LevelMoments:
        """Give the moments of a span of one group, where there are categories."""
        by_name = {
            name: tally.take(self.records(name, groups)).without_roles(len(self.products.roles))
            for name, tally in self.tallies.by_name.items()
        }
        return self.level_moments(by_name, self.counts(groups)[1].item())

    def level_moments(self, by_name: dict[Any, Tally], n_skipped: int) -> LevelMoments:
        """Give the moments of some of the rows, from their tallies without the groups' roles."""
        tallies = replace(self.tallies, by_name=by_name).sorted()
        n = tallies.by_name[()].counted(N_USED).item()
        return LevelMoments(tallies.with_counts_only(n, n_skipped), self.absorbed)

    def overall(self) -> Moments:
        """Give the moments of the features and of y in all the rows."""
        products = self.products.without_roles(len(self.products.roles)).combined()
        return self._plain_moments(products, self.tallies.totals.n_skipped)

    def pooled(self) -> LevelMoments:
        """Add the groups up, where there are categories."""
        if not (n_roles := len(self.products.roles)):
            totals = self.tallies.totals
            return LevelMoments(self.tallies.with_counts_only(totals.n, totals.n_skipped))
        by_name = {name: each.without_roles(n_roles) for name, each in self.tallies.by_name.items()}
        return self.level_moments(by_name, self.tallies.totals.n_skipped)

    def moments(self, group: int) -> Moments | LevelMoments:
        span = slice(group, group + 1)
        if self.absorbed is None:
            return self._plain_moments(self.products.take(span), self.counts(span)[1].item())
        return self.with_levels(span)

    def _plain_moments(self, products: Tally, n_skipped: int) -> Moments:
        n, R, means, means_lo = stack_of(products)
        weight = float(products.sums[0, 0, 0]), self.tallies.weight_exponent
        return Moments.of_parts(n.item(), n_skipped, *weight, R[0], means[0], means_lo[0])

    def records(self, name: Any, groups: slice) -> slice:
        """Find these groups' records in a tally."""
        return slice(self._bounds[name][groups.start], self._bounds[name][groups.stop])

    @cached_property
    def _bounds(self) -> dict[Any, NDArray[np.intp]]:
        return {
            name: tally.bounds(len(self.products.roles))
            for name, tally in self.tallies.by_name.items()
        }

"""What one pass keeps of data with categories. No one-hot matrix of the rows is ever built.

The category with the most levels is absorbed: each of its levels keeps its own means, and R is the
factor of the covariance within those levels. Each level of another category is a column of 0 and 1,
whose products with the other columns are sums by level.
"""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.least_squares import EPSILON, lengths, triangular_factor
from linloss._algebra.moments import Moments
from linloss._algebra.products import count_terms, factor_and_means, lines_of, position_of
from linloss._algebra.stack import with_y
from linloss._algebra.tallies import N_USED, Tallies
from linloss._base.types import Floats
from linloss._inputs.faults import finite, overflow
from linloss._inputs.sizes import check_fit_size
from linloss._sources.keys import Key

_ERRORS_AT_ONCE = 1 << 20


class Within(NamedTuple):
    """The columns are the levels that are not absorbed, then the features, then y."""

    R: Floats  # It is a square root of their covariance within levels, and need not be triangular.
    shares: Floats  # Each absorbed level's share of the sample weights.
    means: Floats  # Each absorbed level's means.
    means_lo: Floats

    def select(self, columns: Sequence[int] | NDArray[np.intp]) -> "Within":
        return Within(
            self.R[:, columns], self.shares, self.means[:, columns], self.means_lo[:, columns]
        )

    def offsets(self) -> Floats:
        """Give each level's means less those of the first, with no digits lost to a large mean."""
        offsets: Floats = (self.means - self.means[0]) + (self.means_lo - self.means_lo[0])
        offsets[np.abs(offsets) < EPSILON**1.5 * np.abs(self.means)] = 0
        return offsets

    def spreads(self) -> Floats:
        """Give each column's standard deviation over all the rows."""
        offsets = self.offsets()
        between = (offsets - self.shares @ offsets) * np.sqrt(self.shares)[:, None]
        return np.asarray(np.hypot(lengths(self.R), lengths(between)))

    def sizes(self) -> Floats:
        """Give each column's root mean square, before centring."""
        return np.asarray(np.hypot(self.shares @ self.means, self.spreads()))


def levels_in(tallies: Tallies) -> dict[Key, Sequence[Hashable]]:
    """Give each category's levels, from tallies that are named as `LevelMoments` describes."""
    return {name[0]: tallies.keys[name[0]] for name in tallies.by_name if len(name) == 1}


def to_absorb(levels: Mapping[Key, Sequence[Hashable]]) -> Key:
    return max(levels, key=lambda role: len(levels[role]))


class LevelMoments:
    """The moments of features, categories and y. A flat w has the features, then the levels.

    `tallies` are sorted, and are named by their roles: () for the products, each category for its
    sums by level, and each pair of categories for the weights of their pairs of levels.
    `absorbed` is given for a group, which absorbs the same category as all the rows do.
    """

    def __init__(self, tallies: Tallies, absorbed: Key | None = None) -> None:
        self.tallies, self.n, self.n_skipped = tallies, tallies.totals.n, tallies.totals.n_skipped
        self.n_features = count_terms(tallies.by_name[()].sums) - 2
        self.levels = levels_in(tallies)
        self.absorbed = absorbed or to_absorb(self.levels)
        ends = np.cumsum([self.n_features, *map(len, self.levels.values())])
        self.n_weights = int(ends[-1])
        # These are the places in a flat w of each category, and of each column of `within` but y.
        self.places = dict(zip(self.levels, map(np.arange, ends[:-1], ends[1:]), strict=True))
        self._others = [role for role in self.levels if role != self.absorbed]
        self.column_places = np.concatenate(
            [*(self.places[role] for role in self._others), np.arange(self.n_features)]
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LevelMoments) and self.tallies == other.tallies

    def __reduce__(self) -> tuple[type["LevelMoments"], tuple[Tallies, Key]]:
        return LevelMoments, (self.tallies, self.absorbed)

    def __add__(self, other: "LevelMoments") -> "LevelMoments":
        """Give the moments of the rows of both, which may have seen different levels."""
        try:
            tallies = (self.tallies + other.tallies).sorted()
        except OverflowError:
            raise overflow() from None
        check_fit_size(self.n_features, {role: tallies.keys[role] for role in self.levels}, {}, 1)
        return LevelMoments(tallies)

    def select(
        self, features: Sequence[int], categories: Sequence[Key] | None = None
    ) -> "LevelMoments":
        """Give the moments of the features at these positions, of y, and of these categories."""
        terms = np.array([-1, *features, self.n_features]) + 1
        # These are the sums to keep in the tallies of no category, of one, and of a pair.
        kept = [position_of(*terms[np.array(np.tril_indices(len(terms)))]), terms, [0]]
        by_name = {}
        for name, tally in self.tallies.by_name.items():
            if categories is None or set(name) <= set(categories):
                by_name[name] = tally._replace(sums=tally.sums[..., kept[len(name)]])
        return LevelMoments(replace(self.tallies, by_name=by_name))

    def weights_of(self, role: Key) -> Floats:
        """Give Σ s for each level of a category."""
        return self.tallies.by_name[role,].sums[:, 0, 0]

    def counts_of(self, role: Key) -> NDArray[np.int64]:
        """Give the number of rows used in each level of a category."""
        return self.tallies.by_name[role,].counted(N_USED)

    def places_of(self, part: "LevelMoments") -> NDArray[np.intp]:
        """Say where the flat w of some of these rows lies in the flat w of them all."""
        places = list(range(self.n_features))
        for role, levels in part.levels.items():
            places += [self._place_of[role][level] for level in levels]
        return np.array(places, np.intp)

    @cached_property
    def _place_of(self) -> dict[Key, dict[Hashable, int]]:
        return {
            role: dict(zip(levels, self.places[role].tolist(), strict=True))
            for role, levels in self.levels.items()
        }

    @cached_property
    def within(self) -> Within:
        tallies, m = self.tallies.by_name, len(self.column_places) + 1
        counts = [len(self.levels[role]) for role in self._others]
        first = dict(zip(self._others, itertools.accumulate(counts, initial=0), strict=False))
        first_feature = sum(counts)
        products = lines_of(tallies[()].sums, m)
        own = tallies[(self.absorbed,)].sums
        level_sums = np.zeros((len(own), 2, 1 + m))
        level_sums[..., 0], level_sums[..., 1 + first_feature :] = own[..., 0], own[..., 1:]
        for role in self._others:
            sums = tallies[(role,)].sums
            columns = first[role] + np.arange(len(sums))
            products[0, columns, :, columns] = sums[..., 0]
            products[0][first_feature:, :, columns] = sums[..., 1:].T
        for pair in itertools.combinations(self.levels, 2):
            codes = dict(zip(pair, tallies[pair].codes.T, strict=True))
            weights = tallies[pair].sums[..., 0]
            columns_of_pair = [first[role] + codes[role] for role in pair if role in first]
            if self.absorbed in pair:
                level_sums[codes[self.absorbed], :, 1 + columns_of_pair[0]] = weights
            else:
                products[0, columns_of_pair[1], :, columns_of_pair[0]] = weights
        (R,), (means,) = factor_and_means(products, level_sums[None], np.array([self.n]))
        return Within(R, own[:, 0, 0] / own[:, 0, 0].sum(), means[:, 0], means[:, 1])

    def mean_losses(self, w: Floats, b: Floats) -> Floats:
        """Give 𝓛 for K candidates."""
        step = max(1, _ERRORS_AT_ONCE // self.n_weights)
        parts = [self._errors(w[k : k + step], b[k : k + step])[2] for k in range(0, len(b), step)]
        return np.concatenate(parts)

    def mean_losses_and_gradients(self, w: Floats, b: Floats) -> tuple[Floats, Floats]:
        R, shares, means, _ = self.within
        on_rows_of_R, of_levels, mean_losses = self._errors(w, b)
        gradients = np.empty((len(b), self.n_weights + 1))
        with np.errstate(over="ignore", invalid="ignore"):
            of_levels = of_levels * shares
            gradients[:, self.column_places] = (on_rows_of_R @ R + of_levels @ means)[:, :-1]
            gradients[:, self.places[self.absorbed]], gradients[:, -1] = of_levels, of_levels.sum(1)
            return mean_losses, finite(2 * gradients)

    def of_residual(self, w: Floats, b: float) -> Moments:
        """Give the moments of the features alone, with y − ŷ in place of y."""
        (on_rows_of_R,), (of_levels,), _ = self._errors(w[None], np.array([b]))
        first_feature = len(self.column_places) - self.n_features
        x = self.within.select(range(first_feature, len(self.column_places)))
        offsets = np.column_stack([x.offsets(), -of_levels])
        between = (offsets - x.shares @ offsets) * np.sqrt(x.shares)[:, None]
        R = triangular_factor(np.vstack([np.column_stack([x.R, -on_rows_of_R]), between]))
        means = np.append(x.means[0], 0) + x.shares @ offsets
        return Moments.of_parts(self.n, self.n_skipped, 1.0, 0, R, means, np.zeros_like(means))

    def _errors(self, w: Floats, b: Floats) -> tuple[Floats, Floats, Floats]:
        """Give R·(w, −1), the mean of ŷ − y in each absorbed level, and from these two 𝓛."""
        R, shares, means, means_lo = self.within
        factors = with_y(w[:, self.column_places])
        with np.errstate(over="ignore", invalid="ignore"):
            on_rows_of_R = factors @ R.T
            of_levels = factors @ means.T + b[:, None] + w[:, self.places[self.absorbed]]
            of_levels += factors @ means_lo.T
            mean_losses = np.square(on_rows_of_R).sum(axis=1) + np.square(of_levels) @ shares
        return on_rows_of_R, of_levels, finite(mean_losses)

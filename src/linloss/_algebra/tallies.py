"""Sums for each group, level, or combination of them, which merge by their keys."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._base.keys import ranks
from linloss._base.plain import same
from linloss._base.types import Floats
from linloss._core import Totals, add_to_records, summary_totals
from linloss._sources.keys import Codes, Key

# These are the columns of `Tally.counts`. The last is the position of the peak's row, plus one.
N_COUNTS = 4
N_ROWS, N_USED, PEAK, ROWS_THROUGH_PEAK = range(N_COUNTS)


class Tally(NamedTuple):
    """One record for each combination of some columns' keys that occurs."""

    roles: tuple[Key, ...]
    codes: Codes  # The shape is (records, roles).
    sums: Floats  # The shape is (records, 2, terms): each sum is a `hi` and a `lo`. Σ s is first.
    counts: Floats | None  # The shape is (records, N_COUNTS), or None where only Σ s is kept.

    def take(self, records: Any) -> "Tally":
        counts = None if self.counts is None else self.counts[records]
        return Tally(self.roles, self.codes[records], self.sums[records], counts)

    def column_of_counts(self, column: int) -> Floats:
        assert self.counts is not None, "a tally of Σ s alone has no counts"
        return self.counts[:, column]

    def counted(self, column: int) -> NDArray[np.int64]:
        return self.column_of_counts(column).astype(np.int64)

    def are_used(self) -> NDArray[np.bool_]:
        """Tell which records have a row that was not skipped."""
        return np.asarray(
            self.sums[:, 0, 0] > 0 if self.counts is None else self.counted(N_USED) > 0
        )

    def without_roles(self, n_roles: int) -> "Tally":
        return self._replace(roles=self.roles[n_roles:], codes=self.codes[:, n_roles:])

    def starts(self, n_roles: int) -> NDArray[np.intp]:
        """Give the first record of each combination of the first roles' codes, once sorted."""
        is_first = np.ones(len(self.codes), bool)
        is_first[1:] = (self.codes[1:, :n_roles] != self.codes[:-1, :n_roles]).any(axis=1)
        return np.flatnonzero(is_first)

    def bounds(self, n_roles: int) -> NDArray[np.intp]:
        """Give those starts, and then the end."""
        return np.append(self.starts(n_roles), len(self.codes))

    def positions(self, n_roles: int) -> NDArray[np.intp]:
        """Say, for each record, how many other such combinations come before its own."""
        counts = np.diff(self.bounds(n_roles))
        return np.arange(len(counts)).repeat(counts)

    def combined(self) -> "Tally":
        """Sort the records by their codes, and add up those that have the same."""
        order = _sorting_order(self.codes)
        if len(self._replace(codes=self.codes[order]).starts(len(self.roles))) == len(order):
            return self.take(order)
        zeros, targets = self.gathered()
        return zeros.plus(self, targets)

    def gathered(self) -> tuple["Tally", Codes]:
        """Give zeros for each distinct row of codes, sorted, and each record's place among them."""
        order = _sorting_order(self.codes)
        starts = self._replace(codes=self.codes[order]).starts(len(self.roles))
        targets = np.empty(len(order), np.int32)
        targets[order] = np.arange(len(starts)).repeat(np.diff(starts, append=len(order)))
        sums = np.zeros((len(starts), *self.sums.shape[1:]))
        counts = None if self.counts is None else np.zeros((len(starts), N_COUNTS))
        return Tally(self.roles, self.codes[order[starts]], sums, counts), targets

    def plus(self, other: "Tally", targets: Codes) -> "Tally":
        """Add each of the other's records to the one at its target."""
        add_to_records(sums := self.sums.copy(), targets, other.sums)
        if self.counts is None or other.counts is None:
            return self._replace(sums=sums)
        return self._replace(sums=sums, counts=added_counts(self.counts, other.counts, targets))

    def followed_by(self, other: "Tally") -> "Tally":
        """Put the records of two tallies with the same roles end to end."""
        counts = None
        if self.counts is not None and other.counts is not None:
            counts = np.concatenate([self.counts, other.counts])
        codes = np.concatenate([self.codes, other.codes])
        return Tally(self.roles, codes, np.concatenate([self.sums, other.sums]), counts)

    def recoded(self, new_codes: Mapping[Key, Any]) -> "Tally":
        codes = np.empty_like(self.codes)
        for i, role in enumerate(self.roles):
            codes[:, i] = new_codes[role][self.codes[:, i]]
        return self._replace(codes=codes)


def _sorting_order(codes: Codes) -> NDArray[np.intp]:
    sizes = (codes.max(axis=0, initial=0) + 1).tolist()
    if math.prod(sizes) >= 2**62:
        return np.lexsort(codes.T[::-1])
    # Sorting one number for each record is several times quicker.
    strides = [math.prod(sizes[i + 1 :]) for i in range(len(sizes))]
    return np.argsort(codes @ np.array(strides, np.int64))


def added_counts(counts: Floats, others: Floats, targets: Codes) -> Floats:
    """Add the numbers of rows, and keep the highest peak, at the first row that has it."""
    both = np.vstack([counts, others])
    owners: NDArray[np.intp] = np.concatenate([np.arange(len(counts)), targets])
    added = np.zeros((N_COUNTS, len(counts)))
    for column in (N_ROWS, N_USED):
        added[column] = np.bincount(owners, both[:, column])
    np.maximum.at(added[PEAK], owners, both[:, PEAK])
    has_it = (both[:, PEAK] == added[PEAK, owners]) & (both[:, ROWS_THROUGH_PEAK] > 0)
    added[ROWS_THROUGH_PEAK, owners[has_it]] = np.inf
    np.minimum.at(added[ROWS_THROUGH_PEAK], owners[has_it], both[has_it, ROWS_THROUGH_PEAK])
    return added.T


@dataclass(frozen=True, eq=False)
class Tallies:
    """All that a pass with keys keeps. `a + b` gives that of a's rows followed by b's."""

    keys: Mapping[Key, Sequence[Hashable]]  # What each role's codes stand for.
    by_name: Mapping[Any, Tally]  # Whoever asks for a pass chooses the names.
    weight_exponent: int  # The sample weights were divided by 2 to this power.
    totals: Totals  # Those of all the rows, whatever their keys.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tallies) and same(vars(self), vars(other))

    def __add__(self, other: "Tallies") -> "Tallies":
        keys, new_codes = {}, {}
        for role, own in self.keys.items():
            code_of = {key: code for code, key in enumerate(own)}
            codes = [code_of.setdefault(key, len(code_of)) for key in other.keys[role]]
            keys[role], new_codes[role] = list(code_of), np.array(codes, np.int32)
        exponent = max((each.weight_exponent for each in (self, other) if each.totals.n), default=0)
        by_name = {}
        for name in self.by_name:
            first, second = (each._scaled(name, exponent) for each in (self, other))
            if second.counts is not None:
                counts = second.counts.copy()
                through = counts[:, ROWS_THROUGH_PEAK]
                through[through > 0] += self.totals.n + self.totals.n_skipped
                second = second._replace(counts=counts)
            by_name[name] = first.followed_by(second.recoded(new_codes)).combined()
        return Tallies(keys, by_name, exponent, self.totals + other.totals)

    def _scaled(self, name: Hashable, exponent: int) -> Tally:
        tally, change = self.by_name[name], self.weight_exponent - exponent
        return tally._replace(sums=np.ldexp(tally.sums, change)) if change else tally

    def with_counts_only(self, n: int, n_skipped: int) -> "Tallies":
        """Replace the totals by those of no column, which merge with any others of that kind."""
        totals = summary_totals(n, n_skipped, 0, 1.0, 0, np.zeros((1, 2)), np.zeros((1, 1)))
        return replace(self, totals=totals)

    def sorted(self) -> "Tallies":
        """Sort the keys and the records, and drop those that have only skipped rows."""
        by_name = {
            name: tally if (used := tally.are_used()).all() else tally.take(used)
            for name, tally in self.by_name.items()
        }
        keys, new_codes = {}, {}
        for role in dict.fromkeys(role for tally in by_name.values() for role in tally.roles):
            tally, all_keys = next(t for t in by_name.values() if role in t.roles), self.keys[role]
            used_codes = np.flatnonzero(np.bincount(tally.codes[:, tally.roles.index(role)]))
            used_keys = np.fromiter(all_keys, object, len(all_keys))[used_codes]
            places = ranks(used_keys.tolist())
            new_codes[role] = np.zeros(used_codes.max(initial=-1) + 1, np.int32)
            new_codes[role][used_codes] = places
            used_keys[places] = used_keys.copy()
            keys[role] = used_keys.tolist()
        by_name = {name: tally.recoded(new_codes).combined() for name, tally in by_name.items()}
        return replace(self, keys=keys, by_name=by_name)

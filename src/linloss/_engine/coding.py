"""The codes of one pass: those of each column of keys, and those of their combinations."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from linloss._algebra.level_moments import levels_in
from linloss._algebra.tallies import Tallies
from linloss._engine.batches import coder_for
from linloss._inputs.data import Folds, GroupFolds
from linloss._sources.coder import MISSING, Coder, PairCoder
from linloss._sources.keys import FOLD, Codes, CodesOf, Key, Roles


class Known(NamedTuple):
    """What an earlier pass has found, so that a later one gives the same codes, and no others."""

    keys: Mapping[Key, Sequence[Hashable]]
    combinations: Mapping[Roles, Codes]  # Each has a row for each code, and a column for each role.


def known_from(tallies: Tallies) -> Known:
    """Take the groups, and the levels that each has, from the tallies of a `Grouped`."""
    of_levels = [tallies.by_name[role,] for role in levels_in(tallies)]
    combined = [tally for tally in (tallies.by_name[()], *of_levels) if tally.roles]
    return Known(tallies.keys, {tally.roles: tally.codes for tally in combined})


class Coding:
    """A combination is coded as a pair: the code of all its roles but the last, and that one's."""

    def __init__(self, roles: Iterable[Key], known: Known, folds: Folds | None = None) -> None:
        keys, combinations, self._folds = dict(known.keys), dict(known.combinations), folds
        if folds is not None:
            keys.setdefault(FOLD, range(folds.n))
            self._code_of_fold = np.full(folds.n, MISSING, np.int32)  # An empty fold has none.
            self._code_of_fold[np.array(keys[FOLD])] = range(len(keys[FOLD]))
            if isinstance(folds.rule, GroupFolds):
                keys |= folds.rule.keys
                combinations[tuple(folds.rule.keys)] = folds.rule.codes
        self._coders = {role: coder_for(role, keys.get(role)) for role in (*roles, *keys)}
        self._known = combinations
        self._pairs = _pair_coders(combinations)
        self._codes: dict[Roles, Codes] = {}  # Those of the rows at hand.

    def coders_of_columns(self) -> dict[Key, Coder]:
        return {role: coder for role, coder in self._coders.items() if role != FOLD}

    def take(self, codes: Mapping[Key, Codes], first_row: int, n_rows: int) -> None:
        """Move on to the rows that have these codes, and give them their folds."""
        self._codes = {(role,): each for role, each in codes.items()}
        self._codes[()] = np.zeros(n_rows, np.int32)  # With no role, all the rows are one group.
        if self._folds is None:
            return
        if isinstance(rule := self._folds.rule, GroupFolds):
            folds = rule.folds[self.codes_of(tuple(rule.keys))]
        else:
            folds = rule(first_row, n_rows)
        is_complete = len(self._coders[FOLD].keys) == self._folds.n
        self._codes[FOLD,] = folds if is_complete else self._code_of_fold[folds]

    def codes_of(self, roles: Roles) -> Codes:
        """Give the code of these roles' combination in each of the rows at hand."""
        if roles not in self._codes:
            coder = self._pairs[roles]
            self._codes[roles] = coder.encode(self.codes_of(roles[:-1]), self._codes[roles[-1:]])
            if len(coder) > self.count(roles):  # Only a skipped row has a new combination.
                self._codes[roles][self._codes[roles] >= self.count(roles)] = MISSING
        return self._codes[roles]

    def within(self, span: slice) -> CodesOf:
        return lambda roles: self.codes_of(roles)[span]

    def count(self, roles: Roles) -> int:
        """Say how many codes have been given so far."""
        if not roles:
            return 1
        if len(roles) == 1:
            return len(self._coders[roles[0]].keys)
        return len(self._known[roles] if roles in self._known else self._pairs[roles])

    def combinations(self, roles: Roles) -> Codes:
        """Give, for each code, the codes of its roles."""
        if not roles:
            return np.empty((1, 0), np.int32)
        if len(roles) == 1:
            return np.arange(self.count(roles), dtype=np.int32)[:, None]
        if roles in self._known:
            return self._known[roles]
        pairs = self._pairs[roles].pairs()
        return np.column_stack([self.combinations(roles[:-1])[pairs[:, 0]], pairs[:, 1]])

    def keys(self) -> dict[Key, Sequence[Hashable]]:
        return {role: coder.keys for role, coder in self._coders.items()}


def _pair_coders(known: Mapping[Roles, Codes]) -> defaultdict[Roles, PairCoder]:
    """Give coders that have met the known combinations in order, so each has its place as code."""
    coders = defaultdict[Roles, PairCoder](PairCoder)
    for roles, combinations in known.items():
        codes, *others = np.ascontiguousarray(combinations.T)
        for n_roles, last in enumerate(others, 2):
            codes = coders[roles[:n_roles]].encode(codes, last)
    return coders

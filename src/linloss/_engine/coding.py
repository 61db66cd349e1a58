"""The codes of one pass: those of each column of keys, and those of their combinations."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from linloss._engine.batches import coder_for
from linloss._sources.coder import Codes, PairCoder
from linloss._sources.keys import Key

Roles: TypeAlias = tuple[Key, ...]


class Known(NamedTuple):
    """What an earlier pass has found, so that a later one gives the same codes."""

    keys: Mapping[Key, Sequence[Hashable]]
    combinations: Mapping[Roles, Codes]  # Each has a row for each code, and a column for each role.


class Coding:
    """A combination is coded as a pair: the code of all its roles but the last, and that one's."""

    def __init__(self, roles: Iterable[Key], known: Known) -> None:
        self.coders = {role: coder_for(role, known.keys.get(role)) for role in roles}
        self._pairs: dict[Roles, PairCoder] = {}
        self._codes: dict[Roles, Codes] = {}
        for combined, codes in known.combinations.items():
            self.take(dict(zip(combined, np.ascontiguousarray(codes.T), strict=True)))
            self.codes_of(combined)

    def take(self, codes: Mapping[Key, Codes]) -> None:
        """Move on to the rows that have these codes."""
        self._codes = {(role,): each for role, each in codes.items()}

    def codes_of(self, roles: Roles) -> Codes:
        if roles not in self._codes:
            coder = self._pairs.setdefault(roles, PairCoder())
            self._codes[roles] = coder.encode(self.codes_of(roles[:-1]), self._codes[roles[-1:]])
        return self._codes[roles]

    def count(self, roles: Roles) -> int:
        """Say how many codes have been given so far."""
        if len(roles) == 1:
            return len(self.coders[roles[0]].keys)
        return len(self._pairs.get(roles, ()))

    def combinations(self, roles: Roles) -> Codes:
        """Give, for each code, the codes of its roles."""
        if len(roles) == 1:
            return np.arange(self.count(roles), dtype=np.int32)[:, None]
        pairs = self._pairs.get(roles, PairCoder()).pairs()
        return np.column_stack([self.combinations(roles[:-1])[pairs[:, 0]], pairs[:, 1]])

    def keys(self) -> dict[Key, Sequence[Hashable]]:
        return {role: coder.keys for role, coder in self.coders.items()}

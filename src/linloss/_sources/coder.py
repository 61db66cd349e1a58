"""From keys to codes, for the levels of categories, groups, folds and clusters alike."""

import re
from collections.abc import Hashable, Sequence
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import message_of
from linloss._base.keys import are_keys_as_they_stand, as_group_key, as_level
from linloss._core import Numbering, translate
from linloss._sources.keys import Codes
from linloss._sources.numbered import Numbered

MISSING = -1  # The codes below this one stand for refused values.
_NEW = -(2**31)
_FRACTION = r"[-+]?[0-9]*[.,][0-9]+(?:[eE][-+]?[0-9]+)?|-?[0-9]e-[0-9]+"


class Refusal(NamedTuple):
    value: Any
    reason: str | None  # None stands for a sound key that is not among the known ones.


class Coder:
    """Gives each key of a column its position in `keys`, during one pass.

    If `known` keys are given, no other gets a position. Otherwise each slice adds its new keys.
    """

    def __init__(self, known: Sequence[Hashable] | None = None, *, takes_dates: bool) -> None:
        self.keys: list[Hashable] = list(known or ())
        self.has_gaps = False  # Whether any code so far has been negative.
        self.is_open, self._rule = known is None, as_group_key if takes_dates else as_level
        self._refusals: list[Refusal] = []
        # Stored text is remembered beside the keys, so that the rule reads each spelling once.
        self._code_of: dict[Hashable, int] = dict(zip(self.keys, count()))
        self._code_of[None] = MISSING
        self._has_words = False
        self.fraction: int | None = None  # The first one's code, while the keys are all numbers.
        self._restart(None)

    def encode(self, slices: Sequence[Numbered]) -> Codes:
        codes = [self._encode(numbered) for numbered in slices]
        return codes[0] if len(codes) == 1 else np.concatenate([np.empty(0, np.int32), *codes])

    def refusal(self, code: int) -> Refusal:
        return self._refusals[MISSING - 1 - code]

    def _restart(self, numbering: Any) -> None:
        self._numbering, self._numbers = numbering, Numbering()
        self._code_of_number: Codes = np.empty(0, np.int32)

    def _encode(self, numbered: Numbered) -> Codes:
        is_same = type(numbered.numbering) is type(self._numbering)
        if numbered.numbering is None or not is_same or numbered.numbering != self._numbering:
            self._restart(numbered.numbering)
        codes, first_rows = self._numbers.look_up(
            numbered.numbers, numbered.seconds, numbered.absent, self._code_of_number
        )
        if len(first_rows):
            order, new = _stored_order(numbered, first_rows), np.empty(len(first_rows), np.int32)
            new[order] = self._codes_of(numbered.values_at(first_rows[order]), numbered.is_untyped)
            self._code_of_number = np.concatenate([self._code_of_number, new])
            self.has_gaps |= bool(new.min() < 0)
            translate(codes, self._code_of_number)
        self.has_gaps |= numbered.absent is not None
        return codes

    def _codes_of(self, values: list[Any], is_untyped: bool) -> Codes:
        """Code distinct stored values. There may be a million, so the loops are Python's own."""
        code_of, n_before = self._code_of, len(self.keys)
        if not set(map(type, values)) <= {str, int}:
            values = list(map(self._key_of, values))
        codes = np.fromiter(map(code_of.get, values, repeat(_NEW)), np.int32, len(values))
        if len(rows := np.flatnonzero(codes == _NEW)):
            new = values if len(rows) == len(values) else [values[row] for row in rows.tolist()]
            codes[rows] = self._add(new)
        if is_untyped and not self._has_words:
            self._look_for_words(n_before)
        return codes

    def _key_of(self, value: Any) -> Hashable:
        try:
            return self._rule(value)
        except ValueError as error:
            self._code_of[stand_in := object()] = self._refused(value, message_of(error))
            return stand_in

    def _add(self, values: list[Any]) -> Codes:
        """Code values that have not been met in this spelling."""
        code_of, n_known, first = self._code_of, len(self._code_of), len(self.keys)
        if self.is_open and are_keys_as_they_stand(values):
            code_of.update(zip(values, count(first)))
            if len(code_of) == n_known + len(values):
                self.keys += values
                return np.arange(first, len(self.keys), dtype=np.int32)
            for value in values:  # A dictionary column may list a value twice.
                code_of.pop(value, None)
        for value in values:
            if (key := self._key_of(value)) not in code_of:
                code_of[key] = len(self.keys) if self.is_open else self._refused(key, None)
                if self.is_open:
                    self.keys.append(key)
            code_of[value] = code_of[key]
        return np.fromiter(map(code_of.__getitem__, values), np.int32, len(values))

    def _refused(self, value: Any, reason: str | None) -> int:
        self._refusals.append(Refusal(value, reason))
        return MISSING - len(self._refusals)

    def _look_for_words(self, first_new: int) -> None:
        """In a text file, 2.5 is a fraction if its column holds only numbers, and else a code."""
        texts = [key for key in self.keys[first_new:] if isinstance(key, str)]
        self._has_words = not all(re.fullmatch(_FRACTION, text) for text in texts)
        if self._has_words:
            self.fraction = None
        elif texts and self.fraction is None:
            self.fraction = self._code_of[texts[0]]


def _stored_order(numbered: Numbered, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """Order rows by their numbers, unless those are a hash.

    This is often the sorted order of the keys, in which all the later steps are quicker.
    """
    return np.argsort(numbered.numbers[rows]) if numbered.seconds is None else np.arange(len(rows))


class PairCoder:
    """Gives each pair of codes a code of its own. `pairs` lists them, one to a row."""

    def __init__(self) -> None:
        self._numbers = Numbering()
        self._pairs = [np.empty((0, 2), np.int32)]

    def __len__(self) -> int:
        return len(self._numbers)

    def encode(self, first: Codes, second: Codes) -> Codes:
        codes, first_rows = self._numbers.look_up(first, second, None, None)
        if len(first_rows):
            self._pairs.append(np.column_stack([first[first_rows], second[first_rows]]))
        return codes

    def pairs(self) -> Codes:
        return np.concatenate(self._pairs)

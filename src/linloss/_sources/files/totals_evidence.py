"""The evidence that one row is the sum or the mean of some others."""

import math
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._base.types import Floats

_TOTAL = (
    r"(?:sub|grand|sous)?tota(?:l|ls|le|les|li|ux|al|is|lt)|sum|somme|summe|zwischensumme|suma|soma"
    r"|somma|summa|cumul|ensemble|(?:ins)?gesamt\w*|razem|celkem|toplam|итого|всего|合计|合計|总计|小計|Σ"
)
_AVERAGE = (
    r"average|avg|mean|moy|moyen(?:ne)?s?|mittel(?:wert)?|durchschnitt|promedio|m[eé]dia|gemiddelde?"
    r"|среднее|平均|Ø"
)
_STATISTIC = (
    r"count|nombre|nb|anzahl|min(?:imum)?|max(?:imum)?|m[eé]diane?|std\w*|sd|variance|[eé]cart.type"
    r"|standard \w+"
)
_BEFORE, _AFTER = r"(?:^|[\s_(:/-])", r"(?:$|[\s_):/.-])"
# These patterns serve both Python's `re` and pyarrow.
TOTAL_LABEL = rf"(?i){_BEFORE}(?:{_TOTAL}){_AFTER}"
LABEL = rf"(?i){_BEFORE}(?:{_TOTAL}|{_AVERAGE}){_AFTER}|^\s*(?:all|overall|tous|tout|alle)\s*$"
LABEL_OR_STATISTIC = rf"{LABEL}|^\s*(?:{_STATISTIC})\s*$"

# A file holds the figures as they were displayed, so their sum misses the total by the rounding.
TOLERANCE = 0.005
_FEWEST_UNLABELLED = 4  # Fewer rows add up by chance too often.


class Tally(NamedTuple):
    """The sum and the number of the values in each wanted column of some rows."""

    sums: Floats
    counts: Floats

    @property
    def n_rows(self) -> int:
        return int(self.counts.max())

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.sums + other.sums, self.counts + other.counts)

    def minus(self, other: "Tally") -> "Tally":
        return Tally(self.sums - other.sums, self.counts - other.counts)

    @classmethod
    def of(cls, columns: list[Floats]) -> "Tally":
        """Add up the finite values."""
        sums, counts = np.empty((2, len(columns)))
        with np.errstate(all="ignore"):
            for i, values in enumerate(columns):
                if not math.isfinite(total := values.sum()):
                    values = values[np.isfinite(values)]
                    total = values.sum()
                sums[i], counts[i] = total, len(values)
        return cls(sums, counts)


def matches(values: Floats, expected: Floats, slack: Floats | float = 0) -> NDArray[np.bool_]:
    margin = np.maximum(TOLERANCE * np.abs(values), slack)
    return np.asarray((np.abs(values - expected) <= margin) & (values != 0) & np.isfinite(values))


def may_match(values: Floats, tally: Tally) -> bool:
    """Rule most rows out at little cost. A mean may be rounded to one decimal."""
    expected = np.array([tally.sums, tally.sums / tally.counts])
    return bool(np.count_nonzero(np.abs(values - expected) <= TOLERANCE * np.abs(values) + 0.06))


class Evidence:
    """How a row's wanted values compare with the tally of other rows, some of which are `others`.

    `is_edge` says that it is the first or the last row, and that the tally holds all the rest.
    """

    def __init__(self, values: Floats, tally: Tally, others: Floats, is_edge: bool) -> None:
        self._values, self._tally, self._others, self._is_edge = values, tally, others, is_edge
        self._step = np.array([_last_digit(value) for value in values.tolist()])
        self._is_sum = matches(values, tally.sums)
        rounding = np.where(self._step < 1, 0.5001 * self._step, 0)
        self._is_mean = matches(values, tally.sums / tally.counts, rounding)
        self._n_matches = int((self._is_sum | self._is_mean).sum())
        self._n_values = int((np.isfinite(values) & (values != 0)).sum())
        self._all_match = self._n_matches == self._n_values
        self.exists = self._n_matches > 0 and (tally.n_rows >= 2 or self._all_match)

    def is_enough_with_label(self) -> bool:
        is_whole_row = self._all_match and self._n_values >= 2
        return bool(self._is_edge or is_whole_row or self._is_large().any())

    def is_enough_alone(self) -> bool:
        """Tell whether every column is the sum, to the file's rounding, and hardly by chance."""
        if not self._is_edge or self._tally.n_rows < _FEWEST_UNLABELLED:
            return False
        miss = np.abs(self._values - self._tally.sums)
        rounding = self._step * math.sqrt(self._tally.n_rows) + 1e-12 * np.abs(self._values)
        is_exact = (miss <= 1e-9 * self._step) | (self._is_sum & (miss <= rounding))
        is_telling = self._varies() & (self._is_large() | (self._is_sum & self._is_fine()))
        # Columns of zeros, ones and twos add up to such small totals too often.
        is_big_enough = (np.abs(self._values) >= 6 * self._step).any()
        return bool(is_exact.all() and is_telling.sum() >= 2 and is_big_enough)

    def is_enough_with_gap(self, others_were_found: bool) -> bool:
        if self._all_match and others_were_found:
            return True
        is_large, is_fine = self._is_large(), self._is_fine()
        if self._all_match and self._n_values >= 2:
            is_average = (self._is_mean & self._varies()).all() and is_fine.any()
            return bool(is_large.any() or (is_average and self._tally.n_rows >= _FEWEST_UNLABELLED))
        half_match = 2 * self._n_matches >= self._n_values
        is_telling = is_large if self._all_match else is_large & is_fine
        return bool(self._is_edge and half_match and is_telling.any())

    def is_small(self) -> bool:
        """Tell whether all the values have so few digits that they often match by chance."""
        return not (np.abs(self._values) >= 20 * self._step).any()

    def _is_large(self) -> NDArray[np.bool_]:
        """Mark the sums that exceed each of their terms, which no ordinary value is likely to."""
        largest = np.fmax.reduce(np.abs(self._others), axis=1, initial=0)
        return np.asarray(self._is_sum & (np.abs(self._values) > largest))

    def _is_fine(self) -> NDArray[np.bool_]:
        """Mark the values of three digits or more, which seldom match by chance."""
        return np.asarray(np.abs(self._values) >= 100 * self._step)

    def _varies(self) -> NDArray[np.bool_]:
        greatest = np.fmax.reduce(self._others, axis=1, initial=-np.inf)
        return np.asarray(greatest > np.fmin.reduce(self._others, axis=1, initial=np.inf))


def _last_digit(value: float) -> float:
    """Give the worth of a value's last decimal, or 1 if it has none."""
    exponent = Decimal(f"{value:.15g}").as_tuple().exponent
    return 10.0 ** min(exponent, 0) if isinstance(exponent, int) else 1.0

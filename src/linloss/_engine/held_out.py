"""What is known of held-out rows, from which a `Validation` is made."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.least_squares import lengths
from linloss._algebra.moments import Moments
from linloss._base.types import Floats


class HeldOut(NamedTuple):
    """For each fold, the means over those of its rows that the other folds determine."""

    n: NDArray[np.int64]
    shares: Floats  # These rows' share of the weights of all the rows.
    mean_losses: Floats  # The shape is (folds, ridge values), with NaN for a fold without a row.
    # The means of y and of y², with y as `Scale` measures it, or None if every row is scored.
    y_moments: Floats | None = None


class Scale(NamedTuple):
    """The weights and the y of all the rows, against which those of each row are measured."""

    weight: float
    weight_exponent: int
    mean_of_y: float
    spread_of_y: float

    @classmethod
    def of(cls, moments: Moments) -> "Scale":
        totals, spread = moments.totals, float(lengths(moments.R_of_y, -1))
        return cls(totals.weight, totals.weight_exponent, float(moments.means[-1]), spread)

    def shares_of(self, rows: Floats) -> Floats:
        return np.ldexp(rows[:, -1], -self.weight_exponent) / self.weight

    def y_of(self, rows: Floats) -> Floats:
        """Give y less its mean, in standard deviations."""
        return (rows[:, -2] - self.mean_of_y) / (self.spread_of_y or 1)

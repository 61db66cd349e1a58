"""The moments of several sets of rows, such as groups or folds, in one array each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.least_squares import LeastSquares, lengths, triangular_factor
from linloss._base.types import Floats
from linloss._core import add_to_records


class Stack(NamedTuple):
    """What `Moments` holds for one set of rows, with a first axis for the G sets."""

    n: NDArray[np.int64]
    R: Floats
    means: Floats
    means_lo: Floats

    def sizes(self) -> Floats:
        """Give the root mean square of each feature and of y, before centring."""
        sizes: Floats = np.hypot(self.means, lengths(self.R))
        return sizes

    def best_b(self, w: Floats) -> Floats:
        """Give ȳ − w·x̄, with nothing lost in the sum."""
        factors = with_y(-w, 1)
        terms = np.array([factors * self.means, factors * self.means_lo]).transpose(2, 0, 1)
        add_to_records(total := np.zeros((1, 2, len(w))), np.zeros(len(terms), np.int32), terms)
        return np.asarray(total[0, 0])

    def factor(self, *, intercept: bool) -> Floats:
        """Give the R for which 𝓛 is ‖R·(w, −1)‖², with the best b or else with b = 0."""
        if intercept:
            return self.R
        # The means count as one more row.
        return triangular_factor(np.hstack([(self.means + self.means_lo)[:, None], self.R]))

    def solve(self, *, intercept: bool) -> LeastSquares:
        """Find the w with the least 𝓛, where b is free or else held at 0."""
        R = self.factor(intercept=intercept)
        return LeastSquares(R, self.sizes()[:, :-1], self.n - intercept)


def with_y(w: Floats, factor_of_y: float = -1.0) -> Floats:
    """Give (w, −1), the factors that turn a row of features and y into its error."""
    factors = np.full((*w.shape[:-1], w.shape[-1] + 1), factor_of_y, np.float64)
    factors[..., :-1] = w
    return factors

"""What one pass keeps of the data: the means of [X, y], and a triangular factor of the rest."""

import math
from typing import Any, NamedTuple

import numpy as np

from linloss._core import Job, Task, Totals
from linloss._inputs import Data, check_not_own_column
from linloss._least_squares import LeastSquares, lengths, triangular_factor
from linloss._passes import total
from linloss._types import Floats

MAX_FEATURES = 2048
EPSILON = 2.0**-52


def read_moments(X: Any, y: Any, data: Data) -> Totals:
    d = data.n_features
    if d > MAX_FEATURES:
        raise ValueError(
            f"a summary or a fit takes at most {MAX_FEATURES} features, got {d}: "
            "drop some, or minimise with loss_and_gradient, which has no limit"
        )
    totals = total(data, Job(Task.SUMMARY, np.zeros((1, d)), np.zeros(1), data.skip))
    check_not_own_column(Moments.of(totals).features_equal_to_y(), X, y, data)
    return totals


class Moments(NamedTuple):
    """𝓛(w, b) = ‖R·(w, −1)‖² + (w·x̄ + b − ȳ)²"""

    R: Floats  # Upper triangular: RᵀR is the covariance of [X, y].
    means: Floats  # (x̄, ȳ)
    means_lo: Floats  # What rounding took from them.
    n: int

    @classmethod
    def of(cls, totals: Totals) -> "Moments":
        means, R = totals.moments()
        R /= math.sqrt(totals.weight)
        return cls(R, means[:, 0], means[:, 1], totals.n)

    def sizes(self) -> Floats:
        """The root mean square of each column of [X, y], as it came."""
        sizes: Floats = np.hypot(self.means, lengths(self.R))
        return sizes

    def features_equal_to_y(self) -> list[int]:
        """List the features that equal y in every row, where y is not constant."""
        y = self.R[:, -1]
        return [
            i
            for i in np.flatnonzero(self.means[:-1] == self.means[-1]).tolist()
            if lengths(self.R[:, i] - y) < 16 * len(y) * EPSILON * lengths(y)
        ]

    def best_b(self, w: Floats) -> float:
        """ȳ − w·x̄"""
        factors = np.append(-w, 1.0)
        return math.fsum([*(factors * self.means), *(factors * self.means_lo)])

    def factor(self, *, centred: bool) -> Floats:
        """R, or the factor of the columns as they came, for a model without b."""
        if centred:
            return self.R
        return triangular_factor(np.vstack([self.means + self.means_lo, self.R]))

    def least_squares(self, *, intercept: bool) -> LeastSquares:
        R = self.factor(centred=intercept)
        # Noise comes from rounding the values to float64, then from factorising them.
        stored = EPSILON / 2 * self.sizes()[:-1]
        factorised = 4 * math.sqrt(len(R)) * EPSILON * lengths(R[:, :-1])
        return LeastSquares(R, stored + factorised, self.n - intercept)

    def of_residual(self, w: Floats, b: float, free: list[int]) -> "Moments":
        """The moments of the free features, with y − ŷ as the target."""
        factors = np.append(-w, 1.0)
        R = triangular_factor(np.column_stack([self.R[:, free], self.R @ factors]))
        means = np.append(self.means[free], self.best_b(w) - b)
        return Moments(R, means, np.append(self.means_lo[free], 0), self.n)

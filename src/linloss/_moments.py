"""What one pass keeps of the data: the means of [X, y], and a triangular factor of the rest."""

import math
from typing import NamedTuple

import numpy as np

from linloss._core import Job, Task, Totals
from linloss._inputs import Data
from linloss._least_squares import LeastSquares, lengths, triangular_factor
from linloss._passes import total
from linloss._types import Floats

MAX_FEATURES = 2048
EPSILON = 2.0**-52


def read_moments(data: Data) -> Totals:
    d = data.n_features
    if d > MAX_FEATURES:
        raise ValueError(
            f"a summary or a fit takes at most {MAX_FEATURES} features, got {d}: "
            "drop some, or minimise with loss_and_gradient, which has no limit"
        )
    return total(data, Job(Task.SUMMARY, np.zeros((1, d)), np.zeros(1), data.skip))


class Moments(NamedTuple):
    """𝓛(w, b) = ‖R·(w, −1)‖² + (w·x̄ + b − ȳ)²"""

    R: Floats  # Upper triangular: RᵀR is the covariance of [X, y].
    means: Floats  # (x̄, ȳ)
    means_lo: Floats  # What rounding took from them.
    epsilons: Floats  # The precision in which each feature came.
    n_positive: int

    @classmethod
    def of(cls, totals: Totals) -> "Moments":
        means, R = totals.moments()
        R /= math.sqrt(totals.weight)
        return cls(R, means[:, 0], means[:, 1], totals.epsilons, totals.n_positive)

    def sizes(self) -> Floats:
        """The root mean square of each column of [X, y], as it came."""
        sizes: Floats = np.hypot(self.means, lengths(self.R))
        return sizes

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
        # Noise comes from rounding the values as they were stored, then from factorising them.
        stored = self.epsilons / 2 * self.sizes()[:-1]
        factorised = 4 * math.sqrt(len(R)) * EPSILON * lengths(R[:, :-1])
        return LeastSquares(R, stored + factorised, self.n_positive - intercept)

    def of_residual(self, w: Floats, b: float, free: list[int]) -> "Moments":
        """The moments of the free features, with y − ŷ as the target."""
        factors = np.append(-w, 1.0)
        R = triangular_factor(np.column_stack([self.R[:, free], self.R @ factors]))
        means = np.append(self.means[free], self.best_b(w) - b)
        return Moments(
            R, means, np.append(self.means_lo[free], 0), self.epsilons[free], self.n_positive
        )

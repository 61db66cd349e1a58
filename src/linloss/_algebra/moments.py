"""What one pass keeps of the data, which is enough to give 𝓛 for every θ."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import ClassVar

import numpy as np

from linloss._algebra.least_squares import EPSILON, lengths, triangular_factor
from linloss._algebra.stack import Stack
from linloss._base.types import Floats
from linloss._core import Batch, Job, Totals, summary_totals
from linloss._inputs.faults import finite, gradients_of, overflow
from linloss._sources.keys import Key


class Moments:
    """The means of the features and of y, and a triangular factor R of their covariance.

        𝓛(w, b) = ‖R·(w, −1)‖² + (w·x̄ + b − ȳ)²

    `means` and the columns of R are in the order of that formula: the features, then y.
    `means_lo` holds what rounding took from each mean.
    """

    levels: ClassVar[Mapping[Key, Sequence[Hashable]]] = {}  # `LevelMoments` has categories.

    def __init__(self, totals: Totals) -> None:
        self.totals, self.n, self.n_skipped = totals, totals.n, totals.n_skipped
        means, self.R = totals.moments()
        self.R /= math.sqrt(totals.weight)
        self.means, self.means_lo = means.T
        self.n_features = d = len(means) - 1
        self.x_means, self.R_of_x, self.R_of_y = self.means[:d], self.R[:, :d], self.R[:, d]
        self.stack = Stack(np.array([self.n]), self.R[None], self.means[None], self.means_lo[None])

    @classmethod
    def of_parts(
        cls,
        n: int,
        n_skipped: int,
        weight: float,
        weight_exponent: int,
        R: Floats,
        means: Floats,
        means_lo: Floats,
    ) -> "Moments":
        """Build the moments of rows whose Σ s is `weight` times 2 to this exponent."""
        R = R * math.sqrt(weight) * np.copysign(1, np.diag(R))[:, None]
        means = np.column_stack([means, means_lo])
        return cls(summary_totals(n, n_skipped, 0, weight, weight_exponent, means, R))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moments) and self.totals == other.totals

    def __reduce__(self) -> tuple[type["Moments"], tuple[Totals]]:
        return Moments, (self.totals,)

    def __add__(self, other: "Moments") -> "Moments":
        """Give the moments of the rows of both."""
        try:
            return Moments(self.totals + other.totals)
        except OverflowError:
            raise overflow() from None

    def select(self, features: Sequence[int]) -> "Moments":
        """Give the moments of the features at these positions, and of y."""
        kept = [*features, self.n_features]
        return self._with(self.means[kept], self.means_lo[kept], triangular_factor(self.R[:, kept]))

    def of_residual(self, w: Floats, b: float) -> "Moments":
        """Give the moments with y − ŷ in place of y."""
        means = np.append(self.x_means, self.stack.best_b(w[None]) - b)
        R = np.column_stack([self.R_of_x, self.R @ np.append(-w, 1.0)])
        return self._with(means, np.append(self.means_lo[:-1], 0), R)

    def features_equal_to_y(self) -> list[int]:
        """List the features that equal y in every row, where y is not constant."""
        y = self.R_of_y
        return [
            i
            for i in np.flatnonzero(self.x_means == self.means[-1]).tolist()
            if lengths(self.R[:, i] - y, -1) < 16 * len(y) * EPSILON * lengths(y, -1)
        ]

    def mean_losses(self, w: Floats, b: Floats) -> Floats:
        """Give 𝓛 for K candidates."""
        return self._mean_losses(self._on_rows_of_R("mean_loss", w), self._mean_errors(w, b))

    def mean_losses_and_gradients(self, w: Floats, b: Floats) -> tuple[Floats, Floats]:
        totals, mean_errors = self._on_rows_of_R("gradient", w), self._mean_errors(w, b)
        gradients = gradients_of(totals)
        gradients[:, -1] = 0  # The first term of 𝓛 does not depend on b.
        x_means = (self.means + self.means_lo)[:-1]
        with np.errstate(over="ignore", invalid="ignore"):
            gradients = len(self.R) * gradients + 2 * np.outer(mean_errors, [*x_means, 1])
        return self._mean_losses(totals, mean_errors), finite(gradients)

    def _mean_losses(self, on_rows_of_R: Totals, mean_errors: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scatter = len(self.R) * on_rows_of_R.means()["mean_loss"]
            return finite(scatter + mean_errors * mean_errors)

    def _on_rows_of_R(self, task: str, w: Floats) -> Totals:
        """‖R·(w, −1)‖² is Σ ℓ over the rows of R with b = 0, which the compiled loop gives."""
        return _run(Job(task, w, np.zeros(len(w))), Batch(len(self.R), self.R_of_x, self.R_of_y))

    def _mean_errors(self, w: Floats, b: Floats) -> Floats:
        """Give b − ȳ + w·x̄, added in the order in which large offsets cancel first."""
        x = np.concatenate([self.x_means, self.means_lo[:-1]])[None, :]
        out = np.empty((1, len(b)))
        _run(Job("predict", np.hstack([w, w]), b - self.means[-1]), Batch(1, x), out)
        mean_errors: Floats = out[0] - self.means_lo[-1]
        return mean_errors

    def _with(self, means: Floats, means_lo: Floats, R: Floats) -> "Moments":
        weight = self.totals.weight, self.totals.weight_exponent
        return Moments.of_parts(self.n, self.n_skipped, *weight, R, means, means_lo)


def _run(job: Job, batch: Batch, out: Floats | None = None) -> Totals:
    if job.run(batch, totals := job.start(), out):
        raise overflow()
    return totals

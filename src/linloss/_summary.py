"""𝓓 is fixed, so 𝓛 depends on θ alone: read the data once, then ask about any θ."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from linloss._core import Totals
from linloss._evaluate import loss_and_gradient, mean_loss, predict
from linloss._fit import by_name, fit_totals
from linloss._inputs import (
    Candidates,
    Offer,
    Thetas,
    check_features,
    check_one_theta,
    check_theta,
    finite,
    line_up,
    overflow,
)
from linloss._moments import Moments, read_moments
from linloss._results import Fit, SummaryDisplay
from linloss._sources.table import list_names
from linloss._theta import Theta
from linloss._types import DataLike, Floats, Missing, Names, ParameterLike, PerCandidate


def summarize(
    X: DataLike,
    y: DataLike,
    *,
    features: Iterable[Hashable] | None = None,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> "Summary":
    """Reduce the data, in one pass, to about d²/2 numbers that give 𝓛 for every θ.

    `features` chooses the columns of a table, or names those of an array.

    >>> summary = summarize([[50, 2], [30, 1]], [200, 115])
    >>> summary.mean_loss([3, 10], [20, 22.5]).round(9)
    array([62.5 , 56.25])
    """
    data = check_features(X, y, features, sample_weight, missing)
    totals = read_moments(X, y, data)
    return Summary(
        totals.n, totals.n_skipped, data.n_features, data.names, data.target, data.columns, totals
    )


@dataclass(frozen=True, eq=False, repr=False)
class Summary(SummaryDisplay):
    """A data set reduced to what 𝓛 needs. `a + b` summarises the rows of both."""

    n: int
    n_skipped: int
    n_features: int
    features: Names | None
    target: Hashable | None
    _columns: Names | None  # The features' labels, even where they are only pandas' numbers.
    _totals: Totals

    @cached_property
    def _moments(self) -> Moments:
        return Moments.of(self._totals)

    def mean_loss(self, w: ParameterLike, b: ParameterLike) -> PerCandidate:
        """𝓛 for one θ or for K candidates, without the data."""
        candidates, R = self._aligned(check_theta(w, b)), self._moments.R
        scatter = mean_loss(R[:, :-1], R[:, -1], candidates.w, 0)
        return candidates.unpack(self._with_mean_errors(scatter, self._mean_errors(candidates)))

    def loss_and_gradient(self, w: ParameterLike, b: ParameterLike) -> tuple[PerCandidate, Floats]:
        """𝓛 and its gradient, in w's order with b last, without the data."""
        candidates, R = self._aligned(check_theta(w, b)), self._moments.R
        scatter, gradients = loss_and_gradient(R[:, :-1], R[:, -1], candidates.w, 0)
        mean_errors = self._mean_errors(candidates)
        mean_losses = self._with_mean_errors(scatter, mean_errors)
        gradients[:, -1] = 0
        x_means = (self._moments.means + self._moments.means_lo)[:-1]
        with np.errstate(over="ignore", invalid="ignore"):
            gradients = len(R) * gradients + 2 * np.outer(mean_errors, [*x_means, 1])
        return candidates.unpack(mean_losses), candidates.unpack_gradients(finite(gradients))

    def fit(self, *, intercept: bool = True) -> Fit:
        """The θ with the least 𝓛. Unlike `linloss.fit`, this cannot refine it on the data."""
        return fit_totals(self._totals, self.features, bool(intercept))

    def slice_minimum(self, w: ParameterLike, b: float, parameters: Sequence[int]) -> Theta:
        """The nearest θ with the least 𝓛 when only these positions vary. Position d is b."""
        candidates = self._aligned(check_one_theta(w, b))
        if not set(parameters) <= set(range(self.n_features + 1)):
            raise ValueError(
                f"parameters must be positions from 0 to {self.n_features}, got {parameters!r}"
            )
        weights, b = candidates.w[0].copy(), float(candidates.b[0])
        free = [i for i in range(self.n_features) if i in parameters]
        rest = self._moments.of_residual(weights, b, free)
        step = rest.least_squares(intercept=self.n_features in parameters).w
        weights[free] += step
        if self.n_features in parameters:
            b += rest.best_b(step)
        return Theta(by_name(weights, self.features), b)

    def __add__(self, other: "Summary") -> "Summary":
        if not isinstance(other, Summary):
            return NotImplemented
        if (self.features, self.n_features) != (other.features, other.n_features):
            raise ValueError(
                "summaries must have the same features, in the same order, to be added: "
                f"got {self._list_features()} and {other._list_features()}"
            )
        if None not in (self.target, other.target) and self.target != other.target:
            raise ValueError(
                "summaries must have the same target to be added: "
                f"got {self.target!r} and {other.target!r}"
            )
        try:
            totals = self._totals + other._totals
        except OverflowError:
            raise overflow() from None
        target = other.target if self.target is None else self.target
        return replace(self, n=totals.n, n_skipped=totals.n_skipped, target=target, _totals=totals)

    def __radd__(self, other: Any) -> "Summary":
        return self if other == 0 else NotImplemented  # `sum` starts from 0.

    def _list_features(self) -> str:
        return f"({list_names(self.features)})" if self.features else f"{self.n_features} unnamed"

    def _aligned(self, thetas: Thetas) -> Candidates:
        columns = self._columns
        offer = Offer("the summary", self.n_features if columns is None else lambda: columns)
        return line_up(thetas, offer).on_columns(columns, offer.owner)

    def _mean_errors(self, candidates: Candidates) -> Floats:
        """b − ȳ + w·x̄, in the order in which large offsets cancel first."""
        means, means_lo = self._moments.means, self._moments.means_lo
        x = np.concatenate([means[:-1], means_lo[:-1]])[None, :]
        w = np.hstack([candidates.w, candidates.w])
        mean_errors: Floats = predict(x, w, candidates.b - means[-1])[0] - means_lo[-1]
        return mean_errors

    def _with_mean_errors(self, scatter: Floats, mean_errors: Floats) -> Floats:
        """𝓛, from the mean over R's rows of their ℓ."""
        with np.errstate(over="ignore"):
            return finite(len(self._moments.R) * scatter + mean_errors * mean_errors)

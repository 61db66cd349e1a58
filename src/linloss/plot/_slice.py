"""A line or a plane of parameters, through a given θ."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import type_error, value_error
from linloss._base.types import Floats
from linloss._inputs.models import as_theta
from linloss._inputs.theta import check_one_theta
from linloss._render.symbols import of_feature, theta_name
from linloss._results.summary import Summary
from linloss._sources.table import list_names

_SAMPLES = 201
_NOISE = 1e-28  # The share of the mean of y² that float rounding leaves in a perfect fit.


class _Intercept(str):
    """The "b" of a default argument, which means the intercept even if a feature is named b."""


INTERCEPT = _Intercept("b")


def is_pair(theta: Any) -> bool:
    return isinstance(theta, tuple | list) and len(theta) == 2


class Slice:
    """The θ that differ from a given one in a few parameters. A θ is a vector here, b last."""

    def __init__(
        self,
        summary: Summary,
        theta: Any,
        parameters: Sequence[str | int],
        candidates: Mapping[Any, Any] | None,
    ) -> None:
        if not isinstance(summary, Summary):
            raise type_error(
                "summary must be a Summary, got {got}; make one with linloss.summarize(X, y)",
                got=type(summary).__name__,
            )
        if summary.categories:
            raise value_error(
                "this figure shows 𝓛 over the weights of features and b, so its summary must have "
                "no categories"
            )
        if not isinstance(candidates, Mapping | None):
            raise type_error(
                "candidates must map names to θ, as in {{'A': (w, b)}}, got {got}",
                got=type(candidates).__name__,
            )
        self.summary = summary
        self.positions = [self._position(parameter) for parameter in parameters]
        if len(set(self.positions)) < len(self.positions):
            raise value_error("parameters must be two different ones, got {got!r}", got=parameters)
        self.labels = [self._label(position) for position in self.positions]

        self.theta = self.vector(theta)
        marked = candidates or {"θ": theta}
        self.names = [theta_name(name) for name in marked]
        self.marks = np.array([self.vector(candidate) for candidate in marked.values()])
        self.mean_square_y = float(summary.mean_loss(np.zeros(summary.n_features), 0))
        self.mark_losses = self.loss(self.marks)
        self.on_slice = self.holds(self.marks)

        lowest = summary.slice_minimum(self.theta[:-1], self.theta[-1], self.positions)
        self.minimum = self.vector(lowest)[self.positions]
        self.least_loss = float(self._loss_at(self.minimum[np.newaxis])[0])

    def holds(self, thetas: Floats) -> NDArray[np.bool_]:
        """Say which θ lie in the slice, rather than only above or below a point of it."""
        return np.asarray(np.delete(thetas == self.theta, self.positions, axis=1).all(axis=1))

    def _loss_at(self, points: Floats) -> Floats:
        thetas = np.tile(self.theta, (len(points), 1))
        thetas[:, self.positions] = points
        return self.loss(thetas)

    def sample(self, path: Floats | None = None) -> tuple[list[Floats], Floats]:
        """Give each parameter's values on a grid around the minimum, and 𝓛 there."""
        points = self.marks[:, self.positions]
        if path is None:
            reach = self._reach(points)
            low, high = -np.ones_like(reach), np.ones_like(reach)
        else:
            # A view centred on the minimum would leave a path too little room to show its steps.
            points = np.vstack([points, path, self.minimum])
            reach = self._reach(points)
            shares = (points - self.minimum) / reach
            margin = np.maximum(0.2 * np.ptp(shares, axis=0), 0.1)
            low, high = shares.min(axis=0) - margin, shares.max(axis=0) + margin
        steps = np.meshgrid(*np.linspace(low, high, _SAMPLES).T)
        # 𝓛 is quadratic, so a few values give the whole grid, however many features there are.
        rises = self._loss_at(self.minimum + np.diag(reach)) - self.least_loss
        loss = self.least_loss + np.tensordot(rises, np.square(steps), axes=1)
        if len(reach) == 2:
            (corner,) = self._loss_at((self.minimum + reach)[np.newaxis])
            loss += (corner - self.least_loss - rises.sum()) * steps[0] * steps[1]
        return [self.minimum[i] + reach[i] * step for i, step in enumerate(steps)], loss

    def _reach(self, points: Floats) -> Floats:
        """Go far enough from the minimum to hold the points, and for 𝓛 to rise."""
        rise = max(self._loss_at(points).max() - self.least_loss, 0.01 * self.least_loss)
        rise = rise or 0.01 * self.mean_square_y  # Every mark is a perfect fit.
        step = np.maximum(np.abs(self.minimum), 1.0)
        step_rise = self._loss_at(self.minimum + np.diag(step)) - self.least_loss
        # A parameter that does not act on 𝓛 gives no scale.
        scaled = (step_rise > 1e-12 * rise) & (rise > 0)
        step[scaled] *= np.sqrt(rise / step_rise[scaled])
        return np.asarray(1.6 * np.maximum(step, np.abs(points - self.minimum).max(axis=0)))

    def loss(self, thetas: Floats) -> Floats:
        loss = self.summary.mean_loss(thetas[:, :-1], thetas[:, -1])
        return np.where(loss <= _NOISE * self.mean_square_y, 0.0, loss)

    def vector(self, theta: Any) -> Floats:
        theta = as_theta(theta) or theta
        if not is_pair(theta):
            raise type_error("each θ must be a Theta or a pair (w, b), got {got!r:.40}", got=theta)
        candidates, w = self.summary._lined_up(check_one_theta(*theta))
        return np.append(w, candidates.b)

    def _position(self, parameter: str | int) -> int:
        d = self.summary.n_features
        names = [*(self.summary.features or [None] * d), "b"]
        if parameter is INTERCEPT:
            return d
        if isinstance(parameter, Integral):
            if 0 <= int(parameter) <= d:
                return int(parameter)
        elif names.count(parameter) == 1:
            return names.index(parameter)
        elif parameter == "b":
            raise value_error(
                "'b' is both a feature and the intercept; give the position {feature} "
                "for the feature, or {d} for the intercept",
                feature=names.index("b"),
                d=d,
            )
        known = list_names([name for name in names if name is not None])
        raise value_error(
            "a parameter must be a name ({known}) or a position from 0 to {d}, got {got!r}",
            known=known,
            d=d,
            got=parameter,
        )

    def _label(self, position: int) -> str:
        if position == self.summary.n_features:
            return "b"
        features = self.summary.features
        return of_feature("w", position) + (f" ({features[position]})" if features else "")

"""A line or a plane of parameters, through a given θ."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from linloss._base.types import Floats
from linloss._inputs.theta import check_one_theta
from linloss._render.symbols import of_feature
from linloss._results.summary import Summary
from linloss._sources.table import list_names

_SAMPLES = 201
_NOISE = 1e-28  # The share of the mean of y² that float rounding leaves in a perfect fit.


class _Intercept(str):
    """The "b" of a default argument, which means the intercept even if a feature is named b."""


INTERCEPT = _Intercept("b")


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
            raise TypeError(
                f"summary must be a Summary, got {type(summary).__name__}; "
                "make one with linloss.summarize(X, y)"
            )
        if not isinstance(candidates, Mapping | None):
            raise TypeError(
                "candidates must map names to θ, as in {'A': (w, b)}, "
                f"got {type(candidates).__name__}"
            )
        self.summary = summary
        self.positions = [self._position(parameter) for parameter in parameters]
        if len(set(self.positions)) < len(self.positions):
            raise ValueError(f"parameters must be two different ones, got {parameters!r}")
        self.labels = [self._label(position) for position in self.positions]

        self.theta = self._vector(theta)
        marked = candidates or {"θ": theta}
        self.names = [str(name) for name in marked]
        self.marks = np.array([self._vector(candidate) for candidate in marked.values()])
        self._mean_square_y = float(summary.mean_loss(np.zeros(summary.n_features), 0))
        self.mark_losses = self._loss(self.marks)
        self.on_slice = np.delete(self.marks == self.theta, self.positions, axis=1).all(axis=1)

        lowest = summary.slice_minimum(self.theta[:-1], self.theta[-1], self.positions)
        self.minimum = self._vector(lowest)[self.positions]
        self.least_loss = float(self._loss_at(self.minimum[np.newaxis])[0])

    def _loss_at(self, points: Floats) -> Floats:
        thetas = np.tile(self.theta, (len(points), 1))
        thetas[:, self.positions] = points
        return self._loss(thetas)

    def sample(self) -> tuple[list[Floats], Floats]:
        """Give each parameter's values on a grid centred on the minimum, and 𝓛 there."""
        reach = self._reach()
        steps = np.meshgrid(*[np.linspace(-1, 1, _SAMPLES)] * len(reach))
        # 𝓛 is quadratic, so a few values give the whole grid, however many features there are.
        rises = self._loss_at(self.minimum + np.diag(reach)) - self.least_loss
        loss = self.least_loss + np.tensordot(rises, np.square(steps), axes=1)
        if len(reach) == 2:
            (corner,) = self._loss_at((self.minimum + reach)[np.newaxis])
            loss += (corner - self.least_loss - rises.sum()) * steps[0] * steps[1]
        return [self.minimum[i] + reach[i] * step for i, step in enumerate(steps)], loss

    def _reach(self) -> Floats:
        """Go far enough from the minimum to hold the marks, and for 𝓛 to rise."""
        points = self.marks[:, self.positions]
        rise = max(self._loss_at(points).max() - self.least_loss, 0.01 * self.least_loss)
        rise = rise or 0.01 * self._mean_square_y  # Every mark is a perfect fit.
        step = np.maximum(np.abs(self.minimum), 1.0)
        step_rise = self._loss_at(self.minimum + np.diag(step)) - self.least_loss
        # A parameter that does not act on 𝓛 gives no scale.
        scaled = (step_rise > 1e-12 * rise) & (rise > 0)
        step[scaled] *= np.sqrt(rise / step_rise[scaled])
        return np.asarray(1.6 * np.maximum(step, np.abs(points - self.minimum).max(axis=0)))

    def _loss(self, thetas: Floats) -> Floats:
        loss = self.summary.mean_loss(thetas[:, :-1], thetas[:, -1])
        return np.where(loss <= _NOISE * self._mean_square_y, 0.0, loss)

    def _vector(self, theta: Any) -> Floats:
        if not isinstance(theta, tuple | list) or len(theta) != 2:
            raise TypeError(f"each θ must be a Theta or a pair (w, b), got {theta!r}")
        aligned = self.summary._lined_up(check_one_theta(*theta))
        return np.append(aligned.w, aligned.b)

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
            raise ValueError(
                f"'b' is both a feature and the intercept; give the position {names.index('b')} "
                f"for the feature, or {d} for the intercept"
            )
        known = list_names([name for name in names if name is not None])
        raise ValueError(
            f"a parameter must be a name ({known}) or a position from 0 to {d}, got {parameter!r}"
        )

    def _label(self, position: int) -> str:
        if position == self.summary.n_features:
            return "b"
        features = self.summary.features
        return of_feature("w", position) + (f" ({features[position]})" if features else "")

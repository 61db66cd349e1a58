"""A student's own descent, as a line over the contours."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from linloss._base.errors import Message, type_error, value_error
from linloss._base.types import Floats
from linloss._render.wording import Wording
from linloss.plot._axes import pixels_to_points
from linloss.plot._colours import palette_inside
from linloss.plot._names import Name
from linloss.plot._slice import Slice, is_pair
from linloss.plot._text import Run

_DIVERGED = 100  # A path diverges if it ends with 𝓛 this many times as high as it began.
_LOST = 1e12  # No view holds both the start and a step this much higher, even if it comes back.

# Lengths are in points.
_DOT_SPACING = 5
_ARROW_SPACING = 45
_MOST_DOTS = 300
_MOST_ARROWS = 8
_ARROWHEAD = [(1, 0), (-1, 0.75), (-0.5, 0), (-1, -0.75), (1, 0)]


class Descent:
    """The steps of a path, seen in the two parameters of a slice. Its start is step 0."""

    def __init__(self, cut: Slice, path: Sequence[Any]) -> None:
        thetas = _vectors(cut, path)
        self.start, self.n_steps = thetas[0], len(path) - 1
        self.points = thetas[:, cut.positions]
        self.on_slice = cut.holds(thetas)
        self.losses = _losses(cut, thetas)
        usual = max(float(self.losses[0]), float(cut.mark_losses.max())) or cut.mean_square_y or 1
        near = self.losses <= _DIVERGED * usual
        self.diverges = bool(
            len(thetas) < len(path) or not near[-1] or not (self.losses <= _LOST * usual).all()
        )
        # These are the points that the view has to hold.
        self.held = self.points[np.logical_and.accumulate(near)] if self.diverges else self.points

    def caption(self, wording: Wording) -> list[str]:
        lines = [self._summary(wording)]
        if not self.on_slice.all():
            # The 𝓛 of such a step is not the one that the contours show under it.
            lines.append(wording.say("(hollow steps also differ in other parameters)"))
        return lines

    def _summary(self, wording: Wording) -> str:
        if self.diverges:
            return wording.say("The descent diverges: its steps are too long")
        if self.n_steps == 1:
            return wording.say("A descent of 1 step")
        if self.n_steps == 0:
            return wording.say("The start of a descent")
        return wording.say("A descent of {n} steps", n=wording.count(self.n_steps))

    def draw(self, ax: Axes, wording: Wording) -> list[Name]:
        """Draw the path until it first leaves the view, and give the names of its ends."""
        palette = palette_inside(ax)
        low, high = np.sort(ax.viewLim.get_points(), axis=0)
        inside = ((low <= self.points) & (self.points <= high)).all(axis=1)
        inside &= np.isfinite(self.losses)
        line = steps = self.points[np.logical_and.accumulate(inside)]
        if not inside.all():
            line = np.vstack([steps, _way_out(steps[-1], self.points[len(steps)], low, high)])
        ax.plot(*line.T, color=palette.path, linewidth=1.2, zorder=3, gid="path")

        on_page = (ax.transData + pixels_to_points(ax)).transform(line)
        last = len(steps) - 1
        dots = sorted({*_spaced(on_page[: len(steps)], _DOT_SPACING), last})
        faces = [palette.path if on_slice else palette.paper for on_slice in self.on_slice[dots]]
        ax.scatter(
            steps[dots, 0],
            steps[dots, 1],
            s=11,
            c=faces,
            edgecolors=palette.path,
            lw=0.8,
            zorder=3.6,
        )
        _draw_arrows(ax, line, on_page, palette.path)

        ends = {last: wording.say("step {n}", n=wording.count(last)), 0: wording.say("start")}
        return [
            Name(steps[i], [Run(f"{text} (𝓛 {wording.relation(self.losses[i])})")], palette.path)
            for i, text in ends.items()
        ]


def _vectors(cut: Slice, path: Sequence[Any]) -> Floats:
    """Check each θ, as far as the first that has overflowed."""
    if isinstance(path, str | bytes) or not isinstance(path, Sequence):
        raise type_error(
            "path must be a list of θ, as in [(w0, b0), (w1, b1)], got {got}",
            got=type(path).__name__,
        )
    if not path:
        raise value_error("path must hold at least one θ, got none")
    for i, theta in enumerate(path):
        if not is_pair(theta):
            raise type_error(
                "path must be a list of θ, each a Theta or a pair (w, b), "
                "but path[{i}] is {got!r:.40}",
                i=i,
                got=theta,
            )
    vectors = []
    for i, theta in enumerate(path):
        try:
            vectors.append(cut.vector(theta))
        except (TypeError, ValueError) as error:
            if i and _overflowed(*theta):
                break
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(Message("path[{i}]: {why}", i=i, why=error.args[0])) from None
    return np.array(vectors)


def _losses(cut: Slice, thetas: Floats) -> Floats:
    """Give 𝓛 at each step, and infinity from the first step where it overflows."""

    def overflows(last: int) -> bool:
        try:
            cut.loss(thetas[: last + 1])
        except ValueError:
            return True
        return False

    count = bisect_left(range(len(thetas)), True, key=overflows)
    if count == 0:
        raise value_error("path must start at a θ whose 𝓛 is finite")
    return np.append(cut.loss(thetas[:count]), np.full(len(thetas) - count, np.inf))


def _overflowed(w: Any, b: Any) -> bool:
    weights = np.array(list(w.values()) if isinstance(w, Mapping) else w, dtype=object)
    return any(
        isinstance(x, float | np.floating) and not np.isfinite(x) for x in [*weights.flat, b]
    )


def _way_out(start: Floats, end: Floats, low: Floats, high: Floats) -> Floats:
    """Find where a step crosses the frame, since its far end may be too large to draw."""
    step = end / 2 - start / 2
    step /= np.abs(step).max()
    with np.errstate(over="ignore"):
        lengths = (np.where(step > 0, high, low) - start)[step != 0] / step[step != 0]
    return np.asarray(np.clip(start + lengths.min() * step, low, high))


def _spaced(points: Floats, spacing: float) -> list[int]:
    """Choose the first point, and each that is far enough from those chosen before it."""
    chosen = [0]
    _, firsts = np.unique(np.round(points), axis=0, return_index=True)
    for i in np.sort(firsts).tolist():
        if np.hypot(*(points[chosen] - points[i]).T).min() >= spacing:
            chosen.append(i)
            if len(chosen) == _MOST_DOTS:
                break
    return chosen


def _draw_arrows(ax: Axes, line: Floats, on_page: Floats, colour: str) -> None:
    """Put arrowheads at even distances along the line, each in the middle of a step."""
    moves = np.diff(on_page, axis=0)
    along = np.hypot(*moves.T).cumsum()
    if not along.any():
        return
    count = int(np.clip(along[-1] / _ARROW_SPACING, 1, _MOST_ARROWS))
    steps = np.searchsorted(along, along[-1] * (np.arange(count) + 0.5) / count)
    # A path that swings to and fro would pile its arrowheads up in the middle.
    for i in steps[_spaced(on_page[steps] + moves[steps] / 2, _ARROW_SPACING / 2)]:
        turn = Affine2D().rotate(np.arctan2(moves[i, 1], moves[i, 0]))
        head = MarkerStyle(turn.transform(_ARROWHEAD))
        x, y = (line[i] + line[i + 1]) / 2
        ax.scatter(x, y, s=90, marker=head, color=colour, linewidths=0, zorder=3.7, gid="arrow")

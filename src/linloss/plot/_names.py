"""Name points on a plot, clear of the lines, the marks and one another."""

from copy import deepcopy
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, ScaledTranslation
from numpy.typing import NDArray

from linloss._base.types import Floats
from linloss.plot._axes import figure_of, pixels_to_points
from linloss.plot._colours import palette_inside
from linloss.plot._text import Run, runs_width, write_runs

# Lengths are in points.
FONT_SIZE = 9
_HEIGHT = 14
_PADDING = 3
_CELL = 2
_MARK_RADIUS = 7
_NEAR = 30  # Names compete for the room around marks this close.
_SPREADS = (5, 8, 11, 14)  # How far a name stands back for each mark in its crowd.
_HINTING = 1.04  # Text fitted to the pixels of a screen is up to this much wider.
_MOST_SAMPLES = 200_000


class Name(NamedTuple):
    place: Floats
    runs: list[Run]
    colour: str


def write_names(ax: Axes, names: list[Name], marks: Floats) -> None:
    """Put each name in the nearest spot that is free, or else in the one where it hides least."""
    to_points = pixels_to_points(ax)
    page = _Page(to_points.transform(ax.bbox.get_points()))
    for line in ax.lines:
        page.take_line((line.get_transform() + to_points).transform(line.get_xydata()))
    spots = (ax.transData + to_points).transform([name.place for name in names])
    for spot in [*spots, *(ax.transData + to_points).transform(marks)]:
        page.take(spot, np.full(2, _MARK_RADIUS))

    widths = [_HINTING * runs_width(name.runs, FONT_SIZE) + 2 * _PADDING for name in names]
    halves = [np.array([width, _HEIGHT]) / 2 for width in widths]
    crowds = [int(np.count_nonzero(np.hypot(*(spots - spot).T) < _NEAR)) for spot in spots]
    loners_first = np.argsort(crowds, kind="stable").tolist()
    trials = []
    # In a crowd, names stand back, to leave a way out for the lines that lead to the others.
    for spread, order in product(_SPREADS, [loners_first, loners_first[::-1]]):
        trial, middles = deepcopy(page), {}
        for i in order:
            middles[i] = trial.place(spots[i], halves[i], _MARK_RADIUS + spread * crowds[i])
        trials.append((trial.clashes, middles))
        if not trial.clashes:
            break
    _, middles = min(trials, key=lambda trial: trial[0])
    for i, name in enumerate(names):
        _write(ax, name, middles[i] - spots[i], halves[i])


def _write(ax: Axes, name: Name, offset: Floats, half: Floats) -> None:
    palette, (x, y) = palette_inside(ax), name.place
    around = Affine2D().scale(1 / 72) + figure_of(ax).dpi_scale_trans
    around += ScaledTranslation(x, y, ax.transData)  # type: ignore[arg-type]
    end = np.clip(0, offset - half, offset + half)
    leader = Line2D([0, end[0]], [0, end[1]], color=palette.grey, linewidth=0.6, zorder=3.5)
    # The plate keeps the name readable over the shades of the contours.
    plate = Rectangle(tuple(offset - half), *(2 * half), fc=palette.paper, ec="none", zorder=5)
    for artist in (leader, plate):
        artist.set(transform=around, in_layout=False)
        ax.add_artist(artist)
    start = (offset[0] - half[0] + _PADDING, offset[1])
    write_runs(ax, (x, y), start, name.runs, FONT_SIZE, color=name.colour, zorder=6)


class _Page:
    """The inside of the axes as a grid of cells, which know what has been drawn in them."""

    def __init__(self, frame: Floats) -> None:
        self.origin = frame[0]
        self.shape = np.maximum((frame[1] - frame[0]) // _CELL, 1).astype(int)
        self.drawn = np.zeros(self.shape, dtype=bool)
        self.clashes = 0
        self.named = np.zeros(self.shape, dtype=bool)

    def take(self, middle: Floats, half: Floats, *, by_name: bool = False) -> None:
        (left, bottom), (right, top) = self._cells(np.array([middle - half, middle + half]))
        (self.named if by_name else self.drawn)[left : right + 1, bottom : top + 1] = True

    def take_line(self, points: Floats) -> None:
        points = points[np.isfinite(points).all(axis=1)]
        if len(points) < 2:
            return
        along = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
        samples = np.linspace(0, along[-1], int(min(along[-1] + 2, _MOST_SAMPLES)))
        dots = np.column_stack([np.interp(samples, along, values) for values in points.T])
        self.drawn[tuple(self._cells(np.concatenate([points, dots])).T)] = True

    def place(self, spot: Floats, half: Floats, clearance: float) -> Floats:
        """Choose and take the place of a name and of the line that leads to it; give its middle."""
        size = np.minimum(np.ceil(2 * half / _CELL).astype(int) + 2, self.shape)
        hidden = _box_sums(self.drawn + 10 * self.named, size)
        corners = np.indices(hidden.shape).reshape(2, -1).T
        middles = self.origin + (corners + size / 2) * _CELL
        leaders = np.clip(spot, middles - half, middles + half) - spot
        clashes = hidden.ravel()
        cost = np.abs(np.hypot(*leaders.T) - clearance) + 0.05 * np.hypot(*(middles - spot).T)
        for share in np.linspace(0, 1, 64):
            cells = tuple(self._cells(spot + share * leaders).T)
            clashes += self.named[cells]
            cost += 0.5 * self.drawn[cells]
        best = (1000.0 * clashes + cost).argmin()
        self.clashes += int(clashes[best])
        self.take(middles[best], half + 1, by_name=True)
        self.take_line(np.array([spot, spot + leaders[best]]))
        return np.asarray(middles[best])

    def _cells(self, points: Floats) -> NDArray[np.intp]:
        return np.asarray(np.clip((points - self.origin) / _CELL, 0, self.shape - 1), dtype=np.intp)


def _box_sums(grid: NDArray[np.int_], size: NDArray[np.int_]) -> NDArray[np.int_]:
    """Add up the cells in every box of this size, by its lower left corner."""
    sums = np.pad(grid.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    across = sums[size[0] :] - sums[: -size[0]]
    return np.asarray(across[:, size[1] :] - across[:, : -size[1]])

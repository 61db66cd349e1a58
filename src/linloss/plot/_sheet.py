"""A page to draw on by hand. Lengths are in inches, measured from the top left corner."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from linloss._base.terminal import one_line
from linloss.plot._colours import LIGHT, new_figure
from linloss.plot._text import Run, literal, text_width, write_runs

WIDTH = 9.0
MARGIN = 0.25
LINE = 0.24
PADDING = 0.06

SMALL, NORMAL, LARGE = 9, 11, 14  # Font sizes, in points.


class Sheet:
    """A figure that is drawn from the top down, and then cut to length."""

    def __init__(self, make: Callable[..., Figure]) -> None:
        self.figure = new_figure(make, layout="none")
        self.ax = self.figure.add_axes((0, 0, 1, 1))
        self.ax.set_axis_off()

    def text(self, x: float, y: float, text: str, size: int = SMALL, **style: Any) -> None:
        defaults: dict[str, Any] = {"color": LIGHT.ink, "ha": "center", "va": "center_baseline"}
        self.ax.text(x, y, one_line(text), fontsize=size, **(defaults | literal() | style))

    def runs(self, x: float, y: float, runs: Sequence[Run], size: int) -> None:
        write_runs(self.ax, (x, y), (0, 0), runs, size, color=LIGHT.ink)

    def line(self, x: list[float], y: list[float], colour: str, width: float, **style: Any) -> None:
        self.ax.plot(x, y, color=colour, linewidth=width, solid_capstyle="butt", **style)

    def box(self, x: float, y: float, width: float, height: float, fill: str, edge: str) -> None:
        self.ax.add_patch(Rectangle((x, y), width, height, fc=fill, ec=edge, linewidth=0.6))

    def cut(self, height: float) -> Figure:
        self.figure.set_size_inches(WIDTH, height)
        self.ax.set(xlim=(0, WIDTH), ylim=(height, 0))
        return self.figure


def width_of(text: str, size: int = SMALL) -> float:
    return text_width(text, size) / 72


def arrange(
    wanted: list[float], widths: list[float], walls: list[float]
) -> list[tuple[int, float]]:
    """Give a row and a middle to labels, listed from left to right, clear of vertical lines."""
    edges = [PADDING, *sorted(walls), WIDTH - PADDING]
    bays = list(pairwise(edges))
    shares = np.array(widths) + 2.5 * PADDING
    members: dict[tuple[int, tuple[float, float]], list[int]] = {}
    for i, x in enumerate(wanted):
        nearest = sorted(bays, key=lambda bay: max(bay[0] - x, x - bay[1]))
        free = (
            (row, bay)
            for row in range(len(wanted))
            for bay in nearest
            if shares[[*members.get((row, bay), []), i]].sum() <= bay[1] - bay[0]
        )
        # A label wider than every bay gets a row to itself.
        members.setdefault(next(free, (i, (edges[0], edges[-1]))), []).append(i)

    places: dict[int, tuple[int, float]] = {}
    for (row, (left, right)), group in members.items():
        packed = np.cumsum(shares[group]) - shares[group] / 2
        # Pushing rightwards and pushing leftwards both clear the labels, and so does their mean.
        shifts = np.array(wanted)[group] - packed
        shifts = (np.maximum.accumulate(shifts) + np.minimum.accumulate(shifts[::-1])[::-1]) / 2
        middles = packed + np.clip(shifts, left, right - shares[group].sum())
        places |= {i: (row, float(x)) for i, x in zip(group, middles, strict=True)}
    return [places[i] for i in range(len(wanted))]

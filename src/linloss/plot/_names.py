"""Name points on a plot without hiding one another."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D

from linloss._base.types import Floats
from linloss.plot._style import GREY, label, literal, text_width

# Lengths are in points.
_FONT_SIZE = 9
_MARK_RADIUS = 5
_CLEARANCES = (8, 24, 40)  # Beyond the first, a line leads from the name to its mark.
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (-1, 1), (1, -1)])


class Name(NamedTuple):
    place: Floats
    text: str
    colour: str


def write_names(ax: Axes, names: list[Name]) -> None:
    """Put each name in the nearest spot that is free, or else in the one where it hides least."""
    ax.autoscale_view()
    to_points = ax.transData + ax.figure.dpi_scale_trans.inverted() + Affine2D().scale(72)
    frame = np.sort(to_points.transform(ax.viewLim.get_points()), axis=0)
    marks = [to_points.transform(name.place) for name in names]
    taken = [_box(mark, _MARK_RADIUS) for mark in marks]
    taken += [_box(dot, 2) for line in ax.lines for dot in to_points.transform(line.get_xydata())]

    def hidden(box: Floats) -> int:
        return round(_overlap(box, [box]) - _overlap(box, [frame]) + _overlap(box, taken))

    for name, mark in zip(names, marks, strict=True):
        half = np.array([text_width(name.text, _FONT_SIZE) + 4, _FONT_SIZE + 4]) / 2
        offsets = np.concatenate([_SIDES * (half + clearance) for clearance in _CLEARANCES])
        choice = int(np.argmin([hidden(_box(mark + offset, half)) for offset in offsets]))
        taken.append(_box(mark + offsets[choice], half))
        leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkB": _MARK_RADIUS}
        ax.annotate(
            label(name.text),
            tuple(name.place),
            tuple(offsets[choice]),
            textcoords="offset points",
            arrowprops=leader if choice >= len(_SIDES) else None,
            ha="center",
            va="center",
            color=name.colour,
            fontsize=_FONT_SIZE,
            path_effects=[withStroke(linewidth=3, foreground="white")],
            zorder=5,
            **literal(),
        )


def _box(middle: Floats, half: Floats | float) -> Floats:
    return np.array([middle - half, middle + half])


def _overlap(box: Floats, others: list[Floats]) -> float:
    lows, highs = np.swapaxes(others, 0, 1)
    sides = np.minimum(box[1], highs) - np.maximum(box[0], lows)
    return float(sides.clip(min=0).prod(axis=1).sum())

"""Axes whose labels fit, and whose numbers are written in the reader's language."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, Locator, MaxNLocator
from matplotlib.transforms import Affine2D, Transform

from linloss._base.errors import type_error
from linloss._base.types import Floats
from linloss._render.wording import Wording
from linloss.plot._colours import LIGHT, colour_frame, frame_is_readable, new_figure, palette_around
from linloss.plot._text import literal, text_width, wrapped

_FONT_SIZE = 10
TICK_GAP = 12  # In points, between two labels.
_LINE_HEIGHT = 12  # In points.
_FLOAT_DIGITS = 15


def prepare_axes(ax: Axes | None, wording: Wording, x_label: str, y_label: str) -> Axes:
    if ax is None:
        figure = new_figure(pyplot.figure, figsize=(6.4, 4.6), layout="constrained")
        ax = figure.add_subplot(facecolor=LIGHT.paper)
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(False)
        colour_frame(ax, LIGHT)
    elif not isinstance(ax, Axes):
        raise type_error("ax must be one Matplotlib Axes, got {got}", got=type(ax).__name__)
    elif not frame_is_readable(ax):
        colour_frame(ax, palette_around(ax))
    for axis, text in ((ax.xaxis, x_label), (ax.yaxis, y_label)):
        lines = wrapped(text, float(axis.label.get_fontsize()), _room(ax))
        axis.set_label_text("\n".join(lines), **literal())
        axis.set_major_formatter(_TickFormatter(wording))
    ax.xaxis.set_major_locator(_SpacedLocator(ax, wording))
    ax.locator_params("y", nbins=6)
    return ax


def set_title(ax: Axes, *texts: str) -> None:
    lines = [line for text in texts for line in wrapped(text, _FONT_SIZE, _room(ax))]
    ax.set_title("\n".join(lines), fontsize=_FONT_SIZE, color=palette_around(ax).ink, **literal())


def add_colour_bar(ax: Axes, shades: ScalarMappable, text: str, **options: Any) -> Colorbar:
    bar = ax.figure.colorbar(shades, ax=ax, **options)
    bar.set_label(text, **literal())
    colour_frame(bar.ax, palette_around(ax))
    return bar


def figure_of(ax: Axes) -> Figure:
    # A subfigure's own `figure` is the whole figure, and a whole figure's is itself.
    figure: Figure = ax.figure.figure
    return figure


def settle(ax: Axes) -> None:
    """Give the axes their final limits and size, so that lengths on the page can be measured."""
    ax.autoscale_view()
    figure = figure_of(ax)
    if engine := figure.get_layout_engine():
        engine.execute(figure)


def pixels_to_points(ax: Axes) -> Transform:
    return Affine2D().scale(72 / figure_of(ax).dpi)


def size_of(ax: Axes) -> Floats:
    return pixels_to_points(ax).transform(ax.bbox.size)


def make_room(ax: Axes, *, left: float = 0, bottom: float = 0, top: float = 0) -> None:
    """Take room for labels from axes whose figure has no layout engine to find it."""
    if figure_of(ax).get_layout_engine() is None:
        (width, height), box = size_of(ax), ax.get_position()
        left, bottom, top = np.clip(
            [left / width, bottom / height, top / height], 0, [0.7, 0.3, 0.4]
        )
        smaller = box.shrunk(1 - left, 1 - bottom - top)
        ax.set_position(smaller.translated(left * box.width, bottom * box.height))
        ax.set_in_layout(True)


def make_room_for_labels(ax: Axes) -> None:
    """Allow for the lines beyond the first in the title and in the labels of both axes."""
    texts = ax.get_ylabel(), ax.get_xlabel(), ax.get_title()
    left, bottom, top = (_LINE_HEIGHT * text.count("\n") for text in texts)
    make_room(ax, left=left, bottom=bottom, top=top)


def tick_labels(ticks: Sequence[float], wording: Wording) -> list[str]:
    """Write ticks in full, without the noise that floats leave far below their step."""
    step = min(np.abs(np.diff(ticks)), default=0)
    if not 0 < step < math.inf:
        return [wording.number(tick) for tick in ticks]
    decimals = 3 - math.floor(math.log10(step))
    return [wording.number(round(float(tick), decimals), _FLOAT_DIGITS) for tick in ticks]


def spaced_ticks(
    low: float, high: float, length: float, size: float, most: int, wording: Wording, *, whole: bool
) -> list[float]:
    """Choose round ticks that cover a range, and whose labels fit in a length in points.

    The length is that of the `whole` graduation, or else that of the range alone.
    """
    for intervals in range(most, 0, -1):
        locator = MaxNLocator(intervals, steps=[1, 2, 5, 10])
        ticks = [float(tick) for tick in locator.tick_values(low, high)]
        widest = max(text_width(text, size) for text in tick_labels(ticks, wording))
        steps = len(ticks) - 1 if whole else abs(high - low) / (ticks[1] - ticks[0])
        if (widest + TICK_GAP) * steps <= length:
            break
    return ticks


def _room(ax: Axes) -> float:
    """Give the width for a label, in points. The axes may yet be made square."""
    return 0.95 * float(size_of(ax).min())


class _TickFormatter(Formatter):
    """Numbers as the results write them, with no offset or power of ten set aside."""

    def __init__(self, wording: Wording) -> None:
        self.wording = wording

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.wording.number(x)

    def format_ticks(self, values: list[float]) -> list[str]:
        return tick_labels(values, self.wording)


class _SpacedLocator(Locator):
    """Horizontal ticks that get fewer as their labels get wider."""

    def __init__(self, ax: Axes, wording: Wording) -> None:
        self.ax, self.wording = ax, wording

    def __call__(self) -> Sequence[float]:
        return self.tick_values(*self.ax.get_xlim())

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        length, _ = size_of(self.ax)
        size = float(self.ax.xaxis.get_major_ticks(1)[0].label1.get_fontsize())
        return spaced_ticks(vmin, vmax, length, size, 8, self.wording, whole=False)

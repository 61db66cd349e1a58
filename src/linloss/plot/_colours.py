"""Colours that can be read on our own paper, and on the background of a user's axes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle


class Palette(NamedTuple):
    paper: str
    ink: str
    grey: str
    blue: str
    brick: str
    path: str


LIGHT = Palette("#ffffff", "#22262b", "#666e77", "#2f6690", "#b5402a", "#7a2f8f")
DARK = Palette("#16191d", "#f2f4f6", "#aab2bb", "#7db7e6", "#ff927a", "#e9b3ff")

_MID_TONE = 0.2  # At this luminance, dark ink and light ink have about the same contrast.


def new_figure(make: Callable[..., Figure], **options: Any) -> Figure:
    """Make a figure that stays on opaque paper, whatever the style and however it is saved."""
    figure = make(facecolor=LIGHT.paper, **options)
    # `savefig` may replace the face colour, but leaves this sheet alone. It overhangs the figure
    # to cover the padding that a notebook adds.
    sheet = Rectangle((-1, -1), 3, 3, fc=LIGHT.paper, ec="none", zorder=-100, in_layout=False)
    sheet.set_transform(figure.transFigure)
    figure.add_artist(sheet)
    return figure


def palette_inside(ax: Axes) -> Palette:
    face = ax.get_facecolor()
    return _palette_on(face) if ax.axison and _opaque(face) else palette_around(ax)


def palette_around(ax: Axes) -> Palette:
    for figure in (ax.figure, ax.figure.figure):
        if _opaque(face := figure.get_facecolor()):
            return _palette_on(face)
    # The page behind a transparent figure is unknown, but the user's text colour suits it.
    return DARK if _palette_on(rcParams["text.color"]) is LIGHT else LIGHT


def colour_frame(ax: Axes, palette: Palette) -> None:
    """Colour the spines, the ticks and the labels of the axes."""
    ax.tick_params(which="both", colors=palette.ink)
    for spine in ax.spines.values():
        spine.set_edgecolor(palette.ink)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set_color(palette.ink)


def frame_is_readable(ax: Axes) -> bool:
    """Say whether the labels are dark on a light figure, or light on a dark one."""
    labels = [ax.xaxis.label, ax.yaxis.label, *ax.get_xticklabels(), *ax.get_yticklabels()]
    return all(_palette_on(label.get_color()) is not palette_around(ax) for label in labels)


def _opaque(colour: Any) -> bool:
    return to_rgba(colour)[3] >= 0.5


def _palette_on(background: Any) -> Palette:
    luminance = np.power(to_rgba(background)[:3], 2.2) @ [0.2126, 0.7152, 0.0722]
    return LIGHT if luminance > _MID_TONE else DARK

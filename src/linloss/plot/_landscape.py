"""𝓛 as a function of one or two parameters, drawn from a Summary."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from linloss._base.errors import value_error
from linloss._base.language import language
from linloss._base.types import Floats
from linloss._core.config import config_context
from linloss._render.wording import Wording
from linloss._results.summary import Summary
from linloss.plot._axes import add_colour_bar, figure_of, prepare_axes, set_title, settle
from linloss.plot._colours import LIGHT, palette_inside
from linloss.plot._descent import Descent
from linloss.plot._names import FONT_SIZE, Name, write_names
from linloss.plot._slice import INTERCEPT, Slice
from linloss.plot._text import Run, named_theta

_LEVELS = 9
_MOST_NAMED = 12  # The names of more candidates would hide the figure.
_NAME_ROOM = 90  # In points.


def loss_curve(
    summary: Summary,
    theta: Any,
    parameter: str | int = INTERCEPT,
    candidates: Mapping[Any, Any] | None = None,
    *,
    lang: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Plot 𝓛 along one parameter, the others held at θ, and mark the minimum.

    Args:
        summary: The data, from `summarize`.
        theta: A `Theta` or a pair (w, b).
        parameter: "b", the name of a feature, or the position of a weight, from 0.
        candidates: The θ to mark, by name; by default, `theta`. One that also differs in
            another parameter lies off the curve, and is drawn hollow.
        lang: "en" or "fr"; by default, the language in force.
        ax: Where to draw; by default, in a new figure.
    """
    wording = Wording(language(lang))
    with config_context(lang=lang):
        cut = Slice(summary, theta, [parameter], candidates)
        (values,), loss = cut.sample()
        ax = prepare_axes(ax, wording, cut.labels[0], wording.say("mean loss 𝓛"))
    ax.plot(values, loss, color=palette_inside(ax).blue)
    ax.margins(y=0.15)
    places = np.column_stack([cut.marks[:, cut.positions], cut.mark_losses])
    names = _mark(ax, cut, places, np.array([cut.minimum[0], cut.least_loss]), wording)
    settle(ax)
    write_names(ax, names, places)
    return figure_of(ax)


def loss_contours(
    summary: Summary,
    theta: Any,
    parameters: Sequence[str | int] = (0, INTERCEPT),
    candidates: Mapping[Any, Any] | None = None,
    *,
    path: Sequence[Any] | None = None,
    lang: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Plot the contours of 𝓛 over two parameters, the others held at θ, and mark the minimum.

    The arguments are those of `loss_curve`, with the two `parameters` for the horizontal and the
    vertical axis.

    Args:
        path: The θ of a descent, in order, each a `Theta` or a pair (w, b). They are joined by a
            line with arrows, which the view holds. If the descent diverges, the view holds its
            first steps. A step that also differs from `theta` in another parameter is hollow.
    """
    wording = Wording(language(lang))
    with config_context(lang=lang):
        if isinstance(parameters, str) or not isinstance(parameters, Sized) or len(parameters) != 2:
            raise value_error(
                "parameters must be a pair, such as (0, 'b'), got {got!r}", got=parameters
            )
        cut = Slice(summary, theta, parameters, candidates)
        descent = None if path is None else Descent(cut, path)
        (across, up), loss = cut.sample(descent.held if descent else None)
        ax = prepare_axes(ax, wording, cut.labels[0], cut.labels[1])
    _shade(ax, across, up, loss, cut.least_loss, wording)
    places = cut.marks[:, cut.positions]
    names = _mark(ax, cut, places, cut.minimum, wording)
    if descent:
        set_title(ax, *descent.caption(wording))
        ax.set(xlim=(across.min(), across.max()), ylim=(up.min(), up.max()))
    settle(ax)
    if descent:
        if not candidates and np.array_equal(descent.start, cut.theta):
            del names[0]  # The start of the path names this dot already.
        names += descent.draw(ax, wording)
    write_names(ax, names, places)
    return figure_of(ax)


def _shade(
    ax: Axes, across: Floats, up: Floats, loss: Floats, least: float, wording: Wording
) -> None:
    # Rises that double show the floor of a narrow valley as well as its walls.
    rises = (loss.max() - least) * 2.0 ** np.arange(-_LEVELS, 0)
    if not rises[0] > 1e-12 * least:  # Neither parameter acts on 𝓛.
        return
    decimals = 1 - np.floor(np.log10(rises)).astype(int)
    levels = list(map(round, (least + rises).tolist(), decimals.tolist()))
    palette = palette_inside(ax)
    floor = "#6baed6" if palette is LIGHT else "#2b5a80"
    shades = np.linspace(to_rgba(floor), to_rgba(palette.paper), _LEVELS + 1)
    # Matplotlib fails on levels near either end of the float range.
    heights, steps = loss / loss.max(), np.divide(levels, loss.max()).tolist()
    bands = ax.contourf(across, up, heights, steps, colors=shades, extend="both")
    ax.contour(across, up, heights, steps, colors=palette.blue, linewidths=0.4)
    bar = add_colour_bar(ax, bands, wording.say("mean loss 𝓛"))
    bar.set_ticks(steps, labels=[wording.number(level, 12) for level in levels])


def _mark(ax: Axes, cut: Slice, places: Floats, minimum: Floats, wording: Wording) -> list[Name]:
    """Mark the candidates with dots and the minimum with a ring, and give their names."""
    palette = palette_inside(ax)
    faces = [palette.ink if on_slice else palette.paper for on_slice in cut.on_slice]
    ax.scatter(places[:, 0], places[:, 1], s=24, c=faces, edgecolors=palette.ink, zorder=4)
    ax.scatter(minimum[0], minimum[1], s=110, facecolors="none", edgecolors=palette.brick, zorder=4)

    names = []
    if len(places) <= _MOST_NAMED:
        for place, name, loss in zip(places, cut.names, cut.mark_losses, strict=True):
            symbol = named_theta(name, FONT_SIZE, _NAME_ROOM)
            names.append(Name(place, [*symbol, Run(f" (𝓛 {wording.relation(loss)})")], palette.ink))
    lowest = wording.say("minimum (𝓛 {value})", value=wording.relation(cut.least_loss))
    return [*names, Name(minimum, [Run(lowest)], palette.brick)]

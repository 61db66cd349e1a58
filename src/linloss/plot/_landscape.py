"""𝓛 as a function of one or two parameters, drawn from a Summary."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linloss._base.language import language
from linloss._base.types import Floats
from linloss._render.wording import Wording
from linloss._results.summary import Summary
from linloss.plot._names import Name, write_names
from linloss.plot._slice import INTERCEPT, Slice
from linloss.plot._style import (
    BLUE,
    BRICK,
    INK,
    figure_of,
    label,
    literal,
    prepare_axes,
)

_LEVELS = 9
_MOST_NAMED = 12  # The names of more candidates would hide the figure.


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
    cut = Slice(summary, theta, [parameter], candidates)
    (values,), loss = cut.sample()
    ax = prepare_axes(ax, wording, cut.labels[0], wording.say("mean loss 𝓛"))
    ax.plot(values, loss, color=BLUE)
    ax.margins(y=0.15)
    places = np.column_stack([cut.marks[:, cut.positions], cut.mark_losses])
    _mark(ax, cut, places, (cut.minimum[0], cut.least_loss), wording)
    return figure_of(ax)


def loss_contours(
    summary: Summary,
    theta: Any,
    parameters: Sequence[str | int] = (0, INTERCEPT),
    candidates: Mapping[Any, Any] | None = None,
    *,
    lang: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Plot the contours of 𝓛 over two parameters, the others held at θ, and mark the minimum.

    The arguments are those of `loss_curve`, with the two `parameters` for the horizontal and the
    vertical axis.
    """
    wording = Wording(language(lang))
    if isinstance(parameters, str | int) or len(parameters) != 2:
        raise ValueError(f"parameters must be a pair, such as (0, 'b'), got {parameters!r}")
    cut = Slice(summary, theta, parameters, candidates)
    (across, up), loss = cut.sample()
    ax = prepare_axes(ax, wording, cut.labels[0], cut.labels[1])

    # Rises that double show the floor of a narrow valley as well as its walls.
    rises = (loss.max() - cut.least_loss) * 2.0 ** np.arange(-_LEVELS, 0)
    if rises[0] > 1e-12 * cut.least_loss:  # Else neither parameter acts on 𝓛.
        decimals = 1 - np.floor(np.log10(rises)).astype(int)
        levels = list(map(round, (cut.least_loss + rises).tolist(), decimals.tolist()))
        shades = colormaps["Blues"](np.linspace(0.5, 0, _LEVELS + 1))
        # Matplotlib fails on levels near either end of the float range.
        heights, steps = loss / loss.max(), np.divide(levels, loss.max()).tolist()
        bands = ax.contourf(across, up, heights, steps, colors=shades, extend="both")
        ax.contour(across, up, heights, steps, colors=BLUE, linewidths=0.4)
        bar = ax.figure.colorbar(bands, ax=ax)
        bar.set_ticks(steps, labels=[wording.number(level, 12) for level in levels])
        bar.set_label(label(wording.say("mean loss 𝓛")), **literal())
    _mark(ax, cut, cut.marks[:, cut.positions], tuple(cut.minimum), wording)
    return figure_of(ax)


def _mark(ax: Axes, cut: Slice, places: Floats, minimum: Sequence[float], wording: Wording) -> None:
    """Mark the candidates with dots and the minimum with a ring, and name them."""
    faces = [INK if on_slice else "white" for on_slice in cut.on_slice]
    ax.scatter(places[:, 0], places[:, 1], s=24, c=faces, edgecolors=INK, zorder=4)
    ax.scatter(minimum[0], minimum[1], s=110, facecolors="none", edgecolors=BRICK, zorder=4)

    lowest = f"minimum (𝓛 {wording.relation(cut.least_loss)})"
    names = [
        Name(place, f"{name} (𝓛 {wording.relation(loss)})", INK)
        for place, name, loss in zip(places, cut.names, cut.mark_losses, strict=True)
        if len(places) <= _MOST_NAMED
    ]
    write_names(ax, [*names, Name(np.array(minimum), lowest, BRICK)])

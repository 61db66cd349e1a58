"""A logarithmic axis that also has a place for 0."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from linloss._base.types import Floats
from linloss._render.wording import Wording
from linloss.plot._axes import TICK_GAP, pixels_to_points, settle
from linloss.plot._text import text_width

# These are shares of the length that the values above 0 take.
_GAP_AFTER_ZERO = 0.18
_MARGIN = 0.06
_LARGEST_EXPONENT = 308


def scale_for_ridges(ax: Axes, ridges: Floats) -> None:
    """Scale the horizontal axis for these sorted values. It is linear below the least above 0."""
    least = ridges[ridges > 0].min() if ridges[-1] else 1.0
    start = math.log10(least)
    decades = math.log10(ridges[-1] or least) - start
    length = decades or 1
    gap = _GAP_AFTER_ZERO * length

    def place_of(ridge: Any) -> Any:
        below = gap * (np.minimum(ridge, least) / least - 1)
        return np.log10(np.maximum(ridge, least)) - start + below

    def ridge_at(place: Any) -> Any:
        above = 10 ** np.minimum(start + np.maximum(place, 0), _LARGEST_EXPONENT)
        return above * (1 + np.minimum(place, 0) / gap)

    ax.set_xscale("function", functions=(place_of, ridge_at))
    first, last = place_of(ridges[[0, -1]])
    ax.set_xlim(ridge_at(first - _MARGIN * length), ridge_at(last + _MARGIN * length))


def label_ridges(ax: Axes, ridges: Floats, wording: Wording) -> None:
    """Label 0, and as many powers of ten as fit; in a narrow range, the values themselves."""
    zero, marks = ridges[ridges == 0].tolist(), ridges[ridges > 0].tolist()
    if marks:
        exponents = range(math.ceil(math.log10(marks[0])), math.floor(math.log10(marks[-1])) + 1)
        marks = [10.0**each for each in exponents] if len(exponents) > 2 else marks
    ax.set_xticks([])
    settle(ax)
    size = float(ax.xaxis.get_major_ticks(1)[0].label1.get_fontsize())
    ticks = zero + marks
    places = (ax.get_xaxis_transform() + pixels_to_points(ax)).transform([(x, 0) for x in ticks])
    widths = np.array([text_width(wording.number(tick), size) + TICK_GAP for tick in ticks])
    for step in range(1, len(ticks) + 1):
        kept = [*range(len(zero)), *range(len(zero) + (step - 1) // 2, len(ticks), step)]
        if (np.diff(places[kept, 0]) >= (widths[kept][1:] + widths[kept][:-1]) / 2).all():
            break
    ax.set_xticks([ticks[i] for i in kept], [wording.number(ticks[i]) for i in kept])
    ax.set_xticks([], minor=True)

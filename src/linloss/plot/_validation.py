"""The held-out 𝓛 against ridge."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linloss._base.errors import type_error
from linloss._base.language import language
from linloss._base.types import Floats
from linloss._core.config import config_context
from linloss._render.wording import Wording
from linloss._results.validation import Validation
from linloss.plot._axes import figure_of, make_room_for_labels, prepare_axes, set_title
from linloss.plot._colours import palette_inside
from linloss.plot._ridge_axis import label_ridges, scale_for_ridges

_ERRORS_IN_VIEW = 8  # A loss this many standard errors above the best is plainly worse.
_MARGIN = 0.07  # Of the range of the losses in view.
_MOST_DOTS = 40


def validation_curve(
    validation: Validation,
    *,
    unit: str | None = None,
    lang: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw the held-out 𝓛 at each ridge value, ± one standard error, with a ring on the best.

    The axis of ridge is logarithmic, with 0 set apart on its left. A loss far above the best is a
    triangle on the top edge, so that it does not flatten the others.

    Args:
        validation: What `cross_validate` gives.
        unit: The unit of y, for the axis label.
        lang: "en" or "fr"; by default, the language in force.
        ax: Where to draw; by default, in a new figure.
    """
    wording = Wording(language(lang))
    with config_context(lang=lang):
        if not isinstance(validation, Validation):
            raise type_error(
                "validation must be what cross_validate gives, got {got}",
                got=type(validation).__name__,
            )
        y_label = wording.say("held-out 𝓛") + (f", ({unit})²" if unit else "")
        ax = prepare_axes(ax, wording, "ridge", y_label)
    by_ridge = validation.mean_loss_by_ridge
    points = np.array([list(by_ridge), list(by_ridge.values()), validation._standard_errors])
    ridges, losses, errors = points[:, points[0].argsort()]
    low, high = _range_in_view(losses, errors)
    scale_for_ridges(ax, ridges)
    ax.set_ylim(low, high)
    _draw_curve(ax, ridges, losses, errors, high)
    best, brick = (validation.ridge, validation.mean_loss), palette_inside(ax).brick
    ax.scatter(*best, 150, "none", edgecolors=brick, linewidths=1.8, zorder=4, clip_on=False)
    set_title(ax, *_titles(validation, wording, is_cut=bool(losses.max() > high)))
    make_room_for_labels(ax)
    label_ridges(ax, ridges, wording)
    return figure_of(ax)


def _range_in_view(losses: Floats, errors: Floats) -> tuple[float, float]:
    """Cover the losses that rival the best one, and its two runners-up unless they double it."""
    errors, best = np.nan_to_num(errors), losses.min()
    runners_up = min(np.sort(losses)[:3].max() - best, best)
    reach = max(_ERRORS_IN_VIEW * errors[losses.argmin()], runners_up) or losses.max() - best
    # Differences in the last digits of 𝓛 are only rounding.
    reach = max(reach, 1e-9 * best)
    low = (losses - errors)[losses <= best + reach].min()
    high = min((losses + errors).max(), best + reach)
    margin = _MARGIN * (high - low if high - low > 1e-10 * best else best or 1)
    return max(low - margin, 0), high + margin


def _draw_curve(ax: Axes, ridges: Floats, losses: Floats, errors: Floats, top: float) -> None:
    blue, in_view = palette_inside(ax).blue, losses <= top
    # The renderer cannot draw to a point that is too far off the page.
    heights = np.minimum(losses, top + 1000 * (top - ax.get_ylim()[0]))
    ax.plot(ridges[ridges > 0], heights[ridges > 0], "-", color=blue, linewidth=1.6)
    if ridges[0] == 0:
        # The dots say that this step is not to scale.
        ax.plot(ridges[:2], heights[:2], ":", color=blue, linewidth=1.6)
    ends = (losses - errors)[in_view], (losses + errors)[in_view]
    ax.vlines(ridges[in_view], *ends, color=blue, linewidth=1.4, alpha=0.5)
    size = 24 if len(ridges) <= _MOST_DOTS else 6
    for chosen, marker in ((in_view, "o"), (~in_view, "^")):
        places = ridges[chosen], np.minimum(losses[chosen], top)
        ax.scatter(*places, size, blue, marker=marker, zorder=3, clip_on=False)


def _titles(validation: Validation, wording: Wording, *, is_cut: bool) -> list[str]:
    best = wording.say(
        "Best ridge: {ridge}, with 𝓛 {value}",
        ridge=wording.number(validation.ridge),
        value=wording.relation(validation.mean_loss),
    )
    keys = [wording.say("bars: ± one standard error")] * bool(validation.standard_error > 0)
    keys += [wording.say("▲ off the scale")] * is_cut
    return [best, "    ".join(keys)] if keys else [best]

"""The hand calculation as a picture: a ruler per example, and each loss as a square."""

from collections.abc import Callable, Sequence

from matplotlib import pyplot
from matplotlib.figure import Figure

from linloss._base.errors import value_error
from linloss._base.language import language
from linloss._base.types import DataLike, Missing, ParameterLike
from linloss._core.config import config_context
from linloss._render.arithmetic import WorkedExample
from linloss._render.wording import Wording
from linloss._results.explanation import Explanation
from linloss._verbs.explain import explain
from linloss.plot._colours import LIGHT
from linloss.plot._ruler import Ruler
from linloss.plot._sheet import LARGE, LINE, MARGIN, WIDTH, Sheet
from linloss.plot._squares import draw_squares, full_miss, write_mean
from linloss.plot._text import Run, named_theta

_NAME_ROOM = 430  # In points.


def rulers(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    name: str | None = None,
    unit: str | None = None,
    largest_miss: float | None = None,
    missing: Missing = "raise",
    lang: str | None = None,
) -> Figure:
    """Draw the hand calculation of 𝓛 for up to ten examples.

    On each ruler the terms of ŷ lie end to end; negative terms run back, on a second bar. A
    dashed line marks y. Each miss then becomes the side of a square whose area is the loss.

    Args:
        X, y, w, b, missing: As for `mean_loss`, with one θ.
        name: What goes under θ, such as "A".
        unit: The unit of y.
        largest_miss: The |ŷ − y| that gets a full-size square; by default, the largest here.
            Give several calls the same one to compare their squares. A miss up to five times
            as large is drawn to the same scale, and a larger one is refused.
        lang: "en" or "fr"; by default, the language in force.
    """
    with config_context(lang=lang):
        explanation = explain(X, y, w, b, name=name, unit=unit, missing=missing)
        (figure,) = _draw([explanation], largest_miss, pyplot.figure)
    return figure


def draw_rulers(explanations: Sequence[Explanation], lang: str) -> list[Figure]:
    """Draw one figure per θ, with one range for all the rulers and one scale for all the squares.

    pyplot does not know these figures, so a notebook does not show them, and none needs closing.
    """
    with config_context(lang=lang):
        return _draw(explanations, None, Figure)


def _draw(
    explanations: Sequence[Explanation], largest_miss: float | None, new: Callable[..., Figure]
) -> list[Figure]:
    wording = Wording(language())
    for each in explanations:
        if len(each.examples) < each.n:
            raise value_error(
                "X must have at most 10 rows to get a ruler each, got {n}; "
                "pass a few of them, or use plot.predicted_vs_observed",
                n=wording.count(each.n),
            )
    worked = [
        [WorkedExample(example, each.w, each.b, wording) for example in each.examples]
        for each in explanations
    ]
    if not worked:
        return []
    examples = [example for each in worked for example in each]
    full, ruler = full_miss(examples, largest_miss), Ruler(examples, wording)

    figures = []
    for explanation, own in zip(explanations, worked, strict=True):
        sheet, top = Sheet(new), MARGIN
        if explanation.name:
            theta, *name = named_theta(explanation.name, LARGE, _NAME_ROOM)
            title = wording.say("The estimates of {theta}", theta=theta.text)
            sheet.runs(MARGIN, top, [Run(title), *name], LARGE)
            top += 1.8 * LINE
        for example in own:
            top = ruler.draw(sheet, top, example, explanation.unit)
        sheet.line([MARGIN, WIDTH - MARGIN], [top, top], LIGHT.grey, 0.5)
        squares = draw_squares(sheet, top + LINE, own, full, wording)
        figures.append(sheet.cut(write_mean(sheet, squares, own, explanation, wording) + MARGIN))
    return figures

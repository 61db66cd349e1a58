"""The hand calculation as a picture: a ruler per example, and each loss as a square."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from linloss._base.errors import type_error, value_error
from linloss._base.language import language
from linloss._base.types import DataLike, Missing, ParameterLike
from linloss._core.config import config_context
from linloss._render.arithmetic import ELLIPSIS, WorkedExample, mean_equation
from linloss._render.symbols import of_row
from linloss._render.wording import Wording
from linloss._results.explanation import Explanation
from linloss._verbs.explain import explain
from linloss.plot._style import BRICK, GREY, INK, label, literal, text_width

# Lengths are in inches, measured from the top left corner.
_WIDTH = 9.0
_MARGIN = 0.25
_BAR = 0.3
_LINE = 0.24
_PADDING = 0.06
_LARGEST_SQUARE = 1.2
_MOST_OVERSIZE = 5  # A square this many times the full size still fits on the page.

_SMALL, _NORMAL = 9, 11  # Font sizes, in points.
_EQUATION_WIDTH = 84  # In characters.
_TERM_COLOURS = (
    "#a9cbe8",
    "#b9dcb0",
    "#d5c3e6",
    "#a8dcd9",
    "#f3c6d6",
    "#d9d9a0",
    "#bfc6f0",
    "#dcc7b0",
)
_INTERCEPT_COLOUR = "#f4d9a0"
_ELIDED_COLOUR = "#dcdfe3"


class _Term(NamedTuple):
    text: str
    value: float
    colour: str


def rulers(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike,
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
    full_miss = _full_miss(examples, largest_miss)
    return [
        _Drawing(explanation, own, examples, full_miss, wording, _Sheet(new)).draw()
        for explanation, own in zip(explanations, worked, strict=True)
    ]


def _full_miss(examples: list[WorkedExample], largest_miss: object) -> float:
    """Give the miss that gets a full-size square."""
    worst = max(examples, key=lambda example: abs(example.error.written))
    miss = abs(float(worst.error.written))
    if largest_miss is None:
        return miss or 1.0
    if isinstance(largest_miss, bool) or not isinstance(largest_miss, Real):
        raise type_error("largest_miss must be a number, got {got!r:.40}", got=largest_miss)
    given = float(largest_miss)
    if not 0 < given < math.inf:
        raise value_error("largest_miss must be finite and above 0, got {got}", got=given)
    if miss > _MOST_OVERSIZE * given:
        raise value_error(
            "example {number} misses by {miss}, and its square would not fit on the page with "
            "largest_miss={given}; pass largest_miss={needed} to each figure",
            number=worst.row + 1,
            miss=worst.miss,
            given=largest_miss,
            needed=miss,
        )
    return given


class _Sheet:
    """A figure that is drawn from the top down, in inches, and then cut to length."""

    def __init__(self, new: Callable[..., Figure]) -> None:
        self.figure = new(layout="none", facecolor="white")
        self.ax = self.figure.add_axes((0, 0, 1, 1))
        self.ax.set_axis_off()

    def text(self, x: float, y: float, text: str, size: int = _SMALL, **style: Any) -> None:
        defaults: dict[str, Any] = {"color": INK, "ha": "center", "va": "center_baseline"}
        self.ax.text(x, y, label(text), fontsize=size, **(defaults | literal() | style))

    def line(self, x: list[float], y: list[float], colour: str, width: float, **style: Any) -> None:
        self.ax.plot(x, y, color=colour, linewidth=width, solid_capstyle="butt", **style)

    def box(self, x: float, y: float, width: float, height: float, fill: str, edge: str) -> None:
        self.ax.add_patch(Rectangle((x, y), width, height, fc=fill, ec=edge, linewidth=0.6))

    def cut(self, height: float) -> Figure:
        self.figure.set_size_inches(_WIDTH, height)
        self.ax.set(xlim=(0, _WIDTH), ylim=(height, 0))
        return self.figure


class _Drawing:
    def __init__(
        self,
        explanation: Explanation,
        examples: list[WorkedExample],
        everyone: list[WorkedExample],
        full_miss: float,
        wording: Wording,
        sheet: _Sheet,
    ) -> None:
        self.explanation, self.examples, self.full_miss = explanation, examples, full_miss
        self.wording, self.sheet = wording, sheet

        reach = [0.0]
        for example in everyone:
            reach.append(float(example.y.true))
            reach += accumulate(sum(term.value for term in bar) for bar in _bars(example))
        locator = MaxNLocator(10 if max(map(abs, reach)) < 1e5 else 7, steps=[1, 2, 5, 10])
        self.ticks = np.asarray(locator.tick_values(min(reach), max(reach) if any(reach) else 1))
        # Either end may have to hold the label of ŷ or of y.
        widest = max(_width(text) for example in everyone for text in _end_labels(example))
        self.inset = _MARGIN + widest + _PADDING

    def draw(self) -> Figure:
        top = _MARGIN
        for example in self.examples:
            top = self._example(example, top)
        self.sheet.line([_MARGIN, _WIDTH - _MARGIN], [top, top], GREY, 0.5)
        return self.sheet.cut(self._squares(top + _LINE) + _MARGIN)

    def _at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return float(self.inset + share * (_WIDTH - 2 * self.inset))

    def _example(self, example: WorkedExample, top: float) -> float:
        sheet = self.sheet
        title = self.wording.say("Example {number}", number=example.row + 1)
        sheet.text(_MARGIN, top, title, _NORMAL, ha="left", weight="bold")
        miss_level = top + 1.6 * _LINE
        at_y_hat, at_y = self._at(float(example.y_hat.true)), self._at(float(example.y.true))
        level, start = miss_level + 0.6 * _LINE, 0.0
        for i, bar in enumerate(_bars(example)):
            above = level
            level = self._bar(bar, start, level + i * _PADDING, [at_y_hat, at_y])
            if i:  # Tie the start of the way back to the end of the way out.
                sheet.line([self._at(start)] * 2, [above, level], INK, 0.6)
            start += sum(term.value for term in bar)
        level += _PADDING
        self._ruler(level)

        sheet.line([at_y_hat] * 2, [miss_level - _PADDING, level], INK, 1)
        sheet.line([at_y] * 2, [miss_level - _PADDING, level], BRICK, 1.3, linestyle=(0, (3, 2)))
        sheet.line([at_y_hat, at_y], [miss_level] * 2, BRICK, 3)
        middle = (at_y_hat + at_y) / 2
        sheet.text(middle, miss_level - 0.7 * _LINE, example.miss, color=BRICK, weight="bold")
        ends = zip((at_y_hat, at_y), _end_labels(example), (INK, BRICK), strict=True)
        left, right = sorted(ends, key=lambda end: end[0])
        sheet.text(left[0] - _PADDING, miss_level, left[1], color=left[2], ha="right")
        sheet.text(right[0] + _PADDING, miss_level, right[1], color=right[2], ha="left")
        return level + 2.2 * _LINE

    def _bar(self, terms: list[_Term], start: float, top: float, lines: list[float]) -> float:
        """Draw abutting segments; a label that finds no room between `lines` goes above."""
        edges = [self._at(end) for end in accumulate((t.value for t in terms), initial=start)]
        inside, above = [], []
        for term, ends in zip(terms, pairwise(edges), strict=True):
            cuts = sorted([*ends, *(line for line in lines if min(ends) < line < max(ends))])
            left, right = max(pairwise(cuts), key=lambda part: part[1] - part[0])
            if _width(term.text) + _PADDING / 2 <= right - left:
                inside.append(((left + right) / 2, term))
            else:
                above.append(((left + right) / 2, term))
        if above:
            top += 1.4 * _LINE
        for term, (begin, end) in zip(terms, pairwise(edges), strict=True):
            self.sheet.box(begin, top, end - begin, _BAR, term.colour, INK)
        for middle, term in inside:
            self.sheet.text(middle, top + _BAR / 2, term.text)

        above.sort()
        places = _spread([middle for middle, _ in above], [_width(term.text) for _, term in above])
        for (middle, term), place in zip(above, places, strict=True):
            self.sheet.line([middle, place], [top, top - 0.6 * _LINE], GREY, 0.6)
            backing = {"fc": term.colour, "ec": "none", "pad": 1.5}
            self.sheet.text(place, top - 0.95 * _LINE, term.text, bbox=backing)
        return top + _BAR

    def _ruler(self, level: float) -> None:
        low, high = self._at(self.ticks[0]), self._at(self.ticks[-1])
        self.sheet.line([low, high], [level] * 2, INK, 0.8)
        marks = np.linspace(low, high, 2 * len(self.ticks) - 1)
        lengths = np.resize([_PADDING, _PADDING / 2], len(marks))
        self.sheet.ax.vlines(marks, level, level + lengths, color=INK, linewidth=0.6)
        below = level + 0.7 * _LINE
        for tick in self.ticks:
            self.sheet.text(self._at(tick), below, self.wording.number(tick), color=GREY)
        if unit := self.explanation.unit:
            after = high + _width(self.wording.number(self.ticks[-1])) / 2 + 2 * _PADDING
            self.sheet.text(after, below, unit, color=GREY, ha="left")

    def _squares(self, top: float) -> float:
        sheet, examples = self.sheet, self.examples
        sheet.text(
            _MARGIN,
            top + _PADDING,
            self.wording.say("Each loss ℓ is the area of a square"),
            _NORMAL,
            ha="left",
            weight="bold",
        )
        misses = [abs(float(example.error.written)) for example in examples]
        scale = _LARGEST_SQUARE / self.full_miss
        height = max(misses) * scale
        left = _MARGIN
        base = top + 2 * _LINE + height
        for example, miss in zip(examples, misses, strict=True):
            side = miss * scale
            area = f"{of_row('ℓ', example.row)} {example.loss.stated()}"
            room = max(side, _width(area))
            if left + room > _WIDTH - _MARGIN:
                left, base = _MARGIN, base + 2.5 * _LINE + height
            middle = left + room / 2
            sheet.box(middle - side / 2, base - side, side, side, BRICK, BRICK)
            if side < _PADDING / 3:
                sheet.line([middle], [base], BRICK, 0, marker=".", markersize=3)
            sheet.text(middle, base - side - _LINE / 2, example.miss, color=BRICK)
            sheet.text(middle, base + 0.7 * _LINE, area)
            left += room + _LINE
        return self._mean(left + _LINE, base - height / 2, base + _LINE)

    def _mean(self, left: float, level: float, bottom: float) -> float:
        """Write 𝓛 to the right of the squares if it fits there, else under them."""
        equation = mean_equation(
            self.examples, self.explanation.n, self.explanation.mean_loss, self.wording
        )
        whole = " ".join([equation.symbol, *equation.steps])
        if left + _width(whole, _NORMAL) <= _WIDTH - _MARGIN:
            self.sheet.text(left, level, whole, _NORMAL, ha="left")
            return bottom
        bottom += _LINE / 2
        self.sheet.text(_MARGIN, bottom + _LINE, equation.symbol, _NORMAL, ha="left")
        for line in equation.lines(_EQUATION_WIDTH):
            bottom += _LINE
            self.sheet.text(_MARGIN + 0.2, bottom, line, _NORMAL, ha="left")
        return bottom


def _bars(example: WorkedExample) -> list[list[_Term]]:
    """Split the terms of ŷ into those that advance and those that run back."""
    products = example.multiplications()
    terms = [
        _Term(product.text, float(product.true), colour)
        for product, colour in zip(products, _TERM_COLOURS, strict=False)
    ]
    if len(terms) < example.d:
        terms.insert(-1, _Term(ELLIPSIS, float(example.elided), _ELIDED_COLOUR))
    terms.append(_Term(f"b {example.b.stated()}", float(example.b.true), _INTERCEPT_COLOUR))
    if all(term.value >= 0 for term in terms):
        return [terms]
    out = [term for term in terms if term.value > 0]
    back = [term._replace(text=f"← {term.text}") for term in terms if term.value < 0]
    back += [term for term in terms if term.value == 0]
    return [out, back] if out else [back]


def _end_labels(example: WorkedExample) -> tuple[str, str]:
    return f"ŷ {example.y_hat.stated()}", f"y {example.y.stated()}"


def _width(text: str, size: int = _SMALL) -> float:
    return text_width(text, size) / 72


def _spread(wanted: list[float], widths: list[float]) -> list[float]:
    """Move labels, given from left to right, just enough to clear each other and the margins."""
    shares = np.array(widths) + 2 * _PADDING
    packed = np.cumsum(shares) - shares / 2
    # Pushing rightwards and pushing leftwards both clear the labels, and so does their mean.
    shifts = np.array(wanted) - packed
    shifts = (np.maximum.accumulate(shifts) + np.minimum.accumulate(shifts[::-1])[::-1]) / 2
    places: list[float] = (packed + np.clip(shifts, 0, _WIDTH - shares.sum())).tolist()
    return places

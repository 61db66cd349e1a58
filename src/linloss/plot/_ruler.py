"""One example on a graduated ruler: the terms of ŷ end to end, y, and the miss between them."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from linloss._render.arithmetic import ELLIPSIS, WorkedExample
from linloss._render.wording import Wording
from linloss.plot._axes import spaced_ticks, tick_labels
from linloss.plot._colours import LIGHT
from linloss.plot._sheet import (
    LINE,
    MARGIN,
    NORMAL,
    PADDING,
    SMALL,
    WIDTH,
    Sheet,
    arrange,
    width_of,
)
from linloss.plot._text import wrapped

_BAR = 0.3  # In inches.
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


class Ruler:
    """A graduation that is long enough for each of some examples."""

    def __init__(self, examples: list[WorkedExample], wording: Wording) -> None:
        self.wording = wording
        reach = [0.0]
        for example in examples:
            reach.append(float(example.y.true))
            reach += accumulate(sum(term.value for term in bar) for bar in _bars(example))
        # Either end may have to hold the label of ŷ or of y.
        widest = max(width_of(text) for example in examples for text in _end_labels(example))
        self.inset = MARGIN + widest + PADDING
        low, high = min(reach), max(reach) if any(reach) else 1
        length = 72 * (WIDTH - 2 * self.inset)
        self.ticks = spaced_ticks(low, high, length, SMALL, 10, wording, whole=True)
        self.labels = tick_labels(self.ticks, wording)
        self.inset = max(self.inset, PADDING + max(map(width_of, self.labels)) / 2)

    def _at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return float(self.inset + share * (WIDTH - 2 * self.inset))

    def draw(self, sheet: Sheet, top: float, example: WorkedExample, unit: str | None) -> float:
        """Draw one example, and give the top of what follows."""
        title = self.wording.say("Example {number}", number=example.row + 1)
        sheet.text(MARGIN, top, title, NORMAL, ha="left", weight="bold")
        miss_level = top + 1.6 * LINE
        at_y_hat, at_y = self._at(float(example.y_hat.true)), self._at(float(example.y.true))
        level, start = miss_level + 0.6 * LINE, 0.0
        for i, bar in enumerate(_bars(example)):
            above = level
            lines = [at_y_hat, at_y, self._at(start)] if i else [at_y_hat, at_y]
            level = self._bar(sheet, bar, start, level + i * PADDING, lines)
            if i:  # Tie the start of the way back to the end of the way out.
                sheet.line([self._at(start)] * 2, [above, level], LIGHT.ink, 0.6)
            start += sum(term.value for term in bar)
        level += PADDING
        bottom = self._graduation(sheet, level, unit)

        sheet.line([at_y_hat] * 2, [miss_level - PADDING, level], LIGHT.ink, 1)
        sheet.line(
            [at_y] * 2, [miss_level - PADDING, level], LIGHT.brick, 1.3, linestyle=(0, (3, 2))
        )
        sheet.line([at_y_hat, at_y], [miss_level] * 2, LIGHT.brick, 3)
        middle = (at_y_hat + at_y) / 2
        sheet.text(middle, miss_level - 0.7 * LINE, example.miss, color=LIGHT.brick, weight="bold")
        ends = zip((at_y_hat, at_y), _end_labels(example), (LIGHT.ink, LIGHT.brick), strict=True)
        left, right = sorted(ends, key=lambda end: end[0])
        sheet.text(left[0] - PADDING, miss_level, left[1], color=left[2], ha="right")
        sheet.text(right[0] + PADDING, miss_level, right[1], color=right[2], ha="left")
        return bottom + 1.5 * LINE

    def _bar(
        self, sheet: Sheet, terms: list[_Term], start: float, top: float, lines: list[float]
    ) -> float:
        """Draw abutting segments; a label that finds no room between `lines` goes above."""
        edges = [self._at(end) for end in accumulate((t.value for t in terms), initial=start)]
        inside, above = [], []
        for term, ends in zip(terms, pairwise(edges), strict=True):
            cuts = sorted([*ends, *(line for line in lines if min(ends) < line < max(ends))])
            left, right = max(pairwise(cuts), key=lambda part: part[1] - part[0])
            if width_of(term.text) + PADDING <= right - left:
                inside.append(((left + right) / 2, term))
            else:
                above.append(((left + right) / 2, term))
        above.sort()
        widths = [width_of(term.text) for _, term in above]
        places = arrange([middle for middle, _ in above], widths, lines)
        if above:
            top += (1.4 + max(row for row, _ in places)) * LINE
        for term, (begin, end) in zip(terms, pairwise(edges), strict=True):
            sheet.box(begin, top, end - begin, _BAR, term.colour, LIGHT.ink)
        for middle, term in inside:
            sheet.text(middle, top + _BAR / 2, term.text)

        for (middle, term), (row, place) in zip(above, places, strict=True):
            if row == 0:  # From higher up, a line would cross other labels; the colour is enough.
                sheet.line([middle, place], [top, top - 0.55 * LINE], LIGHT.grey, 0.6)
            backing = {"fc": term.colour, "ec": "none", "pad": 1.5}
            sheet.text(place, top - (0.95 + row) * LINE, term.text, bbox=backing)
        return top + _BAR

    def _graduation(self, sheet: Sheet, level: float, unit: str | None) -> float:
        """Draw the ticks and the unit, and give the level of the last line of text."""
        low, high = self._at(self.ticks[0]), self._at(self.ticks[-1])
        sheet.line([low, high], [level] * 2, LIGHT.ink, 0.8)
        marks = np.linspace(low, high, 2 * len(self.ticks) - 1)
        lengths = np.resize([PADDING, PADDING / 2], len(marks))
        sheet.ax.vlines(marks, level, level + lengths, color=LIGHT.ink, linewidth=0.6)
        level += 0.7 * LINE
        for tick, text in zip(self.ticks, self.labels, strict=True):
            sheet.text(self._at(tick), level, text, color=LIGHT.grey)
        if not unit:
            return level
        end = high + width_of(self.labels[-1]) / 2
        if end + 2 * PADDING + width_of(unit) <= WIDTH - 2 * PADDING:
            sheet.text(end + 2 * PADDING, level, unit, color=LIGHT.grey, ha="left")
            return level
        for line in wrapped(unit, SMALL, 72 * (high - low)):
            level += 0.8 * LINE
            sheet.text(end, level, line, color=LIGHT.grey, ha="right")
        return level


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

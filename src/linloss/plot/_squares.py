"""Each loss as the area of a square, and their mean."""

import math
from numbers import Real

from linloss._base.errors import type_error, value_error
from linloss._render.arithmetic import WorkedExample, mean_equation
from linloss._render.symbols import of_row
from linloss._render.wording import Wording
from linloss._results.explanation import Explanation
from linloss.plot._colours import LIGHT
from linloss.plot._sheet import LINE, MARGIN, NORMAL, PADDING, WIDTH, Sheet, width_of
from linloss.plot._text import Run, named_theta, runs_width

_FULL_SIDE = 1.2  # In inches.
_MOST_OVERSIZE = 5  # A square this many times the full size still fits on the page.
_EQUATION_WIDTH = 84  # In characters.
_NAME_ROOM = 200  # In points.


def full_miss(examples: list[WorkedExample], largest_miss: object) -> float:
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


def draw_squares(
    sheet: Sheet, top: float, examples: list[WorkedExample], full: float, wording: Wording
) -> tuple[float, float, float]:
    """Draw the squares; give the right end, the middle level and the bottom of their last row."""
    title = wording.say("Each loss ℓ is the area of a square")
    sheet.text(MARGIN, top + PADDING, title, NORMAL, ha="left", weight="bold")
    sides = [abs(float(example.error.written)) / full * _FULL_SIDE for example in examples]
    height = max(sides)
    left, base = MARGIN, top + 2 * LINE + height
    for example, side in zip(examples, sides, strict=True):
        area = f"{of_row('ℓ', example.row)} {example.loss.stated()}"
        room = max(side, width_of(area), width_of(example.miss))
        if left + room > WIDTH - MARGIN:
            left, base = MARGIN, base + 2.5 * LINE + height
        middle = left + room / 2
        # An outline would add red to the area, and most to the smallest.
        sheet.box(middle - side / 2, base - side, side, side, LIGHT.brick, "none")
        if side < PADDING / 3:
            sheet.line([middle], [base], LIGHT.brick, 0, marker=".", markersize=3)
        sheet.text(middle, base - side - LINE / 2, example.miss, color=LIGHT.brick)
        sheet.text(middle, base + 0.7 * LINE, area)
        left += room + LINE
    return left, base - height / 2, base + LINE


def write_mean(
    sheet: Sheet,
    squares: tuple[float, float, float],
    examples: list[WorkedExample],
    explanation: Explanation,
    wording: Wording,
) -> float:
    """Write 𝓛 to the right of the squares if it fits there, else under them; give the bottom."""
    right, level, bottom = squares
    equation = mean_equation(examples, explanation.n, explanation.mean_loss, wording)
    theta, *name = named_theta(explanation.name, NORMAL, _NAME_ROOM)
    symbol = [Run("𝓛"), Run("𝓓", lowered=True), Run(f"({theta.text}"), *name]
    whole = [*symbol, Run(" ".join([")", *equation.steps]))]
    if right + LINE + runs_width(whole, NORMAL) / 72 <= WIDTH - MARGIN:
        sheet.runs(right + LINE, level, whole, NORMAL)
        return bottom
    bottom += 1.5 * LINE
    if MARGIN + runs_width(whole, NORMAL) / 72 <= WIDTH - MARGIN:
        sheet.runs(MARGIN, bottom, whole, NORMAL)
        return bottom
    sheet.runs(MARGIN, bottom, [*symbol, Run(")")], NORMAL)
    for characters in range(_EQUATION_WIDTH, 0, -4):
        lines = equation.lines(characters)
        if max(width_of(line, NORMAL) for line in lines) <= WIDTH - 3 * MARGIN:
            break
    for line in lines:
        bottom += LINE
        sheet.text(2 * MARGIN, bottom, line, NORMAL, ha="left")
    return bottom

"""The steps of a hand calculation.

The numbers are the reference's, rounded for reading. Every step is also evaluated exactly, as
written, so it gets "=" only if a reader who checks it by hand would agree, and "≈" otherwise.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from linloss._render import numbers
from linloss._render.document import Equation
from linloss._render.markup import fraction, mean_loss_of
from linloss._render.numbers import factor
from linloss._render.symbols import of_feature, of_row
from linloss._render.wording import Wording

ELLIPSIS = "⋯"

_MOST_FEATURES = 8
_LEADING_FEATURES = 3  # Of more than _MOST_FEATURES, these and the last are written out.
_NOISE = 1e-14  # The share of a sum's terms that float rounding can leave in place of zero.
_ERROR_DIGITS = 3  # ŷ and y get enough digits for this many of their difference to show.
_FLOAT_DIGITS = 15


class Example(NamedTuple):
    """One row of a hand calculation; `row` counts from 0, skipped rows included."""

    row: int
    x: tuple[float, ...]
    y: float
    sample_weight: float | None
    y_hat: float
    loss: float


class Step(NamedTuple):
    """An expression, its value as written, and the true value that it stands for."""

    text: str
    written: Fraction
    true: Fraction

    @property
    def exact(self) -> bool:
        return self.written == self.true

    def stated(self) -> str:
        return numbers.stated(self.text, self.exact)


def number(
    value: float, wording: Wording, true: Fraction | None = None, digits: int = numbers.DIGITS
) -> Step:
    """Write a float: an input, or else a computed one, with the result of exact arithmetic."""
    if true is None:
        true = as_typed(value)
    elif abs(Fraction(value) - true) <= abs(true) / 10**9:
        # Cancellation may have spoilt the last digits of a result that is short by hand.
        by_hand = float(true)
        value = by_hand if Fraction(numbers.rounded(by_hand, digits)) == true else value
    shown = numbers.rounded(value, digits)
    return Step(numbers.write(shown, wording.decimal_mark), Fraction(shown), true)


def shown_features(d: int) -> list[int]:
    return [*range(d)] if d <= _MOST_FEATURES else [*range(_LEADING_FEATURES), d - 1]


def with_ellipsis(shown: Iterable[str], d: int) -> list[str]:
    """Mark the place of the features that are not written out."""
    items = list(shown)
    if len(items) < d:
        items.insert(_LEADING_FEATURES, ELLIPSIS)
    return items


class WorkedExample:
    """Every number that the calculation shows for one row."""

    def __init__(self, example: Example, w: Sequence[float], b: float, wording: Wording) -> None:
        x, y = example.x, example.y
        self.row, self.d = example.row, len(w)
        self.shown = shown_features(self.d)

        products = [as_typed(w[i]) * as_typed(x[i]) for i in range(self.d)]
        true_y_hat = sum(products, as_typed(b))
        true_error = true_y_hat - as_typed(y)
        self.elided = sum(products) - sum(products[i] for i in self.shown)

        # Terms that cancel, as in 0.1 + 0.2 − 0.3, leave noise where a reader expects 0.
        noise = _NOISE * max(abs(b), abs(y), *(abs(w[i] * x[i]) for i in range(self.d)))
        y_hat, error = (
            0.0 if abs(value) <= noise and value != true else value
            for value, true in ((example.y_hat, true_y_hat), (example.y_hat - y, true_error))
        )
        shared_digits = Decimal(y).adjusted() - Decimal(error).adjusted() if y and error else 0
        digits = min(max(numbers.DIGITS, shared_digits + _ERROR_DIGITS), _FLOAT_DIGITS)

        self.w = [number(w[i], wording, None, digits) for i in self.shown]
        self.x = [number(x[i], wording, None, digits) for i in self.shown]
        self.products = [number(w[i] * x[i], wording, products[i], digits) for i in self.shown]
        self.b = number(b, wording, None, digits)
        self.y = number(y, wording, None, digits)
        self.y_hat = number(y_hat, wording, true_y_hat, digits)
        self.error = number(error, wording, true_error)
        self.miss = self.error.text.lstrip("−")
        # Where the error is short by hand, its square must not inherit the noise of the float.
        loss = float(self.error.written**2) if self.error.exact or not error else example.loss
        self.loss = number(loss, wording, true_error**2)
        self.noise, self.is_free_of_noise = noise, example.y_hat - y == true_error
        given = example.sample_weight
        self.weighted = given is not None
        self.sample_weight = number(1.0 if given is None else given, wording)

    def multiplications(self) -> list[Step]:
        return list(map(times, self.w, self.x))

    def estimate_equation(self, *, short: bool = False) -> Equation:
        """The formula, the numbers put in, the products and their sum; `short` keeps two."""
        symbols = (of_feature("w", i) + of_row(of_feature("x", i), self.row) for i in self.shown)
        true = self.y_hat.true
        formula = Step(" + ".join([*with_ellipsis(symbols, self.d), "b"]), true, true)

        def added(terms: list[Step]) -> Step:
            texts = [*with_ellipsis((term.text for term in terms), self.d), factor(self.b.text)]
            written = sum((term.written for term in terms), self.elided + self.b.written)
            return Step(" + ".join(texts), written, true)

        products = [product._replace(text=factor(product.text)) for product in self.products]
        steps = [formula, added(self.multiplications()), added(products), self.y_hat]
        return equation_of(of_row("ŷ", self.row), steps[1::2] if short else steps)

    def loss_equation(self) -> Equation:
        """The difference, its value and its square."""
        y_hat, y, error, true = self.y_hat, self.y, self.error, self.loss.true
        base = f"({error.text})" if "e" in error.text else factor(error.text)
        steps = [
            Step(f"({y_hat.text} − {factor(y.text)})²", (y_hat.written - y.written) ** 2, true),
            Step(f"{base}²", error.written**2, true),
            self.loss,
        ]
        return equation_of(of_row("ℓ", self.row), steps)


def mean_of(
    term: str,
    terms: list[Step],
    examples: list[WorkedExample],
    n: int,
    wording: Wording,
    multiple: int = 1,
) -> list[Step]:
    """Write a multiple of the mean of a term over the examples: the formula, then its numbers."""
    total, weight = _total_and_weight(terms, examples, n)
    true = multiple * total.true / weight.true
    count = number(float(n), wording)
    formula = f"{fraction(str(multiple), 'N')} Σ {term}"
    if examples[0].weighted:
        formula = f"{fraction(str(multiple), 'Σ s')} Σ s⁽ⁿ⁾{term}"
        count = _rounded_sum(weight, wording) if len(examples) == n else weight._replace(text="Σ s")
    is_bracketed = len(terms) > 1 or len(examples) < n or re.fullmatch(r"\([^()]*\)", total.text)
    bracketed = total.text if is_bracketed else f"({total.text})"
    put_in = Step(
        fraction(str(multiple), count.text) + bracketed,
        multiple * total.written / count.written,
        true,
    )
    return [Step(formula, true, true), put_in]


def full_mean_equation(
    examples: list[WorkedExample],
    n: int,
    mean_loss: float,
    name: str | None,
    wording: Wording,
    *,
    short: bool = False,
) -> Equation:
    """Write 𝓛 as its formula (unless `short`), then the losses, their sum and the result."""
    losses = [each.loss for each in examples]
    steps = mean_of("ℓ⁽ⁿ⁾", losses, examples, n, wording)[short:]
    return _finished_mean(mean_loss_of(name), steps, fraction, examples, n, mean_loss, wording)


def mean_equation(
    examples: list[WorkedExample], n: int, mean_loss: float, wording: Wording
) -> Equation:
    """Write 𝓛 on one level, for a figure: the losses over their number, their sum, the result."""
    total, weight = _total_and_weight([each.loss for each in examples], examples, n)
    text = f"{total.text} / {weight.text if examples[0].weighted else n}"
    step = Step(text, total.written / weight.written, total.true / weight.true)
    return _finished_mean("𝓛", [step], "{} / {}".format, examples, n, mean_loss, wording)


def _finished_mean(
    symbol: str,
    steps: list[Step],
    divided: Callable[[str, str], str],
    examples: list[WorkedExample],
    n: int,
    mean_loss: float,
    wording: Wording,
) -> Equation:
    if len(examples) < n:
        *formula, put_in = steps
        exact = all(each.loss.exact and each.sample_weight.exact for each in examples)
        lines = [*(step.stated() for step in formula), numbers.stated(put_in.text, exact)]
        return Equation(symbol, [*lines, wording.relation(mean_loss)])
    total, weight = _total_and_weight([each.loss for each in examples], examples, n)
    true = total.true / weight.true
    mean_loss = mean_loss if total.written else 0.0  # Without a loss, every error was noise.
    float_weight = sum(float(each.sample_weight.true) for each in examples)
    if math.isfinite(mean_loss * float_weight):
        total, weight = (
            number(mean_loss * float_weight, wording, total.true),
            _rounded_sum(weight, wording),
        )
        steps = [
            *steps,
            Step(divided(total.text, weight.text), total.written / weight.written, true),
        ]
    return equation_of(symbol, [*steps, number(mean_loss, wording, true)])


def _total_and_weight(
    terms: list[Step], examples: list[WorkedExample], n: int
) -> tuple[Step, Step]:
    weights = [each.sample_weight for each in examples]
    if examples[0].weighted:
        terms = list(map(times, weights, terms))
    return _sum(terms, len(examples) == n), _sum(weights, len(examples) == n)


def _rounded_sum(total: Step, wording: Wording) -> Step:
    """Write a sum as one number, unless it is beyond float64."""
    return (
        number(float(total.true), wording, total.true)
        if total.true < 1e308
        else total._replace(text="Σ s")
    )


def exact_mean_loss(examples: Sequence[Example], theta: Sequence[Fraction]) -> Fraction:
    """Give 𝓛 as it comes out by hand, from the data as they were typed. θ has b last."""
    *w, b = theta
    total = weight = Fraction()
    for each in examples:
        y_hat = sum((w_i * as_typed(x_i) for w_i, x_i in zip(w, each.x, strict=True)), b)
        s = as_typed(1.0 if each.sample_weight is None else each.sample_weight)
        total += s * (y_hat - as_typed(each.y)) ** 2
        weight += s
    return total / weight


def as_typed(value: float) -> Fraction:
    """Give the decimal that someone would have typed to get this float."""
    return Fraction(repr(value))


def times(left: Step, right: Step) -> Step:
    text = f"{factor(left.text)}×{factor(right.text)}"
    return Step(text, left.written * right.written, left.true * right.true)


def _sum(terms: list[Step], complete: bool) -> Step:
    texts = [term.text for term in terms] + ([] if complete else [ELLIPSIS])
    return Step(
        f"({' + '.join(texts)})" if len(texts) > 1 else texts[0],
        sum((term.written for term in terms), Fraction()),
        sum((term.true for term in terms), Fraction()),
    )


def equation_of(symbol: str, steps: list[Step]) -> Equation:
    """Relate each step to the one before it, and the first to the truth."""
    lines = [steps[0].stated()]
    for before, step in pairwise(steps):
        if step.text != before.text:
            lines.append(numbers.stated(step.text, step.written == before.written))
    return Equation(symbol, lines)

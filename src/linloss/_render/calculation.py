"""The blocks of an Explanation.

The numbers are the reference's, rounded for reading. Every step is also evaluated exactly, as
written, so it gets "=" only if a reader who checks it by hand would agree, and "≈" otherwise.
"""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from linloss._render import numbers
from linloss._render.document import Block, Equation, Equations, Heading, Paragraph, Table
from linloss._render.numbers import factor, of_feature, of_row
from linloss._render.reports import skipped_note
from linloss._render.wording import Wording

if TYPE_CHECKING:
    from linloss._results import Example, Explanation

_MOST_FEATURES = 8
_LEADING_FEATURES = 3  # Of more than _MOST_FEATURES, these and the last are written out.
_NOISE = 1e-14  # The share of a sum's terms that float rounding can leave in place of zero.
_ELLIPSIS = "⋯"


class Step(NamedTuple):
    """An expression, and its exact value as written."""

    text: str
    value: Fraction


def explanation_blocks(explanation: "Explanation", lang: str) -> list[Block]:
    calculation = Calculation(explanation, Wording(lang))
    blocks = calculation.data()
    for example in explanation.examples:
        blocks += calculation.example(example)
    return blocks + calculation.mean()


class Calculation:
    """Writes out the parts of an Explanation in one language."""

    def __init__(self, explanation: "Explanation", wording: Wording) -> None:
        self.explanation = explanation
        self.wording = wording
        d = len(explanation.w)
        self.shown = [*range(d)] if d <= _MOST_FEATURES else [*range(_LEADING_FEATURES), d - 1]
        self.weighted = explanation.examples[0].sample_weight is not None
        self.complete = len(explanation.examples) == explanation.n

    def data(self) -> list[Block]:
        explanation, say = self.explanation, self.wording.say
        names, unit = explanation.features, explanation.unit
        header = [
            "n",
            *self._elide(
                of_feature("x", i) + (f" {names[i]}" if names else "") for i in self.shown
            ),
            " ".join(filter(None, ["y", explanation.target, unit and f"({unit})"])),
            *([say("weight")] if self.weighted else []),
        ]
        rows = [self._data_row(example) for example in explanation.examples]
        if not self.complete:
            rows.append([_ELLIPSIS] * len(header))

        w = [self._number(explanation.w[i]) for i in self.shown]
        exact = all(
            step.value == _typed(explanation.w[i]) for i, step in zip(self.shown, w, strict=True)
        )
        listed = self.wording.separator.join(self._elide(step.text for step in w))
        b = self.wording.relation(explanation.b)
        blocks: list[Block] = [
            Heading(say("data", examples=self.wording.examples(explanation.n))),
            Table(header, rows),
            *skipped_note(self.wording, explanation.n_skipped),
            Paragraph(say("theta", w=f"{'=' if exact else '≈'} ({listed})", b=b)),
        ]
        if len(self.shown) < len(explanation.w):
            n = self.wording.count(len(explanation.w))
            blocks.append(Paragraph(say("features elided", shown=len(self.shown), n=n)))
        return blocks

    def example(self, example: "Example") -> list[Block]:
        estimate, loss = self._estimate_steps(example), self._loss_steps(example)
        equations = [
            _equation(of_row("ŷ", example.row), estimate[0].value, estimate),
            _equation(of_row("ℓ", example.row), self._exact_error(example) ** 2, loss),
        ]
        error = self.error(example)
        miss = " ".join(filter(None, [error.text.lstrip("−"), self.explanation.unit]))
        if error.value != self._exact_error(example):
            miss = self.wording.say("about", number=miss)
        side = "short" if error.value < 0 else "over" if error.value > 0 else "exact"
        return [
            Heading(self.wording.say("example", number=example.row + 1)),
            Equations(equations),
            Paragraph(self.wording.say(side, miss=miss)),
        ]

    def mean(self) -> list[Block]:
        explanation, say = self.explanation, self.wording.say
        blocks: list[Block] = [Heading(say("mean")), Equations([self.mean_equation()])]
        if not self.complete:
            n = self.wording.count(explanation.n)
            blocks.append(Paragraph(say("rows elided", shown=len(explanation.examples), n=n)))
        if explanation.unit:
            blocks.append(Paragraph(say("squared unit", unit=explanation.unit)))
        return blocks

    def mean_equation(self) -> Equation:
        examples, n = self.explanation.examples, self.explanation.n
        losses = [self.loss(example) for example in examples]
        weights = [1.0 if each.sample_weight is None else each.sample_weight for each in examples]
        shown_weights = [self._number(weight) for weight in weights]
        more = [] if self.complete else [_ELLIPSIS]
        terms = [_product(*pair) for pair in zip(shown_weights, losses, strict=True)]
        numerator = _bracketed_sum(
            [term.text for term in (terms if self.weighted else losses)] + more
        )
        divisor = _bracketed_sum([s.text for s in shown_weights] + more) if self.weighted else n
        fraction = f"{numerator} / {divisor}"

        mean_loss = self.explanation.mean_loss
        if not self.complete:
            exact_losses = all(
                loss.value == self._exact_error(example) ** 2
                for loss, example in zip(losses, examples, strict=True)
            )
            first = f"{'=' if exact_losses else '≈'} {fraction}"
            return Equation("𝓛", [first, self.wording.relation(mean_loss)])

        exact_weight = sum(map(_typed, weights))
        exact_total = sum(
            (
                _typed(s) * self._exact_error(each) ** 2
                for s, each in zip(weights, examples, strict=True)
            ),
            Fraction(),
        )
        written_total = sum((term.value for term in terms), Fraction())
        written_weight = sum((s.value for s in shown_weights), Fraction())
        if not written_total:
            mean_loss = 0.0  # Every error was noise.
        steps = [Step(fraction, written_total / written_weight)]
        if math.isfinite(float_total := mean_loss * sum(weights)):
            total, weight = self._number(float_total, exact_total), self._number(sum(weights))
            steps.append(Step(f"{total.text} / {weight.text}", total.value / weight.value))
        exact = exact_total / exact_weight
        return _equation("𝓛", exact, [*steps, self._number(mean_loss, exact)])

    def y_hat(self, example: "Example") -> Step:
        exact = sum(self._exact_terms(example), Fraction())
        value = self._without_noise(example.y_hat, exact, example)
        return self._number(value, exact, self._digits(example))

    def error(self, example: "Example") -> Step:
        exact = self._exact_error(example)
        return self._number(self._without_noise(example.y_hat - example.y, exact, example), exact)

    def loss(self, example: "Example") -> Step:
        value = example.loss if self.error(example).value else 0.0
        return self._number(value, self._exact_error(example) ** 2)

    def _data_row(self, example: "Example") -> list[str]:
        number, digits = self.wording.number, self._digits(example)
        x = self._elide(number(example.x[i], digits) for i in self.shown)
        weight = [] if example.sample_weight is None else [number(example.sample_weight)]
        return [str(example.row + 1), *x, number(example.y, digits), *weight]

    def _estimate_steps(self, example: "Example") -> list[Step]:
        """The formula, the numbers put in, the products and their sum."""
        w, x, digits = self.explanation.w, example.x, self._digits(example)
        exact = self._exact_terms(example)
        hidden = sum(exact[:-1], Fraction()) - sum(exact[i] for i in self.shown)

        def added(terms: list[Step], b: Step) -> Step:
            first, *others = [*self._elide(term.text for term in terms), b.text]
            value = hidden + sum(term.value for term in terms) + b.value
            return Step(" + ".join([first, *others]), value)

        def number(value: float, exact: Fraction | None = None) -> Step:
            step = self._number(value, exact, digits)
            return Step(factor(step.text), step.value)

        b = number(self.explanation.b)
        symbols = [Step(of_feature("w", i) + of_feature("x", i), exact[i]) for i in self.shown]
        return [
            added(symbols, Step("b", exact[-1])),
            added([_product(number(w[i]), number(x[i])) for i in self.shown], b),
            added([number(w[i] * x[i], exact[i]) for i in self.shown], b),
            self.y_hat(example),
        ]

    def _loss_steps(self, example: "Example") -> list[Step]:
        """The difference, its value and its square."""
        y_hat, error = self.y_hat(example), self.error(example)
        y = self._number(example.y, digits=self._digits(example))
        base = f"({error.text})" if "e" in error.text else factor(error.text)
        return [
            Step(f"({y_hat.text} − {factor(y.text)})²", (y_hat.value - y.value) ** 2),
            Step(f"{base}²", error.value**2),
            self.loss(example),
        ]

    def _exact_terms(self, example: "Example") -> list[Fraction]:
        pairs = zip(self.explanation.w, example.x, strict=True)
        return [*(_typed(w) * _typed(x) for w, x in pairs), _typed(self.explanation.b)]

    def _exact_error(self, example: "Example") -> Fraction:
        return sum(self._exact_terms(example), -_typed(example.y))

    def _without_noise(self, value: float, exact: Fraction, example: "Example") -> float:
        """Give 0 for what is left of terms that cancel, such as 0.1 + 0.2 − 0.3."""
        products = (abs(w * x) for w, x in zip(self.explanation.w, example.x, strict=True))
        largest = max(abs(self.explanation.b), abs(example.y_hat), *products)
        return 0.0 if abs(value) <= _NOISE * largest and value != exact else value

    def _digits(self, example: "Example") -> int:
        """Keep enough digits of ŷ and y for their difference to show."""
        error = abs(example.y_hat - example.y)
        if error <= _NOISE * abs(example.y):
            return numbers.DIGITS
        shared = Decimal(example.y).adjusted() - Decimal(error).adjusted() if example.y else 0
        return min(max(numbers.DIGITS, shared + 3), 15)

    def _number(
        self, value: float, exact: Fraction | None = None, digits: int = numbers.DIGITS
    ) -> Step:
        """Write a float; where it stands for a short exact result, write that result."""
        if exact is not None and abs(Fraction(value) - exact) <= abs(exact) / 10**9:
            hand_result = numbers.rounded(float(exact), digits)
            value = float(hand_result) if Fraction(hand_result) == exact else value
        shown = numbers.rounded(value, digits)
        return Step(numbers.write(shown, self.wording.decimal_mark), Fraction(shown))

    def _elide(self, shown: Iterable[str]) -> list[str]:
        """Put an ellipsis in the place of the features that are not written out."""
        items = list(shown)
        if len(items) < len(self.explanation.w):
            items.insert(_LEADING_FEATURES, _ELLIPSIS)
        return items


def _typed(value: float) -> Fraction:
    """Give the decimal that someone would have typed to get this float."""
    return Fraction(repr(value))


def _product(left: Step, right: Step) -> Step:
    return Step(f"{left.text}×{right.text}", left.value * right.value)


def _bracketed_sum(terms: list[str]) -> str:
    return f"({' + '.join(terms)})" if len(terms) > 1 else terms[0]


def _equation(symbol: str, value: Fraction, steps: Sequence[Step]) -> Equation:
    written: list[str] = []
    previous = Step(symbol, value)
    for step in steps:
        if step.text != previous.text:
            written.append(f"{'=' if step.value == previous.value else '≈'} {step.text}")
        previous = step
    return Equation(symbol, written)

"""The gradient of 𝓛 term by term, and one step against it, by the rules of `arithmetic`."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from linloss._render.arithmetic import (
    Example,
    Step,
    WorkedExample,
    as_typed,
    equation_of,
    exact_mean_loss,
    mean_of,
    number,
    times,
)
from linloss._render.document import Equation
from linloss._render.markup import fraction
from linloss._render.numbers import factor, stated
from linloss._render.symbols import of_feature
from linloss._render.wording import Wording


class Descent(NamedTuple):
    """One step of gradient descent. The gradient is in w's order, with b last."""

    learning_rate: float
    gradient: tuple[float, ...]
    w: tuple[float, ...]
    b: float
    mean_loss: float  # It is infinite where the step makes the losses overflow.


class WorkedDescent:
    """Every number that the step shows. `theta` is the one it starts from, with b last."""

    def __init__(
        self,
        descent: Descent,
        theta: Sequence[float],
        examples: Sequence[Example],
        worked: list[WorkedExample],
        n: int,
        wording: Wording,
    ) -> None:
        self._descent, self._examples, self._n, self._wording = descent, examples, n, wording
        self._theta, self._is_complete = theta, len(examples) == n
        self._worked = worked
        self.rate = number(descent.learning_rate, wording)
        self._slopes = list(map(self._slope_by_hand, range(len(theta))))
        self.is_flat = not any(self._slopes)
        self._moved = [
            as_typed(value) - self.rate.true * slope
            for value, slope in zip(theta, self._slopes, strict=True)
        ]
        self._shown = [*self._worked[0].shown, len(theta) - 1]

    def gradient_equations(self) -> list[Equation]:
        equations = []
        for place, i in enumerate(self._shown):
            is_b = i == len(self._theta) - 1
            term = "(ŷ⁽ⁿ⁾ − y⁽ⁿ⁾)" + ("" if is_b else of_feature("x", i) + "⁽ⁿ⁾")
            terms = [
                each.error if is_b else times(each.error, each.x[place]) for each in self._worked
            ]
            if is_b and not self._worked[0].weighted:
                terms = [each._replace(text=factor(each.text)) for each in terms]
            steps = mean_of(term, terms, self._worked, self._n, self._wording, multiple=2)
            equations.append(self._equation(self._derivative(i), steps, self._slope(i)))
        return equations

    def step_equations(self) -> list[Equation]:
        equations = []
        for i in self._shown:
            old, change = number(self._theta[i], self._wording), times(self.rate, self._slope(i))
            true = self._moved[i]
            formula = Step(f"{self._symbol(i)} − η {self._derivative(i)}", true, true)
            put_in = Step(f"{old.text} − {change.text}", old.written - change.written, true)
            new = number(float(true), self._wording, true)
            equations.append(self._equation(f"{self._symbol(i)}′", [formula, put_in], new))
        return equations

    def new_mean_loss(self) -> str | None:
        """Write "= 47.2" or "≈ 47.2", or give None if it overflows."""
        if not math.isfinite(value := self._descent.mean_loss):
            return None
        if not self._is_complete:
            return stated(self._wording.number(value), exact=False)
        true = exact_mean_loss(self._examples, self._moved)
        return number(value if true else 0.0, self._wording, true).stated()

    def _slope_by_hand(self, i: int) -> Fraction:
        """Give ∂𝓛/∂θᵢ, or 0 where the rounding of the errors could be all that it holds."""
        is_b = i == len(self._theta) - 1
        x = [as_typed(1.0 if is_b else each.x[i]) for each in self._examples]
        pairs = list(zip(self._worked, x, strict=True))
        if self._is_complete:
            slope = 2 * self._mean([each.error.true * x_i for each, x_i in pairs])
            pairs = [(each, x_i * (not each.is_free_of_noise)) for each, x_i in pairs]
        else:
            slope = as_typed(self._descent.gradient[i])
        noise = self._mean([Fraction(each.noise) * abs(x_i) for each, x_i in pairs])
        return slope if abs(slope) > noise else Fraction()

    def _equation(self, symbol: str, steps: list[Step], result: Step) -> Equation:
        if self._is_complete:
            return equation_of(symbol, [*steps, result])
        # Of rows that are not written out, only the rounded sums are known.
        formula, *others = (step.text for step in (*steps, result))
        return Equation(symbol, [f"= {formula}", *(stated(text, exact=False) for text in others)])

    def _mean(self, terms: list[Fraction]) -> Fraction:
        weights = [each.sample_weight.true for each in self._worked]
        return sum((s * term for s, term in zip(weights, terms, strict=True)), Fraction()) / sum(
            weights
        )

    def _slope(self, i: int) -> Step:
        return number(float(self._slopes[i]), self._wording, self._slopes[i])

    def _symbol(self, i: int) -> str:
        return "b" if i == len(self._theta) - 1 else of_feature("w", i)

    def _derivative(self, i: int) -> str:
        return fraction("∂𝓛", f"∂{self._symbol(i)}")

"""The result of `explain`."""

from dataclasses import dataclass
from typing import Any

from linloss._base.plain import json_ready
from linloss._render.arithmetic import Example
from linloss._render.calculation import Calculation
from linloss._render.descent import Descent
from linloss._render.document import Element, Heading
from linloss._render.wording import Wording
from linloss._results.result import Result, skipped_note


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Result):
    """The calculation of 𝓛 as one would write it by hand.

    Attributes:
        mean_loss: 𝓛 over all rows.
        n: The number of rows that 𝓛 covers.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
        w: The weights, in the order of the calculation.
        b: The intercept.
        features: The names of the features, if any.
        target: The name of y, if any.
        unit: The unit of y, if any.
        examples: The rows written out, each with row, x, y, sample_weight, y_hat and loss.
        lang: "en" or "fr"; None follows the setting in force when it is shown.
        name: What goes under θ, if anything.
        step: With a learning rate, the gradient, and the w, b and mean_loss after one step.
    """

    mean_loss: float
    n: int
    n_skipped: int
    w: tuple[float, ...]
    b: float
    features: tuple[str, ...] | None
    target: str | None
    unit: str | None
    examples: tuple[Example, ...]
    lang: str | None
    name: str | None = None
    step: Descent | None = None

    def to_dict(self) -> dict[str, Any]:
        examples = [json_ready(example._asdict()) for example in self.examples]
        step = self.step and json_ready(self.step._asdict())
        return super().to_dict() | {"examples": examples, "step": step}

    def _calculation(self, wording: Wording) -> Calculation:
        return Calculation(
            self.examples, self.w, self.b, self.n, self.mean_loss, self.name, self.unit, wording
        )

    def _elements(self, wording: Wording) -> list[Element]:
        calculation = self._calculation(wording)
        return [
            Heading(wording.say("Data 𝓓: {examples}", examples=wording.examples(self.n))),
            calculation.data(self.features, self.target),
            *skipped_note(wording, self.n_skipped),
            *calculation.parameters(),
            *calculation.each_example(),
            *calculation.mean(),
            *(calculation.descent(self.step) if self.step else ()),
        ]

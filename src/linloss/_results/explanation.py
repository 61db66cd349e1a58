"""The result of `explain`."""

from dataclasses import dataclass
from typing import Any

from linloss._base.plain import json_ready
from linloss._render.arithmetic import (
    ELLIPSIS,
    Example,
    WorkedExample,
    mean_equation,
    number,
    shown_features,
    with_ellipsis,
)
from linloss._render.document import Element, Equations, Grid, Heading, Paragraph
from linloss._render.numbers import stated
from linloss._render.symbols import of_feature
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
        name: What goes under θ, if anything.
        lang: "en" or "fr"; None follows the setting in force when it is shown.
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

    def to_dict(self) -> dict[str, Any]:
        examples = [json_ready(example._asdict()) for example in self.examples]
        return super().to_dict() | {"examples": examples}

    def _elements(self, wording: Wording) -> list[Element]:
        examples = [WorkedExample(each, self.w, self.b, wording) for each in self.examples]
        return [
            Heading(wording.say("Data 𝓓: {examples}", examples=wording.examples(self.n))),
            _data_table(examples, self, wording),
            *skipped_note(wording, self.n_skipped),
            *_parameters(self, wording),
            *(element for each in examples for element in _example(each, self.unit, wording)),
            *_mean(examples, self, wording),
        ]


def _data_table(examples: list[WorkedExample], explanation: Explanation, wording: Wording) -> Grid:
    names, unit, d = explanation.features, explanation.unit, len(explanation.w)
    features = (of_feature("x", i) + (f" {names[i]}" if names else "") for i in shown_features(d))
    target = " ".join(filter(None, ["y", explanation.target, unit and f"({unit})"]))
    header = ["n", *with_ellipsis(features, d), target]
    rows = [
        [str(example.row + 1), *with_ellipsis((x.text for x in example.x), d), example.y.text]
        for example in examples
    ]
    if explanation.examples[0].sample_weight is not None:
        header.append(wording.say("weight s"))
        for row, example in zip(rows, examples, strict=True):
            row.append(example.sample_weight.text)
    if len(examples) < explanation.n:
        rows.append([ELLIPSIS] * len(header))
    return Grid(header, rows)


def _parameters(explanation: Explanation, wording: Wording) -> list[Element]:
    d = len(explanation.w)
    shown = [number(explanation.w[i], wording) for i in shown_features(d)]
    listed = wording.separator.join(with_ellipsis((weight.text for weight in shown), d))
    w = stated(f"({listed})", all(weight.exact for weight in shown))
    sentences = [
        wording.say(
            "Parameters θ: w {w} and b {b}.", w=w, b=number(explanation.b, wording).stated()
        )
    ]
    if len(shown) < d:
        sentences.append(
            wording.say(
                "Only {shown} of the {n} features are written out; every sum covers them all.",
                shown=len(shown),
                n=wording.count(d),
            )
        )
    return list(map(Paragraph, sentences))


def _example(example: WorkedExample, unit: str | None, wording: Wording) -> list[Element]:
    miss = f"{example.miss} {unit}" if unit else example.miss
    if not example.error.exact:
        miss = wording.say("about {number}", number=miss)
    verdict = wording.say("The estimate equals the observed value.")
    if example.error.written < 0:
        verdict = wording.say(
            "The estimate falls short of the observed value by {miss}.", miss=miss
        )
    elif example.error.written > 0:
        verdict = wording.say("The estimate passes the observed value by {miss}.", miss=miss)
    return [
        Heading(wording.say("Example {number}", number=example.row + 1)),
        Equations([example.estimate_equation(), example.loss_equation()]),
        Paragraph(verdict),
    ]


def _mean(
    examples: list[WorkedExample], explanation: Explanation, wording: Wording
) -> list[Element]:
    equation = mean_equation(examples, explanation.n, explanation.mean_loss, wording)
    elements: list[Element] = [Heading(wording.say("Mean loss")), Equations([equation])]
    if len(examples) < explanation.n:
        n = wording.count(explanation.n)
        elements.append(
            Paragraph(
                wording.say(
                    "Only the first {shown} examples are written out; 𝓛 covers all {n}.",
                    shown=len(examples),
                    n=n,
                )
            )
        )
    if explanation.unit:
        elements.append(Paragraph(wording.say("𝓛 is in ({unit})².", unit=explanation.unit)))
    return elements

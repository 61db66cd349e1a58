"""The parts of a hand calculation, which `explain` and `lesson` put in order."""

from collections.abc import Sequence

from linloss._render.arithmetic import (
    ELLIPSIS,
    Example,
    WorkedExample,
    full_mean_equation,
    number,
    shown_features,
    with_ellipsis,
)
from linloss._render.descent import Descent, WorkedDescent
from linloss._render.document import (
    Element,
    Equation,
    Equations,
    Grid,
    Heading,
    Paragraph,
    Vector,
    Vectors,
)
from linloss._render.markup import lowered
from linloss._render.numbers import stated
from linloss._render.symbols import of_feature, of_row
from linloss._render.wording import Wording


class Calculation:
    """One θ on the examples that are written out, of the n that `mean_loss` covers."""

    def __init__(
        self,
        examples: Sequence[Example],
        w: Sequence[float],
        b: float,
        n: int,
        mean_loss: float,
        name: str | None,
        unit: str | None,
        wording: Wording,
    ) -> None:
        self._examples, self._w, self._b, self._n, self._mean_loss = examples, w, b, n, mean_loss
        self._name, self._unit, self._wording, self._d = name, unit, wording, len(w)
        self._worked = [WorkedExample(example, w, b, wording) for example in examples]

    def data(self, features: Sequence[str] | None, target: str | None) -> Grid:
        d, unit = self._d, self._unit
        labels = (
            of_feature("x", i) + (f" {features[i]}" if features else "") for i in shown_features(d)
        )
        header = [
            "n",
            *with_ellipsis(labels, d),
            " ".join(filter(None, ["y", target, unit and f"({unit})"])),
        ]
        rows = [
            [str(each.row + 1), *with_ellipsis((x.text for x in each.x), d), each.y.text]
            for each in self._worked
        ]
        if self._worked[0].weighted:
            header.append(self._wording.say("weight s"))
            for row, each in zip(rows, self._worked, strict=True):
                row.append(each.sample_weight.text)
        if len(rows) < self._n:
            rows.append([ELLIPSIS] * len(header))
        return Grid(header, rows)

    def vectors(self) -> Vectors:
        """Write each x as a column beside its y."""
        return Vectors(
            [
                Vector(
                    f"{of_row('x', each.row)} {'=' if all(x.exact for x in each.x) else '≈'}",
                    with_ellipsis((x.text for x in each.x), self._d),
                    f"{of_row('y', each.row)} {each.y.stated()}",
                )
                for each in self._worked
            ]
        )

    def parameters(self) -> list[Element]:
        wording, positions = self._wording, shown_features(self._d)
        shown = [number(self._w[i], wording) for i in positions]
        symbols = wording.listed(with_ellipsis((of_feature("w", i) for i in positions), self._d))
        values = wording.listed(with_ellipsis((weight.text for weight in shown), self._d))
        sentences = [
            wording.say(
                "Parameters: {theta} = (w, b), with w = ({symbols}) {w} and b {b}.",
                theta=lowered("θ", self._name),
                symbols=symbols,
                w=stated(f"({values})", all(weight.exact for weight in shown)),
                b=number(self._b, wording).stated(),
            )
        ]
        if len(shown) < self._d:
            sentences.append(
                wording.say(
                    "Only {shown} of the {n} features are written out; every sum covers them all.",
                    shown=len(shown),
                    n=wording.count(self._d),
                )
            )
        return list(map(Paragraph, sentences))

    def each_example(self) -> list[Element]:
        elements: list[Element] = []
        for each in self._worked:
            elements += [
                Heading(self._wording.say("Example {number}", number=each.row + 1)),
                Equations([each.estimate_equation(), each.loss_equation()]),
                Paragraph(self._miss(each)),
            ]
        return elements

    def mean(self) -> list[Element]:
        wording = self._wording
        elements: list[Element] = [
            Heading(wording.say("Mean loss")),
            Equations([self._mean_equation()]),
        ]
        if len(self._worked) < self._n:
            note = wording.say(
                "Only the first {shown} examples are written out; 𝓛 covers all {n}.",
                shown=len(self._worked),
                n=wording.count(self._n),
            )
            elements.append(Paragraph(note))
        if self._unit:
            elements.append(Paragraph(wording.say("𝓛 is in ({unit})².", unit=self._unit)))
        return elements

    def in_short(self) -> list[Element]:
        """Give the same steps without the formulas, for a reader who has seen them once."""
        pairs = (
            [each.estimate_equation(short=True), each.loss_equation()] for each in self._worked
        )
        return [*map(Equations, pairs), Equations([self._mean_equation(short=True)])]

    def descent(self, descent: Descent) -> list[Element]:
        wording = self._wording
        theta = [*self._w, self._b]
        worked = WorkedDescent(descent, theta, self._examples, self._worked, self._n, wording)
        return [
            Heading(wording.say("Gradient")),
            Equations(worked.gradient_equations()),
            Heading(
                wording.say("One step, at the learning rate η {rate}", rate=worked.rate.stated())
            ),
            Equations(worked.step_equations()),
            Paragraph(self._outcome(descent, worked)),
        ]

    def _outcome(self, descent: Descent, worked: WorkedDescent) -> str:
        wording = self._wording
        if worked.is_flat:
            return wording.say("Every slope is 0, so θ does not move: it is already the best.")
        if (new := worked.new_mean_loss()) is None:
            outcome = wording.say("At this new θ, 𝓛 is too large to compute.")
        else:
            outcome = wording.say("At this new θ, 𝓛 {new}.", new=new)
        if descent.mean_loss > self._mean_loss * (1 + 1e-12):
            verdict = wording.say(
                "The loss has risen, so the step was too long: try a smaller rate."
            )
        elif descent.mean_loss < self._mean_loss * (1 - 1e-12):
            verdict = wording.say("The loss has fallen.")
        else:
            verdict = wording.say("The loss has hardly changed.")
        return f"{outcome} {verdict}"

    def _mean_equation(self, *, short: bool = False) -> Equation:
        return full_mean_equation(
            self._worked, self._n, self._mean_loss, self._name, self._wording, short=short
        )

    def _miss(self, example: WorkedExample) -> str:
        wording = self._wording
        miss = f"{example.miss} {self._unit}" if self._unit else example.miss
        if not example.error.exact:
            miss = wording.say("about {number}", number=miss)
        if example.error.written < 0:
            return wording.say(
                "The estimate falls short of the observed value by {miss}.", miss=miss
            )
        if example.error.written > 0:
            return wording.say("The estimate passes the observed value by {miss}.", miss=miss)
        return wording.say("The estimate equals the observed value.")

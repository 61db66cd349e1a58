"""The result of `fit`."""

from dataclasses import dataclass
from typing import Any

from linloss._algebra.moments import Moments
from linloss._algebra.solution import PreciseGradient, best_theta
from linloss._base.types import Floats, Names
from linloss._model.theta import Theta
from linloss._render.document import Element, Grid, Heading, Paragraph
from linloss._render.symbols import weight_labels
from linloss._render.wording import Wording
from linloss._results.result import Result, skipped_note


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """The θ with the least mean loss.

    Attributes:
        theta: That θ; `w` and `b` are its parts. w is a dict when the features have names.
        mean_loss: 𝓛 at that θ.
        r2: The share of the variation of y that the model accounts for. It is measured from 0
            where neither b nor the features can express a constant, and else from the mean.
        rank: How many parameters the data determine, the intercept included.
        n: The number of rows used.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
        intercept: Whether b was fitted, or held at 0.
        w_standard_error: The standard error of each weight, in the form of w; NaN if undefined.
        b_standard_error: The standard error of b; NaN if undefined.
    """

    theta: Theta
    mean_loss: float
    r2: float
    rank: int
    n: int
    n_skipped: int
    intercept: bool
    w_standard_error: Any
    b_standard_error: float
    _r2_is_from_zero: bool

    @property
    def w(self) -> Any:
        return self.theta.w

    @property
    def b(self) -> float:
        return self.theta.b

    @property
    def unique(self) -> bool:
        """Whether no other θ does as well. If others do, w is the one of minimum norm."""
        return bool(self.rank == len(self.w) + self.intercept)

    def to_dict(self) -> dict[str, Any]:
        content = super().to_dict()
        w, b = content.pop("theta")
        return {"w": w, "b": b, **content, "unique": self.unique}

    def _elements(self, wording: Wording) -> list[Element]:
        names, w, errors = None, self.w, self.w_standard_error
        if isinstance(w, dict):
            names, w, errors = list(w), w.values(), errors.values()
        parameters = list(zip(weight_labels(names, len(w)), w, errors, strict=True))
        if self.intercept:
            parameters.append(("b", self.b, self.b_standard_error))
        header = [wording.say("parameter"), wording.say("value"), wording.say("standard error")]
        quality = wording.say(
            "Mean loss 𝓛: {mean_loss}. R²: {r2}. Rank: {rank} of {parameters}.",
            mean_loss=wording.number(self.mean_loss),
            r2=wording.number(self.r2),
            rank=self.rank,
            parameters=len(parameters),
        )
        elements: list[Element] = [
            Heading(wording.say("Best θ on {examples}", examples=wording.examples(self.n))),
            Grid(header, [[name, *map(wording.number, values)] for name, *values in parameters]),
            Paragraph(
                quality if self.intercept else quality + " " + wording.say("b is held at 0.")
            ),
        ]
        if self._r2_is_from_zero:
            elements.append(
                Paragraph(
                    wording.say(
                        "R² is measured from 0, not from the mean of y, so it cannot be compared "
                        "with that of a model with an intercept."
                    )
                )
            )
        if not self.unique:
            elements.append(
                Paragraph(
                    wording.say(
                        "The answer is not unique: these data cannot determine every parameter. Of "
                        "all the θ that do equally well, this one has the minimum-norm w."
                    )
                )
            )
        return elements + skipped_note(wording, self.n_skipped)


def fit_of(
    moments: Moments, names: Names | None, intercept: bool, gradient: PreciseGradient | None = None
) -> Fit:
    best = best_theta(moments, intercept, gradient)
    theta = Theta(by_name(best.pop("w"), names), best.pop("b"))
    best["w_standard_error"] = by_name(best["w_standard_error"], names)
    return Fit(theta, n=moments.n, n_skipped=moments.n_skipped, intercept=intercept, **best)


def by_name(values: Floats, names: Names | None) -> Any:
    """One value per feature, as a dict if the features have names."""
    return values if names is None else dict(zip(names, values.tolist(), strict=True))

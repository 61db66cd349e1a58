"""The result of `fit`."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linloss._algebra.solution import Solution
from linloss._algebra.student import half_width, p_values
from linloss._base.plain import json_ready
from linloss._base.types import DataLike, Floats, Missing, Names
from linloss._engine.per_row import values_per_row
from linloss._inputs.data import NO_Y
from linloss._inputs.method import Method, check_level
from linloss._model.theta import Theta
from linloss._render.document import Element, Grid, Heading, Paragraph
from linloss._render.wording import Wording
from linloss._results.parameter_table import ParameterTable, labelled_names
from linloss._results.result import Result, skipped_note

_WEIGHTS_IN_BRIEF = 3


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """The θ with the least mean loss. It may stand for w and b in any verb.

    Attributes:
        theta: That θ; `w` and `b` are its parts. w is a dict when the features have names, in
            which a category has a dict by level.
        mean_loss: 𝓛 at that θ.
        r2: The share of the variation of y that the model accounts for. It is measured from 0
            where neither b nor the features can express a constant, and else from the mean.
        adjusted_r2: R² less what as many parameters would gain by chance; NaN with ridge.
        rank: How many parameters the data determine, the intercept included.
        n: The number of rows used.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
        intercept: Whether b was fitted, or held at 0.
        ridge, standardize: The penalty, as `fit` was given it.
        standard_errors: Their kind, which is "classical", "robust" or "clustered".
        b_standard_error: The standard error of b; NaN if undefined.
    """

    theta: Theta
    mean_loss: float
    r2: float
    adjusted_r2: float
    rank: int
    n: int
    n_skipped: int
    intercept: bool
    ridge: float
    standardize: bool
    standard_errors: str
    b_standard_error: float
    _flat_w_standard_error: Floats
    _features: Names | None
    _categories: Mapping[Hashable, Sequence[Hashable]]
    _r2_is_from_zero: bool
    _n_parameters: int  # Baselines are not parameters.
    _freedom: int  # The degrees of freedom of Student's t.

    @classmethod
    def _of(
        cls,
        solution: Solution,
        n: int,
        n_skipped: int,
        method: Method,
        standard_errors: str,
        names: Names | None,
        categories: Mapping[Hashable, Sequence[Hashable]],
    ) -> "Fit":
        """Name the numbers of a solution for one set of rows."""
        return cls(
            Theta(named_w(solution.w[0], names, categories), solution.b.item()),
            solution.mean_loss.item(),
            solution.r2.item(),
            solution.adjusted_r2(n, method).item(),
            solution.rank.item(),
            n,
            n_skipped,
            *method,
            standard_errors,
            solution.b_standard_error.item(),
            solution.w_standard_error[0].copy(),
            names,
            {name: tuple(levels) for name, levels in categories.items()},
            solution.r2_is_from_zero.item(),
            solution.n_parameters.item(),
            solution.freedom.item(),
        )

    @property
    def w(self) -> Any:
        return self.theta.w

    @property
    def b(self) -> float:
        return self.theta.b

    @property
    def unique(self) -> bool:
        """Whether no other θ does as well. If others do, w is the one of minimum norm."""
        return self.rank == self._n_parameters

    @cached_property
    def w_standard_error(self) -> Any:
        """The standard error of each weight, in the form of w; NaN if undefined."""
        return self._in_form_of_w(self._flat_w_standard_error)

    @cached_property
    def w_p_value(self) -> Any:
        """For each weight, the chance of an estimate this far from 0 if the truth were 0."""
        values = p_values(flat_w(self.w), self._flat_w_standard_error, self._freedom)
        return self._in_form_of_w(values)

    @property
    def b_p_value(self) -> float:
        return float(p_values(self.b, self.b_standard_error, self._freedom))

    def interval(self, level: float = 0.95) -> tuple[Theta, Theta]:
        """Give the low and the high end of each parameter's confidence interval, from Student's t.

        An end is NaN where the standard error is undefined.
        """
        reach = half_width(check_level(level), self._freedom)
        w, errors = flat_w(self.w), self._flat_w_standard_error
        low, high = (
            Theta(self._in_form_of_w(w + step * errors), self.b + step * self.b_standard_error)
            for step in (-reach, reach)
        )
        return low, high

    def _in_form_of_w(self, values: Floats) -> Any:
        return named_w(values, self._features, self._categories)

    def predict(
        self, X: DataLike, *, missing: Missing = "raise", out: Floats | None = None
    ) -> Floats:
        """Compute ŷ for each row of X, as `linloss.predict` does."""
        return values_per_row("predict", X, NO_Y, self.w, self.b, missing, out)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write θ as JSON, for `Theta.load` and for the command's `--model`."""
        self.theta.save(path)

    def to_dict(self) -> dict[str, Any]:
        content = super().to_dict()
        w, b = content.pop("theta")
        del content["b_standard_error"]  # It must follow that of w.
        last = "w_standard_error", "b_standard_error", "w_p_value", "b_p_value", "unique"
        content |= {name: json_ready(getattr(self, name)) for name in last}
        return {"w": w, "b": b, **content}

    def _elements(self, wording: Wording) -> list[Element]:
        header = [wording.say("parameter"), wording.say("value")]
        quality = [
            wording.say(
                "Mean loss 𝓛: {mean_loss}. R²: {r2}.",
                mean_loss=wording.number(self.mean_loss),
                r2=wording.number(self.r2),
            )
        ]
        if not self.ridge:
            header.append(wording.say("standard error"))
            quality.append(
                wording.say(
                    "Adjusted R²: {r2}. Rank: {rank} of {parameters}.",
                    r2=wording.number(self.adjusted_r2),
                    rank=self.rank,
                    parameters=self._n_parameters,
                )
            )
        if not self.ridge and self._freedom > 0:
            header += ["p", wording.say("95% from"), wording.say("to")]
        if not self.intercept:
            quality.append(wording.say("b is held at 0."))
        notes = [" ".join(quality), *self._notes_on_method(wording)]
        if self._r2_is_from_zero:
            notes.append(
                wording.say(
                    "R² is measured from 0, not from the mean of y, so it cannot be compared with "
                    "that of a model with an intercept."
                )
            )
        if not self.unique:
            notes.append(
                wording.say(
                    "The answer is not unique: these data cannot determine every parameter. Of all "
                    "the θ that do equally well, this one has the minimum-norm w."
                )
            )
        errors = Theta(self.w_standard_error, self.b_standard_error)
        table = ParameterTable(self.theta, errors, self._freedom, wording)
        rows = table.rows(intercept=self.intercept, has_baselines=not self.ridge)
        return [
            Heading(wording.say("Best θ on {examples}", examples=wording.examples(self.n))),
            Grid(header, [row[: len(header)] for row in rows]),
            *map(Paragraph, notes),
            *skipped_note(wording, self.n_skipped),
        ]

    def _in_brief(self, wording: Wording) -> list[tuple[str, str]]:
        weights = [(label, self.w[name]) for label, name in labelled_names(self.w)]
        numbers = [each for each in weights if not isinstance(each[1], dict)][:_WEIGHTS_IN_BRIEF]
        numbers += [*[("b", self.b)] * self.intercept, ("𝓛", self.mean_loss), ("R²", self.r2)]
        return [
            ("n", wording.count(self.n)),
            *((label, wording.number(value)) for label, value in numbers),
            (wording.say("rank"), f"{self.rank}/{self._n_parameters}"),
        ]

    def _notes_on_method(self, wording: Wording) -> list[str]:
        if self.ridge:
            ridge = wording.number(self.ridge)
            if self.standardize:
                penalty = wording.say("Ridge: {ridge}, on standardized features.", ridge=ridge)
            else:
                penalty = wording.say("Ridge: {ridge}.", ridge=ridge)
            undefined = wording.say("With ridge, standard errors and p-values are undefined.")
            return [f"{penalty} {undefined}"]
        if self.standard_errors == "clustered":
            n_clusters = wording.count(self._freedom + 1)
            return [
                wording.say("The standard errors are clustered, in {n} clusters.", n=n_clusters)
            ]
        if self.standard_errors == "robust":
            return [wording.say("The standard errors are robust (HC3).")]
        return []


def named_w(
    values: Floats, names: Names | None, categories: Mapping[Hashable, Iterable[Hashable]]
) -> Any:
    """Give a flat w the form that users see: a dict, if the features have names."""
    if names is None:
        return values.copy()
    remaining = iter(values.tolist())
    named: dict[Hashable, Any] = dict(zip(names, remaining, strict=False))
    for name, levels in categories.items():
        named[name] = dict(zip(levels, remaining, strict=False))
    return named


def flat_w(w: Any) -> Floats:
    """Undo `named_w`."""
    if not isinstance(w, dict):
        return np.asarray(w)
    each = (weight.values() if isinstance(weight, dict) else [weight] for weight in w.values())
    return np.array([number for numbers in each for number in numbers], np.float64)

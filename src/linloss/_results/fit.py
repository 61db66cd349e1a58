"""The result of `fit`."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from linloss._algebra.solution import Solution
from linloss._base.types import DataLike, Floats, Missing, Names
from linloss._engine.per_row import values_per_row
from linloss._inputs.data import NO_Y
from linloss._model.theta import Theta
from linloss._render.document import Element, Grid, Heading, Paragraph
from linloss._render.symbols import level_label, weight_labels
from linloss._render.wording import Wording
from linloss._results.result import Result, first_and_last, skipped_note

_LEVELS_SHOWN = 12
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
    _n_parameters: int  # Baselines are not parameters.

    @classmethod
    def _of(
        cls,
        solution: Solution,
        n: int,
        n_skipped: int,
        intercept: bool,
        names: Names | None,
        categories: Mapping[Hashable, Sequence[Hashable]],
    ) -> "Fit":
        """Name the numbers of a solution for one set of rows."""
        return cls(
            Theta(by_name(solution.w[0], names, categories), solution.b.item()),
            solution.mean_loss.item(),
            solution.r2.item(),
            solution.rank.item(),
            n,
            n_skipped,
            intercept,
            by_name(solution.w_standard_error[0], names, categories),
            solution.b_standard_error.item(),
            solution.r2_is_from_zero.item(),
            solution.n_parameters.item(),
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
        return {"w": w, "b": b, **content, "unique": self.unique}

    def _labelled_names(self) -> list[tuple[str, Any]]:
        """Pair the label of each feature and category with its index in w."""
        names = list(self.w) if isinstance(self.w, dict) else None
        labels = weight_labels(names, len(self.w))
        return list(zip(labels, names or range(len(labels)), strict=True))

    def _parameter_rows(self, wording: Wording) -> list[list[str]]:
        rows, has_baseline = [], self.intercept
        for label, name in self._labelled_names():
            weight, error = self.w[name], self.w_standard_error[name]
            if not isinstance(weight, dict):
                rows.append([label, wording.number(weight), wording.number(error)])
                continue
            levels, first = list(weight), len(rows)

            def row(i: int, name: Any = name, levels: list[Any] = levels) -> list[str]:
                values = self.w[name][levels[i]], self.w_standard_error[name][levels[i]]
                return [level_label(name, levels[i]), *map(wording.number, values)]

            rows += first_and_last(len(levels), _LEVELS_SHOWN, row)
            if has_baseline:
                rows[first][2] = wording.say("baseline")
            has_baseline = True
        if self.intercept:
            rows.append(["b", wording.number(self.b), wording.number(self.b_standard_error)])
        return rows

    def _elements(self, wording: Wording) -> list[Element]:
        header = [wording.say("parameter"), wording.say("value"), wording.say("standard error")]
        quality = wording.say(
            "Mean loss 𝓛: {mean_loss}. R²: {r2}. Rank: {rank} of {parameters}.",
            mean_loss=wording.number(self.mean_loss),
            r2=wording.number(self.r2),
            rank=self.rank,
            parameters=self._n_parameters,
        )
        notes = [quality if self.intercept else quality + " " + wording.say("b is held at 0.")]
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
        return [
            Heading(wording.say("Best θ on {examples}", examples=wording.examples(self.n))),
            Grid(header, self._parameter_rows(wording)),
            *map(Paragraph, notes),
            *skipped_note(wording, self.n_skipped),
        ]

    def _in_brief(self, wording: Wording) -> list[tuple[str, str]]:
        weights = [(label, self.w[name]) for label, name in self._labelled_names()]
        numbers = [each for each in weights if not isinstance(each[1], dict)][:_WEIGHTS_IN_BRIEF]
        numbers += [*[("b", self.b)] * self.intercept, ("𝓛", self.mean_loss), ("R²", self.r2)]
        return [
            ("n", wording.count(self.n)),
            *((label, wording.number(value)) for label, value in numbers),
            (wording.say("rank"), f"{self.rank}/{self._n_parameters}"),
        ]


def by_name(
    values: Floats, names: Names | None, categories: Mapping[Hashable, Sequence[Hashable]]
) -> Any:
    """Give a flat w the form that users see: a dict, if the features have names."""
    if names is None:
        return values
    remaining = iter(values.tolist())
    named: dict[Hashable, Any] = dict(zip(names, remaining, strict=False))
    for name, levels in categories.items():
        named[name] = dict(zip(levels, remaining, strict=False))
    return named

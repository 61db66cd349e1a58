"""The result of `cross_validate`."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from linloss._base.types import Names
from linloss._render.document import Element, Grid, Heading, Paragraph
from linloss._render.wording import Wording
from linloss._results.fit import Fit
from linloss._results.result import Result, first_and_last, skipped_note

_RIDGES_SHOWN = 36


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Result):
    """How a model does on rows that it was not fitted to. The measures are at the best `ridge`.

    Attributes:
        n: The number of held-out rows that were scored.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
        n_unseen: The number of rows that their training rows do not determine, such as those whose
            level is in no other fold. They are in `fit`, and in no measure.
        ridge: The value with the least held-out 𝓛; the first given, if several are equal.
        mean_loss: The mean of ℓ over all the held-out rows.
        rmse: Its root.
        r2: 1 − 𝓛 / variance of the scored y; NaN when that y is constant.
        standard_error: The sample deviation of the folds' 𝓛, over the root of their number.
        mean_loss_by_ridge: The held-out 𝓛 at each ridge value, in the order given.
        fold_mean_loss: Each fold's 𝓛, by its number or its group's key; None for "loo".
        fit: The fit on all the rows.
    """

    n: int
    n_skipped: int
    n_unseen: int
    ridge: float
    mean_loss: float
    rmse: float
    r2: float
    standard_error: float
    mean_loss_by_ridge: dict[float, float]
    fold_mean_loss: dict[Hashable, float] | None
    fit: Fit
    _by: Names  # The columns whose groups were held out whole.
    _standard_errors: tuple[float, ...]  # The standard error at each ridge value.

    def to_dict(self) -> dict[str, Any]:
        content = super().to_dict() | {"fit": self.fit.to_dict()}
        if self.fold_mean_loss is None:
            del content["fold_mean_loss"]
        return content

    def _method(self, wording: Wording) -> str:
        if self.fold_mean_loss is None:
            return wording.say("Each example is held out in turn.")
        n_folds = wording.count(len(self.fold_mean_loss))
        if not self._by:
            return wording.say("Each of {n} folds is held out in turn.", n=n_folds)
        return wording.say(
            "Each of {n} folds is held out in turn, with the groups by {names} kept whole.",
            n=n_folds,
            names=wording.names(self._by),
        )

    def _elements(self, wording: Wording) -> list[Element]:
        training = self.fit.mean_loss
        measures = {
            wording.say("mean loss 𝓛"): (self.mean_loss, training),
            wording.say("root mean squared error"): (self.rmse, math.sqrt(training)),
            "R²": (self.r2, self.fit.r2),
        }
        header = [wording.say("measure"), wording.say("held out"), wording.say("training")]
        error = wording.say(
            "The standard error of the held-out 𝓛 is {error}.",
            error=wording.number(self.standard_error),
        )
        elements: list[Element] = [
            Heading(wording.say("Validation on {examples}", examples=wording.examples(self.n))),
            Grid(header, [[name, *map(wording.number, pair)] for name, pair in measures.items()]),
            Paragraph(f"{self._method(wording)} {error}"),
            *self._ridges(wording),
        ]
        if self.n_unseen:
            note = wording.say(
                "Rows left out of the held-out measures, because their training rows lack their "
                "level or cannot determine their estimate: {n}.",
                n=wording.count(self.n_unseen),
            )
            elements.append(Paragraph(note))
        return elements + skipped_note(wording, self.n_skipped)

    def _ridges(self, wording: Wording) -> list[Element]:
        pairs, best = list(self.mean_loss_by_ridge.items()), wording.number(self.ridge)
        if len(pairs) == 1:
            return [Paragraph(wording.say("Ridge: {ridge}.", ridge=best))] * bool(self.ridge)
        rows = first_and_last(len(pairs), _RIDGES_SHOWN, lambda i: [*map(wording.number, pairs[i])])
        note = wording.say(
            "The measures above are for the best ridge, {ridge}. They are slightly flattering, as "
            "the same held-out rows chose it.",
            ridge=best,
        )
        return [Grid(["ridge", wording.say("held-out 𝓛")], rows), Paragraph(note)]

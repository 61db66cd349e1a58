"""The result of `score`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linloss._render.document import Element, Grid, Heading, Paragraph
from linloss._render.wording import Wording
from linloss._results.result import Result, skipped_note

_CANDIDATES_SHOWN = 5
_CANCELLED = 1e-12


@dataclass(frozen=True, repr=False, eq=False)
class Score(Result):
    """How well θ does on the data. With K candidates, each measure has shape (K,).

    Attributes:
        n: The number of rows scored.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
        mean_loss: 𝓛, the mean of (ŷ − y)².
        rmse: √𝓛, in the unit of y.
        mae: The mean of |ŷ − y|.
        mean_error: The mean of ŷ − y; negative when the model falls short.
        max_error: The largest |ŷ − y|.
        worst_row: Where it occurs, counting from 0 among all rows, skipped ones included; NaN
            for a lazy query whose rows may come in any order.
        r2: 1 − 𝓛 / variance of y; NaN when y is constant.
    """

    n: int
    n_skipped: int
    mean_loss: Any
    rmse: Any
    mae: Any
    mean_error: Any
    max_error: Any
    worst_row: Any
    r2: Any

    def _shown(self, name: str) -> Any:
        """A fitted model's errors cancel, and what rounding leaves of their mean is shown as 0."""
        if name != "mean_error":
            return getattr(self, name)
        return np.where(np.abs(self.mean_error) < _CANCELLED * self.mae, 0.0, self.mean_error)

    def _elements(self, wording: Wording) -> list[Element]:
        n_candidates = np.size(self.mean_loss)
        shown = min(n_candidates, _CANDIDATES_SHOWN)
        titles = [f"θ[{k}]" for k in range(shown)]
        labels = {
            "mean_loss": wording.say("mean loss 𝓛"),
            "rmse": wording.say("root mean squared error"),
            "mae": wording.say("mean absolute error"),
            "mean_error": wording.say("mean error ŷ − y"),
            "max_error": wording.say("largest absolute error"),
            "worst_row": wording.say("its row, counting from 0"),
            "r2": "R²",
        }
        rows = [
            [label, *map(wording.number, np.ravel(self._shown(name))[:shown])]
            for name, label in labels.items()
        ]
        header = titles if np.ndim(self.mean_loss) else [wording.say("value")]
        note = wording.say(
            "The first {shown} of {n} candidates are shown.",
            shown=shown,
            n=wording.count(n_candidates),
        )
        return [
            Heading(wording.say("Score on {examples}", examples=wording.examples(self.n))),
            Grid([wording.say("measure"), *header], rows),
            *([Paragraph(note)] if shown < n_candidates else []),
            *skipped_note(wording, self.n_skipped),
        ]

    def _in_brief(self, wording: Wording) -> list[tuple[str, str]]:
        if np.ndim(self.mean_loss):
            shown = self.mean_loss[:_CANDIDATES_SHOWN]
            measures = {f"𝓛(θ[{k}])": value for k, value in enumerate(shown)}
        else:
            measures = {
                "𝓛": self.mean_loss,
                "RMSE": self.rmse,
                "MAE": self.mae,
                wording.say("mean error"): float(self._shown("mean_error")),
                "R²": self.r2,
            }
        cells = [(label, wording.number(value)) for label, value in measures.items()]
        return [("n", wording.count(self.n)), *cells]

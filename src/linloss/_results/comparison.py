"""The result of `compare`, with its verdict."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from linloss._algebra.student import half_width
from linloss._base.types import Floats
from linloss._render.arithmetic import ELLIPSIS, Example, WorkedExample
from linloss._render.document import Element, Grid, Heading, Paragraph
from linloss._render.markup import lowered
from linloss._render.numbers import is_shown_whole
from linloss._render.symbols import of_row, theta_name
from linloss._render.wording import Wording
from linloss._results.result import Result, skipped_note

_TIE = 1e-12  # A relative gap this small is float rounding.
_LEADERS_SHOWN = 10
_CANDIDATES_IN_BRIEF = 4
# On a few rows, a gap that never varies is a coincidence, and no measure of its uncertainty.
_FEW_ROWS = 30
_NO_SPREAD = 1e-6  # Rounding can leave a standard error of this share of the gap in place of 0.


class Contender(NamedTuple):
    """What the table of a comparison shows of one candidate."""

    name: Hashable
    differing_values: list[float]
    b: float
    # These are empty when there are too many rows or candidates to set side by side.
    w: list[float]
    examples: list[Example]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Named candidates, scored on the same rows.

    Attributes:
        best: The name of the candidate with the least 𝓛; the first given, if several are equal.
        tied: The names of the others whose 𝓛 equals the best one's to 12 digits, or by hand.
        mean_loss: 𝓛 by name, in the order given.
        gap: 𝓛 minus the best 𝓛, by name.
        gap_standard_error: The paired standard error of each gap, by name; NaN from one row.
        differing: The parameters on which the candidates disagree.
        n: The number of rows scored.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
    """

    best: Hashable
    tied: tuple[Hashable, ...]
    mean_loss: dict[Hashable, float]
    gap: dict[Hashable, float]
    gap_standard_error: dict[Hashable, float]
    differing: tuple[str, ...]
    n: int
    n_skipped: int
    _leaders: tuple[Contender, ...]  # The best few, best first.
    _rows: tuple[int, ...]  # The positions of the rows that are set side by side.
    _n_effective: float  # The number of equally weighted rows that would tell as much.

    def to_dict(self) -> dict[str, Any]:
        # JSON turns the keys of the mappings into text, and these names must still find them.
        return super().to_dict() | {"best": str(self.best), "tied": list(map(str, self.tied))}

    def _elements(self, wording: Wording) -> list[Element]:
        return [
            Heading(wording.say("Comparison on {examples}", examples=wording.examples(self.n))),
            *self._grid(wording, in_lesson=False),
            *skipped_note(wording, self.n_skipped),
            *map(Paragraph, _verdict(self, wording)),
        ]

    def _in_brief(self, wording: Wording) -> list[tuple[str, str]]:
        shown = list(self.mean_loss.items())[:_CANDIDATES_IN_BRIEF]
        cells = [("n", wording.count(self.n))]
        cells += [(f"𝓛({name})", wording.number(value)) for name, value in shown]
        cells.append((wording.say("best"), wording.say("(tie)") if self.tied else str(self.best)))
        for second in self._leaders[1:2]:
            error = self.gap_standard_error[second.name]
            cells.append((wording.say("lead"), wording.number(self.gap[second.name])))
            cells.append((wording.say("standard error"), wording.number(error)))
        return cells

    def _for_lesson(self, wording: Wording) -> list[Element]:
        """Say which θ is better on these examples, and claim nothing about others."""
        best, second = self.best, self._leaders[1].name
        verdict = _tie(self, wording, in_lesson=True)
        if not self.tied:
            gap = wording.number(self.gap[second])
            if not is_shown_whole(self.gap[second]):
                gap = wording.say("about {number}", number=gap)
            verdict = wording.say(
                "{best} does better than {second}, by a gap of {gap}. It is better for this loss "
                "on these examples, and we can say no more than that.",
                best=self._label(best, in_lesson=True),
                second=self._label(second, in_lesson=True),
                gap=gap,
            )
        return [*self._grid(wording, in_lesson=True), Paragraph(verdict)]

    def _grid(self, wording: Wording, *, in_lesson: bool) -> list[Element]:
        """Give each candidate a row: in the order given if its examples are shown, else by rank."""
        leaders, shown, n = self._leaders, len(self._leaders), len(self.mean_loss)
        if self._rows:
            leaders = tuple(sorted(leaders, key=lambda each: list(self.mean_loss).index(each.name)))
        n_parameters = len(leaders[0].differing_values)
        more = [ELLIPSIS] * (0 < n_parameters < len(self.differing))
        header = [
            wording.say("candidate"),
            *self.differing[:n_parameters],
            *more,
            *(of_row(symbol, row) for row in self._rows for symbol in "ŷℓ"),
            *(lowered("𝓛", "𝓓"), wording.say("gap"), wording.say("standard error")),
        ]
        rows = [
            [
                self._label(each.name, in_lesson=in_lesson),
                *map(wording.number, each.differing_values),
                *more,
                *self._losses(each, wording),
            ]
            for each in leaders
        ]
        if in_lesson:  # A lesson has no standard errors.
            header, *rows = (row[:-1] for row in [header, *rows])
        note = wording.say(
            "The best {shown} of {n} candidates are shown.", shown=shown, n=wording.count(n)
        )
        return [Grid(header, rows), *([Paragraph(note)] if shown < n else [])]

    def _losses(self, contender: Contender, wording: Wording) -> list[str]:
        """Write ŷ and ℓ for each row as `explain` does, then 𝓛, the gap and its standard error."""
        name, _, b, w, examples = contender
        worked = [WorkedExample(example, w, b, wording) for example in examples]
        gap = 0.0 if name in self.tied else self.gap[name]
        values = [self.mean_loss[name], gap, self.gap_standard_error[name]]
        if worked and not gap and not any(each.loss.written for each in worked):
            values = [value * 0 for value in values]  # They are float noise, or undefined.
        mean_loss, *behind = map(wording.number, values)
        per_row = (text for each in worked for text in (each.y_hat.text, each.loss.text))
        return [*per_row, mean_loss, *(["–"] * 2 if name == self.best else behind)]

    def _label(self, name: Hashable, *, in_lesson: bool = False) -> str:
        """Write θ with its name under it beside the examples, or if the user has asked for that."""
        if (short := theta_name(name)) != str(name):
            return lowered("θ", str(name) if short in self.mean_loss else short)
        return lowered("θ", short) if self._rows or in_lesson else short


class Entrants(NamedTuple):
    """The candidates of a comparison, whichever rows they are scored on."""

    names: list[Hashable]
    differing: tuple[str, ...]
    shown_values: Floats  # Each one's values of the first few parameters that differ.
    b: Floats

    def compared(
        self, n: int, n_skipped: int, n_effective: float, mean_loss: Floats, errors: Floats
    ) -> Comparison:
        names, ranking = self.names, np.argsort(mean_loss, kind="stable").tolist()
        best, gap = ranking[0], mean_loss - mean_loss.min()
        return Comparison(
            best=names[best],
            tied=tuple(
                names[k] for k in np.flatnonzero(gap <= _TIE * mean_loss[best]) if k != best
            ),
            mean_loss=dict(zip(names, mean_loss.tolist(), strict=True)),
            gap=dict(zip(names, gap.tolist(), strict=True)),
            gap_standard_error=dict(zip(names, errors.tolist(), strict=True)),
            differing=self.differing,
            n=n,
            n_skipped=n_skipped,
            _leaders=tuple(
                Contender(names[k], self.shown_values[k].tolist(), float(self.b[k]), [], [])
                for k in ranking[:_LEADERS_SHOWN]
            ),
            _rows=(),
            _n_effective=n_effective,
        )


def _tie(comparison: Comparison, wording: Wording, *, in_lesson: bool = False) -> str:
    tied = comparison.best, *comparison.tied
    names = wording.names([comparison._label(name, in_lesson=in_lesson) for name in tied])
    return wording.say(
        "There is a tie between {names}: this loss, on these data, cannot separate them.",
        names=names,
    )


def _verdict(comparison: Comparison, wording: Wording) -> list[str]:
    if len(comparison.mean_loss) == 1:
        return [wording.say("There is only one candidate.")]
    if not comparison.differing:
        return [wording.say("The candidates have the same parameters.")]
    differ = []
    if comparison._leaders[0].differing_values:
        names = wording.names(comparison.differing)
        differ.append(wording.say("The candidates differ in {names}.", names=names))
    if comparison.tied:
        return [*differ, _tie(comparison, wording)]

    best, second = comparison.best, comparison._leaders[1].name
    gap, error = comparison.gap[second], comparison.gap_standard_error[second]
    best, second = comparison._label(best), comparison._label(second)
    lead = {"best": best, "second": second, "gap": wording.number(gap)}
    if comparison.n == 1 or math.isnan(error):
        return [
            *differ,
            wording.say(
                "The best is {best}, ahead of {second} by {gap}. One example gives no standard "
                "error, and says nothing about others.",
                **lead,
            ),
        ]
    n, examples = round(comparison._n_effective), wording.examples(comparison.n)
    if n < 2 or gap <= half_width(0.95, n - 1) * error:
        meaning = wording.say(
            "Chance could explain such a gap: {best} does better on these {examples}, which does "
            "not show that it would on others.",
            best=best,
            examples=examples,
        )
    elif n < _FEW_ROWS and error <= _NO_SPREAD * gap:
        meaning = wording.say(
            "So few examples, all with the same gap, cannot show whether {best} would do better on "
            "others.",
            best=best,
        )
    else:
        meaning = wording.say(
            "Chance alone hardly explains such a gap, if the examples are independent and did not "
            "serve to choose the candidates; it says nothing about data of another kind."
        )
    return [
        *differ,
        wording.say(
            "The best is {best}, ahead of {second} by {gap} ± {error} (one standard error).",
            **lead,
            error=wording.number(error),
        ),
        meaning,
    ]

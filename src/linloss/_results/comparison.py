"""The result of `compare`, with its verdict."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

from linloss._render.document import Element, Grid, Heading, Paragraph
from linloss._render.symbols import of_row
from linloss._render.wording import Wording
from linloss._results.result import Result, skipped_note

# On a few rows, a gap that never varies is a coincidence, and no measure of its uncertainty.
_FEW_ROWS = 30
_NO_SPREAD = 1e-6  # Rounding can leave a standard error of this share of the gap in place of 0.


class Contender(NamedTuple):
    """What the table of a comparison shows of one candidate."""

    name: Hashable
    differing_values: list[float]
    # Per row; empty when there are too many rows or candidates to set side by side.
    y_hat: list[float]
    loss: list[float]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Named candidates, scored on the same rows.

    Attributes:
        best: The name of the candidate with the least 𝓛; the first given, if several are equal.
        tied: The names of the others whose 𝓛 equals the best one's to 12 digits.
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
        shown, n = len(self._leaders), len(self.mean_loss)
        return [
            Heading(wording.say("Comparison on {examples}", examples=wording.examples(self.n))),
            _table(self, wording),
            *(
                [
                    Paragraph(
                        wording.say(
                            "The best {shown} of {n} candidates are shown.",
                            shown=shown,
                            n=wording.count(n),
                        )
                    )
                ]
                if shown < n
                else []
            ),
            *skipped_note(wording, self.n_skipped),
            *map(Paragraph, _verdict(self, wording)),
        ]


def chance_limit(n: int) -> float:
    """How many standard errors chance exceeds one time in twenty: Student's t, within 2 %."""
    freedom = n - 1
    return 1.96 + 2.4 / freedom + 3 / freedom**2 + 5.4 / freedom**4


def _table(comparison: Comparison, wording: Wording) -> Grid:
    """Give each candidate a column when the rows are shown, else a line of a ranking."""
    leaders = comparison._leaders
    labels = [
        wording.say("candidate"),
        *comparison.differing[: len(leaders[0].differing_values)],
        *(of_row(symbol, row) for row in comparison._rows for symbol in "ŷℓ"),
        *("𝓛", wording.say("gap"), wording.say("standard error")),
    ]
    if not comparison._rows:
        return Grid(labels, [_cells(comparison, leader, wording) for leader in leaders])
    by_name = {leader.name: _cells(comparison, leader, wording) for leader in leaders}
    columns = [by_name[name] for name in comparison.mean_loss]
    header, *rows = map(list, zip(labels, *columns, strict=True))
    return Grid(header, rows)


def _cells(comparison: Comparison, contender: Contender, wording: Wording) -> list[str]:
    name = contender.name
    values = [
        *contender.differing_values,
        *(value for pair in zip(contender.y_hat, contender.loss, strict=True) for value in pair),
        comparison.mean_loss[name],
    ]
    gap = 0.0 if name in comparison.tied else comparison.gap[name]
    behind = [wording.number(gap), wording.number(comparison.gap_standard_error[name])]
    return [
        str(name),
        *map(wording.number, values),
        *(["–"] * 2 if name == comparison.best else behind),
    ]


def _verdict(comparison: Comparison, wording: Wording) -> list[str]:
    if len(comparison.mean_loss) == 1:
        return [wording.say("There is only one candidate.")]
    if not comparison.differing:
        return [wording.say("The candidates have the same parameters.")]
    differ = wording.say(
        "The candidates differ in {names}.", names=wording.names(list(comparison.differing))
    )
    if comparison.tied:
        names = [str(name) for name in (comparison.best, *comparison.tied)]
        return [
            differ,
            wording.say(
                "There is a tie between {names}: this loss, on these data, cannot separate them.",
                names=wording.names(names),
            ),
        ]

    best, second = comparison.best, comparison._leaders[1].name
    gap, error = comparison.gap[second], comparison.gap_standard_error[second]
    lead = {"best": best, "second": second, "gap": wording.number(gap)}
    if comparison.n == 1 or math.isnan(error):
        return [
            differ,
            wording.say(
                "The best is {best}, ahead of {second} by {gap}. One example gives no standard "
                "error, and says nothing about others.",
                **lead,
            ),
        ]
    n, examples = round(comparison._n_effective), wording.examples(comparison.n)
    if n < 2 or gap <= chance_limit(n) * error:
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
        differ,
        wording.say(
            "The best is {best}, ahead of {second} by {gap} ± {error} (one standard error).",
            **lead,
            error=wording.number(error),
        ),
        meaning,
    ]

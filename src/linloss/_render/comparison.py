"""The blocks of a Comparison."""

import math
from typing import TYPE_CHECKING

from linloss._render.document import Block, Heading, Paragraph, Table
from linloss._render.reports import candidates_note, skipped_note
from linloss._render.symbols import of_row
from linloss._render.wording import Wording

if TYPE_CHECKING:
    from linloss._results import Comparison, Contender

# On a few rows, a gap that never varies is a coincidence, and no measure of its uncertainty.
_FEW_ROWS = 30
_NO_SPREAD = 1e-6  # Rounding can leave a standard error of this share of the gap in place of 0.


def comparison_blocks(comparison: "Comparison", lang: str) -> list[Block]:
    wording = Wording(lang)
    return [
        Heading(wording.say("comparison", examples=wording.examples(comparison.n))),
        _table(comparison, wording),
        *candidates_note(wording, len(comparison._leaders), len(comparison.mean_loss)),
        *skipped_note(wording, comparison.n_skipped),
        *map(Paragraph, _verdict(comparison, wording)),
    ]


def chance_limit(n: int) -> float:
    """How many standard errors chance exceeds one time in twenty: Student's t, within 2 %."""
    freedom = n - 1
    return 1.96 + 2.4 / freedom + 3 / freedom**2 + 5.4 / freedom**4


def _table(comparison: "Comparison", wording: Wording) -> Table:
    """Give each candidate a column when the rows are shown, else a line of a ranking."""
    leaders = comparison._leaders
    labels = [
        wording.say("candidate"),
        *comparison.differing[: len(leaders[0].differing_values)],
        *(of_row(symbol, row) for row in comparison._rows for symbol in "ŷℓ"),
        *("𝓛", wording.say("gap"), wording.say("standard error")),
    ]
    if not comparison._rows:
        return Table(labels, [_cells(comparison, leader, wording) for leader in leaders])
    by_name = {leader.name: _cells(comparison, leader, wording) for leader in leaders}
    columns = [by_name[name] for name in comparison.mean_loss]
    header, *rows = map(list, zip(labels, *columns, strict=True))
    return Table(header, rows)


def _cells(comparison: "Comparison", contender: "Contender", wording: Wording) -> list[str]:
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


def _verdict(comparison: "Comparison", wording: Wording) -> list[str]:
    if len(comparison.mean_loss) == 1:
        return [wording.say("alone")]
    if not comparison.differing:
        return [wording.say("identical")]
    differ = wording.say("differ", names=wording.names(list(comparison.differing)))
    if comparison.tied:
        names = [str(name) for name in (comparison.best, *comparison.tied)]
        return [differ, wording.say("tie", names=wording.names(names))]

    best, second = comparison.best, comparison._leaders[1].name
    gap, error = comparison.gap[second], comparison.gap_standard_error[second]
    lead = {"best": best, "second": second, "gap": wording.number(gap)}
    if comparison.n == 1 or math.isnan(error):
        return [differ, wording.say("wins once", **lead)]
    n = round(comparison._n_effective)
    meaning = "sure" if n > 1 and gap > chance_limit(n) * error else "unsure"
    if meaning == "sure" and n < _FEW_ROWS and error <= _NO_SPREAD * gap:
        meaning = "too few"
    return [
        differ,
        wording.say("wins", **lead, error=wording.number(error)),
        wording.say(meaning, best=best, examples=wording.examples(comparison.n)),
    ]

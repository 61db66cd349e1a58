"""The blocks of a Score, a Fit and a Summary."""

from typing import TYPE_CHECKING

import numpy as np

from linloss._render.document import Block, Heading, Paragraph, Table
from linloss._render.symbols import weight_labels
from linloss._render.wording import Wording

if TYPE_CHECKING:
    from linloss._results import Fit, Score

_MEASURES = ("mean_loss", "rmse", "mae", "mean_error", "max_error", "worst_row", "r2")
_CANDIDATES_SHOWN = 5


def score_blocks(score: "Score", lang: str) -> list[Block]:
    wording = Wording(lang)
    n_candidates = np.size(score.mean_loss)
    shown = min(n_candidates, _CANDIDATES_SHOWN)
    if np.ndim(score.mean_loss):
        columns = [f"θ[{k}]" for k in range(shown)]
    else:
        columns = [wording.say("value")]
    rows = [
        [wording.say(name), *map(wording.number, np.ravel(getattr(score, name))[:shown])]
        for name in _MEASURES
    ]
    blocks: list[Block] = [
        Heading(wording.say("score", examples=wording.examples(score.n))),
        Table([wording.say("measure"), *columns], rows),
    ]
    return (
        blocks
        + candidates_note(wording, shown, n_candidates)
        + skipped_note(wording, score.n_skipped)
    )


def fit_blocks(fit: "Fit", lang: str) -> list[Block]:
    wording = Wording(lang)
    names, w, errors = None, fit.w, fit.w_standard_error
    if isinstance(w, dict):
        names, w, errors = list(w), w.values(), errors.values()
    parameters = list(zip(weight_labels(names, len(w)), w, errors, strict=True))
    if fit.intercept:
        parameters.append(("b", fit.b, fit.b_standard_error))
    header = [wording.say("parameter"), wording.say("value"), wording.say("standard error")]
    quality = wording.say(
        "fit quality",
        mean_loss=wording.number(fit.mean_loss),
        r2=wording.number(fit.r2),
        rank=fit.rank,
        parameters=len(parameters),
    )
    blocks: list[Block] = [
        Heading(wording.say("fit", examples=wording.examples(fit.n))),
        Table(header, [[name, *map(wording.number, values)] for name, *values in parameters]),
        Paragraph(quality if fit.intercept else f"{quality} {wording.say('no intercept')}"),
    ]
    if fit._r2_is_from_zero:
        blocks.append(Paragraph(wording.say("r2 from zero")))
    if not fit.unique:
        blocks.append(Paragraph(wording.say("not unique")))
    return blocks + skipped_note(wording, fit.n_skipped)


def summary_blocks(
    lang: str,
    n: int,
    n_skipped: int,
    features: list[object] | None,
    n_features: int,
    target: str | None,
) -> list[Block]:
    wording = Wording(lang)
    listed = wording.names(list(map(str, features))) if features else wording.count(n_features)
    columns = wording.say("features", features=listed)
    if target is not None:
        columns += " " + wording.say("target", target=target)
    title = Heading(wording.say("summary", examples=wording.examples(n)))
    return [title, Paragraph(columns), *skipped_note(wording, n_skipped)]


def skipped_note(wording: Wording, n_skipped: int) -> list[Block]:
    return [Paragraph(wording.say("skipped", n=wording.count(n_skipped)))] if n_skipped else []


def candidates_note(wording: Wording, shown: int, n: int) -> list[Block]:
    note = wording.say("candidates shown", shown=shown, n=wording.count(n))
    return [Paragraph(note)] if shown < n else []

"""Where the errors are largest: in which groups, or with which candidate."""

import math
import numbers
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from linloss._base.errors import Message, type_error, value_error
from linloss._base.language import language
from linloss._core.config import config_context
from linloss._render.wording import Wording
from linloss._results.comparison import Comparison
from linloss._results.fit import Fit
from linloss._results.groups import Groups
from linloss._results.score import Score
from linloss.plot._rmse_chart import MARKERS, Row, Series, draw_chart

_USUAL_ROWS = 20
_MOST_ROWS = 200


def groups(
    groups: Groups,
    *,
    most: int = _USUAL_ROWS,
    unit: str | None = None,
    lang: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw each group's RMSE, worst first, with its size and a line for the overall RMSE.

    Several candidates get a mark each, and the groups are ranked by the errors of the one that is
    best overall. Of more than five candidates, the best five are drawn.

    Args:
        groups: What `score`, `compare` or `fit` gives with `by`.
        most: How many groups to draw at most, from 1 to 200.
        unit: The unit of y, for the axis label.
        lang: "en" or "fr"; by default, the language in force.
        ax: Where to draw; by default, in a new figure.
    """
    wording = Wording(language(lang))
    with config_context(lang=lang):
        _check(groups, most)
        columns, candidates = groups.columns(), _candidates(groups.overall)
        drawn = sorted(candidates, key=lambda each: each[2])[: len(MARKERS)]
        best, best_column, _ = drawn[0]
        worst = np.argsort(-columns[best_column], kind="stable")[:most]
        rows = [Row(groups._label(i), f" (n = {wording.count(columns['n'][i])})") for i in worst]
        models = [
            Series(name, np.sqrt(columns[column][worst]), math.sqrt(mean_loss))
            for name, column, mean_loss in drawn
        ]
        titles = [wording.say("Errors by {names}", names=", ".join(map(str, groups.by)))]
        if len(worst) < len(groups):
            counts = {"shown": len(worst), "n": wording.count(len(groups))}
            titles.append(
                wording.say("The worst {shown} of {n} groups for {best}", best=best, **counts)
                if len(drawn) > 1
                else wording.say("The worst {shown} of {n} groups", **counts)
            )
        titles += _only_the_best(len(drawn), len(candidates), wording)
        return draw_chart(rows, models, titles, unit, wording, ax)


def draw_candidates(comparison: Comparison, unit: str | None) -> Figure:
    """Draw each candidate's RMSE, best first."""
    wording, losses = Wording(language()), comparison.mean_loss
    names = sorted(losses, key=losses.__getitem__)[:_USUAL_ROWS]
    titles = [
        wording.say("Comparison on {examples}", examples=wording.examples(comparison.n)),
        *_only_the_best(len(names), len(losses), wording),
    ]
    bars = Series("", np.sqrt([losses[name] for name in names]))
    return draw_chart([Row(str(name)) for name in names], [bars], titles, unit, wording, None)


def _check(groups: Any, most: Any) -> None:
    if not (isinstance(groups, Groups) and isinstance(groups.overall, Score | Comparison | Fit)):
        got = type(groups).__name__
        if isinstance(groups, Groups):
            got = Message("Groups of {kind}", kind=type(groups.overall).__name__)
        raise type_error(
            "groups must be what score, compare or fit gives with by=, got {got}", got=got
        )
    is_whole = isinstance(most, numbers.Integral) and not isinstance(most, bool)
    if not (is_whole and 1 <= most <= _MOST_ROWS):
        raise value_error(
            "most must be a whole number from 1 to {limit}, got {got}",
            limit=_MOST_ROWS,
            got=f"{most!r:.40}",
        )


def _candidates(overall: Any) -> list[tuple[str, str, float]]:
    """Give each candidate's name, the column of its 𝓛 by group, and its overall 𝓛."""
    losses = overall.mean_loss
    if isinstance(overall, Comparison):
        return [(str(name), f"mean_loss[{name}]", loss) for name, loss in losses.items()]
    if np.ndim(losses):
        return [(f"θ[{k}]", f"mean_loss[{k}]", loss) for k, loss in enumerate(losses)]
    return [("θ", "mean_loss", losses)]


def _only_the_best(shown: int, n: int, wording: Wording) -> list[str]:
    note = wording.say(
        "The best {shown} of {n} candidates are shown.", shown=shown, n=wording.count(n)
    )
    return [note] if shown < n else []

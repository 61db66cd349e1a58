"""Score named candidates on the same rows, and say how sure the gaps are."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from linloss._algebra.group_scores import error_measures
from linloss._base.types import DataLike, Floats, KeysLike, Missing
from linloss._core import Totals
from linloss._engine.groups import tally_gaps, tally_scores
from linloss._engine.one_hot import one_hot
from linloss._engine.passes import total
from linloss._engine.rows import head
from linloss._inputs.data import Data, check_data
from linloss._inputs.faults import SMALLEST_MEAN_LOSS, check_can_read_twice, check_underflow
from linloss._inputs.line_up import Candidates, column_names
from linloss._inputs.theta import check_named_thetas
from linloss._render.arithmetic import as_typed, exact_mean_loss
from linloss._render.symbols import level_label, weight_labels
from linloss._results.by_group import Comparisons
from linloss._results.comparison import Comparison, Contender, Entrants
from linloss._results.groups import Groups, groups_of
from linloss._sources.keys import Key
from linloss._verbs.explain import examples_of

_PARAMETERS_SHOWN = 4
_SIDE_BY_SIDE_ROWS = 10
_SIDE_BY_SIDE_CANDIDATES = 5
_NEAR = 1e-9  # Only where two RMSE differ by less than this share of y can rounding be the cause.


def compare(
    X: DataLike,
    y: DataLike,
    thetas: Mapping[Any, Any],
    *,
    by: KeysLike = None,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Any:
    """Find which of several θ has the least 𝓛, by how much, and how sure that gap is.

    All candidates are scored on the same rows: with `missing="skip"`, a row that lacks a feature
    of any candidate is skipped for all. With δ the per-row difference between a candidate's loss
    and the best one's, the gap is the mean of δ and its standard error is that of this mean.

    Args:
        X, y, sample_weight, missing: As for `mean_loss`.
        thetas: A model or a pair (w, b) for each name. Named weights may differ in features.
        by: As for `score`. The result is then `Groups`, with a `Comparison` for each.

    Examples:
        >>> thetas = {"A": ([3, 10], 20), "B": ([3, 10], 22.5)}
        >>> result = compare([[50, 2], [30, 1]], [200, 115], thetas)
        >>> result.best, result.gap["A"], result.gap_standard_error["A"]
        ('B', 6.25, 37.5)
    """
    data, candidates = check_data(X, y, check_named_thetas(thetas), sample_weight, missing, by)
    check_can_read_twice(data, "compare")
    entrants = _entrants(thetas, data, candidates)
    if data.by:
        return _by_group(entrants, data, candidates)
    totals = total("mean_loss", data, candidates)
    gaps = total("gap", data, candidates, _gap_constants(totals, data, candidates))
    return _comparison(entrants, totals, gaps, data, candidates)


def _entrants(thetas: Mapping[Any, Any], data: Data, candidates: Candidates) -> Entrants:
    """Find the parameters in which the candidates differ. A column of ŷ has none to show."""
    parameters = np.column_stack([candidates.flat(), candidates.b])
    differing = np.flatnonzero((parameters != parameters[0]).any(axis=0))
    names = column_names(candidates.features)
    labels = []
    for i, label in enumerate(weight_labels(data.names and names, len(names or candidates.w.T))):
        if candidates.features and isinstance(role := candidates.features[i], Key):
            labels += [level_label(label, level) for level in candidates.levels[role]]
        else:
            labels.append(label)
    labels.append("b")
    has_column = any(isinstance(theta, str) for theta in thetas.values())
    shown = parameters[:, differing[: 0 if has_column else _PARAMETERS_SHOWN]]
    return Entrants(list(thetas), tuple(labels[i] for i in differing), shown, candidates.b)


def _gap_constants(totals: Totals, data: Data, candidates: Candidates) -> Floats:
    """Give what the task "gap" needs from the first pass: each 𝓛, and the best one's position."""
    mean_losses = totals.means()["mean_loss"]
    if mean_losses.min() < SMALLEST_MEAN_LOSS:
        check_underflow(mean_losses, total("score", data, candidates).peaks()[0])
    return np.append(mean_losses, mean_losses.argmin())


def _comparison(
    entrants: Entrants, totals: Totals, gaps: Totals, data: Data, candidates: Candidates
) -> Comparison:
    mean_losses, means = totals.means()["mean_loss"], gaps.means()
    errors = _gap_standard_errors(mean_losses, means["scatter"] / gaps.weight, totals.n)
    n_effective = gaps.weight / float(means["squared_weight"][0])
    result = entrants.compared(totals.n, totals.n_skipped, n_effective, mean_losses, errors)
    if totals.n > _SIDE_BY_SIDE_ROWS or len(mean_losses) > _SIDE_BY_SIDE_CANDIDATES:
        return result
    return _side_by_side(result, data, candidates)


def _gap_standard_errors(mean_losses: Floats, scatters: Floats, n: Any) -> Floats:
    """Give √(n/(n−1) · Σ s²(δ − δ̄)²) / Σ s, where δ is a candidate's ℓ less that of the best.

    `scatters` are Σ s²(δ − δ̄)² over (𝓛 Σ s)².
    """
    return np.asarray(mean_losses * np.sqrt(n / np.where(n > 1, n - 1, np.nan) * scatters))


def _by_group(entrants: Entrants, data: Data, candidates: Candidates) -> Groups:
    scores = tally_scores(data, candidates)
    constants, measures = _gap_constants(scores.totals, data, candidates), error_measures(scores)
    n, mean_losses = measures["n"], measures["mean_loss"]
    gaps, sums = tally_gaps(data, candidates, scores, mean_losses, constants)
    errors = _gap_standard_errors(mean_losses, sums[:, :-1], n[:, None])
    results = Comparisons(entrants, n, measures["n_skipped"], 1 / sums[:, -1], mean_losses, errors)
    overall = _comparison(entrants, scores.totals, gaps, data, candidates)
    return groups_of(scores, data.by_headings, overall, results)


def _side_by_side(result: Comparison, data: Data, candidates: Candidates) -> Comparison:
    """Work a few rows out for each candidate, which may show a tie that rounding hid."""
    positions, rows = head(data, result.n)
    shown = one_hot(rows, candidates)
    weights = dict(zip(result.mean_loss, shown.w.tolist(), strict=True))
    best, *others = (
        each._replace(
            w=weights[each.name],
            examples=list(examples_of(positions, shown.rows, weights[each.name], each.b)),
        )
        for each in result._leaders
    )
    rmse = {name: mean_loss**0.5 for name, mean_loss in result.mean_loss.items()}
    tied = {*result.tied}
    tied |= {
        each.name for each in others if _tie_by_hand(best, each, rmse[each.name] - rmse[best.name])
    }
    in_order = tuple(name for name in rmse if name in tied)
    return replace(result, tied=in_order, _leaders=(best, *others), _rows=tuple(positions))


def _tie_by_hand(best: Contender, other: Contender, rmse_gap: float) -> bool:
    """Tell whether two candidates have the same 𝓛 in exact decimal arithmetic."""
    size = max(abs(example.y) for example in best.examples) + abs(best.b) + abs(other.b)
    if rmse_gap > _NEAR * (size or 1):
        return False
    first, second = (
        exact_mean_loss(each.examples, [*map(as_typed, [*each.w, each.b])])
        for each in (best, other)
    )
    return first == second

"""Score named candidates on the same rows, and say how sure the gaps are."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from linloss._base.types import DataLike, Floats, Missing
from linloss._engine.passes import total
from linloss._engine.rows import head
from linloss._inputs.data import Data, check_data
from linloss._inputs.faults import SMALLEST_MEAN_LOSS, check_can_read_twice, check_underflow
from linloss._inputs.line_up import Candidates
from linloss._inputs.theta import check_named_thetas
from linloss._render.arithmetic import as_typed, exact_mean_loss
from linloss._render.symbols import weight_labels
from linloss._results.comparison import Comparison, Contender
from linloss._verbs.explain import examples_of

_TIE = 1e-12  # A relative gap this small is float rounding.
_LEADERS_SHOWN = 10
_PARAMETERS_SHOWN = 4
_SIDE_BY_SIDE_ROWS = 10
_SIDE_BY_SIDE_CANDIDATES = 5
_NEAR = 1e-9  # Only where two RMSE differ by less than this share of y can rounding be the cause.


def compare(
    X: DataLike,
    y: DataLike,
    thetas: Mapping[Any, Any],
    *,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Comparison:
    """Find which of several θ has the least 𝓛, by how much, and how sure that gap is.

    All candidates are scored on the same rows: with `missing="skip"`, a row that lacks a feature
    of any candidate is skipped for all. With δ the per-row difference between a candidate's loss
    and the best one's, the gap is the mean of δ and its standard error is that of this mean.

    Args:
        X, y, sample_weight, missing: As for `mean_loss`.
        thetas: A `Theta` or a pair (w, b) for each name. Named weights may differ in features.

    Examples:
        >>> thetas = {"A": ([3, 10], 20), "B": ([3, 10], 22.5)}
        >>> result = compare([[50, 2], [30, 1]], [200, 115], thetas)
        >>> result.best, result.gap["A"], result.gap_standard_error["A"]
        ('B', 6.25, 37.5)
    """
    data, candidates = check_data(X, y, check_named_thetas(thetas), sample_weight, missing)
    check_can_read_twice(data, "compare")
    names: list[Hashable] = list(thetas)
    totals = total("mean_loss", data, candidates.w, candidates.b)
    mean_loss = totals.means()["mean_loss"]
    if mean_loss.min() < SMALLEST_MEAN_LOSS:
        check_underflow(mean_loss, total("score", data, candidates.w, candidates.b).peaks()[0])
    ranking = np.argsort(mean_loss, kind="stable").tolist()
    best = ranking[0]
    gap = mean_loss - mean_loss[best]
    gap_standard_error, n_effective = _gap_standard_errors(data, candidates, mean_loss, best)

    parameters = np.column_stack([candidates.on_columns(candidates.features).w, candidates.b])
    differing = np.flatnonzero((parameters != parameters[0]).any(axis=0))
    labels = [*weight_labels(data.names and candidates.features, parameters.shape[1] - 1), "b"]

    is_tied = gap <= _TIE * mean_loss[best]
    positions: list[int] = []
    shown = parameters[:, differing[:_PARAMETERS_SHOWN]]
    leaders = {
        k: Contender(names[k], shown[k].tolist(), float(candidates.b[k]), [], [])
        for k in ranking[:_LEADERS_SHOWN]
    }
    if totals.n <= _SIDE_BY_SIDE_ROWS and len(names) <= _SIDE_BY_SIDE_CANDIDATES:
        positions, rows = head(data, totals.n)
        for k, each in leaders.items():
            w = candidates.w[k].tolist()
            leaders[k] = each._replace(w=w, examples=list(examples_of(positions, rows, w, each.b)))
        for k in ranking[1:]:
            rmse_gap = mean_loss[k] ** 0.5 - mean_loss[best] ** 0.5
            is_tied[k] = is_tied[k] or _tie_by_hand(leaders[best], leaders[k], rmse_gap)

    return Comparison(
        best=names[best],
        tied=tuple(names[k] for k in np.flatnonzero(is_tied) if k != best),
        mean_loss=dict(zip(names, mean_loss.tolist(), strict=True)),
        gap=dict(zip(names, gap.tolist(), strict=True)),
        gap_standard_error=dict(zip(names, gap_standard_error.tolist(), strict=True)),
        differing=tuple(labels[i] for i in differing),
        n=totals.n,
        n_skipped=totals.n_skipped,
        _leaders=tuple(leaders.values()),
        _rows=tuple(positions),
        _n_effective=n_effective,
    )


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


def _gap_standard_errors(
    data: Data, candidates: Candidates, mean_losses: Floats, best: int
) -> tuple[Floats, float]:
    """Give √(n/(n−1) · Σ s²(δ − δ̄)²) / Σ s, where δ is a candidate's ℓ less that of the best.

    Also give (Σ s)² / Σ s², the number of equally weighted rows that would tell as much.
    """
    totals = total("gap", data, candidates.w, candidates.b, np.append(mean_losses, best))
    means = totals.means()
    correction = totals.n / (totals.n - 1) if totals.n > 1 else np.nan
    standard_errors = mean_losses * np.sqrt(correction * means["scatter"] / totals.weight)
    return standard_errors, totals.weight / float(means["squared_weight"][0])

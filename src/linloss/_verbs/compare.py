"""Score named candidates on the same rows, and say how sure the gaps are."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from linloss import reference
from linloss._base.types import DataLike, Floats, Missing
from linloss._engine.passes import total
from linloss._engine.rows import head
from linloss._inputs.data import Data, check_data
from linloss._inputs.faults import SMALLEST_MEAN_LOSS, check_can_read_twice, check_underflow
from linloss._inputs.line_up import Candidates
from linloss._inputs.theta import check_named_thetas
from linloss._render.symbols import weight_labels
from linloss._results.comparison import Comparison, Contender

_TIE = 1e-12  # A relative gap this small is float rounding.
_LEADERS_SHOWN = 10
_PARAMETERS_SHOWN = 4
_SIDE_BY_SIDE_ROWS = 10
_SIDE_BY_SIDE_CANDIDATES = 5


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

    positions: list[int] = []
    examples: list[tuple[list[float], float]] = []
    if totals.n <= _SIDE_BY_SIDE_ROWS and len(names) <= _SIDE_BY_SIDE_CANDIDATES:
        positions, rows = head(data, totals.n)
        examples = list(zip(rows.X.tolist(), np.asarray(rows.y).tolist(), strict=True))

    def contender(k: int) -> Contender:
        w, b = candidates.w[k].tolist(), float(candidates.b[k])
        y_hat = [reference.predict_row(x, w, b) for x, _ in examples]
        loss = list(map(reference.row_loss, y_hat, (observed for _, observed in examples)))
        return Contender(
            names[k], parameters[k, differing[:_PARAMETERS_SHOWN]].tolist(), y_hat, loss
        )

    return Comparison(
        best=names[best],
        tied=tuple(names[k] for k in np.flatnonzero(gap <= _TIE * mean_loss[best]) if k != best),
        mean_loss=dict(zip(names, mean_loss.tolist(), strict=True)),
        gap=dict(zip(names, gap.tolist(), strict=True)),
        gap_standard_error=dict(zip(names, gap_standard_error.tolist(), strict=True)),
        differing=tuple(labels[i] for i in differing),
        n=totals.n,
        n_skipped=totals.n_skipped,
        _leaders=tuple(map(contender, ranking[:_LEADERS_SHOWN])),
        _rows=tuple(positions),
        _n_effective=n_effective,
    )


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

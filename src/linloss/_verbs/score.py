"""`score`."""

import math
from typing import Any

import numpy as np

from linloss._base.types import DataLike, Missing, ParameterLike
from linloss._engine.passes import total
from linloss._inputs.data import check_data
from linloss._inputs.faults import check_underflow
from linloss._inputs.theta import check_theta
from linloss._results.score import Score


def score(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike,
    *,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Score:
    """Compute 𝓛, RMSE, MAE, the mean and largest errors and R², in one pass.

    >>> result = score([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    >>> result.mean_loss, result.mae, result.mean_error, result.worst_row
    (62.5, 7.5, -2.5, 0)
    """
    data, candidates = check_data(X, y, check_theta(w, b), sample_weight, missing)
    totals = total("score", data, candidates.w, candidates.b)
    measures: dict[str, Any] = totals.means()
    mean_losses = measures["mean_loss"]
    measures["rmse"] = np.sqrt(mean_losses)
    measures["max_error"], worst_rows = totals.peaks()
    check_underflow(mean_losses, measures["max_error"])
    measures["worst_row"] = (
        data.source.positions(worst_rows) if data.in_order else worst_rows * np.nan
    )
    # The variance of y is kept apart from a power of two, so that it stays within range.
    spread_of_y, exponent = math.frexp(totals.moments()[1][0, 0])
    variance_of_y = spread_of_y / totals.weight * spread_of_y
    with np.errstate(over="ignore"):
        measures["r2"] = 1 - np.ldexp(mean_losses, -2 * exponent) / (variance_of_y or np.nan)
    unpacked = {name: candidates.unpack(values) for name, values in measures.items()}
    return Score(totals.n, totals.n_skipped, **unpacked)

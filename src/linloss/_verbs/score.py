"""`score`."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from linloss._base.types import DataLike, KeysLike, Missing, ParameterLike
from linloss._core import Totals
from linloss._engine.passes import total
from linloss._inputs.data import Data, check_data
from linloss._inputs.faults import check_underflow
from linloss._inputs.line_up import Candidates
from linloss._inputs.theta import check_theta
from linloss._results.score import Score

if TYPE_CHECKING:
    from linloss._results.groups import Groups


def score(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    by: KeysLike = None,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Any:
    """Compute 𝓛, RMSE, MAE, the mean and largest errors and R², in one pass.

    The result is a `Score`. With `by`, which is a column's name, a list of names or one key per
    row, it is `Groups` of them.

    >>> result = score([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    >>> result.mean_loss, result.mae, result.mean_error, result.worst_row
    (62.5, 7.5, -2.5, 0)
    >>> score([[50, 2], [30, 1]], [200, 115], [3, 10], 20, by=["Lyon", "Lille"])["Lille"].mean_loss
    25.0
    """
    data, candidates = check_data(X, y, check_theta(w, b), sample_weight, missing, by)
    if data.by:
        return _by_group(data, candidates)
    return _score_of(total("score", data, candidates), data, candidates)


def _score_of(totals: Totals, data: Data, candidates: Candidates) -> Score:
    measures: dict[str, Any] = totals.means()
    mean_losses = measures["mean_loss"]
    measures["rmse"] = np.sqrt(mean_losses)
    measures["max_error"], worst_rows = totals.peaks()
    check_underflow(mean_losses, measures["max_error"])
    measures["worst_row"] = _as_numbered(worst_rows, data)
    # The variance of y is kept apart from a power of two, so that it stays within range.
    spread_of_y, exponent = math.frexp(totals.moments()[1][0, 0])
    variance_of_y = spread_of_y / totals.weight * spread_of_y
    with np.errstate(over="ignore"):
        measures["r2"] = 1 - np.ldexp(mean_losses, -2 * exponent) / (variance_of_y or np.nan)
    unpacked = {name: candidates.unpack(values) for name, values in measures.items()}
    return Score(totals.n, totals.n_skipped, **unpacked)


def _as_numbered(rows: NDArray[Any], data: Data) -> NDArray[Any]:
    return data.source.positions(rows) if data.in_order else rows * np.nan


def _by_group(data: Data, candidates: Candidates) -> "Groups":
    from linloss._algebra.group_scores import error_measures, variances_of_y
    from linloss._engine.groups import tally_scores
    from linloss._results.by_group import Scores
    from linloss._results.groups import groups_of

    tallies = tally_scores(data, candidates)
    overall, fields = _score_of(tallies.totals, data, candidates), error_measures(tallies)
    fields["worst_row"] = _as_numbered(fields["worst_row"], data)
    variances = variances_of_y(tallies.by_name[0])[:, None]
    with np.errstate(over="ignore"):
        fields["r2"] = 1 - fields["mean_loss"] / np.where(variances > 0, variances, np.nan)
    if not candidates.many:
        fields = {name: values.ravel() for name, values in fields.items()}
    return groups_of(tallies, data.by_headings, overall, Scores(fields))

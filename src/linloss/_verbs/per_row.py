"""`predict` and `losses`, which give one value per row."""

from typing import Any

import numpy as np

from linloss._base.types import DataLike, Floats, Missing, ParameterLike
from linloss._core import shortcut
from linloss._engine.passes import per_row
from linloss._inputs.data import NO_Y, check_data
from linloss._inputs.out import check_out
from linloss._inputs.pairing import uncertain_order
from linloss._inputs.theta import check_theta


def predict(
    X: DataLike,
    w: ParameterLike,
    b: ParameterLike,
    *,
    missing: Missing = "raise",
    out: Floats | None = None,
) -> Floats:
    """Compute ŷ = w·x + b for each row.

    X is (N, d): an array, a list, a table or a file. w is (d,) or (K, d), or maps column names to
    weights; b is a number or (K,). The result is (N,), or (N, K) for K candidates, and goes to
    `out` if given. With missing="skip", a row with a missing value gives NaN.

    >>> predict([[50, 2], [30, 1]], [3, 10], 20)
    array([190., 120.])
    """
    result: Floats | None = (
        None if out is not None else shortcut("predict", X, None, w, b, None, missing)
    )
    return _per_row("predict", X, NO_Y, w, b, missing, out) if result is None else result


def losses(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike,
    *,
    missing: Missing = "raise",
    out: Floats | None = None,
) -> Floats:
    """Compute ℓ = (ŷ − y)² for each row.

    y is (N,), or a column's name. The rest is as in `predict`.

    >>> losses([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    array([100.,  25.])
    """
    result: Floats | None = (
        None if out is not None else shortcut("losses", X, y, w, b, None, missing)
    )
    return _per_row("losses", X, y, w, b, missing, out) if result is None else result


def _per_row(
    task: str, X: Any, y: Any, w: Any, b: Any, missing: Missing, out: Floats | None
) -> Floats:
    data, candidates = check_data(X, y, check_theta(w, b), None, missing)
    if not data.in_order:
        raise uncertain_order()
    streams_to_out = out is not None and data.source.n_rows is None
    if out is not None and data.source.n_rows is not None:
        check_out(out, candidates.shape_for(data.source.n_rows), data, (w, b))
    result: Floats = per_row(task, data, candidates, None if streams_to_out else out)
    if out is None or not streams_to_out:
        return result
    result = np.asarray(result)  # Only reading told the length.
    check_out(out, result.shape, data, (w, b))
    out[...] = result
    return out

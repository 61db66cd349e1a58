"""`predict` and `losses`, which give one value per row."""

from linloss._base.types import DataLike, Floats, Missing, ParameterLike
from linloss._core import shortcut
from linloss._engine.per_row import values_per_row
from linloss._inputs.data import NO_Y


def predict(
    X: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    missing: Missing = "raise",
    out: Floats | None = None,
) -> Floats:
    """Compute ŷ = w·x + b for each row.

    X is (N, d): an array, a list, a table or a file. w is (d,) or (K, d), or maps column names to
    weights; b is a number or (K,). One model may stand for both: a `Theta`, a `Fit`, a scikit-learn
    estimator, or the name of a column that holds ŷ.

    The result is (N,), or (N, K) for K candidates, and goes to
    `out` if given. With missing="skip", a row with a missing value gives NaN.

    >>> predict([[50, 2], [30, 1]], [3, 10], 20)
    array([190., 120.])
    """
    result: Floats | None = (
        None if out is not None else shortcut("predict", X, None, w, b, None, missing)
    )
    return values_per_row("predict", X, NO_Y, w, b, missing, out) if result is None else result


def losses(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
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
    return values_per_row("losses", X, y, w, b, missing, out) if result is None else result

"""Read θ from a scikit-learn estimator."""

import warnings
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from linloss._base.errors import Message, type_error, value_error
from linloss._base.types import Floats

# Far probes expose a link function or a clipped scaler that looks straight near the data.
_PROBE_DISTANCES = np.repeat([0.0, 1.0, 1e3, 1e9], 4)[:, np.newaxis]
_TOLERANCE = 1e-7  # A support vector machine predicts by another, less accurate, sum.


def read_estimator(estimator: Any) -> tuple[Any, float]:
    *scalers, model = _steps(estimator)
    coefficients, intercept = _coefficients(model)
    maps = list(map(_affine_map, scalers))

    # Together, the scalers hand gain·x + offset to the model.
    gain, offset = np.ones_like(coefficients), np.zeros_like(coefficients)
    for scaler_gain, scaler_offset in maps:
        gain, offset = scaler_gain * gain, scaler_gain * offset + scaler_offset
    w, b = coefficients * gain, intercept + float(coefficients @ offset)

    scaled_probes = _PROBE_DISTANCES * np.random.default_rng(0).normal(size=(16, len(w)))
    probes = (scaled_probes - offset) / gain
    size = np.abs(probes) @ np.abs(w) + np.abs(coefficients) @ np.abs(offset) + abs(intercept)
    if not np.all(np.abs(_predict(estimator, probes) - (probes @ w + b)) <= _TOLERANCE * size):
        raise value_error(
            "estimator must predict w·x + b, but the predictions of this {kind} are not those of "
            "its coef_ and intercept_; use a model without a link function, class labels or "
            "clipping",
            kind=_name(estimator),
        )

    names = getattr((*scalers, model)[0], "feature_names_in_", None)
    return w if names is None else dict(zip(map(str, names), w.tolist(), strict=True)), b


def _steps(estimator: Any) -> list[Any]:
    """Flatten pipelines and parameter searches into the steps that act on the data."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Pipeline):
        return [estimator]
    active = [step for _, step in estimator.steps if step not in (None, "passthrough")]
    return [inner for step in active for inner in _steps(step)]


def _coefficients(model: Any) -> tuple[Floats, float]:
    if hasattr(model, "fit"):
        _check_fitted(model)
    if not all(hasattr(model, attribute) for attribute in ("coef_", "intercept_", "predict")):
        raise type_error(
            "estimator must be a linear regressor with coef_ and intercept_, such as "
            "LinearRegression or Ridge, got {kind}",
            kind=_name(model),
        )
    dense = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    coefficients = np.atleast_2d(np.asarray(dense, dtype=np.float64))
    if len(coefficients) != 1:
        raise value_error(
            "estimator must have one output, but this {kind} has {n}; fit one regressor per target",
            kind=_name(model),
            n=len(coefficients),
        )
    return coefficients[0], float(np.ravel(model.intercept_)[0])


def _affine_map(scaler: Any) -> tuple[Floats, Floats]:
    """Give the gain and offset with which a scaler maps x to gain·x + offset."""
    if not isinstance(scaler, StandardScaler | RobustScaler | MaxAbsScaler | MinMaxScaler):
        raise type_error(
            "estimator may only scale its features, with StandardScaler, RobustScaler, "
            "MinMaxScaler or MaxAbsScaler, but it has a {kind} step; transform X yourself and pass "
            "the last step alone",
            kind=_name(scaler),
        )
    _check_fitted(scaler)
    scale = np.asarray(1.0 if scaler.scale_ is None else scaler.scale_, dtype=np.float64)
    if isinstance(scaler, MinMaxScaler):
        return scale, np.asarray(scaler.min_, dtype=np.float64)
    centre = 0.0
    if isinstance(scaler, StandardScaler) and scaler.with_mean:
        centre = scaler.mean_
    elif isinstance(scaler, RobustScaler) and scaler.with_centering:
        centre = scaler.center_
    return 1 / scale, -centre / scale


def _check_fitted(step: Any) -> None:
    message = Message(
        "This {kind} instance is not fitted yet. Call 'fit' with appropriate arguments before "
        "using this estimator.",
        kind=_name(step),
    )
    check_is_fitted(step, msg=message)


def _predict(estimator: Any, probes: Floats) -> Floats:
    # The probes have no column names and may overflow a link function: neither is the user's doing.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        y_hat = np.ravel(estimator.predict(probes.copy()))  # A scaler may work in place.
    return y_hat if y_hat.dtype.kind == "f" else np.full(len(probes), np.nan)


def _name(estimator: Any) -> str:
    return type(estimator).__name__

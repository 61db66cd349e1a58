"""Read θ from a scikit-learn estimator."""

from typing import Any

import numpy as np

from linloss._base.errors import type_error, value_error
from linloss._base.types import Floats
from linloss._model.estimator.one_hot import fold_category
from linloss._model.estimator.probes import check_predictions
from linloss._model.estimator.steps import check_fitted, kind_of, steps_of
from linloss._model.estimator.trace import Trace


def read_estimator(estimator: Any) -> tuple[Any, float]:
    steps = steps_of(estimator)
    *transformers, model = steps
    coefficients, intercept = _coefficients(model)
    n_columns = getattr(steps[0], "n_features_in_", len(coefficients))
    trace = Trace(transformers, n_columns)
    names = getattr(steps[0], "feature_names_in_", None)
    if names is not None:
        names = list(map(str, names))
    elif trace.encodings:
        raise value_error(
            "estimator has a OneHotEncoder but no column names, which a category needs: fit it on "
            "a pandas or Polars DataFrame whose column names are text"
        )

    variable, gain, offset = trace.outputs
    weights = np.bincount(variable, coefficients * gain, trace.n_variables).astype(np.float64)
    w, b = weights[:n_columns], intercept + float(coefficients @ offset)
    categories = {
        column: fold_category(names[column], encodings, weights, w[column])
        for column, encodings in trace.encodings.items()
        if names
    }
    w[list(categories)] = 0  # What such a column adds as a number is now in its levels.

    size_of_b = float(np.abs(coefficients) @ np.abs(offset)) + abs(intercept)
    check_predictions(estimator, trace, names, w, categories, b, size_of_b)
    if names is None:
        return w, b
    used = {*variable[variable < n_columns].tolist(), *categories}
    return {
        names[i]: categories[i].by_level if i in categories else float(w[i]) for i in sorted(used)
    }, b


def _coefficients(model: Any) -> tuple[Floats, float]:
    if hasattr(model, "fit"):
        check_fitted(model)
    if not all(hasattr(model, attribute) for attribute in ("coef_", "intercept_", "predict")):
        raise type_error(
            "estimator must be a linear regressor with coef_ and intercept_, such as "
            "LinearRegression or Ridge, got {kind}",
            kind=kind_of(model),
        )
    dense = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    coefficients = np.atleast_2d(np.asarray(dense, dtype=np.float64))
    if len(coefficients) != 1:
        raise value_error(
            "estimator must have one output, but this {kind} has {n}; fit one regressor per target",
            kind=kind_of(model),
            n=len(coefficients),
        )
    return coefficients[0], float(np.ravel(model.intercept_)[0])

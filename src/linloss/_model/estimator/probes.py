"""Check θ against the estimator's own predictions, on rows made up for the purpose."""

import warnings
from importlib.util import find_spec
from typing import Any

import numpy as np

from linloss._base.errors import Message, value_error
from linloss._base.types import Floats
from linloss._model.estimator.one_hot import Category
from linloss._model.estimator.steps import kind_of
from linloss._model.estimator.trace import Trace

# Far probes expose a link function or a clipped scaler that looks straight near the data.
_DISTANCES = np.repeat([0.0, 1.0, 1e3, 1e9], 4)
_CELLS_PER_BATCH = 2**22
# A support vector machine predicts by another, less accurate, sum, and an encoder may give float32.
_TOLERANCE = 1e-6


def check_predictions(
    estimator: Any,
    trace: Trace,
    names: list[str] | None,
    w: Floats,
    categories: dict[int, Category],
    b: float,
    size_of_b: float,
) -> None:
    """Probe near and far, and then each level at distance 0, where no large term can hide it."""
    n_levels = max((len(category.values) for category in categories.values()), default=0)
    distances = np.concatenate([_DISTANCES, np.zeros(n_levels)])
    centre, spread = _centre_and_spread(trace)
    random = np.random.default_rng(0)
    n_rows = max(len(_DISTANCES), _CELLS_PER_BATCH // trace.dense_width)
    for first in range(0, len(distances), n_rows):
        rows = np.arange(first, min(first + n_rows, len(distances)))
        X = centre + spread * distances[rows, np.newaxis] * random.normal(size=(len(rows), len(w)))
        y_hat, size = X @ w + b, np.abs(X) @ np.abs(w) + size_of_b
        values = {}
        for column, category in categories.items():
            chosen = rows % len(category.values)
            values[column] = category.values[chosen]
            y_hat += category.weights[chosen]
            size += np.abs(category.weights[chosen])
        probes = X if names is None or trace.only_scales else _table(names, X, values)
        if not np.all(np.abs(_predict(estimator, probes) - y_hat) <= _TOLERANCE * size):
            raise value_error(
                "estimator must predict w·x + b, but the predictions of this {kind} are not those "
                "of its coef_ and intercept_; use a model without a link function, class labels or "
                "clipping",
                kind=kind_of(estimator),
            )


def _centre_and_spread(trace: Trace) -> tuple[Floats, Floats]:
    """For each column of X, give the value that is scaled to 0 and the step scaled to 1."""
    variable, gain, offset = (field[trace.outputs.gain != 0] for field in trace.outputs)
    centre, spread = np.zeros(trace.n_variables), np.ones(trace.n_variables)
    centre[variable], spread[variable] = -offset / gain, 1 / gain
    return centre[: trace.n_columns], spread[: trace.n_columns]


def _table(names: list[str], X: Floats, values: dict[int, Any]) -> Any:
    """Build a frame with the library at hand: an estimator fitted on either one takes the other."""
    columns = {name: values.get(i, X[:, i]) for i, name in enumerate(names)}
    if find_spec("pandas"):
        import pandas

        return pandas.DataFrame(columns)
    if find_spec("polars"):
        import polars

        return polars.DataFrame({name: column.tolist() for name, column in columns.items()})
    message = Message("checking an estimator fitted on a table needs pandas or Polars: install one")
    raise ModuleNotFoundError(message, name="pandas")


def _predict(estimator: Any, probes: Any) -> Floats:
    # The probes may lack column names or overflow a link function: neither is the user's doing.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        y_hat = np.ravel(estimator.predict(probes))
    return y_hat if y_hat.dtype.kind == "f" else np.full(len(y_hat), np.nan)

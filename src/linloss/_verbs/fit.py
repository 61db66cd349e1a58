"""`summarize` and `fit`, which both start from the moments of the data."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any

import numpy as np

from linloss._algebra.moments import Moments
from linloss._base.errors import value_error
from linloss._base.types import DataLike, Missing
from linloss._engine.passes import total
from linloss._inputs.data import Data, check_features
from linloss._inputs.own_column import check_not_own_column
from linloss._results.fit import Fit, fit_of
from linloss._results.summary import Summary

_MOST_FEATURES = 2048


def summarize(
    X: DataLike,
    y: DataLike,
    *,
    features: Iterable[Hashable] | None = None,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Summary:
    """Reduce the data, in one pass, to about d²/2 numbers that give 𝓛 for every θ.

    `features` chooses the columns of a table, or names those of an array.

    >>> summary = summarize([[50, 2], [30, 1]], [200, 115])
    >>> summary.mean_loss([3, 10], [20, 22.5]).round(9)
    array([62.5 , 56.25])
    """
    data = check_features(X, y, features, sample_weight, missing)
    moments = _read_moments(X, y, data)
    return Summary(
        moments.n,
        moments.n_skipped,
        data.n_features,
        data.names,
        data.target,
        data.columns,
        moments,
    )


def fit(
    X: DataLike,
    y: DataLike,
    *,
    features: Iterable[Hashable] | None = None,
    intercept: bool = True,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Fit:
    """Find the θ with the least 𝓛, and the standard errors of its parameters.

    `features` chooses the columns of a table, or names those of an array. intercept=False holds b
    at 0. Where several θ are equally good, the one with the least ‖w‖ is returned.

    >>> best = fit([0, 1, 2, 3], [1, 3, 5, 7])
    >>> best.w, best.b
    (array([2.]), 1.0)
    """
    data = check_features(X, y, features, sample_weight, missing)
    gradient = None if data.source.once else partial(total, "precise_gradient", data)
    return fit_of(_read_moments(X, y, data), data.names, bool(intercept), gradient)


def _read_moments(X: Any, y: Any, data: Data) -> Moments:
    d = data.n_features
    if d > _MOST_FEATURES:
        raise value_error(
            "a summary or a fit takes at most {most} features, got {d}: drop some, or minimise "
            "with loss_and_gradient, which has no limit",
            most=_MOST_FEATURES,
            d=d,
        )
    moments = Moments(total("summary", data, np.zeros((1, d)), np.zeros(1)))
    check_not_own_column(moments.features_equal_to_y(), X, y, data)
    return moments

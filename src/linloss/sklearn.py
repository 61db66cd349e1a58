"""A scikit-learn regressor that linloss fits."""

import numbers
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import narwhals.stable.v2 as nw
import numpy as np

from linloss._base.errors import Message, Option, message_of, type_error, value_error
from linloss._base.extras import require
from linloss._base.types import DataLike, Floats
from linloss._inputs.data import Data, check_features
from linloss._inputs.method import Method, check_method
from linloss._results.fit import Fit, flat_w
from linloss._results.summary import Summary
from linloss._verbs.per_row import predict
from linloss._verbs.summarize import refined_solution, summaries_of

require("sklearn", extra="sklearn", purpose="linloss.sklearn")

from sklearn.base import BaseEstimator, RegressorMixin  # noqa: E402
from sklearn.utils.validation import (  # noqa: E402
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

__all__ = ["LinearRegression"]


class LinearRegression(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Least squares for one target, from all the rows at once or from batches of them.

    Args:
        fit_intercept: False holds b at 0.
        ridge: With λ above 0, minimise 𝓛 + λ‖w‖². The `alpha` of scikit-learn's `Ridge` is λ times
            the number of rows, or times the sum of the sample weights.

    Attributes:
        coef_, intercept_: w and b.
        fit_: The `linloss.Fit`, with its standard errors and p-values.
        n_features_in_, feature_names_in_: As for any estimator.

    Examples:
        >>> model = LinearRegression().fit([[0], [1], [2]], [1, 3, 5])
        >>> model.predict([[10]])
        array([21.])
    """

    _summary: Summary | None  # That of the rows so far, once one of them has some weight.
    _n_rows: int

    def __init__(self, fit_intercept: bool = True, ridge: float = 0) -> None:
        self.fit_intercept = fit_intercept
        self.ridge = ridge

    def fit(self, X: DataLike, y: DataLike, sample_weight: DataLike = None) -> Self:
        """Forget any earlier rows, and fit these."""
        method = self._method()
        # If this call fails, the old model must not stay beside the names of the new features.
        for name in ("_summary", "_n_rows", "fit_", "coef_", "intercept_"):
            self.__dict__.pop(name, None)
        data, summary, n_rows = self._read(X, y, sample_weight, reset=True)
        if summary is None:
            raise value_error("sample_weight must be positive somewhere, but every weight is zero")
        self._keep(summary._fit_of(refined_solution(summary, data, method).solution, method))
        self._summary, self._n_rows = summary, n_rows
        return self

    def partial_fit(self, X: DataLike, y: DataLike, sample_weight: DataLike = None) -> Self:
        """Add rows, and fit all the rows so far with the parameters that are now set.

        A row without a sample weight has the weight 1. A batch that is refused adds nothing.
        """
        method = self._method()
        _, batch, n_rows = self._read(X, y, sample_weight, reset=not hasattr(self, "_summary"))
        n_rows += getattr(self, "_n_rows", 0)
        earlier = getattr(self, "_summary", None)
        summary = earlier + batch if earlier and batch else earlier or batch
        if summary:
            best = summary.fit(intercept=method.intercept, ridge=method.ridge)
            self._keep(replace(best, n_skipped=n_rows - best.n))
        self._summary, self._n_rows = summary, n_rows
        return self

    def predict(self, X: DataLike) -> Floats:
        """Compute ŷ for each row."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        with _without_skipping():
            return predict(X, self.coef_, self.intercept_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def _method(self) -> Method:
        if not isinstance(self.fit_intercept, bool | np.bool_):
            raise type_error(
                "fit_intercept must be True or False, got {given!r}", given=self.fit_intercept
            )
        return check_method(self.fit_intercept, self.ridge, False)

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """Check the shape and the names of X. Its values are checked by the pass that uses them."""
        as_it_is = (reset or hasattr(self, "feature_names_in_")) and _is_frame_of_numbers(X)
        return validate_data(
            self, _unmasked(X), reset=reset, skip_check_array=as_it_is, ensure_all_finite=False
        )

    def _read(
        self, X: Any, y: Any, sample_weight: Any, *, reset: bool
    ) -> tuple[Data, Summary | None, int]:
        """Open some rows, summarise them unless none has any weight, and count them."""
        X, y = self._checked(X, reset=reset), column_or_1d(_unmasked(y), warn=True)
        if isinstance(sample_weight, numbers.Real):
            sample_weight = np.full(len(y), sample_weight)
        elif sample_weight is not None:
            sample_weight = column_or_1d(_unmasked(sample_weight))
        check_consistent_length(X, y, sample_weight)
        is_weightless = sample_weight is not None and bool((sample_weight == 0).all())
        names = getattr(self, "feature_names_in_", None)
        # Rows of no weight are still read, so that a bad value is refused in any batch.
        data = check_features(X, y, names, None if is_weightless else sample_weight, "raise")
        with _without_skipping():
            summary, _, _ = summaries_of(data)  # In scikit-learn, y may be a column of X.
        return data, None if is_weightless else summary, len(y)

    def _keep(self, best: Fit) -> None:
        self.fit_, self.coef_, self.intercept_ = best, flat_w(best.w).copy(), best.b


def _is_frame_of_numbers(X: Any) -> bool:
    """Say whether X has named columns that can be read where they lie, with no matrix made."""
    if isinstance(X, np.ndarray):
        return False
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame) or not frame.columns:
        return False
    return all(
        isinstance(name, str) and (dtype.is_integer() or dtype.is_float() or dtype.is_boolean())
        for name, dtype in frame.schema.items()
    )


def _unmasked(values: Any) -> Any:
    """Put NaN in masked cells, since scikit-learn would use the numbers under the mask."""
    is_masked = isinstance(values, np.ma.MaskedArray) and values.mask.any()
    return values.astype(np.float64).filled(np.nan) if is_masked else values


@contextmanager
def _without_skipping() -> Iterator[None]:
    """Reword the error for a missing value, whose way out is an option that an estimator lacks."""
    try:
        yield
    except ValueError as error:
        message = message_of(error)
        if isinstance(message, Message) and Option("missing", "skip") in message.parts.values():
            raise value_error(
                "{role} has a missing value (NaN) at {place}: leave that row out, or fill it in, "
                "as SimpleImputer does",
                **message.parts,
            ) from None
        raise

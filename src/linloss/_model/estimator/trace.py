"""Follow the columns of X through an estimator's transformers, up to its regressor."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    RobustScaler,
    StandardScaler,
)

from linloss._base.errors import type_error
from linloss._base.types import Floats
from linloss._model.estimator.one_hot import Encoding, read_encoding
from linloss._model.estimator.steps import check_fitted, kind_of, steps_of

_SCALERS = (StandardScaler, RobustScaler, MaxAbsScaler, MinMaxScaler)


class Columns(NamedTuple):
    """What one step hands to the next: each column is gain·variable + offset."""

    variable: NDArray[np.intp]
    gain: Floats
    offset: Floats

    @classmethod
    def unscaled(cls, first: int, stop: int) -> "Columns":
        return cls(np.arange(first, stop), np.ones(stop - first), np.zeros(stop - first))


class Trace:
    """What the transformers make of X.

    The variables are numbered: first the columns of X, then each 0-or-1 column of an encoder.

    Attributes:
        outputs: The columns that the regressor gets.
        encodings: By position in X, each way in which a column is encoded.
        dense_width: The most columns that any step holds in a dense matrix.
        only_scales: Whether all the steps are scalers, which take an array even if they were fitted
            on a table.
    """

    def __init__(self, transformers: list[Any], n_columns: int) -> None:
        self.n_columns = self.n_variables = self.dense_width = n_columns
        self.encodings: dict[int, list[Encoding]] = {}
        self.only_scales = all(isinstance(step, _SCALERS) for step in transformers)
        self.outputs = self._follow(transformers, Columns.unscaled(0, n_columns))

    def _follow(self, steps: list[Any], columns: Columns) -> Columns:
        for step in steps:
            if isinstance(step, FunctionTransformer) and step.func is None:
                continue  # This is what a ColumnTransformer makes of "passthrough".
            if not isinstance(step, (*_SCALERS, ColumnTransformer, OneHotEncoder)):
                raise type_error(
                    "estimator may only transform its features with StandardScaler, RobustScaler, "
                    "MinMaxScaler, MaxAbsScaler, OneHotEncoder or a ColumnTransformer of those, "
                    "but one of its steps is {kind}; transform X yourself and pass the last step "
                    "alone",
                    kind=kind_of(step),
                )
            check_fitted(step)
            if isinstance(step, ColumnTransformer):
                columns = self._split(step, columns)
            elif isinstance(step, OneHotEncoder):
                columns = self._encode(step, columns)
            else:
                columns = _scaled(columns, *_affine_map(step))
        return columns

    def _split(self, step: Any, columns: Columns) -> Columns:
        """Send its columns through each part of a ColumnTransformer, and join what comes out."""
        parts = [Columns.unscaled(0, 0)]
        for name, transformer, _ in step.transformers_:
            # scikit-learn keeps here the positions that names, masks, slices and selectors gave.
            positions = step._transformer_to_input_indices[name]
            if transformer != "drop" and positions:
                chosen = Columns(*(field[positions] for field in columns))
                weight = (step.transformer_weights or {}).get(name)
                part = self._follow(steps_of(transformer), chosen)
                parts.append(part if weight is None else _scaled(part, weight, 0.0))
        joined = Columns(*map(np.concatenate, zip(*parts, strict=True)))
        if not step.sparse_output_:
            self.dense_width = max(self.dense_width, len(joined.variable))
        return joined

    def _encode(self, encoder: Any, columns: Columns) -> Columns:
        variable, gain, offset = columns
        if np.any((variable >= self.n_columns) | (gain != 1) | (offset != 0)):
            raise type_error(
                "estimator has a OneHotEncoder on columns that are already scaled or encoded: put "
                "the encoder first, so that its levels are values of X"
            )
        first = self.n_variables
        for feature, column in enumerate(variable.tolist()):
            encoding, self.n_variables = read_encoding(encoder, feature, self.n_variables)
            self.encodings.setdefault(column, []).append(encoding)
        if not encoder.sparse_output:
            self.dense_width = max(self.dense_width, self.n_variables - first)
        return Columns.unscaled(first, self.n_variables)


def _scaled(columns: Columns, gain: Floats | float, offset: Floats | float) -> Columns:
    return Columns(columns.variable, gain * columns.gain, gain * columns.offset + offset)


def _affine_map(scaler: Any) -> tuple[Floats, Floats]:
    """Give the gain and offset with which a scaler maps x to gain·x + offset."""
    scale = np.asarray(1.0 if scaler.scale_ is None else scaler.scale_, dtype=np.float64)
    if isinstance(scaler, MinMaxScaler):
        return scale, np.asarray(scaler.min_, dtype=np.float64)
    centre = 0.0
    if isinstance(scaler, StandardScaler) and scaler.with_mean:
        centre = scaler.mean_
    elif isinstance(scaler, RobustScaler) and scaler.with_centering:
        centre = scaler.center_
    return 1 / scale, -centre / scale

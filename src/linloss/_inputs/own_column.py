"""The rule that y must not be fitted on itself, where it is passed as values."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from linloss._base.errors import Argument, value_error
from linloss._inputs.data import Data
from linloss._inputs.kinds import is_dask
from linloss._sources.files.names import loosely


def check_not_own_column(equal_to_y: Iterable[int], X: Any, y: Any, data: Data) -> None:
    """Refuse a feature that equals y in every row, unless y is known to be another column."""
    name_of_y = _name_of(y) if data.categories and data.target is None else None
    for role in data.categories:
        if name_of_y is not None and loosely(name_of_y) == loosely(role.name):
            raise value_error(
                "{argument} must not include the target {y!r}, which would fit itself",
                argument=Argument("categories"),
                y=name_of_y,
            )
    for position in equal_to_y:
        name = position if data.columns is None else data.columns[position]
        if data.target is None and _is_own_column(position, name, X, y, data):
            raise value_error(
                "the features must not include y's own column, but column {name!r} of X is y, "
                "which would fit itself: leave it out of X, or name the other columns of a table "
                "with features=[names]",
                name=name,
            )


def _is_own_column(position: int, name: Hashable, X: Any, y: Any, data: Data) -> bool:
    if data.columns is not None and (name_of_y := _name_of(y)) is not None:
        return loosely(name_of_y) == loosely(name)
    if data.n_features == 1:
        return False  # The line y = x is a fair exercise.
    if isinstance(X, np.ndarray) and not X.dtype.names:
        return isinstance(y, np.ndarray) and np.shares_memory(X[:, position], y)
    if is_dask(X) and not hasattr(X, "columns"):
        return is_dask(y) and X.name in getattr(y.dask, "layers", ())
    return data.columns is not None and not isinstance(X, list | tuple)


def _name_of(y: Any) -> Any:
    """Give the label of a series or of a frame of one column. Polars writes "" for none."""
    if hasattr(y, "chunks"):
        return None  # The name of a Dask array is that of its task.
    labels = getattr(y, "column_names", getattr(y, "columns", [getattr(y, "name", None)]))
    return None if labels[0] == "" else labels[0]

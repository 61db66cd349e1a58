"""Columns of keys, such as a category's levels or the groups of `by`, before they are coded."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import Label, value_error
from linloss._sources.numbered import numbered_array
from linloss._sources.values import Values


@dataclass(frozen=True)
class Key:
    """The role of a column of keys."""

    argument: str  # It is "by", "categories" or "cluster", or "X" for a category of the model.
    name: Hashable | None = None  # None stands for keys that are given as values.

    def __str__(self) -> str:
        return self.argument

    def __repr__(self) -> str:
        return self.argument if self.name is None else repr(self.name)


FOLD = Key("folds")  # Its codes come from no column.

Codes: TypeAlias = NDArray[np.int32]
Roles: TypeAlias = tuple[Key, ...]
CodesOf: TypeAlias = Callable[[Roles], Codes]  # This gives some roles' codes in the rows at hand.


def open_keys(given: Any, label: Label) -> Values:
    """Open a list, an array or a series. Converting a slice of it gives a list of `Numbered`."""
    if not isinstance(given, list | tuple | np.ndarray):
        from linloss._sources.frame_keys import series_keys

        if (values := series_keys(given)) is not None:
            return values
    # NumPy would turn a list of text and numbers, NaN included, into text.
    array = np.array(given, object) if isinstance(given, list | tuple) else np.asanyarray(given)
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if array.ndim != 1:
        raise value_error(
            "{label} must have the shape (N,) or (N, 1), got {shape}",
            label=label,
            shape=array.shape,
        )
    return Values(array, numbered_array)

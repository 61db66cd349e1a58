"""Columns of keys, such as a category's levels or the groups of `by`, before they are coded.

Each library numbers the keys of a slice in its own quickest way. Only the distinct keys are ever
made into Python values.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import Label, value_error
from linloss._sources.values import Values


@dataclass(frozen=True)
class Key:
    """The role of a column of keys."""

    argument: str  # It is "by", "categories" or "cluster", or "X" for a category of the model.
    name: Hashable | None = None  # None stands for keys that are given as values.

    def __str__(self) -> str:
        return self.argument


class Numbered(NamedTuple):
    """Consecutive keys. Two rows have the same number if they have the same stored value."""

    numbers: NDArray[Any]  # They are integers of 1, 2, 4 or 8 bytes.
    values_at: Callable[[NDArray[np.intp]], list[Any]]  # Gives the stored values of these rows.
    # Slices whose numberings are equal give each value the same number. None equals no other.
    numbering: Any = None
    absent: NDArray[np.bool_] | None = None  # The rows whose number means nothing.
    is_untyped: bool = False  # Whether text may stand for numbers, as in a CSV file.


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


def numbered_array(keys: NDArray[Any]) -> list[Numbered]:
    absent = np.ma.getmaskarray(keys) if hasattr(keys, "mask") else None
    keys = np.asarray(keys)
    if keys.dtype.kind in "biufM" and keys.itemsize <= 8:
        as_python = list if keys.dtype.kind == "M" else np.ndarray.tolist
        numbers = np.require(keys.view(f"i{keys.itemsize}"), requirements=["C", "A"])
        return [Numbered(numbers, lambda rows: as_python(keys[rows]), keys.dtype.str, absent)]
    values = list(keys) if keys.dtype.kind == "m" else keys.tolist()
    try:
        number_of = {value: i for i, value in enumerate(dict.fromkeys(values))}
        numbers = np.fromiter(map(number_of.__getitem__, values), np.int32, len(values))
    except TypeError:  # A value such as a list has no hash, and will be refused in its turn.
        numbers = np.arange(len(values))
    return [Numbered(numbers, lambda rows: [values[row] for row in rows.tolist()], None, absent)]

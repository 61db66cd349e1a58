"""Keys as numbers. Each library numbers a slice of keys in its own quickest way, so that only the
distinct keys are ever made into Python values."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Numbered(NamedTuple):
    """Consecutive keys. Two rows have the same number if they have the same stored value."""

    numbers: NDArray[Any]  # They are integers of 1, 2, 4 or 8 bytes.
    values_at: Callable[[NDArray[np.intp]], list[Any]]  # Gives the stored values of these rows.
    # Slices whose numberings are equal give each value the same number. None equals no other.
    numbering: Any = None
    absent: NDArray[np.bool_] | None = None  # The rows whose number means nothing.
    is_untyped: bool = False  # Whether text may stand for numbers, as in a CSV file.
    seconds: NDArray[np.int32] | None = None  # More digits, where the numbers are a hash.


def numbered_array(keys: NDArray[Any]) -> list[Numbered]:
    absent = np.ma.getmaskarray(keys) if hasattr(keys, "mask") else None
    keys = np.asarray(keys)
    if keys.dtype.kind in "biufM" and keys.itemsize <= 8:
        as_python = list if keys.dtype.kind == "M" else np.ndarray.tolist
        numbers = keys.view(f"i{keys.itemsize}")
        return [Numbered(numbers, lambda rows: as_python(keys[rows]), keys.dtype.str, absent)]
    values = list(keys) if keys.dtype.kind == "m" else keys.tolist()
    try:
        number_of = {value: i for i, value in enumerate(dict.fromkeys(values))}
        numbers = np.fromiter(map(number_of.__getitem__, values), np.int32, len(values))
    except TypeError:  # A value such as a list has no hash, and will be refused in its turn.
        numbers = np.arange(len(values))
    return [Numbered(numbers, lambda rows: [values[row] for row in rows.tolist()], None, absent)]

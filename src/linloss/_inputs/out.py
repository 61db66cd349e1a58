"""The rules for `out`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from linloss._base.errors import Message, type_error, value_error
from linloss._core import Batch
from linloss._inputs.data import Data


def check_out(out: Any, shape: tuple[int, ...], data: Data, theta: Iterable[Any]) -> None:
    """Raise unless `out` can take a result of this shape without touching an input."""
    if not isinstance(out, np.ndarray) or hasattr(out, "mask") or out.dtype != np.float64:
        found = type(out).__name__
        if hasattr(out, "dtype"):
            found = Message("{kind} of {dtype}", kind=found, dtype=str(out.dtype))
        raise type_error("out must be a plain NumPy array of float64, got a {found}", found=found)
    if out.shape != shape:
        raise value_error(
            "out must have the shape {shape}, got {given}", shape=shape, given=out.shape
        )
    if not out.flags.writeable:
        raise value_error("out must be writable, got a read-only array")
    arrays = [given for given in theta if isinstance(given, np.ndarray)]
    arrow_batches = []
    for values in data.source.in_memory():
        if isinstance(values.data, np.ndarray):
            arrays.append(values.data)
        elif not values.convert:
            arrow_batches.append(Batch(len(values.data), [values.data]))
            arrays += arrow_batches[-1].arrow_memory()
    if any(np.shares_memory(out, array) for array in arrays):
        raise value_error("out must not share memory with X, y, w or b: pass a separate array")

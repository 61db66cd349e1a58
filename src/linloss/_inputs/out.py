"""The rules for `out`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from linloss._core import Batch
from linloss._inputs.data import Data


def check_out(out: Any, shape: tuple[int, ...], data: Data, theta: Iterable[Any]) -> None:
    """Raise unless `out` can take a result of this shape without touching an input."""
    if not isinstance(out, np.ndarray) or hasattr(out, "mask") or out.dtype != np.float64:
        found = (
            f"{type(out).__name__} of {out.dtype}" if hasattr(out, "dtype") else type(out).__name__
        )
        raise TypeError(f"out must be a plain NumPy array of float64, got a {found}")
    if out.shape != shape:
        raise ValueError(f"out must have the shape {shape}, got {out.shape}")
    if not out.flags.writeable:
        raise ValueError("out must be writable, got a read-only array")
    arrays = [given for given in theta if isinstance(given, np.ndarray)]
    arrow_batches = []
    for values in data.source.in_memory():
        if isinstance(values.data, np.ndarray):
            arrays.append(values.data)
        elif not values.convert:
            arrow_batches.append(Batch(len(values.data), [values.data]))
            arrays += arrow_batches[-1].arrow_memory()
    if any(np.shares_memory(out, array) for array in arrays):
        raise ValueError("out must not share memory with X, y, w or b: pass a separate array")

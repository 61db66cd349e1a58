"""𝓛 as a hand-written Numba loop, for each order of X."""

import numba
import numpy as np

from benchmarks.cases import Array

_TILE = 1024


@numba.njit(parallel=True, fastmath=True)
def mean_loss_by_rows(X: Array, y: Array, w: Array, b: float) -> float:
    total = 0.0
    for i in numba.prange(len(y)):
        error = b - y[i]
        for j in range(len(w)):
            error += w[j] * X[i, j]
        total += error * error
    return total / len(y)


@numba.njit(parallel=True, fastmath=True)
def mean_loss_by_columns(columns: Array, y: Array, w: Array, b: float) -> float:
    total = 0.0
    for tile in numba.prange((len(y) + _TILE - 1) // _TILE):
        start = tile * _TILE
        observed = y[start : start + _TILE]
        errors = np.empty(len(observed))
        for i in range(len(errors)):
            errors[i] = b - observed[i]
        for j in range(len(w)):
            column, weight = columns[j, start : start + _TILE], w[j]
            for i in range(len(errors)):
                errors[i] += weight * column[i]
        for i in range(len(errors)):
            total += errors[i] * errors[i]
    return total / len(y)

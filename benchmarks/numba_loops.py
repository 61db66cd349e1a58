"""The loops that Numba compiles: the memory limit, and 𝓛 written by hand."""

import functools
from collections.abc import Callable

import numba
import numpy as np

from benchmarks.cases import Array

_TILE = 1024


@functools.cache
def reader(streams: int) -> Callable[[Array, int], int]:
    """Make a loop that only reads: each thread XORs the words of several places at once."""

    # `streams` is a constant here, so the inner loop unrolls and the outer one vectorises.
    @numba.njit(parallel=True)
    def read(words: Array, threads: int) -> int:
        length = len(words) // (threads * streams)
        parts = words[: threads * streams * length].reshape(threads, streams, length)
        checksums = np.empty(threads, np.uint64)
        for thread in numba.prange(threads):
            part, checksum = parts[thread], np.uint64(0)
            for i in range(length):
                for stream in range(streams):
                    checksum ^= part[stream, i]
            checksums[thread] = checksum
        total = np.uint64(0)
        for word in checksums:
            total ^= word
        for word in words[parts.size :]:
            total ^= word
        return total

    return read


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

"""Threads that do nothing but read, and XOR what they read."""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from benchmarks.cases import Array

Reader = Callable[[list[Array], int], list[int]]  # Buffers and threads give checksums.


@functools.cache
def _share_reader(streams: int) -> Callable[[Array, int, int], int]:
    # `streams` is a constant here, so the inner loop unrolls and the outer one vectorises.
    @numba.njit(nogil=True)
    def read_share(words: Array, thread: int, threads: int) -> int:
        share = words[len(words) * thread // threads : len(words) * (thread + 1) // threads]
        length = len(share) // streams
        parts = share[: streams * length].reshape(streams, length)
        checksum = np.uint64(0)
        for i in range(length):
            for stream in range(streams):
                checksum ^= parts[stream, i]
        for word in share[parts.size :]:
            checksum ^= word
        return checksum

    return read_share


@functools.cache
def on_numba_threads(streams: int) -> Reader:
    """These threads start soonest, since they spin while they wait."""
    read_share = _share_reader(streams)

    @numba.njit(parallel=True)
    def read(words: Array, checksums: Array) -> Array:
        for thread in numba.prange(len(checksums)):
            checksums[thread] = read_share(words, np.int64(thread), len(checksums))
        return checksums

    def read_all(buffers: list[Array], threads: int) -> list[int]:
        return [one for words in buffers for one in read(words, np.empty(threads, np.uint64))]

    return read_all


@functools.cache
def on_sleeping_threads(streams: int) -> Reader:
    """On a busy machine, spinning threads stall each other, which would flatter linloss."""
    read_share, pool = _share_reader(streams), ThreadPoolExecutor(numba.get_num_threads())

    def read_all(buffers: list[Array], threads: int) -> list[int]:
        def read(thread: int) -> list[int]:
            return [read_share(words, thread, threads) for words in buffers]

        others = pool.map(read, range(1, threads))
        return read(0) + [one for checksums in others for one in checksums]

    return read_all

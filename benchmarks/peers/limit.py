"""The memory limit: the time that as many threads need just to read as many bytes."""

from functools import partial
from typing import Any

import numpy as np

import linloss
from benchmarks.answers import WrongAnswer
from benchmarks.cases import Problem
from benchmarks.interfaces import Given
from benchmarks.race import Form, Forms, contender

STREAM_COUNTS = (1, 4, 8, 16)


@contender("the limit", "numba")
def limit(problem: Problem, given: Given) -> Forms:
    from benchmarks.peers.readers import on_numba_threads, on_sleeping_threads

    case, threads = problem.case, linloss.info().threads
    # For `predict`, y stands for the output. Codes are as narrow as a categorical column's.
    arrays = [one for one in (problem.X, problem.y, problem.s) if one is not None]
    arrays += [
        problem.codes[name].astype(np.min_scalar_type(-count))
        for name, count in case.key_counts.items()
    ]
    buffers = [np.frombuffer(one.ravel("K"), np.uint64, one.nbytes // 8) for one in arrays]
    checksum = np.bitwise_xor.reduce([np.bitwise_xor.reduce(words) for words in buffers])

    def verify(parts: Any) -> None:
        if np.bitwise_xor.reduce(np.array(parts, np.uint64)) != checksum:
            raise WrongAnswer("some words were not read")

    readers = {f"{streams}-stream": on_numba_threads(streams) for streams in STREAM_COUNTS}
    readers["4-stream, sleeping threads"] = on_sleeping_threads(4)
    return {
        label: Form(partial(read, buffers, threads), verify, is_verb=False)
        for label, read in readers.items()
    }

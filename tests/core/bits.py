"""Inputs that have the same bits on every platform, and digests of results."""

import hashlib
import math

import numpy as np


def numbers(seed, *shape):
    """Values in [−1, 1) that use all 53 bits, from integer arithmetic alone."""
    bits = np.arange(math.prod(shape), dtype=np.uint64) + np.uint64(seed << 32)
    for _ in range(3):
        bits *= np.uint64(6364136223846793005)
        bits ^= bits >> np.uint64(29)
    return ((bits.view(np.int64) >> 10) / 2**53).reshape(shape)


def digests(results):
    # Processors differ in the sign and payload of a NaN, which are no part of the promise.
    return {
        verb: hashlib.sha256(
            np.where(np.isnan(values), math.inf, values).astype("<f8").tobytes()
        ).hexdigest()[:16]
        for verb, values in results.items()
    }

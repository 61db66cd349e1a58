"""Count the correct digits of an answer, and refuse a wrong one.

An answer is a tuple of parts, or one part alone. The first is the quantity that matters:

| Work | Parts |
|---|---|
| `score` | those of `SCORE_FIELDS` |
| `loss_and_gradient` | 𝓛, the gradient |
| `compare` | 𝓛, the standard errors of the gaps |
| `fit` | w and b together |
| `fit` with categories | the features' weights, b, the levels' weights |
| `fit` with robust errors | w's standard errors, w |
| others | ŷ, ℓ or 𝓛 |

With groups, each part has one row per group. A peer may stop short of the last parts.
"""

import math
from typing import Any

import numpy as np

from benchmarks.cases import Array

Answer = tuple[Array, ...]

SCORE_FIELDS = ("mean_loss", "rmse", "mae", "mean_error", "max_error", "r2")
OUR_FEWEST_DIGITS = 10
FEWEST_DIGITS = 3  # With fewer, a peer is not doing the same work.
_MOST_DIGITS = 16


class WrongAnswer(Exception):
    """A contender's result is not the expected one."""


def check(answer: Any, expected: Answer, fewest: float) -> float:
    """Give the correct digits of the first part, if every part has enough of them."""
    parts = answer if isinstance(answer, tuple) else (answer,)
    digits = [_digits(part, right) for part, right in zip(parts, expected, strict=False)]
    if min(digits) < fewest:
        raise WrongAnswer(f"{min(digits):.1f} correct digits in part {np.argmin(digits) + 1}")
    return digits[0]


def _digits(part: Any, expected: Array) -> float:
    found, expected = np.asarray(part, float).ravel(), np.ravel(expected)
    if found.size != expected.size:
        raise WrongAnswer(f"expected {expected.size} numbers, got {found.size}")
    known = ~np.isnan(expected)
    if (np.isnan(found) == known).any():
        raise WrongAnswer("NaN is not where it is expected")
    found, expected = found[known], expected[known]
    # Among many values some are near 0 by chance, and would otherwise decide the count.
    sizes = abs(expected.astype(float))
    errors = abs((found - expected).astype(float)) / np.maximum(sizes, np.median(sizes) or 1)
    return max(0, -math.log10(max(errors.max(), 10.0**-_MOST_DIGITS)))

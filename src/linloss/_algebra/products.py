"""From sums of products, kept to about 32 digits, to means and factors R.

The terms of a row are 1, its features and y. A tally of products holds the lower triangle of their
products, line by line.
"""

import math

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.least_squares import EPSILON, triangular_factor
from linloss._algebra.stack import Stack
from linloss._algebra.tallies import N_USED, Tally
from linloss._base.types import Floats
from linloss._core import factor_within_levels, padded
from linloss._inputs.faults import overflow, underflow

SMALLEST_SUM = 1e-270  # Below this, the `lo` of a sum has too few digits.


def position_of(first: NDArray[np.intp] | int, second: NDArray[np.intp] | int) -> NDArray[np.intp]:
    """Say where the triangle has the product of two terms."""
    line = np.maximum(first, second)
    return np.asarray(line * (line + 1) // 2 + np.minimum(first, second))


def count_terms(products: Floats) -> int:
    return math.isqrt(2 * products.shape[-1])


def check_range(products: Floats) -> None:
    """Refuse sums that have overflowed, or whose squares have lost digits to underflow."""
    terms = np.arange(count_terms(products))
    squares = products[:, 0, position_of(terms, terms)]
    if not np.isfinite(squares).all():
        raise overflow()
    is_zero = (squares == 0) & (products[:, 0, position_of(terms, 0)] == 0) & (terms > 0)
    if ((squares < SMALLEST_SUM) & ~is_zero).any():
        raise underflow()


def factor_and_means(
    products: Floats, level_sums: Floats, n: NDArray[np.int64]
) -> tuple[Floats, Floats]:
    """Give a square root of the covariance within levels, and each level's means as `hi` and `lo`.

    The shapes are (G, m, 2, padded(m)), (G, L, 2, 1 + m) with Σ s first, and (G,). The products
    are lost.
    """
    m = products.shape[1]
    weights = np.ascontiguousarray(level_sums[..., 0])
    means = np.zeros((*weights.shape, padded(m)))
    means[..., :m] = level_sums[..., 1:]
    # This bounds the rounding of the sums, and then of the factor, as a share of a column's square.
    noise = (4 * n + 16 * m) * EPSILON**2
    R = factor_within_levels(products, means, weights, noise)
    R /= np.sqrt(weights.sum(axis=(1, 2)))[:, None, None]
    return R, means[..., :m]


def lines_of(products: Floats, m: int) -> Floats:
    """Spread the products of the features and y over the last lines and columns of m."""
    terms = np.arange(1, count_terms(products))
    lines, first = np.zeros((len(products), m, 2, padded(m))), m - len(terms)
    square = np.take(products, position_of(terms[:, None], terms), axis=2)
    lines[:, first:, :, first:m] = square.swapaxes(1, 2)
    return lines


def stack_of(tally: Tally) -> Stack:
    """Give the moments of each record of a tally of products."""
    terms, n = np.arange(count_terms(tally.sums)), tally.counted(N_USED)
    sums = tally.sums[:, None, :, position_of(terms, 0)]
    R, means = factor_and_means(lines_of(tally.sums, len(terms) - 1), sums, n)
    return Stack(n, triangular_factor(R), means[:, 0, 0], means[:, 0, 1])

"""Least squares beyond float64: solve in float64, and correct from residuals in long double."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.answers import Answer
from benchmarks.cases import Array, Problem

LONG = np.longdouble
_STEPS = 3  # Each gains ten digits or so on the generated data, which is well conditioned.
_ROWS_AT_ONCE = 2048  # Short sums round less.


def long_product(X: Array, w: Array) -> Array:
    return np.einsum("ij,j", X, w, dtype=LONG)


def _long_inner(A: Array, B: Array) -> Array:
    """AᵀB"""
    blocks = (slice(row, row + _ROWS_AT_ONCE) for row in range(0, len(A), _ROWS_AT_ONCE))
    return sum(np.dot(A[rows].T.astype(LONG), B[rows].astype(LONG)) for rows in blocks)


def _design(X: Array, *more: Array) -> Array:
    return np.column_stack([X, np.ones(len(X)), *more])


def long_gram(X: Array, y: Array, s: Array) -> Array:
    """The weighted Gram matrix of [X, 1, y]."""
    A = _design(X, y)
    return _long_inner(A, A * s.astype(LONG)[:, None])


def _refined(
    solve: Callable[[Array], Array], lack: Callable[[Array], Array], start: Array
) -> Array:
    """`lack` gives what a solution leaves of the right-hand side."""
    solution = start.astype(LONG)
    for _ in range(_STEPS):
        solution += solve(lack(solution).astype(float))
    return solution


def _solve(matrix: Array, right: Array) -> Array:
    solve = partial(np.linalg.solve, matrix.astype(float))
    return _refined(solve, lambda solution: right - matrix @ solution, np.zeros(right.shape))


def least_squares(X: Array, y: Array, s: Array) -> Array:
    """Give w and then b."""
    A = _design(X)
    inverse = np.linalg.inv((A.T * s) @ A)

    def lack(theta: Array) -> Array:
        return _long_inner(A, s * (y - long_product(A, theta)))

    return _refined(inverse.dot, lack, np.zeros(len(inverse)))


def with_categories(problem: Problem) -> Answer:
    from scipy import sparse
    from scipy.sparse.linalg import splu

    case, y, s, A = problem.case, problem.y, problem.s, _design(problem.X)
    # The largest category is eliminated first, so that the factors stay sparse.
    names = sorted(case.categories, key=case.key_counts.get, reverse=True)
    one_hot = [
        sparse.csc_array((np.ones(len(y)), (np.arange(len(y)), problem.codes[name])))
        for name in names
    ]
    Z = sparse.hstack([columns[:, 1:] for columns in one_hot], "csr")
    weighted, n_levels = Z.T * s, Z.shape[1]
    cross = weighted @ A
    gram = sparse.block_array([[weighted @ Z, cross], [cross.T, (A.T * s) @ A]], format="csc")

    def lack(theta: Array) -> Array:
        pulls = s * (y - Z @ theta[:n_levels] - long_product(A, theta[n_levels:]))
        return np.append(Z.T @ pulls, _long_inner(A, pulls))

    factors = splu(gram, permc_spec="NATURAL", diag_pivot_thresh=0)
    theta = _refined(factors.solve, lack, np.zeros(gram.shape[0]))
    *levels, rest = np.split(theta, np.cumsum([case.key_counts[name] - 1 for name in names]))
    with_baselines = [np.append(0, levels[names.index(name)]) for name in case.categories]
    return rest[:-1], rest[-1], np.concatenate(with_baselines)


def _left_out_errors(A: Array, y: Array, gram: Array) -> Array:
    """Each row's error under the fit to all the others, from its leverage."""
    theta = _solve(gram[:-1, :-1], gram[:-1, -1])
    # Leverages are far below 1, so float64 gives 1 − h to more than 16 digits.
    leverages = np.einsum("ij,ij->i", A @ np.linalg.inv(gram[:-1, :-1].astype(float)), A)
    return (long_product(A, theta) - y) / (LONG(1) - leverages)


def robust_errors(X: Array, y: Array) -> Answer:
    """HC3, without weights."""
    A, gram = _design(X), long_gram(X, y, np.ones(len(y)))
    pulls = A * _left_out_errors(A, y, gram)[:, None]
    inverse = _solve(gram[:-1, :-1], np.eye(A.shape[1]))
    variances = np.diag(inverse @ _long_inner(pulls, pulls) @ inverse)
    return np.sqrt(variances[:-1]), (inverse @ gram[:-1, -1])[:-1]


def held_out_loss(problem: Problem) -> Array:
    """𝓛 at the best ridge. Leaving one out takes no weights."""
    case, X, y, s = problem.case, problem.X, problem.y, problem.s
    penalty = np.diag([*[LONG(1)] * case.d, 0, 0])
    if case.folds == "loo":
        A, gram = _design(X), long_gram(X, y, s)
        penalised = (gram + ridge * (len(y) - 1) * penalty for ridge in case.ridge_values)
        return min(np.mean(_left_out_errors(A, y, one) ** 2) for one in penalised)
    fold_of_row = problem.fold_of_row()
    masks = (fold_of_row == fold for fold in np.unique(fold_of_row))
    grams = [long_gram(X[rows], y[rows], s[rows]) for rows in masks]
    whole = sum(grams)

    def total_loss(held_out: Array, ridge: float) -> Array:
        training = whole - held_out
        training += ridge * training[-2, -2] * penalty
        v = np.append(_solve(training[:-1, :-1], training[:-1, -1]), -1)
        return v @ held_out @ v

    totals = (sum(total_loss(gram, ridge) for gram in grams) for ridge in case.ridge_values)
    return min(totals) / whole[-2, -2]

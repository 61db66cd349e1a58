"""The right answer to each problem, by a route that no contender takes."""

from typing import Any

import numpy as np

import linloss
from benchmarks.cases import PER_ROW_VERBS, Array, Problem

SCORE_FIELDS = ("mean_loss", "rmse", "mae", "mean_error", "max_error", "r2")
_TOLERANCE = 1e-8


class WrongAnswer(Exception):
    """A contender's result is not the expected one."""


def check(result: Any, expected: Array) -> None:
    """Refuse a result unless it has the expected numbers, with NaN in the same places."""
    numbers = _flat(result)
    if numbers.shape != expected.shape:
        raise WrongAnswer(f"expected {expected.size} numbers, got {numbers.size}")
    if expected.dtype.kind == "u":  # A checksum.
        right = numbers == expected
    else:
        right = np.isclose(numbers, expected, _TOLERANCE, _TOLERANCE, equal_nan=True)
    if not right.all():
        at = right.argmin()
        raise WrongAnswer(f"expected {expected[at]} at position {at}, got {numbers[at]}")


def _flat(result: Any) -> Array:
    match result:
        case linloss.Score():
            return _flat(tuple(getattr(result, name) for name in SCORE_FIELDS))
        case linloss.Fit():
            return _flat((result.w, result.b))
        case linloss.Comparison():
            return _flat((result.mean_loss, result.gap_standard_error))
        case dict():
            return _flat(tuple(result.values()))
        case tuple():
            return np.concatenate([_flat(part) for part in result])
    return np.asarray(result).ravel()


def expected_answer(problem: Problem) -> Array:
    verb, X, y = problem.case.verb, problem.X, problem.y.astype(float)
    W, b = np.atleast_2d(problem.w), np.atleast_1d(problem.b)
    if verb in PER_ROW_VERBS or (verb == "mean_loss" and len(b) == 1 and not problem.case.gaps):
        y_hat = np.einsum("ij,kj->ik", X, W) + b
        rows = y_hat if verb == "predict" else (y_hat - y[:, None]) ** 2
        return _flat(rows if verb in PER_ROW_VERBS else np.average(rows, 0, _weights(problem)))

    # With A = [X, 1, y] and v = (w, b, −1), the errors are A·v.
    A = np.column_stack([X, np.ones(len(y)), y])
    V = np.column_stack([W, b, -np.ones(len(b))])
    s = _weights(problem)
    if problem.case.gaps:
        whole = ~np.isnan(A.sum(axis=1))
        A, s = A[whole], s[whole]
    s /= s.sum()
    gram = A.T @ A / len(A) if problem.s is None else (A.T * s) @ A
    mean_loss = ((V @ gram) * V).sum(axis=1)
    if verb in ("mean_loss", "summarize"):
        return mean_loss
    if verb == "loss_and_gradient":
        return _flat((mean_loss, 2 * V @ gram[:, :-1]))
    if verb == "fit":
        return np.linalg.solve(gram[:-1, :-1], gram[:-1, -1])
    errors = V @ A.T
    if verb == "score":
        r2 = 1 - mean_loss / (gram[-1, -1] - gram[-1, -2] ** 2)
        sizes = abs(errors)
        return _flat((mean_loss, mean_loss**0.5, sizes @ s, errors @ s, sizes.max(axis=1), r2))
    centred = errors**2 - mean_loss[:, None]
    variances = (centred - centred[mean_loss.argmin()]) ** 2 @ s**2 * len(s) / (len(s) - 1)
    return _flat((mean_loss, variances**0.5))


def _weights(problem: Problem) -> Array:
    return np.ones(problem.case.rows) if problem.s is None else problem.s.astype(float)

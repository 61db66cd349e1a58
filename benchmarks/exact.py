"""The right answer to each problem, in long double, in the parts that `answers.py` lists."""

from dataclasses import replace

import numpy as np

from benchmarks import exact_fits
from benchmarks.answers import Answer
from benchmarks.cases import Array, Problem
from benchmarks.exact_fits import LONG, long_gram, long_product


def expected_answer(problem: Problem) -> Answer:
    verb = problem.case.verb
    if verb == "predict":
        return (_y_hat(problem).T,)
    if verb == "losses":
        return (_errors(problem).T ** 2,)
    if verb == "cross_validate":
        return (exact_fits.held_out_loss(_whole_rows(problem)),)
    return _TOTALS[verb](_whole_rows(problem))


def _whole_rows(problem: Problem) -> Problem:
    """Drop the rows with gaps, put each group's rows together, and give every row a weight."""
    X, y, codes = problem.X, problem.y, problem.codes
    s = np.ones(len(y)) if problem.s is None else problem.s.astype(float)
    if problem.case.gaps or problem.case.groups:
        rows = np.flatnonzero(~np.isnan(X.sum(axis=1) + y))
        if problem.case.groups:
            rows = rows[codes["key"][rows].argsort()]
        X, y, s, codes = X[rows], y[rows], s[rows], {name: codes[name][rows] for name in codes}
    return replace(problem, X=X, y=y, s=s, codes=codes)


def _y_hat(problem: Problem) -> Array:
    """The shape is (K, N), because NumPy adds pairwise only along the last axis."""
    y_hat = np.array([long_product(problem.X, w) for w in np.atleast_2d(problem.w)])
    y_hat += np.reshape(problem.b, (-1, 1))
    for name, weights in problem.level_weights.items():
        y_hat += weights[problem.codes[name]]
    return y_hat


def _errors(problem: Problem) -> Array:
    return _y_hat(problem) - problem.y


def _starts(problem: Problem) -> Array:
    """The first row of each group."""
    if not problem.case.groups:
        return np.zeros(1, int)
    return np.flatnonzero(np.diff(problem.codes["key"], prepend=-1))


def _mean(values: Array, problem: Problem) -> Array:
    starts, s = _starts(problem), problem.s
    return np.add.reduceat(values * s, starts, -1) / np.add.reduceat(s, starts, dtype=LONG)


def _mean_loss(problem: Problem) -> Answer:
    if problem.case.candidates <= problem.case.d:
        return (_mean(_errors(problem) ** 2, problem),)
    # This is the quicker way for many candidates. With v = (w, b, −1), the errors are [X, 1, y]·v.
    V = np.column_stack([problem.w, problem.b, -np.ones_like(problem.b)])
    gram = long_gram(problem.X, problem.y, problem.s)
    return (((V @ gram) * V).sum(axis=1) / gram[-2, -2],)


def _loss_and_gradient(problem: Problem) -> Answer:
    errors = _errors(problem)
    gradient = np.hstack([2 * _mean(errors * x, problem) for x in (*problem.X.T, 1)])
    return _mean(errors**2, problem), gradient


def _score(problem: Problem) -> Answer:
    errors, y = _errors(problem), problem.y.astype(LONG)
    loss, mae, mean_error = (_mean(one, problem) for one in (errors**2, abs(errors), errors))
    max_error = np.maximum.reduceat(abs(errors), _starts(problem), -1)
    variance = _mean(y**2, problem) - _mean(y, problem) ** 2
    return loss, np.sqrt(loss), mae, mean_error, max_error, 1 - loss / variance


def _compare(problem: Problem) -> Answer:
    losses, s, n = _errors(problem) ** 2, problem.s, len(problem.y)
    means = _mean(losses, problem)
    centred = losses - means
    spread = ((s * (centred - centred[means.argmin()])) ** 2).sum(axis=1)
    return means, np.sqrt(spread * n / (n - 1)) / s.sum(dtype=LONG)


def _fit(problem: Problem) -> Answer:
    if problem.case.levels:
        return exact_fits.with_categories(problem)
    if problem.case.robust:
        return exact_fits.robust_errors(problem.X, problem.y)
    groups = (np.split(one, _starts(problem)[1:]) for one in (problem.X, problem.y, problem.s))
    return (np.array(list(map(exact_fits.least_squares, *groups))),)


_TOTALS = {
    "mean_loss": _mean_loss,
    "summarize": _mean_loss,
    "loss_and_gradient": _loss_and_gradient,
    "score": _score,
    "compare": _compare,
    "fit": _fit,
}

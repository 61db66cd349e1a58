"""Each verb as a user in a hurry would write it in NumPy: in place, and with Gram matrices.

The verbs without keys run on Dask arrays too.
"""

from typing import Any

import numpy as np

from benchmarks.to_arrays import Arrays


def run(verb: str, arrays: Arrays, w: Any, b: Any, level_weights: Any, gaps: bool) -> Any:
    X, y, s, codes = arrays
    if verb not in ("predict", "losses") and gaps:
        whole = ~(np.isnan(X).any(axis=1) | np.isnan(y))
        X, y, s = X[whole], y[whole], None if s is None else s[whole]
        codes = {name: one[whole] for name, one in codes.items()}
    if X.dtype != float or y.dtype != float:
        X, y, s = X.astype(float), y.astype(float), None if s is None else s.astype(float)
    if not codes:
        return VERBS[verb](X, y, s, w, b)
    if "key" in codes:
        return _BY_GROUP[verb](X, y, s, w, b, codes["key"])
    if verb == "fit":
        return _fit_with_category(X, y, s, codes["c0"])
    return VERBS[verb](X, y, s, w, (level_weights["c0"] + b).take(codes["c0"]))


def _predict(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    y_hat = X.dot(w.T)
    y_hat += b
    return y_hat


def _errors(X: Any, y: Any, w: Any, b: Any) -> Any:
    """The shape is (N,) or (K, N)."""
    errors = X.dot(w) if w.ndim == 1 else w @ X.T
    errors += b if w.ndim == 1 else b[:, None]
    errors -= y
    return errors


def _mean(values: Any, s: Any) -> Any:
    return values.sum(axis=-1) / values.shape[-1] if s is None else values @ s / s.sum()


def _mean_square(values: Any, s: Any) -> Any:
    if s is not None:
        return _mean(values * values, s)
    squares = values.dot(values) if values.ndim == 1 else np.einsum("kn,kn->k", values, values)
    return squares / values.shape[-1]


def _losses(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    errors = _errors(X, y, w, b)
    errors *= errors
    return errors.T


def _mean_loss(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    return _mean_square(_errors(X, y, w, b), s)


def _loss_and_gradient(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    errors = _errors(X, y, w, b)
    pulls, total = (errors, len(y)) if s is None else (errors * s, s.sum())
    gradient = np.concatenate([pulls @ X, pulls.sum(axis=-1, keepdims=True)], axis=-1)
    return _mean_square(errors, s), 2 / total * gradient


def _score(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    errors = _errors(X, y, w, b)
    loss, sizes = _mean_square(errors, s), abs(errors)
    r2 = 1 - loss / _mean_square(y - _mean(y, s), s)
    return loss, loss**0.5, _mean(sizes, s), _mean(errors, s), sizes.max(axis=-1), r2


def _compare(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    losses = _losses(X, y, s, w, b).T
    means = _mean(losses, s)
    return means, gap_standard_errors(losses, means, s)


def gap_standard_errors(losses: Any, means: Any, s: Any) -> Any:
    losses -= means[:, None]
    gaps = losses - losses[means.argmin()]
    if s is not None:
        gaps *= s / s.mean()
    return np.sqrt(_mean_square(gaps, None) / (losses.shape[1] - 1))


def gram_of(X: Any, y: Any, s: Any) -> Any:
    """The weighted Gram matrix of [X, 1, y], without a copy of X unless there are weights."""
    # BLAS sums columns faster than `sum` does.
    weighted, s, sy = (X.T, np.ones(len(y)), y) if s is None else (X.T * s, s, s * y)
    d = len(weighted)
    gram = np.empty((d + 2, d + 2))
    gram[:d, :d] = weighted.dot(X)
    gram[d, :d] = gram[:d, d] = s.dot(X)
    gram[-1, :d] = gram[:d, -1] = sy.dot(X)
    gram[d, -1] = gram[-1, d] = s.dot(y)
    gram[d, d], gram[-1, -1] = s.sum(), sy.dot(y)
    return gram


def _theta_of(gram: Any) -> Any:
    return np.linalg.solve(gram[:-1, :-1], gram[:-1, -1])


def _summarize(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    gram, v = gram_of(X, y, s), np.empty((*w.shape[:-1], w.shape[-1] + 2))
    v[..., :-2], v[..., -2], v[..., -1] = w, b, -1
    return np.einsum("...i,...i", v @ gram, v) / gram[-2, -2]


def _fit(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    return _theta_of(gram_of(X, y, s))


def _means_by(codes: Any, s: Any, *columns: Any) -> list[Any]:
    totals = np.bincount(codes, s)
    return [np.bincount(codes, one if s is None else one * s) / totals for one in columns]


def _fit_with_category(X: Any, y: Any, s: Any, codes: Any) -> Any:
    means = np.array(_means_by(codes, s, *X.T, y))
    within = np.delete(np.delete(gram_of(X, y, s), -2, 0), -2, 1)
    w = _theta_of(within - (means * np.bincount(codes, s)) @ means.T)
    levels = means[-1] - w @ means[:-1]
    return w, levels[0], levels - levels[0]


def _score_by(X: Any, y: Any, s: Any, w: Any, b: Any, key: Any) -> Any:
    errors = _errors(X, y, w, b)
    sizes = abs(errors)
    loss, mae, mean_error, y1, y2 = _means_by(key, s, errors * errors, sizes, errors, y, y * y)
    max_error = np.zeros(len(loss))
    np.maximum.at(max_error, key, sizes)
    return loss, loss**0.5, mae, mean_error, max_error, 1 - loss / (y2 - y1 * y1)


def _grams_by(X: Any, y: Any, s: Any, key: Any) -> Any:
    counts = np.bincount(key)
    order = key.astype(np.min_scalar_type(len(counts))).argsort(kind="stable")  # A radix sort.
    groups = np.split(order, counts.cumsum()[:-1])
    return np.array([gram_of(X[rows], y[rows], s if s is None else s[rows]) for rows in groups])


def _thetas_of(grams: Any) -> Any:
    return np.linalg.solve(grams[:, :-1, :-1], grams[:, :-1, -1:])[..., 0]


def _fit_by(X: Any, y: Any, s: Any, w: Any, b: Any, key: Any) -> Any:
    return _thetas_of(_grams_by(X, y, s, key))


def _cross_validate(X: Any, y: Any, s: Any, w: Any, b: Any, key: Any) -> Any:
    grams = _grams_by(X, y, s, key)
    whole = grams.sum(axis=0)
    v = np.column_stack([_thetas_of(whole - grams), -np.ones(len(grams))])
    return np.einsum("ki,kij,kj", v, grams, v) / whole[-2, -2]


VERBS = {
    "predict": _predict,
    "losses": _losses,
    "mean_loss": _mean_loss,
    "loss_and_gradient": _loss_and_gradient,
    "score": _score,
    "compare": _compare,
    "summarize": _summarize,
    "fit": _fit,
}
_BY_GROUP = {"score": _score_by, "fit": _fit_by, "cross_validate": _cross_validate}

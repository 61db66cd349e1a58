"""Each verb as a user would write it in NumPy. Most of it runs on Dask arrays too."""

from typing import Any

import numpy as np


def run(verb: str, X: Any, y: Any, s: Any, w: Any, b: Any, gaps: bool) -> Any:
    if verb == "predict":
        return X @ w.T + b
    if verb == "losses":
        return _errors(X, y, w, b) ** 2
    if gaps:
        whole = ~(np.isnan(X).any(axis=1) | np.isnan(y))
        X, y, s = X[whole], y[whole], None if s is None else s[whole]
    return _TOTALS[verb](X, y, s, w, b)


def _errors(X: Any, y: Any, w: Any, b: Any) -> Any:
    return X @ w.T + b - (y if w.ndim == 1 else y[:, None])


def _mean(values: Any, s: Any) -> Any:
    return values.mean(axis=0) if s is None else s @ values / s.sum(dtype=float)


def _mean_loss(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    return _mean(_errors(X, y, w, b) ** 2, s)


def _loss_and_gradient(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    errors = _errors(X, y, w, b)
    pulls, total = (errors.T, len(y)) if s is None else (errors.T * s, s.sum(dtype=float))
    gradient = np.concatenate([pulls @ X, pulls.sum(axis=-1, keepdims=True)], axis=-1)
    return _mean(errors**2, s), 2 / total * gradient


def _score(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    y = y.astype(float, copy=False)
    errors = _errors(X, y, w, b)
    loss, sizes = _mean(errors**2, s), abs(errors)
    r2 = 1 - loss / _mean((y - _mean(y, s)) ** 2, s)
    return loss, loss**0.5, _mean(sizes, s), _mean(errors, s), sizes.max(axis=0), r2


def _compare(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    losses = _errors(X, y, w, b) ** 2
    means, n = _mean(losses, s), len(y)
    gaps = losses - losses[:, [means.argmin()]]
    if s is None:
        return means, gaps.std(axis=0, ddof=1) / n**0.5
    spread = s.astype(float) ** 2 @ (gaps - _mean(gaps, s)) ** 2
    return means, np.sqrt(spread * n / (n - 1)) / s.sum(dtype=float)


def _weighted_rows(X: Any, y: Any, s: Any) -> Any:
    rows = np.column_stack([X, np.ones(len(y)), y])
    return rows if s is None else rows * np.sqrt(s.astype(float) / s.mean(dtype=float))[:, None]


def _summarize(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    R = np.linalg.qr(_weighted_rows(X, y, s), mode="r")
    return ((w @ R[:, :-2].T + np.multiply.outer(b, R[:, -2]) - R[:, -1]) ** 2).sum(-1) / len(y)


def _fit(X: Any, y: Any, s: Any, w: Any, b: Any) -> Any:
    rows = _weighted_rows(X, y, s)
    return np.linalg.lstsq(rows[:, :-1], rows[:, -1], rcond=None)[0]


_TOTALS = {
    "mean_loss": _mean_loss,
    "loss_and_gradient": _loss_and_gradient,
    "score": _score,
    "compare": _compare,
    "summarize": _summarize,
    "fit": _fit,
}

"""The array libraries: NumPy, JAX, PyTorch and dask.array."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks import by_hand
from benchmarks.cases import Problem
from benchmarks.interfaces import Given
from benchmarks.race import Form, Forms, contender

_JAX_ROWS_AT_ONCE = 1000


@contender("NumPy")
def numpy(problem: Problem, given: Given) -> Forms:
    verb, X, y, w, b = problem.case.verb, problem.X, problem.y, problem.w, problem.b

    # On a few rows even a call to a helper would show, so these two are written out.
    def predict() -> Any:
        y_hat = X.dot(w)
        y_hat += b
        return y_hat

    def mean_loss() -> Any:
        errors = X.dot(w)
        errors += b
        errors -= y
        return errors.dot(errors) / len(errors)

    if verb == "predict":
        return {"in place": Form(predict), "one-liner": Form(lambda: X.dot(w) + b)}
    if verb == "mean_loss":
        return {"in place": Form(mean_loss)}
    return {"": Form(partial(by_hand.VERBS[verb], X, y, None, w, b))}


@contender("JAX", "jax")
def jax_jit(problem: Problem, given: Given) -> Forms:
    import jax

    jax.config.update("jax_enable_x64", True)
    case, by_column = problem.case, problem.case.layout == "Fortran"
    data = jax.device_put(
        (problem.X.T if by_column else problem.X, problem.y, problem.w, problem.b)
    )

    def unrolled(X: Any, y: Any, w: Any, b: Any) -> Any:
        columns = [X[j] if by_column else X[:, j] for j in range(case.d)]
        errors = sum((w[j] * column for j, column in enumerate(columns)), b - y)
        loss = (errors**2).mean()
        if case.verb == "mean_loss":
            return loss
        return loss, [2 * (errors * column).mean() for column in (*columns, 1)]

    def matrix(X: Any, y: Any, w: Any, b: Any) -> Any:
        errors = (X.T if by_column else X) @ w.T + b - (y if w.ndim == 1 else y[:, None])
        return (errors**2).mean(axis=0)

    def blocks(X: Any, y: Any, w: Any, b: Any) -> Any:
        pieces = X.reshape(-1, _JAX_ROWS_AT_ONCE, case.d), y.reshape(-1, _JAX_ROWS_AT_ONCE)
        return jax.lax.map(lambda piece: matrix(*piece, w, b), pieces).mean(axis=0)

    def form(compiled: Any) -> Form:
        return Form(lambda: jax.block_until_ready(compiled(*data)), _joined)

    with_gradient = case.verb == "loss_and_gradient"
    functions = {"matmul": jax.value_and_grad(matrix, (2, 3)) if with_gradient else matrix}
    functions |= {"unrolled": unrolled} if case.candidates == 1 else {"row blocks": blocks}
    return {label: form(jax.jit(function)) for label, function in functions.items()}


@contender("PyTorch", "torch")
def pytorch(problem: Problem, given: Given) -> Forms:
    import torch

    X, y, w = map(torch.from_numpy, (problem.X, problem.y, problem.w))

    def call() -> Any:
        errors = torch.addmv(y, X, w, beta=-1).add_(problem.b)
        loss = errors @ errors / len(y)
        if problem.case.verb == "mean_loss":
            return loss.numpy()
        return loss.numpy(), ((errors @ X).numpy() * (2 / len(y)), 2 * errors.mean().item())

    return {"": Form(call, _joined)}


def _joined(result: Any) -> Any:
    """Put the pieces of a gradient together."""
    return (result[0], np.hstack(result[1])) if isinstance(result, tuple) else result


@contender("dask.array", "dask")
def dask_array(problem: Problem, given: Given) -> Forms:
    import dask

    verb, X, y, s, w, b = problem.case.verb, given.X, given.y, given.s, problem.w, problem.b
    forms = {"": Form(lambda: dask.compute(by_hand.VERBS[verb](X, y, s, w, b))[0])}
    if verb == "mean_loss" and s is None and w.ndim == 1:
        forms["one-liner"] = Form(lambda: ((X @ w + b - y) ** 2).mean().compute())
    return forms

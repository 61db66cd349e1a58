"""The other contenders, each in its best forms. They import their library only when run."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import linloss
from benchmarks import by_hand, command_line
from benchmarks.cases import PER_ROW_VERBS, Problem
from benchmarks.interfaces import Given, polars_frame
from benchmarks.race import Contender, Form

Forms = dict[str, Form]

STREAM_COUNTS = (1, 4, 8, 16)
_JAX_CANDIDATES_AT_ONCE = 256  # More could need N × K numbers in memory.
_JAX_ROWS_AT_ONCE = 1000


def _peer(name: str, *needs: str) -> Callable[[Callable[[Problem, Given], Forms]], Contender]:
    return partial(Contender, name, needs)


@_peer("the limit", "numba")
def limit(problem: Problem, given: Given) -> Forms:
    from benchmarks.limit import Reader, on_numba_threads, on_sleeping_threads

    verb, threads = problem.case.verb, linloss.info().threads
    arrays = [problem.X if problem.X.base is None else problem.X.base]  # All that a view spans.
    arrays += [one for one in (problem.y, problem.s) if one is not None and verb != "predict"]
    if verb in PER_ROW_VERBS:
        arrays.append(problem.y.copy())  # As many bytes as the output.
    buffers = [np.frombuffer(one.ravel("K"), np.uint64, one.nbytes // 8) for one in arrays]
    checksum = np.bitwise_xor.reduce([np.bitwise_xor.reduce(words) for words in buffers])

    def form(read: Reader) -> Form:
        return Form(
            partial(read, buffers, threads),
            lambda parts: np.bitwise_xor.reduce(np.array(parts, np.uint64)),
            np.array([checksum]),
        )

    forms = {f"{streams}-stream": form(on_numba_threads(streams)) for streams in STREAM_COUNTS}
    return forms | {"4-stream, sleeping threads": form(on_sleeping_threads(4))}


@_peer("reference")
def reference(problem: Problem, given: Given) -> Forms:
    lists = problem.X.tolist(), problem.y.tolist(), problem.w.tolist()
    return {"": Form(partial(linloss.reference.mean_loss, *lists, problem.b))}


@_peer("NumPy")
def numpy_plain(problem: Problem, given: Given) -> Forms:
    case, X, y, w, b = problem.case, problem.X, problem.y, problem.w, problem.b
    if case.verb == "mean_loss":
        return {"one-liner": Form(lambda: np.mean((X @ w + b - y) ** 2))}
    return {"": Form(partial(by_hand.run, case.verb, X, y, None, w, b, False))}


@_peer("NumPy in place")
def numpy_in_place(problem: Problem, given: Given) -> Forms:
    verb, X, y, w, b = problem.case.verb, problem.X, problem.y, problem.w, problem.b

    def call() -> Any:
        r = X.dot(w)
        r += b
        if verb == "predict":
            return r
        r -= y
        if verb == "losses":
            return np.square(r, out=r)
        if verb == "mean_loss":
            return r @ r / len(r)
        return r @ r / len(r), r @ X * (2 / len(r)), 2 * r.mean()

    return {"": Form(call)}


@_peer("scikit-learn", "sklearn")
def scikit_learn(problem: Problem, given: Given) -> Forms:
    from sklearn import metrics
    from sklearn.linear_model import LinearRegression

    X, y, model = problem.X, problem.y, LinearRegression()
    model.coef_, model.intercept_ = problem.w, problem.b

    def score() -> Any:
        y_hat = model.predict(X)
        loss, mae = metrics.mean_squared_error(y, y_hat), metrics.mean_absolute_error(y, y_hat)
        worst, r2 = metrics.max_error(y, y_hat), metrics.r2_score(y, y_hat)
        return loss, loss**0.5, mae, y_hat.mean() - y.mean(), worst, r2

    forms = {
        "mean_loss": Form(lambda: metrics.mean_squared_error(y, model.predict(X))),
        "score": Form(score),
        "fit": Form(lambda: model.fit(X, y), lambda fitted: (fitted.coef_, fitted.intercept_)),
    }
    return {"": forms[problem.case.verb]} if problem.case.verb in forms else {}


@_peer("lstsq")
def lstsq(problem: Problem, given: Given) -> Forms:
    design = np.asfortranarray(np.column_stack([problem.X, np.ones(len(problem.y))]))
    return {"": Form(lambda: np.linalg.lstsq(design, problem.y, rcond=None)[0])}


@_peer("JAX", "jax")
def jax_jit(problem: Problem, given: Given) -> Forms:
    import jax

    jax.config.update("jax_enable_x64", True)
    case, by_column = problem.case, problem.case.layout == "Fortran"
    X, y = jax.device_put((problem.X.T if by_column else problem.X, problem.y))

    def unrolled(X: Any, y: Any, w: Any, b: Any) -> Any:
        columns = [X[j] if by_column else X[:, j] for j in range(case.d)]
        errors = sum((w[j] * column for j, column in enumerate(columns)), b - y)
        loss = (errors**2).mean()
        if case.verb == "mean_loss":
            return loss
        return loss, *(2 * (errors * column).mean() for column in (*columns, 1))

    def matrix(X: Any, y: Any, w: Any, b: Any) -> Any:
        errors = (X.T if by_column else X) @ w.T + b - (y if w.ndim == 1 else y[:, None])
        return (errors**2).mean(axis=0)

    def blocks(X: Any, y: Any, w: Any, b: Any) -> Any:
        pieces = X.reshape(-1, _JAX_ROWS_AT_ONCE, case.d), y.reshape(-1, _JAX_ROWS_AT_ONCE)
        return jax.lax.map(lambda piece: matrix(*piece, w, b), pieces).mean(axis=0)

    if case.candidates == 1:
        thetas = [(problem.w, problem.b)]
        with_gradient = case.verb == "loss_and_gradient"
        functions = {"matmul": jax.value_and_grad(matrix, (2, 3)) if with_gradient else matrix}
        functions["unrolled"] = unrolled
    else:
        groups = -(-case.candidates // _JAX_CANDIDATES_AT_ONCE)
        thetas = list(zip(np.split(problem.w, groups), np.split(problem.b, groups), strict=True))
        functions = {"matmul": matrix, "row blocks": blocks}
    thetas = jax.device_put(thetas)

    def form(compiled: Any) -> Form:
        return Form(lambda: [jax.block_until_ready(compiled(X, y, *one)) for one in thetas], tuple)

    return {label: form(jax.jit(function)) for label, function in functions.items()}


@_peer("PyTorch", "torch")
def pytorch(problem: Problem, given: Given) -> Forms:
    import torch

    X, y, w = map(torch.from_numpy, (problem.X, problem.y, problem.w))

    def call() -> Any:
        r = torch.addmv(y, X, w, beta=-1).add_(problem.b)
        if problem.case.verb == "mean_loss":
            return r @ r / len(r)
        return r @ r / len(r), r @ X * (2 / len(r)), 2 * r.mean()

    return {"": Form(call)}


@_peer("Numba", "numba")
def numba_loop(problem: Problem, given: Given) -> Forms:
    from benchmarks.numba_loops import mean_loss_by_columns, mean_loss_by_rows

    rest = problem.y, problem.w, problem.b
    forms = {"by rows": Form(partial(mean_loss_by_rows, problem.X, *rest))}
    if problem.X.flags.f_contiguous:
        forms["by columns"] = Form(partial(mean_loss_by_columns, problem.X.T, *rest))
    return forms


def _polars_query(problem: Problem, source: Callable[[], Any], engine: str) -> Form:
    import polars as pl

    terms = zip(problem.features, problem.w.tolist(), strict=True)
    y_hat = sum((pl.col(name) * weight for name, weight in terms), pl.lit(problem.b))
    loss, s = (y_hat - pl.col("y")) ** 2, pl.col("s")
    weighted_mean = (s * loss).sum() / (
        s.filter(loss.is_not_null()) if problem.case.gaps else s
    ).sum()
    expression = {
        "predict": y_hat,
        "losses": loss,
        "mean_loss": weighted_mean if problem.case.weighted else loss.mean(),
    }[problem.case.verb]
    return Form(lambda: source().select(expression).collect(engine=engine).to_series())


@_peer("Polars", "polars")
def polars_engines(problem: Problem, given: Given) -> Forms:
    source = given.query or polars_frame(problem).lazy
    return {engine: _polars_query(problem, source, engine) for engine in ("in-memory", "streaming")}


@_peer("Polars streaming", "polars")
def polars_streaming(problem: Problem, given: Given) -> Forms:
    return {"": _polars_query(problem, given.query or polars_frame(problem).lazy, "streaming")}


@_peer("dask.array", "dask")
def dask_array(problem: Problem, given: Given) -> Forms:
    import dask

    job = problem.case.verb, given.X, given.y, given.s, problem.w, problem.b, False
    return {"": Form(lambda: dask.compute(by_hand.run(*job)))}


@_peer("by hand")
def what_a_user_writes(problem: Problem, given: Given) -> Forms:
    case, w, b = problem.case, problem.w, problem.b
    if case.interface == "command line":
        return {"Polars and NumPy script": command_line.script_form(problem, given.X)}
    forms = {"NumPy": Form(lambda: by_hand.run(case.verb, *given.load(), w, b, case.gaps))}
    if given.query and case.candidates == 1 and case.verb in ("mean_loss", *PER_ROW_VERBS):
        forms["Polars query"] = _polars_query(problem, given.query, "auto")
    if (
        case.interface == "Dask array"
        and not case.gaps
        and case.verb not in ("summarize", "fit", "compare")
    ):
        forms["dask.array"] = dask_array.forms(problem, given)[""]
    return forms

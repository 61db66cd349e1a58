"""Polars, and its plug-in polars_ds."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.cases import Problem
from benchmarks.interfaces import Given, polars_frame
from benchmarks.race import Form, Forms, contender

Source = Callable[[], Any]  # Gives a lazy frame.

_ENGINES = ("in-memory", "streaming")


@contender("Polars", "polars")
def polars_engines(problem: Problem, given: Given) -> Forms:
    source = _own_source(problem, given)
    return {engine: query_form(problem, source, engine) for engine in _ENGINES}


@contender("Polars streaming", "polars")
def polars_streaming(problem: Problem, given: Given) -> Forms:
    return {"": query_form(problem, _own_source(problem, given), "streaming")}


@contender("polars_ds", "polars_ds")
def polars_ds(problem: Problem, given: Given) -> Forms:
    import polars_ds as pds
    from polars_ds.linear_models import LR

    case, source = problem.case, _own_source(problem, given)
    if case.robust:
        report = pds.lin_reg_report(*case.features, target="y", add_bias=True, std_err="hc3")
        return {"": Form(source().select(report).collect, _errors_and_weights)}
    if case.groups:
        return {engine: fit_form(problem, source, engine) for engine in _ENGINES}
    model = LR(has_bias=True, solver="cholesky")
    on_arrays = Form(
        partial(model.fit, problem.X, problem.y), lambda _: [*model.coeffs(), model.bias()]
    )
    return {"frame": fit_form(problem, source, "in-memory"), "arrays": on_arrays}


def _errors_and_weights(report: Any) -> Any:
    without_b = report.to_series().struct.unnest()[:-1]
    return without_b["hc3_se"], without_b["beta"]


def _own_source(problem: Problem, given: Given) -> Source:
    """Polars reads a file, but is spared the conversion of another library's data."""
    return given.query if isinstance(given.X, Path) else polars_frame(problem).lazy


def query_form(problem: Problem, source: Source, engine: str) -> Form:
    from benchmarks import by_polars

    case, w = problem.case, problem.named_weights(problem.w)
    query = by_polars.query(case.verb, w, problem.b, case.weighted, case.gaps, bool(case.groups))
    return Form(lambda: query(source()).collect(engine=engine), by_polars.answer_of)


def fit_form(problem: Problem, source: Source, engine: str) -> Form:
    import polars_ds as pds

    case = problem.case
    theta = pds.lin_reg(
        *case.features,
        target="y",
        add_bias=True,
        solver="cholesky",
        null_policy="ignore",
        singular_x_tol=0,
    )

    def call() -> Any:
        rows = source().drop_nulls() if case.gaps else source()
        query = rows.group_by("key").agg(theta) if case.groups else rows.select(theta)
        return query.collect(engine=engine)

    def read(table: Any) -> Any:
        return np.array((table.sort("key") if case.groups else table)["coeffs"].to_list())

    return Form(call, read)

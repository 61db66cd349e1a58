"""linloss as a contender, through its public API alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

import linloss
from benchmarks import command_line
from benchmarks.cases import PER_ROW_VERBS, Problem
from benchmarks.interfaces import Given
from benchmarks.race import Contender, Form


def linloss_call(problem: Problem, given: Given) -> Callable[[], Any]:
    case, X, y, w, b = problem.case, given.X, given.y, problem.w, problem.b
    names = problem.features if isinstance(y, str) else None
    options: dict[str, Any] = {"missing": "skip"} if case.gaps else {}
    if case.weighted:
        options["sample_weight"] = given.s

    def named(weights: Any) -> Any:
        return dict(zip(names, weights.T.tolist(), strict=True)) if names else weights

    if case.verb == "fit":
        return partial(linloss.fit, X, y, features=names, **options)
    if case.verb == "summarize":
        return lambda: linloss.summarize(X, y, features=names, **options).mean_loss(w, b)
    if case.verb == "compare":
        thetas = {k: (named(w[k]), b[k]) for k in range(case.candidates)}
        return partial(linloss.compare, X, y, thetas, **options)
    data = (X,) if case.verb == "predict" else (X, y)
    call = partial(getattr(linloss, case.verb), *data, named(w), b, **options)
    if case.verb in PER_ROW_VERBS and case.interface.startswith("Dask"):
        return lambda: call().compute()
    return call


def _forms(problem: Problem, given: Given) -> dict[str, Form]:
    if problem.case.interface == "command line":
        return {"": command_line.linloss_form(problem, given.X)}
    return {"": Form(linloss_call(problem, given))}


LINLOSS = Contender("linloss", (), _forms)

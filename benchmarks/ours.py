"""linloss as a contender, through its public API alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import linloss
from benchmarks import command_line
from benchmarks.answers import WrongAnswer
from benchmarks.cases import PER_ROW_VERBS, Problem
from benchmarks.interfaces import Given
from benchmarks.our_answers import answer_of_columns, answer_of_fields
from benchmarks.race import Form, Forms, contender

_MOST_BETWEEN_DEALS = 0.02  # How far 𝓛 may move, relatively, when the folds are dealt otherwise.


@contender("linloss")
def ours(problem: Problem, given: Given) -> Forms:
    if problem.case.interface == "command line":
        return {"": command_line.linloss_form(problem, given.X)}
    return {"": linloss_form(problem, given)}


def linloss_form(problem: Problem, given: Given) -> Form:
    case, call = problem.case, _call(problem, given)
    if case.verb == "cross_validate" and isinstance(case.folds, int) and case.folds:
        return Form(call, partial(_on_shared_folds, problem, call))
    if case.verb == "summarize":
        return Form(lambda: call().mean_loss(problem.w, problem.b))
    if case.verb in PER_ROW_VERBS and case.interface.startswith("Dask"):
        return Form(lambda: call().compute())
    if case.verb in ("mean_loss", "loss_and_gradient", *PER_ROW_VERBS):
        return Form(call)
    if case.groups and case.verb != "cross_validate":
        # Groups are finished on demand, so the time must include asking for them all.
        return Form(lambda: call().columns(), partial(answer_of_columns, case))
    return Form(call, lambda result: answer_of_fields(case, result.to_dict()))


def _call(problem: Problem, given: Given) -> Callable[..., Any]:
    case, w, b, is_table = problem.case, problem.w, problem.b, isinstance(given.y, str)
    verb, named = getattr(linloss, case.verb), problem.named_weights if is_table else np.asarray
    options = {
        "missing": "skip" if case.gaps else None,
        "sample_weight": given.s,
        "by": given.by,
        "folds": case.folds or None,
        "ridge": case.ridge_values.tolist() if case.ridges else None,
        "standard_errors": "robust" if case.robust else None,
    }
    if case.verb in ("fit", "summarize", "cross_validate"):
        model = ()
        if is_table:
            options |= {"features": case.features, "categories": case.categories or None}
    elif case.verb == "compare":
        model = ({k: (named(w[k]), b[k]) for k in range(case.candidates)},)
    else:
        model = (linloss.Theta(named(w), b),) if case.levels else (named(w), b)
    data = (given.X,) if case.verb == "predict" else (given.X, given.y)
    return partial(verb, *data, *model, **{k: one for k, one in options.items() if one is not None})


def _on_shared_folds(problem: Problem, call: Callable[..., Any], result: Any) -> float:
    """linloss deals its own folds, so its digits are counted on those that the peers share."""
    shared = call(folds=None, by=problem.fold_of_row()).mean_loss
    if not abs(result.mean_loss / shared - 1) < _MOST_BETWEEN_DEALS:
        raise WrongAnswer(f"𝓛 is {result.mean_loss} on its own folds, and {shared} on the others")
    return shared

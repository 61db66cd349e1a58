"""The peer of the sweep: the quickest thing that a user would write for the data in hand."""

from benchmarks import by_hand, command_line
from benchmarks.cases import Problem
from benchmarks.interfaces import Given
from benchmarks.peers import arrays, frames
from benchmarks.race import Form, Forms, absent, contender

_ON_DASK_ARRAYS = ("predict", "losses", "mean_loss", "loss_and_gradient", "score")


@contender("by hand", "polars")
def by_a_user(problem: Problem, given: Given) -> Forms:
    from benchmarks import by_polars

    case, model = problem.case, (problem.w, problem.b, problem.level_weights)
    if case.interface == "command line":
        return {"script": command_line.script_form(problem, given.X)}
    forms = {"NumPy": Form(lambda: by_hand.run(case.verb, given.load(), *model, case.gaps))}
    if given.query and case.verb in by_polars.VERBS and case.candidates == 1:
        forms["Polars"] = frames.query_form(problem, given.query, "streaming")
    # polars_ds takes no categories, and its weights do not work with Polars 2.
    is_simple_fit = case.verb == "fit" and not (case.levels or case.weighted)
    if given.query and is_simple_fit and not absent(["polars_ds"]):
        forms["polars_ds"] = frames.fit_form(problem, given.query, "in-memory")
    is_plain = not (case.gaps or case.groups)
    if case.interface == "Dask array" and case.verb in _ON_DASK_ARRAYS and is_plain:
        forms["dask.array"] = arrays.dask_array.forms(problem, given)[""]
    return forms

"""`fit`."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from linloss._algebra.solution import Solution, Solved
from linloss._base.errors import Argument, value_error
from linloss._base.types import DataLike, KeysLike, Missing
from linloss._core import Totals
from linloss._inputs.data import Data, check_features
from linloss._inputs.faults import check_can_read_twice
from linloss._inputs.method import Method, check_method, check_standard_errors
from linloss._inputs.slips import naming_categories
from linloss._results.summary import Summary
from linloss._verbs.summarize import read_summary, refined_solution

if TYPE_CHECKING:
    from linloss._algebra.grouped import Grouped


def fit(
    X: DataLike,
    y: DataLike,
    *,
    features: Iterable[Hashable] | None = None,
    categories: Iterable[Hashable] | None = None,
    by: KeysLike = None,
    intercept: bool = True,
    ridge: float = 0,
    standardize: bool = False,
    standard_errors: Literal["classical", "robust"] = "classical",
    cluster: KeysLike = None,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Any:
    """Find the θ with the least 𝓛, and how sure its parameters are.

    Where several θ are equally good, the one with the least ‖w‖ is returned.

    Args:
        X, y, sample_weight, missing: As for `mean_loss`.
        features, categories: As for `summarize`.
        by: As for `score`. The result is then `Groups`, with a `Fit` for each.
        intercept: False holds b at 0.
        ridge: With λ above 0, minimise 𝓛 + λ‖w‖². The standard errors are then undefined.
        standardize: Penalise each feature's weight times that feature's standard deviation.
        standard_errors: "robust" allows the errors to vary in size from row to row (HC3).
        cluster: Keys, as for `by`, within which the errors may depend on one another.

    Examples:
        >>> best = fit([0, 1, 2, 3], [1, 3, 5, 7])
        >>> best.w, best.b
        (array([2.]), 1.0)
    """
    method, kind = (
        check_method(intercept, ridge, standardize),
        check_standard_errors(standard_errors, cluster),
    )
    reads_errors = kind != "classical" and not method.ridge
    with naming_categories(features):
        data = check_features(X, y, features, sample_weight, missing, categories, by, cluster)
        if reads_errors:
            check_can_read_twice(data, "fit")
        summary, moments, groups = read_summary(X, y, data)
    solved = refined_solution(summary, data, method)
    solution, of_groups = solved.solution, None
    if reads_errors:
        solution, of_groups = _robust(data, summary, moments.totals, solved, groups, method)
    best = summary._fit_of(solution, method, kind)
    if groups is None:
        return best
    from linloss._results.by_group import Fits
    from linloss._results.groups import groups_of

    fits = Fits(summary, groups, method, kind, of_groups)
    return groups_of(groups.tallies, data.by_headings, best, fits)


def _robust(
    data: Data,
    summary: Summary,
    totals: Totals,
    solved: Solved,
    groups: "Grouped | None",
    method: Method,
) -> tuple[Solution, list[Solution] | None]:
    """Read the data again, for the standard errors of the whole fit and of each group's."""
    from linloss._engine.coding import Known, known_from
    from linloss._engine.robust import Scope, scope_of_groups, with_robust_errors

    blocks = [(summary._solvable(), solved)]
    scopes = [Scope((), blocks, np.array([totals.weight]), totals.weight_exponent)]
    known = Known(summary._moments.levels, {})
    if groups is not None:
        known = known_from(groups.tallies)
        scopes.append(scope_of_groups(groups, method))
    (solution,), *of_groups = with_robust_errors(data, scopes, known, method.intercept)
    if data.cluster and solution.freedom[0] == 0:
        raise value_error(
            "{cluster} must give at least two clusters, but all the rows used have the same key",
            cluster=Argument("cluster"),
        )
    return solution, of_groups[0] if of_groups else None

"""`summarize`, and the first pass of every verb that fits."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from linloss._algebra.moments import Moments
from linloss._algebra.refinement import refine
from linloss._algebra.solution import Solved, best_thetas
from linloss._base.types import DataLike, Floats, KeysLike, Missing
from linloss._core import Totals
from linloss._engine.gram import total_summary
from linloss._engine.passes import total
from linloss._inputs.data import Data, check_features
from linloss._inputs.line_up import Candidates
from linloss._inputs.method import Method
from linloss._inputs.own_column import check_not_own_column
from linloss._inputs.sizes import check_fit_size
from linloss._inputs.slips import naming_categories
from linloss._results.summary import Summary

if TYPE_CHECKING:
    from linloss._algebra.grouped import Grouped


def summarize(
    X: DataLike,
    y: DataLike,
    *,
    features: Iterable[Hashable] | None = None,
    categories: Iterable[Hashable] | None = None,
    by: KeysLike = None,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Any:
    """Reduce the data, in one pass, to about d²/2 numbers that give 𝓛 for every θ.

    `features` chooses the columns of a table, or names those of an array. `categories` names
    columns whose levels each get a weight. The result is a `Summary` or, with `by` as for `score`,
    `Groups` of them.

    >>> summary = summarize([[50, 2], [30, 1]], [200, 115])
    >>> summary.mean_loss([3, 10], [20, 22.5]).round(9)
    array([62.5 , 56.25])
    """
    with naming_categories(features):
        data = check_features(X, y, features, sample_weight, missing, categories, by)
        summary, _, groups = read_summary(X, y, data)
    if groups is None:
        return summary
    from linloss._results.by_group import Summaries
    from linloss._results.groups import groups_of

    return groups_of(groups.tallies, data.by_headings, summary, Summaries(summary, groups))


def read_summary(X: Any, y: Any, data: Data) -> tuple[Summary, Moments, "Grouped | None"]:
    """Summarise, and refuse a feature that turns out to be y itself."""
    summary, moments, groups = summaries_of(data)
    check_not_own_column(moments.features_equal_to_y(), X, y, data)
    return summary, moments, groups


def summaries_of(data: Data) -> tuple[Summary, Moments, "Grouped | None"]:
    """Give the summary of all the rows, their moments without categories, and any groups'."""
    check_fit_size(data.n_features, {}, {}, 1)
    groups = None
    if data.by or data.categories:
        from linloss._algebra.grouped import Grouped
        from linloss._engine.groups import tally_products

        groups = Grouped(tally_products(data))
    moments = Moments(total_summary(data)) if groups is None else groups.overall()
    counts = moments.n, moments.n_skipped, data.n_features
    summary = Summary(*counts, data.names, {}, data.target, data.columns, moments)
    if groups is not None and data.categories:
        summary = summary._with_moments(groups.pooled())
    return summary, moments, groups if data.by else None


def refined_solution(summary: Summary, data: Data, method: Method) -> Solved:
    """Solve, and mend the answer on the data where that can be done."""
    moments = summary._moments
    if data.source.once or method.ridge or not isinstance(moments, Moments):
        return summary._solved(method)

    def gradient(w: Floats, b: float) -> Totals:
        return total("precise_gradient", data, Candidates.one(w, b))

    return best_thetas(moments.stack, method, partial(refine, gradient, moments, method.intercept))

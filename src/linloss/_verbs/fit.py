"""`summarize` and `fit`, which both start from the moments of the data."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from linloss._algebra.moments import Moments
from linloss._algebra.refinement import refine
from linloss._algebra.solution import best_thetas
from linloss._base.types import DataLike, Floats, KeysLike, Missing
from linloss._core import Totals
from linloss._engine.passes import total
from linloss._inputs.data import Data, check_features
from linloss._inputs.line_up import Candidates
from linloss._inputs.own_column import check_not_own_column
from linloss._inputs.sizes import check_fit_size
from linloss._inputs.slips import naming_categories
from linloss._results.fit import Fit
from linloss._results.summary import Summary

if TYPE_CHECKING:
    from linloss._results.by_group import Summaries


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
        summary, summaries = _read_summaries(X, y, data)
    return summary if summaries is None else summaries.groups(data.by_names, summary, summaries)


def fit(
    X: DataLike,
    y: DataLike,
    *,
    features: Iterable[Hashable] | None = None,
    categories: Iterable[Hashable] | None = None,
    by: KeysLike = None,
    intercept: bool = True,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Any:
    """Find the θ with the least 𝓛, and the standard errors of its parameters.

    `features` and `categories` are as for `summarize`, and intercept=False holds b at 0. Where
    several θ are equally good, the one with the least ‖w‖ is returned. The result is a `Fit` or,
    with `by` as for `score`, `Groups` of them.

    >>> best = fit([0, 1, 2, 3], [1, 3, 5, 7])
    >>> best.w, best.b
    (array([2.]), 1.0)
    """
    with naming_categories(features):
        data = check_features(X, y, features, sample_weight, missing, categories, by)
        summary, summaries = _read_summaries(X, y, data)
    best = _refined_fit(summary, data, bool(intercept))
    if summaries is None:
        return best
    from linloss._results.by_group import Fits

    return summaries.groups(data.by_names, best, Fits(summaries, bool(intercept)))


def _read_summaries(X: Any, y: Any, data: Data) -> tuple[Summary, "Summaries | None"]:
    """Give the summary of all the rows and, if there are groups, theirs."""
    check_fit_size(data.n_features, {}, {}, 1)
    if not (data.by or data.categories):
        return _summary_of(total("summary", data), X, y, data), None
    from linloss._algebra.level_moments import LevelMoments
    from linloss._engine.groups import pooled, tally_products
    from linloss._results.by_group import Summaries

    tallies = tally_products(data)
    summary = _summary_of(tallies.totals, X, y, data)
    if data.categories:
        overall = pooled(tallies, len(data.by)).with_counts_only(summary.n, summary.n_skipped)
        summary = summary._with_moments(LevelMoments(overall))
    return summary, Summaries(summary, tallies) if data.by else None


def _summary_of(totals: Totals, X: Any, y: Any, data: Data) -> Summary:
    moments = Moments(totals)
    check_not_own_column(moments.features_equal_to_y(), X, y, data)
    counts = moments.n, moments.n_skipped, data.n_features
    return Summary(*counts, data.names, {}, data.target, data.columns, moments)


def _refined_fit(summary: Summary, data: Data, intercept: bool) -> Fit:
    moments = summary._moments
    if data.source.once or not isinstance(moments, Moments):
        return summary.fit(intercept=intercept)

    def gradient(w: Floats, b: float) -> Totals:
        return total("precise_gradient", data, Candidates.one(w, b))

    refinement = partial(refine, gradient, moments, intercept)
    return summary._fit_of(best_thetas(moments.stack, intercept, refinement), intercept)

"""`cross_validate`."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from linloss._algebra.grouped import Grouped
from linloss._base.types import DataLike, Floats, KeysLike, Missing
from linloss._engine.folds import by_position, dealt_groups, dealt_rows
from linloss._engine.groups import tally_products
from linloss._engine.held_out import Scale
from linloss._engine.k_fold import losses_from_moments, losses_from_rows
from linloss._engine.leave_one_out import RowSums, left_out_sums
from linloss._inputs.data import Data, check_features
from linloss._inputs.faults import check_can_read_twice, check_underflow, finite
from linloss._inputs.folds import check_enough, check_holding_out, nothing_to_score
from linloss._inputs.method import Method, check_folds, check_methods, check_seed
from linloss._inputs.slips import naming_categories
from linloss._results.groups import keys_of
from linloss._results.summary import Summary
from linloss._results.validation import Validation
from linloss._verbs.summarize import read_summary, refined_solution


class _Scores(NamedTuple):
    """The held-out measures. The last axis is that of the ridge values."""

    n: int
    mean_losses: Floats
    standard_errors: Floats
    y_moments: Floats  # The means of the scored y and y², as `Scale` measures y.
    by_fold: tuple[list[Hashable], Floats] | None  # The folds' names and their mean losses.


def cross_validate(
    X: DataLike,
    y: DataLike,
    *,
    features: Iterable[Hashable] | None = None,
    categories: Iterable[Hashable] | None = None,
    folds: int | str | None = None,
    by: KeysLike = None,
    ridge: float | Iterable[float] = 0,
    standardize: bool = False,
    seed: int = 0,
    intercept: bool = True,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Validation:
    """Score a linear model on rows that it was not fitted to, and choose among ridge values.

    Args:
        X, y, features, categories, standardize, intercept, sample_weight, missing: As for `fit`.
        folds: A number of folds, 10 by default, or "loo" to leave out each row in turn.
        by: Groups to hold out whole, as for `score`: each in turn, or dealt into `folds` folds.
        ridge: One value, or a list of values to try.
        seed: It settles which rows, or groups, go to which fold.

    Examples:
        >>> result = cross_validate([0, 1, 2, 3], [1, 3, 5, 8], folds="loo")
        >>> round(result.mean_loss, 6), round(result.fit.mean_loss, 6)
        (0.447846, 0.075)
    """
    methods, seed = check_methods(intercept, ridge, standardize), check_seed(seed)
    n_folds = check_folds(folds, by is not None)
    with naming_categories(features):
        data = check_features(X, y, features, sample_weight, missing, categories, by)
        check_holding_out(data, n_folds, methods)
        if isinstance(n_folds, int) and not data.by:
            data = dealt_rows(data, n_folds, seed)
        summary, moments, groups = read_summary(X, y, data)
    scale = Scale.of(moments)
    if groups is None:
        check_enough(summary.n, 2, are_groups=False)
        scores = _leave_one_out(data, summary, methods, scale)
    else:
        fewest, are_groups = n_folds if isinstance(n_folds, int) else 2, by is not None
        check_enough(len(groups) if are_groups else summary.n, fewest, are_groups=are_groups)
        if n_folds and are_groups:
            data, groups = dealt_groups(data, groups, fewest, seed)
        scores = _k_fold(data, summary, groups, methods, scale)
    return _validation(data, summary, methods, scale, scores)


def _k_fold(
    data: Data, summary: Summary, folds: Grouped, methods: Sequence[Method], scale: Scale
) -> _Scores:
    if len(folds) < 2:
        raise nothing_to_score()
    held = losses_from_moments(folds, methods, _plain_rank(summary, methods))
    if held is None:
        check_can_read_twice(data, "cross_validate")
        held = losses_from_rows(data, folds, methods, scale)
    if not (is_scored := held.n > 0).any():
        raise nothing_to_score()
    shares, losses = held.shares[is_scored] / held.shares.sum(), held.mean_losses[is_scored]
    y_moments = (
        np.array([0.0, 1.0]) if held.y_moments is None else shares @ held.y_moments[is_scored]
    )
    unit = losses.max() or 1.0  # The squares of the losses must stay within range.
    scatters = np.square((losses - losses.mean(axis=0)) / unit).sum(axis=0)
    errors = _standard_errors(len(losses), scatters)
    by_fold = list(keys_of(folds.tallies)), held.mean_losses
    return _Scores(int(held.n.sum()), shares @ losses, unit * errors, y_moments, by_fold)


def _leave_one_out(
    data: Data, summary: Summary, methods: Sequence[Method], scale: Scale
) -> _Scores:
    if _plain_rank(summary, methods) == summary.n:  # No row lies in the span of the others.
        raise nothing_to_score()
    sums = left_out_sums(data, summary._solvable(), methods, scale)
    unit = (scale.spread_of_y or 1) ** 2
    if sums.doubtful:  # Each of these rows is held out as a fold of its own.
        data = by_position(data, sums.doubtful)
        held = losses_from_rows(data, Grouped(tally_products(data)), methods, scale)
        assert held.y_moments is not None
        own = np.flatnonzero(held.n[: len(sums.doubtful)])
        sums += RowSums.of(held.shares[own], held.y_moments[own, 0], held.mean_losses[own].T / unit)
    if not sums.n:
        raise nothing_to_score()
    means, (total, squares) = sums.weighted[1:] / sums.weighted[0], sums.plain
    errors = _standard_errors(sums.n, (squares - total * (total / sums.n)).clip(0))
    return _Scores(sums.n, unit * means[2:], unit * errors, means[:2], None)


def _plain_rank(summary: Summary, methods: Sequence[Method]) -> int:
    """Give the rank of all the rows if a ridge value is 0, and else 0."""
    plain = [method for method in methods if not method.ridge]
    return int(summary._solved(plain[0]).solution.rank[0]) if plain else 0


def _standard_errors(n_folds: int, scatters: Floats) -> Floats:
    return np.sqrt(scatters / (n_folds * (n_folds - 1) or np.nan))


def _validation(
    data: Data, summary: Summary, methods: Sequence[Method], scale: Scale, scores: _Scores
) -> Validation:
    best = int(finite(scores.mean_losses).argmin())
    mean_loss, (mean, square) = float(scores.mean_losses[best]), scores.y_moments.tolist()
    check_underflow(np.array([scale.spread_of_y]) ** 2, np.array([scale.spread_of_y]))
    # Where only some rows are scored, a constant y leaves nothing here but rounding.
    relative = square - mean * mean
    variance = relative * scale.spread_of_y**2 if relative > 1e-14 * square else 0
    by_fold = None
    if scores.by_fold:
        by_fold = dict(zip(scores.by_fold[0], scores.by_fold[1][:, best].tolist(), strict=True))
    return Validation(
        n=scores.n,
        n_skipped=summary.n_skipped,
        n_unseen=summary.n - scores.n,
        ridge=methods[best].ridge,
        mean_loss=mean_loss,
        rmse=math.sqrt(mean_loss),
        r2=1 - mean_loss / variance if variance else math.nan,
        standard_error=float(scores.standard_errors[best]),
        mean_loss_by_ridge=dict(
            zip((each.ridge for each in methods), scores.mean_losses.tolist(), strict=True)
        ),
        fold_mean_loss=by_fold,
        fit=summary._fit_of(refined_solution(summary, data, methods[best]).solution, methods[best]),
        _by=data.by_headings,
        _standard_errors=tuple(scores.standard_errors.tolist()),
    )

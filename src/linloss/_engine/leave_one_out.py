"""Each row's loss under the fit on all the others, from its leverage h: its error is e/(1 − h).

Rounding spoils that formula where h is almost 1. Those few rows are listed, to be held out in turn.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.grouped import Block, solve
from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.row_maps import RowMap, error_map, leverage_map, side_by_side
from linloss._algebra.stack import Stack
from linloss._algebra.tallies import N_USED
from linloss._base.errors import Option, value_error
from linloss._base.types import Floats
from linloss._engine.coding import CodesOf, Known
from linloss._engine.held_out import Scale
from linloss._engine.tallying import sum_over_rows
from linloss._inputs.data import Data
from linloss._inputs.method import Method
from linloss._sources.keys import Key

_DOUBTFUL_LEVERAGE = 1 - 1e-5


@dataclass(frozen=True)
class RowSums:
    """Sums over the scored rows. Each ℓ is in units of the variance of y, to stay within range."""

    n: int
    weighted: Floats  # Of each row's share of the weights times 1, y, y² and each method's ℓ.
    plain: Floats  # Of each method's ℓ and of its square, with the shape (2, methods).
    doubtful: tuple[int, ...] = ()  # The positions of the rows that are left for later.

    @classmethod
    def of(
        cls, shares: Floats, y: Floats, losses: Floats, doubtful: Sequence[int] = ()
    ) -> "RowSums":
        """Add up some rows. Those with a share of 0 must have losses of 0."""
        weighted = np.array([shares.sum(), shares @ y, shares @ (y * y), *(losses @ shares)])
        plain = np.array([losses.sum(axis=1), np.einsum("ij,ij->i", losses, losses)])
        return cls(int(np.count_nonzero(shares)), weighted, plain, tuple(doubtful))

    def __add__(self, other: "RowSums") -> "RowSums":
        sums = self.weighted + other.weighted, self.plain + other.plain
        return RowSums(self.n + other.n, *sums, self.doubtful + other.doubtful)


class _Spectrum(NamedTuple):
    """The eigenvectors of the features' covariance, with which any ridge value costs little."""

    ridges: Floats
    row_map: RowMap  # It gives the centred y, and then the row along each eigenvector.
    variances: Floats  # The eigenvalues.
    with_y: Floats  # Each direction's covariance with y.
    own: float  # The leverage of the intercept, over the row's share.

    def errors_and_leverages(self, rows: Floats, shares: Floats, share: float | None) -> Floats:
        """Leaving a row out takes its share from the penalty. `share` is given if all are equal."""
        y, *_ = mapped = self.row_map.apply(rows, None, NotImplemented)
        along = mapped[1:]
        if share is not None:
            inverses = 1 / (self.variances + self.ridges[:, None] * (1 - share))
            y_hat, squares = inverses * self.with_y @ along, inverses @ (along * along)
        else:
            y_hat, squares = np.empty((2, len(self.ridges), len(rows)))
            for k, ridge in enumerate(self.ridges):
                shrunk = along / (self.variances[:, None] + ridge * (1 - shares))
                y_hat[k], squares[k] = self.with_y @ shrunk, np.einsum("ij,ij->j", shrunk, along)
        return np.array([y_hat - y, shares * (self.own + squares)])


class _Models(NamedTuple):
    """The fits on all the rows. `order` takes the maps' and the spectrum's to that of the call."""

    maps: list[RowMap]  # Each gives the error, and then what `leverage_map` does.
    spectrum: _Spectrum | None
    order: NDArray[np.intp]
    is_alone: Mapping[Key, NDArray[np.bool_]]  # For each level, whether it has only one row.
    needs_equal_weights: bool
    # With a ridge of 0, the leverage from the categories alone, if there are several. Where it is
    # 1, the row is the only link between its levels, so the other rows do not determine it.
    of_categories: RowMap | None


def left_out_sums(data: Data, block: Block, methods: Sequence[Method], scale: Scale) -> RowSums:
    n = int(np.sum(block.n))
    mapped = [each for each in methods if isinstance(block, LevelMoments) or not each.ridge]
    others = [each for each in methods if each not in mapped]
    maps = []
    for method in mapped:
        solved = solve(block, method._replace(ridge=method.ridge * (1 - 1 / n)))
        maps.append(side_by_side([error_map(block, solved), leverage_map(block, solved)]))
    levels = block.levels if isinstance(block, LevelMoments) else {}
    models = _Models(
        maps,
        _spectrum(block, others) if isinstance(block, Stack) and others else None,
        np.array([[*mapped, *others].index(method) for method in methods]),
        {role: block.tallies.by_name[role,].counted(N_USED) == 1 for role in levels},  # type: ignore[union-attr]
        any(method.ridge for method in mapped),
        _of_categories(block) if not all(method.ridge for method in methods) else None,
    )
    nothing = RowSums.of(np.empty(0), np.empty(0), np.empty((len(methods), 0)))
    return sum_over_rows(data, Known(levels, {}), partial(_row_sums, models, scale, n), nothing)


def _of_categories(block: Block) -> RowMap | None:
    if not isinstance(block, LevelMoments) or len(block.levels) < 2:
        return None
    alone = block.select([])
    return leverage_map(alone, solve(alone, Method()))


def _spectrum(stack: Stack, methods: Sequence[Method]) -> _Spectrum:
    intercept = methods[0].intercept
    (R,), d = stack.factor(intercept=intercept), stack.R.shape[1] - 1
    left, strengths, directions = _graded_svd(R[:d, :d])
    matrix = np.zeros((1, d + 1, d + 1))
    matrix[0, d, 0], matrix[0, :d, 1:] = 1, directions.T
    row_map = RowMap(stack.means * intercept, matrix, -intercept * stack.means_lo @ matrix[0], {})
    ridges = np.array([method.ridge for method in methods])
    return _Spectrum(ridges, row_map, strengths**2, strengths * (R[:d, d] @ left), float(intercept))


def _graded_svd(R: Floats) -> tuple[Floats, Floats, Floats]:
    """Decompose with the largest columns first, so that small features keep their digits."""
    order = np.argsort(-np.abs(R).max(axis=0, initial=0))
    left, strengths, directions = np.linalg.svd(R[:, order])
    return left, strengths, directions[:, np.argsort(order)]


@np.errstate(all="ignore")
def _row_sums(
    models: _Models, scale: Scale, n: int, rows: Floats, codes_of: CodesOf, first_row: int
) -> RowSums:
    shares = scale.shares_of(rows)
    is_scored = shares > 0
    are_equal = bool((np.abs(shares * n - is_scored) < 1e-13).all())
    if models.needs_equal_weights and not are_equal:
        raise value_error(
            "{loo} cannot be exact with ridge, categories and unequal sample weights: pass {folds}",
            loo=Option("folds", "loo"),
            folds=Option("folds", 10),
        )
    parts = []
    for row_map in models.maps:
        mapped = row_map.apply(rows, None, lambda role: codes_of((role,)))
        parts.append(
            np.array([mapped[:1], [shares * np.einsum("ij,ij->j", mapped[1:], mapped[1:])]])
        )
    if models.spectrum:
        parts.append(
            models.spectrum.errors_and_leverages(rows, shares, 1 / n if are_equal else None)
        )
    errors, leverages = parts[0] if len(parts) == 1 else np.hstack(parts)[:, models.order]
    for role, is_alone in models.is_alone.items():
        is_scored &= ~is_alone[codes_of((role,))]
    if models.of_categories:
        mapped = models.of_categories.apply(rows[:, -2:], None, lambda role: codes_of((role,)))
        is_scored &= shares * np.einsum("ij,ij->j", mapped, mapped) < 1 - 1e-12
    is_doubtful = is_scored & ~(leverages.max(axis=0) < _DOUBTFUL_LEVERAGE)
    is_scored &= ~is_doubtful
    losses = np.square(errors / ((1 - leverages) * (scale.spread_of_y or 1)))
    y = scale.y_of(rows)
    if not is_scored.all():
        losses[:, ~is_scored] = y[~is_scored] = shares[~is_scored] = 0
    return RowSums.of(shares, y, losses, (first_row + np.flatnonzero(is_doubtful)).tolist())

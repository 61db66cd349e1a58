"""Each row's loss under the fit on all the others, from its leverage h: its error is e/(1 − h).

Rounding spoils that formula where h is almost 1. Those few rows are listed, to be held out in turn.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.row_maps import RowMap, error_map, leverage_map, leverages_of, side_by_side
from linloss._algebra.solvable import Solvable, solve
from linloss._algebra.spectrum import Spectrum, spectrum_of
from linloss._algebra.stack import Stack
from linloss._base.errors import Option, value_error
from linloss._base.types import Floats
from linloss._engine.coding import Known
from linloss._engine.copying import sum_over_rows
from linloss._engine.held_out import Scale
from linloss._inputs.data import Data
from linloss._inputs.method import Method
from linloss._sources.keys import CodesOf, Key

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


class _Models(NamedTuple):
    """The fits on all the rows. Each method has a map, or else is in the spectrum."""

    maps: list[RowMap]  # Each gives the error, and then what `leverage_map` does.
    spectrum: Spectrum | None
    order: NDArray[np.intp]  # Each method's place among the maps and then the spectrum's values.
    is_alone: Mapping[Key, NDArray[np.bool_]]  # For each level, whether it has only one row.
    needs_equal_weights: bool
    # With a ridge of 0, the leverage from the categories alone, if there are several. Where it is
    # 1, the row is the only link between its levels, so the other rows do not determine it.
    of_categories: RowMap | None


def left_out_sums(
    data: Data, moments: Solvable, methods: Sequence[Method], scale: Scale
) -> RowSums:
    """Read the rows again, and add up the losses of all but the doubtful and the undetermined."""
    n = int(np.sum(moments.n))
    if isinstance(moments, Stack):
        mapped = [each for each in methods if not each.ridge]
        others = [each for each in methods if each.ridge]
        spectrum, levels, is_alone = spectrum_of(moments, others) if others else None, {}, {}
    else:
        mapped, others, spectrum, levels = list(methods), [], None, moments.levels
        is_alone = {role: moments.counts_of(role) == 1 for role in levels}
    maps = []
    for method in mapped:
        solved = solve(moments, method._replace(ridge=method.ridge * (1 - 1 / n)))
        maps.append(side_by_side([error_map(moments, solved), leverage_map(moments, solved)]))
    models = _Models(
        maps,
        spectrum,
        order=np.array([[*mapped, *others].index(method) for method in methods]),
        is_alone=is_alone,
        needs_equal_weights=any(method.ridge for method in mapped),
        of_categories=None if all(method.ridge for method in methods) else _of_categories(moments),
    )
    nothing = RowSums.of(np.empty(0), np.empty(0), np.empty((len(methods), 0)))
    return sum_over_rows(data, Known(levels, {}), partial(_row_sums, models, scale, n), nothing)


def _of_categories(moments: Solvable) -> RowMap | None:
    if not isinstance(moments, LevelMoments) or len(moments.levels) < 2:
        return None
    alone = moments.select([])
    return leverage_map(alone, solve(alone, Method()))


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
        mapped = row_map.apply(rows, codes_of)
        parts.append(np.array([mapped[:1], [leverages_of(mapped[1:], shares)]]))
    if models.spectrum:
        parts.append(
            models.spectrum.errors_and_leverages(
                rows, codes_of, shares, 1 / n if are_equal else None
            )
        )
    errors, leverages = parts[0] if len(parts) == 1 else np.hstack(parts)[:, models.order]
    for role, is_alone in models.is_alone.items():
        is_scored &= ~is_alone[codes_of((role,))]
    if models.of_categories:
        mapped = models.of_categories.apply(rows[:, -2:], codes_of)
        is_scored &= leverages_of(mapped, shares) < 1 - 1e-12
    is_doubtful = is_scored & ~(leverages.max(axis=0) < _DOUBTFUL_LEVERAGE)
    is_scored &= ~is_doubtful
    losses = np.square(errors / ((1 - leverages) * (scale.spread_of_y or 1)))
    y = scale.y_of(rows)
    if not is_scored.all():
        losses[:, ~is_scored] = y[~is_scored] = shares[~is_scored] = 0
    return RowSums.of(shares, y, losses, (first_row + np.flatnonzero(is_doubtful)).tolist())

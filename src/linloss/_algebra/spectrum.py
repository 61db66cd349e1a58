"""Every row's error and leverage at many ridge values, from one decomposition."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linloss._algebra.row_maps import RowMap
from linloss._algebra.stack import Stack
from linloss._base.types import Floats
from linloss._inputs.method import Method
from linloss._sources.keys import CodesOf


class Spectrum(NamedTuple):
    """The eigenvectors of the features' covariance, with which any ridge value costs little."""

    ridges: Floats
    row_map: RowMap  # It gives the centred y, and then the row along each eigenvector.
    variances: Floats  # The eigenvalues.
    with_y: Floats  # Each direction's covariance with y.
    own: float  # The leverage of the intercept, over the row's share.

    def errors_and_leverages(
        self, rows: Floats, codes_of: CodesOf, shares: Floats, share: float | None
    ) -> Floats:
        """Leaving a row out takes its share from the penalty. `share` is given if all are equal."""
        mapped = self.row_map.apply(rows, codes_of)
        y, along = mapped[0], mapped[1:]
        if share is not None:
            inverses = 1 / (self.variances + self.ridges[:, None] * (1 - share))
            y_hat, squares = inverses * self.with_y @ along, inverses @ (along * along)
        else:
            y_hat, squares = np.empty((2, len(self.ridges), len(rows)))
            for k, ridge in enumerate(self.ridges):
                shrunk = along / (self.variances[:, None] + ridge * (1 - shares))
                y_hat[k], squares[k] = self.with_y @ shrunk, np.einsum("ij,ij->j", shrunk, along)
        return np.array([y_hat - y, shares * (self.own + squares)])


def spectrum_of(stack: Stack, methods: Sequence[Method]) -> Spectrum:
    intercept = methods[0].intercept
    (R,), d = stack.factor(intercept=intercept), stack.R.shape[1] - 1
    left, strengths, directions = _graded_svd(R[:d, :d])
    matrix = np.zeros((1, d + 1, d + 1))
    matrix[0, d, 0], matrix[0, :d, 1:] = 1, directions.T
    row_map = RowMap(stack.means * intercept, matrix, -intercept * stack.means_lo @ matrix[0], {})
    ridges = np.array([method.ridge for method in methods])
    return Spectrum(ridges, row_map, strengths**2, strengths * (R[:d, d] @ left), float(intercept))


def _graded_svd(R: Floats) -> tuple[Floats, Floats, Floats]:
    """Decompose with the largest columns first, so that small features keep their digits."""
    order = np.argsort(-np.abs(R).max(axis=0, initial=0))
    left, strengths, directions = np.linalg.svd(R[:, order])
    return left, strengths, directions[:, np.argsort(order)]

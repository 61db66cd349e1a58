"""Least squares on a small triangular factor, where columns may depend on one another."""

import numpy as np
from numpy.typing import NDArray

from linloss._base.types import Floats

# A direction is real if it stands this many times above the rounding noise of its columns.
_NOISE_MARGIN = 2.0


def lengths(matrix: Floats, axis: int = 0) -> Floats:
    """Euclidean norms that neither overflow nor underflow."""
    norms: Floats = np.hypot.reduce(matrix, axis=axis, initial=0.0)
    return norms


def triangular_factor(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


class LeastSquares:
    """The least w that minimises ‖A·w − z‖, given the upper triangular R = [A | z].

    `noise` is each column's rounding noise. Columns are measured in it, so that the rank depends
    on no unit. We solve on independent columns, then spread w over the others to lessen ‖w‖.
    """

    def __init__(self, R: Floats, noise: Floats, most_rank: int) -> None:
        d = len(noise)
        self._noise = noise = np.where(noise > 0, noise, 1.0)
        scaled = R / np.append(noise, 1.0)
        rank, order = d, np.arange(d)
        # Two cheap tests, on the diagonal and on the inverse, usually prove full rank with no SVD.
        is_strong = d <= most_rank and (np.abs(np.diag(scaled)[:d]) > _NOISE_MARGIN).all()
        if is_strong:
            solved = _solve(scaled, rank)
            is_strong = np.linalg.norm(solved[:, :d]) * _NOISE_MARGIN < 1
        if not is_strong:
            rank, order = _choose_basis(scaled[:d, :d], most_rank)
            R = triangular_factor(R[:, [*order, d]])
            scaled = R / np.append(noise[order], 1.0)
            solved = _solve(scaled, rank)
        self.rank, self._basis, self._others = rank, order[:rank], order[rank:]
        self._inverse, mixtures = solved[:, :rank], solved[:, rank:d]
        doubts = _NOISE_MARGIN * lengths(self._inverse, 1)
        self._is_settled = (np.abs(mixtures) <= doubts[:, None]).all(axis=1)
        spreads = lengths(scaled[:rank, :rank])
        self.condition = float(lengths(self._inverse * spreads[:, None], 1).max(initial=1.0))

        # Each other column is a mixture of the basis. A share that is only noise must go:
        # in small units it would look large.
        mixtures[np.abs(mixtures) * spreads[:, None] <= _NOISE_MARGIN] = 0
        self._mixtures = mixtures * noise[self._others] / noise[self._basis, None]
        self.w = self._shared(np.asarray(np.linalg.solve(R[:rank, :rank], R[:rank, d]), np.float64))
        leftover = R[rank:, rank:d] @ self.w[self._others] - R[rank:, d]
        self.residual = float(lengths(leftover))

    def _shared(self, basis_w: Floats) -> Floats:
        """The w of least norm with the same effect as these weights on the basis alone."""
        w = np.zeros(len(self._noise))
        if n_others := len(self._others):
            Q, R = np.linalg.qr(np.vstack([self._mixtures, np.eye(n_others)]))
            w[self._others] = np.linalg.solve(R, basis_w @ Q[: self.rank])
        w[self._basis] = basis_w - self._mixtures @ w[self._others]
        return w

    def step(self, half_gradient: Floats) -> Floats:
        """The change of w that cancels this value of Aᵀ(A·w − z)."""
        noise = self._noise[self._basis]
        scaled = (half_gradient[self._basis] / noise) @ self._inverse
        return self._shared(-(self._inverse @ scaled) / noise)

    def sensitivities(self) -> Floats:
        """The roots of the diagonal of (AᵀA)⁻¹, or NaN for a weight that the data leave open."""
        result = np.full(len(self._noise), np.nan)
        settled = self._is_settled
        result[self._basis[settled]] = (lengths(self._inverse, 1) / self._noise[self._basis])[
            settled
        ]
        return result

    def sensitivity_of(self, x: Floats) -> float:
        """√(xᵀ(AᵀA)⁻¹x), or NaN if the data leave x·w open."""
        basis, others = self._basis, self._others
        mismatch = np.abs(x[others] - x[basis] @ self._mixtures)
        noise = self._noise[others] + self._noise[basis] @ np.abs(self._mixtures)
        sensitivity = float(lengths((x[basis] / self._noise[basis]) @ self._inverse))
        is_open = (mismatch > _NOISE_MARGIN * noise * (1 + sensitivity)).any()
        return np.nan if is_open else sensitivity


def _solve(R: Floats, rank: int) -> Floats:
    """The inverse of R's first `rank` columns, beside its product with the other columns."""
    solved: Floats = np.linalg.solve(R[:rank, :rank], np.hstack([np.eye(rank), R[:rank, rank:]]))
    return solved


def _choose_basis(A: Floats, most_rank: int) -> tuple[int, NDArray[np.intp]]:
    """The rank, and an order of the columns that starts with a basis."""
    _, strengths, directions = np.linalg.svd(A)
    rank = min(int((strengths > _NOISE_MARGIN).sum()), most_rank)
    if 2 * rank <= len(A):
        in_basis = _most_independent(directions[:rank])
    else:  # It is quicker to choose the few that go.
        in_basis = ~_most_independent(directions[rank:])
    return rank, np.argsort(~in_basis, kind="stable")


def _most_independent(A: Floats) -> NDArray[np.bool_]:
    """Mark as many columns as A has rows, each the furthest from those marked before."""
    A, chosen = A.copy(), np.zeros(A.shape[1], bool)
    for _ in range(len(A)):
        squares = np.where(chosen, -1, np.einsum("ij,ij->j", A, A))
        best = squares.argmax()
        chosen[best] = True
        unit = A[:, best] / np.sqrt(squares[best])
        A -= np.outer(unit, unit @ A)
    return chosen

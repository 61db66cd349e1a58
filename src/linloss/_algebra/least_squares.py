"""Least squares on small triangular factors, where columns may depend on one another.

Arrays have a first axis of G problems, which are solved together: there may be one per group.
"""

import numpy as np
from numpy.typing import NDArray

from linloss._base.types import Floats
from linloss._core import back_substitute, vector_lengths

EPSILON = 2.0**-52
# A direction is real if it stands this many times above the rounding noise of its columns.
_NOISE_MARGIN = 2.0
_NOISE_OF_ZEROS = 1e-150  # Beside a column of zeros, any value counts.


def lengths(matrix: Floats, axis: int = -2) -> Floats:
    """Give Euclidean norms, by default of columns, that neither overflow nor underflow."""
    vectors = matrix if axis == -1 else matrix.swapaxes(axis, -1)
    if vectors.ndim == 3:
        return vector_lengths(vectors)
    return vector_lengths(vectors[(None,) * (3 - vectors.ndim)]).reshape(vectors.shape[:-1])


def triangular_factor(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def solve_triangular(R: Floats, columns: Floats) -> Floats:
    """Give R⁻¹·columns. A large triangle is cut in two, so that BLAS does most of the work."""
    if (half := R.shape[1] // 2) < 16:
        return back_substitute(R, columns)
    lower = solve_triangular(R[:, half:, half:], columns[:, half:])
    upper = solve_triangular(R[:, :half, :half], columns[:, :half] - R[:, :half, half:] @ lower)
    return np.hstack([upper, lower])


def times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(matrices @ vectors[..., None])[..., 0]


def shortening_step(values: Floats, directions: Floats) -> Floats:
    """Give the t with the least ‖values + directions·t‖. Directions are independent, or are 0."""
    stand_ins = np.where(directions.any(axis=1, keepdims=True), 0.0, np.eye(directions.shape[2]))
    Q, R = np.linalg.qr(np.hstack([directions, stand_ins]))
    along = values[:, None] @ Q[:, : values.shape[1]]
    return -solve_triangular(np.asarray(R), along.swapaxes(1, 2))[..., 0]


class LeastSquares:
    """The least w that minimises ‖A·w − z‖, given the upper triangular R = [A | z].

    `sizes` are those of A's columns before any centring. Columns are measured in their rounding
    noise, so that the rank depends on no unit. We solve on independent columns, the basis, and then
    spread w over the others to lessen ‖w‖.
    """

    def __init__(self, R: Floats, sizes: Floats, most_rank: NDArray[np.int64]) -> None:
        n_problems, d = sizes.shape
        # Noise comes from rounding the values to float64, and then from factorising them.
        noise = EPSILON * (sizes / 2 + 4 * (d + 1) ** 0.5 * lengths(R[:, :, :d]))
        noise[noise == 0] = _NOISE_OF_ZEROS
        # Two cheap tests, on the diagonal and on the inverse, usually prove full rank with no SVD.
        scaled = R[:, :d, :d] / noise[:, None]
        is_strong = (np.abs(scaled.diagonal(0, 1, 2)) > _NOISE_MARGIN).all(axis=1)
        is_strong &= d <= most_rank
        self.rank = d * is_strong
        inverse = _scaled_inverse(R[:, :d, :d], noise, self.rank)
        is_strong &= lengths(inverse.reshape(n_problems, -1), -1) * _NOISE_MARGIN < 1

        # From here on, columns are in an order that starts with the basis.
        self._order = None
        if len(weak := np.flatnonzero(~is_strong)):
            self._order, R = np.tile(np.arange(d), (n_problems, 1)), R.copy()
            self.rank[weak], self._order[weak] = _choose_basis(scaled[weak], most_rank[weak])
            R[:, :, :d], noise = self._ordered(R[:, :, :d]), self._ordered(noise)
            R[weak] = triangular_factor(R[weak])
            scaled = R[:, :d, :d] / noise[:, None]
            inverse[weak] = _scaled_inverse(R[weak, :d, :d], noise[weak], self.rank[weak])
        self._noise, self._inverse, self._inverse_lengths = noise, inverse, lengths(inverse, -1)
        spreads = lengths(scaled)
        self.condition = (self._inverse_lengths * spreads).max(axis=1, initial=1.0)

        in_basis = np.arange(d + 1) < self.rank[:, None]
        self._is_settled, self._open_directions = in_basis[:, :d], np.empty((n_problems, d, 0))
        if (first := self.rank.min()) < d:
            self._find_open_directions(_solve(scaled, self.rank, scaled[:, :, first:]), spreads)
        w = self._shared(_solve(R[:, :d, :d], self.rank, R[:, :d, d:])[..., 0])
        leftover = times(R[:, first:, first:d], w[:, first:]) - R[:, first:, d]
        self.residual = lengths(np.where(in_basis[:, first:], 0, leftover), -1)
        self.w = self._unordered(w)

    def _find_open_directions(self, mixtures: Floats, spreads: Floats) -> None:
        """Each other column is a mixture of the basis, which gives a way to move w at no cost."""
        noise, (_, d, n_last) = self._noise, mixtures.shape
        is_other = ~self._is_settled[:, None, d - n_last :]
        mixtures *= is_other
        doubts = _NOISE_MARGIN * self._inverse_lengths
        self._is_settled = self._is_settled & (np.abs(mixtures) <= doubts[..., None]).all(axis=2)
        # A share that is only noise must go: in small units it would look large.
        mixtures[np.abs(mixtures) * spreads[..., None] <= _NOISE_MARGIN] = 0
        mixtures = mixtures * noise[:, None, d - n_last :] / noise[..., None]
        self._open_directions = np.eye(d)[:, d - n_last :] * is_other - mixtures

    def _ordered(self, values: Floats) -> Floats:
        if self._order is None:
            return values
        order = self._order if values.ndim == 2 else self._order[:, None]
        return np.take_along_axis(values, order, -1)

    def _unordered(self, values: Floats) -> Floats:
        if self._order is None:
            return values
        return np.take_along_axis(values, np.argsort(self._order), -1)

    def _shared(self, w: Floats) -> Floats:
        """Give the w of least norm with the same effect as these weights on the basis alone."""
        directions = self._open_directions
        return w + times(directions, shortening_step(w, directions)) if directions.size else w

    def step(self, half_gradient: Floats) -> Floats:
        """Give the change of w that cancels this value of Aᵀ(A·w − z)."""
        whitened = self.whitened(half_gradient[:, None])[:, 0]
        return self._unordered(self._shared(-times(self._inverse, whitened) / self._noise))

    def whitened(self, x: Floats) -> Floats:
        """Give, for each row x, a vector whose square is xᵀ(AᵀA)⁻¹x."""
        return np.asarray(self._ordered(x) / self._noise[:, None] @ self._inverse)

    def sensitivities(self) -> Floats:
        """Give the roots of the diagonal of (AᵀA)⁻¹, or NaN for a weight that is left open."""
        return self._unordered(
            np.where(self._is_settled, self._inverse_lengths / self._noise, np.nan)
        )

    def drifts_over_noise(self, x: Floats) -> Floats:
        """Say how each row's x·w changes along each way in which w is left open.

        A change is real if it exceeds 1 plus the row's sensitivity.
        """
        return np.asarray(self._ordered(x) @ self._open_directions / self._noise_of_drifts())

    def drifts(self, x: Floats, sensitivities: Floats) -> Floats:
        """Give those changes in the units of x·w, with 0 for one that is only noise."""
        drifts: Floats = self._ordered(x) @ self._open_directions
        drifts[np.abs(drifts) <= self._noise_of_drifts() * (1 + sensitivities[..., None])] = 0
        return drifts

    def _noise_of_drifts(self) -> Floats:
        noise = _NOISE_MARGIN * self._noise[:, None] @ np.abs(self._open_directions)
        return np.where(noise > 0, noise, 1.0)

    def sensitivities_of(self, x: Floats, own: Floats | float) -> Floats:
        """Give √(own² + xᵀ(AᵀA)⁻¹x) for each row x, or NaN if the data leave x·w open."""
        sensitivities: Floats = np.hypot(own, lengths(self.whitened(x), -1))
        if self._open_directions.size:
            sensitivities[self.drifts(x, sensitivities).any(axis=2)] = np.nan
        return sensitivities


def _solve(R: Floats, rank: NDArray[np.int64], columns: Floats) -> Floats:
    """Apply the inverse of R's first `rank` rows and columns, with 0 in the other rows."""
    d = R.shape[1]
    if rank.min() < d:
        in_basis = np.arange(d)[:, None] < rank[:, None, None]
        R = np.where(in_basis & in_basis.swapaxes(1, 2), R, np.eye(d))
        columns = np.where(in_basis, columns, 0)
    return solve_triangular(R, columns)


def _scaled_inverse(R: Floats, noise: Floats, rank: NDArray[np.int64]) -> Floats:
    """Invert R in units of the noise. Only a power of two is applied first, as that is exact."""
    fractions, exponents = np.frexp(noise)
    inverse = _solve(np.ldexp(R, -exponents[:, None]), rank, np.eye(R.shape[1])[None])
    return np.asarray(inverse * fractions[..., None])


def _choose_basis(
    A: Floats, most_rank: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """Give the rank, and an order of the columns that starts with a basis."""
    _, strengths, directions = np.linalg.svd(A)
    d = A.shape[1]
    rank = np.minimum((strengths > _NOISE_MARGIN).sum(axis=1), most_rank)
    # It is quicker to choose the columns that go, where these are fewer.
    are_staying = 2 * rank[:, None] <= d
    is_used = (np.arange(d) < rank[:, None]) == are_staying
    spanned = (directions * is_used[..., None])[:, is_used.any(axis=0)]
    in_basis = _most_independent(spanned, is_used.sum(axis=1)) == are_staying
    return rank, np.argsort(~in_basis, kind="stable")


def _most_independent(A: Floats, counts: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark so many columns, each the furthest from those marked before. A is lost."""
    chosen, problems = np.zeros((len(A), A.shape[2]), bool), np.arange(len(A))
    for step in range(counts.max()):
        squares = np.where(chosen, -1, np.einsum("gij,gij->gj", A, A))
        best, goes_on = squares.argmax(axis=1), step < counts
        chosen[problems, best] |= goes_on
        length = np.sqrt(np.where(goes_on, squares[problems, best], np.inf))
        unit = A[problems, :, best] / length[:, None]
        A -= unit[..., None] * (unit[:, None] @ A)
    return chosen

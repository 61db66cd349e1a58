"""The totals of a summary, by sums of products where these are as accurate as a QR factorisation.

Sums of products take half the time or less, but their rounding grows with the square of the
condition number. Two things keep it small. A batch is factorised by QR unless its features are
shown to be well conditioned. And y is replaced by the residual of a rough fit, since a y that the
features almost explain would be ill conditioned whatever they are.
"""

import functools
from contextlib import suppress

import numpy as np

from linloss._algebra.least_squares import solve_triangular
from linloss._base.types import Floats
from linloss._core import TILE_ROWS, Batch, Job, Totals, summary_totals
from linloss._engine.batches import checked_batches
from linloss._engine.passes import checked_totals, job_for, run_job, without_rows
from linloss._inputs.data import Data
from linloss._sources.source import Rows, Source

# Below these sizes, the QR factorisation is about as quick.
_FEWEST_FEATURES = 16
_FEWEST_PRODUCTS = 1 << 22
_ROWS_PER_FEATURE = 8  # This many are needed too, and give the rough fit.
_SMALLEST_SQUARE = 1e-250  # Below this, products have lost digits to underflow.
_LEAST_RESIDUAL = 0.25  # The rough fit is close enough if no better one takes off more than that.
_PERFECT = 1e-10  # With a residual below this share of y, QR tells an exact fit from a close one.


def total_summary(data: Data) -> Totals:
    job = job_for("summary", data)
    return checked_totals(data, functools.partial(_total, data=without_rows(data), job=job))


def _total(source: Source, data: Data, job: Job) -> Totals:
    totals, d, is_worth_trying = job.start(), data.n_features, data.n_features >= _FEWEST_FEATURES
    for placed in checked_batches(source, data):
        n_rows = placed.batch.n_rows
        if (
            is_worth_trying
            and n_rows >= _ROWS_PER_FEATURE * d
            and n_rows * d * d >= _FEWEST_PRODUCTS
        ):
            with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
                totals += _from_products(placed.batch, data.skip)
                continue
            is_worth_trying = False
        run_job(job, placed, data, totals)
    return totals


def _from_products(batch: Batch, skip: bool) -> Totals:
    """Summarise a batch, or raise LinAlgError if it needs QR, as it does to name a bad value."""
    d, shift = batch.n_features, _near_the_means(batch)
    w, b = np.zeros(d), np.zeros(1)

    def sums(task: str, n_rows: int = batch.n_rows) -> tuple[Totals, Floats]:
        job = Job(task, w[None], b, skip, shift)
        stop = min(-(-n_rows // job.block_rows) * job.block_rows, batch.n_rows)
        if job.run(batch, totals := job.start(), None, range(stop)):
            raise np.linalg.LinAlgError
        return totals, totals.exact_sums().sum(axis=1)

    # With this many rows, a rough fit on the first ones is cheap.
    if batch.n_rows >= 8 * max(_ROWS_PER_FEATURE * d, 2048):
        w += _Factor(sums("gram", _ROWS_PER_FEATURE * d)[1], d).best_w()
    totals, triangle = sums("gram")
    factor = _Factor(triangle, d)
    if not factor.is_close():
        w += factor.best_w()
        factor.take_last_line(sums("last_line_of_gram")[1])
    R, distances = factor.R[1:, 1:], factor.R[0, 1:] / factor.R[0, 0]
    R[:, -1] += R[:, :-1] @ w
    distances[-1] += distances[:-1] @ w
    if not (factor.is_close() and R[-1, -1] > _PERFECT * np.abs(R[:, -1]).max()):
        raise np.linalg.LinAlgError
    means = shift + distances
    taken = means - shift  # Knuth's two-sum keeps what this addition has rounded away.
    means = np.column_stack([means, (shift - (means - taken)) + (distances - taken)])
    return summary_totals(
        totals.n,
        totals.n_skipped,
        totals.n_missing,
        totals.weight,
        totals.weight_exponent,
        means,
        R,
    )


def _near_the_means(batch: Batch) -> Floats:
    """Give the means of the first rows, in such a way that a constant column gives its value."""
    rows = Rows(**batch.copy_rows(0, min(TILE_ROWS, batch.n_rows)))
    assert rows.y is not None
    values = np.column_stack([rows.X, rows.y])[rows.are_used()]
    if not len(values):
        raise np.linalg.LinAlgError
    return np.asarray(values[0] + (values - values[0]).mean(axis=0))


class _Factor:
    """Cholesky's factor R of the products of 1, the features and y, if they allow it."""

    def __init__(self, triangle: Floats, d: int) -> None:
        products = np.zeros((d + 2, d + 2))
        products[np.tri(d + 2, dtype=bool)] = triangle
        squares = products.diagonal()[:-1].copy()
        # A constant column is 0 once shifted, and stays out of the factorisation.
        self._is_zero = np.asarray(~(products.any(axis=0) | products.any(axis=1)))[:-1]
        if self._is_zero[0] or (squares[~self._is_zero] < _SMALLEST_SQUARE).any():
            raise np.linalg.LinAlgError
        squares[self._is_zero], of_x = 1, products[:-1, :-1]
        # The first factor exists only if the least eigenvalue of the scaled products is above this
        # bound, with which a summary keeps the accuracy that it promises.
        np.fill_diagonal(of_x, squares * (1 - max(1e-4, (d + 4) ** -2)))
        np.linalg.cholesky(of_x)
        np.fill_diagonal(of_x, squares)
        self._lower = np.asarray(np.linalg.cholesky(of_x), np.float64)
        self.take_last_line(products[-1])

    def take_last_line(self, with_y: Floats) -> None:
        self.R = np.zeros((len(with_y), len(with_y)))
        self.R[:-1, :-1] = self._lower.T
        self.R[:-1, :-1][self._is_zero, self._is_zero] = 0
        # Read backwards, the lower triangle is an upper one.
        backwards = solve_triangular(self._lower[None, ::-1, ::-1], with_y[None, -2::-1, None])
        along = backwards[0, ::-1, 0]
        self._square, self._left = with_y[-1], with_y[-1] - along @ along
        self.R[:, -1] = [*along, np.sqrt(max(self._left, 0))]

    def is_close(self) -> bool:
        return bool(self._left > max(_LEAST_RESIDUAL * self._square, _SMALLEST_SQUARE))

    def best_w(self) -> Floats:
        return solve_triangular(self._lower.T[None], self.R[None, :-1, -1:])[0, 1:, 0]

"""From each group's sums to the fields of its `Score`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.products import SMALLEST_SUM, check_range, factor_and_means, lines_of
from linloss._algebra.tallies import N_ROWS, N_USED, PEAK, ROWS_THROUGH_PEAK, Tallies, Tally
from linloss._base.types import Floats
from linloss._inputs.faults import finite, underflow

# These are the sums of a tally of scores. Each term is multiplied by s.
_ONE, _Y, _ERROR, _ABSOLUTE_ERROR, _LOSS, _Y_SQUARED, _Y_SQUARED_LO = range(7)


def error_measures(tallies: Tallies) -> dict[str, NDArray[Any]]:
    """Give the counts, and the measures of the errors with the shape (groups, K)."""
    each, n = list(tallies.by_name.values()), tallies.by_name[0].counted(N_USED)
    sums = finite(np.stack([tally.sums[:, :, : _LOSS + 1].sum(axis=1) for tally in each], axis=1))
    weights = sums[..., _ONE]
    max_errors = np.column_stack([tally.column_of_counts(PEAK) for tally in each])
    if weights.min() < SMALLEST_SUM or max_errors[sums[..., _LOSS] < SMALLEST_SUM].any():
        raise underflow()
    mean_losses = sums[..., _LOSS] / weights
    return {
        "n": n,
        "n_skipped": each[0].counted(N_ROWS) - n,
        "mean_loss": mean_losses,
        "rmse": np.sqrt(mean_losses),
        "mae": sums[..., _ABSOLUTE_ERROR] / weights,
        "mean_error": sums[..., _ERROR] / weights,
        "max_error": max_errors,
        "worst_row": np.column_stack([tally.counted(ROWS_THROUGH_PEAK) for tally in each]) - 1,
    }


def variances_of_y(tally: Tally) -> Floats:
    products = tally.sums[..., [_ONE, _Y, _Y_SQUARED]]
    products[:, 1, 2] += tally.sums[..., _Y_SQUARED_LO].sum(axis=1)
    check_range(products)
    R, _ = factor_and_means(lines_of(products, 1), products[:, None, :, :2], tally.counted(N_USED))
    return np.square(R[:, 0, 0])

"""The errors that only reading the rows reveals."""

import numpy as np

from linloss._inputs.data import Data
from linloss._sources.source import Place
from linloss._types import Floats

# Below this, the squares of the errors come too close to the end of float64 to keep their digits.
SMALLEST_MEAN_LOSS = 1e-290


def check_rows(rows: Floats, place: Place, data: Data) -> None:
    """Raise for the first bad value among rows of [X, y, sample weight]."""
    bad = np.isinf(rows) if data.skip else ~np.isfinite(rows)
    bad[:, -1] |= rows[:, -1] < 0
    if not bad.any():
        return
    row, column = (int(i) for i in np.unravel_index(bad.argmax(), bad.shape))
    value = rows[row, column]
    if column < data.n_features:
        label, name = "X", data.names[column] if data.names else column
    elif column == data.n_features:
        label, name = "y", data.target
    else:
        label, name = "sample_weight", data.weight_name
    where = place(row) if name is None else f"{place(row)}, column {name!r}"
    if np.isnan(value):
        raise ValueError(
            f'{label} has a missing value at {where}: fill it in, or pass missing="skip" '
            "to leave such rows out"
        )
    if np.isinf(value):
        raise ValueError(f"{label} must be finite, got {value} at {where}: correct that row")
    raise ValueError(f"sample_weight must not be negative, got {value} at {where}")


def check_counts(n: int, n_skipped: int, n_missing: int) -> None:
    """Raise if there is nothing to average. The skipped rows include those with a missing value."""
    if n:
        return
    if n_weightless := n_skipped - n_missing:
        raise ValueError(
            f"sample_weight must be positive somewhere, got 0 in all {n_weightless} rows used"
        )
    if n_missing:
        raise ValueError(f"no rows are left: all {n_missing} have a missing value")
    raise no_rows()


def finite(results: Floats) -> Floats:
    """Pass results on, unless one has overflowed."""
    if not np.isfinite(results).all():
        raise overflow()
    return results


def check_underflow(mean_losses: Floats, max_errors: Floats) -> None:
    """Raise if errors that are not 0 have squares too small to take a root of, or to rank."""
    if np.count_nonzero(max_errors[mean_losses < SMALLEST_MEAN_LOSS]):
        raise ValueError(
            "the losses underflow float64, as the errors are below about 1e-145: use smaller "
            "units for y"
        )


def no_rows() -> ValueError:
    return ValueError("X must have at least one row, got no rows")


def overflow() -> ValueError:
    return ValueError(
        "the result overflows float64, though every input is finite: use larger units for X and y, "
        "or a smaller θ"
    )

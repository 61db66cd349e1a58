"""Student's t. SciPy is slow to import, so that waits for the first use."""

from typing import Any

import numpy as np

from linloss._base.types import Floats


def p_values(estimates: Any, errors: Any, freedom: Any) -> Floats:
    """Give the chance of an estimate this far from 0 if the truth is 0; NaN for an error of 0."""
    from scipy.special import stdtr

    with np.errstate(all="ignore"):
        t = np.abs(estimates) / np.where(np.greater(errors, 0), errors, np.nan)
    return np.asarray(2 * stdtr(freedom, -t))


def half_width(level: float, freedom: int) -> float:
    """Give how many standard errors an interval of this level reaches on each side."""
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, (1 - level) / 2)) if freedom > 0 else np.nan

"""A few rows with their categories written as columns of 0 and 1, for a hand calculation."""

from typing import NamedTuple

import numpy as np

from linloss._base.types import Floats
from linloss._inputs.line_up import Candidates
from linloss._sources.keys import Key
from linloss._sources.source import Rows


class OneHot(NamedTuple):
    """Each level that the rows have is a feature. A term of 0 changes no bit of ŷ."""

    rows: Rows
    w: Floats  # The shape is (K, new columns).
    origins: list[tuple[int, int | None]]  # Each new column's old one, and its level's code if any.


def one_hot(rows: Rows, candidates: Candidates) -> OneHot:
    origins: list[tuple[int, int | None]] = []
    for i in range(rows.X.shape[1]):
        is_category = candidates.columns and isinstance(candidates.columns[i], Key)
        codes = np.unique(rows.X[:, i]).astype(int).tolist() if is_category else [None]
        origins += [(i, code) for code in codes]
    old = [i for i, _ in origins]
    X, w = rows.X[:, old], candidates.w[:, old]
    for j, (i, code) in enumerate(origins):
        if code is not None:
            X[:, j], w[:, j] = X[:, j] == code, candidates.level_weights[i][:, code]
    return OneHot(rows._replace(X=X), w, origins)

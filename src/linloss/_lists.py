"""From checked arguments to plain lists for the reference, and from its lists back to results."""

import math
from typing import Any

import numpy as np

from linloss._inputs import (
    check_counts,
    check_data,
    check_out,
    check_theta,
    finite,
    no_rows,
    uncertain_order,
)
from linloss._passes import copies
from linloss._types import Floats, Missing, PerCandidate


class Lists:
    """The candidates, and the rows that are not skipped, as Python floats."""

    def __init__(
        self,
        X: Any,
        y: Any,
        w: Any,
        b: Any,
        missing: Missing,
        sample_weight: Any = None,
        *,
        averages: bool = False,
        out: Floats | None = None,
    ) -> None:
        data, candidates = check_data(X, y, check_theta(w, b), sample_weight, missing)
        if not (averages or data.in_order):
            raise uncertain_order()
        self._candidates = candidates
        self._out = out
        if out is not None and data.source.n_rows is not None:
            check_out(out, candidates.shape_for(data.source.n_rows), data, (w, b))
        if not (pieces := list(copies(data))):
            raise no_rows()
        rows = np.concatenate(pieces)
        if out is not None and data.source.n_rows is None:
            check_out(out, candidates.shape_for(len(rows)), data, (w, b))
        self._kept = np.asarray(~np.isnan(rows).any(axis=1))
        rows = rows[self._kept]
        self.thetas = list(zip(candidates.w.tolist(), candidates.b.tolist(), strict=True))
        self.X: list[list[float]] = rows[:, :-2].tolist()
        self.y: list[float] = rows[:, -2].tolist()
        self.sample_weight: list[float] | None = None
        if averages:
            n = int((rows[:, -1] > 0).sum())
            check_counts(n, len(self._kept) - n, len(self._kept) - len(rows))
        if data.weighted:
            # Weights are relative: a power of two brings them into range and changes no digit.
            exponent = math.frexp(rows[:, -1].max())[1]
            self.sample_weight = [math.ldexp(s, -exponent) for s in rows[:, -1].tolist()]

    def per_row(self, columns: list[list[float]]) -> Floats:
        """Put one list per candidate side by side, with NaN in the skipped rows."""
        n_rows = len(self._kept)
        result = np.full((n_rows, len(columns)), np.nan)
        result[self._kept] = finite(np.array(columns)).T
        result = result.reshape(self._candidates.shape_for(n_rows))
        if self._out is None:
            return result
        self._out[...] = result
        return self._out

    def per_candidate(self, values: list[Any]) -> PerCandidate:
        return self._candidates.unpack(finite(np.array(values)))

    def gradients(self, gradients: list[list[float]]) -> Floats:
        return self._candidates.unpack_gradients(finite(np.array(gradients)))

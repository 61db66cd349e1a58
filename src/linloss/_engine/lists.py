"""From checked arguments to plain lists for the reference, and from its lists back to results."""

import math
from typing import Any

import numpy as np

from linloss._base.types import Floats, Missing, PerCandidate
from linloss._engine.rows import all_rows
from linloss._inputs.data import check_data
from linloss._inputs.faults import check_counts, finite, no_rows
from linloss._inputs.out import check_out
from linloss._inputs.pairing import uncertain_order
from linloss._inputs.theta import check_theta
from linloss._sources.keys import Key
from linloss._sources.source import Rows


class Lists:
    """The candidates, and the rows that are not skipped, as Python floats and levels."""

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
        self._candidates, self._source = candidates, data.source
        self._out = out
        if out is not None and data.source.n_rows is not None:
            check_out(out, candidates.shape_for(data.source.n_rows), data, (w, b))
        if not (pieces := list(all_rows(data))):
            raise no_rows()
        rows = Rows.joined(pieces)
        if out is not None:
            check_out(
                out, candidates.shape_for(len(rows.X) + len(data.source.empty_rows)), data, (w, b)
            )
        self._kept = rows.are_complete()
        if averages:
            n = int(rows.are_used().sum())
            check_counts(n, len(rows.X) - n, int((~self._kept).sum()))
        X, y, s = rows.take(self._kept)
        self.thetas = list(zip(candidates.each_w(), candidates.b.tolist(), strict=True))
        self.X: list[list[Any]] = X.tolist()
        self._categories = {
            i: role for i, role in enumerate(data.columns or ()) if isinstance(role, Key)
        }
        self.has_levels = bool(self._categories)
        for i, role in self._categories.items():
            for x in self.X:
                x[i] = data.levels[role][int(x[i])]
        self.y: list[float] = [] if y is None else y.tolist()
        # Weights are relative: a power of two brings them into range and changes no digit.
        self.sample_weight = None if s is None else np.ldexp(s, -math.frexp(s.max())[1]).tolist()

    def per_row(self, columns: list[list[float]]) -> Floats:
        """Put one list per candidate side by side, with NaN in the skipped rows."""
        n_rows = len(self._kept)
        result = np.full((n_rows, len(columns)), np.nan)
        result[self._kept] = finite(np.array(columns)).T
        result = self._source.with_empty_rows(result.reshape(self._candidates.shape_for(n_rows)))
        if self._out is None:
            return result
        self._out[...] = result
        return self._out

    def per_candidate(self, values: list[Any]) -> PerCandidate:
        return self._candidates.unpack(finite(np.array(values)))

    def gradients(self, gradients: list[list[Any]]) -> Floats:
        """Take a gradient per candidate, in which a category has a list by level."""
        by_level = {}
        for i, role in self._categories.items():
            by_level[role] = finite(np.array([gradient[i] for gradient in gradients]))
            for gradient in gradients:
                gradient[i] = 0.0
        return self._candidates.unpack_gradients(finite(np.array(gradients)), by_level)

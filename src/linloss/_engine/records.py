"""The records of one tally, which grow in number while a pass adds rows to them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from linloss._algebra.tallies import Tally
from linloss._base.types import Floats
from linloss._core import add_by_code, add_to_records, count_sums, padded
from linloss._engine.coding import Roles
from linloss._sources.coder import Codes

_HEAD = 8  # A record starts with this many values, among which are its counts.


class Wanted(NamedTuple):
    """A tally to keep. `add_by_code` describes the terms, and "weights" keeps Σ s alone."""

    roles: Roles
    terms: Literal["weights", "sums", "products", "scores"]
    columns: Sequence[int] = ()


class Records:
    def __init__(self, wanted: Wanted) -> None:
        self.wanted, n_columns = wanted, len(wanted.columns)
        self._head, self._n_sums = 0, 1
        if wanted.terms != "weights":
            self._head, self._n_sums = _HEAD, count_sums(wanted.terms, n_columns)
        self._table = np.zeros((0, self._head + 2 * self._n_sums))
        self._n_records = 0

    def make_room(self, n_records: int) -> None:
        self._n_records = n_records
        if n_records > len(self._table):
            size = max(n_records, 2 * len(self._table)) * self._table.shape[1]
            memory = np.zeros(size + 8)
            start = -memory.ctypes.data % 64 // 8  # Threads must not share a line of the cache.
            table = memory[start : start + size].reshape(-1, self._table.shape[1])
            table[: len(self._table)] = self._table
            self._table = table

    def add(
        self, codes: Codes, rows: Floats, weighted: bool, weight_scale: float, rows_before: int
    ) -> None:
        _, terms, columns = self.wanted
        if terms == "weights":
            s = rows[:, -1:, None]
            add_to_records(self._sums(), codes, s if weight_scale == 1 else s * weight_scale)
        else:
            table = self._table[: self._n_records]
            add_by_code(terms, table, codes, rows, columns, weighted, weight_scale, rows_before)

    def scale(self, exponent: int) -> None:
        np.ldexp(self._sums(), exponent, out=self._sums())

    def finished(self, codes: Codes) -> Tally:
        """Give the tally, without the padding of the sums."""
        roles, terms, columns = self.wanted
        self.make_room(len(codes))
        sums, n_terms = self._sums(), len(columns) + 1
        if terms == "products":
            is_real = [np.arange(padded(line + 1)) <= line for line in range(n_terms)]
            sums = np.take(sums, np.flatnonzero(np.concatenate(is_real)), axis=2)
        elif terms == "sums":
            sums = sums[..., :n_terms]
        return Tally(roles, codes, sums, self._table[: len(sums), :4] if self._head else None)

    def _sums(self) -> Floats:
        return self._table[: self._n_records, self._head :].reshape(-1, 2, self._n_sums)

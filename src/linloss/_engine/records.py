"""The records of one tally, which grow in number while a pass adds rows to them."""

from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from linloss._algebra.tallies import N_COUNTS, Tally, added_counts
from linloss._base.types import Floats
from linloss._core import N_COPIES, Adding, add_to_records, count_sums, padded
from linloss._sources.keys import Codes, Roles

_HEAD = 8  # A record starts with this many values, among which are its counts.
_N_SCORES = 7  # These are the sums that _algebra/group_scores.py lists.


class WantedTally(NamedTuple):
    """A tally to keep. `Adding` describes the terms, and "weights" keeps Σ s alone."""

    roles: Roles
    terms: Literal["weights", "sums", "products", "scores"]
    columns: Sequence[int] = ()
    # The name of its rows, in a pass that derives rows from the copied ones.
    takes: Hashable = None


class Records:
    """The first records are kept in several copies, as `Adding` wants, within `room` bytes each."""

    def __init__(self, wanted: WantedTally, room: int) -> None:
        self.wanted, self._head, self._n_sums, self._most_copied = wanted, 0, 1, 0
        if wanted.terms != "weights":
            self._head, self._n_sums = _HEAD, count_sums(wanted.terms, len(wanted.columns))
            self._most_copied = max(1, room // (8 * (_HEAD + 2 * self._n_sums)))
        self._table = np.zeros((1, 0, self._head + 2 * self._n_sums))
        self._copies = np.zeros((N_COPIES, *self._table.shape[1:]))
        self._n_records = 0

    def make_room(self, n_records: int) -> None:
        self._n_records = n_records
        if n_records > self._table.shape[1]:
            self._table = _longer(self._table, max(n_records, 2 * self._table.shape[1]))
            if (n_copied := min(self._table.shape[1], self._most_copied)) > self._copies.shape[1]:
                self._copies = _longer(self._copies, n_copied)

    def adding(
        self,
        codes: Codes,
        weight_column: int,
        weighted: bool,
        weight_scale: float,
        rows_before: int,
    ) -> Adding:
        columns = np.array([*self.wanted.columns, weight_column], np.intp)
        tables = self._copies, self._table[0, : self._n_records]
        return Adding(
            self.wanted.terms, columns, codes, *tables, weighted, weight_scale, rows_before
        )

    def add_rows(self, codes: Codes, rows: Floats) -> None:
        """Add rows whose last column is their weight."""
        adding = self.adding(
            codes, weight_column=rows.shape[1] - 1, weighted=True, weight_scale=1.0, rows_before=0
        )
        adding.add(np.asfortranarray(rows), 0, True)

    def add_weights(self, codes: Codes, s: Floats) -> None:
        add_to_records(self._sums(self._table[0]), codes, s[:, None, None])

    def scale(self, exponent: int) -> None:
        for table in (self._table, self._copies):
            np.ldexp(table[..., self._head :], exponent, out=table[..., self._head :])

    def finished(self, codes: Codes) -> Tally:
        """Give the tally, with its copies added up and without the padding of its sums."""
        roles, terms, columns, _ = self.wanted
        self.make_room(len(codes))
        table, n_copied = self._table[0], min(len(codes), self._copies.shape[1])
        if n_copied:
            copies = self._copies[:, :n_copied].reshape(N_COPIES * n_copied, -1)
            targets = np.tile(np.arange(n_copied, dtype=np.int32), N_COPIES)
            add_to_records(self._sums(table), targets, self._sums(copies))
            table[:n_copied, :N_COUNTS] = added_counts(
                table[:n_copied, :N_COUNTS], copies[:, :N_COUNTS], targets
            )
        sums, n_terms = self._sums(table[: len(codes)]), len(columns) + 1
        if terms == "products":
            starts = accumulate(padded(line) for line in range(n_terms))
            lines = [sums[..., start : start + line] for line, start in enumerate(starts, 1)]
            sums = np.concatenate(lines, axis=2)
        else:
            sums = sums[..., : _N_SCORES if terms == "scores" else n_terms]
        return Tally(roles, codes, sums, table[: len(codes), :N_COUNTS] if self._head else None)

    def _sums(self, table: Floats) -> Floats:
        return table[:, self._head :].reshape(-1, 2, self._n_sums)


def _longer(tables: Floats, n_records: int) -> Floats:
    size = len(tables) * n_records * tables.shape[2]
    memory = np.zeros(size + 8)
    start = -memory.ctypes.data % 64 // 8  # Threads must not share a line of the cache.
    longer = memory[start : start + size].reshape(len(tables), n_records, -1)
    longer[:, : tables.shape[1]] = tables
    return longer

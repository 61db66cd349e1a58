"""Finding the rows of totals, subtotals and averages in a table.

Arithmetic picks the suspects, because it is cheap. Their labels are read only then.
"""

import re
from collections import defaultdict

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from linloss._base.errors import Option, ReadingOption, value_error
from linloss._base.types import Floats
from linloss._sources.files import numbers
from linloss._sources.files.arrays import to_mask
from linloss._sources.files.body import Parsed
from linloss._sources.files.header import Header
from linloss._sources.files.section import Kind
from linloss._sources.files.totals_evidence import (
    LABEL,
    LABEL_OR_STATISTIC,
    TOLERANCE,
    TOTAL_LABEL,
    Evidence,
    Tally,
    matches,
    may_match,
)

_EDGE_ROWS = 6  # A totals row may come with a few others, such as Average or Count.
_FIRST_ROWS = 1000  # Among these, any column may betray a subtotal. Past them, only the last does.


class TotalsFinder:
    """Looks at each section in turn. It refuses a totals row, or lists it if it `excludes`."""

    def __init__(self, header: Header, *, excludes: bool) -> None:
        self.found: dict[int, list[int]] = defaultdict(list)  # The rows, by section.
        self._header, self._excludes = header, excludes
        self._n_sections = self._n_rows = 0  # Only the rows that have a number are counted.
        self._last_found: int | None = None  # Its position among those rows.
        self._data = Tally(*np.zeros((2, len(header.positions))))  # The rows of data so far.
        # What the data came to wherever a subtotal may start: at the top, below the first rows,
        # which may be totals themselves, and after each totals row.
        self._starts = [self._data]
        self._early: list[Parsed] = []  # The sections that hold the first rows.
        self._sample = np.empty((len(header.positions), 0))  # The wanted values of these rows.

    def look(self, parsed: Parsed, is_last: bool) -> None:
        """Take in the next section. `is_last` says that no later one has a number."""
        if not self._header.positions:
            self._look_at_label(parsed, is_last)
        elif parsed.tally.n_rows:
            with np.errstate(all="ignore"):
                self._look_at(parsed, parsed.rows_with_numbers(), is_last)
                if is_last:
                    self._look_at_top()
        self._n_sections += 1

    def _look_at_label(self, parsed: Parsed, is_last: bool) -> None:
        """With no number to add up, only the user's word and a label show a last row of totals."""
        if self._excludes and is_last:
            for row in np.flatnonzero(parsed.kinds <= Kind.MISSING)[-1:].tolist():
                if _has_label(parsed, row, TOTAL_LABEL):
                    self._note(self._n_sections, parsed, row)

    def _look_at(self, parsed: Parsed, rows: NDArray[np.intp], is_last: bool) -> None:
        if self._n_rows == 0:
            self._keep_top(parsed, rows)
        if self._n_rows < _FIRST_ROWS:
            self._early.append(parsed)
            self._sample = np.hstack([self._sample, parsed.values(rows[:_FIRST_ROWS])])
        suspects = set(rows[-1:].tolist() if is_last else ())
        if self._excludes:
            suspects.update(rows[self._marked(parsed)[rows]].tolist())
        elif self._header.others:
            suspects.update(self._adding_up(parsed).tolist())
        if is_last and self._header.others and self._n_rows + len(rows) > _FIRST_ROWS:
            suspects.update(
                row for row in rows[-_EDGE_ROWS:].tolist() if self._is_a_sum(parsed, row)
            )
        end, done = self._data.plus(parsed.tally), 0
        for row in sorted(suspects):
            self._data, done = self._data.plus(parsed.tally_of(done, row)), row
            position = self._n_rows + int(np.searchsorted(rows, row))
            follows_totals = self._last_found == position - 1
            if self._is_totals(parsed, row, is_last and row == rows[-1], follows_totals):
                self._note(self._n_sections, parsed, row)
                end, done = end.minus(parsed.tally_of(row, row + 1)), row + 1
                self._starts.append(self._data)
                self._last_found = position
        self._data, self._n_rows = end, self._n_rows + len(rows)

    def _keep_top(self, parsed: Parsed, rows: NDArray[np.intp]) -> None:
        """Keep the first row, or the first few if they are labelled, until the rest is added up."""
        n = 0
        while n < min(len(rows), _EDGE_ROWS) and _has_label(parsed, rows[n], LABEL_OR_STATISTIC):
            n += 1
        self._top = self._n_sections, parsed, rows[: max(n, 1)].tolist()
        self._starts.append(parsed.tally_of(0, rows[max(n, 1) - 1] + 1))

    def _look_at_top(self) -> None:
        section, parsed, rows = self._top
        below = self._data.minus(self._starts[1])
        others = self._sample[:, len(rows) :][:, : below.n_rows]
        if below.n_rows >= 2 and any(
            self._is_evident(parsed, row, below, others, True) for row in rows
        ):
            for row in rows:
                self._note(section, parsed, row)

    def _adding_up(self, parsed: Parsed) -> NDArray[np.intp]:
        """List the rows that may be the first subtotal, from the running sums."""
        suspects = np.zeros(len(parsed.kinds), bool)
        if (n_first := _FIRST_ROWS - self._n_rows) > 0:
            values = parsed.values(slice(n_first))
            sums, is_sum = self._running_sums(values, slice(None))
            counts = np.cumsum(np.isfinite(values), axis=1) - 1 + self._data.counts[:, None]
            is_mean = matches(values, sums / counts, 4 * TOLERANCE * np.abs(values))
            suspects[:n_first] = is_sum.any(axis=0) | (is_mean.all(axis=0) & (len(values) > 1))
        last = parsed.columns[-1].values
        if len(last) > n_first and not self._has_outgrown(last):
            suspects |= self._running_sums(last[None, :], slice(-1, None))[1][0]
        return np.flatnonzero(suspects & (parsed.kinds == Kind.NUMBERS))

    def _has_outgrown(self, values: Floats) -> bool:
        """Tell, from every 64th running sum, that none is as small as one of these values."""
        steps = np.add.reduceat(values, np.arange(0, len(values), 64))
        least = np.abs(self._data.sums[-1] + np.cumsum(steps)).min() - abs(self._starts[1].sums[-1])
        return bool(least > 66 * max(values.max(), -values.min()))

    def _running_sums(self, values: Floats, columns: slice) -> tuple[Floats, NDArray[np.bool_]]:
        """Give the sum above each value, and whether it equals that, with the top or without."""
        sums = np.cumsum(
            values if np.isfinite(values.sum()) else np.nan_to_num(values, posinf=0, neginf=0),
            axis=1,
        )
        sums += self._data.sums[columns, None] - values
        miss, margin = values - sums, TOLERANCE * np.abs(values)
        return sums, (np.abs(miss) < margin) | (
            np.abs(miss + self._starts[1].sums[columns, None]) < margin
        )

    def _is_a_sum(self, parsed: Parsed, row: int) -> bool:
        above = self._data.plus(parsed.tally).minus(parsed.tally_of(row, None))
        return bool(matches(parsed.values(row), above.sums).any())

    def _marked(self, parsed: Parsed) -> NDArray[np.bool_]:
        """Mark the rows that have a known label or a gap."""
        marked = self._gaps(parsed)
        for text in parsed.section.text(range(len(self._header.names))):
            marked |= to_mask(pc.match_substring_regex(text, LABEL_OR_STATISTIC))
        return marked

    def _gaps(self, parsed: Parsed) -> NDArray[np.bool_]:
        """Mark the rows that leave empty a column which most rows fill, and which is not wanted."""
        sections = [each for each in self._early if each is not parsed] + [parsed]
        is_empty = [_empty_cells(each, self._header.others) for each in sections]
        n_empty = sum(mask.sum(axis=1) for mask in is_empty)
        n_rows = sum(len(each.rows_with_numbers()) for each in sections)
        return np.asarray(is_empty[-1][2 * n_empty < n_rows].any(axis=0))

    def _is_totals(self, parsed: Parsed, row: int, is_last: bool, follows_totals: bool) -> bool:
        if follows_totals and _has_label(parsed, row, LABEL_OR_STATISTIC):
            return True
        # Below a totals row, the sample holds that row too, and no longer shows the terms.
        above = self._sample[:, : self._data.n_rows if self._last_found is None else 0]
        for index in (-1, *range(len(self._starts) - 1)):
            tally = self._data.minus(self._starts[index])
            is_edge = is_last and index == 0
            if tally.n_rows and self._is_evident(
                parsed, row, tally, above[:, -tally.n_rows :], is_edge
            ):
                return True
        if not is_last or self._data.n_rows < 2:
            return False
        values = parsed.values(row)
        if matches(2 * values, self._data.sums).all() and _has_label(parsed, row, TOTAL_LABEL):
            raise value_error(
                "{place} is a totals row, but the rows above it add up to twice as much, so they "
                "hold subtotals: remove these, or pass {keep}",
                place=parsed.section.place(row),
                keep=ReadingOption("totals_row", "keep"),
            )
        # A user who asks to leave the totals out has said that they are there.
        adds_up = 2 * matches(values, self._data.sums).sum() >= np.isfinite(values).sum()
        return self._excludes and bool(adds_up or _has_label(parsed, row, TOTAL_LABEL))

    def _is_evident(
        self, parsed: Parsed, row: int, tally: Tally, others: Floats, is_edge: bool
    ) -> bool:
        values = parsed.values(row)
        if not may_match(values, tally):
            return False
        evidence = Evidence(values, tally, others, is_edge)
        if not evidence.exists:
            return False
        if evidence.is_enough_alone() or (
            evidence.is_enough_with_label() and _has_label(parsed, row, LABEL)
        ):
            return True
        if not evidence.is_enough_with_gap(self._last_found is not None):
            return False
        gaps = self._gaps(parsed)
        is_last_and_only = is_edge and row == parsed.rows_with_numbers()[-1] and gaps.sum() == 1
        return bool(
            gaps[row]
            and (is_last_and_only or self._last_found is not None or not evidence.is_small())
        )

    def _note(self, section: int, parsed: Parsed, row: int) -> None:
        if not self._excludes:
            raise value_error(
                "{place} is a totals row, the sum or the mean of other rows: pass {exclude} to "
                "leave it out, or {keep}",
                place=parsed.section.place(row),
                exclude=ReadingOption("totals_row", "exclude"),
                keep=Option("totals_row", "keep"),
            )
        self.found[section].append(row)


def _has_label(parsed: Parsed, row: int, pattern: str) -> bool:
    return any(re.search(pattern, cell) for cell in parsed.section.cells_of(row))


def _empty_cells(parsed: Parsed, positions: list[int]) -> NDArray[np.bool_]:
    """Mark the empty cells of these columns, in the rows that have numbers."""
    is_empty = np.zeros((len(positions), len(parsed.kinds)), bool)
    for i, text in enumerate(parsed.section.text(positions)):
        is_empty[i] = numbers.is_empty(text)
    return np.asarray(is_empty & (parsed.kinds == Kind.NUMBERS))

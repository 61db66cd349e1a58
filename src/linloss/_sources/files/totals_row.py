"""Recognising a row of totals below the data."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow.compute as pc

from linloss._base.errors import Option, ReadingOption, value_error
from linloss._sources.files.base import ArrowArray
from linloss._sources.files.section import Header, Section

_TOTAL_WORD = re.compile(
    r"\b(?:(?:sub|grand)?tota(?:l|ls|le|les|ux)|sum|somme|summe|cumul|ensemble|(?:ins)?gesamt\w*)\b|Σ",
    re.IGNORECASE,
)
# A file holds the figures as they were displayed, so their sum misses the total by the rounding.
_TOLERANCE = 0.005
# A totals row may be followed by a few rows such as Average or Count.
_LAST_ROWS = 6


class Ending(NamedTuple):
    """A file's last section with its wanted columns, and the whole file's sums and length."""

    section: Section
    columns: list[ArrowArray]
    sums: list[float]
    n_rows: int

    def values(self, row: int) -> list[float | None]:
        """Give a row's wanted numbers."""
        return [column[row].as_py() for column in self.columns]

    def cells(self, row: int, positions: Sequence[int]) -> list[str | None]:
        """Give some of a row's cells as text."""
        return [text[row].as_py() for text in self.section.text(positions)]


def row_to_exclude(ending: Ending, layout: Header, choice: str | None) -> int | None:
    """Give the totals row to leave out of the last section, or refuse one not provided for."""
    if choice == "keep" or not (rows := _last_rows_with_numbers(ending.columns)):
        return None
    _refuse_totals_above_other_figures(ending, layout, rows)
    row = rows[-1]
    values = ending.values(row)
    n_sums = _count_sums(values, ending.sums)
    if not n_sums and choice is None:
        return None

    cells = ending.cells(row, range(len(layout.header)))
    adds_up = ending.n_rows > 2 and 2 * n_sums >= len(values) - values.count(None)
    if choice == "exclude":
        return row if _says_total(cells) or adds_up else None
    above = ending.cells(row - 1, layout.others) if row else None
    if _says_total(cells) or (adds_up and _lacks_label([cells[i] for i in layout.others], above)):
        raise value_error(
            "{place} is a totals row, the sum of the rows above it: pass {exclude} to leave "
            "it out, or {keep}",
            place=ending.section.place(row),
            exclude=ReadingOption("totals_row", "exclude"),
            keep=Option("totals_row", "keep"),
        )
    return None


def _last_rows_with_numbers(columns: Sequence[ArrowArray]) -> list[int]:
    """Look past the notes that may follow a totals row."""
    n_rows = len(columns[0])
    if any(not column.null_count for column in columns):
        return list(range(n_rows)[-_LAST_ROWS:])
    filled = (pc.indices_nonzero(column.is_valid())[-_LAST_ROWS:].to_pylist() for column in columns)
    return sorted(set().union(*filled))[-_LAST_ROWS:]


def _refuse_totals_above_other_figures(ending: Ending, layout: Header, rows: list[int]) -> None:
    sums = ending.sums
    for row in reversed(rows):
        values = ending.values(row)
        if (
            row != rows[-1]
            and ending.n_rows - len(ending.columns[0]) + row >= 2
            and _count_sums(values, sums)
            and _says_total(ending.cells(row, range(len(layout.header))))
        ):
            raise value_error(
                "{place} is a totals row with more figures below it: remove the rows that are "
                "not data, or pass {keep}",
                place=ending.section.place(row),
                keep=ReadingOption("totals_row", "keep"),
            )
        sums = [
            total - value if value and math.isfinite(value) else total
            for total, value in zip(sums, values, strict=True)
        ]


def _count_sums(row: Sequence[float | None], sums_with_row: Sequence[float]) -> int:
    """Count the values of a row that equal the sum of the other rows."""
    return sum(
        math.isclose(value, total - value, rel_tol=_TOLERANCE)
        for value, total in zip(row, sums_with_row, strict=True)
        if value and math.isfinite(value)
    )


def _says_total(cells: Sequence[str | None]) -> bool:
    """Tell whether a row's label is a word such as Total."""
    return any(cell and _TOTAL_WORD.search(cell) for cell in cells)


def _lacks_label(cells: Sequence[str | None], above: Sequence[str | None] | None) -> bool:
    """Tell whether these cells hold no word, and leave blank what the row above fills."""
    if any(cell and re.search(r"[^\W\d_]", cell) for cell in cells):
        return False
    return any(cell == "" and (above is None or above[i] != "") for i, cell in enumerate(cells))

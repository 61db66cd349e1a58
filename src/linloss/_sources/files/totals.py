"""Recognising a row of totals below the data."""

import math
import re
from collections.abc import Sequence

_TOTAL_WORD = re.compile(
    r"\b(?:(?:sub|grand)?tota(?:l|ls|le|les|ux)|sum|somme|summe|cumul|ensemble|(?:ins)?gesamt\w*)\b|Σ",
    re.IGNORECASE,
)
# A file holds the figures as they were displayed, so their sum misses the total by the rounding.
_TOLERANCE = 0.005


def count_sums(row: Sequence[float | None], sums_with_row: Sequence[float]) -> int:
    """Count the values of a row that equal the sum of the other rows."""
    return sum(
        math.isclose(value, total - value, rel_tol=_TOLERANCE)
        for value, total in zip(row, sums_with_row, strict=True)
        if value and math.isfinite(value)
    )


def says_total(cells: Sequence[str | None]) -> bool:
    """Tell whether a row's label is a word such as Total."""
    return any(cell and _TOTAL_WORD.search(cell) for cell in cells)


def lacks_label(cells: Sequence[str | None], above: Sequence[str | None] | None) -> bool:
    """Tell whether these cells hold no word, and leave blank what the row above fills."""
    if any(cell and re.search(r"[^\W\d_]", cell) for cell in cells):
        return False
    return any(cell == "" and (above is None or above[i] != "") for i, cell in enumerate(cells))

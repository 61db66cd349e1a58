"""Numbers written as text, a column at a time."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from linloss._base.types import Floats
from linloss._sources.files import cells
from linloss._sources.files.arrays import to_floats, to_mask
from linloss._sources.files.base import ArrowArray

_SPACE = f"[{cells.SPACES}]*"
_WITH_UNIT = (
    rf"^(?P<sign>[-+−]?)(?P<before>{cells.CURRENCY}?){_SPACE}"
    rf"(?P<digits>[-+−]?[.,]?\d(?:[\d.,{cells.THOUSANDS_MARKS}]*\d)?){_SPACE}"
    r"(?P<after>(?:[\pL\p{Sc}%‰°][\pL\p{Sc}²³/·. ]{0,14}[23]?)?)$"
)
_IN_BRACKETS = rf"^({cells.CURRENCY}?){_SPACE}\(([^()]*)\)([^()]*)$"


class Numbers(NamedTuple):
    values: Floats  # NaN stands for a cell that is missing or unreadable.
    unreadable: NDArray[np.bool_] | None = None
    units: ArrowArray | None = None  # The unit of each cell, "" for none.


def is_number(text: ArrowArray, decimal: str) -> ArrowArray:
    """Tell which cells are numbers when this is the decimal mark."""
    return pc.match_substring_regex(text, cells.number_pattern(decimal))


def holds(text: ArrowArray, characters: str) -> str:
    """Give those of these characters that may occur in a column, far faster than cell by cell."""
    data = bytes(text.buffers()[2] or b"")
    # Looking for one byte is much faster than looking for several, and usually settles it.
    return "".join(c for c in characters if c.encode()[-1] in data and c.encode() in data)


def is_empty(text: ArrowArray) -> NDArray[np.bool_]:
    """Mark the empty cells. A null is not one, as it stands for a stored number."""
    return to_mask(pc.invert(pc.binary_length(text).cast("bool")))


def without_units(text: ArrowArray) -> tuple[ArrowArray, ArrowArray | None]:
    """Split the cells such as 50 m², $5 and (1,200.00) into a bare number and a unit."""
    dressed = pc.and_not(
        pc.match_substring_regex(text, r"\d"),
        pc.match_substring_regex(text, rf"^[-+−]?[\d.,{cells.THOUSANDS_MARKS}]+(?:[eE][-+]?\d+)?$"),
    )
    if not dressed.true_count:
        return text, None
    dressed = dressed.fill_null(False)
    chosen = text.filter(dressed)
    signed = (
        pc.replace_substring_regex(chosen, _IN_BRACKETS, r"-\1\2\3")
        if holds(chosen, "(")
        else chosen
    )
    sign, before, digits, after = pc.extract_regex(signed, _WITH_UNIT).flatten()
    digits = pc.coalesce(pc.binary_join_element_wise(sign, digits, ""), chosen)
    units = pc.binary_join_element_wise(before, after, "").fill_null("")
    return (
        pc.replace_with_mask(text, dressed, digits),
        pc.replace_with_mask(pa.repeat("", len(text)), dressed, units),
    )


def parse_numbers(text: ArrowArray, decimal: str, missing_words: Sequence[str] = ()) -> Numbers:
    """Read a column of trimmed text, in which null stands for a cell that is not text."""
    other_marks = cells.OTHER_MARK[decimal] + cells.THOUSANDS_MARKS
    # A failed cast is slow, so a few cells go first.
    with suppress(pa.ArrowInvalid):
        if not holds(text, other_marks) and len(_cast(text[:100], decimal)):
            return Numbers(_cast(text, decimal))
    digits, units = without_units(text)
    numeric = is_number(digits, decimal)
    digits = pc.if_else(numeric, digits, None) if numeric.false_count else digits
    for mark in holds(digits, other_marks):
        digits = pc.replace_substring(digits, mark, "")
    if holds(digits, "−"):
        digits = pc.replace_substring(digits, "−", "-")
    if units is not None and holds(units, "%"):
        # Dividing by 100 would round twice, and 12.3% would not be 0.123.
        hundredths = pc.binary_join_element_wise(digits, "e-2", "")
        digits = pc.if_else(pc.equal(units, "%"), hundredths, digits)
    values = _cast(digits, decimal)
    if not (numeric.false_count or missing_words):
        return Numbers(values, None, units)
    words = cells.WORDS | {word.strip().lower(): math.nan for word in missing_words}
    word = pc.index_in(pc.utf8_lower(text), pa.array(list(words)))
    is_known = to_mask(word.is_valid())
    values = np.where(is_known, to_floats(pa.array(list(words.values())).take(word)), values)
    unreadable = to_mask(pc.invert(numeric)) & ~is_known
    return Numbers(values, unreadable if unreadable.any() else None, units)


def _cast(digits: ArrowArray, decimal: str) -> Floats:
    if decimal == "," and holds(digits, ","):
        digits = pc.replace_substring(digits, ",", ".")
    return to_floats(digits)


def decimal_evidence(text: ArrowArray) -> dict[str, int]:
    """Give, for each decimal mark, the first row that is a number with that mark only."""
    if not holds(text, ".,"):
        return {}
    numeric = {mark: to_mask(is_number(text, mark)) for mark in ".,"}
    only = {mark: numeric[mark] & ~numeric[other] for mark, other in cells.OTHER_MARK.items()}
    return {mark: int(mask.argmax()) for mark, mask in only.items() if mask.any()}


def first_ambiguous(text: ArrowArray) -> int | None:
    """Give the first row that, like 152,000, is a different number with each decimal mark."""
    mask = pc.match_substring_regex(text, r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}$")
    return int(to_mask(mask).argmax()) if mask.true_count else None

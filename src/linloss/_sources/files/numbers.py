"""Numbers written as text, a column at a time."""

import math
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from linloss._sources.files.base import ArrowArray

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "#NV", "NaN", "nan", "NULL", "null", "None", "<NA>")

_WORDS: dict[str, float | None] = {
    **dict.fromkeys((word.lower() for word in MISSING), None),
    **dict.fromkeys(("true", "vrai", "wahr"), 1.0),
    **dict.fromkeys(("false", "faux", "falsch"), 0.0),
    **dict.fromkeys(("inf", "+inf", "infinity", "+infinity"), math.inf),
    **dict.fromkeys(("-inf", "-infinity"), -math.inf),
}
_OTHER_MARK = {".": ",", ",": "."}
# Plain, no-break, narrow and thin spaces, and the Swiss apostrophes.
_GROUP_MARKS = " \u00a0\u202f\u2009'’"


def _pattern(decimal: str) -> str:
    grouped = "|".join(
        rf"[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+" for marks in (_OTHER_MARK[decimal], _GROUP_MARKS)
    )
    return rf"^[-+−]?(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?$"


_PATTERNS = {decimal: _pattern(decimal) for decimal in _OTHER_MARK}


def is_number(text: ArrowArray, decimal: str) -> ArrowArray:
    """Tell which cells are numbers when this is the decimal mark."""
    return pc.match_substring_regex(text, _PATTERNS[decimal])


def holds(text: ArrowArray, characters: str) -> str:
    """Give those of these characters that may occur in a column, far faster than cell by cell."""
    data = bytes(text.buffers()[2] or b"")
    # Looking for one byte is much faster than looking for several, and usually settles it.
    return "".join(c for c in characters if c.encode()[-1] in data and c.encode() in data)


def parse_numbers(text: ArrowArray, decimal: str) -> tuple[ArrowArray, ArrowArray | None]:
    """Give a column's values, and a mask of the cells that are neither numbers nor missing."""
    group_marks = holds(text, _OTHER_MARK[decimal] + _GROUP_MARKS)
    # A failed cast is slow, so a few cells go first.
    with suppress(pa.ArrowInvalid):
        if not group_marks and _cast(text[:100], decimal):
            return _cast(text, decimal), None
    numeric = is_number(text, decimal)
    digits = pc.if_else(numeric, text, None) if numeric.false_count else text
    for mark in group_marks:
        digits = pc.replace_substring(digits, mark, "")
    if holds(digits, "−"):
        digits = pc.replace_substring(digits, "−", "-")
    values = _cast(digits, decimal)
    if not numeric.false_count:
        return values, None
    word = pc.index_in(pc.ascii_lower(text), pa.array(list(_WORDS)))
    values = pc.coalesce(values, pa.array(list(_WORDS.values())).take(word))
    unreadable = pc.and_not(word.is_null(), numeric).fill_null(False)
    return values, unreadable if unreadable.true_count else None


def _cast(digits: ArrowArray, decimal: str) -> ArrowArray:
    if decimal == "," and holds(digits, ","):
        digits = pc.replace_substring(digits, ",", ".")
    return digits.cast(pa.float64())


def decimal_evidence(text: ArrowArray) -> dict[str, int]:
    """Give, for each decimal mark, the first row that is a number with that mark only."""
    if not holds(text, ".,"):
        return {}
    numeric = {decimal: is_number(text, decimal) for decimal in _OTHER_MARK}
    only = {mark: pc.and_not(numeric[mark], numeric[other]) for mark, other in _OTHER_MARK.items()}
    return {mark: first_true(mask) for mark, mask in only.items() if mask.true_count}


def first_ambiguous(text: ArrowArray) -> int | None:
    """Give the first row that, like 152,000, is a different number with each decimal mark."""
    mask = pc.match_substring_regex(text, r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}(?:[eE][-+]?\d+)?$")
    return first_true(mask) if mask.true_count else None


def first_true(mask: ArrowArray) -> int:
    """Give the index of the first true value."""
    return int(pc.indices_nonzero(mask)[0].as_py())

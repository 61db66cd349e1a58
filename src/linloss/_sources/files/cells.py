"""What one cell of text may be. The patterns serve both Python's `re` and pyarrow."""

import functools
import math
import re

MISSING = (
    *("", "NA", "N/A", "n/a", "#N/A", "#NV", "NaN", "nan", "NULL", "null", "None", "<NA>"),
    *("?", ".", r"\N"),
)
WORDS: dict[str, float] = {
    **dict.fromkeys((word.lower() for word in MISSING), math.nan),
    **dict.fromkeys(("true", "vrai", "wahr"), 1.0),
    **dict.fromkeys(("false", "faux", "falsch"), 0.0),
    **dict.fromkeys(("inf", "+inf", "infinity", "+infinity"), math.inf),
    **dict.fromkeys(("-inf", "-infinity"), -math.inf),
}
OTHER_MARK = {".": ",", ",": "."}
SPACES = " \u00a0\u202f\u2009"  # They are plain, no-break, narrow and thin.
THOUSANDS_MARKS = f"{SPACES}'’"
CURRENCY = (
    r"(?:[A-Z]{0,2}[$€£¥₹₽₩₺₪₫฿]|EUR|USD|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|BRL|MXN|ZAR|SEK|NOK|DKK|PLN"
    r"|CZK|MAD|XOF|XAF|Rs\.?|Fr\.|kr\.?)"
)


@functools.cache
def number_pattern(decimal: str) -> str:
    grouped = "|".join(
        rf"[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+" for marks in (OTHER_MARK[decimal], THOUSANDS_MARKS)
    )
    plain = rf"(?:\d+(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return rf"^[-+−]?(?:{plain}|(?:{grouped})(?:[{decimal}]\d*)?)$"


def is_number(cell: str) -> bool:
    """Tell whether a cell is a bare number, with either decimal mark."""
    cell = cell.strip()
    return not cell.endswith(",") and any(re.match(number_pattern(mark), cell) for mark in ".,")


def is_figure(cell: str) -> bool:
    """Tell whether a cell starts as a number does, as do 12%, $5 and <0.1."""
    return bool(re.match(rf"[\s(<>~±+−-]*{CURRENCY}?[\s(.,+−-]*\d", cell))


def is_word(cell: str) -> bool:
    """Tell whether a cell is text that stands for no value, nor for a formula's error."""
    cell = cell.strip()
    return not (cell.lower() in WORDS or is_figure(cell) or re.match(r"#[A-Z/0]{3,}[!?]$", cell))

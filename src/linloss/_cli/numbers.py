"""Numbers as they are typed in a shell, with a decimal point or a decimal comma."""

import math
import re
from argparse import ArgumentTypeError


def number(text: str) -> float:
    if has_thousands_comma(text):
        raise ArgumentTypeError(
            f"{text!r} is ambiguous: write {text.replace(',', '.')} or {text.replace(',', '')}"
        )
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"expected a number, such as 22.5 or 22,5, got {text!r}")
    return value


def has_thousands_comma(text: str) -> bool:
    """Say whether the comma could set thousands apart, as in 3,000."""
    return bool(re.fullmatch(r"\s*[-+−]?[1-9]\d{0,2},\d{3}\s*", text))


def whole_or_word(text: str) -> int | str:
    """Leave anything but a whole number as it is, for the verb to accept or to explain."""
    try:
        return int(text)
    except ValueError:
        return text

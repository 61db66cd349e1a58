"""Numbers as people write them."""

import math
from decimal import Context, Decimal

DIGITS = 6  # Significant digits of a number that has to be rounded.
_EXACT_DIGITS = 10  # A number this short is shown whole.
_NOISELESS_DIGITS = 13  # Float rounding, after a few operations, stays beyond these.
_LONGEST_INTEGER = 16
_SMALLEST_PLAIN_EXPONENT = -5
_THOUSANDS_MARKS = {".": ",", ",": "\N{NARROW NO-BREAK SPACE}"}  # They go with the decimal mark.


def rounded(value: float, digits: int = DIGITS) -> Decimal:
    """Choose the decimal to show for a finite float. Digits before the point are all kept."""
    value = float(value)
    whole_digits = Decimal(value).adjusted() + 1
    if whole_digits <= _LONGEST_INTEGER:
        digits = max(digits, whole_digits)
    noiseless = _significant(value, max(digits, _NOISELESS_DIGITS))
    return noiseless if _is_short(noiseless) else _significant(value, digits)


def is_shown_whole(value: float) -> bool:
    """Tell whether `rounded` takes nothing from a computed value but the noise of floats."""
    shown = rounded(value)
    if _is_short(shown):
        return math.isclose(shown, value, rel_tol=10.0**-_NOISELESS_DIGITS)
    return shown == Decimal(value) and shown.adjusted() < _NOISELESS_DIGITS


def _is_short(value: Decimal) -> bool:
    return Context(prec=_EXACT_DIGITS).create_decimal(value) == value


def write(value: Decimal, decimal_mark: str) -> str:
    if not value:
        return "0"
    value = value.normalize(Context(prec=40))
    plain = _SMALLEST_PLAIN_EXPONENT <= value.adjusted() < _LONGEST_INTEGER
    # A number of four digits, such as a year, is left as it is.
    digits = f"{value:,f}".replace(",", "_" if value.adjusted() >= 4 else "") if plain else ""
    text = digits or f"{value:e}".replace("+", "")
    return (
        text.replace("-", "−")
        .replace(".", decimal_mark)
        .replace("_", _THOUSANDS_MARKS[decimal_mark])
    )


def stated(text: str, exact: bool) -> str:
    return f"{'=' if exact else '≈'} {text}"


def factor(number: str) -> str:
    """Bracket a written number that could not follow an operator as it is."""
    return f"({number})" if number.startswith("−") else number


def _significant(value: float, digits: int) -> Decimal:
    return Decimal(f"{value:.{digits}g}")

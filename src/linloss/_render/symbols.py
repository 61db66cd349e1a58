"""Symbols with an index, which readers count from 1."""

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("(0123456789)", "⁽⁰¹²³⁴⁵⁶⁷⁸⁹⁾")


def of_feature(symbol: str, position: int) -> str:
    """Write w₁ for the weight at position 0."""
    return symbol + str(position + 1).translate(_SUBSCRIPTS)


def of_row(symbol: str, position: int) -> str:
    """Write ŷ⁽¹⁾ for the estimate at position 0."""
    return symbol + f"({position + 1})".translate(_SUPERSCRIPTS)

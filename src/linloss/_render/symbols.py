"""Symbols with an index, which readers count from 1."""

import re
from collections.abc import Hashable, Sequence

from linloss._base.keys import as_text

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("(0123456789)", "⁽⁰¹²³⁴⁵⁶⁷⁸⁹⁾")


def of_feature(symbol: str, position: int) -> str:
    """Write w₁ for the weight at position 0."""
    return symbol + str(position + 1).translate(_SUBSCRIPTS)


def of_row(symbol: str, position: int) -> str:
    """Write ŷ⁽¹⁾ for the estimate at position 0."""
    return symbol + f"({position + 1})".translate(_SUPERSCRIPTS)


def weight_labels(names: Sequence[Hashable] | None, n_features: int) -> list[str]:
    """Label each weight with its feature's name, in a way that leaves "b" to the intercept."""
    if not names:
        return [of_feature("w", i) for i in range(n_features)]
    return [
        f"{of_feature('w', i)} ({name})" if str(name).strip() == "b" else str(name)
        for i, name in enumerate(names)
    ]


def level_label(category: Hashable, level: Hashable) -> str:
    return f"{category} = {as_text(level)}"


def theta_name(name: object) -> str:
    """Give what goes under θ for a candidate, which its user may have named "A" or "θ_A"."""
    return re.sub(r"^(?:θ|theta)_(?=.)", "", str(name))

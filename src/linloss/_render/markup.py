"""Subscripts and fractions inside plain text, which each format then writes in its own way.

They are marked with characters that Unicode sets aside for a program's own use.
"""

import re
from collections.abc import Callable

from linloss._base.terminal import one_line

_SUBSCRIPT, _FRACTION, _BAR, _END = "\ufdd0\ufdd1\ufdd2\ufdd3"
_PLAIN = "([^\ufdd0-\ufdd3]*)"
_MARKED = re.compile(f"{_SUBSCRIPT}{_PLAIN}{_END}|{_FRACTION}{_PLAIN}{_BAR}{_PLAIN}{_END}")


def fraction(top: str, bottom: str) -> str:
    return f"{_FRACTION}{top}{_BAR}{bottom}{_END}"


def lowered(symbol: str, subscript: str | None) -> str:
    """Give a symbol its subscript, which may be any text of the user's."""
    return f"{symbol}{_SUBSCRIPT}{one_line(subscript)}{_END}" if subscript else symbol


def mean_loss_of(name: str | None) -> str:
    """Write 𝓛 on the data set 𝓓, for the θ of this name."""
    return f"{lowered('𝓛', '𝓓')}({lowered('θ', name)})"


def written(
    text: str,
    rest: Callable[[str], str],
    subscript: Callable[[str], str],
    divided: Callable[[str, str], str],
) -> str:
    """Write each part of a text with the function for its kind."""
    parts, done = [], 0
    for match in _MARKED.finditer(text):
        marked = divided(match[2], match[3]) if match[1] is None else subscript(match[1])
        parts += [rest(text[done : match.start()]), marked]
        done = match.end()
    return "".join([*parts, rest(text[done:])])


def on_one_level(text: str) -> str:
    """Write θ_A and 125/2, for a terminal. A fraction that multiplies is put in brackets."""
    text = re.sub(f"{_FRACTION}[^{_END}]*{_END}(?=\\(| Σ)", r"(\g<0>)", text)
    return written(
        text, one_line, lambda name: f"_{one_line(name)}", lambda *parts: one_line("/".join(parts))
    )

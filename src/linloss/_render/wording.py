"""Phrases, numbers and lists, as each language writes them."""

import functools
import math
import re
from pathlib import Path

from linloss._render import numbers

_NO_BREAK = "\N{NO-BREAK SPACE}"


class Wording:
    """The phrases and number formats of one language."""

    def __init__(self, lang: str) -> None:
        self.french = lang == "fr"
        self.decimal_mark = "," if self.french else "."
        # Between numbers, where a comma would be taken for a decimal one.
        self.separator = f"{_NO_BREAK}; " if self.french else ", "

    def say(self, phrase: str, /, **values: object) -> str:
        """Fill in an English phrase, or its translation from french.toml."""
        return (_french()[phrase] if self.french else phrase).format(**values)

    def number(self, value: float, digits: int = numbers.DIGITS) -> str:
        if not math.isfinite(value):
            return self.say("undefined")
        return numbers.write(numbers.rounded(value, digits), self.decimal_mark)

    def relation(self, value: float) -> str:
        """Write "= 62.5" or "≈ 0.333333"."""
        exact = math.isclose(numbers.rounded(value), value, rel_tol=1e-13)
        return numbers.stated(self.number(value), exact)

    def count(self, n: int) -> str:
        return f"{n:,}".replace(",", _NO_BREAK if self.french else ",")

    def examples(self, n: int) -> str:
        return self.say("1 example") if n == 1 else self.say("{n} examples", n=self.count(n))

    def names(self, names: list[str], limit: int = 8) -> str:
        """List names in a sentence, cutting a long list short."""
        if len(names) > limit:
            shown = ", ".join(names[:limit])
            return self.say("{shown} and {n} more", shown=shown, n=self.count(len(names) - limit))
        *first, last = names
        return self.say("{first} and {last}", first=", ".join(first), last=last) if first else last


@functools.cache
def _french() -> dict[str, str]:
    import tomllib

    phrases = tomllib.loads(Path(__file__).with_name("french.toml").read_text("utf-8"))
    return {key: re.sub(" (?=[:;?!])", _NO_BREAK, text) for key, text in phrases.items()}

"""Phrases, numbers and lists, as each language writes them."""

import math
from collections.abc import Hashable, Sequence

from linloss._base.keys import as_text
from linloss._base.language import NO_BREAK_SPACE, translated
from linloss._render import numbers

_SMALLEST_CHANCE = 0.0001


class Wording:
    """The phrases and number formats of one language."""

    def __init__(self, lang: str) -> None:
        self.lang, self.french = lang, lang == "fr"
        self.decimal_mark = "," if self.french else "."

    def say(self, phrase: str, /, **values: object) -> str:
        """Fill in an English phrase, or its translation."""
        return translated(phrase, self.lang).format(**values)

    def number(self, value: float, digits: int = numbers.DIGITS) -> str:
        if not math.isfinite(value):
            return self.say("undefined")
        return numbers.write(numbers.rounded(value, digits), self.decimal_mark)

    def chance(self, p_value: float) -> str:
        """Write a p-value, whose digits mean little once it is tiny."""
        if p_value < _SMALLEST_CHANCE:
            return f"< {self.number(_SMALLEST_CHANCE)}"
        return self.number(float(f"{p_value:.3g}"))

    def relation(self, value: float) -> str:
        """Write "= 62.5" or "≈ 0.333333"."""
        return numbers.stated(self.number(value), numbers.is_shown_whole(value))

    def count(self, n: int) -> str:
        return f"{n:,}".replace(",", NO_BREAK_SPACE if self.french else ",")

    def examples(self, n: int) -> str:
        return self.say("1 example") if n == 1 else self.say("{n} examples", n=self.count(n))

    def groups(self, n: int) -> str:
        return self.say("1 group") if n == 1 else self.say("{n} groups", n=self.count(n))

    def listed(self, items: list[str]) -> str:
        """Separate numbers, by semicolons where a comma could be taken for part of one."""
        if self.french:
            return f"{NO_BREAK_SPACE}; ".join(items)
        return ("; " if any("," in item for item in items) else ", ").join(items)

    def names(self, names: Sequence[Hashable], limit: int = 8) -> str:
        """List names in a sentence, cutting a long list short."""
        if len(names) > limit:
            shown = ", ".join(map(as_text, names[:limit]))
            return self.say("{shown} and {n} more", shown=shown, n=self.count(len(names) - limit))
        *first, last = map(as_text, names)
        return self.say("{first} and {last}", first=", ".join(first), last=last) if first else last

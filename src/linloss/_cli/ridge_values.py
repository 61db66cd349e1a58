"""The list that --ridge gives, in which a comma could be a decimal mark or part two values."""

import re

from linloss._base.errors import value_error
from linloss._cli.numbers import has_thousands_comma, number


def ridge_word(text: str) -> str:
    """Check one word of the list. What a comma means depends on the other words, so it waits."""
    if "," not in text:
        number(text)
    return text


def ridge_values(words: list[str]) -> list[float]:
    """Read the list. A comma is a decimal mark only where it can hardly be anything else."""
    for word in words:
        if "," in word:
            _check_comma(word, is_alone=len(words) == 1)
    return list(map(number, words))


def _check_comma(word: str, *, is_alone: bool) -> None:
    if not re.fullmatch(r"[-+−]?\d+,\d+([eE][-+]?\d{1,2})?", word):
        raise value_error(
            "--ridge takes numbers with spaces between them, as in --ridge 0 0.1 1, got {word!r}",
            word=word,
        )
    # Nobody writes 01 in a list, so 0,01 is one number. A negative value is refused either way.
    could_be_two = is_alone and not re.search(r",0\d|^[-−]", word)
    if could_be_two or has_thousands_comma(word):
        raise value_error(
            "{word!r} is ambiguous: write --ridge {decimal} or --ridge {other}",
            word=word,
            decimal=word.replace(",", "."),
            other=word.replace(",", "" if has_thousands_comma(word) else " "),
        )

"""The language in force, and the French of each English phrase.

As with gettext, a phrase is written in English where it is used, and that text is the key to its
translation. The translations are the TOML files in french/, which need no compiling.
"""

import functools
import os
import re
from contextvars import ContextVar

LANGUAGES = ("en", "fr")
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"

# What `config_context` has set for this thread or task, and what `set_config` has set for all.
language_here: ContextVar[str | None] = ContextVar("lang", default=None)
language_everywhere: list[str] = []


def language(lang: str | None = None) -> str:
    """Check a language, or give the one in force."""
    if lang is None:
        if chosen := language_here.get() or "".join(language_everywhere):
            return chosen
        # A value such as fr_FR.UTF-8 is what a user would copy from LANG.
        lang = re.split("[-_.]", os.environ.get("LINLOSS_LANG", "").strip().lower())[0] or "en"
        if lang not in LANGUAGES:
            raise ValueError(
                f'LINLOSS_LANG must be "en" or "fr", got {os.environ["LINLOSS_LANG"]!r}'
            )
    if lang not in LANGUAGES:
        raise ValueError(f'lang must be "en" or "fr", got {lang!r}')
    return lang


def translated(phrase: str, lang: str) -> str:
    return french().get(phrase, phrase) if lang == "fr" else phrase


@functools.cache
def french() -> dict[str, str]:
    """Load the translations. French puts a no-break space before some marks."""
    import tomllib
    from pathlib import Path

    phrases: dict[str, str] = {}
    for path in Path(__file__).with_name("french").glob("*.toml"):
        phrases |= tomllib.loads(path.read_text("utf-8"))
    return {
        key: re.sub(" (?=[:;?!»])|(?<=«) ", NO_BREAK_SPACE, text) for key, text in phrases.items()
    }

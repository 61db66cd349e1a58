"""Every phrase has its French."""

import ast
import string
import tomllib
from pathlib import Path

import linloss
from linloss._base.language import french

PACKAGE = Path(linloss.__file__).parent
TRANSLATORS = {"say", "Message", "value_error", "type_error"}


def calls():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and node.args:
                yield path, getattr(node.func, "attr", getattr(node.func, "id", "")), node.args[0]


def test_every_phrase_has_its_french_and_no_other_does():
    phrases = {
        ast.literal_eval(phrase)
        for path, name, phrase in calls()
        if name in TRANSLATORS and not (path.name == "errors.py" and isinstance(phrase, ast.Name))
    }
    assert sorted(phrases - french().keys()) == []
    assert sorted(french().keys() - phrases) == []


def test_no_error_is_raised_with_text_that_cannot_be_translated():
    untranslated = [
        f"{path.relative_to(PACKAGE)}:{text.lineno}"
        for path, name, text in calls()
        if name in ("ValueError", "TypeError", "ImportError", "ModuleNotFoundError")
        and not isinstance(text, ast.Call | ast.Name)
        and path.name != "language.py"  # No language is known when the setting itself is wrong.
    ]
    assert untranslated == []


def test_a_phrase_has_one_translation():
    files = [tomllib.loads(path.read_text("utf-8")) for path in PACKAGE.rglob("french/*.toml")]
    assert sum(map(len, files)) == len(french())


def test_both_languages_fill_the_same_blanks():
    for pair in french().items():
        first, second = (
            {part[1::2] for part in string.Formatter().parse(text) if part[1]} for text in pair
        )
        assert first == second, pair

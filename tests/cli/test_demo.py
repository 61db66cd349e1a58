"""The walk-through of `linloss demo`."""

import contextlib
import inspect
import io

import pytest

import linloss
from linloss._cli import demo


def output(lang, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    with contextlib.redirect_stdout(stream), linloss.config_context(lang=lang):
        demo.run()
    stream.seek(0)
    return " ".join(stream.read().split())


def test_the_demo_tells_the_whole_story_in_order():
    text = output("en", "utf-8")
    story = [
        "125 / 2 = 62.5",
        "112.5 / 2 = 56.25",
        "6.25 ± 37.5",
        inspect.getsource(linloss.reference.row_loss).splitlines()[-1].strip(),
        "10,000,000 generated sales",
        f"build: {linloss.info().kernel}",
        "θ_A 62.5 −350 −15 −5 θ_B 56.25 −150 −7.5 0",
        "Mean loss 𝓛: 0. R²: 1. Rank: 2 of 3.",
        "not unique",
    ]
    positions = [text.index(passage) for passage in story]
    assert positions == sorted(positions)


@pytest.mark.parametrize(("encoding", "word"), [("ascii", "pieces"), ("cp1252", "pièces")])
def test_the_french_demo_is_legible_on_a_narrow_code_page(monkeypatch, encoding, word):
    monkeypatch.setattr(demo, "_MANY_ROWS", 1000)
    text = output("fr", encoding)
    assert "125 / 2 = 62,5" in text
    assert word in text
    assert "\\" not in text

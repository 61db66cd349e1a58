"""What every result can do: print, export, pickle and compare."""

import contextlib
import dataclasses
import io
import json
import pickle
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

import linloss
from linloss._base.terminal import show
from linloss._render.wording import Wording

X, Y = [[50, 2], [30, 1]], [200, 115]
THETAS = {"θ_A": ([3, 10], 20), "θ_B": ([3, 10], 22.5)}
AWKWARD = ["<b>", "a|b", "prix_$", "[x] 5% #1 {&} ~^\\", "*é*"]

MAKERS = {
    "score": lambda: linloss.score(X, Y, [3, 10], 20),
    "scores": lambda: linloss.score(X, [7, 7], [3, 10], np.arange(9) + 0.5),
    "fit": lambda: linloss.fit(X, Y),
    "summary": lambda: linloss.summarize(X, Y),
    "comparison": lambda: linloss.compare(X, Y, THETAS),
    "ranking": lambda: linloss.compare(X * 9, Y * 9, {n: ([3, 10], len(n)) for n in AWKWARD}),
    "explanation": lambda: linloss.explain(X, Y, [3, 10], 20, features=["m²", "pièces"], unit="k€"),
    "step": lambda: linloss.explain(X, Y, [3, 10], 20, name="A", learning_rate=0.0001),
    "long": lambda: linloss.explain(np.full((20, 12), -1e-7 / 3), np.ones(20), np.ones(12), 0),
}


@pytest.fixture(params=MAKERS)
def result(request):
    return MAKERS[request.param]()


def awkward_explanation():
    return linloss.explain([[1] * 5], [2], [1] * 5, 0, features=AWKWARD, unit="$<i>")


def printed(value, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, newline="\n")
    with contextlib.redirect_stdout(stream):
        print(value)
    stream.seek(0)
    return stream.read()


def test_results_pickle_freeze_and_give_strict_json(result):
    copy = pickle.loads(pickle.dumps(result))
    assert copy.to_dict() == json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert copy == result
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.n = 0


def test_results_differ_when_an_array_field_does():
    assert linloss.score(X, Y, [3, 10], [1, 2]) != linloss.score(X, Y, [3, 10], [1, 3])


def test_results_follow_the_language_and_give_well_formed_html(result):
    assert "examples" in repr(result)
    with linloss.config_context(lang="fr"):
        assert "exemples" in str(result)
        assert not re.search(r"\d\.\d", str(result))
        assert "exemples" in "".join(ElementTree.fromstring(result._repr_html_()).itertext())


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp850"])
@pytest.mark.parametrize("lang", ["en", "fr"])
def test_results_print_legibly_on_any_code_page(result, encoding, lang):
    with linloss.config_context(lang=lang):
        assert not re.search(r"\\[uUx][0-9a-f]{2}|\?", printed(result, encoding))


def test_ascii_keeps_the_meaning_and_the_alignment():
    assert "loss(1) = (190 - 200)^2 = (-10)^2 = 100" in printed(MAKERS["explanation"](), "ascii")
    table = printed(MAKERS["comparison"](), "ascii").split("\n\n")[1]
    assert len({len(line) for line in table.splitlines()}) == 1
    assert "pieces" in printed(linloss.Theta({"pièces": 1}, 0), "ascii")


def test_show_keeps_what_the_stream_can_encode():
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252")
    show("pièces € ŷ⁽¹⁴⁾ 価", stream)
    stream.seek(0)
    assert stream.read() == "pièces € y_hat(14) \\u4fa1\n"


def test_undefined_statistics():
    score = linloss.score(X, [7, 7], [3, 10], 20)
    assert score.to_dict()["r2"] is None
    assert re.search(r"R² +undefined", score.to_text())


def test_a_fit_says_when_it_is_not_unique():
    assert "minimum-norm" in linloss.fit(X, Y).to_text()
    through_origin = linloss.fit(X, Y, intercept=False)
    assert through_origin.to_dict()["unique"]
    assert "minimum-norm" not in through_origin.to_text()
    assert "b is held at 0" in through_origin.to_text()


def test_names_stay_text_in_html():
    page = ElementTree.fromstring(awkward_explanation().to_html())
    assert [cell.text[3:] for cell in page.iter("th")][1:-1] == AWKWARD
    assert not list(page.iter("i"))


def test_names_stay_text_in_markdown():
    markdown = awkward_explanation().to_markdown()
    assert r"| $x_{1}$ \<b\> | $x_{2}$ a\|b | $x_{3}$ prix\_\$ |" in markdown
    assert r"\ell^{(1)} &= (5 - 2)^{2} = 3^{2} = 9" in markdown


def test_names_stay_text_in_latex():
    latex = awkward_explanation().to_latex()
    assert r"\textless{}b\textgreater{} & $x_{2}$ a\textbar{}b & $x_{3}$ prix\_\$" in latex


def test_control_codes_in_names_are_shown_and_do_not_act():
    text = linloss.explain([[1]], [1], [1], 0, features=["a\nb\x1b[2J"]).to_text()
    assert r"a\nb\x1b[2J" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_and_fits_the_page(tmp_path):
    parts = [awkward_explanation().to_latex()]
    for lang in ("en", "fr"):
        with linloss.config_context(lang=lang):
            parts += [make().to_latex() for make in MAKERS.values()]
    preamble = r"\documentclass{article}\usepackage[margin=25mm]{geometry}\usepackage{amsmath}"
    source = "\n".join([preamble, r"\begin{document}", *parts, r"\end{document}"])
    (tmp_path / "all.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "all.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log


@pytest.mark.parametrize(
    ("value", "english"),
    [
        (0.1 + 0.2, "0.3"),
        (-0.0, "0"),
        (1 / 3, "0.333333"),
        (120.5810381, "120.5810381"),
        (10474166.666666666, "10,474,167"),
        (-7999999999.0, "−7,999,999,999"),
        (1.5e-7, "1.5e−7"),
        (2e300 / 3, "6.66667e299"),
    ],
)
def test_numbers(value, english):
    assert Wording("en").number(value) == english
    assert Wording("fr").number(value) == english.translate({ord(","): "\u202f", ord("."): ","})

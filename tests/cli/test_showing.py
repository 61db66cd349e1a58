"""`linloss demo`, `linloss lesson`, and the forms in which a result is shown."""

import contextlib
import io

import pytest

import linloss
from linloss._cli.run import main

MODEL = ["--target", "price", "--model", "A.json"]


@pytest.fixture(autouse=True)
def sales(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sales.csv").write_text("surface,rooms,price\n50,2,200\n30,1,115\n")
    for name, b in [("A", 20), ("B", 22.5)]:
        linloss.Theta({"surface": 3, "rooms": 10}, b).save(f"{name}.json")


def output(*arguments, encoding="utf-8"):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    with contextlib.redirect_stdout(stream):
        assert main(list(arguments)) == 0
    stream.seek(0)
    return " ".join(stream.read().split())


def test_the_demo_is_the_lesson_of_the_two_sales():
    text = output("demo")
    assert "𝓛_𝓓(θ_A) = (1/N) Σ ℓ⁽ⁿ⁾ = (1/2)(100 + 25) = 125/2 = 62.5" in text
    assert "112.5/2 = 56.25" in text


@pytest.mark.parametrize(("encoding", "word"), [("ascii", "pieces"), ("cp1252", "pièces")])
def test_the_french_demo_is_legible_on_a_narrow_code_page(encoding, word):
    text = output("demo", "--lang", "fr", encoding=encoding)
    assert "125/2 = 62,5" in text
    assert word in text
    assert "\\u" not in text


def test_the_environment_chooses_the_language(monkeypatch):
    monkeypatch.setenv("LINLOSS_LANG", "fr_FR.UTF-8")
    assert "Perte moyenne" in output("demo")
    assert "Mean loss" in output("demo", "--lang", "en")


def test_a_lesson_names_each_model_after_its_file(tmp_path):
    command = ["lesson", "sales.csv", "--target", "price", "A.json", "B.json", "--unit", "k€"]
    assert "From θ_A to θ_B, we move b from 20 to 22.5." in output(*command)
    assert output(*command, "-o", "page.html") == ""
    assert "by 10 k€" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("form", "mark"),
    [("text", "───"), ("markdown", "### "), ("html", "<table"), ("latex", r"\begin{tabular}")],
)
@pytest.mark.parametrize(
    "command",
    [
        ["score", "sales.csv", *MODEL],
        ["explain", "sales.csv", *MODEL],
        ["fit", "sales.csv", "--target", "price", "--features", "surface"],
        ["compare", "sales.csv", "--target", "price", "A.json", "B.json"],
        ["demo"],
    ],
    ids=lambda command: command[0],
)
def test_every_result_takes_a_format_and_a_unit(command, form, mark):
    text = output(*command, "--format", form, "--unit", "ducats")
    assert mark in text
    assert "ducats" in text


@pytest.mark.parametrize("form", [["--json"], ["--format", "latex"]])
def test_a_format_beside_an_output_file_is_refused(form, tmp_path, capsys):
    assert main(["demo", *form, "-o", "page.txt"]) == 1
    assert "takes its format from" in capsys.readouterr().err
    assert not (tmp_path / "page.txt").exists()

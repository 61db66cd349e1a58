"""The page of a course."""

import importlib.util
import shutil
import subprocess
import threading
from html.parser import HTMLParser

import numpy as np
import pytest

import linloss
from linloss import lesson
from linloss._render.document import Listing

X, Y = [[50, 2], [30, 1]], [200, 115]
THETAS = {"A": ([3, 10], 20), "B": ([3, 10], 22.5)}
AWKWARD = ["<script>a</script>", r"$\input{x} 5% #1 & ~^_ *é* |"]


def flat(page):
    return " ".join(page.to_text().split())


def awkward(lang="en"):
    thetas = dict(zip(AWKWARD, THETAS.values(), strict=True))
    return lesson(X, Y, thetas, features=AWKWARD, unit="<i>$x$", lang=lang)


def tags(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_the_page_has_every_part_in_order():
    text = flat(lesson(X, Y, THETAS, unit="k€"))
    parts = [
        "Data 𝓓: 2 examples",
        "x⁽¹⁾ = ⎛50⎞ y⁽¹⁾ = 200",
        "θ_A = (w, b), with w = (w₁, w₂) = (3, 10) and b = 20",
        "ŷ⁽¹⁾ = w₁x₁⁽¹⁾ + w₂x₂⁽¹⁾ + b = 3×50 + 10×2 + 20 = 150 + 20 + 20 = 190",
        "falls short of the observed value by 10 k€",
        "𝓛_𝓓(θ_A) = (1/N) Σ ℓ⁽ⁿ⁾ = (1/2)(100 + 25) = 125/2 = 62.5",
        "we move b from 20 to 22.5. We keep w₁ and w₂.",
        "𝓛_𝓓(θ_B) = (1/2)(56.25 + 56.25) = 112.5/2 = 56.25",
        "θ_A 20 190 100 120 25 62.5 6.25 θ_B 22.5 192.5 56.25 122.5 56.25 56.25",
        "better for this loss on these examples",
        "In a picture",
        "z += w[i] * x[i]",
    ]
    positions = [text.index(part) for part in parts]
    assert positions == sorted(positions)


def test_running_the_code_shown_gives_the_numbers_shown():
    page, names = lesson(X, Y, THETAS), {}
    (listing,) = [element for element in page._document() if isinstance(element, Listing)]
    exec("\n".join(line for _, code in listing.rows for line in code), names)
    D = list(zip(X, Y, strict=True))
    assert [names["mean_over"](D, *theta) for theta in THETAS.values()] == [62.5, 56.25]


def test_one_theta_needs_no_name_and_has_no_comparison():
    page = lesson(X, Y, linloss.Theta([3, 10], 20))
    assert page.comparison is None
    assert "𝓛_𝓓(θ) = (1/N) Σ ℓ⁽ⁿ⁾ = (1/2)(100 + 25)" in flat(page)


@pytest.mark.parametrize("thetas", [list(THETAS.values()), [3, 10, 20], {}, None])
def test_thetas_of_another_form_are_refused(thetas):
    with pytest.raises((TypeError, ValueError), match="thetas"):
        lesson(X, Y, thetas)


def test_every_theta_is_scored_on_the_same_rows():
    table = {"surface": [50, 40, 30], "rooms": [2, None, 1], "price": [200, 9999, 115]}
    thetas = {"one": ({"surface": 4}, 0), "both": ({"rooms": 10, "surface": 3}, 20)}
    page = lesson(table, "price", thetas, missing="skip")
    assert [each.mean_loss for each in page.explanations] == [12.5, 62.5]


@pytest.mark.parametrize("w", [[10, 3], {0: 3, 1: 10}])
def test_columns_with_numbers_for_labels_keep_their_weights(w):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({1: [2, 1], 0: [50, 30]})
    for weights in [w, pandas.Series(w)] if isinstance(w, dict) else [w]:
        assert lesson(frame, Y, (weights, 20)).explanations[0].mean_loss == 62.5


def test_large_data_and_many_thetas_are_shortened():
    many = np.random.default_rng(0).integers(9, size=(5000, 30))
    page = lesson(many, np.zeros(5000), {f"t{b}": (np.ones(30), b) for b in range(20)})
    assert page.explanations[4].mean_loss == linloss.mean_loss(many, np.zeros(5000), np.ones(30), 4)
    assert "Only the first 5 of the 20 θ" in flat(page)
    assert "θ_t0 does better than θ_t1" in flat(page)
    assert "too many examples" in page.to_html()
    assert len(page.to_text().splitlines()) < 300


def test_html_holds_its_figures_and_names_stay_text(tmp_path):
    pytest.importorskip("matplotlib")
    awkward().save(tmp_path / "page.html")
    (saved,) = tmp_path.iterdir()
    found = tags(saved.read_text("utf-8"))
    assert [each["src"][:15] for tag, each in found if tag == "img"] == ["data:image/png;"] * 2
    assert not {"script", "i", "link"} & {tag for tag, _ in found}


@pytest.mark.parametrize(("suffix", "figure"), [("md", "png"), ("tex", "pdf")])
def test_markdown_and_latex_have_their_figures_beside_them(tmp_path, suffix, figure):
    pytest.importorskip("matplotlib")
    lesson(X, Y, THETAS).save(path := tmp_path / f"my-page.{suffix}")
    for name in (f"my-page-figure-{number}.{figure}" for number in (1, 2)):
        assert name in path.read_text("utf-8")
        assert (tmp_path / name).stat().st_size


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_saved_latex_compiles_and_fits_the_page(tmp_path):
    awkward("fr").save(tmp_path / "page.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "page.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log


def test_two_pages_never_share_a_figure(tmp_path):
    pytest.importorskip("matplotlib")
    for name in ("cours α.md", "cours β.md"):
        lesson(X, Y, THETAS["A"]).save(tmp_path / name)
    assert len(list(tmp_path.glob("*.png"))) == 2


@pytest.mark.parametrize("names", [("A", "θ_A"), (1, "1"), ("A", " ")])
def test_names_that_would_read_alike_are_refused(names):
    with pytest.raises(ValueError, match="a name of its own"):
        lesson(X, Y, dict(zip(names, THETAS.values(), strict=True)))


def test_markdown_equations_keep_a_name_with_an_underscore():
    page = lesson(X, Y, {"model_1": THETAS["A"]}).to_markdown()
    assert r"(\theta_{\text{model}\_\text{1}}) &=" in page


def test_a_small_change_shows_its_digits():
    page = lesson([1], [1], {"A": ([1 / 3], 0), "B": ([1 / 3 + 1e-9], 0)})
    assert "from 0.333333333 to 0.333333334" in flat(page)


def test_another_kind_of_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.html"):
        lesson(X, Y, THETAS).save(tmp_path / "page.pdf")
    assert not list(tmp_path.iterdir())


def test_without_matplotlib_the_rest_is_given(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    html = lesson(X, Y, THETAS).to_html()
    assert "needs Matplotlib" in html
    assert "56.25" in html


def test_set_config_reaches_every_thread_and_the_errors(monkeypatch):
    page, shown = lesson(X, Y, THETAS), []
    monkeypatch.setenv("LINLOSS_LANG", "en")
    linloss.set_config(lang="fr")
    thread = threading.Thread(target=lambda: shown.append(flat(page)))
    thread.start()
    thread.join()
    with pytest.raises(ValueError, match="manquante"):
        linloss.mean_loss(X, [200, np.nan], [3, 10], 20)
    with linloss.config_context(lang="en"):
        assert "112.5/2" in flat(page)
    assert "112,5/2 = 56,25" in shown[0]


def test_set_config_changes_only_what_it_is_given_and_nothing_if_refused():
    linloss.set_config(threads=3, kernel="baseline")
    linloss.set_config(lang="fr")
    with pytest.raises(ValueError, match="lang"):
        linloss.set_config(threads=1, lang="de")
    info = linloss.info()
    assert (info.threads, info.kernel, info.lang) == (3, "baseline", "fr")

"""`plot.groups` draws the numbers of the groups."""

import numpy as np
import pytest

import linloss
from linloss import plot

pytest.importorskip("matplotlib").use("agg")

DATA = {"x": [1, 1, 3, 2], "y": [0, 0, 0, 0], "other": [4, 4, 1, 0], "n": ["a", "a", "b", "c"]}
SCORES = linloss.score(DATA, "y", "x", by="n")


def labels(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_bars_are_the_rmse_worst_first():
    (ax,) = plot.groups(SCORES, unit="€").axes
    assert labels(ax) == ["b (n = 1)", "c (n = 1)", "a (n = 2)"]
    assert [bar.get_width() for bar in ax.patches] == [3, 2, 1]
    assert ax.yaxis_inverted()
    assert list(ax.lines[0].get_xdata()) == [SCORES.overall.rmse] * 2
    assert (ax.get_title(), ax.get_xlabel()) == ("Errors by n", "root mean squared error (€)")


@pytest.mark.parametrize(("lang", "text"), [("en", "worst 2 of 3 groups"), ("fr", "2 sur 3")])
def test_the_title_says_when_groups_are_left_out(lang, text):
    (ax,) = plot.groups(SCORES, most=2, lang=lang).axes
    assert labels(ax) == ["b (n = 1)", "c (n = 1)"]
    assert text in ax.get_title()


def test_fits_show_each_groups_own_error():
    fits = linloss.fit([0, 1, 2, 0, 1], [0, 3, 0, 5, 7], by=[7, 7, 7, 8, 8])
    (ax,) = plot.groups(fits).axes
    assert labels(ax) == ["7 (n = 3)", "8 (n = 2)"]
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([2**0.5, 0])


def test_candidates_get_a_mark_each_and_the_best_ranks_the_groups():
    (ax,) = plot.groups(linloss.compare(DATA, "y", {"_theirs": "other", "ours": "x"}, by="n")).axes
    assert legend(ax) == ["ours", "_theirs", "overall"]
    marks = [each.get_offsets()[:, 0].tolist() for each in ax.collections[1:]]
    assert marks == [[3, 2, 1], [1, 0, 4]]


def test_of_many_candidates_the_best_five_are_drawn():
    scores = linloss.score([1, 2], [0, 0], np.arange(7, 0, -1)[:, None], 0, by=["a", "b"])
    (ax,) = plot.groups(scores).axes
    assert legend(ax) == ["θ[6]", "θ[5]", "θ[4]", "θ[3]", "θ[2]", "overall"]
    assert "best 5 of 7" in ax.get_title()


def test_no_groups_result_is_built(monkeypatch):
    x = np.arange(50_000)
    scores = linloss.score(x, 0 * x, [1], 0, by=x)
    monkeypatch.delattr(type(scores._results), "result")
    assert labels(plot.groups(scores, most=1).axes[0]) == ["49999 (n = 1)"]


@pytest.mark.parametrize(
    ("given", "got"),
    [
        (linloss.summarize(DATA, "y", features=["x"], by="n"), "Groups of Summary"),
        (SCORES.overall, "Score"),
        (dict(SCORES), "dict"),
    ],
)
def test_other_results_are_refused(given, got):
    with pytest.raises(TypeError, match=f"score, compare or fit gives with by=, got {got}$"):
        plot.groups(given)


@pytest.mark.parametrize("most", [0, 201, 2.5, True, None])
def test_most_is_checked(most):
    with pytest.raises(ValueError, match="most must be a whole number from 1 to 200"):
        plot.groups(SCORES, most=most)

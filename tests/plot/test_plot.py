"""The figures: what they hold, and that their labels stay readable."""

import io
from itertools import combinations

import numpy as np
import pytest

import linloss
from linloss import plot

pytest.importorskip("matplotlib").use("agg")
pytestmark = pytest.mark.filterwarnings("error:Glyph")

from matplotlib import pyplot  # noqa: E402

X, Y = [[50, 2], [30, 1]], [200, 115]
A, B = ([3, 10], 20), ([3, 10], 22.5)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture
def summary():
    return linloss.summarize(X, Y)


def texts(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return [text.get_text() for text in figure.axes[0].texts]


def test_the_rulers_of_the_worked_example():
    figure = plot.rulers(X, Y, *A)
    expected = {"3×50", "10×2", "b = 20", "ŷ = 190", "y = 200", "10", "5", "ℓ⁽¹⁾ = 100"}
    assert expected | {"ℒ = (100 + 25) / 2 = 125 / 2 = 62.5"} <= set(texts(figure))
    *segments, large, small = figure.axes[0].patches
    widths = np.array([segment.get_width() for segment in segments])
    np.testing.assert_allclose(widths / widths[0] * 150, [150, 20, 20, 90, 10, 20])
    assert large.get_width() == large.get_height() == pytest.approx(2 * small.get_width())


AWKWARD = np.random.default_rng(0).normal(size=(8, 13))


@pytest.mark.parametrize(
    "arguments",
    [
        (X, Y, *A),
        ([[50, 2], [-30, 1], [0, 0]], [125, 40, -5], [3, -10], -5),
        ([[0]], [0], [0], 0),
        (AWKWARD[:, :3] * 1e7, AWKWARD[:, 3], [1, 1e-3, -1 / 3], 0.1),
        (AWKWARD[:2, :12], AWKWARD[:2, 12], np.ones(12) / 7, 0),
    ],
    ids=["apartments", "negative", "zeros", "eight rows", "twelve features"],
)
def test_ruler_labels_stay_apart_and_on_the_page(arguments):
    figure = plot.rulers(*arguments, unit="k€", lang="fr")
    boxes = {text: text.get_window_extent().padded(-1) for text in figure.axes[0].texts}
    assert [
        text for text, box in boxes.items() if figure.bbox.count_contains(box.corners()) < 4
    ] == []
    assert [
        pair for pair in combinations(boxes, 2) if boxes[pair[0]].overlaps(boxes[pair[1]])
    ] == []


def test_too_many_rulers_are_refused():
    with pytest.raises(ValueError, match="at most 10 rows"):
        plot.rulers(X * 6, Y * 6, *A)


def test_the_curve_is_the_loss_and_marks_the_candidates(summary):
    _, ax = pyplot.subplots()
    with linloss.config_context(lang="fr"):
        figure = plot.loss_curve(summary, A, "b", {"A": A, "B": B, "C": ([3, 11], 20)}, ax=ax)
    assert figure is ax.figure
    b, loss = ax.lines[0].get_data()
    np.testing.assert_allclose(loss, (b - 22.5) ** 2 + 56.25)
    dots, ring = ax.collections
    np.testing.assert_allclose(dots.get_offsets(), [[20, 62.5], [22.5, 56.25], [20, 50]])
    np.testing.assert_allclose(ring.get_offsets(), [[22.5, 56.25]])
    assert [tuple(face) == (1, 1, 1, 1) for face in dots.get_facecolors()] == [False, False, True]
    assert "A (ℒ = 62,5)" in texts(figure)
    assert ax.xaxis.get_major_formatter().format_ticks([0.5, 1.5]) == ["0,5", "1,5"]


def test_the_contours_mark_the_minimum_of_the_slice(summary):
    figure = plot.loss_contours(summary, A, (0, "b"), {"A": A, "B": B})
    np.testing.assert_allclose(figure.axes[0].collections[-1].get_offsets(), [[3.75, -7.5]])
    assert "minimum (ℒ = 0)" in texts(figure)


def test_contours_of_parameters_that_do_not_act():
    summary = linloss.summarize(np.zeros((3, 2)), [1, 2, 3])
    assert "θ (ℒ ≈ 4.66667)" in texts(plot.loss_contours(summary, ([1, 1], 0), (0, 1)))


@pytest.mark.parametrize(("x_scale", "y_scale"), [(1e150, 1), (1e150, 1e150), (1e-150, 1e-150)])
def test_contours_at_the_ends_of_the_float_range(x_scale, y_scale):
    summary = linloss.summarize(np.array([1, 2, 4]) * x_scale, np.array([1, 2, 3]) * y_scale)
    assert len(texts(plot.loss_contours(summary, ([1], 0)))) == 2


def test_names_are_matched_to_the_summary_and_stay_text():
    name = r"$\prix_$"
    columns = {name: [50, 30], "b": [2, 1], "price": Y}
    frame = pytest.importorskip("pandas").DataFrame(columns)
    summary = linloss.summarize(frame, "price", features=[name, "b"])
    theta = ({"b": 10, name: 3}, 20)
    figure = plot.loss_curve(summary, theta, name, {name: theta})
    assert f"{name} (ℒ = 62.5)" in texts(figure)
    assert figure.axes[0].get_xlabel() == f"w₁ ({name})"
    assert name in texts(plot.rulers(X, Y, *A, unit=name))
    with pytest.raises(ValueError, match="both a feature and the intercept"):
        plot.loss_curve(summary, theta, "b")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"summary": X}, "linloss.summarize"),
        ({"theta": [3, 10, 20]}, "pair"),
        ({"parameters": "b"}, "must be a pair"),
        ({"parameters": (2, "b")}, "two different"),
        ({"parameters": (0, "rooms")}, "position from 0 to 2, got 'rooms'"),
        ({"parameters": (0, 3)}, "position from 0 to 2, got 3"),
        ({"candidates": [A, B]}, "candidates must map names"),
    ],
)
def test_bad_arguments(summary, change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        plot.loss_contours(**{"summary": summary, "theta": A} | change)


def test_no_predictions_are_an_error():
    with pytest.raises(ValueError, match="no rows are left"):
        plot.predicted_vs_observed([np.nan], [1], [1], 0, missing="skip")


def test_few_predictions_are_dots():
    ax = plot.predicted_vs_observed(X, Y, *A).axes[0]
    np.testing.assert_array_equal(ax.collections[0].get_offsets(), [[200, 190], [115, 120]])


@pytest.mark.parametrize("spread", [0, 1e-7, 1])
def test_many_predictions_are_all_counted_in_the_right_cells(spread):
    y = 1e9 + spread * np.random.default_rng(0).normal(size=200_000)
    x = y.copy()
    x[:7] = np.nan
    figure = plot.predicted_vs_observed(x, y, [1], 3 * spread, missing="skip")
    counts = figure.axes[0].images[0].get_array().filled(0)
    assert np.tril(counts).sum() == counts.sum() == len(y) - 7


def test_the_default_parameter_is_the_intercept_beside_a_feature_named_b():
    summary = linloss.summarize({"b": [2, 1]}, Y)
    assert plot.loss_curve(summary, ({"b": 10}, 20)).axes[0].get_xlabel() == "b"
    ax = plot.loss_contours(summary, ({"b": 10}, 20)).axes[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("w₁ (b)", "b")


def test_rows_of_weight_zero_are_not_drawn():
    figure = plot.predicted_vs_observed([1, 2, 3], [1, 2, 9], [1], 0, sample_weight=[1, 2, 0])
    assert figure.axes[0].get_title() == "2 examples"

"""What the figures hold."""

import io
from itertools import pairwise

import numpy as np
import pytest

import linloss
from linloss import plot
from linloss._render.wording import Wording

pytest.importorskip("matplotlib").use("agg")
pytestmark = pytest.mark.filterwarnings("error:Glyph")

from matplotlib import pyplot  # noqa: E402

from linloss.plot._rulers import draw_rulers  # noqa: E402

X, Y = [[50, 2], [30, 1]], [200, 115]
A, B = ([3, 10], 20), ([3, 10], 22.5)


@pytest.fixture
def summary():
    return linloss.summarize(X, Y)


def texts(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return [text.get_text() for text in figure.axes[0].texts]


def test_the_rulers_of_the_worked_example():
    figure = plot.rulers(X, Y, *A)
    expected = {"3×50", "10×2", "b = 20", "ŷ = 190", "y = 200", "10", "5", "ℓ⁽¹⁾ = 100"}
    assert expected | {") = (100 + 25) / 2 = 125 / 2 = 62.5"} <= set(texts(figure))
    *segments, large, small = figure.axes[0].patches
    widths = np.array([segment.get_width() for segment in segments])
    np.testing.assert_allclose(widths / widths[0] * 150, [150, 20, 20, 90, 10, 20])
    assert large.get_width() == large.get_height() == pytest.approx(2 * small.get_width())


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
    assert "θA (𝓛 = 62,5)" in "".join(texts(figure))
    assert ax.xaxis.get_major_formatter().format_ticks([0.5, 1.5]) == ["0,5", "1,5"]


def test_the_contours_mark_the_minimum_of_the_slice(summary):
    figure = plot.loss_contours(summary, A, (0, "b"), {"A": A, "B": B})
    np.testing.assert_allclose(figure.axes[0].collections[-1].get_offsets(), [[3.75, -7.5]])
    assert "minimum (𝓛 = 0)" in texts(figure)


def test_contours_of_parameters_that_do_not_act():
    summary = linloss.summarize(np.zeros((3, 2)), [1, 2, 3])
    assert " (𝓛 ≈ 4.66667)" in texts(plot.loss_contours(summary, ([1, 1], 0), (0, 1)))


@pytest.mark.parametrize(("x_scale", "y_scale"), [(1e150, 1), (1e150, 1e150), (1e-150, 1e-150)])
def test_contours_at_the_ends_of_the_float_range(x_scale, y_scale):
    summary = linloss.summarize(np.array([1, 2, 4]) * x_scale, np.array([1, 2, 3]) * y_scale)
    assert len(texts(plot.loss_contours(summary, ([1], 0)))) == 3


def test_names_are_matched_to_the_summary_and_stay_text():
    name = r"$\prix_$"
    columns = {name: [50, 30], "b": [2, 1], "price": Y}
    frame = pytest.importorskip("pandas").DataFrame(columns)
    summary = linloss.summarize(frame, "price", features=[name, "b"])
    theta = ({"b": 10, name: 3}, 20)
    figure = plot.loss_curve(summary, theta, name, {name: theta})
    assert f"θ{name} (𝓛 = 62.5)" in "".join(texts(figure))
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


def sides(figure):
    """Give the sides of the two squares, in inches."""
    return [square.get_window_extent().width / figure.dpi for square in figure.axes[0].patches[-2:]]


def test_the_better_theta_shows_less_red():
    first, second = draw_rulers([linloss.explain(X, Y, *theta) for theta in (A, B)], "en")
    areas = np.square([sides(first), sides(second)])
    np.testing.assert_allclose(areas / areas[0, 0] * 100, [[100, 25], [56.25, 56.25]])
    assert pyplot.get_fignums() == []


def test_rulers_drawn_together_share_their_range():
    figures = draw_rulers([linloss.explain(X, Y, [3, 10], b) for b in (20, 900.125)], "en")
    first, second = (figure.axes[0].patches[0] for figure in figures)
    assert (first.get_x(), first.get_width()) == (second.get_x(), second.get_width())


@pytest.mark.parametrize("largest_miss", [20, 10, 2])
def test_separate_calls_share_a_scale(largest_miss):
    drawn = [sides(plot.rulers(X, Y, *theta, largest_miss=largest_miss)) for theta in (A, B)]
    np.testing.assert_allclose(drawn, np.array([[10, 5], [7.5, 7.5]]) * 1.2 / largest_miss)


@pytest.mark.parametrize("largest_miss", [0, -1, np.nan, np.inf, "10", True, 1.9])
def test_a_bad_largest_miss_is_refused(largest_miss):
    with pytest.raises((TypeError, ValueError), match="largest_miss"):
        plot.rulers(X, Y, *A, largest_miss=largest_miss)
    assert pyplot.get_fignums() == []


@pytest.mark.parametrize("name", ["A", "θ_A"])
def test_a_name_is_a_true_subscript(summary, name):
    drawn = [
        (plot.rulers(X, Y, *A, name=name), 2),
        (plot.loss_curve(summary, A, "b", {name: A}), 1),
    ]
    for figure, count in drawn:
        assert "_" not in "".join(texts(figure))
        figure.draw_without_rendering()
        pairs = [pair for pair in pairwise(figure.axes[0].texts) if pair[1].get_text() == "A"]
        assert len(pairs) == count
        for theta, under in pairs:
            assert theta.get_text().endswith("θ")
            assert under.get_fontsize() < theta.get_fontsize()
            before, after = theta.get_window_extent(), under.get_window_extent()
            assert 0 <= after.x0 - before.x1 < 2
            assert after.y0 < before.y0


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_ticks_are_written_as_the_results_write_numbers(lang):
    ax = plot.predicted_vs_observed([1e6, 3e6], [1.1e6, 2.9e6], [1], 0, lang=lang).axes[0]
    for axis in (ax.xaxis, ax.yaxis):
        assert Wording(lang).number(2e6) in [text.get_text() for text in axis.get_ticklabels()]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda **lang: plot.rulers(X * 6, Y * 6, *A, **lang), "au plus 10 lignes"),
        (lambda **lang: plot.loss_curve(X, A, **lang), "doit être un Summary"),
        (lambda **lang: plot.loss_contours(X, A, 3, **lang), "doit être un couple"),
        (lambda **lang: plot.predicted_vs_observed(X, Y, *A, ax=[], **lang), "un seul Axes"),
    ],
)
def test_errors_are_in_the_language_of_the_figure(draw, message):
    with pytest.raises((TypeError, ValueError), match=message):
        draw(lang="fr")


def descend(rate, steps):
    rows, path = np.column_stack([X, [1, 1]]), [A]
    with np.errstate(all="ignore"):
        for _ in range(steps):
            theta = np.append(*path[-1])
            *w, b = theta - rate * rows.T @ (rows @ theta - Y)
            path.append(linloss.Theta(w, b))
    return path


def drawn_path(ax):
    (line,) = (line.get_xydata() for line in ax.lines if line.get_gid() == "path")
    low, high = ax.viewLim.get_points()
    assert ((low <= line) & (line <= high)).all()
    return line


@pytest.mark.parametrize("steps", [0, 1, 10, 10_000])
def test_a_path_is_drawn_whole_and_inside_the_view(summary, steps):
    path = descend(0.0005, steps)
    figure = plot.loss_contours(summary, A, path=path)
    np.testing.assert_array_equal(drawn_path(figure.axes[0]), [(w[0], b) for w, b in path])
    assert "start (𝓛 = 62.5)" in texts(figure)
    assert sum(len(dots.get_offsets()) for dots in figure.axes[0].collections) < 400


@pytest.mark.parametrize("way", [1, -1])
def test_arrows_point_the_way_of_the_path(summary, way):
    ax = plot.loss_contours(summary, A, path=[A, ([4, 10], 20)][::way]).axes[0]
    (arrow,) = (each for each in ax.collections if each.get_gid() == "arrow")
    tip = arrow.get_paths()[0].vertices[0]
    assert np.sign(tip.round(6)).tolist() == [way, 0]


@pytest.mark.parametrize(("rate", "steps"), [(0.001, 10), (0.001, 10_000), (1, 3), (1e300, 3)])
def test_a_path_that_diverges_keeps_its_start_in_view(summary, rate, steps):
    figure = plot.loss_contours(summary, A, path=descend(rate, steps))
    ax = figure.axes[0]
    assert "diverges" in ax.get_title()
    assert "start (𝓛 = 62.5)" in texts(figure)
    assert len(drawn_path(ax)) >= 2
    assert ax.viewLim.width < 10


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("AB", "list of θ"),
        ({"A": A}, "list of θ"),
        ([], "at least one"),
        (A, r"path\[1\] is 20"),
        ([A, ([3], 20)], r"path\[1\]: "),
        ([A, ([3, 10], None)], r"path\[1\]: b "),
        ([([np.nan, 10], 20)], r"path\[0\]: w must be finite"),
        ([([1e300, 10], 20)], "must start at"),
    ],
)
def test_a_bad_path_is_refused(summary, path, message):
    with pytest.raises((TypeError, ValueError), match=message):
        plot.loss_contours(summary, A, path=path)
    assert pyplot.get_fignums() == []

"""Every label can be read: on the page, clear of lines and other labels, and on any theme."""

import io
from itertools import combinations

import numpy as np
import pytest

import linloss
from linloss import plot

pytest.importorskip("matplotlib").use("agg")
pytestmark = pytest.mark.filterwarnings("error:Glyph")

from matplotlib import pyplot  # noqa: E402
from matplotlib.colors import to_rgb  # noqa: E402

X, Y = [[50, 2], [30, 1]], [200, 115]
A, B = ([3, 10], 20), ([3, 10], 22.5)
SUMMARY = linloss.summarize(X, Y)
LONG = r"un $très$ long_nom^\frac{ de modèle " * 5
AWKWARD = np.random.default_rng(0).normal(size=(10, 13))
SURFACES = np.linspace(20, 200, 3000)
PRICES = 11_000 * SURFACES + 90_000 * np.sin(SURFACES)
MILLIONS = linloss.summarize({LONG: SURFACES}, PRICES)
CLOSE = {f"c{i}": ([3, 10], 22 + i / 10) for i in range(11)} | {"far": ([3, 10], 10)}
PATH = [A, ([3.2, 10], 19), ([3.1, 10], 12), ([3.5, 10], 4)]
KEYS = [f"{LONG}{i % 40}" for i in range(3000)]
GROUPS = linloss.score({"x": SURFACES, LONG: KEYS}, PRICES, {"x": 1e4}, 0, by=LONG)
RIVALS = {f"{LONG}{k}": ([11_000 + 100 * k], 0) for k in range(6)}


def validation_curve(ridge, **more):
    validation = linloss.cross_validate(SURFACES, PRICES, ridge=ridge)
    return plot.validation_curve(validation, unit=LONG, **more)


RULERS = {
    "A": (X, Y, *A),
    "B": (X, Y, *B),
    "negative": ([[50, 2], [-30, 1], [0, 0]], [125, 40, -5], [3, -10], -5),
    "zeros": ([[0]], [0], [0], 0),
    "ten rows": (AWKWARD[:, :3] * 1e7, AWKWARD[:, 3], [1, 1e-3, -1 / 3], 0.1),
    "wide terms": (AWKWARD[:2, :8] * 1e6, [1e6, -2e5], AWKWARD[2, :8], 1e4),
    "twelve features": (AWKWARD[:2, :12], AWKWARD[:2, 12], np.ones(12) / 7, 0),
}
PLOTS = {
    "curve": lambda **more: plot.loss_curve(SUMMARY, A, "b", {"A": A, "B": B}, **more),
    "close curve": lambda **more: plot.loss_curve(SUMMARY, A, "b", CLOSE, **more),
    "close contours": lambda **more: plot.loss_contours(SUMMARY, A, candidates=CLOSE, **more),
    "path": lambda **more: plot.loss_contours(SUMMARY, A, path=PATH, **more),
    "millions": lambda **more: plot.loss_contours(
        MILLIONS, ([1e4], 0), candidates={LONG: ([1e4], 0)}, **more
    ),
    "dots": lambda **more: plot.predicted_vs_observed(X, Y, *A, unit=LONG, **more),
    "cells": lambda **more: plot.predicted_vs_observed(SURFACES, PRICES, [1e4], 0, **more),
    "groups": lambda **more: plot.groups(GROUPS, unit=LONG, **more),
    "one exact group": lambda **more: plot.groups(linloss.score([1], [1], [1], 0, by=[7]), **more),
    "validation": lambda **more: validation_curve([0, *np.logspace(-6, 9, 16)], **more),
    "one ridge": lambda **more: validation_curve(0, **more),
    "close ridges": lambda **more: validation_curve([0, *np.linspace(1 / 3, 0.7, 60)], **more),
    "far ridges": lambda **more: validation_curve([1e300, 0, 1e-300], **more),
    "rivals": lambda **more: plot.groups(
        linloss.compare(SURFACES, PRICES, RIVALS, by=KEYS), **more
    ),
}


def frame_labels(ax):
    labels = [ax.title]
    for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
        low, high = sorted(axis.get_view_interval())
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False)
        labels += [axis.label, *(label for at, label in ticks if low <= at <= high)]
    return [label for label in labels if label.get_text()]


def all_labels(figure):
    return [label for ax in figure.axes for label in (*ax.texts, *frame_labels(ax))]


def check_layout(figure):
    figure.draw_without_rendering()
    boxes = {text: text.get_window_extent().padded(-1) for text in all_labels(figure)}
    assert [t for t, box in boxes.items() if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])] == []
    ax = figure.axes[0]
    paths = [line.get_transform().transform_path(line.get_path()) for line in ax.lines]
    crossed = [t for t in ax.texts for p in paths if p.intersects_bbox(boxes[t], filled=False)]
    assert crossed == []


def contrast(*colours):
    weights = [0.2126, 0.7152, 0.0722]
    low, high = sorted(np.power(to_rgb(colour), 2.2) @ weights + 0.05 for colour in colours)
    return high / low


@pytest.mark.parametrize(
    ("lang", "name", "unit"),
    [("fr", "A", "milliers d’euros"), ("en", LONG, LONG)],
    ids=["fr", "en"],
)
@pytest.mark.parametrize("case", RULERS)
def test_the_labels_of_rulers_are_clear(case, lang, name, unit):
    check_layout(plot.rulers(*RULERS[case], name=name, unit=unit, lang=lang))


@pytest.mark.parametrize("lang", ["en", "fr"])
@pytest.mark.parametrize("case", PLOTS)
def test_the_labels_of_plots_are_clear(case, lang):
    check_layout(PLOTS[case](lang=lang))


@pytest.mark.parametrize("layout", [None, "constrained", "own figure"])
@pytest.mark.parametrize("case", ["groups", "rivals"])
def test_groups_and_their_legend_fit_any_axes(case, layout):
    ax = None if layout == "own figure" else pyplot.figure(None, (8, 7), layout=layout).gca()
    check_layout(figure := PLOTS[case](ax=ax))
    (ax,) = figure.axes
    legend = ax.get_legend().get_window_extent()
    assert ax.bbox.count_contains(legend.corners()) == 4
    assert legend.y1 < ax.transData.transform((0, 19.5))[1]


@pytest.mark.parametrize(("size", "layout"), [(None, None), ((4, 3), "constrained")])
def test_a_validation_curve_fits_a_users_axes(size, layout):
    validation = linloss.cross_validate(SURFACES, PRICES / 1e4, ridge=[0, 1e-4, 1, 1e4])
    ax = pyplot.figure(None, size, layout=layout).gca()
    check_layout(plot.validation_curve(validation, unit="k€", lang="fr", ax=ax))


@pytest.mark.parametrize(
    "case", ["rulers", "curve", "path", "cells", "groups", "rivals", "validation"]
)
def test_a_dark_theme_changes_no_pixel(case):
    def pixels(**options):
        figure = plot.rulers(X, Y, *A, name="A") if case == "rulers" else PLOTS[case]()
        figure.savefig(file := io.BytesIO(), dpi=50, bbox_inches="tight", **options)
        return pyplot.imread(io.BytesIO(file.getvalue()))

    light = pixels()
    assert (light[..., 3] == 1).all()
    assert (light[0, 0] == 1).all()
    with pyplot.style.context("dark_background"):
        np.testing.assert_allclose(pixels(), light, atol=0.02)
        np.testing.assert_allclose(pixels(transparent=True), light, atol=0.02)


@pytest.mark.parametrize(
    ("style", "around", "inside"),
    [("dark_background", "k", "k"), ("default", "k", "k"), ("default", "w", "#202040")],
)
@pytest.mark.parametrize("case", ["curve", "path", "cells", "groups", "rivals", "validation"])
def test_labels_suit_the_background_of_a_users_axes(case, style, around, inside):
    with pyplot.style.context(style):
        ax = pyplot.figure(facecolor=around).add_subplot(facecolor=inside)
        figure = PLOTS[case](ax=ax)
        figure.draw_without_rendering()
    assert to_rgb(figure.get_facecolor()) == to_rgb(around)
    assert to_rgb(ax.get_facecolor()) == to_rgb(inside)
    for text in [*ax.texts, *(ax.get_legend().get_texts() if ax.get_legend() else ())]:
        assert contrast(text.get_color(), inside) > 4.5
    for text in (label for each in figure.axes for label in frame_labels(each)):
        assert contrast(text.get_color(), around) > 4.5


@pytest.mark.parametrize("kind", ["svg", "pdf"])
def test_a_users_text_is_never_mathtext(kind):
    text = r"$\nosuch^_{$"
    figures = [
        plot.rulers(X, Y, *A, name=text, unit=text),
        plot.loss_curve(SUMMARY, A, "b", {text: A}),
        plot.predicted_vs_observed(X, Y, *A, unit=text),
        plot.groups(linloss.compare(X, Y, {text: A, "B": B}, by=[text, "b"]), unit=text),
    ]
    for figure in figures:
        figure.savefig(io.BytesIO(), format=kind)
        assert any(text in label.get_text() for label in all_labels(figure))

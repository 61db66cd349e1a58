"""A chart with one labelled row per RMSE: bars for one model, or a mark for each of several."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from linloss._base.types import Floats
from linloss._render.wording import Wording
from linloss.plot._axes import (
    figure_of,
    make_room,
    make_room_for_labels,
    prepare_axes,
    set_title,
    settle,
    size_of,
)
from linloss.plot._colours import palette_inside
from linloss.plot._text import literal, shortened, text_width

MARKERS = "osD^v"  # One for each model, so that colour is not all that tells them apart.

# Lengths are in points.
_FONT_SIZE = 9
_ROW_HEIGHT = 19
_FRAME_HEIGHT = 120  # The title and the horizontal axis take this much.
_USUAL_MARGIN = 25  # Any axes have this much room for the labels on their left.
_LEGEND_HANDLE = 45
_NAME_SHARE = 0.36  # Of the width of the axes, before the labels take their room.


class Row(NamedTuple):
    name: str  # This is shortened if it must be, and the note never is.
    note: str = ""


class Series(NamedTuple):
    """What the chart shows of one model."""

    name: str
    rmse: Floats  # One for each row.
    overall: float | None = None


def draw_chart(
    rows: Sequence[Row],
    models: Sequence[Series],
    titles: Sequence[str],
    unit: str | None,
    wording: Wording,
    given: Axes | None,
) -> Figure:
    x_label = wording.say("root mean squared error") + (f" ({unit})" if unit else "")
    ax = prepare_axes(given, wording, x_label, "")
    figure = figure_of(ax)
    _label_rows(ax, rows)
    set_title(ax, *titles)
    make_room_for_labels(ax)
    entries = _draw_bars(ax, models[0], wording) if len(models) == 1 else _draw_marks(ax, models)
    if len(models) > 1:
        entries.append((_dashes(palette_inside(ax).ink), wording.say("overall")))
    largest = max(max(model.rmse.max(), model.overall or 0) for model in models)
    ax.set_xlim(0, 1.05 * largest or 1)
    if given is None:
        n_lines = len(rows) + len(entries) / 2
        figure.set_figheight((_FRAME_HEIGHT + _ROW_HEIGHT * n_lines) / 72)
    _share_height(ax, len(rows), entries)
    return figure


def _label_rows(ax: Axes, rows: Sequence[Row]) -> None:
    width, _ = size_of(ax)
    labels = [shortened(name, _FONT_SIZE, _NAME_SHARE * width) + note for name, note in rows]
    ax.set_yticks(range(len(rows)), labels, fontsize=_FONT_SIZE, **literal())
    ax.tick_params("y", length=0)
    make_room(ax, left=max(text_width(label, _FONT_SIZE) for label in labels) - _USUAL_MARGIN)


def _draw_bars(ax: Axes, model: Series, wording: Wording) -> list[tuple[Any, str]]:
    palette = palette_inside(ax)
    # The bars are pale enough for the line to show across them.
    ax.barh(range(len(model.rmse)), model.rmse, 0.68, color=palette.blue, alpha=0.6, linewidth=0)
    if model.overall is None:
        return []
    _draw_overall(ax, model, palette.brick)
    label = wording.say("overall: {rmse}", rmse=wording.number(model.overall))
    return [(_dashes(palette.brick), label)]


def _draw_marks(ax: Axes, models: Sequence[Series]) -> list[tuple[Any, str]]:
    palette, places = palette_inside(ax), np.arange(len(models[0].rmse))
    colours = palette.blue, palette.brick, palette.path, palette.grey, palette.ink
    ends = np.max([model.rmse for model in models], axis=0)
    ax.hlines(places, 0, ends, color=palette.grey, linewidth=0.6, alpha=0.5)
    # Each model has its own height within a row, so that equal marks do not hide one another.
    shifts = np.linspace(-1, 1, len(models)) * 0.055 * len(models)
    entries = []
    for model, colour, marker, shift in zip(models, colours, MARKERS, shifts, strict=False):
        marks = ax.scatter(model.rmse, places + shift, 24, colour, marker=marker, clip_on=False)
        marks.set_zorder(3)
        _draw_overall(ax, model, colour)
        entries.append((marks, model.name))
    return entries


def _draw_overall(ax: Axes, model: Series, colour: str) -> None:
    line = _dashes(colour)
    line.set_data(np.full(2, model.overall), [-0.5, len(model.rmse) - 0.5])
    ax.add_line(line)


def _dashes(colour: str) -> Line2D:
    return Line2D([], [], color=colour, linestyle="--", linewidth=1.2)


def _share_height(ax: Axes, n_rows: int, entries: list[tuple[Any, str]]) -> None:
    """Put the legend under the last row, where it hides nothing, and fit the rows above it."""
    ax.set_ylim(n_rows - 0.4, -0.6)
    settle(ax)
    width, height = size_of(ax)
    share = 1.0  # Of the height, for the rows.
    if entries:
        n_columns = 2 if len(entries) > 1 and width > 5 * _LEGEND_HANDLE else 1
        legend = ax.legend(
            [handle for handle, _ in entries],
            [""] * len(entries),
            loc="lower right",
            ncols=n_columns,
            frameon=False,
            fontsize=_FONT_SIZE,
            labelcolor=palette_inside(ax).ink,
        )
        legend.set_in_layout(False)
        room = width / n_columns - _LEGEND_HANDLE
        for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
            text.set(text=shortened(name, _FONT_SIZE, room), **literal())
        share = max(0.3, (ax.bbox.y1 - legend.get_window_extent().y1) / ax.bbox.height)
    ax.set_ylim((n_rows + 0.2) / share - 0.6, -0.6)
    ax.tick_params("y", labelsize=min(_FONT_SIZE, 0.85 * share * height / n_rows))

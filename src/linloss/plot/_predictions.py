"""Predicted against observed, for any number of rows."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from numpy.typing import NDArray

from linloss._base.language import language
from linloss._base.types import DataLike, Floats, Missing, ParameterLike
from linloss._core import Batch
from linloss._core.config import config_context
from linloss._engine.passes import job_for, total
from linloss._engine.rows import used_rows
from linloss._inputs.data import check_data
from linloss._inputs.faults import check_can_read_twice, overflow
from linloss._inputs.theta import check_one_theta
from linloss._render.wording import Wording
from linloss.plot._axes import add_colour_bar, figure_of, prepare_axes, set_title
from linloss.plot._colours import LIGHT, palette_inside

_MOST_DOTS = 2000
_BINS = 160
# The palest blues would hide a lone outlier on white paper.
_SHADES = ListedColormap(colormaps["Blues"](np.linspace(0.35, 1, 256)))
_SHADES_ON_DARK = ListedColormap(colormaps["Blues"](np.linspace(0.7, 0, 256)))


def predicted_vs_observed(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    unit: str | None = None,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
    lang: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Plot ŷ against y; a perfect model lies on the diagonal.

    Up to 2,000 rows are dots. More are counted in a grid of cells, in bounded memory.

    Args:
        X, y, w, b, missing: As for `mean_loss`, with one θ.
        sample_weight: The rows of weight 0 are left out, and the others are drawn alike.
        unit: The unit of y, for the axis labels.
        lang: "en" or "fr"; by default, the language in force.
        ax: Where to draw; by default, in a new figure.
    """
    wording = Wording(language(lang))
    with config_context(lang=lang):
        data, theta = check_data(X, y, check_one_theta(w, b), sample_weight, missing)
        check_can_read_twice(data, "predicted_vs_observed")
        job = job_for("predict", data, theta)

        def predictions() -> Iterator[tuple[Floats, Any]]:
            for _, rows in used_rows(data):
                if len(rows.X):
                    y_hat = np.empty((len(rows.X), 1))
                    if job.run(Batch(len(y_hat), rows.X), job.start(), y_hat):
                        raise overflow()
                    yield y_hat[:, 0], rows.y

        n, low, high = 0, np.inf, -np.inf
        dots = []
        for y_hat, observed in predictions():
            n += len(y_hat)
            low = min(y_hat.min(initial=low), observed.min(initial=low))
            high = max(y_hat.max(initial=high), observed.max(initial=high))
            if n <= _MOST_DOTS:
                dots.append(np.stack([observed, y_hat]))
        if n == 0:
            # This raises the error that says why there is no row.
            total("mean_loss", data, theta)
        margin = (
            max(0.05 * (high - low), 1e-12 * abs(high)) if high > low else 0.05 * abs(high) or 1.0
        )
        low, high = low - margin, high + margin

        suffix = f" ({unit})" if unit else ""
        ax = prepare_axes(
            ax, wording, wording.say("observed y") + suffix, wording.say("predicted ŷ") + suffix
        )
        palette = palette_inside(ax)
        if n <= _MOST_DOTS:
            size, alpha = (36, 1.0) if n <= 50 else (12, 0.5)
            observed, y_hat = np.concatenate(dots, axis=1)
            ax.scatter(observed, y_hat, s=size, color=palette.blue, alpha=alpha, linewidths=0)
        else:
            _draw_cells(ax, _count(predictions(), low, high), low, high, wording)
        ax.plot(
            [low, high],
            [low, high],
            color=palette.brick,
            linestyle="--",
            linewidth=1,
            label="ŷ = y",
        )
        ax.legend(loc="upper left", frameon=False, labelcolor=palette.ink)
        ax.set(xlim=(low, high), ylim=(low, high), aspect="equal")
        title = (
            wording.examples(n) if data.target is None else f"{data.target}, {wording.examples(n)}"
        )
        set_title(ax, title)
        return figure_of(ax)


def _count(pieces: Iterable[tuple[Any, Any]], low: float, high: float) -> NDArray[np.int64]:
    """Count rows per cell. Equal cells need no search, which is what slows `histogram2d`."""

    def bin_of(values: NDArray[np.float64]) -> NDArray[np.intp]:
        return ((values - low) * (_BINS / (high - low))).astype(np.intp)

    counts = np.zeros(_BINS * _BINS, dtype=np.int64)
    for y_hat, y in pieces:
        counts += np.bincount(bin_of(y_hat) * _BINS + bin_of(y), minlength=counts.size)
    return counts.reshape(_BINS, _BINS)


def _draw_cells(
    ax: Axes, counts: NDArray[np.int64], low: float, high: float, wording: Wording
) -> None:
    image = ax.imshow(
        np.ma.masked_array(counts, counts == 0),
        origin="lower",
        extent=(low, high, low, high),
        cmap=_SHADES if palette_inside(ax) is LIGHT else _SHADES_ON_DARK,
        norm=LogNorm(1, max(10, counts.max())),
        interpolation="nearest",
    )
    whole_number = FuncFormatter(lambda count, _: wording.count(round(count)))
    bar = add_colour_bar(ax, image, wording.say("examples per cell"), format=whole_number)
    bar.ax.yaxis.set_minor_locator(NullLocator())

"""What the figures share: colours, literal text and numbers in the reader's language."""

from typing import Any

from matplotlib import pyplot, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import ScalarFormatter

from linloss._base.terminal import one_line
from linloss._render.wording import Wording

INK = "#22262b"
GREY = "#7b838c"
BLUE = "#2f6690"
BRICK = "#b5402a"


def label(text: str) -> str:
    # Matplotlib's own font has the script ℒ, but not the bold 𝓛.
    return one_line(text).replace("𝓛", "ℒ")


def literal() -> dict[str, Any]:
    """Give the text properties under which a $ is only a $, and every symbol has a glyph."""
    family = [*rcParams["font.family"], "DejaVu Sans"]
    return {"parse_math": False, "usetex": False, "fontfamily": family}


def text_width(text: str, size: float) -> float:
    """Measure a label, in points, without drawing it."""
    font = FontProperties(family=literal()["fontfamily"], size=size)
    width, _, _ = text_to_path.get_text_width_height_descent(label(text), font, ismath=False)
    return width


def prepare_axes(ax: Axes | None, wording: Wording, x_label: str, y_label: str) -> Axes:
    if ax is None:
        _, ax = pyplot.subplots(figsize=(6.4, 4.6), layout="constrained")
        ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel(label(x_label), **literal())
    ax.set_ylabel(label(y_label), **literal())
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(_TickFormatter(wording.decimal_mark))
    ax.locator_params(nbins=6)
    return ax


def figure_of(ax: Axes) -> Figure:
    # A subfigure's own `figure` is the whole figure, and a whole figure's is itself.
    figure: Figure = ax.figure.figure
    return figure


class _TickFormatter(ScalarFormatter):
    """Matplotlib's usual ticks, with a decimal mark that does not depend on the locale."""

    def __init__(self, decimal_mark: str) -> None:
        super().__init__(useMathText=False, useLocale=False)
        self.decimal_mark = decimal_mark

    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos).replace(".", self.decimal_mark)

    def get_offset(self) -> str:
        return super().get_offset().replace(".", self.decimal_mark)

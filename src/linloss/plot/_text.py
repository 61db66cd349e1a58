"""Text that is only ever text: measured, fitted and lowered without mathtext or LaTeX."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from linloss._base.terminal import one_line

# Lengths are in points.
_SUBSCRIPT_SIZE = 0.78
_SUBSCRIPT_DROP = 0.25
_LONGEST_TEXT = 1000  # In characters. No more could be shown, so no more are measured.


class Run(NamedTuple):
    """A piece of a line of text, on the baseline or as a subscript."""

    text: str
    lowered: bool = False

    def size(self, line_size: float) -> float:
        return line_size * _SUBSCRIPT_SIZE if self.lowered else line_size


def literal() -> dict[str, Any]:
    """Give the text properties under which a $ is only a $, and every symbol has a glyph."""
    # Both fonts come with Matplotlib, and only the second has 𝓛 and 𝓓.
    family = [*rcParams["font.family"], "DejaVu Sans", "STIXGeneral"]
    return {"parse_math": False, "usetex": False, "fontfamily": family}


def text_width(text: str, size: float) -> float:
    """Measure a label without drawing it."""
    font = FontProperties(family=literal()["fontfamily"], size=size)
    width, _, _ = text_to_path.get_text_width_height_descent(one_line(text), font, ismath=False)
    return width


def shortened(text: str, size: float, room: float) -> str:
    """Cut the middle out of a text that is too wide, since similar names often differ last."""
    text = shown = one_line(text)
    keep = min(len(text), _LONGEST_TEXT) // 2
    while keep > 1 and (len(shown) > _LONGEST_TEXT or text_width(shown, size) > room):
        keep = keep * 9 // 10
        shown = f"{text[:keep]}…{text[-keep:]}"
    return shown


def wrapped(text: str, size: float, room: float, most: int = 3) -> list[str]:
    """Break a text between words, into at most this many lines that fit."""
    first, *words = one_line(text).split(" ")
    lines = [first]
    for word in words:
        if len(lines) == most or text_width(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [shortened(line, size, room) for line in lines]


def named_theta(name: str | None, size: float, room: float) -> list[Run]:
    """Give θ with its name under it. A name such as θ₁ is a whole symbol already."""
    if not name:
        return [Run("θ")]
    if name.startswith("θ"):
        return [Run(shortened(name, size, room))]
    return [Run("θ"), Run(shortened(name, size * _SUBSCRIPT_SIZE, room), lowered=True)]


def runs_width(runs: Sequence[Run], size: float) -> float:
    return sum(text_width(run.text, run.size(size)) for run in runs)


def write_runs(
    ax: Axes,
    place: tuple[float, float],
    offset: tuple[float, float],
    runs: Sequence[Run],
    size: float,
    **style: Any,
) -> None:
    """Write a line whose left end is at an offset from a place, and whose middle is level with it.

    Each run hangs on the end of the one before, so they meet at any resolution.
    """
    (x, y), (across, up) = place, offset
    anchor: Any = "data"
    for run in runs:
        drop = size * (0.33 + _SUBSCRIPT_DROP * run.lowered)
        text = ax.annotate(
            one_line(run.text),
            (x, y),
            (across, up - drop),
            xycoords=(anchor, "data"),
            textcoords="offset points",
            annotation_clip=False,
            ha="left",
            va="baseline",
            fontsize=run.size(size),
            in_layout=False,
            **literal(),
            **style,
        )
        anchor, x, across = text, 1.0, 0.04 * size

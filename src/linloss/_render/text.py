"""A document as terminal text."""

import textwrap
import unicodedata
from collections.abc import Callable

from linloss._base.terminal import one_line, respell
from linloss._render.document import Element, Equations, Grid, Heading, Paragraph

_WIDTH = 88
_INDENT = "    "


def render(elements: list[Element], encoding: str | None = None) -> str:
    def spell(text: str) -> str:
        # Respelling changes lengths, so it comes before any alignment.
        return respell(one_line(text), encoding)

    return "\n\n".join("\n".join(_lines(element, spell)) for element in elements)


def _lines(element: Element, spell: Callable[[str], str]) -> list[str]:
    match element:
        case Heading(text):
            return [spell(text), spell("─") * _width(spell(text))]
        case Paragraph(text):
            return textwrap.wrap(spell(text), _WIDTH, break_on_hyphens=False)
        case Grid(header, rows):
            return _table([[spell(cell) for cell in row] for row in (header, *rows)])
        case Equations(equations):
            lines = []
            for equation in equations:
                margin = _INDENT + spell(equation.symbol)
                for line in equation.lines(_WIDTH - len(_INDENT + equation.symbol) - 1):
                    lines.append(f"{margin} {spell(line)}")
                    margin = " " * len(margin)
            return lines


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        numbers = [gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True)]
        lines.append((_INDENT + "   ".join([row[0] + gaps[0], *numbers])).rstrip())
    return lines


def _width(text: str) -> int:
    """Count terminal cells: none for an accent, two for an East Asian character."""
    visible = [char for char in text if not unicodedata.combining(char)]
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)

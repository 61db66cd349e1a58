"""A document as terminal text."""

import textwrap
import unicodedata
from collections.abc import Callable
from itertools import zip_longest

from linloss._base.terminal import respell
from linloss._render.document import (
    Element,
    Equations,
    Grid,
    Heading,
    Listing,
    Paragraph,
    Picture,
    Vector,
    Vectors,
    length,
)
from linloss._render.markup import on_one_level

_WIDTH = 88
_INDENT = "    "


def render(elements: list[Element], encoding: str | None = None) -> str:
    def spell(text: str) -> str:
        # Respelling changes lengths, so it comes before any alignment.
        return respell(on_one_level(text), encoding)

    return "\n\n".join("\n".join(map(str.rstrip, _lines(element, spell))) for element in elements)


def _lines(element: Element, spell: Callable[[str], str]) -> list[str]:
    match element:
        case Heading(text, is_major):
            return [spell(text), spell("═" if is_major else "─") * _width(spell(text))]
        case Paragraph(text) | Picture(_, text):
            return textwrap.wrap(spell(text), _WIDTH, break_on_hyphens=False)
        case Grid():
            pieces = element.pieces(_WIDTH, lambda cell: _width(spell(cell)))
            return _apart(
                [
                    _grid([list(map(spell, row)) for row in (header, *rows)])
                    for header, rows in pieces
                ]
            )
        case Equations(equations):
            lines = []
            for equation in equations:
                margin = _INDENT + spell(equation.symbol)
                for line in equation.lines(_WIDTH - len(_INDENT) - length(equation.symbol) - 1):
                    lines.append(f"{margin} {spell(line)}")
                    margin = " " * _width(margin)
            return lines
        case Vectors():
            rows = element.rows(_WIDTH - len(_INDENT))
            return _apart([_side_by_side([_vector(each, spell) for each in row]) for row in rows])
        case Listing(header, rows_of_code):
            pairs = [
                (spell(header[0]), [spell(header[1])]),
                *((spell(formula), code) for formula, code in rows_of_code),
            ]
            width = max(_width(formula) for formula, _ in pairs)
            return _apart(
                [
                    _side_by_side([[formula + " " * (width - _width(formula))], code])
                    for formula, code in pairs
                ]
            )


def _grid(rows: list[list[str]]) -> list[str]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        numbers = [gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True)]
        lines.append(_INDENT + "   ".join([row[0] + gaps[0], *numbers]))
    return lines


def _vector(vector: Vector, spell: Callable[[str], str]) -> list[str]:
    entries = list(map(spell, vector.entries)) or [""]
    left, right, n = spell(vector.left) + " ", spell(vector.right), len(entries)
    brackets = [("(", ")")] if n == 1 else [("⎛", "⎞"), *[("⎜", "⎟")] * (n - 2), ("⎝", "⎠")]
    lines = []
    for i, (entry, (opening, closing)) in enumerate(zip(entries, brackets, strict=True)):
        before, after = (left, right) if i == (n - 1) // 2 else (" " * len(left), " " * len(right))
        lines.append(
            f"{before}{spell(opening)}{entry:>{max(map(len, entries))}}{spell(closing)}  {after}"
        )
    return lines


def _side_by_side(columns: list[list[str]]) -> list[str]:
    widths = [_width(column[0]) for column in columns]
    rows = zip_longest(*columns)
    return [
        _INDENT
        + "     ".join(
            " " * width if cell is None else cell for cell, width in zip(row, widths, strict=True)
        )
        for row in rows
    ]


def _apart(stretches: list[list[str]]) -> list[str]:
    return [line for lines in stretches for line in ["", *lines]][1:]


def _width(text: str) -> int:
    """Count terminal cells: none for an accent, two for an East Asian character."""
    visible = [char for char in text if not unicodedata.combining(char)]
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)

"""A document as Markdown, in the dialect that GitHub, Jupyter and Pandoc share."""

import re

from linloss._render import latex, markup
from linloss._render.document import (
    Element,
    Equations,
    Grid,
    Heading,
    Listing,
    Paragraph,
    Picture,
    Vectors,
    length,
)

# With longer lines, Pandoc gives every column the same share of the page.
_GRID_WIDTH = 72
# Each viewer escapes text in a formula in its own way, so only such a name can stand in one.
_SIMPLE_NAME = re.compile(r"𝓓|(?:[A-Za-z0-9À-ÖØ-öø-ÿ .'_-])+")


def render(elements: list[Element]) -> str:
    return "\n\n".join(map(_element, elements)) + "\n"


def _element(element: Element) -> str:
    match element:
        case Heading(text, is_major):
            return f"{'##' if is_major else '###'} {_text(text)}"
        case Paragraph(text):
            return _text(text)
        case Grid():
            return "\n\n".join(map(_grid, element.pieces(_GRID_WIDTH, length)))
        case Equations(equations):
            return _display(latex.aligned_rows(equations, _subscript_in_formula))
        case Vectors():
            return "\n\n".join(f"$$\n{row}\n$$" for row in latex.vector_rows(element))
        case Listing(_, rows):
            # A cell of a Markdown table cannot hold lines of code, so each formula stands above.
            blocks = (
                "\n".join([f"${latex.math(formula)}$", "", "```python", *code, "```"])
                for formula, code in rows
            )
            return "\n\n".join(blocks)
        case Picture(address, description):
            return f"![{_text(description)}]({address})&nbsp;"  # Alone, Pandoc would move it.


def _display(rows: str) -> str:
    return f"$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n$$"


def _grid(grid: Grid) -> str:
    # Pandoc shares the width of the page out as the dashes do.
    widths = [max(map(length, column)) + 2 for column in zip(grid.header, *grid.rows, strict=True)]
    rule = [":" + "-" * widths[0], *("-" * width + ":" for width in widths[1:])]
    lines = [list(map(_text, grid.header)), rule, *(list(map(_text, row)) for row in grid.rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _text(text: str) -> str:
    """Write the symbols as formulas, since the usual fonts of a PDF do not have them."""
    text = markup.written(text, str, _subscript_in_text, lambda top, bottom: f"{top}/{bottom}")
    return latex.with_formulas(
        text, lambda words: re.sub(r"[\\`*_\[\]<>|$&~^#@]", r"\\\g<0>", words)
    )


def _subscript_in_text(name: str) -> str:
    return markup.lowered("", name) if _SIMPLE_NAME.fullmatch(name) else f" ({name})"


def _subscript_in_formula(name: str) -> str:
    return latex.subscript(name) if _SIMPLE_NAME.fullmatch(name) else ""

"""A document as Markdown, in the dialect that GitHub, Jupyter and Pandoc share."""

import re

from linloss._base.terminal import one_line
from linloss._render.document import Element, Equations, Grid, Heading, Paragraph
from linloss._render.latex import aligned_rows


def render(elements: list[Element]) -> str:
    return "\n\n".join(map(_element, elements)) + "\n"


def _element(element: Element) -> str:
    match element:
        case Heading(text):
            return f"### {_text(text)}"
        case Paragraph(text):
            return _text(text)
        case Grid(header, rows):
            rule = "|:--|" + "--:|" * (len(header) - 1)
            return "\n".join([_row(header), rule, *map(_row, rows)])
        case Equations(equations):
            return f"$$\n\\begin{{aligned}}\n{aligned_rows(equations)}\n\\end{{aligned}}\n$$"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~^#@]", r"\\\g<0>", one_line(text))

"""Blocks as Markdown, in the dialect that GitHub, Jupyter and Pandoc share."""

import re

from linloss._render.document import Block, Equations, Heading, Paragraph, Table
from linloss._render.latex import aligned_rows
from linloss._render.terminal import one_line


def render(blocks: list[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"### {_text(text)}"
        case Paragraph(text):
            return _text(text)
        case Table(header, rows):
            rule = "|:--|" + "--:|" * (len(header) - 1)
            return "\n".join([_row(header), rule, *map(_row, rows)])
        case Equations(equations):
            return f"$$\n\\begin{{aligned}}\n{aligned_rows(equations)}\n\\end{{aligned}}\n$$"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~^#@]", r"\\\g<0>", one_line(text))

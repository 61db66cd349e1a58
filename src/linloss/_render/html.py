"""A document as HTML that needs no script, font or style sheet, and takes the page's colours."""

from html import escape

from linloss._base.terminal import one_line
from linloss._render.document import Element, Equations, Grid, Heading, Paragraph

_EQUATION_WIDTH = 80
_TABLE = "border-collapse:collapse;margin:.6em 0 .6em 1.5em;color:inherit;white-space:nowrap"
_RULE = "border-bottom:1px solid #8888;"


def render(elements: list[Element]) -> str:
    body = "\n".join(map(_element, elements))
    # These classes stop a notebook's MathJax (2, then 3) from reading a user's $ as mathematics.
    classes = "linloss tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="overflow-x:auto">\n{body}\n</div>'


def _element(element: Element) -> str:
    match element:
        case Heading(text):
            return f'<p style="margin:1em 0 .4em"><strong>{_text(text)}</strong></p>'
        case Paragraph(text):
            return f'<p style="margin:.4em 0;max-width:48em">{_text(text)}</p>'
        case Grid(header, rows):
            body = "\n".join(_row("td", row) for row in rows)
            return (
                f'<table style="{_TABLE}">\n'
                f"<thead>{_row('th', header, _RULE)}</thead>\n<tbody>\n{body}\n</tbody>\n</table>"
            )
        case Equations(equations):
            lines = "\n".join(
                f'<div style="text-align:right">{_text(equation.symbol)}</div><div>'
                + "<br/>".join(map(_text, equation.lines(_EQUATION_WIDTH)))
                + "</div>"
                for equation in equations
            )
            return (
                '<div style="display:grid;grid-template-columns:max-content auto;gap:.2em .3em;'
                f'margin:.4em 0 .4em 1.5em;line-height:1.5;white-space:pre-wrap">{lines}</div>'
            )


def _row(tag: str, cells: list[str], style: str = "") -> str:
    html = "".join(
        f'<{tag} style="{style}padding:.2em .7em;text-align:{"right" if i else "left"}">'
        f"{_text(cell)}</{tag}>"
        for i, cell in enumerate(cells)
    )
    return f"<tr>{html}</tr>"


def _text(text: str) -> str:
    return escape(one_line(text))

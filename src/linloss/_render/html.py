"""A document as HTML that needs no script, font or style sheet, and takes the page's colours."""

from html import escape

from linloss._base.terminal import one_line
from linloss._render import markup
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
)

_EQUATION_WIDTH = 90
_GRID_WIDTH = 88
_TABLE = "border-collapse:collapse;margin:.6em 0 .6em 1.5em;color:inherit"
_RULE = "border-bottom:1px solid #8888;"
_STACK = "display:inline-flex;flex-direction:column;vertical-align:middle;"
_CELL = "padding:.4em .7em;text-align:left;vertical-align:top;"


def render(elements: list[Element]) -> str:
    body = "\n".join(map(_element, elements))
    # These classes stop a notebook's MathJax (2, then 3) from reading a user's $ as mathematics.
    classes = "linloss tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="overflow-x:auto">\n{body}\n</div>'


def page(elements: list[Element], lang: str) -> str:
    """Give a whole page, which follows the reader's light or dark theme."""
    title = next(element.text for element in elements if isinstance(element, Heading))
    return (
        f'<!DOCTYPE html>\n<html lang="{lang}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n'
        f"<title>{escape(markup.on_one_level(title))}</title>\n</head>\n"
        '<body style="font:17px/1.45 system-ui,sans-serif;max-width:56em;margin:2em auto;padding:0 '
        '1em">\n'
        f"{render(elements)}\n</body>\n</html>\n"
    )


def _element(element: Element) -> str:
    match element:
        case Heading(text, True):
            return f'<h2 style="font-size:1.3em;margin:1.4em 0 .5em;{_RULE}">{_text(text)}</h2>'
        case Heading(text):
            return f'<p style="margin:1em 0 .4em"><strong>{_text(text)}</strong></p>'
        case Paragraph(text):
            return f'<p style="margin:.4em 0;max-width:48em">{_text(text)}</p>'
        case Grid():
            return "\n".join(
                map(_grid, element.pieces(_GRID_WIDTH, lambda cell: min(len(cell), 24)))
            )
        case Equations(equations):
            lines = "\n".join(
                f'<div style="text-align:right">{_text(equation.symbol)}</div><div>'
                + "<br/>".join(map(_text, equation.lines(_EQUATION_WIDTH)))
                + "</div>"
                for equation in equations
            )
            return (
                '<div style="display:grid;grid-template-columns:max-content auto;gap:.2em '
                ".3em;align-items:baseline;"
                f'margin:.4em 0 .4em 1.5em;line-height:1.5;white-space:pre-wrap">{lines}</div>'
            )
        case Vectors(vectors):
            shown = "\n".join(map(_vector, vectors))
            style = "display:flex;flex-wrap:wrap;gap:.8em 3em;margin:.8em 0 .8em 1.5em"
            return f'<div style="{style}">{shown}</div>'
        case Listing(header, rows):
            titles = "".join(f'<th style="{_CELL}{_RULE}">{_text(title)}</th>' for title in header)
            body = "\n".join(
                f'<tr><td style="{_CELL}{_RULE}white-space:nowrap">{_text(formula)}</td><td '
                f'style="{_CELL}{_RULE}">'
                "<pre "
                f'style="margin:0;background:none;color:inherit">{escape(chr(10).join(code))}</pre></td></tr>'
                for formula, code in rows
            )
            return f'<table style="{_TABLE}">\n<tr>{titles}</tr>\n{body}\n</table>'
        case Picture(address, description):
            label = escape(markup.on_one_level(description))
            style = "width:100%;max-width:56em"
            return f'<p><img src="{escape(address)}" alt="{label}" style="{style}"/></p>'


def _grid(grid: Grid) -> str:
    body = "\n".join(_row("td", row, "white-space:nowrap;") for row in grid.rows)
    header = _row("th", grid.header, f"{_RULE}vertical-align:bottom;overflow-wrap:anywhere;")
    return f'<table style="{_TABLE}">\n<thead>{header}</thead>\n<tbody>\n{body}\n</tbody>\n</table>'


def _row(tag: str, cells: list[str], style: str) -> str:
    html = "".join(
        f'<{tag} style="{style}padding:.2em .7em;text-align:{"right" if i else "left"}">'
        f"{_text(cell)}</{tag}>"
        for i, cell in enumerate(cells)
    )
    return f"<tr>{html}</tr>"


def _vector(vector: Vector) -> str:
    entries = "".join(f"<span>{_text(entry)}</span>" for entry in vector.entries)
    brackets = "border:solid;border-width:0 1px;border-radius:.45em/50%;padding:.1em .45em"
    return (
        f'<div style="white-space:nowrap">{_text(vector.left)} <span '
        f'style="{_STACK}{brackets};text-align:right">{entries}</span>'
        f'<span style="margin-left:1em">{_text(vector.right)}</span></div>'
    )


def _text(text: str) -> str:
    return markup.written(text, _plain, lambda name: f"<sub>{_plain(name)}</sub>", _fraction)


def _fraction(top: str, bottom: str) -> str:
    # The slash is not seen, but is copied and read aloud with the numbers.
    return (
        f'<span style="{_STACK}text-align:center;line-height:1.2;margin:.15em">'
        f'<span style="border-bottom:1px solid;padding:0 .15em">{_plain(top)}</span>'
        f'<span style="font-size:0;height:0">/</span><span>{_plain(bottom)}</span></span>'
    )


def _plain(text: str) -> str:
    return escape(one_line(text))

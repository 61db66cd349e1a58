"""A document as LaTeX that needs only amsmath, and graphicx for a picture."""

import re
import unicodedata
from collections.abc import Callable

from linloss._base.terminal import one_line
from linloss._render import markup
from linloss._render.document import (
    Element,
    Equation,
    Equations,
    Grid,
    Heading,
    Listing,
    Paragraph,
    Picture,
    Vectors,
    length,
)

# These many characters fit the text width of the article class.
_EQUATION_WIDTH = 64
_GRID_WIDTH = 64
_CELL_WIDTH = 22  # A longer cell is wrapped.

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_SYMBOLS = {chr(ord("α") + i): rf"\{name}" for i, name in enumerate(_GREEK.split())} | {
    "ŷ": r"\hat{y}",
    "ℓ": r"\ell",
    "𝓛": r"\mathcal{L}",
    "𝓓": r"\mathcal{D}",
    "Γ": r"\Gamma",
    "Δ": r"\Delta",
    "Θ": r"\Theta",
    "Λ": r"\Lambda",
    "Ξ": r"\Xi",
    "Π": r"\Pi",
    "Φ": r"\Phi",
    "Ψ": r"\Psi",
    "Σ": r"\sum",
    "Ω": r"\Omega",
    "√": r"\surd",
    "−": "-",
    "×": r"\times",
    "≈": r"\approx",
    "≤": r"\leq",
    "≥": r"\geq",
    "±": r"\pm",
    "⋯": r"\cdots",
    "∂": r"\partial",
    "′": "'",
}
_ESCAPES = {char: rf"\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the \\ that ends a row, a bare [ or * would be read as an option.
    "[": "{[}",
    "*": "{*}",
    "\N{NO-BREAK SPACE}": "~",
    "\N{NARROW NO-BREAK SPACE}": r"\,",
    '"': r"\texttt{\char34}",
}
_SUPERSCRIPTS = "[⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+"
_SUBSCRIPTS = "[₀-₉ᵢ]+"
_NAME = "\ufdd0[^\ufdd0-\ufdd3]*\ufdd3"  # It is a subscript, as `markup` writes one.
_NUMBER = "\\d(?:[\\d.,\N{NARROW NO-BREAK SPACE}]*\\d)?"
# A formula in a sentence is a run of symbols and indices, with the letter that carries an index.
# It takes in a number that follows, since Markdown does not end a formula before a digit.
_FORMULA = re.compile(
    f"((?:{_NUMBER}e−{_NUMBER}|[{''.join(_SYMBOLS)}](?:{_NAME}|{_SUPERSCRIPTS})?"
    f"|(?:\\b[wxys])?(?:{_SUBSCRIPTS}|⁽{_SUPERSCRIPTS}|[⁰⁴-⁹ⁿ]+))+(?:{_NUMBER}(?:e−?\\d+)?)?)"
)
_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern,amsmath,graphicx}
\usepackage[a4paper,margin=25mm]{geometry}
\allowdisplaybreaks
\sloppy
\setlength{\parskip}{.5em}
"""


def render(elements: list[Element]) -> str:
    return "\n\n".join(map(_element, elements)) + "\n"


def page(elements: list[Element], lang: str) -> str:
    """Give a whole document, which pdflatex compiles."""
    spacing = "\\frenchspacing\n" * (lang == "fr")
    return f"{_PREAMBLE}{spacing}\\begin{{document}}\n\n{render(elements)}\n\\end{{document}}\n"


def subscript(name: str) -> str:
    if name in _SYMBOLS:
        return f"_{{{_symbols(name)}}}"
    # Viewers of Markdown agree on an underscore only outside \text.
    return "_{" + r"\_".join(rf"\text{{{_text(part)}}}" for part in name.split("_")) + "}"


def math(formula: str, write_subscript: Callable[[str], str] = subscript) -> str:
    def divided(top: str, bottom: str) -> str:
        return f"\\frac{{{_symbols(top)}}}{{{_symbols(bottom)}}}"

    return markup.written(formula, _symbols, write_subscript, divided)


def aligned_rows(
    equations: list[Equation], write_subscript: Callable[[str], str] = subscript
) -> str:
    """Write the rows of an amsmath alignment."""
    rows, width = [], _EQUATION_WIDTH - max(length(equation.symbol) for equation in equations)
    for equation in equations:
        symbol = math(equation.symbol, write_subscript)
        for line in equation.lines(width):
            indent = r"\quad " if line.startswith(" ") else ""
            rows.append(f"{symbol} &{indent}{math(line.strip())}")
            symbol = ""
    # Fractions on lines that follow each other would touch.
    gap = "[1ex]" if sum(r"\frac" in row for row in rows) > 1 else ""
    return f" \\\\{gap}\n".join(rows)


def vector_rows(vectors: Vectors) -> list[str]:
    def written(left: str, entries: list[str], right: str) -> str:
        column = r" \\ ".join(map(math, entries))
        return rf"{math(left)} \begin{{pmatrix}} {column} \end{{pmatrix}} \quad {math(right)}"

    return [
        r" \qquad\qquad ".join(written(*each) for each in row)
        for row in vectors.rows(_EQUATION_WIDTH + 4)
    ]


def with_formulas(text: str, escape: Callable[[str], str]) -> str:
    """Write a sentence, with its symbols between dollar signs and the rest escaped."""
    # split() leaves the formulas at the odd positions.
    parts = _FORMULA.split(unicodedata.normalize("NFC", text))
    return "".join(
        f"${math(part)}$" if i % 2 else escape(one_line(part)) for i, part in enumerate(parts)
    )


def _element(element: Element) -> str:
    match element:
        case Heading(text, is_major):
            return rf"\{'' if is_major else 'sub'}subsection*{{{_text(text)}}}"
        case Paragraph(text):
            return rf"\noindent {_text(text)}"
        case Grid():
            return "\n".join(map(_grid, element.pieces(_GRID_WIDTH, _width)))
        case Equations(equations):
            return f"\\begin{{align*}}\n{aligned_rows(equations)}\n\\end{{align*}}"
        case Vectors():
            return "\n".join(rf"\[ {row} \]" for row in vector_rows(element))
        case Listing(header, rows):
            lines = [" & ".join(map(_text, header))]
            for formula, code in rows:
                listed = r" \\ ".join(_escaped(line).replace(" ", "~") for line in code)
                stacked = r"\begin{tabular}[t]{@{}l@{}}" + listed + r"\end{tabular}"
                lines.append(rf"${math(formula)}$ & \small\ttfamily{stacked}")
            return _tabular("ll", [rf"\rule{{0pt}}{{3ex}}{line} \\ \hline" for line in lines])
        case Picture(address, _):
            size = r"width=\linewidth,height=.85\textheight,keepaspectratio"
            return rf"\begin{{center}}\includegraphics[{size}]{{{address}}}\end{{center}}"


def _width(cell: str) -> int:
    """Give the room that a cell takes once wrapped. A formula, such as a named θ, never wraps."""
    return length(cell) if _FORMULA.fullmatch(cell) else min(length(cell), _CELL_WIDTH)


def _grid(grid: Grid) -> str:
    def cell(text: str, side: str) -> str:
        if _width(text) == length(text):
            return _text(text)
        breakable = re.sub(r"(?<=\\_)(?![^$]*\}\$)", r"\\allowbreak{}", _text(text))
        return rf"\parbox[b]{{11em}}{{\ragged{side} {breakable}}}"

    header, *rows = (
        " & ".join(cell(text, "left" if i else "right") for i, text in enumerate(row)) + r" \\"
        for row in (grid.header, *grid.rows)
    )
    return _tabular("l" + "r" * (len(grid.header) - 1), [header, r"\hline", *rows])


def _tabular(columns: str, lines: list[str]) -> str:
    return "\n".join(
        [rf"\begin{{center}}\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}\end{center}"]
    )


def _text(text: str) -> str:
    return with_formulas(text, _escaped)


def _escaped(text: str) -> str:
    return "".join(_ESCAPES.get(char, char) for char in text)


def _symbols(formula: str) -> str:
    def script(mark: str, match: re.Match[str]) -> str:
        return f"{mark}{{{unicodedata.normalize('NFKC', match[0])}}}"

    formula = re.sub(r"e(−?\d+)", r"\\cdot 10^{\1}", formula)
    formula = re.sub(_SUPERSCRIPTS, lambda match: script("^", match), formula)
    formula = re.sub(_SUBSCRIPTS, lambda match: script("_", match), formula)
    # A comma in a number has no space after it.
    formula = re.sub(r"(?<=\d),(?=\d)", "{,}", formula)
    formula = formula.replace("\N{NARROW NO-BREAK SPACE}", r"\,")
    formula = "".join(_SYMBOLS[char] + " " if char in _SYMBOLS else char for char in formula)
    return re.sub(r" +(?=[ ^_]|$)|(?<=-) (?=\d)", "", formula)

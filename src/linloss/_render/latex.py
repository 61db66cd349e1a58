"""A document as a LaTeX fragment that needs only amsmath."""

import re
import unicodedata

from linloss._base.terminal import one_line
from linloss._render.document import Element, Equation, Equations, Grid, Heading, Paragraph

_EQUATION_WIDTH = 60  # Characters that fit the text width of the article class.

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_SYMBOLS = {chr(ord("α") + i): rf"\{name}" for i, name in enumerate(_GREEK.split())} | {
    "ŷ": r"\hat{y}",
    "ℓ": r"\ell",
    "𝓛": r"\mathcal{L}",
    "𝓓": r"\mathcal{D}",
    "Δ": r"\Delta",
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
}
_SUPERSCRIPTS = "[⁽⁾⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+"
_SUBSCRIPTS = "[₀-₉]+"
# A run of symbols and their indices, with the single letter that may carry an index.
_INLINE_MATH = re.compile(f"((?:[{''.join(_SYMBOLS)}]|{_SUPERSCRIPTS}|(?:\\b[wx])?{_SUBSCRIPTS})+)")


def render(elements: list[Element]) -> str:
    return "\n\n".join(map(_element, elements)) + "\n"


def aligned_rows(equations: list[Equation]) -> str:
    """Write the rows of an amsmath alignment."""
    rows = []
    for equation in equations:
        symbol = _math(equation.symbol)
        for line in equation.lines(_EQUATION_WIDTH):
            indent = r"\quad " if line.startswith(" ") else ""
            rows.append(f"{symbol} &{indent}{_math(line.strip())}")
            symbol = ""
    return " \\\\\n".join(rows)


def _element(element: Element) -> str:
    match element:
        case Heading(text):
            return rf"\subsubsection*{{{_text(text)}}}"
        case Paragraph(text):
            return rf"\noindent {_text(text)}"
        case Grid(header, rows):
            lines = [" & ".join(map(_text, row)) + r" \\" for row in (header, *rows)]
            begin = rf"\begin{{center}}\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"
            return "\n".join([begin, lines[0], r"\hline", *lines[1:], r"\end{tabular}\end{center}"])
        case Equations(equations):
            return f"\\begin{{align*}}\n{aligned_rows(equations)}\n\\end{{align*}}"


def _text(text: str) -> str:
    # split() leaves the runs of mathematics at the odd positions.
    parts = _INLINE_MATH.split(unicodedata.normalize("NFC", one_line(text)))
    return "".join(
        f"${_math(part)}$" if i % 2 else "".join(_ESCAPES.get(char, char) for char in part)
        for i, part in enumerate(parts)
    )


def _math(formula: str) -> str:
    def script(mark: str, match: re.Match[str]) -> str:
        return f"{mark}{{{unicodedata.normalize('NFKC', match[0])}}}"

    formula = re.sub(r"e(−?\d+)", r"\\cdot 10^{\1}", formula)
    formula = re.sub(_SUPERSCRIPTS, lambda match: script("^", match), formula)
    formula = re.sub(_SUBSCRIPTS, lambda match: script("_", match), formula)
    formula = re.sub(r"(?<=\d),(?=\d)", "{,}", formula)  # No space after a decimal comma.
    formula = "".join(_SYMBOLS[char] + " " if char in _SYMBOLS else char for char in formula)
    return re.sub(r" +(?=[ ^_]|$)|(?<=-) (?=\d)", "", formula)

"""The elements that every format can show. They hold plain text, which each format escapes."""

from typing import NamedTuple, TypeAlias


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Grid(NamedTuple):
    """A first column of labels, then columns of numbers."""

    header: list[str]
    rows: list[list[str]]


class Equation(NamedTuple):
    """A symbol, then steps that each begin with = or ≈. It never holds a user's text."""

    symbol: str
    steps: list[str]

    def lines(self, width: int) -> list[str]:
        """Keep the steps on one line if they fit; else give each its own, cut between terms."""
        if len(one_line := " ".join(self.steps)) <= width:
            return [one_line]
        lines = []
        for step in self.steps:
            first, *terms = step.split(" + ")
            lines.append(first)
            for term in terms:
                if len(longer := f"{lines[-1]} + {term}") <= width:
                    lines[-1] = longer
                else:
                    lines.append(f"  + {term}")
        return lines


class Equations(NamedTuple):
    equations: list[Equation]


Element: TypeAlias = Heading | Paragraph | Grid | Equations

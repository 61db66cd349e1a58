"""The elements that every format can show. They hold plain text, which each format escapes."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from linloss._render.markup import on_one_level


class Heading(NamedTuple):
    text: str
    is_major: bool = False  # A major heading starts a part of a lesson.


class Paragraph(NamedTuple):
    text: str


class Grid(NamedTuple):
    """A first column of labels, then columns of numbers."""

    header: list[str]
    rows: list[list[str]]

    def pieces(self, width: int, measure: Callable[[str], int]) -> list["Grid"]:
        """Cut a grid that is too wide into several, each with the labels."""
        lines = [self.header, *self.rows]
        widths = [max(map(measure, column)) + 3 for column in zip(*lines, strict=True)]
        chosen: list[list[int]] = [[0]]
        for column in range(1, len(widths)):
            if len(chosen[-1]) > 1 and sum(widths[i] for i in [*chosen[-1], column]) > width:
                chosen.append([0])
            chosen[-1].append(column)
        if len(chosen) > 1 and len(chosen[-1]) == 2 and len(chosen[-2]) > 3:
            chosen[-1].insert(1, chosen[-2].pop())  # The last column does not stand alone.
        cut = ([[line[i] for i in columns] for line in lines] for columns in chosen)
        return [Grid(header, rows) for header, *rows in cut]


class Equation(NamedTuple):
    """A symbol, then steps that each begin with = or ≈. A user's text is only in subscripts."""

    symbol: str
    steps: list[str]

    def lines(self, width: int) -> list[str]:
        """Keep the steps on one line if they fit; else give each its own, cut between terms."""
        if length(whole := " ".join(self.steps)) <= width:
            return [whole]
        lines = []
        for step in self.steps:
            first, *terms = step.split(" + ")
            lines.append(first)
            for term in terms:
                if length(longer := f"{lines[-1]} + {term}") <= width:
                    lines[-1] = longer
                else:
                    lines.append(f"  + {term}")
        return lines


class Equations(NamedTuple):
    equations: list[Equation]


class Vector(NamedTuple):
    """A column of numbers, between what is written to its left and to its right."""

    left: str
    entries: list[str]
    right: str


class Vectors(NamedTuple):
    vectors: list[Vector]

    def rows(self, width: int) -> list[list[Vector]]:
        """Put as many side by side as fit."""
        each = max(
            len(left + right) + max(map(len, entries), default=0) + 9
            for left, entries, right in self.vectors
        )
        step = max(1, width // each)
        return [self.vectors[start : start + step] for start in range(0, len(self.vectors), step)]


class Listing(NamedTuple):
    """Formulas, each beside the lines of Python that compute it."""

    header: tuple[str, str]
    rows: list[tuple[str, list[str]]]


class Picture(NamedTuple):
    address: str  # It is the name of a file beside the page, or a data URL.
    description: str


Element: TypeAlias = Heading | Paragraph | Grid | Equations | Vectors | Listing | Picture


def length(text: str) -> int:
    return len(on_one_level(text))

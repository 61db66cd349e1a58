"""Rows of cells under a header, as text files and workbooks both give them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from linloss._sources.files.base import ArrowArray


class Section(ABC):
    """Consecutive rows below the header. Rows with nothing in them are left out."""

    @abstractmethod
    def text(self, positions: Sequence[int]) -> list[ArrowArray]:
        """Give these columns as trimmed text, null where a cell is stored as a number."""

    @abstractmethod
    def plain_numbers(self, positions: Sequence[int], decimal: str | None) -> list[Any] | None:
        """Give these columns as numbers if that is quick. With no mark, only whole numbers are."""

    @abstractmethod
    def all_columns(self) -> list[ArrowArray]:
        """Give every column as the file has it."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Name a row as its owner sees it."""

    def with_stored_numbers(self, position: int, parsed: ArrowArray) -> ArrowArray:
        """Complete the numbers parsed from a column's text with those that were not text."""
        return parsed


@dataclass(frozen=True)
class Header:
    """A header and the place of the wanted columns in it."""

    header: Sequence[str]
    positions: list[int]

    @property
    def others(self) -> list[int]:
        """The positions of the other columns."""
        return sorted(set(range(len(self.header))).difference(self.positions))

    def name_cell(self, section: Section, row: int, position: int) -> str:
        """Name a cell for an error."""
        return f"{section.place(row)}, column {self.header[position].strip()!r}"

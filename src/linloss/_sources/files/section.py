"""Consecutive rows below a header, as text files and workbooks both give them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import Message
from linloss._base.types import Floats
from linloss._sources.files.base import ArrowArray, Lines
from linloss._sources.files.header import Header
from linloss._sources.values import Values


class Kind(IntEnum):
    """What a row is, judged by its wanted numbers. Where none is wanted, a key counts as one."""

    NUMBERS = 0  # At least one is a number.
    MISSING = 1  # All are missing, but the row has other cells or says so with a code.
    UNREADABLE = 2  # None is a number, and at least one is not missing either.
    RAGGED = 3  # The row has more or fewer cells than the header.
    EMPTY = 4  # The row has only separators.
    BLANK = 5  # The line has nothing at all.
    NOT_DATA = 6  # The row is a comment, the units, a note or totals.


class Section(ABC):
    """Every row has its index, from 0, even one that is empty or ragged."""

    progress = 1.0  # The share of the file that ends with this section.

    @abstractmethod
    def plain_numbers(
        self, positions: Sequence[int], decimal: str | None, unmarked: Collection[int]
    ) -> list[Floats] | None:
        """Give these columns if that is quick. Those in `unmarked` must have no decimal mark."""

    @abstractmethod
    def text(self, positions: Sequence[int]) -> list[ArrowArray]:
        """Give these columns as trimmed text, with null where a cell is stored as a number."""

    @abstractmethod
    def keys(self, position: int) -> Values:
        """Give a column as keys, whose data have a `take`."""

    @abstractmethod
    def kinds(self, rows: NDArray[np.intp]) -> NDArray[np.uint8]:
        """Tell what these rows are, which have no number. MISSING stands for an ordinary row."""

    @abstractmethod
    def cells_of(self, row: int) -> list[str]:
        """Give the cells of one row."""

    @abstractmethod
    def all_columns(self, rows: NDArray[np.intp] | None) -> list[ArrowArray]:
        """Give every column as the file has it, for these rows or else for all."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Name a row as its owner sees it."""

    def with_stored_numbers(self, position: int, parsed: Floats) -> Floats:
        """Complete the numbers parsed from a column's text with those that were not text."""
        return parsed

    def lines(self, separator: str) -> Lines | None:
        """Give the rows' own text, if it can be copied as it is."""
        return None

    def doubtful_comments(self) -> NDArray[np.intp]:
        """Give the rows that a # sets apart. They are in doubt if they hold a number."""
        return np.empty(0, np.intp)

    def comment_error(self, row: int) -> ValueError:
        raise NotImplementedError

    def ragged_error(self, row: int) -> ValueError:
        raise NotImplementedError

    def name_cell(self, row: int, header: Header, position: int) -> str:
        name = header.names[position].strip()
        return Message("{place}, column {name!r}", place=self.place(row), name=name)

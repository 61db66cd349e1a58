"""What the reader of each format provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from linloss._sources.files.names import Wanted
from linloss._sources.files.options import Scan
from linloss._sources.files.paths import File
from linloss._sources.table import Piece

# pyarrow has no type annotations.
ArrowArray: TypeAlias = Any
ArrowTable: TypeAlias = Any


class Dialect(NamedTuple):
    """How a text file writes its rows."""

    separator: str
    decimal: str
    byte_order_mark: bool  # Excel reads UTF-8 only after one.


class Lines(NamedTuple):
    """Rows of a text file, as they are written."""

    text: ArrowArray  # Each row but the first starts with the line end that comes before it.
    others: list[ArrowArray]  # The cells of the columns that were not read as numbers.


class Part(NamedTuple):
    """A piece of one file, with what is needed to copy its rows to another."""

    piece: Piece
    progress: float  # The share of the file that has been read.
    header: Sequence[str]  # The names of all the columns.
    positions: Sequence[int]  # Where the wanted columns of numbers are among them.
    cells: Callable[[], Iterable[ArrowArray]]  # Gives all the columns, empty rows included.
    # Gives the rows' own text, if it can be copied to a file with this separator.
    lines: Callable[[str], Lines | None] | None = None
    # The unit that each column of numbers is written with, "" for none, and where it is seen.
    units: Sequence[dict[str, int]] = ()
    file: int = 0  # The position of its file among those of the table.


class Reader(ABC):
    """One file, which can be read any number of times."""

    options_taken: Sequence[str] = ("missing_values",)
    reads_text = False  # Such a reader applies `missing_values` to its numbers itself.

    def __init__(self, file: File, options: Scan) -> None:
        self.path, self.name, self.options = file.path, file.name, options

    @abstractmethod
    def column_names(self) -> list[str]:
        """List the columns, for a caller who has named none."""

    @abstractmethod
    def loads(self, wanted: Wanted, whole: bool) -> Iterator[Callable[[], Iterator[Part]]]:
        """Yield functions that give the parts in order. Each may be called ahead, on a thread.

        The parts' `cells` will be asked for only if `whole` is true.
        """

    def dialect(self, wanted: Wanted) -> Dialect | None:
        """Give the conventions of a text file, and None for other formats."""
        return None

"""What the command line needs from a file, beyond a table."""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from linloss._sources.table import Piece, Table

# pyarrow has no type annotations.
ArrowArray: TypeAlias = Any
ArrowTable: TypeAlias = Any

# With the byte after the magic number, since a text file may start with a column named PAR1.
PARQUET_START = b"PAR1\x15"


class Dialect(NamedTuple):
    """How a text file writes its rows."""

    separator: str
    decimal: str
    # Excel reads UTF-8 only after a byte-order mark.
    byte_order_mark: bool


class FileTable(Table, Protocol):
    """A table that can also be copied to another file."""

    # The share of the file that the current pass has read, from 0 to 1.
    progress: float

    def read(self, names: Sequence[Any]) -> Generator[Piece, None, None]:
        """Yield every row of these columns. Closing the generator closes the file."""

    def read_whole(self, names: Sequence[Any]) -> Generator[tuple[Piece, ArrowTable], None, None]:
        """Yield what `read` does, each piece beside all the columns of its rows."""

    def dialect(self, names: Sequence[Any]) -> Dialect | None:
        """Give the conventions of a text file, and None for other formats."""

"""What every source of named columns provides."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from linloss._base.errors import Message, value_error

# A 1-D NumPy array of real numbers, masked or not, or any column of Arrow integers, floats or
# booleans that has `__arrow_c_stream__`. The core reads both in place, chunks and nulls included.
Column: TypeAlias = Any

# Names a row for an error, as in "line 23 of sales.csv", from its position in a piece or a batch.
Place: TypeAlias = Callable[[int], str]

_NAMES_SHOWN = 40


class FromZero(str):
    """A place whose rows are counted from 0, unlike the lines of a file and printed examples."""

    __slots__ = ()


class Piece(NamedTuple):
    """Consecutive rows of the wanted columns."""

    columns: list[Column]
    n_rows: int
    place: Place | None = None  # Without it, the rows are numbered.
    # For each empty row of a file, how many of the piece's rows come before it. Such a row is no
    # part of any average, but keeps its place in a result per row.
    empty_rows: Sequence[int] = ()
    keys: Sequence[Any] = ()  # The wanted columns of keys, each as `open_keys` gives it.


class Table(Protocol):
    """Named columns that can be read any number of times."""

    def column_names(self) -> Sequence[Hashable]:
        """List the columns, for a caller who has named none."""

    def read(self, names: Sequence[Any], keys: Sequence[Any] = ()) -> Iterator[Piece]:
        """Yield every row of these columns of numbers and of keys, in order and in bounded memory.

        No column is named twice, and either list may be empty.
        """


def list_names(names: Sequence[Hashable], most: int = _NAMES_SHOWN) -> str:
    """Quote names for a message, cutting a long list short."""
    shown = ", ".join(repr(name) for name in names[:most])
    hidden = len(names) - most
    return Message("{names} and {n} more", names=shown, n=hidden) if hidden > 0 else shown


def name_value(row: str, column: Hashable | None) -> str:
    """Name a value from its row's place and its column, and say so if the count starts at 0."""
    place = row if column is None else Message("{place}, column {name!r}", place=row, name=column)
    return Message("{place} (counting from 0)", place=place) if isinstance(row, FromZero) else place


def unknown_column(name: Hashable, existing: Sequence[Hashable], where: str) -> ValueError:
    """Build the error for a column that is not there."""
    return value_error(
        "{place} has no column {name!r}; its columns are {existing}",
        place=where,
        name=name,
        existing=list_names(existing),
    )

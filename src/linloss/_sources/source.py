"""A source yields X, and the columns that have a role beside it, as batches for the core."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import Message, value_error
from linloss._base.types import Floats
from linloss._core import Batch
from linloss._sources.coder import Coder
from linloss._sources.keys import Codes, Key
from linloss._sources.table import FromZero, Place
from linloss._sources.values import Values

Role: TypeAlias = str | Key  # It is "y", "sample_weight", or that of a column of keys.
Coders: TypeAlias = Mapping[Key, Coder]
Merging = TypeVar("Merging")  # What is kept of some rows, to which that of others can be added.


class Rows(NamedTuple):
    """A float64 copy of some rows. Each column beside X has a role, and is None if not given."""

    X: Floats
    y: Floats | None = None
    sample_weight: Floats | None = None

    @classmethod
    def joined(cls, pieces: Sequence["Rows"]) -> "Rows":
        if len(pieces) == 1:
            return pieces[0]
        X, *others = zip(*pieces, strict=True)
        beside = (None if parts[0] is None else np.concatenate(parts) for parts in others)
        return cls(np.concatenate(X), *beside)

    def take(self, index: Any) -> "Rows":
        beside = (None if column is None else column[index] for column in self[1:])
        return Rows(self.X[index], *beside)

    def are_complete(self) -> NDArray[np.bool_]:
        given = np.column_stack([column for column in self if column is not None])
        return np.asarray(~np.isnan(given).any(axis=1))

    def are_used(self) -> NDArray[np.bool_]:
        """Tell which rows have all their values, and some weight."""
        return self.are_complete() & (self.sample_weight is None or self.sample_weight > 0)


class Placed(NamedTuple):
    batch: Batch
    place: Place
    codes: Mapping[Key, Codes]


class Source(ABC):
    """Rows to read."""

    n_rows: int | None = None  # None where only reading tells.
    once = False  # Whether it can be read only once.
    first_row = 0  # Where a part starts among all the rows, once `count_rows` has been called.
    # For each empty row that the last pass has met, how many rows come before it.
    empty_rows: Sequence[int] = ()

    @abstractmethod
    def batches(self, coders: Coders) -> Iterator[Placed]:
        """Yield every row, in order, with the codes of the keys that have a coder."""

    def count_rows(self) -> None:  # noqa: B027
        """Find where each part starts, if the source has several and does not know."""

    def add_up(self, total: Callable[["Source"], Merging]) -> Merging:
        """Get the totals. A source in several parts applies `total` to each and adds them."""
        return total(self)

    def map(self, per_row: Callable[["Source"], Floats], shape: tuple[int, ...]) -> Any:
        """Get a result of this shape per row. A source in several parts leaves it lazy."""
        return per_row(self)

    def positions(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Number these rows as a result per row does, in which the empty rows have a place."""
        return rows + np.searchsorted(self.empty_rows, rows, "right") if self.empty_rows else rows

    def with_empty_rows(self, per_row: Floats) -> Floats:
        return np.insert(per_row, self.empty_rows, np.nan, axis=0) if self.empty_rows else per_row

    def in_memory(self) -> Sequence[Values]:
        """The inputs that an output could overwrite."""
        return ()


def wrong_length(label: Role, n_values: int, n_rows: int | str) -> ValueError:
    return value_error(
        "{label} must have one value per row of X ({n_rows}), got {n_values}",
        label=label,
        n_rows=n_rows,
        n_values=n_values,
    )


def numbered_from(first_row: int, place: Place | None = None) -> Place:
    if place:
        return lambda row: place(first_row + row)
    return lambda row: FromZero(Message("row {row}", row=first_row + row))

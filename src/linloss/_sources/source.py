"""A source yields X, and the columns that have a role beside it, as batches for the core."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import Message, value_error
from linloss._base.types import Floats, Names
from linloss._core import TILE_ROWS, Batch, Totals
from linloss._sources.table import FromZero, Place, Table
from linloss._sources.values import Values, array_values, in_slices


class Rows(NamedTuple):
    """A float64 copy of some rows. Each column beside X has a role, and is None if not given."""

    X: Floats
    y: Floats | None = None
    sample_weight: Floats | None = None

    @classmethod
    def joined(cls, pieces: Sequence["Rows"]) -> "Rows":
        if len(pieces) == 1:
            return pieces[0]
        by_role = zip(*pieces, strict=True)
        return cls(*[None if part[0] is None else np.concatenate(part) for part in by_role])  # type: ignore[arg-type]

    def take(self, index: Any) -> "Rows":
        return Rows(*[None if column is None else column[index] for column in self])  # type: ignore[arg-type]

    def are_complete(self) -> NDArray[np.bool_]:
        given = np.column_stack([column for column in self if column is not None])
        return np.asarray(~np.isnan(given).any(axis=1))

    def are_used(self) -> NDArray[np.bool_]:
        """Tell which rows have all their values, and some weight."""
        return self.are_complete() & (self.sample_weight is None or self.sample_weight > 0)


class Placed(NamedTuple):
    batch: Batch
    place: Place


class Source(ABC):
    """Rows to read."""

    n_rows: int | None = None  # None where only reading tells.
    once = False  # Whether it can be read only once.
    # For each empty row that the last pass has met, how many rows come before it.
    empty_rows: Sequence[int] = ()

    @abstractmethod
    def batches(self) -> Iterator[Placed]:
        """Yield every row, in order."""

    def fold(self, total: Callable[["Source"], Totals]) -> Totals:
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


def wrong_length(label: str, n_values: int, n_rows: int | str) -> ValueError:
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


class MemorySource(Source):
    """A matrix or a list of columns, with the other columns by role: "y" and "sample_weight"."""

    n_rows: int

    def __init__(self, n_rows: int, X: Values | list[Values], roles: dict[str, Values]) -> None:
        for role, values in roles.items():
            if values.shape[0] != n_rows:
                raise wrong_length(role, values.shape[0], n_rows)
        self.n_rows, self._X, self._roles = n_rows, X, roles

    def in_memory(self) -> Sequence[Values]:
        return [*self._roles.values(), *(self._X if isinstance(self._X, list) else [self._X])]

    def batches(self) -> Iterator[Placed]:
        for start, n_rows, columns in in_slices(self.in_memory(), self.n_rows):
            by_role, X = dict(zip(self._roles, columns, strict=False)), columns[len(self._roles) :]
            batch = Batch(n_rows, X if isinstance(self._X, list) else X[0], **by_role)
            yield Placed(batch, numbered_from(start))


class StreamedSource(Source):
    """A file or a query that is read piece by piece. A role holds values, or names a column."""

    def __init__(self, table: Table, features: Names, roles: dict[str, Any]) -> None:
        self._table, self._features = table, features
        self.once = getattr(table, "once", False)
        self._held = {role: given for role, given in roles.items() if isinstance(given, Values)}
        self._named = {role: given for role, given in roles.items() if role not in self._held}

    def in_memory(self) -> Sequence[Values]:
        return list(self._held.values())

    def batches(self) -> Iterator[Placed]:
        """Cut the rows only where a tile ends, so that the sums are those of an array."""
        tile: list[Placed] = []  # The parts of a tile that lies across several pieces.
        for first_row, n_rows, cut in self._pieces():
            start = min(-first_row % TILE_ROWS, n_rows)
            stop = max(start, n_rows - (first_row + n_rows) % TILE_ROWS)
            tile += cut(0, start)
            if tile and (first_row + start) % TILE_ROWS == 0:
                yield _joined(tile)
                tile = []
            yield from cut(start, stop)
            tile += cut(stop, n_rows)
        if tile:
            yield _joined(tile)

    def _pieces(self) -> Iterator[tuple[int, int, Callable[[int, int], Iterator[Placed]]]]:
        """Yield each piece's first row, its length, and a function that gives some of its rows."""
        names = list(dict.fromkeys([*self._features, *self._named.values()]))
        first_row = 0
        self.empty_rows = empty_rows = list[int]()
        for piece in self._table.read(names):
            if piece.empty_rows and self._held and not empty_rows:
                self._drop_held_values_of_empty_rows(names)
            empty_rows += [first_row + row for row in piece.empty_rows]
            end = first_row + piece.n_rows
            columns = dict(zip(names, map(Values, piece.columns), strict=True))
            roles = {role: columns[name] for role, name in self._named.items()}
            for role, values in self._held.items():
                if values.shape[0] < end:
                    raise wrong_length(role, values.shape[0], Message("{n} or more", n=end))
                roles[role] = values.rows(first_row, end)
            X, place = [columns[name] for name in self._features], piece.place
            yield (
                first_row,
                piece.n_rows,
                partial(_cut, X, roles, place or numbered_from(first_row)),
            )
            first_row = end
        for role, values in self._held.items():
            if values.shape[0] != first_row:
                raise wrong_length(role, values.shape[0], first_row)

    def _drop_held_values_of_empty_rows(self, names: list[Any]) -> None:
        """Let a column in memory have a value for each empty row, as pandas gives it, or none."""
        n_rows, positions = 0, list[int]()
        for piece in self._table.read(names):
            positions += [n_rows + row + i for i, row in enumerate(piece.empty_rows)]
            n_rows += piece.n_rows + len(piece.empty_rows)
        for role, values in self._held.items():
            if values.shape[0] == n_rows:
                kept = np.delete(np.arange(n_rows), positions)
                self._held[role] = array_values(np.asanyarray(values.readable())[kept], role)


def _cut(
    X: list[Values], roles: dict[str, Values], place: Place, start: int, stop: int
) -> Iterator[Placed]:
    if start < stop:
        X = [values.rows(start, stop) for values in X]
        roles = {role: values.rows(start, stop) for role, values in roles.items()}
        for batch, _ in MemorySource(stop - start, X, roles).batches():
            yield Placed(batch, numbered_from(start, place))
            start += batch.n_rows


def _joined(parts: list[Placed]) -> Placed:
    if len(parts) == 1:
        return parts[0]
    rows = Rows.joined([Rows(**batch.copy_rows(0, batch.n_rows)) for batch, _ in parts])

    def place(row: int) -> str:
        for batch, place_in_part in parts:
            if row < batch.n_rows:
                return place_in_part(row)
            row -= batch.n_rows
        raise IndexError(row)

    return Placed(Batch(len(rows.X), *rows), place)

"""A source yields X, and the columns that have a role beside it, as batches for the core."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import Message, value_error
from linloss._base.types import Floats, Names
from linloss._core import TILE_ROWS, Batch
from linloss._sources.coder import Coder
from linloss._sources.keys import Codes, Key, open_keys
from linloss._sources.table import FromZero, Piece, Place, Table
from linloss._sources.values import Values, array_values, in_slices

Role: TypeAlias = str | Key  # It is "y", "sample_weight", or that of a column of keys.
Coders: TypeAlias = Mapping[Key, Coder]
Merging = TypeVar("Merging")  # What is kept of some rows, to which that of others can be added.

_ROWS_PER_KEY = 8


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

    def fold(self, total: Callable[["Source"], Merging]) -> Merging:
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


class MemorySource(Source):
    """A matrix or a list of columns, with the other columns by role.

    A role in the list stands for a category of the model, which reaches the core as its codes.
    """

    n_rows: int

    def __init__(
        self, n_rows: int, X: Values | Sequence[Values | Key], roles: Mapping[Role, Values]
    ) -> None:
        for role, values in roles.items():
            if values.shape[0] != n_rows:
                raise wrong_length(role, values.shape[0], n_rows)
        self.n_rows, self._X, self._roles = n_rows, X, roles
        self._numbers = {role: values for role, values in roles.items() if isinstance(role, str)}

    def in_memory(self) -> Sequence[Values]:
        X = [self._X] if isinstance(self._X, Values) else self._X
        return [*self._numbers.values(), *(each for each in X if isinstance(each, Values))]

    def batches(self, coders: Coders) -> Iterator[Placed]:
        keys = {id(self._roles[role]): self._roles[role] for role in coders}  # Each is read once.

        def fewest_rows() -> int:
            """Text may be numbered anew in each slice, which pays only if its keys recur there."""
            return _ROWS_PER_KEY * max((len(coder.keys) for coder in coders.values()), default=0)

        slices = in_slices([*keys.values(), *self.in_memory()], self.n_rows, fewest_rows)
        for start, n_rows, columns in slices:
            remaining = iter(columns)
            numbered = dict(zip(keys, remaining, strict=False))
            by_role = dict(zip(self._numbers, remaining, strict=False))
            codes = {
                role: coder.encode(numbered[id(self._roles[role])])
                for role, coder in coders.items()
            }
            if isinstance(self._X, Values):
                X = next(remaining)
            else:
                X = [
                    _with_nan(codes[each], coders[each])
                    if isinstance(each, Key)
                    else next(remaining)
                    for each in self._X
                ]
            yield Placed(Batch(n_rows, X, **by_role), numbered_from(start), codes)


def _with_nan(codes: Codes, coder: Coder) -> NDArray[Any]:
    return np.where(codes < 0, np.nan, codes) if coder.has_gaps else codes


class StreamedSource(Source):
    """A file or a query that is read piece by piece. A role holds values, or names a column."""

    def __init__(self, table: Table, features: Names, roles: dict[Role, Any]) -> None:
        self._table, self._features = table, features
        self.once = getattr(table, "once", False)
        self._held = {role: given for role, given in roles.items() if isinstance(given, Values)}
        self._named = {role: given for role, given in roles.items() if role not in self._held}

    def in_memory(self) -> Sequence[Values]:
        return list(self._held.values())

    def batches(self, coders: Coders) -> Iterator[Placed]:
        """Cut the rows only where a tile ends, so that the sums are those of an array."""
        tile: list[Placed] = []  # The parts of a tile that lies across several pieces.
        for first_row, n_rows, cut in self._pieces(coders):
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

    def _pieces(
        self, coders: Coders
    ) -> Iterator[tuple[int, int, Callable[[int, int], Iterator[Placed]]]]:
        """Yield each piece's first row, its length, and a function that gives some of its rows."""
        features = [name for name in self._features if not isinstance(name, Key)]
        named = {role: name for role, name in self._named.items() if isinstance(role, str)}
        named_keys = {role: name for role, name in self._named.items() if isinstance(role, Key)}
        names = list(dict.fromkeys([*features, *named.values()]))
        # A column that is read as numbers gives those numbers as its keys.
        key_names = [name for name in dict.fromkeys(named_keys.values()) if name not in names]
        read = partial(self._table.read, names, key_names)
        first_row = 0
        self.empty_rows = empty_rows = list[int]()
        for piece in read():
            if piece.empty_rows and self._held and not empty_rows:
                self._drop_held_values_of_empty_rows(read())
            empty_rows += [first_row + row for row in piece.empty_rows]
            end = first_row + piece.n_rows
            columns = dict(zip(names, map(Values, piece.columns), strict=True))
            keys = dict(zip(key_names, piece.keys, strict=True))
            roles: dict[Role, Values] = {role: columns[name] for role, name in named.items()}
            for key, name in named_keys.items():
                roles[key] = keys[name] if name in keys else open_keys(columns[name].data, str(key))
            for role, values in self._held.items():
                if values.shape[0] < end:
                    raise wrong_length(role, values.shape[0], Message("{n} or more", n=end))
                roles[role] = values.rows(first_row, end)
            X = [name if isinstance(name, Key) else columns[name] for name in self._features]
            place = piece.place or numbered_from(first_row)
            yield first_row, piece.n_rows, partial(_cut, X, roles, coders, place)
            first_row = end
        for role, values in self._held.items():
            if values.shape[0] != first_row:
                raise wrong_length(role, values.shape[0], first_row)

    def _drop_held_values_of_empty_rows(self, pieces: Iterator[Piece]) -> None:
        """Let a column in memory have a value for each empty row, as pandas gives it, or none."""
        n_rows, positions = 0, list[int]()
        for piece in pieces:
            positions += [n_rows + row + i for i, row in enumerate(piece.empty_rows)]
            n_rows += piece.n_rows + len(piece.empty_rows)
        for role, values in self._held.items():
            if values.shape[0] == n_rows:
                kept = np.delete(np.arange(n_rows), positions)
                if isinstance(role, Key):
                    self._held[role] = open_keys(np.asanyarray(values.data)[kept], str(role))
                else:
                    self._held[role] = array_values(np.asanyarray(values.readable())[kept], role)


def _cut(
    X: list[Values | Key],
    roles: dict[Role, Values],
    coders: Coders,
    place: Place,
    start: int,
    stop: int,
) -> Iterator[Placed]:
    if start < stop:
        X = [each if isinstance(each, Key) else each.rows(start, stop) for each in X]
        slices = {id(values): values.rows(start, stop) for values in roles.values()}
        roles = {role: slices[id(values)] for role, values in roles.items()}
        for batch, _, codes in MemorySource(stop - start, X, roles).batches(coders):
            yield Placed(batch, numbered_from(start, place), codes)
            start += batch.n_rows


def _joined(parts: list[Placed]) -> Placed:
    if len(parts) == 1:
        return parts[0]
    rows = Rows.joined([Rows(**batch.copy_rows(0, batch.n_rows)) for batch, _, _ in parts])
    codes = {role: np.concatenate([part.codes[role] for part in parts]) for role in parts[0].codes}

    def place(row: int) -> str:
        for batch, place_in_part, _ in parts:
            if row < batch.n_rows:
                return place_in_part(row)
            row -= batch.n_rows
        raise IndexError(row)

    return Placed(Batch(len(rows.X), *rows), place, codes)

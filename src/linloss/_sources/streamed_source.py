"""The source for a table that is read piece by piece."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from linloss._base.errors import Message
from linloss._base.types import Names
from linloss._core import TILE_ROWS, Batch
from linloss._sources.keys import Key, open_keys
from linloss._sources.memory_source import MemorySource
from linloss._sources.source import Coders, Placed, Role, Rows, Source, numbered_from, wrong_length
from linloss._sources.table import Piece, Place, Table
from linloss._sources.values import Values, array_values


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

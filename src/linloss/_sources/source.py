"""A source lines X, y and the sample weights up, and yields them as batches for the core."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from linloss._core import Batch, Totals
from linloss._sources.table import Column, Table
from linloss._sources.values import Values, in_slices
from linloss._types import Floats

# Names a row for an error, from its position in a batch.
Place: TypeAlias = Callable[[int], str]


class Placed(NamedTuple):
    batch: Batch
    place: Place


class Source(ABC):
    """Rows that can be read any number of times."""

    n_rows: int | None = None  # None where only reading tells.

    @abstractmethod
    def batches(self) -> Iterator[Placed]:
        """Yield every row, in order."""

    def fold(self, total: Callable[["Source"], Totals]) -> Totals:
        """Get the totals. A source in several parts applies `total` to each and adds them."""
        return total(self)

    def map(self, per_row: Callable[["Source"], Floats], shape: tuple[int, ...]) -> Any:
        """Get a result of this shape per row. A source in several parts leaves it lazy."""
        return per_row(self)

    def in_memory(self) -> Sequence[Values]:
        """The inputs that an output could overwrite."""
        return ()


def wrong_length(label: str, n_values: int, n_rows: int | str) -> ValueError:
    return ValueError(f"{label} must have one value per row of X ({n_rows}), got {n_values}")


def numbered_from(first_row: int, place: Place | None = None) -> Place:
    if place:
        return lambda row: place(first_row + row)
    return lambda row: f"row {first_row + row}"


class MemorySource(Source):
    """A matrix or a list of columns, with y and the weights if given."""

    n_rows: int

    def __init__(
        self,
        n_rows: int,
        X: Values | list[Values],
        y: Values | None = None,
        sample_weight: Values | None = None,
    ) -> None:
        for label, values in (("y", y), ("sample_weight", sample_weight)):
            if values and values.shape[0] != n_rows:
                raise wrong_length(label, values.shape[0], n_rows)
        self.n_rows, self._X, self._y, self._sample_weight = n_rows, X, y, sample_weight

    def in_memory(self) -> Sequence[Values]:
        features = self._X if isinstance(self._X, list) else [self._X]
        return features + [values for values in (self._y, self._sample_weight) if values]

    def batches(self, first_row: int = 0, place: Place | None = None) -> Iterator[Placed]:
        for start, n_rows, columns in in_slices(self.in_memory(), self.n_rows):
            sample_weight = columns.pop() if self._sample_weight else None
            y = columns.pop() if self._y else None
            X = columns if isinstance(self._X, list) else columns[0]
            yield Placed(
                Batch(n_rows, X, y, sample_weight), numbered_from(first_row + start, place)
            )


class Named(NamedTuple):
    """Stands for a column of the table."""

    name: Hashable


class StreamedSource(Source):
    """A table that is read piece by piece: a file or a query."""

    def __init__(
        self,
        table: Table,
        features: Sequence[Hashable],
        y: Named | Values | None = None,
        sample_weight: Named | Values | None = None,
    ) -> None:
        self._table, self._features = table, features
        self._others = {"y": y, "sample_weight": sample_weight}

    def in_memory(self) -> Sequence[Values]:
        return [values for values in self._others.values() if isinstance(values, Values)]

    def batches(self) -> Iterator[Placed]:
        others = [other.name for other in self._others.values() if isinstance(other, Named)]
        names = list(dict.fromkeys([*self._features, *others]))
        start = 0
        for piece in self._table.read(names):
            columns = dict(zip(names, piece.columns, strict=True))
            stop = start + piece.n_rows
            y, sample_weight = (self._rows(label, columns, start, stop) for label in self._others)
            X = [Values(columns[name]) for name in self._features]
            source = MemorySource(piece.n_rows, X, y, sample_weight)
            yield from source.batches(0 if piece.place else start, piece.place)
            start = stop
        for label, values in self._others.items():
            if isinstance(values, Values) and values.shape[0] != start:
                raise wrong_length(label, values.shape[0], start)

    def _rows(
        self, label: str, columns: dict[Hashable, Column], start: int, stop: int
    ) -> Values | None:
        given = self._others[label]
        if isinstance(given, Named):
            return Values(columns[given.name])
        if given and given.shape[0] < stop:
            raise wrong_length(label, given.shape[0], f"{stop} or more")
        return given and given.rows(start, stop)

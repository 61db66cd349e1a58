"""Tables whose columns are all at hand."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from linloss._base.errors import Deferred, Label, Message, value_error
from linloss._sources.keys import open_keys
from linloss._sources.table import Piece, unknown_column
from linloss._sources.values import Values, in_slices


class MemoryTable(ABC):
    """Named columns of a known length."""

    def __init__(self, names: Iterable[Hashable], n_rows: int, where: str) -> None:
        self._names = Counter(list(names))
        self.n_rows = n_rows
        self._where = where

    @abstractmethod
    def _values(self, name: Any, label: Label) -> Values: ...

    @abstractmethod
    def _stored(self, name: Any, label: Label) -> Any:
        """Give a column as its library holds it."""

    def column_names(self) -> Sequence[Hashable]:
        return list(self._names.elements())

    def column(self, name: Hashable) -> Values:
        return self._values(name, self._label_of(name))

    def keys(self, name: Hashable) -> Values:
        label = self._label_of(name)
        return open_keys(self._stored(name, label), label)

    def _label_of(self, name: Hashable) -> Label:
        """Check that the table has one column of this name, and say what messages call it."""
        if name not in self._names:
            raise unknown_column(name, self.column_names(), self._where)
        if self._names[name] > 1:
            raise value_error(
                "{place} has several columns named {name!r}: rename them",
                place=self._where,
                name=name,
            )
        return Deferred(_column_label, name, self._where)

    def read(self, names: Sequence[Any], keys: Sequence[Any] = ()) -> Iterator[Piece]:
        opened = [self.keys(name) for name in keys]
        for start, n_rows, columns in in_slices([self.column(name) for name in names], self.n_rows):
            yield Piece(columns, n_rows, keys=[each.rows(start, start + n_rows) for each in opened])


class DictTable(MemoryTable):
    """A mapping from names to columns, each opened by `open_column` when it is wanted."""

    def __init__(
        self, columns: Mapping[Hashable, Any], open_column: Callable[[Any, Label], Values]
    ) -> None:
        self._columns, self._open_column = columns, open_column
        first = next((column for column in columns.values() if not isinstance(column, str)), ())
        super().__init__(list(columns), len(first) if hasattr(first, "__len__") else 1, "X")

    def _values(self, name: Any, label: Label) -> Values:
        column = self._columns[name]
        values = self._open_column(column if hasattr(column, "__len__") else [column], label)
        self._check_length(values.shape[0], label)
        return values

    def _stored(self, name: Any, label: Label) -> Any:
        column = self._columns[name]
        if isinstance(column, str) or not hasattr(column, "__len__"):
            column = [column]
        self._check_length(len(column), label)
        return column

    def _check_length(self, n: int, label: Label) -> None:
        if n != self.n_rows:
            raise value_error(
                "{label} must be as long as the first ({n_rows}), got {n}",
                label=label,
                n_rows=self.n_rows,
                n=n,
            )


def _column_label(name: Hashable, where: str) -> str:
    return Message("column {name!r} of {place}", name=name, place=where)

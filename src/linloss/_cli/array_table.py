"""A `.npy` array with the named columns that the command line needs."""

from collections.abc import Generator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linloss._sources.files.base import ArrowTable
from linloss._sources.files.header import match_columns
from linloss._sources.table import Piece

_PIECE_CELLS = 2**20


class ArrayTable:
    """The fields of a structured array, or the columns of a plain one named 0, 1, 2..."""

    def __init__(self, array: NDArray[Any], where: str) -> None:
        if array.dtype.names and array.ndim == 1:
            self._columns = {name: array[name] for name in array.dtype.names}
        elif not array.dtype.names and array.ndim in (1, 2):
            self._columns = {str(i): column for i, column in enumerate(np.atleast_2d(array.T))}
        else:
            raise ValueError(f"{where} has shape {array.shape}, where rows and columns are needed")
        self.progress = 0.0
        self._n_rows = len(array)
        self._where = where

    def column_names(self) -> list[str]:
        """List the columns."""
        return list(self._columns)

    def read(self, names: Sequence[Any]) -> Generator[Piece, None, None]:
        """Yield views of these columns."""
        header = self.column_names()
        wanted = [self._columns[header[i]] for i in match_columns(header, names, self._where)]
        for name, column in zip(names, wanted, strict=True):
            if column.dtype.kind not in "biuf" or column.ndim > 1:
                raise TypeError(f"column {name!r} of {self._where} is not one real number a row")
        step = max(_PIECE_CELLS // len(header), 1)
        for start in range(0, self._n_rows, step):
            columns = [column[start : start + step] for column in wanted]

            def place(row: int, start: int = start) -> str:
                return f"row {start + row} of {self._where}"

            self.progress = start / self._n_rows
            yield Piece(columns, len(columns[0]), place)

    def read_whole(self, names: Sequence[Any]) -> Generator[tuple[Piece, ArrowTable], None, None]:
        """Yield what `read` does, each piece beside all the columns of its rows."""
        import pyarrow as pa

        start = 0
        for piece in self.read(names):
            rows = slice(start, start := start + piece.n_rows)
            native = {
                name: column[rows].astype(column.dtype.newbyteorder("="))
                for name, column in self._columns.items()
            }
            yield piece, pa.table(native)

    def dialect(self, names: Sequence[Any]) -> None:
        """An array has no separator."""

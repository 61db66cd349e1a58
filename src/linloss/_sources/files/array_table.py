"""A `.npy` file, mapped into memory."""

from collections.abc import Generator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linloss._sources.files.base import ArrowTable
from linloss._sources.files.header import match_columns
from linloss._sources.table import Piece

_PIECE_CELLS = 2**20


class ArrayTable:
    """The fields of a structured array, or the columns of a plain one named 0, 1, 2..."""

    def __init__(self, path: Path) -> None:
        try:
            self.array: NDArray[Any] = np.load(path, mmap_mode="r", allow_pickle=False)
        except (ValueError, EOFError) as error:
            raise ValueError(f"{path.name} is not a whole array of numbers: {error}") from error
        self.progress = 0.0
        self._where = path.name

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        array = self.array
        if array.dtype.names and array.ndim == 1:
            return {name: array[name] for name in array.dtype.names}
        if not array.dtype.names and array.ndim in (1, 2):
            return {str(i): column for i, column in enumerate(np.atleast_2d(array.T))}
        raise ValueError(
            f"{self._where} has shape {array.shape}, where rows and columns are needed"
        )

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
        for start in range(0, len(self.array), step):
            columns = [column[start : start + step] for column in wanted]

            def place(row: int, start: int = start) -> str:
                return f"row {start + row} of {self._where}"

            self.progress = start / len(self.array)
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

"""A `.npy` file, mapped into memory."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import type_error, value_error
from linloss._sources.files.base import ArrowArray, Part, Reader
from linloss._sources.files.names import Wanted
from linloss._sources.numbered import numbered_array
from linloss._sources.table import Piece
from linloss._sources.values import Values

_PIECE_CELLS = 2**20


class NpyReader(Reader):
    """The fields of a structured array, or the columns of a plain one, named 0, 1, 2 and so on."""

    def array(self) -> NDArray[Any]:
        try:
            array: NDArray[Any] = np.load(self.path, mmap_mode="r", allow_pickle=False)
        except (ValueError, EOFError) as error:
            raise value_error(
                "{place} is not a whole array of numbers: {error}",
                place=self.name,
                error=str(error),
            ) from error
        return array

    def column_names(self) -> list[str]:
        return list(self._columns())

    def loads(self, wanted: Wanted, whole: bool) -> Iterator[Callable[[], Iterator[Part]]]:
        yield lambda: self._parts(wanted)

    def _parts(self, wanted: Wanted) -> Iterator[Part]:
        by_name = self._columns()
        header, columns = list(by_name), list(by_name.values())
        positions, key_positions = wanted.positions(header, self.name)
        for name, position in zip(wanted.numbers, positions, strict=True):
            if columns[position].dtype.kind not in "biuf" or columns[position].ndim > 1:
                raise type_error(
                    "column {name!r} of {place} is not one real number a row",
                    name=name,
                    place=self.name,
                )
        for name, position in zip(wanted.keys, key_positions, strict=True):
            if columns[position].dtype.kind == "V" or columns[position].ndim > 1:
                raise type_error(
                    "column {name!r} of {place} is not one key a row", name=name, place=self.name
                )
        n_rows, step = len(columns[0]), max(_PIECE_CELLS // len(header), 1)
        for start in range(0, n_rows, step):
            rows = slice(start, start + step)
            keys = [Values(columns[i][rows], numbered_array) for i in key_positions]
            numbers = [columns[i][rows] for i in positions]
            piece = Piece(numbers, min(step, n_rows - start), keys=keys)
            yield Part(piece, start / n_rows, header, positions, partial(_as_arrow, columns, rows))

    def _columns(self) -> dict[str, NDArray[Any]]:
        array = self.array()
        if array.dtype.names and array.ndim == 1:
            return {name: array[name] for name in array.dtype.names}
        if not array.dtype.names and array.ndim in (1, 2):
            return {str(i): column for i, column in enumerate(np.atleast_2d(array.T))}
        raise value_error(
            "{place} has shape {shape}, where rows and columns are needed",
            place=self.name,
            shape=array.shape,
        )


def _as_arrow(columns: list[NDArray[Any]], rows: slice) -> list[ArrowArray]:
    import pyarrow as pa

    return [pa.array(each[rows].astype(each.dtype.newbyteorder("="))) for each in columns]

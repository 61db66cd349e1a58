"""One table from one file or several."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from linloss._base.errors import Message, translating_os_errors, value_error
from linloss._sources.files.base import Dialect, Part
from linloss._sources.files.folder_columns import split_wanted, with_folder_columns
from linloss._sources.files.formats import open_readers
from linloss._sources.files.missing_codes import keys_without_codes, numbers_without_codes
from linloss._sources.files.names import Wanted
from linloss._sources.files.npy import NpyReader
from linloss._sources.files.options import Scan, scan
from linloss._sources.files.paths import find_files
from linloss._sources.files.prefetch import map_ahead
from linloss._sources.table import FromZero, Piece, Place, name_value

_MOST_THREADS = 3


class Files:
    """The rows of some files, one after another, with their columns matched by name."""

    def __init__(self, source: Any, shown_as: Mapping[Path, str] | None = None) -> None:
        """`shown_as` gives what messages call a file whose own name would tell the user nothing."""
        self._options = source if isinstance(source, Scan) else scan(source)
        with translating_os_errors():
            files = find_files(self._options.path)
            if shown_as:
                files = [file._replace(name=shown_as.get(file.path, file.name)) for file in files]
            self._readers = open_readers(files, self._options)
        self.paths = [file.path for file, _ in self._readers]
        self.file_names = [file.name for file, _ in self._readers]
        # This is told the share of the table that a pass has read, from 0 to 1.
        self.on_progress: Callable[[float], None] = lambda share: None

    def plain_array(self) -> NDArray[Any] | None:
        """Give the array that a lone `.npy` file holds, if it has no names of its own."""
        (_, open_reader), *others = self._readers
        if (
            others
            or self._options.missing_values
            or not isinstance(reader := open_reader(), NpyReader)
        ):
            return None
        array = reader.array()
        return None if array.dtype.names else array

    def column_names(self) -> list[str]:
        """List the columns of the first file."""
        file, reader = self._readers[0]
        names = reader().column_names()
        return names + [name for name in file.own_columns if name not in names]

    def read(self, names: Sequence[Any], keys: Sequence[Any] = ()) -> Generator[Piece, None, None]:
        with closing(self.parts(names, keys, whole=False)) as parts:
            yield from (part.piece for part in parts)

    def parts(
        self, names: Sequence[Any], keys: Sequence[Any] = (), *, whole: bool
    ) -> Generator[Part, None, None]:
        """Yield the rows of every file. With `whole`, the parts can give all their columns."""
        loads = (
            (index, load)
            for index in range(len(self._readers))
            for load in self._loads(index, Wanted(names, keys), whole)
        )
        units: list[dict[str, str]] = [{} for _ in names]
        first_rows = [0] * len(self._readers)
        with closing(map_ahead(_call, loads, most_threads=_MOST_THREADS)) as loaded:
            for index, parts in loaded:
                for part in parts:
                    name, piece = self._readers[index][0].name, part.piece
                    place = piece.place or partial(_row_of, name, first_rows[index])
                    first_rows[index] += piece.n_rows
                    _check_units(part, place, names, units)
                    yield part._replace(piece=piece._replace(place=place), file=index)
                    self.on_progress((index + part.progress) / len(self._readers))

    def first_parts(self, names: Sequence[Any], keys: Sequence[Any] = ()) -> Iterator[Part]:
        """Yield the first rows of each file, which show what columns it has."""
        for index in range(len(self._readers)):
            loads = self._loads(index, Wanted(names, keys), True)
            parts = (part for load in loads for part in load())
            with closing(parts):
                yield from islice((part for part in parts if part.piece.n_rows), 1)

    def dialects(self, names: Sequence[Any], keys: Sequence[Any] = ()) -> Iterator[Dialect | None]:
        """Yield the conventions of each file, or None if it is not text."""
        for file, open_reader in self._readers:
            reader = open_reader()
            yield reader.dialect(split_wanted(Wanted(names, keys), file, reader)[0])

    def _loads(
        self, index: int, wanted: Wanted, whole: bool
    ) -> Iterator[Callable[[], Iterator[Part]]]:
        file, open_reader = self._readers[index]
        reader = open_reader()
        stored, in_path = split_wanted(wanted, file, reader)
        numbers = [] if reader.reads_text else self._options.missing_numbers()

        def completed(load: Callable[[], Iterator[Part]]) -> Iterator[Part]:
            parts = load()
            if numbers:
                parts = (numbers_without_codes(part, numbers) for part in parts)
            if in_path or (whole and file.own_columns):
                parts = (with_folder_columns(part, wanted, in_path, file) for part in parts)
            if wanted.keys and (codes := self._options.missing_values):
                parts = (keys_without_codes(part, codes) for part in parts)
            return parts

        return (partial(completed, load) for load in reader.loads(stored, whole))


def _call(item: tuple[int, Callable[[], Iterator[Part]]]) -> tuple[int, Iterator[Part]]:
    index, load = item
    return index, load()


def _row_of(name: str, first_row: int, row: int) -> str:
    return FromZero(Message("row {row} of {place}", row=first_row + row, place=name))


def _check_units(
    part: Part, place: Place, names: Sequence[Any], seen: list[dict[str, str]]
) -> None:
    """Refuse a column whose numbers do not all have the same unit, in all the files."""
    for name, first, units in zip(names, seen, part.units or [{"": 0}] * len(names), strict=True):
        for unit, row in units.items():
            first.setdefault("unit", unit)
            if unit != first["unit"]:
                raise value_error(
                    "{place}: the unit is {unit!r}, where the rows before have "
                    "{first!r}: give the whole column in one unit",
                    place=name_value(place(row), name),
                    unit=unit,
                    first=first["unit"],
                )

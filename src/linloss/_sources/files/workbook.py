"""Excel and OpenDocument workbooks, through calamine."""

import datetime
import zipfile
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine
from numpy.typing import NDArray

from linloss._base.errors import Message, ReadingOption, value_error
from linloss._base.types import Floats
from linloss._sources.files import formulas
from linloss._sources.files import header as headers
from linloss._sources.files.base import ArrowArray
from linloss._sources.files.columnar import MIXED
from linloss._sources.files.header import Header
from linloss._sources.files.names import Wanted
from linloss._sources.files.section import Kind, Section
from linloss._sources.files.spreadsheet import SpreadsheetReader
from linloss._sources.numbered import numbered_array
from linloss._sources.table import list_names
from linloss._sources.values import Values

# calamine holds a whole sheet in memory.
_LARGEST_UNZIPPED_BYTES = 2**30
_ALL_COLUMNS = range(2**14)
_NUMBER_TYPES = {float, int}
_KEPT_TYPES = ({bool}, {datetime.date}, {datetime.datetime}, {datetime.time})


@dataclass(frozen=True)
class _SheetHeader(Header):
    section: "_SheetSection"
    check_formulas: Callable[[Collection[int]], None]


class WorkbookReader(SpreadsheetReader[_SheetHeader]):
    """The sheet of a workbook that has the wanted columns."""

    options_taken = ("sheet", "decimal", "totals_row", "header", "missing_values")
    # The last one found is kept, so that a second pass does not load the sheet again.
    _found: tuple[Wanted, _SheetHeader] | None = None

    def column_names(self) -> list[str]:
        """List the columns of the first sheet that is not empty."""
        each = (
            headers.names_of_columns(_top_rows(sheet), self.options.header)
            for sheet in self._sheets()
        )
        return next(filter(None, each), [])

    def find_header(self, wanted: Wanted) -> _SheetHeader:
        """Find the one sheet with a row that holds these names."""
        if self._found is None or self._found[0] != wanted:
            self._found = wanted, self._header_in(*self._find_sheet(wanted), wanted)
        return self._found[1]

    def sections(self, header: _SheetHeader, whole: bool = False) -> Generator[Section, None, None]:
        if whole:
            header.check_formulas(_ALL_COLUMNS)
        yield header.section  # The sheet is in memory already.

    def _find_sheet(self, wanted: Wanted) -> tuple[Any, int, list[str] | None]:
        """Give the sheet, the index of its first row below any header, and that header."""
        found: list[tuple[Any, int, list[str] | None]] = []
        guesses, choice, names = [], self.options.header, wanted.names
        for sheet in self._sheets():
            rows, place = _top_rows(sheet), self._name_of(sheet.name)
            if (first := headers.first_row_of_data(rows, wanted, choice, place)) is not None:
                found.append((sheet, first, None))
            elif choice is not False and (indexes := headers.rows_with_names(rows, names, choice)):
                found.append((sheet, indexes[0] + 1, rows[indexes[0]]))
            else:
                guesses.append((headers.likeliest_names(rows, names, choice), place))
        if not found:
            likely, place = max(
                guesses,
                key=lambda guess: (headers.count_names(guess[0], names), len(guess[0])),
                default=([], self.name),
            )
            raise headers.no_header(likely, names, place)
        if len(found) > 1:
            raise value_error(
                "{place} has these columns in several sheets, {sheets}: pass {option}",
                place=self.name,
                sheets=list_names([sheet.name for sheet, _, _ in found]),
                option=ReadingOption("sheet"),
            )
        return found[0]

    def _header_in(
        self, sheet: Any, first: int, written: list[str] | None, wanted: Wanted
    ) -> _SheetHeader:
        (top, left), cells = sheet.start, written or headers.numbered(sheet.width)
        rows = sheet.to_python(preserve_errors=True)[first:]
        section = _SheetSection(rows, top + first + 1, self._name_of(sheet.name))
        positions, key_positions = wanted.positions(cells, section.place(-1))
        # A formula that was never calculated shows as an empty cell or as 0.
        doubtful = [
            left + i
            for i in positions + key_positions
            if not all(row[i] for row in rows) or not rows
        ]
        check = partial(self._check_formulas, sheet.name, top + first + 1)
        if doubtful:
            check(doubtful)
        return _SheetHeader(cells, positions, key_positions, written is not None, section, check)

    def _check_formulas(self, sheet: str, first_row: int, columns: Collection[int]) -> None:
        if address := formulas.first_uncalculated(self.path, sheet, columns, first_row):
            raise value_error(
                "cell {address} of {place} holds a formula that was never calculated: open the "
                "workbook in a spreadsheet program, recalculate it and save it",
                address=address,
                place=self._name_of(sheet),
            )

    def _name_of(self, sheet: str) -> str:
        return Message("sheet {sheet!r} of {file}", sheet=sheet, file=self.name)

    def _sheets(self) -> Iterator[Any]:
        """Load the sheet that was asked for, or else each visible one."""
        with self._open() as book:
            chosen = self.options.sheet
            if chosen is not None and chosen not in book.sheet_names:
                raise value_error(
                    "{place} has no sheet {sheet!r}; its sheets are {sheets}",
                    place=self.name,
                    sheet=chosen,
                    sheets=list_names(book.sheet_names),
                )
            for about in book.sheets_metadata:
                shown = (
                    about.visible == calamine.SheetVisibleEnum.Visible
                    and about.typ == calamine.SheetTypeEnum.WorkSheet
                )
                if about.name == chosen or (chosen is None and shown):
                    yield book.get_sheet_by_name(about.name, load_merged_cells=False)

    @contextmanager
    def _open(self) -> Iterator[calamine.CalamineWorkbook]:
        try:
            if zipfile.is_zipfile(self.path):
                with zipfile.ZipFile(self.path) as archive:
                    if sum(part.file_size for part in archive.infolist()) > _LARGEST_UNZIPPED_BYTES:
                        raise value_error(
                            "{place} unzips to over {size} GB, which is the limit for a workbook: "
                            "save the sheet as CSV",
                            place=self.name,
                            size=_LARGEST_UNZIPPED_BYTES >> 30,
                        )
            # Given a path, calamine would go by its extension.
            with self.path.open("rb") as file, calamine.load_workbook(file) as book:
                yield book
        except (calamine.CalamineError, zipfile.BadZipFile) as error:
            raise value_error(
                "{place} is not a workbook, or is cut short, damaged or locked by a password: "
                "{error}",
                place=self.name,
                error=str(error),
            ) from error


class _SheetSection(Section):
    """The rows of a sheet, as the Python objects that calamine gives."""

    def __init__(self, rows: list[list[Any]], first_number: int, sheet: str) -> None:
        self._rows, self._first_number, self._sheet = rows, first_number, sheet
        self._texts: dict[int, ArrowArray] = {}

    def plain_numbers(
        self, positions: Sequence[int], decimal: str | None, unmarked: Collection[int]
    ) -> list[Floats] | None:
        if all(_types(self._column(position)) <= _NUMBER_TYPES for position in positions):
            return list(map(self._stored, positions))
        return None

    def text(self, positions: Sequence[int]) -> list[ArrowArray]:
        for position in set(positions) - self._texts.keys():
            cells = self._column(position)
            texts = [None if type(cell) in _NUMBER_TYPES else _text(cell).strip() for cell in cells]
            self._texts[position] = pa.array(texts, pa.string())
        return [self._texts[position] for position in positions]

    def keys(self, position: int) -> Values:
        """A formula's error, such as #N/A, is a missing key."""
        cells = self._column(position)
        keys = (None if isinstance(cell, calamine.CellError) else cell for cell in cells)
        return Values(np.fromiter(keys, object, len(cells)), numbered_array)

    def kinds(self, rows: NDArray[np.intp]) -> NDArray[np.uint8]:
        is_filled = (any(str(cell).strip() for cell in self._rows[row]) for row in rows)
        return np.array([Kind.MISSING if filled else Kind.EMPTY for filled in is_filled], np.uint8)

    def cells_of(self, row: int) -> list[str]:
        return list(map(_text, self._rows[row]))

    def with_stored_numbers(self, position: int, parsed: Floats) -> Floats:
        stored = self._stored(position)
        return np.where(np.isnan(stored), parsed, stored)

    def all_columns(self, rows: NDArray[np.intp] | None) -> list[ArrowArray]:
        chosen = self._rows if rows is None else [self._rows[row] for row in rows]
        return [_as_typed(column) for column in zip(*chosen, strict=True)]

    def place(self, row: int) -> str:
        return Message("row {row} of {place}", row=self._first_number + row, place=self._sheet)

    def _column(self, position: int) -> list[Any]:
        return [row[position] for row in self._rows]

    def _stored(self, position: int) -> Floats:
        cells = self._column(position)
        return np.array([cell if type(cell) in _NUMBER_TYPES else np.nan for cell in cells], float)


def _types(cells: Sequence[Any]) -> set[type]:
    return {type(cell) for cell in cells if cell != ""}


def _as_typed(cells: Sequence[Any]) -> ArrowArray:
    """Keep a column's type if it has only one. A workbook stores even whole numbers as floats."""
    types, values = _types(cells), [None if cell == "" else cell for cell in cells]
    if not types:
        return pa.nulls(len(cells))  # This goes with any type that another file gives the column.
    if types <= _NUMBER_TYPES:
        is_whole = all(cell % 1 == 0 and abs(cell) < 2**63 for cell in values if cell is not None)
        return pa.array(values, pa.float64()).cast(pa.int64() if is_whole else pa.float64())
    if types in _KEPT_TYPES:
        return pa.array(values)
    text = pa.array(list(map(_text, cells)))
    if float not in types:
        return text
    fractions = pa.array(
        [cell if type(cell) is float and cell % 1 else None for cell in cells], pa.float64()
    )
    return pa.UnionArray.from_sparse(
        fractions.is_valid().cast(pa.int8()), [text, fractions], [field.name for field in MIXED]
    )


def _top_rows(sheet: Any) -> list[list[str]]:
    rows = sheet.to_python(nrows=headers.TOP_ROWS, preserve_errors=True)
    return [list(map(_text, row)) for row in rows]


def _text(cell: object) -> str:
    if isinstance(cell, calamine.CellError):
        return cell.value
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e21:
        return f"{cell:.0f}"
    return str(cell)

"""Excel and OpenDocument workbooks, through calamine."""

import zipfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import python_calamine as calamine

from linloss._base.errors import ReadingOption, value_error
from linloss._sources.files import header
from linloss._sources.files.base import ArrowArray
from linloss._sources.files.options import Scan
from linloss._sources.files.section import Header, Section
from linloss._sources.files.spreadsheet import SpreadsheetTable
from linloss._sources.table import list_names

# calamine holds a whole sheet in memory.
_LARGEST_UNZIPPED_BYTES = 2**30
_NUMBER_TYPES = (float, int)


@dataclass(frozen=True)
class _Header(Header):
    section: "_SheetSection"


class WorkbookTable(SpreadsheetTable[_Header]):
    """The sheet of a workbook that has the wanted columns."""

    def __init__(self, path: Path, options: Scan) -> None:
        super().__init__(options)
        self._path = path
        # By wanted names, so that a second pass does not load the sheet again.
        self._layouts: dict[tuple[Any, ...], _Header] = {}

    def column_names(self) -> list[str]:
        """List the columns of the first sheet that is not empty."""
        headers = (header.likely_header(_top_rows(sheet)) for sheet in self._sheets())
        return header.checked_names(next(filter(None, headers), []), self._path.name)

    def layout(self, names: Sequence[Any]) -> _Header:
        """Find the one sheet with a row that holds these names."""
        if tuple(names) not in self._layouts:
            self._layouts[tuple(names)] = self._find_layout(names)
        return self._layouts[tuple(names)]

    def sections(self, layout: _Header) -> Generator[Section, None, None]:
        """Yield the sheet whole, since it is in memory already."""
        self.progress = 1.0
        yield layout.section

    def dialect(self, names: Sequence[Any]) -> None:
        """A workbook has no separator."""

    def _find_layout(self, names: Sequence[Any]) -> _Header:
        found, guesses = [], []
        for sheet in self._sheets():
            rows = _top_rows(sheet)
            where = f"sheet {sheet.name!r} of {self._path.name}"
            if (row := header.find_header(rows, names)) is not None:
                found.append((sheet, row, rows[row], where))
            else:
                guesses.append((header.likely_header(rows, names), where))
        if not found:
            likely, where = max(
                guesses,
                key=lambda guess: (header.count_names(guess[0], names), len(guess[0])),
                default=([], self._path.name),
            )
            raise header.no_header(likely, names, where)
        if len(found) > 1:
            raise value_error(
                "{place} has these columns in several sheets, {sheets}: pass {option}",
                place=self._path.name,
                sheets=list_names([each[0].name for each in found]),
                option=ReadingOption("sheet"),
            )
        sheet, row, cells, where = found[0]
        positions = header.match_columns(cells, names, f"row {sheet.start[0] + row + 1} of {where}")
        rows_below = sheet.to_python(preserve_errors=True)[row + 1 :]
        section = _SheetSection(rows_below, sheet.start[0] + row + 2, where)
        return _Header(cells, positions, section)

    def _sheets(self) -> Iterator[Any]:
        """Load the sheet that was asked for, or else each visible one."""
        with self._open() as book:
            chosen = self.options.sheet
            if chosen is not None and chosen not in book.sheet_names:
                raise ValueError(
                    f"{self._path.name} has no sheet {chosen!r}; its sheets are "
                    f"{list_names(book.sheet_names)}"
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
        name = self._path.name
        try:
            if zipfile.is_zipfile(self._path):
                with zipfile.ZipFile(self._path) as archive:
                    if sum(part.file_size for part in archive.infolist()) > _LARGEST_UNZIPPED_BYTES:
                        raise ValueError(
                            f"{name} unzips to over {_LARGEST_UNZIPPED_BYTES >> 30} GB, which is "
                            "the limit for a workbook: save the sheet as CSV"
                        )
            # Given a path, calamine would go by its extension.
            with self._path.open("rb") as file, calamine.load_workbook(file) as book:
                yield book
        except (calamine.CalamineError, zipfile.BadZipFile) as error:
            raise ValueError(
                f"{name} is not a workbook, or is cut short, damaged or locked by a password: "
                f"{error}"
            ) from error


class _SheetSection(Section):
    """The rows of a sheet, as the Python objects that calamine gives."""

    def __init__(self, rows: list[list[Any]], first_number: int, where: str) -> None:
        self._numbers = [number for number, row in enumerate(rows, first_number) if _filled(row)]
        self._rows = [rows[number - first_number] for number in self._numbers]
        self._where = where

    def plain_numbers(self, positions: Sequence[int], decimal: str | None) -> list[Any] | None:
        if all(map(self._is_numeric, positions)):
            return [self._stored(position) for position in positions]
        return None

    def text(self, positions: Sequence[int]) -> list[ArrowArray]:
        return [
            pa.array(
                [None if type(cell) in _NUMBER_TYPES else _text(cell).strip() for cell in cells],
                pa.string(),
            )
            for cells in map(self._cells, positions)
        ]

    def with_stored_numbers(self, position: int, parsed: ArrowArray) -> ArrowArray:
        return pc.coalesce(self._stored(position), parsed)

    def all_columns(self) -> list[ArrowArray]:
        return [
            self._stored(position)
            if self._is_numeric(position)
            else pa.array(list(map(_text, self._cells(position))), pa.string())
            for position in range(len(self._rows[0]))
        ]

    def place(self, row: int) -> str:
        return f"row {self._numbers[row]} of {self._where}"

    def _cells(self, position: int) -> list[Any]:
        return [row[position] for row in self._rows]

    def _is_numeric(self, position: int) -> bool:
        return all(type(cell) in _NUMBER_TYPES or cell == "" for cell in self._cells(position))

    def _stored(self, position: int) -> ArrowArray:
        cells = self._cells(position)
        return pa.array(
            [float(cell) if type(cell) in _NUMBER_TYPES else None for cell in cells], pa.float64()
        )


def _top_rows(sheet: Any) -> list[list[str]]:
    rows = sheet.to_python(nrows=header.HEADER_ROWS, preserve_errors=True)
    return [list(map(_text, row)) for row in rows]


def _filled(row: list[Any]) -> bool:
    return any(not isinstance(cell, str) or cell.strip() for cell in row)


def _text(cell: object) -> str:
    if isinstance(cell, calamine.CellError):
        return cell.value
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell)

"""From cells to numbers: what text files and workbooks share."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linloss._base.errors import Option, value_error
from linloss._sources.files import decimal_mark, numbers, totals_row
from linloss._sources.files.base import ArrowArray, ArrowTable
from linloss._sources.files.options import Scan
from linloss._sources.files.prefetch import map_ahead
from linloss._sources.files.section import Header, Section
from linloss._sources.table import Piece

_MOST_THREADS = 6


FoundHeader = TypeVar("FoundHeader", bound=Header)


class _Parsed(NamedTuple):
    section: Section
    columns: list[ArrowArray]
    # By position, the mask of the cells that are not numbers. One may be a totals row's label.
    unreadable: dict[int, ArrowArray]
    sums: list[float]


class SpreadsheetTable(ABC, Generic[FoundHeader]):
    """A table that a person may have laid out, in cells that may be text."""

    def __init__(self, options: Scan) -> None:
        self.options = options
        self.progress = 0.0

    @abstractmethod
    def layout(self, names: Sequence[Any]) -> FoundHeader:
        """Find the header that has these names."""

    @abstractmethod
    def sections(self, layout: FoundHeader) -> Generator[Section, None, None]:
        """Yield the rows below that header."""

    def usual_decimal(self, layout: FoundHeader) -> str | None:
        """Give the decimal mark that files of this form usually have."""
        return None

    def read(self, names: Sequence[Any]) -> Generator[Piece, None, None]:
        """Yield every row of these columns as numbers."""
        with closing(self._read(self.layout(names))) as pieces:
            for piece, _, _ in pieces:
                yield piece

    def read_whole(self, names: Sequence[Any]) -> Generator[tuple[Piece, ArrowTable], None, None]:
        """Yield what `read` does, each piece beside all the columns of its rows."""
        layout = self.layout(names)
        with closing(self._read(layout)) as pieces:
            for piece, section, excluded in pieces:
                columns = _without_row(section.all_columns(), excluded)
                yield piece, pa.Table.from_arrays(columns, list(layout.header))

    def _read(
        self, layout: FoundHeader
    ) -> Generator[tuple[Piece, Section, int | None], None, None]:
        # Each section waits for the next, because the last one may end in a totals row.
        last = None
        sums = [0.0] * len(layout.positions)
        n_rows = 0
        with closing(self._parse_sections(layout)) as sections:
            for parsed in sections:
                if not len(parsed.columns[0]):
                    continue
                if last is not None:
                    yield _piece(last, layout, None), last.section, None
                last = parsed
                sums = [a + b for a, b in zip(sums, parsed.sums, strict=True)]
                n_rows += len(parsed.columns[0])
        if last is not None:
            excluded = totals_row.row_to_exclude(
                totals_row.Ending(last.section, last.columns, sums, n_rows),
                layout,
                self.options.totals_row,
            )
            yield _piece(last, layout, excluded), last.section, excluded

    def _parse_sections(self, layout: FoundHeader) -> Generator[_Parsed, None, None]:
        decimal = self.options.decimal

        def attempt(section: Section) -> _Parsed | Section:
            return _parse(section, layout.positions, decimal) or section

        # The first section is read alone: it usually settles the decimal mark, or ends the file.
        with (
            closing(self.sections(layout)) as sections,
            closing(map_ahead(attempt, sections, most_threads=_MOST_THREADS)) as later,
        ):
            for result in chain(map(attempt, islice(sections, 1)), later):
                while isinstance(result, Section):
                    decimal = decimal or self.settle_decimal(layout) or "."
                    result = attempt(result)
                yield result

    def settle_decimal(self, layout: FoundHeader) -> str | None:
        """Read until a cell shows the decimal mark. None means that no wanted number has one."""
        with closing(self.sections(layout)) as sections:
            return decimal_mark.settle(sections, layout, self.usual_decimal(layout))


def _parse(section: Section, positions: list[int], decimal: str | None) -> _Parsed | None:
    """Read a section's numbers. None means that they depend on a decimal mark not yet known."""
    unreadable = {}
    columns = section.plain_numbers(positions, decimal)
    if columns is None:
        columns = []
        for position, text in zip(positions, section.text(positions), strict=True):
            if decimal is None and numbers.holds(text, ".,"):
                return None
            values, mask = numbers.parse_numbers(text, decimal or ".")
            columns.append(section.with_stored_numbers(position, values))
            if mask is not None:
                unreadable[position] = mask
    return _Parsed(section, columns, unreadable, [_sum(column) for column in columns])


def _sum(column: ArrowArray) -> float:
    """Add up the finite values."""
    with np.errstate(all="ignore"):
        total = (
            pc.sum(column, min_count=0).as_py()
            if column.null_count
            else np.from_dlpack(column).sum()
        )
    if not np.isfinite(total):
        total = pc.sum(column.filter(pc.is_finite(column)), min_count=0).as_py()
    return float(total)


def _without_row(columns: list[ArrowArray], row: int | None) -> list[ArrowArray]:
    if row is None:
        return columns
    return [pa.concat_arrays([column[:row], column[row + 1 :]]) for column in columns]


def _piece(parsed: _Parsed, layout: Header, excluded: int | None) -> Piece:
    """Finish a section, refusing the first cell that is not a number."""
    section = parsed.section
    faults = [
        (row, position)
        for position, mask in parsed.unreadable.items()
        for row in pc.indices_nonzero(mask)[:2].to_pylist()
        if row != excluded
    ]
    if faults:
        row, position = min(faults)
        raise _not_a_number(
            section.text([position])[0][row : row + 1],
            layout.name_cell(section, row, position),
        )

    def place(row: int) -> str:
        return section.place(row + (excluded is not None and row >= excluded))

    columns = _without_row(parsed.columns, excluded)
    return Piece([pa.chunked_array([column]) for column in columns], len(columns[0]), place)


def _not_a_number(cell: ArrowArray, where: str) -> ValueError:
    shown = repr(cell[0].as_py()[:60])
    if marks := list(numbers.decimal_evidence(cell)):
        return value_error(
            "{place}: {cell} is a number only if the decimal mark is {mark!r}, but the file "
            "is read with the other one, from its other cells or {option}: use one mark "
            "throughout",
            place=where,
            cell=shown,
            mark=marks[0],
            option=Option("decimal"),
        )
    return ValueError(
        f"{where}: {shown} is not a number: write it without a unit or a word, or empty the cell"
    )

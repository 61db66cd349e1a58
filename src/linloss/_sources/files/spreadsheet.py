"""From cells to numbers: what text files and workbooks share."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linloss._sources.files import numbers, totals
from linloss._sources.files.base import ArrowArray, ArrowTable
from linloss._sources.files.options import Scan
from linloss._sources.files.prefetch import map_ahead
from linloss._sources.table import Piece

_MOST_THREADS = 6


class Block(ABC):
    """Consecutive rows below the header. Rows with nothing in them are left out."""

    @abstractmethod
    def text(self, positions: Sequence[int]) -> list[ArrowArray]:
        """Give these columns as trimmed text, null where a cell is stored as a number."""

    @abstractmethod
    def plain_numbers(self, positions: Sequence[int], decimal: str | None) -> list[Any] | None:
        """Give these columns as numbers if that is quick. With no mark, only whole numbers are."""

    @abstractmethod
    def all_columns(self) -> list[ArrowArray]:
        """Give every column as the file has it."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Name a row as its owner sees it."""

    def with_stored_numbers(self, position: int, parsed: ArrowArray) -> ArrowArray:
        """Complete the numbers parsed from a column's text with those that were not text."""
        return parsed


@dataclass(frozen=True)
class Layout:
    """A header and the place of the wanted columns in it."""

    header: Sequence[str]
    positions: list[int]

    @property
    def others(self) -> list[int]:
        """The positions of the other columns."""
        return sorted(set(range(len(self.header))).difference(self.positions))


FoundLayout = TypeVar("FoundLayout", bound=Layout)


class _Parsed(NamedTuple):
    block: Block
    columns: list[ArrowArray]
    # By position, the mask of the cells that are not numbers. One may be a totals row's label.
    unreadable: dict[int, ArrowArray]
    sums: list[float]


class SpreadsheetTable(ABC, Generic[FoundLayout]):
    """A table that a person may have laid out, in cells that may be text."""

    def __init__(self, options: Scan) -> None:
        self.options = options
        self.progress = 0.0

    @abstractmethod
    def layout(self, names: Sequence[Any]) -> FoundLayout:
        """Find the header that has these names."""

    @abstractmethod
    def blocks(self, layout: FoundLayout) -> Generator[Block, None, None]:
        """Yield the rows below that header."""

    def excludes_decimal_comma(self, layout: FoundLayout) -> bool:
        """Tell whether the form of the file is a reason to read 1.234 as a little over 1."""
        return False

    def read(self, names: Sequence[Any]) -> Generator[Piece, None, None]:
        """Yield every row of these columns as numbers."""
        with closing(self._read(self.layout(names))) as pieces:
            for piece, _, _ in pieces:
                yield piece

    def read_whole(self, names: Sequence[Any]) -> Generator[tuple[Piece, ArrowTable], None, None]:
        """Yield what `read` does, each piece beside all the columns of its rows."""
        layout = self.layout(names)
        with closing(self._read(layout)) as pieces:
            for piece, block, excluded in pieces:
                columns = _without_row(block.all_columns(), excluded)
                yield piece, pa.Table.from_arrays(columns, list(layout.header))

    def _read(self, layout: FoundLayout) -> Generator[tuple[Piece, Block, int | None], None, None]:
        # Each block waits for the next, because the last one may end in a totals row.
        last = None
        sums = [0.0] * len(layout.positions)
        n_rows = 0
        with closing(self._parse_blocks(layout)) as blocks:
            for parsed in blocks:
                if not len(parsed.columns[0]):
                    continue
                if last is not None:
                    yield _piece(last, layout, None), last.block, None
                last = parsed
                sums = [a + b for a, b in zip(sums, parsed.sums, strict=True)]
                n_rows += len(parsed.columns[0])
        if last is not None:
            excluded = self._excluded_totals_row(last, layout, sums, n_rows)
            yield _piece(last, layout, excluded), last.block, excluded

    def _parse_blocks(self, layout: FoundLayout) -> Generator[_Parsed, None, None]:
        decimal = self.options.decimal

        def attempt(block: Block) -> _Parsed | Block:
            return _parse(block, layout.positions, decimal) or block

        # The first block is read alone: it usually settles the decimal mark, or ends the file.
        with (
            closing(self.blocks(layout)) as blocks,
            closing(map_ahead(attempt, blocks, most_threads=_MOST_THREADS)) as later,
        ):
            for result in chain(map(attempt, islice(blocks, 1)), later):
                while isinstance(result, Block):
                    decimal = decimal or self.settle_decimal(layout) or "."
                    result = attempt(result)
                yield result

    def settle_decimal(self, layout: FoundLayout) -> str | None:
        """Read until a cell shows the decimal mark. None means that no wanted number has one."""
        doubt = None
        with closing(self.blocks(layout)) as blocks:
            for block in blocks:
                columns = block.text(layout.positions)
                shown = [
                    (row, mark)
                    for text in columns
                    for mark, row in numbers.decimal_evidence(text).items()
                ]
                if shown:
                    return min(shown)[1]
                for position, text in zip(layout.positions, columns, strict=True):
                    if (row := numbers.first_ambiguous(text)) is not None:
                        cell = text[row].as_py()
                        marks = marks_of_number_columns(block.text(layout.others))
                        if "." in cell and self.excludes_decimal_comma(layout):
                            marks.add(".")
                        if len(marks) == 1:
                            return marks.pop()
                        doubt = doubt or _ambiguous(cell, _cell(block, row, layout, position))
                        break
        if doubt:
            raise doubt
        return None

    def _excluded_totals_row(
        self, last: _Parsed, layout: FoundLayout, sums: list[float], n_rows: int
    ) -> int | None:
        """Give the totals row to leave out of the last block, or refuse one not provided for."""
        choice = self.options.totals_row
        row = _last_row_with_numbers(last.columns)
        if choice == "keep" or row is None:
            return None
        values = [column[row].as_py() for column in last.columns]
        n_sums = totals.count_sums(values, sums)
        if not n_sums and choice is None:
            return None

        text = last.block.text(range(len(layout.header)))
        cells = [column[row].as_py() for column in text]
        says_total = totals.says_total(cells)
        adds_up = n_rows > 2 and 2 * n_sums >= len(values) - values.count(None)
        if choice == "exclude":
            return row if says_total or adds_up else None
        above = [text[i][row - 1].as_py() for i in layout.others] if row else None
        if says_total or (adds_up and totals.lacks_label([cells[i] for i in layout.others], above)):
            raise ValueError(
                f"{last.block.place(row)} is a totals row, the sum of the rows above it: pass "
                'totals_row="exclude" to linloss.scan to leave it out, or totals_row="keep"'
            )
        return None


def marks_of_number_columns(columns: Sequence[ArrowArray]) -> set[str]:
    """Give the decimal marks shown by the columns that hold nothing but numbers."""
    return {
        mark
        for text in columns
        for mark in numbers.decimal_evidence(text)
        if numbers.parse_numbers(text, mark)[1] is None
    }


def _parse(block: Block, positions: list[int], decimal: str | None) -> _Parsed | None:
    """Read a block's numbers. None means that they depend on a decimal mark not yet known."""
    unreadable = {}
    columns = block.plain_numbers(positions, decimal)
    if columns is None:
        columns = []
        for position, text in zip(positions, block.text(positions), strict=True):
            if decimal is None and numbers.holds(text, ".,"):
                return None
            values, mask = numbers.parse_numbers(text, decimal or ".")
            columns.append(block.with_stored_numbers(position, values))
            if mask is not None:
                unreadable[position] = mask
    return _Parsed(block, columns, unreadable, [_sum(column) for column in columns])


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


def _last_row_with_numbers(columns: Sequence[ArrowArray]) -> int | None:
    """Look past the notes that may follow a totals row."""
    if any(column[-1].is_valid for column in columns):
        return len(columns[0]) - 1
    filled = [pc.indices_nonzero(column.is_valid()) for column in columns]
    return max((int(rows[-1].as_py()) for rows in filled if len(rows)), default=None)


def _without_row(columns: list[ArrowArray], row: int | None) -> list[ArrowArray]:
    if row is None:
        return columns
    return [pa.concat_arrays([column[:row], column[row + 1 :]]) for column in columns]


def _piece(parsed: _Parsed, layout: Layout, excluded: int | None) -> Piece:
    """Finish a block, refusing the first cell that is not a number."""
    block = parsed.block
    faults = [
        (row, position)
        for position, mask in parsed.unreadable.items()
        for row in pc.indices_nonzero(mask)[:2].to_pylist()
        if row != excluded
    ]
    if faults:
        row, position = min(faults)
        raise _not_a_number(
            block.text([position])[0][row : row + 1],
            _cell(block, row, layout, position),
        )

    def place(row: int) -> str:
        return block.place(row + (excluded is not None and row >= excluded))

    columns = _without_row(parsed.columns, excluded)
    return Piece([pa.chunked_array([column]) for column in columns], len(columns[0]), place)


def _cell(block: Block, row: int, layout: Layout, position: int) -> str:
    return f"{block.place(row)}, column {layout.header[position].strip()!r}"


def _not_a_number(cell: ArrowArray, where: str) -> ValueError:
    shown = repr(cell[0].as_py()[:60])
    if marks := list(numbers.decimal_evidence(cell)):
        return ValueError(
            f"{where}: {shown} is a number only if the decimal mark is {marks[0]!r}, but the file "
            "is read with the other one, from its other cells or decimal=: use one mark throughout"
        )
    return ValueError(
        f"{where}: {shown} is not a number: write it without a unit or a word, or empty the cell"
    )


def _ambiguous(cell: str, where: str) -> ValueError:
    return ValueError(
        f"{where}: {cell!r} is ambiguous, as the mark may set off decimals or thousands: pass "
        'decimal="," or decimal="." to linloss.scan'
    )

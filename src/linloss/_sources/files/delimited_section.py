"""One section of a CSV or TSV file, split into cells by pyarrow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from linloss._sources.files import numbers, records
from linloss._sources.files.base import ArrowArray, ArrowTable
from linloss._sources.files.section import Section
from linloss._sources.files.text import TextFile

# Stands for the decimal mark while it is unknown, so that any number with a mark is turned down.
_NO_MARK = "\x1f"


@dataclass
class SectionFormat:
    """What the sections of one pass share."""

    file: TextFile
    separator: str
    width: int
    # Falls with each section that is not plain numbers, until trying is no longer worth the time.
    credit: int = 8


class DelimitedSection(Section):
    """Whole rows, as bytes."""

    def __init__(self, data: bytearray, form: SectionFormat, first_line: Callable[[], int]) -> None:
        self._data = data
        self._form = form
        self._first_line = first_line

    def plain_numbers(self, positions: Sequence[int], decimal: str | None) -> list[Any] | None:
        """Let pyarrow convert the numbers, unless a cell or a row needs a closer look."""
        if self._form.credit <= 0:
            return None
        try:
            table = self._split(
                self._data,
                dict.fromkeys(positions, pa.float64()),
                decimal_point=decimal or _NO_MARK,
                null_values=numbers.MISSING,
            )
        except pa.ArrowInvalid:
            self._form.credit -= 1
            return None
        self._form.credit += 1
        self._check_quotes(table.num_rows)
        columns = [_one_array(column) for column in table.columns]
        if all(column.null_count for column in columns):
            maybe_empty = reduce(pc.and_, (column.is_null() for column in columns))
            if maybe_empty.true_count:
                filled = pa.array(self._filled())
                return [column.filter(filled) for column in columns]
        return columns

    def text(self, positions: Sequence[int]) -> list[ArrowArray]:
        """Give these columns as trimmed text."""
        if not positions:
            return []
        columns = [pc.utf8_trim_whitespace(column) for column in self._cells(positions)[0]]
        if _any_text(columns).all():
            return columns
        filled = pa.array(self._filled())
        return [column.filter(filled) for column in columns]

    def all_columns(self) -> list[ArrowArray]:
        """Give every column as untouched text."""
        try:
            self._data.decode(self._form.file.encoding)
        except UnicodeDecodeError as error:
            raise self._form.file.wrong_encoding(self.line_at(error.start)) from error
        columns = self._cells(range(self._form.width))[0]
        filled = _any_text(columns)
        return columns if filled.all() else [column.filter(filled) for column in columns]

    def place(self, row: int) -> str:
        """Name the line on which a row starts."""
        columns, skipped = self._cells(range(self._form.width))
        kept = np.delete(np.arange(len(columns[0]) + len(skipped)), skipped)
        return self._line_of_row(int(kept[self._filled()][row]))

    def line_at(self, offset: int) -> str:
        """Name the line that holds a byte of this section."""
        line = self._first_line() + records.count_lines(self._data[:offset])
        return f"line {line} of {self._form.file.path.name}"

    def _line_of_row(self, row: int) -> str:
        return self.line_at(records.row_offset(self._data, self._form.separator, row))

    def _filled(self) -> NDArray[np.bool_]:
        return _any_text(self._cells(range(self._form.width))[0])

    def _cells(self, positions: Sequence[int]) -> tuple[list[ArrowArray], list[int]]:
        """Give these columns as text, and the rows left out as blank and of another width."""
        skipped: list[int] = []
        ragged = []

        def judge(row: Any) -> str:
            if row.text.replace(self._form.separator, "").strip():
                ragged.append((row.number - 1, row.actual_columns))
                return "error"
            skipped.append(row.number - 1)
            return "skip"

        # Bytes that do not decode matter only in a wanted cell, which is then not a number.
        data: bytes | bytearray = self._data
        if not data.isascii():
            data = data.decode(self._form.file.encoding, "replace").encode()
        try:
            table = self._split(data, dict.fromkeys(positions, pa.string()), judge)
        except pa.ArrowInvalid:
            self._check_quotes(None)
            if not ragged:
                raise
            row, width = ragged[0]
            raise ValueError(
                f"{self._line_of_row(row)} has {width} cell{'s' * (width > 1)} where the header "
                f"has {self._form.width}: look for a {self._form.separator!r} too "
                f"{'many' if width > self._form.width else 'few'}, or a note to remove"
            ) from None
        self._check_quotes(table.num_rows + len(skipped))
        return [_one_array(column) for column in table.columns], skipped

    def _split(
        self,
        data: bytes | bytearray,
        types: dict[int, Any],
        on_ragged: Callable[[Any], str] | None = None,
        **conversion: Any,
    ) -> ArrowTable:
        return csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(
                column_names=[str(position) for position in range(self._form.width)],
                # pyarrow numbers the ragged rows only when it uses no threads of its own.
                use_threads=False,
                block_size=len(data) + 1,
            ),
            csv.ParseOptions(
                delimiter=self._form.separator,
                # This only governs where pyarrow cuts sections, and it is given a single one.
                newlines_in_values=False,
                # Keeping them keeps pyarrow's rows in step with the file's.
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            csv.ConvertOptions(
                include_columns=[str(position) for position in types],
                column_types={str(position): kind for position, kind in types.items()},
                **conversion,
            ),
        )

    def _check_quotes(self, n_rows: int | None) -> None:
        """Refuse a quote that is never closed, which pyarrow lets swallow the rows below."""
        data = self._data
        if b'"' not in data:
            return
        # A section that ends outside quotes, with a row for each line, has swallowed nothing.
        separator = self._form.separator
        if n_rows == records.count_lines(data) and (
            records.whole_rows_length(data, separator) == len(data)
        ):
            return
        offset = records.runaway_quote(data, separator)
        if offset is not None:
            raise ValueError(
                f'{self.line_at(offset)} opens a quote (") that is never closed: '
                "close it or remove it"
            )


def _one_array(column: ArrowArray) -> ArrowArray:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _any_text(columns: Sequence[ArrowArray]) -> NDArray[np.bool_]:
    """Tell which rows hold more than spaces. The first column usually settles it."""
    filled = np.zeros(len(columns[0]), bool)
    for column in columns:
        filled |= np.from_dlpack(pc.binary_length(pc.utf8_trim_whitespace(column))) > 0
        if filled.all():
            break
    return filled

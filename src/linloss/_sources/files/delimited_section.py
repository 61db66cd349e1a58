"""One section of a text file, split into cells by pyarrow."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from linloss._base.errors import Message, value_error
from linloss._base.types import Floats
from linloss._sources.files import cells
from linloss._sources.files.arrays import decoded, from_text, one_array, to_floats, to_mask
from linloss._sources.files.base import ArrowArray, ArrowTable, Lines
from linloss._sources.files.head import HASH_LABEL, TextHeader
from linloss._sources.files.numbers import holds
from linloss._sources.files.quoting import (
    delimiter_of,
    split_lines,
    standardised,
    with_leading_quotes_kept,
)
from linloss._sources.files.section import Kind, Section
from linloss._sources.files.text import TextFile, count_lines, ends_line
from linloss._sources.frame_keys import arrow_keys
from linloss._sources.values import Values

# This stands for the decimal mark while it is unknown, so that a number with a mark is turned down.
_NO_MARK = "\x1f"
# pyarrow lets a quote that is never closed swallow the rest. So a section with quotes gets one more
# row, with this in every cell, and is sound only if that row comes back.
_LAST_CELL = "-987654321012345"
_UNDECODED = "\ufffd"
_FIGURES = f"[-+−0-9.,(){cells.THOUSANDS_MARKS}]"  # A cell without these is its unit.


@dataclass
class SectionFormat:
    """What the sections of one pass share."""

    file: TextFile
    header: TextHeader
    spaced_quotes: bool  # Whether the top of the file has a space between a separator and a quote.
    escapes: Callable[[], bool]  # Whether the file escapes its quotes with a backslash.
    missing_codes: Collection[str]  # Those that the user declared, in lower case.
    whole: bool  # Whether the other columns will be asked for too.
    # This falls with each section that is not plain numbers, until trying is no longer worth it.
    credit: int = 8


class DelimitedSection(Section):
    """Whole rows, as bytes."""

    def __init__(
        self, data: bytearray, form: SectionFormat, first_line: Callable[[], int], progress: float
    ) -> None:
        self._data, self._form, self._first_line, self.progress = data, form, first_line, progress
        self._header, self._delimiter = form.header, delimiter_of(form.header.separator)
        self._length = -1  # The length of the data without the added row, once they are prepared.
        self._has_quotes = self._is_rewritten = False
        self._spans_lines: bool | None = None
        self._ragged: dict[int, Any] = {}  # pyarrow's account of each row of another width.
        self._cells: dict[int, ArrowArray] = {}
        self._coded: dict[int, ArrowArray] = {}  # Keys that pyarrow numbered as it split the rows.
        self._known_units: dict[int, set[str]] = {}
        self._offsets: NDArray[np.intp] | None = None

    def plain_numbers(
        self, positions: Sequence[int], decimal: str | None, unmarked: Collection[int]
    ) -> list[Floats] | None:
        """Let pyarrow convert the numbers, unless a cell or a row needs a closer look."""
        self._prepare()
        integers = unmarked if decimal else ()
        if decimal is None and self._delimiter == "," and not self._has_quotes:
            decimal = "."  # No cell here can hold a comma.
        if self._form.credit <= 0:
            return None
        types = {i: pa.int64() if i in integers else pa.float64() for i in positions}
        others = []
        if self._form.whole and (self._form.file.encoding == "utf-8" or self._data.isascii()):
            others = self._header.others  # This spares splitting the rows again.
        coded = [i for i in self._header.key_positions if i not in others]
        types |= dict.fromkeys(others, pa.string())
        types |= dict.fromkeys(coded, pa.dictionary(pa.int32(), pa.binary()))
        if self._header.has_spare_separator:
            types[len(self._header.names)] = pa.null()
        try:
            table = self._split(
                self._data, types, decimal_point=decimal or _NO_MARK, null_values=cells.MISSING
            )
        except pa.ArrowInvalid:
            self._form.credit -= 1
            return None
        self._form.credit += 1
        columns = [to_floats(one_array(column)) for column in table.columns[: len(positions)]]
        if self._has_quotes and columns[0][-1] != float(_LAST_CELL):
            return None
        n_rows = table.num_rows - self._has_quotes
        self._cells |= {i: one_array(table[str(i)])[:n_rows] for i in others}
        self._coded = {i: one_array(table[str(i)])[:n_rows] for i in coded}
        self._check_cells_that_span_lines(n_rows)
        return [column[:n_rows] for column in columns]

    def text(self, positions: Sequence[int]) -> list[ArrowArray]:
        return list(map(pc.utf8_trim_whitespace, self._columns(positions)))

    def keys(self, position: int) -> Values:
        if (coded := self._coded.get(position)) is None:
            coded = pc.dictionary_encode(self._columns([position])[0])
        else:
            texts = decoded(coded.dictionary, self._form.file.encoding)
            coded = pa.DictionaryArray.from_arrays(coded.indices, texts, safe=False)
        if holds(coded.dictionary, _UNDECODED):
            self._check_encoding(
                pc.match_substring(coded.dictionary, _UNDECODED).take(coded.indices)
            )
        return arrow_keys(coded, is_untyped=True)

    def kinds(self, rows: NDArray[np.intp]) -> NDArray[np.uint8]:
        records = self._records(rows)
        kinds = np.full(len(rows), Kind.MISSING, np.uint8)
        is_ragged = np.isin(rows, list(self._ragged))
        kinds[is_ragged] = Kind.RAGGED
        separator = rf"\x{ord(self._delimiter):02x}"
        patterns = {
            Kind.EMPTY: rf'^[\s"]*{separator}[\s"{separator}]*$',
            Kind.BLANK: r"^\s*$" if self._delimiter != "\t" else r"^[ \r\n]*$",
        }
        if not self._header.has_hash_labels:
            patterns[Kind.NOT_DATA] = r"^\s*#[\s#]"
        for kind, pattern in patterns.items():
            kinds[to_mask(pc.match_substring_regex(records, pattern))] = kind
        # A short row that starts with #12 may be data that were cut.
        comment = r"^\s*#\s*[^\s\d]" if self._header.has_hash_labels else r"^\s*#\D"
        kinds[is_ragged & to_mask(pc.match_substring_regex(records, comment))] = Kind.NOT_DATA
        return kinds

    def doubtful_comments(self) -> NDArray[np.intp]:
        has_labels = self._header.has_hash_labels
        if not (has_labels or (b"#" in self._data and b"# " in self._data)):
            return super().doubtful_comments()
        # Quotes make a label of what would be a comment.
        pattern = rf'^[ \t]*"?{HASH_LABEL}' if has_labels else rf"^[ \t]*{HASH_LABEL}"
        has_hash = to_mask(pc.match_substring_regex(self._records(None), pattern))
        return np.flatnonzero(has_hash != has_labels)

    def comment_error(self, row: int) -> ValueError:
        if self._header.has_hash_labels:
            return value_error(
                "{place} has no # at its start, unlike the rows above it, which may be data or "
                "comments: remove their # or the whole lines",
                place=self.place(row),
            )
        return value_error(
            "{place} may be a row of data or a comment: remove its # or the whole line",
            place=self.place(row),
        )

    def cells_of(self, row: int) -> list[str]:
        start, end = (
            self._row_offsets()[row : row + 2] if row or self._spans_lines else (0, self._length)
        )
        text = self._data[start : min(end, start + 2**17)].decode(
            self._form.file.encoding, "replace"
        )
        return next(
            split_lines(re.findall(r"[^\r\n]*(?:\r\n?|\n|$)", text)[:100], self._header.separator),
            [],
        ) or [""]

    def all_columns(self, rows: NDArray[np.intp] | None) -> list[ArrowArray]:
        self._utf8(strict=True)
        section = self
        if self._has_quotes and (
            data := with_leading_quotes_kept(self._data[: self._length], self._header.separator)
        ):
            form = replace(self._form, spaced_quotes=False, escapes=lambda: False)
            section = DelimitedSection(data, form, self._first_line, self.progress)
        columns = section._columns(range(len(self._header.names)))
        return columns if rows is None else [column.take(rows) for column in columns]

    def lines(self, separator: str) -> Lines | None:
        header = self._header
        is_changed = self._is_rewritten or self._spans_lines or header.has_spare_separator
        if separator != header.separator or header.width == 1 or is_changed:
            return None
        data = self._utf8(strict=True)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        offsets = np.append(0, ends[:-1] if self._has_quotes else ends)
        return Lines(from_text(data, offsets), self._columns(header.others))

    def place(self, row: int) -> str:
        """Name the line on which a row starts."""
        return self._line_at(self._row_offsets()[row])

    def ragged_error(self, row: int) -> ValueError:
        n_cells = len(self.cells_of(row))
        return value_error(
            "{place} has {found} where the header has {expected}: look for a {separator!r} "
            "too many or too few, or a note to remove. The file may also be cut short",
            place=self.place(row),
            found=Message("1 cell") if n_cells == 1 else Message("{n} cells", n=n_cells),
            expected=len(self._header.names),
            separator=self._delimiter,
        )

    def _prepare(self) -> None:
        """Make the bytes ready for pyarrow. This waits until a worker has the section."""
        if self._length >= 0:
            return
        form = self._form
        data = standardised(self._data, self._header.separator, form.spaced_quotes, form.escapes)
        self._is_rewritten = data is not self._data
        data = self._data = bytearray(data) if self._is_rewritten else data
        if not data.endswith((b"\n", b"\r")):
            data += b"\n"
        self._length, self._has_quotes = len(data), b'"' in data
        if self._has_quotes:
            last_row = [_LAST_CELL] * len(self._header.names) + [
                ""
            ] * self._header.has_spare_separator
            data += self._delimiter.join(last_row).encode() + b"\n"
        else:
            self._spans_lines = False

    def _utf8(self, *, strict: bool = False) -> bytes | bytearray:
        """Decode the rows. Bytes that do not decode matter only in keys and in copied cells."""
        self._prepare()
        if self._data.isascii():
            return self._data
        try:
            return self._data.decode(
                self._form.file.encoding, "strict" if strict else "replace"
            ).encode()
        except UnicodeDecodeError as error:
            raise self._form.file.wrong_encoding(self._line_at(error.start)) from error

    def _check_encoding(self, is_suspect: ArrowArray) -> None:
        """Refuse bytes that do not decode in these rows, since two keys could then read as one."""
        rows = np.flatnonzero(to_mask(is_suspect))
        for row, record in zip(rows.tolist(), self._records(rows).to_pylist(), strict=True):
            try:
                record.decode(self._form.file.encoding)
            except UnicodeDecodeError as error:
                raise self._form.file.wrong_encoding(self.place(row)) from error

    def _columns(self, positions: Sequence[int]) -> list[ArrowArray]:
        """Give these columns as they are written, with empty cells in a row of another width."""
        if wanted := [position for position in positions if position not in self._cells]:
            self._read_columns(wanted)
        return [self._cells[position] for position in positions]

    def _read_columns(self, positions: list[int]) -> None:
        ragged = {}

        def note(row: Any) -> str:
            ragged[row.number - 1] = row
            return "skip"

        spare = [len(self._header.names)] * self._header.has_spare_separator
        # Reading the keys now spares splitting the rows again.
        keys = [i for i in self._header.key_positions if i not in self._cells | self._coded]
        positions = list(dict.fromkeys(positions + keys + spare))
        table = self._split(self._utf8(), dict.fromkeys(positions, pa.string()), note)
        n_rows = table.num_rows + len(ragged)
        if ragged:
            is_ragged = np.isin(np.arange(n_rows), list(ragged))
            table = table.take(pa.array(np.cumsum(~is_ragged) - 1, mask=is_ragged))
        columns = [
            one_array(column.fill_null("") if ragged else column) for column in table.columns
        ]
        is_closed = not self._has_quotes or columns[0][-1].as_py() == _LAST_CELL
        n_rows -= self._has_quotes and is_closed
        self._ragged = ragged
        self._cells |= {i: column[:n_rows] for i, column in zip(positions, columns, strict=True)}
        if not is_closed:
            self._spans_lines = True
            raise self._open_quote(n_rows - 1)
        self._check_cells_that_span_lines(n_rows)
        if (
            spare
            and (is_filled := pc.match_substring_regex(self._cells[spare[0]], r"\S")).true_count
        ):
            raise self.ragged_error(int(to_mask(is_filled).argmax()))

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
                column_names=[str(position) for position in range(self._header.width)],
                # pyarrow numbers the ragged rows only when it uses no threads of its own.
                use_threads=False,
                block_size=len(data) + 1,
            ),
            csv.ParseOptions(
                delimiter=self._delimiter,
                # This only governs where pyarrow cuts blocks, and it is given a single one.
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

    def _check_cells_that_span_lines(self, n_rows: int) -> None:
        """Refuse two stray quotes that would make one cell of the rows between them."""
        if self._spans_lines is not None:
            return
        self._spans_lines = n_rows + 1 != count_lines(self._data)
        if not self._spans_lines:
            return
        width = self._header.width
        records = self._records(None)
        # Each row that a cell has swallowed brings a whole row's separators.
        n_separators = np.asarray(pc.count_substring(records, self._delimiter))
        for row in np.flatnonzero(
            (n_separators >= 2 * width - 2) & (self._line_counts() > 1)
        ).tolist():
            text = (
                line.decode(self._form.file.encoding, "replace")
                for line in records[row].as_py().splitlines()
            )
            if self._are_rows(*text):
                raise self._open_quote(row)

    def _are_rows(self, first: str, *later: str) -> bool:
        """Tell whether the first line of a record and a later one are each a row of data."""
        width, positions = self._header.width, self._header.positions

        def split(line: str) -> list[str]:
            rows = split_lines([line[: 2**17]], self._header.separator)
            return [cell.strip() for row in rows for cell in row]

        def is_code(cell: str) -> bool:
            return cell.lower() in cells.WORDS or cell.lower() in self._form.missing_codes

        def is_value(cell: str, position: int) -> bool:
            if is_code(cell) or cells.is_number(cell.lstrip("<>~")):
                return True
            return cells.is_figure(cell) and re.sub(_FIGURES, "", cell) in self._units(position)

        # The lines are split as if the two quotes were plain text.
        top = split("".join(first.rsplit('"', 1)))
        rows = map(split, [*later, *(line.replace('"', "", 1) for line in later)])
        return (
            len(top) >= width
            and any(
                all(cells.is_figure(row[i]) or is_code(row[i]) for i in positions)
                for row in (top, top[-width:])
            )
            and any(
                len(row) == width and all(is_value(row[i], i) for i in positions) for row in rows
            )
        )

    def _units(self, position: int) -> set[str]:
        """Give what the cells of a column hold besides their figures."""
        if position not in self._known_units:
            rest = pc.replace_substring_regex(self._columns([position])[0], _FIGURES, "")
            self._known_units[position] = set(pc.unique(rest).to_pylist())
        return self._known_units[position]

    def _line_counts(self) -> NDArray[np.intp]:
        """Count the lines of each row."""
        columns = self._columns(range(self._header.width))
        counts = np.ones(len(columns[0]), np.intp)
        for column in columns:
            data = bytes(column.buffers()[2] or b"")
            if b"\n" in data or b"\r" in data:
                counts += np.asarray(pc.count_substring_regex(column, r"\r\n?|\n"))
        for index, row in self._ragged.items():
            counts[index] = 1 + len(re.findall(r"\r\n?|\n", row.text))
        return counts

    def _row_offsets(self) -> NDArray[np.intp]:
        """Give the offset at which each row starts, and then the end."""
        if self._offsets is None:
            offsets = np.append(0, np.flatnonzero(ends_line(self._data)[: self._length]) + 1)
            if self._spans_lines:
                lines = np.append(0, np.cumsum(self._line_counts()))
                offsets = offsets[np.minimum(lines, len(offsets) - 1)]
            self._offsets = offsets
        return self._offsets

    def _records(self, rows: NDArray[np.intp] | None) -> ArrowArray:
        """Give the bytes of these rows, or of all."""
        records = from_text(self._data, self._row_offsets()).view(pa.binary())
        return records if rows is None else records.take(rows)

    def _line_at(self, offset: int) -> str:
        return self._form.file.line(self._first_line() + count_lines(self._data[:offset]))

    def _open_quote(self, row: int) -> ValueError:
        return value_error(
            '{place} opens a quote (") that is never closed, or only some rows further: close it '
            "or remove it",
            place=self.place(row),
        )

"""CSV and TSV files: their header, and their rows cut into sections."""

import csv
import re
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from linloss._sources.files import decimal_mark, header, records
from linloss._sources.files.base import Dialect
from linloss._sources.files.delimited_section import DelimitedSection, SectionFormat
from linloss._sources.files.options import Scan
from linloss._sources.files.section import Header
from linloss._sources.files.spreadsheet import SpreadsheetTable
from linloss._sources.files.text import TextFile

# In this order for a file of one column, where a comma is a decimal mark.
_SEPARATORS = ";\t,|"
_FIRST_SECTION_BYTES = 2**16
_SECTION_BYTES = 2**21
# Each column of a section has a fixed cost, so a wide file takes larger sections.
_SECTION_BYTES_PER_COLUMN = 2**14
_LARGEST_SECTION_BYTES = 2**23
_LONGEST_ROW_BYTES = 2**24


class _Head(NamedTuple):
    """The first rows as one separator splits them."""

    rows: list[list[str]]
    # How many lines have been read after each row.
    n_lines: list[int]

    def regularity(self) -> int:
        widths = Counter(len(row) for row in self.rows if len(row) > 1)
        return max(widths.values(), default=0)


@dataclass(frozen=True)
class _Header(Header):
    separator: str
    # Up to and including the header.
    n_lines: int


class DelimitedTable(SpreadsheetTable[_Header]):
    """A text file whose cells are separated by one character."""

    def __init__(self, path: Path, options: Scan) -> None:
        super().__init__(options)
        self._file = TextFile(path, options.encoding)
        self._name = path.name

    def column_names(self) -> list[str]:
        """List the columns of the likeliest header."""
        return header.checked_names(self._likely_header(()), self._name)

    def layout(self, names: Sequence[Any]) -> _Header:
        """Find the first row that holds these names, which also settles the separator."""
        found = [
            (head.n_lines[row], head.rows[row], separator)
            for separator, head in self._heads.items()
            if (row := header.find_header(head.rows, names)) is not None
        ]
        if not found:
            raise header.no_header(self._likely_header(names), names, self._name)
        n_lines, cells, separator = min(found, key=lambda each: (each[0], -len(each[1])))
        positions = header.match_columns(cells, names, f"line {n_lines} of {self._name}")
        return _Header(cells, positions, separator, n_lines)

    def sections(self, layout: _Header) -> Generator[DelimitedSection, None, None]:
        """Yield the rows below the header, a few megabytes at a time."""
        form = SectionFormat(self._file, layout.separator, len(layout.header))
        with closing(self._cut(layout)) as cuts:
            for index, data in enumerate(cuts):
                yield DelimitedSection(data, form, partial(self._first_line, layout, index))

    def usual_decimal(self, layout: _Header) -> str | None:
        """Give a point for commas between cells, and a comma for semicolons."""
        # A file of one column shows no separator.
        return {",": ".", ";": ","}.get(layout.separator) if len(layout.header) > 1 else None

    def dialect(self, names: Sequence[Any]) -> Dialect:
        """Give the file's conventions, taking the usual decimal mark if it shows none."""
        layout = self.layout(names)
        decimal = self.options.decimal or self.settle_decimal(layout)
        if decimal is None:
            with closing(self.sections(layout)) as sections:
                others = [
                    text for section in islice(sections, 1) for text in section.text(layout.others)
                ]
            usual = self.usual_decimal(layout) or "."
            decimal = max(decimal_mark.of_number_columns(others), default=usual)
        plain = self._file.saved_encoding == "utf-8" and self._file.head[:3] != "\ufeff".encode()
        # A file of one column has no separator to keep.
        separator = "," if len(layout.header) == 1 and decimal == "." else layout.separator
        return Dialect(separator, decimal, byte_order_mark=not plain)

    @cached_property
    def _lines(self) -> list[bytes]:
        # Twice the rows leaves room for cells that span lines.
        ends = islice(re.finditer(rb"\r\n?|\n|\Z", self._file.head), 2 * header.HEADER_ROWS)
        return self._file.head[: max(end.end() for end in ends)].splitlines(keepends=True)

    @cached_property
    def _heads(self) -> dict[str, _Head]:
        lines = [line.decode(self._file.encoding, "replace") for line in self._lines] or [""]
        lines[0] = lines[0].removeprefix("\ufeff")
        separators = _SEPARATORS
        if declared := re.fullmatch(r'"?sep=([\t -!#-~])"?\s*', lines[0], re.IGNORECASE):
            separators, lines[0] = declared[1], ""
        return {each: _split(lines, each) for each in self.options.separator or separators}

    def _likely_header(self, names: Sequence[Any]) -> list[str]:
        guesses = [(header.likely_header(head.rows, names), head) for head in self._heads.values()]
        return max(
            guesses,
            key=lambda g: (header.count_names(g[0], names), len(g[0]) > 1, g[1].regularity()),
        )[0]

    def _cut(self, layout: _Header) -> Generator[bytearray, None, None]:
        """Yield whole rows, a few at first so that a look at the top of the file is quick."""
        wide = min(_SECTION_BYTES_PER_COLUMN * len(layout.header), _LARGEST_SECTION_BYTES)
        to_skip = sum(map(len, self._lines[: layout.n_lines]))
        with self._file.open() as stream:
            # Transcoding may give fewer bytes than were asked for, but never under a quarter.
            rest = stream.read_after(bytearray(), 4 * to_skip + 8)[to_skip:]
            index, size = 0, _FIRST_SECTION_BYTES
            while len(data := stream.read_after(rest, size)) > len(rest):
                self.progress = stream.share_read()
                size = max(_SECTION_BYTES, wide)
                end = records.whole_rows_length(data, layout.separator)
                rest = data[end:]
                if end:
                    del data[end:]
                    yield data
                    index += 1
                elif len(rest) > _LONGEST_ROW_BYTES:
                    raise ValueError(
                        f"line {self._first_line(layout, index)} of {self._name} starts a row of "
                        f'over {_LONGEST_ROW_BYTES >> 20} MB, the limit: is a quote (") left open?'
                    )
            if rest:
                yield rest

    def _first_line(self, layout: _Header, index: int) -> int:
        """Count lines by reading again, so that only an error pays for them."""
        with closing(self._cut(layout)) as cuts:
            above = sum(map(records.count_lines, islice(cuts, index)))
        return layout.n_lines + above + 1


def _split(lines: list[str], separator: str) -> _Head:
    head = _Head([], [])
    reader = csv.reader(lines, delimiter=separator)
    # The wrong separator can make a cell longer than the csv module takes.
    with suppress(csv.Error):
        for row in islice(reader, header.HEADER_ROWS):
            head.rows.append(row)
            head.n_lines.append(reader.line_num)
    return head

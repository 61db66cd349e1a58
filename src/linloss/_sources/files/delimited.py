"""Text files whose cells have a separator between them."""

import threading
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import islice

from linloss._base.errors import value_error
from linloss._sources.files import decimal_mark
from linloss._sources.files.base import Dialect
from linloss._sources.files.delimited_section import DelimitedSection, SectionFormat
from linloss._sources.files.head import Head, TextHeader
from linloss._sources.files.names import Wanted
from linloss._sources.files.options import Scan
from linloss._sources.files.paths import File
from linloss._sources.files.quoting import ALIGNED, escapes_quotes, has_spaced_quotes, whole_rows
from linloss._sources.files.spreadsheet import SpreadsheetReader
from linloss._sources.files.text import LONGEST_ROW_BYTES, TextFile, count_lines

_SECTION_BYTES = 2**21
# Each column of a section has a fixed cost, so a wide file takes larger sections.
_SECTION_BYTES_PER_COLUMN = 2**14
_LARGEST_SECTION_BYTES = 2**23


class DelimitedReader(SpreadsheetReader[TextHeader]):
    options_taken = ("separator", "decimal", "encoding", "totals_row", "header", "missing_values")

    def __init__(self, file: File, options: Scan) -> None:
        super().__init__(file, options)
        self._file = TextFile(self.path, self.name, options.encoding)
        self._head = Head(self._file, options)
        self._escapes: dict[str, bool] = {}  # For each separator that has been used.
        self._lock = threading.Lock()

    def column_names(self) -> list[str]:
        return self._head.column_names()

    def find_header(self, wanted: Wanted) -> TextHeader:
        return self._head.find_header(wanted)

    def sections(
        self, header: TextHeader, whole: bool = False
    ) -> Generator[DelimitedSection, None, None]:
        form = SectionFormat(
            self._file,
            header,
            has_spaced_quotes(self._head.text, header.separator),
            partial(self._escapes_quotes, header),
            [str(code).strip().lower() for code in self.options.missing_values],
            whole,
        )
        with closing(self._cuts(header)) as cuts:
            for index, (data, progress) in enumerate(cuts):
                first_line = partial(self._first_line, header, index)
                if not data:
                    raise value_error(
                        '{place} starts a row of over {size} MB, the limit: is a quote (") left '
                        "open?",
                        place=self._file.line(first_line()),
                        size=LONGEST_ROW_BYTES >> 20,
                    )
                yield DelimitedSection(data, form, first_line, progress)

    def usual_decimal(self, header: TextHeader) -> str | None:
        """Give a comma for semicolons between cells, and a point for commas or spaces."""
        usual = {",": ".", ";": ",", " ": ".", ALIGNED: "."}.get(header.separator)
        return usual if header.width > 1 else None  # A file of one column shows no separator.

    def dialect(self, wanted: Wanted) -> Dialect:
        """Give the file's conventions, taking the usual decimal mark if it shows none."""
        header = self.find_header(wanted)
        decimal = self.options.decimal or self.settle_decimal(header, ()).decimal
        if decimal is None:
            with closing(self.sections(header)) as sections:
                others = [text for top in islice(sections, 1) for text in top.text(header.others)]
            decimal = max(
                decimal_mark.of_number_columns(others), default=self.usual_decimal(header) or "."
            )
        separator = header.separator
        # Spaces could not show an empty cell, and one column has no separator to keep.
        if header.width == 1 or (
            separator in (" ", ALIGNED) and separator != self.options.separator
        ):
            separator = "," if decimal == "." else ";"
        is_plain = self._file.saved_encoding == "utf-8" and not self._head.has_byte_order_mark
        return Dialect(separator, decimal, byte_order_mark=not is_plain)

    def _cuts(self, header: TextHeader) -> Generator[tuple[bytearray, float], None, None]:
        wide = min(_SECTION_BYTES_PER_COLUMN * header.width, _LARGEST_SECTION_BYTES)
        rows = partial(whole_rows, separator=header.separator)
        return self._file.cuts(max(_SECTION_BYTES, wide), rows, header.n_bytes)

    def _escapes_quotes(self, header: TextHeader) -> bool:
        """Settle this once for the whole file, when a section first has a backslash in doubt."""
        with self._lock:
            if header.separator not in self._escapes:
                with closing(self._cuts(header)) as cuts:
                    sections = (data for data, _ in cuts)
                    self._escapes[header.separator] = escapes_quotes(sections, header.separator)
            return self._escapes[header.separator]

    def _first_line(self, header: TextHeader, index: int) -> int:
        """Count lines by reading again, so that only an error pays for them."""
        with closing(self._cuts(header)) as cuts:
            return header.n_lines + 1 + sum(count_lines(data) for data, _ in islice(cuts, index))

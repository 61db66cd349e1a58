"""The top of a text file: which separator it uses, and where its rows of data start."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple

from linloss._base.errors import ReadingOption, value_error
from linloss._sources.files import header as headers
from linloss._sources.files.cells import WORDS, is_figure, is_number, is_word
from linloss._sources.files.header import TOP_ROWS, Header, Row
from linloss._sources.files.names import Wanted, loosely
from linloss._sources.files.options import Scan
from linloss._sources.files.quoting import (
    ALIGNED,
    delimiter_of,
    escapes_quotes,
    has_spaced_quotes,
    split_lines,
    standardised,
)
from linloss._sources.files.text import HEAD_BYTES, TextFile, whole_lines

_BYTE_ORDER_MARK = "\ufeff".encode()
_ROWS_WEIGHED = 20
HASH_LABEL = "#+ "  # This starts a comment, or a label such as "# 1".


@dataclass(frozen=True)
class TextHeader(Header):
    separator: str
    n_lines: int  # The lines that come before the rows below the header.
    n_bytes: int  # Their length.
    has_spare_separator: bool  # Whether each row, unlike the header, ends with one.
    has_hash_labels: bool = False  # Whether the top rows all start as comments do, as in "# 1".

    @property
    def width(self) -> int:
        return len(self.names) + self.has_spare_separator


class _Split(NamedTuple):
    """The top rows as one separator splits them."""

    separator: str
    rows: list[list[str]]
    lines_before: list[int]  # For each row, and then for the end.

    def regularity(self) -> float:
        """Give the share of the rows that have the usual width."""
        widths, usual = (
            list(map(len, headers.filled_rows(self.rows))),
            headers.usual_width(self.rows),
        )
        return widths.count(usual) / max(len(widths), 1)


class _Candidate(NamedTuple):
    """A row that holds the wanted names."""

    separator: str
    cells: list[str]
    n_lines: int
    has_spare_separator: bool
    fits: bool  # Whether the rows below have its width, and values under these names.

    def demerit(self) -> tuple[Any, ...]:
        """Prefer a header that fits, has several columns, comes early and has no empty name."""
        cells, is_spaced = self.cells, self.separator in (" ", ALIGNED)
        return not self.fits, len(cells) == 1, is_spaced, self.n_lines, "" in cells[1:], -len(cells)


class Head:
    """The first lines of a text file."""

    def __init__(self, file: TextFile, options: Scan) -> None:
        self._file, self._options = file, options
        self._lines: list[bytes] = []
        with closing(file.cuts(HEAD_BYTES, whole_lines)) as cuts:
            for data, _ in islice(cuts, 2):
                # Twice as many lines as rows leaves room for cells that span lines.
                self._lines += bytes(data).splitlines(keepends=True)[: 2 * TOP_ROWS]
                if len(self._lines) >= 2 * TOP_ROWS:
                    break
        first, *rest = self._lines or [b""]
        self.has_byte_order_mark = first.startswith(_BYTE_ORDER_MARK)
        first, separator = first.removeprefix(_BYTE_ORDER_MARK), options.separator
        if declared := re.fullmatch(rb'"?sep=([\t -!#-~])"?\s*', first, re.IGNORECASE):
            first, separator = b"\n", separator or declared[1].decode()
        self.text = b"".join([first, *rest])
        # The semicolon is always tried, for a file of one column, where a comma is a decimal mark.
        self._separators = [";", *(each for each in "\t,| " if each.encode() in self.text)]
        if separator:
            self._separators = [separator]
        if " " in self._separators or (not separator and "\t" in self._separators):
            self._separators.append(ALIGNED)
        self._last_mark = [each for each in self._separators if each not in (" ", ALIGNED)][-1:]
        self._splits: dict[str, _Split] = {}

    def column_names(self, names: Sequence[Any] = ()) -> list[str]:
        """Give the likeliest header, which holds as many of these names as can be."""

        def merit(split: _Split) -> tuple[Any, ...]:
            found = headers.likeliest_names(split.rows, names, self._options.header)
            is_table = len(found) > 1 and headers.usual_width(split.rows) - len(found) in (0, 1)
            has_figures = any(
                map(is_figure, headers.filled_rows(split.rows)[-1] if is_table else ())
            )
            is_spaced = split.separator in (" ", ALIGNED)
            n_names = headers.count_names(found, [name for name in names if is_word(str(name))]) * (
                is_table or not is_spaced
            )
            return (
                n_names,
                is_table and (has_figures or not is_spaced),
                not is_spaced,
                split.regularity(),
            )

        best = max(self._all_splits(), key=merit)
        return headers.likeliest_names(best.rows, names, self._options.header)

    def find_header(self, wanted: Wanted) -> TextHeader:
        """Find the row that holds these names, which also settles the separator."""
        found, names = self._without_header(wanted) or self._with_header(wanted), wanted.names
        if found is None:
            raise headers.no_header(self.column_names(names), names, self._file.name)
        return found

    def _with_header(self, wanted: Wanted) -> TextHeader | None:
        candidates, names = [], wanted.names
        for split in self._all_splits() if self._options.header is not False else ():
            for row in headers.rows_with_names(split.rows, names, self._options.header):
                candidates.append(candidate := self._candidate(split, row, wanted))
                if candidate.fits:
                    break
            # Spaces are tried last, and only if no other separator makes a table.
            if split.separator in self._last_mark and any(
                each.fits and len(each.cells) > 1 for each in candidates
            ):
                break
        if not candidates:
            return None
        best = min(candidates, key=_Candidate.demerit)
        place = self._file.line(best.n_lines)
        positions, key_positions = wanted.positions(headers.without_hash(best.cells, names), place)
        extent = best.n_lines, self._length(best.n_lines)
        split = self._split(best.separator)
        labels = [
            row[0]
            for row in split.rows[split.lines_before.index(best.n_lines) :]
            if len(row) == len(best.cells) + best.has_spare_separator and "".join(row).strip()
        ]
        has_hash_labels = (
            0 not in positions
            and bool(labels)
            and all(re.match(HASH_LABEL, label.lstrip()) for label in labels)
        )
        return TextHeader(
            best.cells,
            positions,
            key_positions,
            True,
            best.separator,
            *extent,
            best.has_spare_separator,
            has_hash_labels,
        )

    def _candidate(self, split: _Split, row: int, wanted: Wanted) -> _Candidate:
        """Give a name to each column of the rows below a possible header."""
        cells, below = split.rows[row], headers.filled_rows(split.rows[row + 1 :])
        width = headers.usual_width(below) or len(cells)
        below = [each for each in below if len(each) == width]
        has_spare = False
        if cells[0] == "#" and width == len(cells) - 1:
            cells = cells[1:]
        elif width < len(cells) and not "".join(cells[width:]).strip():
            cells = cells[:width]
        elif width == len(cells) + 1:
            has_spare = not any(each[-1].strip() for each in below)
            is_quoted = self.text.splitlines()[split.lines_before[row]].lstrip().startswith(b'"')
            if not has_spare and _has_row_names(
                below, split.separator, is_quoted, bool(wanted.keys)
            ):
                cells = ["", *cells]
        numbers = set(map(loosely, wanted.numbers))
        positions = [
            i
            for i, cell in enumerate(headers.without_hash(cells, wanted.names))
            if loosely(cell) in numbers
        ]
        fits = width == len(cells) + has_spare and any(
            _has_values(each, positions) for each in below
        )
        return _Candidate(split.separator, cells, split.lines_before[row + 1], has_spare, fits)

    def _without_header(self, wanted: Wanted) -> TextHeader | None:
        """Read the names as positions, if the first row is data."""
        if not headers.may_be_positions(wanted.names, self._options.header):
            return None
        splits = self._splits_with_values(*(list(map(int, names)) for names in wanted))
        if not splits:
            return None
        split = splits[0]
        first = headers.first_row_of_data(split.rows, wanted, self._options.header, self._file.name)
        if first is None:
            return None
        if len(splits) > 1:
            raise value_error(
                "{place} has no header, and its rows can be split in several ways: pass {option}",
                place=self._file.name,
                option=ReadingOption("separator"),
            )
        cells, n_lines = (
            headers.numbered(headers.usual_width(split.rows)),
            split.lines_before[first],
        )
        positions = wanted.positions(cells, self._file.name)
        return TextHeader(
            cells, *positions, False, split.separator, n_lines, self._length(n_lines), False
        )

    def _splits_with_values(self, numbers: list[int], keys: list[int]) -> list[_Split]:
        """Give the best ways to split rows with no header, one for each reading of these cells."""
        merits, positions = {}, [*numbers, *keys]
        for split in self._all_splits():
            rows, width = headers.filled_rows(split.rows), headers.usual_width(split.rows)
            n_sound = sum(
                len(row) == width > max(positions) and _has_values(row, numbers) for row in rows
            )
            if n_sound or (self._options.header is False and width > max(positions)):
                cells = [cell for row in rows[:_ROWS_WEIGHED] for cell in row]
                # Unlike a comma or a space, these are never part of a number.
                is_sure = split.separator in ";\t|" and width > 1
                share = sum(is_number(cell) for cell in cells) / len(cells)
                if not numbers and split.separator in (" ", ALIGNED):
                    share = 0  # A key such as "Route 66" is not two cells for holding a number.
                merits[split.separator] = round(n_sound / len(rows), 1), is_sure, share
        by_reading: dict[tuple[str, ...], _Split] = {}
        for separator in (each for each in merits if merits[each] == max(merits.values())):
            rows = headers.filled_rows(self._split(separator).rows)
            reading = tuple(row[i].strip() for row in rows for i in positions if i < len(row))
            by_reading.setdefault(reading, self._split(separator))
        return list(by_reading.values())

    def _length(self, n_lines: int) -> int:
        return (
            sum(map(len, self._lines[:n_lines])) or len(_BYTE_ORDER_MARK) * self.has_byte_order_mark
        )

    def _all_splits(self) -> Iterator[_Split]:
        return map(self._split, self._separators)

    def _split(self, separator: str) -> _Split:
        if separator not in self._splits:
            spaced_quotes = has_spaced_quotes(self.text, separator)
            escapes = partial(escapes_quotes, [self.text], separator)
            text = standardised(self.text, separator, spaced_quotes, escapes)
            lines = text.splitlines(keepends=True)
            reader = split_lines(
                (line.decode(self._file.encoding, "replace") for line in lines), separator
            )
            split = self._splits[separator] = _Split(separator, [], [0])
            # The wrong separator can make a cell longer than the csv module takes.
            with suppress(csv.Error):
                for row in islice(reader, TOP_ROWS):
                    split.rows.append(row)
                    split.lines_before.append(reader.line_num)
        return self._splits[separator]


def _has_values(row: Row, positions: Sequence[int]) -> bool:
    """Tell whether these cells are each one value, and not several with a separator between."""
    for cell in (row[position].strip() for position in positions):
        has_unit = is_figure(cell) and not re.search(r'[\t;|"]|^[-+\d\s.,eE]*$|,\D|,$', cell)
        if not (is_number(cell) or has_unit or cell.lower() in WORDS):
            return False
    return True


def _has_row_names(rows: Sequence[Row], separator: str, is_quoted: bool, has_keys: bool) -> bool:
    """Tell whether the cell that each row has over its header is a name, as R writes them."""
    names = [row[0] for row in rows]
    if len(set(names)) < len(names):
        return False
    if is_quoted and all(map(str.isdecimal, names)) and separator != ",":
        return True
    counting = headers.numbered(len(names) + 1)
    is_counted = names in (counting[1:], counting[:-1])
    if any(map(is_number, names)) and not (is_counted and (is_quoted or len(names) > 1)):
        return False
    # The extra cell may instead be half of a key, as in New York.
    if has_keys and not (is_quoted or is_counted):
        return False
    # The extra cell may instead be a remark, in a last column that has no name.
    last = [row[-1].strip() for row in rows]
    if not is_quoted and ("" in last or (not is_counted and any(map(is_word, last)))):
        return False
    # The extra cell may instead be the end of a number, as in 50,5 or 200 000.
    tail = {",": r"\d+", " ": r"\d{3}([.,]\d+)?"}.get(delimiter_of(separator))
    if tail is None or (is_quoted and (is_counted or separator != ",")):
        return True
    return not any(
        all(re.fullmatch(r"(.* )?-?\d+", cell) for cell in left)
        and all(re.fullmatch(tail, cell) for cell in right)
        for left, right in pairwise(zip(*rows, strict=True))
    )

"""Finding the header among the top rows of a text file or a sheet, or that there is none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from linloss._base.errors import Option, ReadingOption, value_error
from linloss._sources.files.cells import WORDS, is_number, is_word
from linloss._sources.files.names import Wanted, loosely
from linloss._sources.table import unknown_column

Row: TypeAlias = Sequence[str]

TOP_ROWS = 200
_ROWS_JUDGED = 20  # The first few rows of data show what each column holds.
_HIGHEST_POSITION = 999  # A name such as 2024 is taken for a name wherever it stands.


@dataclass(frozen=True)
class Header:
    """The names of a table's columns, and the place of the wanted ones among them."""

    names: Sequence[str]
    positions: list[int]  # Those of the columns of numbers.
    key_positions: list[int]
    is_written: bool  # False where the file has no header, and its columns are numbered.

    @property
    def others(self) -> list[int]:
        """Give the positions of the columns that are not read as numbers."""
        return sorted(set(range(len(self.names))).difference(self.positions))


def numbered(width: int) -> list[str]:
    return list(map(str, range(width)))


def filled_rows(rows: Sequence[Row]) -> list[Row]:
    """Leave out the empty rows and the comments."""
    return [
        row
        for row in rows
        if "".join(row).strip() and not row[0].lstrip().startswith("# ") and row[0] != "#"
    ]


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(map(len, filled_rows(rows)))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def without_hash(row: Row, names: Sequence[Any]) -> list[str]:
    """Drop the "# " that NumPy writes before a header, unless the user wants it so."""
    if row and row[0].startswith("#") and loosely(row[0]) not in map(loosely, names):
        return [row[0].removeprefix("#").lstrip(), *row[1:]]
    return list(row)


def rows_with_names(rows: Sequence[Row], names: Sequence[Any], header: bool | None) -> list[int]:
    """List the rows that hold all these names, and that are not rows of data which happen to."""
    wanted = set(map(loosely, names))
    found = [
        i for i, row in enumerate(rows) if wanted <= set(map(loosely, without_hash(row, names)))
    ]
    if header is None and found and all(map(is_number, wanted)):
        first = first_table_row(rows)
        if all(name.isdecimal() and int(name) <= _HIGHEST_POSITION for name in wanted):
            return [i for i in found if i <= first]
        above = filled_rows(rows[: found[0]])
        columns = [j for j, cell in enumerate(rows[found[0]]) if loosely(cell) in wanted]
        if any(all(j < len(row) and is_number(row[j]) for j in columns) for row in above):
            return []
    return found


def first_table_row(rows: Sequence[Row]) -> int:
    """Give the index of the first row past any title, which is a header or a row of data."""
    width = usual_width(rows)
    for i, row in enumerate(rows):
        filled = [cell for cell in row if cell.strip()]
        has_numbers = 2 * sum(map(is_number, filled)) > len(filled)
        if filled_rows([row]) and (has_numbers or width >= len(filled) > width / 2):
            return i
    return 0


def may_be_positions(names: Sequence[Any], header: bool | None) -> bool:
    return not header and all(re.fullmatch("0|[1-9][0-9]*", loosely(name)) for name in names)


def first_row_of_data(
    rows: Sequence[Row], wanted: Wanted, header: bool | None, place: str
) -> int | None:
    """Give the index of the first row if there is no header and the names are positions."""
    if not may_be_positions(wanted.names, header):
        return None
    names, numbers = list(map(loosely, wanted.names)), list(map(loosely, wanted.numbers))
    first = first_table_row(rows)
    row = [cell.strip() for cell in rows[first]] if rows else []
    if max(map(int, names), default=0) >= len(row):
        return None
    if header is False:
        return _first_sparse_row(rows[:first], len(row), numbers, header, place)
    labelled, whole = _stands_out(row, rows[first + 1 :])
    is_lone_zero = row == ["0"] and not whole  # It is as likely to be a count.
    if row in (numbered(len(row)), ["", *numbered(len(row) - 1)]) and not is_lone_zero:
        return None  # pandas writes this header for an array, with or without its index.
    if any(is_word(row[int(name)]) for name in numbers):
        return None
    # A word is as good a key as any, so without numbers only the other columns show a header.
    is_doubtful = not numbers and (labelled or not any(map(is_number, row)))
    if set(names) <= set(row):
        if labelled and all(row[int(name)] == name for name in names):
            return None
        is_doubtful |= labelled or whole or is_lone_zero or _counts_up_beside_words(row)
    if is_doubtful:
        raise value_error(
            "{place} starts with a row that may be a header or data: pass {yes} or {no}",
            place=place,
            yes=Option("header", True),
            no=ReadingOption("header", False),
        )
    return _first_sparse_row(rows[:first], len(row), numbers, header, place)


def _first_sparse_row(
    above: Sequence[Row], width: int, wanted: Sequence[str], header: bool | None, place: str
) -> int:
    """Tell rows of data that are mostly empty from the titles above a table with no header."""
    for i, row in enumerate(above):
        if len(row) != width or not filled_rows([row]) or any(is_word(row[int(j)]) for j in wanted):
            continue
        # A title that is padded to the width of the table ends with an empty cell.
        if header is False or is_number(row[-1]):
            return i
        if "".join(row[1:]).strip():
            raise value_error(
                "{place} starts with a row that may be a title or data: remove it, or pass "
                "{option} if it is data",
                place=place,
                option=ReadingOption("header", False),
            )
    return len(above)


def names_of_columns(rows: Sequence[Row], header: bool | None) -> list[str]:
    """Give the names in the likeliest header, or number the columns if there is none."""
    if not rows:
        return []
    first = first_table_row(rows)
    row = [cell.strip() for cell in rows[first]]
    is_labelled = not any(map(is_number, row)) or _stands_out(row, rows[first + 1 :])[0]
    if header or (header is None and (is_labelled or row == ["", *numbered(len(row) - 1)])):
        return list(filter(None, row))
    if header is None and first and "".join(rows[first - 1]).startswith("#"):
        commented = list(filter(None, without_hash(rows[first - 1], ())))
        if len(commented) == len(row) > 1:
            return [cell.strip() for cell in commented]
    return numbered(len(row))


def count_names(row: Row, names: Sequence[Any]) -> int:
    return len(set(map(loosely, names)).intersection(map(loosely, without_hash(row, names))))


def likeliest_names(rows: Sequence[Row], names: Sequence[Any], header: bool | None) -> list[str]:
    """Give the row that holds most of these names, for an error that lists the columns."""
    words = [name for name in names if is_word(str(name))] if header is not False else []
    best = max(rows, key=lambda row: count_names(row, words), default=[])
    if count_names(best, words):
        return [cell.strip() for cell in best if cell.strip()]
    return names_of_columns(rows, header)


def no_header(existing: list[str], names: Sequence[Any], place: str) -> ValueError:
    """Explain why no row holds all the names, given the likeliest header."""
    if not existing:
        return value_error("{place} is empty", place=place)
    present = set(map(loosely, existing))
    absent = next((name for name in names if loosely(name) not in present), names[0])
    # A file that is not a table at all can have cells of any length.
    return unknown_column(absent, [name[:80] for name in existing], place)


def _stands_out(row: Row, below: Sequence[Row]) -> tuple[bool, bool]:
    """Tell whether a row has a word above numbers, and whether it is integers above fractions."""
    judged = [each for each in filled_rows(below) if len(each) >= len(row)][:_ROWS_JUDGED]
    # R leaves out the name of the first column, so the columns are counted from the right.
    columns = list(zip(*(each[-len(row) :] for each in judged), strict=True))
    pairs = list(zip(row, columns, strict=False))
    labelled = any(
        not is_number(cell)
        and cell.lower() not in WORDS
        and 2 * sum(map(is_number, column)) > len(column)
        for cell, column in pairs
    )
    whole = len(judged) > 2 and all(
        cell.isdecimal() and not any(each.strip().isdecimal() for each in column)
        for cell, column in pairs
    )
    return labelled, whole


def _counts_up_beside_words(row: Row) -> bool:
    """Recognise 0, 1, 2, "label", which pandas writes for an array with a column added."""
    numbers = [cell for cell in row if not is_word(cell)]
    return len(numbers) > 1 and numbers == numbered(len(numbers))

"""From the cells of a section to numbers, and which of its rows are data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from linloss._base.errors import Option, value_error
from linloss._base.types import Floats
from linloss._sources.files import cells, numbers
from linloss._sources.files.arrays import to_mask
from linloss._sources.files.base import Part
from linloss._sources.files.decimal_mark import Notation
from linloss._sources.files.header import Header
from linloss._sources.files.numbers import Numbers
from linloss._sources.files.options import Scan
from linloss._sources.files.section import Kind, Section
from linloss._sources.files.totals_evidence import Tally
from linloss._sources.table import Piece
from linloss._sources.values import Values

# Rows without a number wait until it is known whether one follows. Past these, they are data.
_MOST_WAITING_SECTIONS = 32
_MOST_WAITING_ROWS = 2**21
_MOST_NOTES = 5  # Further below an empty row than this, a row with a number is data.
_BOUND = re.compile(r"\s*[<>≤≥~≈]=?\s*-?\d[\d., ]*")  # A cell such as <5 is data, and not a note.


@dataclass
class Parsed:
    """The wanted columns of a section, with a value for every row."""

    section: Section
    columns: list[Numbers]
    keys: list[Values]
    kinds: NDArray[np.uint8]
    tally: Tally
    comments: NDArray[np.intp]  # The rows with a number that may be comments.
    notes: Sequence[int] = ()  # Those that may be notes.
    headings: Sequence[int] = ()  # Those that may belong to the header.

    def values(self, rows: int | slice | NDArray[np.intp]) -> Floats:
        """Give these rows of the wanted columns, one column after another."""
        return np.array([column.values[rows] for column in self.columns])

    def tally_of(self, start: int, stop: int | None) -> Tally:
        return Tally.of([column.values[start:stop] for column in self.columns])

    def rows_with_numbers(self) -> NDArray[np.intp]:
        if self.tally.n_rows == len(self.kinds):
            return np.arange(len(self.kinds))
        return np.flatnonzero(self.kinds == Kind.NUMBERS)


def parse(
    section: Section, header: Header, notation: Notation, options: Scan
) -> Parsed | list[int]:
    """Read a section's cells, or list the columns whose decimal mark must be settled first."""
    plain = (
        section.plain_numbers(header.positions, notation.decimal, notation.in_doubt)
        if header.positions
        else []
    )
    if plain is not None:
        columns = list(map(Numbers, plain))
    else:
        texts = dict(zip(header.positions, section.text(header.positions), strict=True))
        if marked := [i for i in notation.in_doubt if numbers.holds(texts[i], ".,")]:
            return marked
        words = [code for code in options.missing_values if isinstance(code, str)]
        columns = [
            numbers.parse_numbers(text, notation.decimal or ".", words) for text in texts.values()
        ]
        columns = [
            column._replace(values=section.with_stored_numbers(position, column.values))
            for position, column in zip(texts, columns, strict=True)
        ]
    if codes := options.missing_numbers():
        columns = [
            column._replace(values=np.where(np.isin(column.values, codes), np.nan, column.values))
            for column in columns
        ]
    judged = [column.values for column in columns] or [_zero_where_keyed(section, header)]
    tally = Tally.of(judged)
    kinds = np.zeros(len(judged[0]), np.uint8)
    if tally.n_rows < len(kinds):
        rows = np.flatnonzero(reduce(np.logical_and, map(np.isnan, judged)))
        kinds[rows] = section.kinds(rows) if len(rows) else Kind.MISSING
        for column in columns:
            if column.unreadable is not None:
                kinds[column.unreadable & (kinds == Kind.MISSING)] = Kind.UNREADABLE
    comments = section.doubtful_comments()
    keys = list(map(section.keys, header.key_positions))
    return Parsed(section, columns, keys, kinds, tally, comments[kinds[comments] == Kind.NUMBERS])


def _zero_where_keyed(section: Section, header: Header) -> Floats:
    """Stand in for the numbers where none is wanted, so that any row with a key is data."""
    is_empty = map(numbers.is_empty, section.text(header.key_positions))
    return np.where(reduce(np.logical_and, is_empty), np.nan, 0)


def without_top_and_notes(
    sections: Iterable[Parsed], header: Header
) -> Iterator[tuple[Parsed, bool]]:
    """Mark what lies above and below the data. Also tell the last section that has a number."""
    waiting: list[Parsed] = []
    has_begun = False
    first_row: list[str] = []
    above: list[int] = []  # The kinds of the last few rows that have been yielded.
    for parsed in sections:
        if parsed.tally.n_rows and not first_row:
            parsed.headings = _doubtful_headings(parsed, header)
            first_row = parsed.section.cells_of(int((parsed.kinds == Kind.NUMBERS).argmax()))
        has_begun = has_begun or _mark_top(parsed, header)
        too_many = sum(len(each.kinds) for each in waiting) > _MOST_WAITING_ROWS
        if parsed.tally.n_rows or too_many or len(waiting) > _MOST_WAITING_SECTIONS:
            for each in waiting:
                above = [*above, *each.kinds[-_MOST_NOTES:].tolist()][-_MOST_NOTES:]
                yield each, False
            waiting = []
        waiting.append(parsed)
    if waiting:
        if waiting[0].tally.n_rows and 0 not in header.positions:
            waiting[0].notes = _doubtful_notes(waiting[0], above, first_row)
        _mark_notes(waiting, header)
    yield from ((each, each is waiting[0]) for each in waiting)


def _mark_top(parsed: Parsed, header: Header) -> bool:
    """Mark the empty rows above the data, and a row of units. Say whether the data have begun."""
    if parsed.kinds[:1].tolist() == [Kind.NUMBERS]:
        return True
    filled = np.flatnonzero(parsed.kinds < Kind.EMPTY)
    # A column that holds nothing but words must be an error, and not a table of no rows.
    if header.is_written and parsed.tally.n_rows and _is_words(parsed, filled[0], header):
        filled = filled[1:]
    parsed.kinds[: filled[0] if len(filled) else None] = Kind.NOT_DATA
    return len(filled) > 0


def _mark_notes(sections: Sequence[Parsed], header: Header) -> None:
    """Mark the rows below the last number that are not data."""
    has_numbers = sections[0].tally.n_rows
    is_past_empty_row = False
    for parsed in sections:
        start = parsed.rows_with_numbers()[-1] + 1 if parsed.tally.n_rows else 0
        kinds = parsed.kinds[start:]
        is_empty = (kinds == Kind.EMPTY) | (kinds == Kind.BLANK)
        if has_numbers:
            is_note = np.logical_or.accumulate(is_empty) | is_past_empty_row
            is_past_empty_row |= bool(is_empty.any())
            if not header.positions:  # The other cells may be data that lack their key.
                for i in np.flatnonzero(is_note & (kinds < Kind.EMPTY)).tolist():
                    is_note[i] = _is_sentence(parsed.section.cells_of(start + i)[0])
            for i in np.flatnonzero(kinds == Kind.RAGGED).tolist():
                is_note[i] &= not _looks_cut(parsed.section.cells_of(start + i), header)
            for i in np.flatnonzero((kinds == Kind.UNREADABLE) & is_note).tolist():
                texts = parsed.section.cells_of(start + i)
                is_note[i] = not any(_BOUND.fullmatch(texts[at]) for at in header.positions)
            for i in np.flatnonzero((kinds == Kind.UNREADABLE) & ~is_note).tolist():
                is_note[i] = _is_words(parsed, start + i, header)
                if not is_note[i]:
                    break  # This row is an error, whatever follows.
            kinds[is_note] = Kind.NOT_DATA
        kinds[is_empty] = Kind.NOT_DATA


def _doubtful_headings(parsed: Parsed, header: Header) -> list[int]:
    """Find the second row of a header as pandas writes it, with nothing above the row labels."""
    if not header.is_written or header.names[0].strip():
        return []
    first, *others = parsed.rows_with_numbers()[:_MOST_NOTES].tolist()
    labels = [parsed.section.cells_of(row)[0].strip() for row in (first, *others)]
    return [first] if others and not labels[0] and all(labels[1:]) else []


def _doubtful_notes(parsed: Parsed, above: list[int], first_row: Sequence[str]) -> list[int]:
    """List the last rows with a number that read like "Source: INSEE, 2024", unlike the first."""
    rows, usual = parsed.rows_with_numbers()[-_MOST_NOTES:].tolist(), _signs_of_prose(first_row)
    found = []
    for row in rows:
        kinds = [*above, *parsed.kinds[max(row - _MOST_NOTES, 0) : row].tolist()][-_MOST_NOTES:]
        signs = _signs_of_prose(parsed.section.cells_of(row)) - usual
        is_apart = Kind.EMPTY in kinds or Kind.BLANK in kinds
        if (signs and is_apart) or signs >= {"heading", "spaced"}:
            found.append(row)
    return found


def _signs_of_prose(row: Sequence[str]) -> set[str]:
    signs = {
        "heading": re.search(r"^#[^\d]+ |:(\s|$)", row[0]),
        "long": len(row[0].split()) > 3,
        "spaced": cells.is_word(row[0]) and len(row) > 1 and re.match(r" \S", row[1]),
    }
    return {sign for sign, is_present in signs.items() if is_present}


def _is_words(parsed: Parsed, row: int, header: Header) -> bool:
    if parsed.kinds[row] != Kind.UNREADABLE:
        return False
    texts = parsed.section.cells_of(row)
    return all(
        column.unreadable is not None and column.unreadable[row] and cells.is_word(texts[position])
        for position, column in zip(header.positions, parsed.columns, strict=True)
    )


def _looks_cut(row: Sequence[str], header: Header) -> bool:
    """Tell a short row of data from a note such as "Source: INSEE, 2024"."""
    wanted = [row[position] for position in header.positions if position < len(row)]
    return (
        any(map(cells.is_number, wanted))
        and not any(map(cells.is_word, wanted))
        and not _is_sentence(row[0])
    )


def _is_sentence(cell: str) -> bool:
    return ":" in cell or len(cell.split()) > 3


def finish(parsed: Parsed, header: Header) -> Part:
    """Give the rows of data, after refusing the first one that cannot be read."""
    section, kinds = parsed.section, parsed.kinds
    if len(header.names) == 1:  # The only cell of a blank line is missing.
        kinds[(kinds == Kind.BLANK) | (kinds == Kind.EMPTY)] = Kind.MISSING
    _refuse_faults(parsed, header)
    is_whole = kinds.max(initial=0) <= Kind.MISSING
    rows = None if is_whole else np.flatnonzero(kinds <= Kind.MISSING)
    shown = None if is_whole else np.flatnonzero(kinds <= Kind.EMPTY)
    columns = [column.values if rows is None else column.values[rows] for column in parsed.columns]
    piece = Piece(
        columns,
        len(kinds if rows is None else rows),
        section.place if rows is None else lambda row: section.place(int(rows[row])),
        () if rows is None else np.searchsorted(rows, np.flatnonzero(kinds == Kind.EMPTY)).tolist(),
        [
            keys if rows is None else Values(keys.data.take(rows), keys.convert)
            for keys in parsed.keys
        ],
    )
    return Part(
        piece,
        section.progress,
        header.names,
        header.positions,
        partial(section.all_columns, shown),
        section.lines if is_whole else None,
        [
            _units(column, rows, count)
            for column, count in zip(parsed.columns, parsed.tally.counts, strict=False)
        ],
    )


def _units(column: Numbers, rows: NDArray[np.intp] | None, count: float) -> dict[str, int]:
    """Give the first two units among the numbers of these rows, each with a row that has it."""
    if not count:
        return {}
    if column.units is None and count == len(column.values) and rows is None:
        return {"": 0}
    unseen = ~np.isnan(column.values if rows is None else column.values[rows])
    if column.units is None:
        return {"": int(unseen.argmax())} if unseen.any() else {}
    units = column.units if rows is None else column.units.take(rows)
    found: dict[str, int] = {}
    while unseen.any() and len(found) < 2:
        row = int(unseen.argmax())
        found[units[row].as_py()] = row
        unseen &= ~to_mask(pc.equal(units, units[row]))
    return found


def _refuse_faults(parsed: Parsed, header: Header) -> None:
    section, kinds = parsed.section, parsed.kinds
    faults = [(int(row), -1) for row in np.flatnonzero(kinds == Kind.RAGGED)[:1]]
    for position, column in zip(header.positions, parsed.columns, strict=True):
        if column.unreadable is not None:
            rows = np.flatnonzero(column.unreadable & (kinds != Kind.NOT_DATA))
            faults += [(int(row), position) for row in rows[:1]]
    # A row that has been left out as totals is in no doubt.
    doubts = [
        int(row)
        for row in (*parsed.comments, *parsed.notes, *parsed.headings)
        if kinds[row] == Kind.NUMBERS
    ]
    if doubts and (row := min(doubts)) < min(faults, default=(len(kinds), 0))[0]:
        if row in parsed.comments:
            raise section.comment_error(row)
        if row in parsed.headings:
            raise value_error(
                "{place} may be a row of data or a second row of the header: remove it, or give it "
                "a label in its first cell",
                place=section.place(row),
            )
        raise value_error(
            "{place} may be a row of data or a note: remove it, or write it like the other rows "
            "and with no empty row above it",
            place=section.place(row),
        )
    if not faults:
        return
    row, position = min(faults)
    if position < 0:
        raise section.ragged_error(row)
    cell = section.text([position])[0][row : row + 1]
    place, shown = section.name_cell(row, header, position), cell[0].as_py()[:60]
    if marks := list(numbers.decimal_evidence(numbers.without_units(cell)[0])):
        raise value_error(
            "{place}: {cell!r} is a number only if the decimal mark is {mark!r}, but the file is "
            "read with the other one, from its other cells or {option}: use one mark throughout",
            place=place,
            cell=shown,
            mark=marks[0],
            option=Option("decimal"),
        )
    raise value_error(
        "{place}: {cell!r} is not a number: correct it, or declare it with {option} if it stands "
        "for a missing value",
        place=place,
        cell=shown,
        option=Option("missing_values"),
    )

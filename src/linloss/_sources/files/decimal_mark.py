"""Settling a file's decimal mark from its cells."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from linloss._base.errors import Option, ReadingOption, value_error
from linloss._sources.files import numbers
from linloss._sources.files.base import ArrowArray
from linloss._sources.files.header import Header
from linloss._sources.files.section import Section


class Notation(NamedTuple):
    """What is known of how the wanted columns write their numbers."""

    decimal: str | None
    # The positions of the columns in which a point or a comma could still mean something else.
    in_doubt: frozenset[int] = frozenset()


def settle(
    sections: Iterable[Section], header: Header, usual: str | None, needed: Collection[int]
) -> Notation:
    """Read until the marks of the needed columns are explained, or refuse an ambiguous cell."""
    decimal = None
    shown: set[int] = set()
    doubts: dict[int, ValueError] = {}
    for section in sections:
        open_positions = [position for position in header.positions if position not in shown]
        evidence = []
        for position, text in zip(open_positions, section.text(open_positions), strict=True):
            if not numbers.holds(text, ".,"):
                continue
            digits = numbers.without_units(text)[0]
            if marks := numbers.decimal_evidence(digits):
                evidence += [(row, mark) for mark, row in marks.items()]
                shown.add(position)
                if usual != "," and min(evidence)[0] == 0:
                    break  # No other column can show a mark sooner.
            elif position not in doubts and (row := numbers.first_ambiguous(digits)) is not None:
                doubts[position] = _ambiguous(
                    text[row].as_py(), section.name_cell(row, header, position)
                )
        decimal = decimal or min(evidence, default=(0, None))[1]
        if decimal is None and doubts:
            if mark := _from_other_columns(section, header, usual):
                return Notation(mark)
        elif decimal == "." and usual == ",":
            # A French file may hold 48.8566 for a latitude beside 200.000 for a price.
            if shown.issuperset(needed):
                return Notation(".", frozenset(header.positions) - shown)
        elif decimal:
            return Notation(decimal)
    for position in doubts.keys() - shown:
        raise doubts[position]
    return Notation(decimal)


def of_number_columns(columns: Sequence[ArrowArray]) -> set[str]:
    """Give the marks shown by the columns that hold nothing but bare numbers."""
    return {
        mark
        for text in columns
        for mark in numbers.decimal_evidence(text)
        if numbers.parse_numbers(text, mark).unreadable is None
    }


def _from_other_columns(section: Section, header: Header, usual: str | None) -> str | None:
    marks = of_number_columns(section.text(header.others))
    if usual == "." and not any(
        numbers.holds(text, ",") for text in section.text(header.positions)
    ):
        marks.add(".")
    # The other columns may hold codes or dates, such as 1.2 or 31.12, so they cannot overrule the
    # custom that goes with the separator.
    return marks.pop() if len(marks) == 1 and usual in (None, *marks) else None


def _ambiguous(cell: str, place: str) -> ValueError:
    return value_error(
        "{place}: {cell!r} is ambiguous, as the mark may set off decimals or thousands: pass "
        "{comma} or {point}",
        place=place,
        cell=cell,
        comma=Option("decimal", ","),
        point=ReadingOption("decimal", "."),
    )

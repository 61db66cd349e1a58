"""Settling a file's decimal mark from its cells."""

from collections.abc import Iterable, Sequence

from linloss._base.errors import Option, ReadingOption, value_error
from linloss._sources.files import numbers
from linloss._sources.files.base import ArrowArray
from linloss._sources.files.section import Header, Section


def settle(sections: Iterable[Section], layout: Header, usual: str | None) -> str | None:
    """Read until a cell shows the mark. None means that no wanted number has one."""
    doubt = None
    for section in sections:
        columns = section.text(layout.positions)
        if mark := _first_shown(columns):
            return mark
        for position, text in zip(layout.positions, columns, strict=True):
            if (row := numbers.first_ambiguous(text)) is not None:
                cell = text[row].as_py()
                marks = of_number_columns(section.text(layout.others))
                if "." in cell and usual == ".":
                    marks.add(".")
                # The other columns may hold codes or dates, such as 1.2 or 31.12, so they cannot
                # overrule the custom that goes with the separator.
                if len(marks) == 1 and usual in (None, *marks):
                    return marks.pop()
                doubt = doubt or _ambiguous(cell, layout.name_cell(section, row, position))
                break
    if doubt:
        raise doubt
    return None


def of_number_columns(columns: Sequence[ArrowArray]) -> set[str]:
    """Give the marks shown by the columns that hold nothing but numbers."""
    return {
        mark
        for text in columns
        for mark in numbers.decimal_evidence(text)
        if numbers.parse_numbers(text, mark)[1] is None
    }


def _first_shown(columns: Sequence[ArrowArray]) -> str | None:
    shown = []
    for text in columns:
        shown += [(row, mark) for mark, row in numbers.decimal_evidence(text).items()]
        if shown and min(shown)[0] == 0:  # No other column can show one sooner.
            break
    return min(shown)[1] if shown else None


def _ambiguous(cell: str, where: str) -> ValueError:
    return value_error(
        "{place}: {cell!r} is ambiguous, as the mark may set off decimals or thousands: pass "
        "{comma} or {point}",
        place=where,
        cell=cell,
        comma=Option("decimal", ","),
        point=ReadingOption("decimal", "."),
    )

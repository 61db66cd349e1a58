"""Finding the header row, and the wanted columns in it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

from linloss._sources.table import unknown_column

Row: TypeAlias = Sequence[str]

HEADER_ROWS = 200


def _loosely(name: object) -> str:
    """Drop what a person does not count as a difference: case, spacing, Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def find_header(rows: Sequence[Row], names: Sequence[Any]) -> int | None:
    """Give the index of the first row that holds all these names."""
    wanted = set(map(_loosely, names))
    return next((i for i, row in enumerate(rows) if wanted.issubset(map(_loosely, row))), None)


def count_names(row: Row, names: Sequence[Any]) -> int:
    """Count the names that this row holds."""
    return len(set(map(_loosely, names)).intersection(map(_loosely, row)))


def likely_header(rows: Sequence[Row], names: Sequence[Any] = ()) -> list[str]:
    """Give the names in the row that has most of these, or else in the first row past a title."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    widest = max(map(len, filled), default=0)
    return max(filled, key=lambda row: (count_names(row, names), 2 * len(row) > widest), default=[])


def checked_names(header: list[str], where: str) -> list[str]:
    """Refuse a header found without names that looks like data, as that row would be lost."""
    if not any(re.search(r"[^\d\s.,eE+-]|^[eE]", name) for name in header):
        raise ValueError(f"{where} has no header: add a first row that names the columns")
    return header


def no_header(header: list[str], names: Sequence[Any], where: str) -> ValueError:
    """Explain why no row holds all the names, given the likeliest header."""
    if not header:
        return ValueError(f"{where} is empty")
    present = set(map(_loosely, header))
    absent = next((name for name in names if _loosely(name) not in present), names[0])
    # A file that is not a table at all can have cells of any length.
    return unknown_column(absent, [name[:80] for name in header], where)


def match_columns(header: Row, names: Sequence[Any], where: str) -> list[int]:
    """Give the position of each name. An exact spelling wins over a loose one."""
    alike = defaultdict(list)
    for position, cell in enumerate(header):
        alike[_loosely(cell)].append(position)
    taken: dict[int, Any] = {}
    for name in names:
        found = alike[_loosely(name)]
        found = [i for i in found if header[i].strip() == str(name).strip()] or found
        if not found:
            raise unknown_column(name, header, where)
        if len(found) > 1:
            raise ValueError(
                f"{where} has the column {name!r} twice, at positions {found[0] + 1} and "
                f"{found[1] + 1}: rename one"
            )
        if found[0] in taken:
            raise ValueError(f"{taken[found[0]]!r} and {name!r} are the same column of {where}")
        taken[found[0]] = name
    return list(taken)

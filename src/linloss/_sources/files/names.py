"""Matching the names that a user wants with those that a file has."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from linloss._base.errors import value_error
from linloss._sources.table import unknown_column


def loosely(name: object) -> str:
    """Drop what a person does not count as a difference: case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def match_columns(header: Sequence[str], names: Sequence[Any], place: str) -> list[int]:
    """Give the position of each name. An exact spelling wins over a loose one."""
    alike = defaultdict(list)
    for position, cell in enumerate(header):
        alike[loosely(cell)].append(position)
    taken: dict[int, Any] = {}
    for name in names:
        found = alike[loosely(name)]
        found = [i for i in found if header[i].strip() == str(name).strip()] or found
        if not found:
            raise unknown_column(name, header, place)
        if len(found) > 1:
            raise value_error(
                "{place} has the column {name!r} twice, at positions {first} and {second}: rename "
                "one",
                place=place,
                name=name,
                first=found[0] + 1,
                second=found[1] + 1,
            )
        if found[0] in taken:
            raise value_error(
                "{first!r} and {second!r} are the same column of {place}",
                first=taken[found[0]],
                second=name,
                place=place,
            )
        taken[found[0]] = name
    return list(taken)

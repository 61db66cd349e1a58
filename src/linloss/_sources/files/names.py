"""Matching the names that a user wants with those that a file has."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from linloss._base.errors import value_error
from linloss._sources.table import unknown_column


class Wanted(NamedTuple):
    """The names of the columns to read as numbers, and of those to read as keys."""

    numbers: Sequence[Any]
    keys: Sequence[Any] = ()

    @property
    def names(self) -> list[Any]:
        return [*self.numbers, *self.keys]

    def positions(self, header: Sequence[str], place: str) -> tuple[list[int], list[int]]:
        """Give the positions of the numbers, and those of the keys."""
        found = _match_columns(header, self.names, place)
        return found[: len(self.numbers)], found[len(self.numbers) :]

    def as_spelled_in(self, header: Sequence[str], place: str) -> "Wanted":
        return Wanted(*([header[i] for i in each] for each in self.positions(header, place)))


def loosely(name: object) -> str:
    """Drop what a person does not count as a difference: case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def _match_columns(header: Sequence[str], names: Sequence[Any], place: str) -> list[int]:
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

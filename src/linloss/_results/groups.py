"""The result of a verb with `by`."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.tallies import Tallies
from linloss._base.errors import Argument, Message
from linloss._base.keys import as_group_key, as_text
from linloss._base.plain import json_ready
from linloss._base.types import Names
from linloss._render.document import Element, Grid, Heading, Paragraph
from linloss._render.wording import Wording
from linloss._results.result import Result, first_and_last, skipped_note
from linloss._sources.keys import Codes

_MOST_SHOWN = 30


class ResultsByGroup(Protocol):
    """The arrays from which one verb's results are built."""

    def result(self, group: int) -> Any:
        """Build the result of the group at this position."""

    def columns(self) -> dict[str, NDArray[Any]]:
        """Give each field for all the groups."""


@dataclass(frozen=True, repr=False, eq=False)
class Groups(Result, Mapping[Any, Any]):
    """A read-only mapping, in sorted order, from each key to the verb's result for its rows.

    A key whose rows are all skipped has no result, and is left out.

    Attributes:
        by: The names of the columns of keys. With several, each key is a tuple.
        overall: The result for all the rows together.
    """

    by: Names
    overall: Any
    _keys: tuple[Sequence[Hashable], ...]  # The distinct keys of each column.
    _codes: Codes  # Each group's position in those, with the shape (groups, columns).
    _results: ResultsByGroup

    def __len__(self) -> int:
        return len(self._codes)

    def __iter__(self) -> Iterator[Any]:
        return _each_key(self._keys, self._codes)

    def __contains__(self, key: object) -> bool:
        return self._position(key) is not None

    def __getitem__(self, key: Any) -> Any:
        if (position := self._position(key)) is None:
            raise KeyError(key)
        return self._results.result(position)

    def columns(self) -> dict[str, NDArray[Any]]:
        """Give a table with one row per group, the keys and then the fields, as a dict of arrays.

        `pandas.DataFrame` and `polars.DataFrame` accept it. A key's column that has the name of a
        field gets an underscore after it.
        """
        fields, table = self._results.columns(), dict[str, NDArray[Any]]()
        for name, keys, codes in zip(map(str, self.by), self._keys, self._codes.T, strict=True):
            while name in fields or name in table:
                name += "_"
            table[name] = _as_array(keys)[codes]
        return table | {name: np.array(values) for name, values in fields.items()}

    def to_dict(self) -> dict[str, Any]:
        """Give `by`, `overall`, and `groups`, a list of each one's `key` and fields."""
        groups = [
            {"key": json_ready(key), **self._results.result(position).to_dict()}
            for position, key in enumerate(self)
        ]
        return {"by": json_ready(self.by), "overall": self.overall.to_dict(), "groups": groups}

    def _position(self, key: Any) -> int | None:
        try:  # A key is found under any spelling that the data could have had.
            key = tuple(map(as_group_key, key)) if isinstance(key, tuple) else as_group_key(key)
        except ValueError:
            return None
        return self._positions.get(key)

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {key: position for position, key in enumerate(self)}

    def _label(self, position: int) -> str:
        codes = self._codes[position].tolist()
        return ", ".join(as_text(keys[code]) for keys, code in zip(self._keys, codes, strict=True))

    def _elements(self, wording: Wording) -> list[Element]:
        header, overall = zip(*self.overall._in_brief(wording), strict=True)
        names = ", ".join(map(str, self.by))
        shown: list[Any] = []

        def row(position: int) -> list[str]:
            shown.append(result := self._results.result(position))
            return [self._label(position), *(text for _, text in result._in_brief(wording))]

        rows = first_and_last(len(self), _MOST_SHOWN, row)
        title = wording.say(
            "By {names}: {groups}, {examples}",
            names=names,
            groups=wording.groups(len(self)),
            examples=wording.examples(self.overall.n),
        )
        notes: list[str] = []
        if len(shown) < len(self):
            columns = Argument("columns()")  # The command line has its own word for it.
            notes.append(
                Message(
                    "{n} groups are shown; {columns} gives them all.", n=len(shown), columns=columns
                )
            )
        if not all(getattr(result, "unique", True) for result in shown):
            notes.append(
                wording.say(
                    "Where the rank is not full, the group cannot determine every parameter, and "
                    "has the minimum-norm w."
                )
            )
        return [
            Heading(title),
            Grid([names, *header], [*rows, [wording.say("(overall)"), *overall]]),
            *map(Paragraph, notes),
            *skipped_note(wording, self.overall.n_skipped),
        ]


def groups_of(tallies: Tallies, by: Names, overall: Any, results: ResultsByGroup) -> Groups:
    return Groups(by, overall, *_keys_and_codes(tallies), results)


def keys_of(tallies: Tallies) -> Iterator[Hashable]:
    """Yield the key of each group."""
    return _each_key(*_keys_and_codes(tallies))


def _keys_and_codes(tallies: Tallies) -> tuple[tuple[Sequence[Hashable], ...], Codes]:
    """Take these from sorted tallies, the first of which has one record per group."""
    roles, codes, _, _ = next(iter(tallies.by_name.values()))
    return tuple(tallies.keys[role] for role in roles), codes


def _each_key(keys: Sequence[Sequence[Hashable]], codes: Codes) -> Iterator[Hashable]:
    columns = [map(own.__getitem__, each.tolist()) for own, each in zip(keys, codes.T, strict=True)]
    return columns[0] if len(columns) == 1 else zip(*columns, strict=True)


def _as_array(keys: Sequence[Any]) -> NDArray[Any]:
    """Give keys the one type that holds them all, or else write them as text."""
    kinds = {kind.__name__ for kind in set(map(type, keys))}
    if kinds == {"bool"} or (kinds <= {"int", "bool"} and -(2**63) <= keys[0] <= keys[-1] < 2**63):
        return np.array(keys)
    if kinds <= {"date", "datetime"} and not any(getattr(key, "tzinfo", None) for key in keys):
        return np.array(keys, "datetime64[D]" if kinds == {"date"} else "datetime64[us]")
    return np.array(keys if kinds == {"str"} else list(map(as_text, keys)), object)

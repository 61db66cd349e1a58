"""The columns that a writer moved into the names of folders, as in city=Lyon."""

from typing import Any

import numpy as np

from linloss._base.errors import value_error
from linloss._sources.files import cells
from linloss._sources.files.base import ArrowArray, Part, Reader
from linloss._sources.files.names import Wanted, loosely
from linloss._sources.files.paths import File
from linloss._sources.numbered import Numbered
from linloss._sources.values import Values


def split_wanted(wanted: Wanted, file: File, reader: Reader) -> tuple[Wanted, dict[Any, str]]:
    """Give what to read from the file, and the folder's spelling of each name that it lacks."""
    spelling = {loosely(column): column for column in file.folder_columns}
    found = [name for name in wanted.names if loosely(name) in spelling] if spelling else []
    header = reader.column_names() if found or not wanted.names else []
    held = set(map(loosely, header))
    in_path = {name: spelling[loosely(name)] for name in found if loosely(name) not in held}
    stored = Wanted(*([name for name in names if name not in in_path] for names in wanted))
    if not (stored.names or header):
        raise value_error("{place} is empty", place=file.name)
    # Some column must be read to count the rows, and any can be read as keys.
    return stored if stored.names else Wanted((), header[:1]), in_path


def with_folder_columns(part: Part, wanted: Wanted, in_path: dict[Any, str], file: File) -> Part:
    """Add the columns that the file's path gives."""
    piece, stored = part.piece, set(map(loosely, part.header))
    added = [
        column
        for column in file.folder_columns
        if column in (*file.own_columns, *in_path.values()) and loosely(column) not in stored
    ]
    header = [*part.header, *added]
    columns, positions = list(piece.columns), list(part.positions)
    units = list(part.units or [{"": 0}] * len(columns))
    for i, name in enumerate(wanted.numbers):
        if name in in_path:
            columns.insert(i, np.broadcast_to(_number(file, in_path[name]), piece.n_rows))
            positions.insert(i, header.index(in_path[name]))
            units.insert(i, {})
    own_keys = iter(piece.keys)
    keys = [
        _one_key(file.folder_columns[in_path[name]], piece.n_rows)
        if name in in_path
        else next(own_keys)
        for name in wanted.keys
    ]

    def all_columns() -> list[ArrowArray]:
        import pyarrow as pa

        n_shown = piece.n_rows + len(piece.empty_rows)
        values = (pa.scalar(file.folder_columns[column], pa.string()) for column in added)
        return [*part.cells(), *(pa.repeat(value, n_shown) for value in values)]

    completed = piece._replace(columns=columns, keys=keys)
    return Part(completed, part.progress, header, positions, all_columns, None, units)


def _one_key(value: str | None, n_rows: int) -> Values:
    return Values(
        np.zeros(n_rows, np.int8),
        lambda zeros: [Numbered(zeros, lambda rows: [value] * len(rows), is_untyped=True)],
    )


def _number(file: File, column: str) -> float:
    value = (file.folder_columns[column] or "").strip()
    if value.lower() in cells.WORDS:
        return cells.WORDS[value.lower()]
    try:
        return float(value.replace("_", "?"))
    except ValueError:
        raise value_error(
            "{place}, column {name!r}: {cell!r}, from the name of its folder, is not a number",
            place=file.name,
            name=column,
            cell=value,
        ) from None

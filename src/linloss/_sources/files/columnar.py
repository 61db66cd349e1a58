"""What the formats that store typed columns share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from linloss._base.errors import type_error
from linloss._sources.files.archive import damaged
from linloss._sources.files.base import ArrowTable, Part
from linloss._sources.frame_keys import arrow_keys
from linloss._sources.frames import Frame
from linloss._sources.table import Piece
from linloss._sources.values import Values

# A column of text in which the fractions stay numbers until the output's decimal mark is known.
MIXED = pa.sparse_union([pa.field("text", pa.string()), pa.field("fraction", pa.float64())])


def visible_names(schema: Any) -> list[str]:
    """List the columns, except an index that pandas stored."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    return [name for name in schema.names if name not in index]


def range_index(schema: Any, count_rows: Callable[[], int]) -> dict[str, range]:
    """Give a named index that pandas stored as a start and a step, and not as a column."""
    ranges = {
        str(index["name"]): range(index["start"], index["stop"], index["step"])
        for index in (schema.pandas_metadata or {}).get("index_columns", [])
        if isinstance(index, dict) and index.get("name") is not None
    }
    # The description outlives a filter on the rows, and pandas then ignores it too.
    return {name: values for name, values in ranges.items() if len(values) == count_rows()}


def with_index(
    tables: Iterable[ArrowTable], index: dict[str, range], first_row: int
) -> Iterator[ArrowTable]:
    """Add such an index as the last column, where pandas stores any other."""
    for table in tables:
        indexed = table
        for name, values in index.items():
            own = values[first_row : first_row + len(table)]
            column = pa.array(own.start + own.step * np.arange(len(own), dtype=np.int64))
            label = "__index_level_0__" if name in table.column_names else name
            indexed = indexed.append_column(label, column)
        first_row += len(table)
        yield indexed


def is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string())


def keys_of(table: ArrowTable, names: Sequence[str], place: str) -> list[Values]:
    """Open these columns as keys. Text is numbered at once, as this may be a worker's thread."""
    keys = []
    for name in names:
        field, column = table.field(name), table[name]
        # A type such as pandas' periods stores numbers that would mean nothing as keys.
        unregistered = (field.metadata or {}).get(b"ARROW:extension:name", b"")
        if kind := getattr(field.type, "extension_name", unregistered.decode(errors="replace")):
            raise type_error(
                "column {name!r} of {place} has the type {kind}, which cannot be a key: store it "
                "as text",
                name=name,
                place=place,
                kind=kind,
            )
        keys.append(arrow_keys(column.dictionary_encode() if is_text(field.type) else column))
    return keys


def parts_of(
    table: ArrowTable, names: Sequence[str], keys: Sequence[Values], place: str, progress: float
) -> Iterator[Part]:
    """Give a table's rows, with these columns as numbers and these keys beside them."""
    start, header = 0, table.column_names
    position = {name: i for i, name in enumerate(header)}
    positions = [position[name] for name in names]
    numbers = Frame(table.select(positions), where=place)
    for piece in numbers.read(names) if names else [Piece([], len(table))]:
        rows, stop = table.slice(start, piece.n_rows), start + piece.n_rows
        keyed = piece._replace(keys=[each.rows(start, stop) for each in keys])
        yield Part(keyed, progress, header, positions, rows.itercolumns)
        start = stop


@contextmanager
def reporting_damage(place: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        # pyarrow reports damage as an OSError that has no number.
        if getattr(error, "errno", None):
            raise
        raise damaged(place, error) from error

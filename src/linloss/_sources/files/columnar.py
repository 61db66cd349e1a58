"""What the formats that store typed columns share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from linloss._sources.files.archive import damaged
from linloss._sources.files.base import ArrowTable, Part
from linloss._sources.files.names import match_columns
from linloss._sources.frames import Frame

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


def stored_names(header: Sequence[str], names: Sequence[Any], place: str) -> list[str]:
    return [header[position] for position in match_columns(header, names, place)]


def parts_of(
    tables: Iterable[ArrowTable], wanted: list[str], place: str, progress: float
) -> Iterator[Part]:
    for table in tables:
        start, header = 0, table.column_names
        position = {name: i for i, name in enumerate(header)}
        positions = [position[name] for name in wanted]
        for piece in Frame(table.select(positions), where=place).read(wanted):
            rows = table.slice(start, piece.n_rows)
            yield Part(piece, progress, header, positions, rows.itercolumns)
            start += piece.n_rows


@contextmanager
def reporting_damage(place: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, OSError) as error:
        # pyarrow reports damage as an OSError that has no number.
        if getattr(error, "errno", None):
            raise
        raise damaged(place, error) from error

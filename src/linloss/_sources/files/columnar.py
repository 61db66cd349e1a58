"""What the formats that store typed columns share."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from linloss._sources.files.archive import damaged
from linloss._sources.files.base import ArrowTable, Part
from linloss._sources.files.names import match_columns
from linloss._sources.frames import Frame


def visible_names(schema: Any) -> list[str]:
    """List the columns, except an index that pandas stored."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    return [name for name in schema.names if name not in index]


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

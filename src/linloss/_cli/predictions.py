"""The rows of the input, each with its estimate."""

import codecs
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import linloss
from linloss._base.atomic import atomic_write
from linloss._base.errors import type_error, value_error
from linloss._cli import csv_output
from linloss._cli.estimates import Estimated, estimates_of
from linloss._cli.models import columns_of
from linloss._cli.outputs import TABLE_FORMATS, output_format
from linloss._sources.files.arrays import from_floats, text_scalar
from linloss._sources.files.base import ArrowArray, Dialect, Part
from linloss._sources.files.columnar import MIXED
from linloss._sources.files.names import loosely
from linloss._sources.files.prefetch import map_ahead
from linloss._sources.files.table import Files

_MOST_THREADS = 4
_BARE_NUMBER = r"^[\s\pZ]*[-+−]?[\d\pZ'’.,]*[.,]\d+(?:[eE][-+]?\d+)?[\s\pZ]*$"
# This has a unit or not. A date such as 31.12.2026 reads the same under either mark.
_MARKED_NUMBER = (
    r"^[^\pL\d]*(?:[\d\pZ'’,]*\.\d+|[\d\pZ'’.]*,\d+|\d{1,3}(?:[.,]\d{3})+)(?:[eE][-+]?\d+)?\D*$"
)

# A column is known across files by its name, and by how many of that name come before it.
Key: TypeAlias = tuple[str, int]


def write_predictions(
    table: Files, theta: linloss.Theta, missing: Any, output: Path | None
) -> None:
    """Write every column of the table and then ŷ, to a file or to standard output."""
    kind = output_format(output, TABLE_FORMATS) if output else "csv"
    wanted = columns_of([theta])
    with closing(estimates_of(table, theta, missing)) as estimates:
        first = next(estimates)
        rows: Iterable[Estimated] = chain([first], estimates)
        samples = table.first_parts(*wanted) if len(table.paths) > 1 else [first.part]
        if output and kind == "parquet":
            with atomic_write(output) as file:
                _write_parquet(rows, samples, file)
            return
        dialects = list(table.dialects(*wanted))
        dialect = csv_output.first_dialect(dialects)
        rows = _with_one_mark(rows, dialects, dialect.decimal, table.file_names)
        with csv_output.opened(output, dialect) as (file, dialect):
            write_csv(rows, samples, file, dialect)


def _with_one_mark(
    rows: Iterable[Estimated], dialects: Sequence[Dialect | None], decimal: str, files: list[str]
) -> Iterator[Estimated]:
    """Keep out any number that the output's decimal mark would turn into another."""
    for part, y_hat in rows:
        own = dialects[part.file]
        if own is None:
            yield Estimated(part._replace(cells=partial(_remarked, part, decimal)), y_hat)
            continue
        # Converting is not safe, as a column that was not read may hold codes such as 1.10.
        for column in part.cells() if own.decimal != decimal else ():
            if len(found := column.filter(pc.match_substring_regex(column, _MARKED_NUMBER))):
                raise value_error(
                    "{place} has {cell!r}, and its decimal mark is not that of {first}: write a "
                    ".parquet file with -o, or take each file alone",
                    place=files[part.file],
                    cell=found[0].as_py(),
                    first=next(name for name, each in zip(files, dialects, strict=True) if each),
                )
        yield Estimated(part, y_hat)


def _remarked(part: Part, decimal: str) -> list[ArrowArray]:
    """Give all the columns, with this mark in the wanted numbers that are stored as text."""
    cells = list(part.cells())
    for position, values in zip(part.positions, part.piece.columns, strict=True):
        if cells[position].type in (pa.string(), MIXED):
            text = csv_output.as_text(cells[position], "", decimal)
            read = csv_output.as_text(_as_read(part, values), "", decimal)
            is_bare = pc.match_substring_regex(text, _BARE_NUMBER)
            cells[position] = pc.coalesce(pc.if_else(is_bare, read, text), text)
    return cells


def write_csv(
    rows: Iterable[Estimated], samples: Iterable[Part], file: BinaryIO, dialect: Dialect
) -> None:
    columns: dict[Key, str] = {}
    for part in samples:
        columns |= {
            key: name for key, name in _keyed(part.header, part.header) if key not in columns
        }
    header = [*columns.values(), _free_name("y_hat", columns.values())]

    def render(estimated: Estimated) -> list[bytes | memoryview]:
        part, y_hat = estimated.part, from_floats(estimated.y_hat)
        # Copying each line is several times faster than splitting it and joining it again.
        lines = (
            part.lines(dialect.separator)
            if part.lines and list(part.header) == header[:-1]
            else None
        )
        if (
            lines
            and dialect.separator != dialect.decimal
            and not any(map(csv_output.holds_formula, lines.others))
        ):
            return [csv_output.extended(lines.text, y_hat, dialect), b"\n"]
        found = dict(_keyed(part.header, part.cells()))
        cells = [found.get(key, pa.nulls(len(y_hat), pa.string())) for key in columns]
        return [csv_output.lines_of(header, [*cells, y_hat], dialect)]

    for index, pieces in enumerate(map_ahead(render, rows, most_threads=_MOST_THREADS)):
        if index == 0:
            file.write(codecs.BOM_UTF8 * dialect.byte_order_mark)
            file.write(
                csv_output.lines_of(
                    header, [pa.repeat(text_scalar(name), 1) for name in header], dialect
                )
            )
        file.writelines(pieces)


def _write_parquet(rows: Iterable[Estimated], samples: Iterable[Part], file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    fields: dict[Key, Any] = {}
    for part in samples:
        for key, (name, column) in _keyed(
            part.header, zip(part.header, _typed_cells(part), strict=True)
        ):
            fields[key] = _widened(fields.get(key), pa.field(name, column.type))
    # A spreadsheet may repeat a name or leave several blank, which Parquet readers refuse.
    taken, names = {field.name for field in fields.values()}, list[str]()
    for field in fields.values():
        names.append(
            _free_name(field.name, {*names, *taken}) if field.name in names else field.name
        )
    types = [field.type for field in fields.values()]
    schema = pa.schema(
        [*zip(names, types, strict=True), (_free_name("y_hat", names), pa.float64())]
    )
    try:
        writer = pq.ParquetWriter(file, schema)
    except pa.ArrowException:
        for field in schema:
            _check_storable(field)
        raise
    with writer:
        for part, y_hat in rows:
            found = dict(_keyed(part.header, _typed_cells(part)))
            cells = [
                _cast(found.get(key, pa.nulls(len(y_hat))), field) for key, field in fields.items()
            ]
            writer.write_table(pa.Table.from_arrays([*cells, from_floats(y_hat)], schema=schema))


def _check_storable(field: Any) -> None:
    import pyarrow.parquet as pq

    try:
        pq.ParquetWriter(pa.BufferOutputStream(), pa.schema([field])).close()
    except pa.ArrowException:
        raise type_error(
            "column {name!r} holds {kind}, which Parquet cannot: remove it from the input, or "
            "store it as text",
            name=field.name,
            kind=str(field.type),
        ) from None


def _typed_cells(part: Part) -> list[ArrowArray]:
    """Give all the columns, with the numbers that were read in place of their text."""
    cells = [
        csv_output.as_text(each, "", ".") if each.type == MIXED else each for each in part.cells()
    ]
    for position, values in zip(part.positions, part.piece.columns, strict=True):
        if pa.types.is_string(cells[position].type):
            cells[position] = _as_read(part, values)
    return cells


def _as_read(part: Part, values: Any) -> ArrowArray:
    return from_floats(np.insert(values, list(part.piece.empty_rows), np.nan))


def _widened(field: Any, other: Any) -> Any:
    """Give a type that holds the values of both."""
    if field is None or field.type == other.type:
        return field or other
    kinds = [
        getattr(each.type, "value_type", each.type)
        if pa.types.is_dictionary(each.type)
        else each.type
        for each in (field, other)
    ]
    try:
        widened = pa.unify_schemas(
            [pa.schema({field.name: kind}) for kind in kinds], promote_options="permissive"
        ).field(0)
    except pa.ArrowException:
        raise _no_common_type(field.name, *kinds) from None
    # pyarrow checks that a float holds an integer, but rounds a decimal without a word.
    if any(_decimals(kind) - _decimals(widened.type) for kind in kinds):
        raise _no_common_type(field.name, *kinds)
    return widened


def _decimals(kind: Any) -> set[tuple[str, ...]]:
    """Give the path to each decimal within a type."""
    if pa.types.is_dictionary(kind):
        return _decimals(kind.value_type)
    if pa.types.is_decimal(kind):
        return {()}
    return {
        (field.name if pa.types.is_struct(kind) else "", *path)
        for field in map(kind.field, range(kind.num_fields))
        for path in _decimals(field.type)
    }


def _cast(column: ArrowArray, field: Any) -> ArrowArray:
    try:
        return column if column.type == field.type else column.cast(field.type)
    except pa.ArrowException:
        raise _no_common_type(field.name, column.type, field.type) from None


def _no_common_type(name: str, first: Any, second: Any) -> ValueError:
    return value_error(
        "column {name!r} holds {first} in one file and {second} in another, and one type cannot "
        "keep both: write a .csv file, or take each file alone",
        name=name,
        first=str(first),
        second=str(second),
    )


def _keyed(names: Iterable[str], values: Iterable[Any]) -> Iterator[tuple[Key, Any]]:
    seen = Counter[str]()
    for name, value in zip(map(loosely, names), values, strict=True):
        yield (name, seen[name]), value
        seen[name] += 1


def _free_name(name: str, taken: Container[str]) -> str:
    candidates = chain([name], (f"{name}_{n}" for n in count(2)))
    return next(each for each in candidates if each not in taken)

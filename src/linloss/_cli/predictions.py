"""The rows of the input, each with its estimate."""

import codecs
import sys
from collections import Counter
from collections.abc import Container, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

import linloss
from linloss._base.atomic import atomic_write
from linloss._base.errors import Message, value_error
from linloss._base.language import language
from linloss._base.terminal import show
from linloss._base.types import Floats
from linloss._cli import csv_output
from linloss._cli.outputs import output_format
from linloss._inputs.faults import no_rows
from linloss._sources.files.arrays import from_floats, text_scalar
from linloss._sources.files.base import ArrowArray, Dialect, Part
from linloss._sources.files.names import loosely
from linloss._sources.files.prefetch import map_ahead
from linloss._sources.files.table import Files
from linloss._sources.table import Piece

_USUAL = {"en": Dialect(",", ".", True), "fr": Dialect(";", ",", True)}
_MOST_THREADS = 4

# A column is known across files by its name, and by how many of that name come before it.
Key: TypeAlias = tuple[str, int]


class _Estimated(NamedTuple):
    part: Part
    y_hat: Floats


@dataclass
class _OnePiece:
    """A piece already read, as a table."""

    names: list[str]
    piece: Piece

    def column_names(self) -> list[str]:
        return self.names

    def read(self, names: Sequence[Any]) -> Iterator[Piece]:
        yield self.piece


def write_predictions(
    table: Files, theta: linloss.Theta, missing: Any, output: Path | None
) -> None:
    """Write every column of the table and then ŷ, to a file or to standard output."""
    kind = output_format(output, ("csv", "tsv", "txt", "parquet")) if output else "csv"
    names = list(theta.w)
    with closing(_estimates(table, theta, missing)) as estimates:
        first = next(estimates)
        rows = chain([first], estimates)
        samples = table.first_parts(names) if len(table.paths) > 1 else [first.part]
        if output and kind == "parquet":
            with atomic_write(output) as file:
                _write_parquet(rows, samples, file)
            return
        dialect = table.dialect(names) or _USUAL[language()]
        if output is None:
            write_csv(rows, samples, sys.stdout.buffer, dialect._replace(byte_order_mark=False))
            return
        with atomic_write(output) as file:
            write_csv(
                rows, samples, file, dialect._replace(separator="\t") if kind == "tsv" else dialect
            )


def _estimates(
    table: Files, theta: linloss.Theta, missing: Any
) -> Generator[_Estimated, None, None]:
    names, n_rows, n_skipped = list(theta.w), 0, 0
    with closing(table.parts(names, whole=True)) as parts:
        for part in parts:
            piece = part.piece
            if piece.n_rows:
                y_hat = linloss.predict(_OnePiece(names, piece), *theta, missing=missing)
            else:
                y_hat = np.full(len(piece.empty_rows), np.nan)
            n_rows += piece.n_rows
            n_skipped += int(np.isnan(y_hat).sum()) - len(piece.empty_rows)
            if len(y_hat):
                yield _Estimated(part, y_hat)
    if not n_rows:
        raise no_rows()
    if n_skipped:
        note = Message(
            "no estimate for {n_skipped} of {n} rows (missing values)",
            n_skipped=n_skipped,
            n=n_rows,
        )
        show(f"linloss: {note}", sys.stderr)


def write_csv(
    rows: Iterable[_Estimated], samples: Iterable[Part], file: BinaryIO, dialect: Dialect
) -> None:
    columns: dict[Key, str] = {}
    for part in samples:
        columns |= {
            key: name for key, name in _keyed(part.header, part.header) if key not in columns
        }
    header = [*columns.values(), _free_name("y_hat", columns.values())]

    def render(estimated: _Estimated) -> list[bytes | memoryview]:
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


def _write_parquet(rows: Iterable[_Estimated], samples: Iterable[Part], file: BinaryIO) -> None:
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
    with pq.ParquetWriter(file, schema) as writer:
        for part, y_hat in rows:
            found = dict(_keyed(part.header, _typed_cells(part)))
            cells = [
                _cast(found.get(key, pa.nulls(len(y_hat))), field) for key, field in fields.items()
            ]
            writer.write_table(pa.Table.from_arrays([*cells, from_floats(y_hat)], schema=schema))


def _typed_cells(part: Part) -> list[ArrowArray]:
    """Give all the columns, with the numbers that were read in place of their text."""
    cells = list(part.cells())
    for position, values in zip(part.positions, part.piece.columns, strict=True):
        if pa.types.is_string(cells[position].type):
            cells[position] = from_floats(np.insert(values, list(part.piece.empty_rows), np.nan))
    return cells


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
        return pa.unify_schemas(
            [pa.schema({field.name: kind}) for kind in kinds], promote_options="permissive"
        ).field(0)
    except pa.ArrowException:
        raise _no_common_type(field.name, *kinds) from None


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

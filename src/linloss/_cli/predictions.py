"""The rows of the input, each with its estimate."""

import sys
from collections.abc import Container, Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import linloss
from linloss._base.atomic import atomic_write
from linloss._base.terminal import show
from linloss._cli.csv_output import write_csv
from linloss._cli.outputs import output_format
from linloss._core.config import language
from linloss._sources.files.base import ArrowTable, Dialect, FileTable
from linloss._sources.table import Piece

_SEPARATORS = {"en": ",", "fr": ";"}
_DECIMALS = {"en": ".", "fr": ","}


class _OnePiece:
    """A piece already read, as a table."""

    def __init__(self, names: list[str], piece: Piece) -> None:
        self._columns = dict(zip(names, piece.columns, strict=True))
        self._piece = piece

    def column_names(self) -> list[str]:
        return list(self._columns)

    def read(self, names: Sequence[Any]) -> Iterator[Piece]:
        yield self._piece._replace(columns=[self._columns[name] for name in names])


def write_predictions(
    table: FileTable, theta: linloss.Theta, missing: Any, output: Path | None
) -> None:
    """Write every column of the table and then ŷ, to a file or to standard output."""
    kind = output_format(output, ("csv", "tsv", "txt", "parquet")) if output else "csv"
    with closing(_with_predictions(table, theta, missing)) as tables:
        if output is None:
            dialect = _dialect(table, list(theta.w))._replace(byte_order_mark=False)
            write_csv(tables, sys.stdout.buffer, dialect)
            return
        with atomic_write(output) as file:
            if kind == "parquet":
                _write_parquet(tables, file)
            else:
                dialect = _dialect(table, list(theta.w))
                separator = "\t" if kind == "tsv" else dialect.separator
                write_csv(tables, file, dialect._replace(separator=separator))


def _dialect(table: FileTable, names: list[str]) -> Dialect:
    lang = language()
    return table.dialect(names) or Dialect(_SEPARATORS[lang], _DECIMALS[lang], byte_order_mark=True)


def _with_predictions(
    table: FileTable, theta: linloss.Theta, missing: Any
) -> Generator[ArrowTable, None, None]:
    names = list(theta.w)
    header: list[str] = []
    n_rows = n_skipped = 0
    with closing(table.read_whole(names)) as pieces:
        for piece, rows in pieces:
            if not piece.n_rows:
                continue
            header = header or rows.column_names
            if sorted(rows.column_names) != sorted(header):
                raise ValueError("the files of the folder differ in their columns: take each alone")
            if rows.column_names != header:
                rows = rows.select(header)
            y_hat = linloss.predict(_OnePiece(names, piece), *theta, missing=missing)
            skipped = np.isnan(y_hat)
            n_rows += piece.n_rows
            n_skipped += int(skipped.sum())
            yield rows.append_column(_free_name("y_hat", header), pa.array(y_hat, mask=skipped))
    if not n_rows:
        raise ValueError("the data has no rows")
    if n_skipped:
        show(f"linloss: no estimate for {n_skipped} of {n_rows} rows (missing values)", sys.stderr)


def _free_name(name: str, taken: Container[str]) -> str:
    candidates = chain([name], (f"{name}_{n}" for n in count(2)))
    return next(each for each in candidates if each not in taken)


def _write_parquet(tables: Iterator[ArrowTable], file: BinaryIO) -> None:
    first = next(tables)
    # A spreadsheet may repeat a name or leave several blank, which Parquet readers refuse.
    names: list[str] = []
    for name in first.column_names:
        names.append(_free_name(name, {*names, *first.column_names}) if name in names else name)
    # The input's metadata describes a table without the new column.
    schema = first.rename_columns(names).schema.remove_metadata()
    with pq.ParquetWriter(file, schema) as writer:
        for table in (each.rename_columns(names) for each in chain([first], tables)):
            writer.write_table(table if table.schema == schema else table.cast(schema))

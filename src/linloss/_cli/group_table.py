"""The table of groups, as a file or as CSV on standard output."""

import codecs
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

import linloss
from linloss._base.atomic import atomic_write
from linloss._cli import csv_output
from linloss._cli.outputs import TABLE_FORMATS, output_format
from linloss._sources.files.arrays import from_floats, from_text, text_scalar
from linloss._sources.files.base import ArrowArray, ArrowTable, Dialect
from linloss._sources.files.names import Wanted
from linloss._sources.files.table import Files

_ROWS_AT_ONCE = 1 << 14


def write_groups(
    groups: "linloss.Groups", table: Files, inputs: Wanted, arguments: Namespace
) -> None:
    """Write what -o and --format csv ask for. `inputs` are the features and the other keys."""
    columns = groups.columns()
    rows = pa.Table.from_arrays(list(map(_as_arrow, columns.values())), list(columns))
    dialect = csv_output.first_dialect(table.dialects(*_columns_read(inputs, arguments)))
    output: Path | None = arguments.output
    if output and output_format(output, TABLE_FORMATS) == "parquet":
        import pyarrow.parquet as pq

        with atomic_write(output) as file:
            pq.write_table(rows, file)
    elif output:
        _write_csv(rows, len(groups.by), output, dialect)
    if arguments.format == "csv":
        _write_csv(rows, len(groups.by), None, dialect)


def _columns_read(inputs: Wanted, arguments: Namespace) -> Wanted:
    """List the columns of the pass, since a text file's header and decimal mark rest on them."""
    roles = filter(None, [arguments.target, arguments.sample_weight])
    numbers = dict.fromkeys([*inputs.numbers, *roles])
    keys = dict.fromkeys([*inputs.keys, *arguments.by])
    return Wanted(list(numbers), [name for name in keys if name not in numbers])


def _as_arrow(values: NDArray[Any]) -> ArrowArray:
    """Give null for an undefined number. `pa.array` is the last resort, as it imports pandas."""
    if values.dtype.kind == "f":
        return from_floats(np.where(np.isfinite(values), values, np.nan))
    if values.dtype.kind == "O":
        texts = [text.encode() for text in values.tolist()]
        return from_text(b"".join(texts), np.cumsum([0, *map(len, texts)]))
    if values.dtype.kind in "ib":
        buffers = [None, pa.py_buffer(values.astype(np.int64))]
        integers = pa.Array.from_buffers(pa.int64(), len(values), buffers)
        return integers.cast(pa.from_numpy_dtype(values.dtype))
    return pa.array(values)


def _write_csv(rows: ArrowTable, n_keys: int, output: Path | None, dialect: Dialect) -> None:
    with csv_output.opened(output, dialect) as (file, dialect):
        header = [pa.repeat(text_scalar(name), 1) for name in rows.column_names]
        file.write(codecs.BOM_UTF8 * dialect.byte_order_mark)
        file.write(csv_output.with_text_quoted(header, dialect))
        for batch in rows.to_batches(_ROWS_AT_ONCE):
            keys = [csv_output.as_text(column, "", ".") for column in batch.columns[:n_keys]]
            file.write(csv_output.with_text_quoted([*keys, *batch.columns[n_keys:]], dialect))

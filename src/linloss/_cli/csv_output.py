"""Rows as CSV that a spreadsheet opens safely."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from linloss._base.atomic import atomic_write
from linloss._base.errors import type_error
from linloss._base.language import language
from linloss._sources.files import cells, numbers
from linloss._sources.files.arrays import one_array, starts_with_any, text_scalar, to_floats
from linloss._sources.files.base import ArrowArray, Dialect
from linloss._sources.files.columnar import MIXED

_USUAL = {"en": Dialect(",", ".", True), "fr": Dialect(";", ",", True)}
_FORMULA_STARTS = b"=+-@ \t\r\n"
_FORMULA = r"^\s*[=+\-@]\s*\S"
# A spreadsheet takes these for a number or leaves them as text: -5%, -5 °C, +33 6 12 34 56 78, --.
_HARMLESS = (
    rf"^\s*(?:[-+]{cells.CURRENCY}?\s*[(.,]?\d[\d.,(){cells.THOUSANDS_MARKS}]*(?:[eE][-+]?\d+)?"
    r"(?:[\pL\p{Sc}%‰°][\pL\p{Sc}²³ ]*(?:/[\pL²³]+)?)?|-+)\s*$"
)


def first_dialect(dialects: Iterable[Dialect | None]) -> Dialect:
    """Give the conventions of the first text file, or else those of the language."""
    return next(filter(None, dialects), _USUAL[language()])


@contextmanager
def opened(output: Path | None, dialect: Dialect) -> Iterator[tuple[BinaryIO, Dialect]]:
    """Yield a file or standard output, with the dialect as it suits that place."""
    if output is None:
        yield sys.stdout.buffer, dialect._replace(byte_order_mark=False)
        return
    with atomic_write(output) as file:
        yield file, dialect._replace(separator="\t") if output.suffix.lower() == ".tsv" else dialect


def lines_of(names: Sequence[str], columns: Sequence[ArrowArray], dialect: Dialect) -> memoryview:
    """Write rows from their cells."""
    texts = [
        defused(as_text(column, name, dialect.decimal))
        for name, column in zip(names, columns, strict=True)
    ]
    # pyarrow quotes either all text or none, and here the numbers are text too.
    is_plain = not any(numbers.holds(text, f'"\r\n{dialect.separator}') for text in texts)
    options = csv.WriteOptions(
        include_header=False,
        delimiter=dialect.separator,
        quoting_style="none" if is_plain else "needed",
    )
    csv.write_csv(pa.Table.from_arrays(texts, names), sink := pa.BufferOutputStream(), options)
    return memoryview(sink.getvalue())


def with_text_quoted(columns: Sequence[ArrowArray], dialect: Dialect) -> memoryview:
    """Write rows whose text is quoted and whose numbers are not."""
    quote, nothing = text_scalar('"'), text_scalar("")
    texts = []
    for column in columns:
        text = as_text(column, "", dialect.decimal)
        if column.type == pa.string() or numbers.holds(text, dialect.separator):
            text = pc.replace_substring(defused(text), '"', '""')
            text = pc.binary_join_element_wise(quote, text, quote, nothing)
        texts.append(text)
    separator = text_scalar(dialect.separator)
    lines = pc.binary_join_element_wise(*texts, separator, null_handling="replace")
    return _bytes_of(pc.binary_join_element_wise(lines, nothing, text_scalar("\n")))


def holds_formula(text: ArrowArray) -> bool:
    """Tell whether a spreadsheet would run any of these cells."""
    suspects = text.filter(starts_with_any(text, _FORMULA_STARTS))
    with suppress(pa.ArrowInvalid):  # Negative numbers are the usual suspects, and this is quicker.
        if np.isfinite(to_floats(suspects[:20])).all() and np.isfinite(to_floats(suspects)).all():
            return False
    return bool(_is_formula(suspects).true_count)


def extended(lines: ArrowArray, column: ArrowArray, dialect: Dialect) -> memoryview:
    """Write rows from their own text and one more column, without the last line end."""
    text = as_text(column, "", dialect.decimal)
    joined = pc.binary_join_element_wise(
        lines, text, text_scalar(dialect.separator), null_handling="replace"
    )
    return _bytes_of(joined)


def _bytes_of(text: ArrowArray) -> memoryview:
    _, offsets, data = text.buffers()
    return memoryview(data)[: np.frombuffer(offsets, np.int32)[len(text)]]


def as_text(column: ArrowArray, name: str, decimal: str) -> ArrowArray:
    column = one_array(column) if isinstance(column, pa.ChunkedArray) else column
    kind = column.type
    if kind == MIXED:
        return pc.coalesce(as_text(column.field(1), name, decimal), column.field(0))
    if pa.types.is_duration(kind):  # pyarrow would write a count with no unit.
        return pc.binary_join_element_wise(column.cast(pa.string()), kind.unit, " ")
    try:
        if isinstance(kind, pa.BaseExtensionType):
            raise pa.ArrowNotImplementedError  # The cast would give the code that is stored.
        text = column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        raise type_error(
            "column {name!r} holds {kind}, which CSV cannot: write a .parquet file with -o",
            name=name,
            kind=str(kind),
        ) from None
    if pa.types.is_floating(kind) and numbers.holds(text, "+"):
        # An identifier that is stored as a float must not come out as 3e+12.
        column = column.cast(pa.float64())
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**63))
        text = pc.coalesce(
            pc.if_else(is_whole, column, None).cast(pa.int64(), safe=False).cast(pa.string()), text
        )
    has_decimals = pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    return pc.replace_substring(text, ".", decimal) if has_decimals and decimal != "." else text


def defused(text: ArrowArray) -> ArrowArray:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not holds_formula(text):
        return text
    return pc.if_else(_is_formula(text), pc.binary_join_element_wise("'", text, ""), text)


def _is_formula(text: ArrowArray) -> ArrowArray:
    return pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS)
    )

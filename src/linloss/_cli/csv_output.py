"""Write tables as CSV that a spreadsheet opens safely."""

import codecs
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linloss._sources.files import numbers
from linloss._sources.files.base import ArrowArray, ArrowTable, Dialect
from linloss._sources.files.prefetch import map_ahead

_FORMULA_STARTS = "=+-@\t\r"


def write_csv(tables: Iterable[ArrowTable], file: BinaryIO, dialect: Dialect) -> None:
    """Write the tables' rows under one header."""

    def render(table: ArrowTable) -> tuple[list[str], memoryview]:
        columns = [
            _as_text(column.combine_chunks(), name, dialect.decimal)
            for name, column in zip(table.column_names, table.columns, strict=True)
        ]
        return table.column_names, _lines(columns, dialect.separator)

    for index, (names, lines) in enumerate(map_ahead(render, tables, most_threads=4)):
        if index == 0:
            if dialect.byte_order_mark:
                file.write(codecs.BOM_UTF8)
            file.write(_lines([_defuse(pa.array([name])) for name in names], dialect.separator))
        file.write(lines)


def _as_text(column: ArrowArray, name: str, decimal: str) -> ArrowArray:
    try:
        text = column.cast(pa.string()).fill_null("")
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        raise TypeError(
            f"column {name!r} holds {column.type}, which CSV cannot: write a .parquet file with -o"
        ) from None
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return text if decimal == "." else pc.replace_substring(text, ".", decimal)
    return text if pa.types.is_integer(column.type) else _defuse(text)


def _defuse(text: ArrowArray) -> ArrowArray:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not numbers.holds(text, _FORMULA_STARTS):
        return text
    risky = pc.match_substring_regex(text, r"^(?:[\t\r]|\s*[-=+@])")
    if not risky.true_count:
        return text
    trimmed = pc.utf8_trim_whitespace(text)
    for decimal in ".,":
        risky = pc.and_not(risky, numbers.is_number(trimmed, decimal))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)


def _quote(text: ArrowArray, separator: str) -> ArrowArray:
    # pyarrow's own writer quotes all text, which here includes the numbers copied from a CSV.
    special = numbers.holds(text, f'"\r\n{separator}')
    if not special:
        return text
    pattern = "|".join(rf"\x{ord(character):02x}" for character in special)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, pattern), quoted, text)


def _lines(columns: list[ArrowArray], separator: str) -> memoryview:
    *cells, last = (_quote(text, separator) for text in columns)
    last = pc.binary_join_element_wise(last, "\n", "")
    lines = pc.binary_join_element_wise(*cells, last, separator)
    _, offsets, data = lines.buffers()
    return memoryview(data)[: np.frombuffer(offsets, np.int32)[len(lines)]]

"""Write tables as CSV that a spreadsheet opens safely."""

import codecs
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linloss._sources.files import numbers
from linloss._sources.files.base import ArrowArray, ArrowTable, Dialect
from linloss._sources.files.prefetch import map_ahead

_CELLS_AT_ONCE = 2**18
# Each column of a slice has a fixed cost.
_FEWEST_ROWS_AT_ONCE = 2**10
_FORMULA_STARTS = "=+-@\t\r"
# Plain negative numbers do not match, which spares most cells a closer look.
_RISKY = r"^(?:[\t\r]|\s*[=+@]|\s+-|-(?:$|[\d.,]*[^\d.,]))"


def write_csv(tables: Iterable[ArrowTable], file: BinaryIO, dialect: Dialect) -> None:
    """Write the tables' rows under one header."""

    def render(table: ArrowTable) -> tuple[list[str], memoryview]:
        return table.column_names, _lines(table, dialect)

    for index, (names, lines) in enumerate(map_ahead(render, _slices(tables), most_threads=4)):
        if index == 0:
            if dialect.byte_order_mark:
                file.write(codecs.BOM_UTF8)
            file.write(_lines(pa.table([[name] for name in names], names), dialect))
        file.write(lines)


def _slices(tables: Iterable[ArrowTable]) -> Iterator[ArrowTable]:
    for table in tables:
        step = max(_CELLS_AT_ONCE // table.num_columns, _FEWEST_ROWS_AT_ONCE)
        for start in range(0, table.num_rows, step):
            yield table.slice(start, step)


def _lines(table: ArrowTable, dialect: Dialect) -> memoryview:
    columns = [
        _as_text(column.combine_chunks(), name, dialect.decimal)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    # All columns at once, since each call compiles its pattern anew.
    cells = _quote(_defuse(pa.concat_arrays(columns).fill_null("")), dialect.separator)
    n_rows = table.num_rows
    *firsts, last = (cells.slice(start, n_rows) for start in range(0, len(cells), n_rows))
    last = pc.binary_join_element_wise(last, "\n", "")
    _, offsets, data = pc.binary_join_element_wise(*firsts, last, dialect.separator).buffers()
    return memoryview(data)[: np.frombuffer(offsets, np.int32)[n_rows]]


def _as_text(column: ArrowArray, name: str, decimal: str) -> ArrowArray:
    if pa.types.is_duration(column.type):  # pyarrow would write a count with no unit.
        return pc.binary_join_element_wise(column.cast(pa.string()), column.type.unit, " ")
    try:
        text = column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        raise TypeError(
            f"column {name!r} holds {column.type}, which CSV cannot: write a .parquet file with -o"
        ) from None
    has_decimals = pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)
    return pc.replace_substring(text, ".", decimal) if has_decimals and decimal != "." else text


def _defuse(text: ArrowArray) -> ArrowArray:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not numbers.holds(text, _FORMULA_STARTS):
        return text
    risky = pc.match_substring_regex(text, _RISKY)
    trimmed = pc.utf8_trim_whitespace(text.filter(risky))
    harmless = pc.or_(numbers.is_number(trimmed, "."), numbers.is_number(trimmed, ","))
    if not harmless.false_count:
        return text
    risky = pc.replace_with_mask(risky, risky, pc.invert(harmless))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)


def _quote(text: ArrowArray, separator: str) -> ArrowArray:
    # pyarrow's own writer quotes all text, which here includes the numbers copied from a CSV.
    special = numbers.holds(text, f'"\r\n{separator}')
    if not special:
        return text
    pattern = "|".join(rf"\x{ord(character):02x}" for character in special)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, pattern), quoted, text)

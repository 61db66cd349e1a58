"""Rewriting the rarer styles of text file into the one that the csv module and pyarrow split."""

import csv
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linloss._sources.files.arrays import from_text
from linloss._sources.files.text import whole_lines

ALIGNED = "aligned"  # As a separator, this stands for any run of spaces and tabs.
_MOST_QUOTES_TRIED = 64
# These match a quoted cell after its first quote, without and with escapes by a backslash.
_STANDARD = rb'[^"]*(?:""[^"]*)*"(?!")'
_ESCAPED = rb'[^"\\]*(?:(?:\\[\s\S]|"")[^"\\]*)*"(?!")'
_STAND_IN = b'"\0"'  # This keeps the place of a quoted cell while the spaces are squeezed.


def delimiter_of(separator: str) -> str:
    return " " if separator == ALIGNED else separator


def split_lines(lines: Iterable[str], separator: str) -> Any:
    """Give a `csv.reader` of lines that `standardised` has been through."""
    return csv.reader(lines, delimiter=delimiter_of(separator))


def has_spaced_quotes(data: bytes, separator: str) -> bool:
    """Tell whether a space comes between a separator and a quote that opens a cell."""
    if separator in (" ", ALIGNED) or separator.encode() + b' "' not in data:
        return False
    return _without_spaces_before_quotes(data, separator) != data


def escapes_quotes(sections: Iterable[Any], separator: str) -> bool:
    """Tell whether taking backslashes for escapes leaves fewer stray quotes than the standard."""
    for data in sections:
        if b"\\" in data and b'\\"' in data:
            standard, escaped = (
                _quoted_cells(rest, separator).sub(b"", b"\n" + data).count(b'"')
                for rest in (_STANDARD, _ESCAPED)
            )
            if standard != escaped or not standard:
                return escaped < standard
    return False


def standardised(
    data: Any, separator: str, spaced_quotes: bool, escapes: Callable[[], bool]
) -> Any:
    """Give the same lines with one character between cells, and with quotes doubled in a cell."""
    has_quotes = b'"' in data
    if has_quotes and b"\\" in data and (b'\\"' in data or b"\\\\" in data) and escapes():
        data = _quoted_cells(_ESCAPED, separator).sub(_unescaped, b"\n" + data)[1:]
    if separator == ALIGNED:
        if not has_quotes:
            return _squeezed(bytes(data))
        parts = re.split(rb'("(?<![^ \t\r\n]")' + _STANDARD + rb")", bytes(data))
        parts[::2] = _squeezed(_STAND_IN.join(parts[::2])).split(_STAND_IN)
        return b"".join(parts)
    if has_quotes and spaced_quotes:
        return _without_spaces_before_quotes(data, separator)
    return data


def with_leading_quotes_kept(data: bytearray, separator: str) -> bytearray | None:
    """Quote the cells such as `"Big" house`, whose quotes are text. Give None if there are none."""
    ends = _cell_ends(separator)
    start = rb'"[^"%b]+" *[^" %b]' % (ends, ends)
    text = b"\n" + data
    # pyarrow searches many times faster than the re module.
    whole = from_text(text, np.array([0, len(text)])).view(pa.binary())
    if not pc.match_substring_regex(whole, (b"[%b]%b" % (ends, start)).decode()).true_count:
        return None

    def quoted(cell: re.Match[bytes]) -> bytes:
        return cell[1] + b'"%b"' % cell[2].replace(b'"', b'""') if cell[2] else cell[0]

    pattern = rb'([%b])(?:(%b[^%b]*)|"%b)' % (ends, start, ends, _STANDARD)
    return bytearray(re.sub(pattern, quoted, text)[1:])


def whole_rows(data: bytearray, separator: str) -> int:
    """Give the length of some whole rows, given that a quoted cell may span lines.

    This spares pyarrow's own search, which takes one thread. Where the quotes leave a doubt it is
    a good guess, and the section that it ends still checks that its last quote is closed.
    """
    end = last_line = whole_lines(data)
    may_precede_a_cell = b" \t\r\n\\" + delimiter_of(separator).encode()
    quote = end
    for _ in range(_MOST_QUOTES_TRIED):
        last = quote = data.rfind(b'"', 0, quote)
        while quote > 0 and data[quote - 1] == data[last]:
            quote -= 1
        if last < 0:
            return end
        if (last - quote) % 2:
            continue  # An even run of quotes changes nothing.
        if quote and data[quote - 1] not in may_precede_a_cell:
            return end  # It closes a cell or is plain text, as in 5" wide.
        quote = end = whole_lines(data, quote)  # It may open a cell, so try the line before.
        if end == 0:
            break
    end = last_line
    while end and data.count(b'"', 0, end) % 2 and last_line - end < 2**16:
        end = whole_lines(data, data.rfind(b'"', 0, end))
    return end


def _cell_ends(separator: str) -> bytes:
    """Give the characters that end a cell, for use between the brackets of a pattern."""
    return rb"\r\n" + (rb" \t" if separator == ALIGNED else rb"\x%02x" % ord(separator))


def _quoted_cells(rest: bytes, separator: str) -> re.Pattern[bytes]:
    """Match each cell that is quoted from end to end, with the character before it."""
    ends = _cell_ends(separator)
    spaces = b"" if delimiter_of(separator) == " " else b" *"
    return re.compile(rb'[%b]%b"%b(?= *(?:[%b]|\Z))' % (ends, spaces, rest, ends))


def _unescaped(cell: re.Match[bytes]) -> bytes:
    return b"\\".join(part.replace(b'\\"', b'""') for part in cell[0].split(b"\\\\"))


def _without_spaces_before_quotes(data: bytes, separator: str) -> bytes:
    ends = _cell_ends(separator)
    spaces = rb' +(?="%b *(?:[%b]|\Z))' % (_STANDARD, ends)
    # Each quoted cell is matched whole, so that the spaces inside it are left alone.
    parts = re.split(rb'([%b])(?:%b)?("%b)' % (ends, spaces, _STANDARD), b"\n" + data)
    return b"".join(parts)[1:]


def _squeezed(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    for end in (b"\r", b"\n"):
        if end in text:
            text = text.replace(b" " + end, end).replace(end + b" ", end)
    return text.removeprefix(b" ").removesuffix(b" ")

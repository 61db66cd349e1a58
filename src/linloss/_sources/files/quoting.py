"""Rewriting the rarer styles of text file into the one that the csv module and pyarrow split."""

import csv
import re
from collections.abc import Iterable
from typing import Any

from linloss._sources.files.text import whole_lines

ALIGNED = "aligned"  # As a separator, this stands for any run of spaces and tabs.
_MOST_QUOTES_TRIED = 64


def delimiter_of(separator: str) -> str:
    return " " if separator == ALIGNED else separator


def split_lines(lines: Iterable[str], separator: str) -> Any:
    """Give a `csv.reader` of lines that `standardised` has been through."""
    return csv.reader(lines, delimiter=delimiter_of(separator))


def has_spaced_quotes(data: bytes, separator: str) -> bool:
    return separator not in (" ", ALIGNED) and separator.encode() + b' "' in data


def standardised(data: Any, separator: str, spaced_quotes: bool) -> Any:
    """Give the same lines with one character between cells, and with quotes doubled in a cell."""
    mark = delimiter_of(separator).encode()
    has_quotes = b'"' in data
    if has_quotes and b"\\" in data and _escapes_quotes(data, re.escape(mark)):
        data = re.sub(rb'\\([\\"])', lambda escape: b'""' if escape[1] == b'"' else b"\\", data)
    if separator == ALIGNED:
        return _outside_quotes(data, _squeezed)
    if has_quotes and spaced_quotes:
        spaces = re.compile(rb"(?<=" + re.escape(mark) + rb') +(?="|\Z)')
        return _outside_quotes(data, lambda text: spaces.sub(b"", text))
    return data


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


def _escapes_quotes(data: bytes, mark: bytes) -> bool:
    """Look for a backslash and a quote that could not be the end of a cell, as in C:\\\\."""
    if re.search(rb'\\"[^"\r\n' + mark + rb"]", data):
        return True
    ends_cell = re.search(rb'\\""[\r\n' + mark + rb"]", data)
    return bool(ends_cell and not re.search(rb"[^\\\r\n" + mark + rb']""', data))


def _outside_quotes(data: bytes, rewrite: Any) -> bytes:
    stretches = bytes(data).split(b'"')
    stretches[::2] = rewrite(b'"'.join(stretches[::2])).split(b'"')
    return b'"'.join(stretches)


def _squeezed(text: bytes) -> bytes:
    text = text.replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    for end in (b"\r", b"\n"):
        if end in text:
            text = text.replace(b" " + end, end).replace(end + b" ", end)
    return text.removeprefix(b" ").removesuffix(b" ")

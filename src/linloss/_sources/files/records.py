"""Where the rows of a text file end, given that a quoted cell may span lines.

Each function takes bytes that begin at the start of a row, in an encoding that extends ASCII.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_QUOTE, _CR, _LF = b'"\r\n'


class _Quoted(NamedTuple):
    """The offsets of the quotes that open and close cells. The last cell may stay open."""

    opens: NDArray[np.intp]
    closes: NDArray[np.intp]


def _is_boundary(codes: NDArray[np.uint8], separator: str) -> NDArray[np.bool_]:
    return np.asarray((codes == ord(separator)) | (codes == _LF) | (codes == _CR))


def _quoted_cells(data: bytearray, separator: str) -> _Quoted:
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    firsts = quotes[np.diff(quotes, prepend=-2) > 1]
    lasts = quotes[np.diff(quotes, append=len(codes) + 1) > 1]
    # An even run of quotes changes nothing. An odd run at the start of a cell opens or closes one.
    # Anywhere else it closes a cell or is plain text (5" wide), and either way ends up outside.
    odd = (lasts - firsts) % 2 == 0
    firsts, lasts = firsts[odd], lasts[odd]
    toggles = (firsts == 0) | _is_boundary(codes[firsts - 1], separator)
    count = np.cumsum(toggles)
    inside = (count - np.maximum.accumulate(np.where(toggles, 0, count))) % 2
    change = np.diff(inside, prepend=0)
    return _Quoted(firsts[change > 0], lasts[change < 0])


def _ends_line(data: bytearray) -> NDArray[np.bool_]:
    codes = np.frombuffer(data, np.uint8)
    ends: NDArray[np.bool_] = codes == _LF
    if _CR in data:
        lone_cr = codes == _CR
        lone_cr[:-1] &= ~ends[1:]
        ends |= lone_cr
    return ends


def _row_ends(data: bytearray, separator: str) -> NDArray[np.intp]:
    ends = np.flatnonzero(_ends_line(data))
    opens, closes = _quoted_cells(data, separator)
    return ends[np.searchsorted(opens, ends) == np.searchsorted(closes, ends)] + 1  # type: ignore[no-any-return]


def count_lines(data: bytearray) -> int:
    """Count the line ends, of any of the three kinds."""
    codes = np.frombuffer(data, np.uint8)
    if _CR in data:
        return int(np.count_nonzero(_ends_line(data)))
    # In slices that stay in the cache.
    return sum(
        int(np.count_nonzero(codes[i : i + 2**18] == _LF)) for i in range(0, len(codes), 2**18)
    )


def row_offset(data: bytearray, separator: str, row: int) -> int:
    """Give the offset at which a row starts."""
    return int(_row_ends(data, separator)[row - 1]) if row else 0


def whole_rows_length(data: bytearray, separator: str) -> int:
    """Give the length of the rows that are complete, whatever bytes follow."""
    # A final CR may be half of a CRLF.
    last_lf = data.rfind(_LF)
    end = max(last_lf, data.rfind(_CR, last_lf + 1, -1)) + 1
    quote = data.rfind(_QUOTE, 0, end)
    if quote < 0 or (quote > 0 and data[quote - 1] not in b'"\r\n' + separator.encode()):
        return end
    return int(_row_ends(data[:end], separator).max(initial=0))


def runaway_quote(data: bytearray, separator: str) -> int | None:
    """Give the offset of the first quote that swallows rows for want of its closing quote."""
    opens, closes = _quoted_cells(data, separator)
    lines = np.flatnonzero(_ends_line(data))
    spans_lines = np.searchsorted(lines, opens[: len(closes)]) < np.searchsorted(lines, closes)
    following = np.frombuffer(data + b"\n", np.uint8)[closes + 1]
    # What ends such a cell is the opening quote of a later one, so text follows it.
    runaway = np.ones(len(opens), bool)
    runaway[: len(closes)] = spans_lines & ~_is_boundary(following, separator)
    return int(opens[runaway][0]) if runaway.any() else None

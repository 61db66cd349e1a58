"""A text file, as runs of whole lines in an encoding that extends ASCII."""

import codecs
import math
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from linloss._base.errors import Message, ReadingOption, value_error
from linloss._sources.files import archive

HEAD_BYTES = 2**20
LONGEST_ROW_BYTES = 2**24
_FIRST_CUT_BYTES = 2**16
_LIKELIEST_FIRST = ["utf_8", "utf_16", "cp1252"]
# Separators and digits are the same bytes in these, so plain numbers need no decoding.
_READ_AS_IS = ("utf-8", "cp1252")
_CR, _LF = b"\r\n"


class _SingleReturns:
    """A stream without the second CR that Python's csv module may write on Windows."""

    def __init__(self, source: Any) -> None:
        self._source, self._ready = source, b""

    def read(self, size: int) -> bytes:
        while len(self._ready) < size and (data := self._source.read(size)):
            for _ in range(2):  # A line end must not be cut in two.
                data += self._source.read(1) if data.endswith(b"\r") else b""
            self._ready += data.replace(b"\r\r\n", b"\r\n")
        data, self._ready = self._ready[:size], self._ready[size:]
        return data

    def readinto(self, buffer: memoryview) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


class TextFile:
    """A text file that can be read any number of times."""

    def __init__(self, path: Path, name: str, encoding: str | None) -> None:
        self.path, self.name = path, name
        self.saved_encoding = codecs.lookup(encoding or self._detect_encoding()).name
        # This is the encoding of what `cuts` gives.
        self.encoding = self.saved_encoding if self.saved_encoding in _READ_AS_IS else "utf-8"
        self._doubles_returns = False
        with closing(self.cuts(HEAD_BYTES, len)) as cuts:
            self._doubles_returns = b"\r\r\n" in next(cuts, (b"", 0))[0]

    def cuts(
        self, size: int, whole_rows: Callable[[bytearray], int], n_skipped: int = 0
    ) -> Generator[tuple[bytearray, float], None, None]:
        """Yield about `size` bytes at a time, each with the share of the file that has been read.

        `whole_rows` says how many of some bytes are whole rows. The first run is short, so that a
        look at the top of the file is quick. An empty run stands for a row that is too long.
        """
        with archive.open_stream(self.path, self.name) as stream:
            source, rest, n_bytes = stream.source, bytearray(), 0
            is_plain = not stream.is_packed and self.encoding == self.saved_encoding
            # Clearing megabytes for a small file would take longer than reading it.
            most = self.path.stat().st_size if is_plain else size
            try:
                if self.encoding != self.saved_encoding:
                    source = pa.transcoding_input_stream(
                        pa.input_stream(source), self.saved_encoding, "utf-8"
                    )
                if self._doubles_returns:
                    source = _SingleReturns(source)
                source.read(n_skipped)
                while True:
                    # Reading in place spares a copy of the file, which would cost a tenth more.
                    data = bytearray(len(rest) + min(size if n_bytes else _FIRST_CUT_BYTES, most))
                    data[: len(rest)] = rest
                    if not (n_read := source.readinto(memoryview(data)[len(rest) :])):
                        break
                    stream.check_size(n_bytes := n_bytes + n_read)
                    del data[len(rest) + n_read :]
                    end = whole_rows(data)
                    rest = data[end:]
                    del data[end:]
                    if end or len(rest) > LONGEST_ROW_BYTES:
                        yield data, stream.share_read()
            except UnicodeError as error:
                raise self.wrong_encoding(self.name) from error
            if rest:
                yield rest, 1.0

    def line(self, number: int) -> str:
        """Name a line, which people count from 1."""
        return Message("line {number} of {file}", number=number, file=self.name)

    def wrong_encoding(self, place: str) -> ValueError:
        return value_error(
            "{place} is not valid {encoding} text: pass {option}, or the file's encoding",
            place=place,
            encoding=self.saved_encoding,
            option=ReadingOption("encoding", "cp1252"),
        )

    def _detect_encoding(self) -> str:
        import charset_normalizer

        with archive.open_stream(self.path, self.name) as stream:
            sample = stream.source.read(HEAD_BYTES)
        end = len(sample)
        # Two ASCII bytes that end at an even offset end a character, in all three encodings.
        while len(sample) == HEAD_BYTES and not sample[end - 2 : end].isascii():
            end -= 2
        matches = charset_normalizer.from_bytes(
            sample[:end],
            cp_isolation=_LIKELIEST_FIRST,
            threshold=math.inf,
            preemptive_behaviour=False,
        )
        # The library ranks by likeness to prose, and takes UTF-8's minus sign for Windows-1252.
        encoding = min((m.encoding for m in matches), key=_LIKELIEST_FIRST.index, default=None)
        # Almost any bytes decode as Windows-1252, but no header holds a NUL.
        if encoding is None or (encoding != "utf_16" and b"\0" in sample[:200].splitlines()[0]):
            raise value_error(
                "{place} is not in a format that linloss reads, nor text in UTF-8, UTF-16 or "
                "Windows-1252: if it is other text, pass {option}",
                place=self.name,
                option=ReadingOption("encoding"),
            )
        return encoding


def whole_lines(data: bytearray, end: int | None = None) -> int:
    """Give the length of the lines that are complete. A final CR may be half of a CRLF."""
    last_lf = data.rfind(_LF, 0, end)
    return max(last_lf, data.rfind(_CR, last_lf + 1, -1 if end is None else end)) + 1


def ends_line(data: bytes | bytearray) -> NDArray[np.bool_]:
    """Mark the last byte of each line end, of any of the three kinds."""
    codes = np.frombuffer(data, np.uint8)
    ends: NDArray[np.bool_] = codes == _LF
    if _CR in data:
        lone_cr = codes == _CR
        lone_cr[:-1] &= ~ends[1:]
        ends |= lone_cr
    return ends


def count_lines(data: bytes | bytearray) -> int:
    return int(np.count_nonzero(ends_line(data)))

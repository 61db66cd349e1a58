"""The bytes of a text file, unzipped, in an encoding that extends ASCII."""

import codecs
import gzip
import math
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from linloss._base.errors import ReadingOption, value_error

HEAD_BYTES = 2**20
_BEST_GZIP_RATIO = 1032
_DETECTED = ["utf_8", "utf_16", "cp1252"]
# Separators and digits are the same bytes in these, so plain numbers need no decoding.
_READ_AS_IS = ("utf-8", "cp1252")


class Stream(NamedTuple):
    """An open file."""

    # Gives a copy of the first argument followed by about this many more bytes; none at the end.
    read_after: Callable[[bytearray, int], bytearray]
    share_read: Callable[[], float]


class TextFile:
    """A text file that can be read any number of times."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.saved_encoding = codecs.lookup(encoding or self._detect_encoding()).name
        # The encoding of what `open` gives.
        self.encoding = self.saved_encoding if self.saved_encoding in _READ_AS_IS else "utf-8"

    @cached_property
    def head(self) -> bytes:
        """The first lines."""
        with self.open() as stream:
            return bytes(stream.read_after(bytearray(), HEAD_BYTES))

    @contextmanager
    def open(self) -> Iterator[Stream]:
        """Read from the start, in `self.encoding`."""
        with self._open_bytes() as stream:
            if self.encoding == self.saved_encoding:
                yield stream
                return
            decoder = codecs.getincrementaldecoder(self.saved_encoding)()

            def read_after(start: bytearray, size: int) -> bytearray:
                data = stream.read_after(bytearray(), size)
                try:
                    return start + decoder.decode(data, final=len(data) < size).encode()
                except UnicodeError as error:
                    raise self.wrong_encoding(self.path.name) from error

            yield Stream(read_after, stream.share_read)

    def wrong_encoding(self, where: str) -> ValueError:
        """Build the error for bytes that cannot be decoded."""
        return value_error(
            "{place} is not valid {encoding} text: pass {option}, or the file's encoding",
            place=where,
            encoding=self.saved_encoding,
            option=ReadingOption("encoding", "cp1252"),
        )

    @contextmanager
    def _open_bytes(self) -> Iterator[Stream]:
        file_size = self.path.stat().st_size
        with self.path.open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            # Clearing megabytes for a small file would take longer than reading it.
            most_bytes = file_size if source is file else _BEST_GZIP_RATIO * file_size

            def read_after(start: bytearray, size: int) -> bytearray:
                # Reading in place spares a copy of the whole file, which costs a tenth of the time.
                data = bytearray(len(start) + min(size, most_bytes))
                data[: len(start)] = start
                n_read = source.readinto(memoryview(data)[len(start) :])
                del data[len(start) + n_read :]
                return data

            try:
                yield Stream(read_after, lambda: file.tell() / file_size)
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise ValueError(f"{self.path.name} is cut short or damaged: {error}") from error

    def _detect_encoding(self) -> str:
        with self._open_bytes() as stream:
            sample = stream.read_after(bytearray(), HEAD_BYTES)
        if len(sample) == HEAD_BYTES:
            # An even offset beside a line end is between two characters in all three encodings.
            sample = sample[: max(sample.rfind(b"\n"), sample.rfind(b"\r")) + 1 & ~1]
        # The library ranks by likeness to prose, which says nothing about a table.
        matches = charset_normalizer.from_bytes(
            sample, cp_isolation=_DETECTED, threshold=math.inf, preemptive_behaviour=False
        )
        encoding = min((match.encoding for match in matches), key=_DETECTED.index, default=None)
        # Almost any bytes decode as Windows-1252, but no header holds a NUL.
        if encoding is None or (encoding != "utf_16" and re.match(rb"[^\r\n]*\0", sample)):
            raise value_error(
                "{place} is not Parquet, a workbook, or text in UTF-8, UTF-16 or "
                "Windows-1252: if it is other text, pass {option}",
                place=self.path.name,
                option=ReadingOption("encoding"),
            )
        return encoding

"""A file together with the way to read it."""

import codecs
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Scan:
    """A path and its reading options. `linloss.scan` makes one."""

    path: Path
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    totals_row: str | None = None

    def __post_init__(self) -> None:
        if self.sheet is not None and not isinstance(self.sheet, str):
            raise TypeError(f"sheet= takes the name of a sheet, got {self.sheet!r}")
        if self.separator is not None and not _can_separate(self.separator):
            raise ValueError(f"separator= takes one character, such as ';', got {self.separator!r}")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal= takes '.' or ',', got {self.decimal!r}")
        if self.totals_row not in (None, "exclude", "keep"):
            raise ValueError(f"totals_row= takes 'exclude' or 'keep', got {self.totals_row!r}")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except LookupError:
                raise ValueError(
                    f"encoding= takes a text encoding, such as 'cp1252', got {self.encoding!r}"
                ) from None

    def refuse_options(self, *options: str, kind: str) -> None:
        """Refuse the options that would have no effect on this kind of file."""
        for option in options:
            if getattr(self, option) is not None:
                raise ValueError(f"{option}= does not apply to {self.path.name}, which is {kind}")


def _can_separate(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text not in '"\r\n\0'


def scan(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    totals_row: Literal["exclude", "keep"] | None = None,
) -> Scan:
    """Name a file and how to read it, for use as `X`. Nothing is read yet.

    A plain path is enough for most files. An option settles what a file leaves open.

    Args:
        path: A CSV or TSV file (gzipped or not), a workbook, a Parquet file or folder, or a `.npy`.
        sheet: The name of the workbook's sheet; by default, the one that has the wanted columns.
        separator: The character between the cells of a text file.
        decimal: The decimal mark of numbers written as text, "." or ",".
        encoding: The encoding of a text file that is not UTF-8, UTF-16 or Windows-1252.
        totals_row: Whether to "exclude" or "keep" a last row of totals; by default, it is an error.

    Examples:
        >>> scan("ventes.csv", decimal=",", totals_row="exclude").decimal
        ','
    """
    return Scan(Path(path), sheet, separator, decimal, encoding, totals_row)

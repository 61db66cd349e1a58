"""A file together with the way to read it."""

import codecs
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from linloss._base.errors import Option, value_error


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
            raise self._refusal("separator", "one character, such as ';'")
        if self.decimal not in (None, ".", ","):
            raise self._refusal("decimal", "'.' or ','")
        if self.totals_row not in (None, "exclude", "keep"):
            raise self._refusal("totals_row", "'exclude' or 'keep'")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except LookupError:
                raise self._refusal("encoding", "a text encoding, such as 'cp1252'") from None

    def refuse_options(self, *options: str, kind: str) -> None:
        """Refuse the options that would have no effect on this kind of file."""
        for option in options:
            if getattr(self, option) is not None:
                raise value_error(
                    "{option} does not apply to {place}, which is {kind}",
                    option=Option(option),
                    place=self.path.name,
                    kind=kind,
                )

    def _refusal(self, option: str, expected: str) -> ValueError:
        return value_error(
            "{option} takes {expected}, got {given!r}",
            option=Option(option),
            expected=expected,
            given=getattr(self, option),
        )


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

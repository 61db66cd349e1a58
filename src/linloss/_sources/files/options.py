"""Files together with the way to read them."""

import codecs
import numbers
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from linloss._base.errors import Message, Option, type_error, value_error

if TYPE_CHECKING:
    from pathlib import Path

PathLike: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Scan:
    """A path, or several, and their reading options. `linloss.scan` makes one."""

    path: "Path | tuple[Path, ...]"
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    totals_row: str | None = None
    header: bool | None = None
    missing_values: tuple[str | float, ...] = ()

    def __post_init__(self) -> None:
        if self.sheet is not None and not isinstance(self.sheet, str):
            raise type_error("sheet= takes the name of a sheet, got {given!r}", given=self.sheet)
        if self.separator is not None and not _can_separate(self.separator):
            raise self._refusal("separator", Message("one character, such as ';'"))
        if self.decimal not in (None, ".", ","):
            raise self._refusal("decimal", Message("'.' or ','"))
        if self.totals_row not in (None, "exclude", "keep"):
            raise self._refusal("totals_row", Message("'exclude' or 'keep'"))
        if not isinstance(self.header, bool | None):
            raise self._refusal("header", Message("True or False"))
        if not all(isinstance(code, str | numbers.Real) for code in self.missing_values):
            raise self._refusal("missing_values", Message("a list of words and numbers"))
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except LookupError:
                expected = Message("a text encoding, such as 'cp1252'")
                raise self._refusal("encoding", expected) from None

    def refuse_options_but(self, allowed: Iterable[str], name: str, kind: str) -> None:
        """Refuse the options that would have no effect on this kind of file."""
        for field in fields(self)[1:]:
            if field.name not in allowed and getattr(self, field.name) != field.default:
                raise value_error(
                    "{option} does not apply to {place}, which is {kind}",
                    option=Option(field.name),
                    place=name,
                    kind=kind,
                )

    def missing_numbers(self) -> list[float]:
        """List the codes of `missing_values` that are numbers, or are written as numbers."""
        codes = []
        for code in self.missing_values:
            try:
                codes.append(float(code.replace(",", ".") if isinstance(code, str) else code))
            except ValueError:
                continue
        return codes

    def _refusal(self, option: str, expected: str) -> ValueError:
        given = getattr(self, option)
        return value_error(
            "{option} takes {expected}, got {given!r}",
            option=Option(option),
            expected=expected,
            given=given,
        )


def _can_separate(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text not in '"\r\n\0'


def scan(
    path: PathLike | Sequence[PathLike],
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    totals_row: Literal["exclude", "keep"] | None = None,
    header: bool | None = None,
    missing_values: Iterable[str | float] | None = None,
) -> Scan:
    """Name files and how to read them, for use as `X`. Nothing is read yet.

    A plain path is enough for most files. An option settles what a file leaves open.

    Args:
        path: A file, a folder, a pattern such as "2026/*.csv", or a list of them.
        sheet: The name of the workbook's sheet; by default, the one that has the wanted columns.
        separator: The character between the cells of a text file.
        decimal: The decimal mark of numbers written as text, "." or ",".
        encoding: The encoding of a text file that is not UTF-8, UTF-16 or Windows-1252.
        totals_row: Whether to "exclude" or "keep" rows of totals; by default, one is an error.
        header: Whether a row names the columns. Without one, they are named "0", "1" and so on.
        missing_values: More words and numbers that stand for a missing value, such as -999.

    Examples:
        >>> scan("ventes.csv", decimal=",", totals_row="exclude").decimal
        ','
    """
    from pathlib import Path

    paths = Path(path) if isinstance(path, str | os.PathLike) else tuple(map(Path, path))
    if isinstance(missing_values, str | numbers.Real):
        missing_values = [missing_values]
    codes = () if missing_values is None else tuple(missing_values)
    return Scan(paths, sheet, separator, decimal, encoding, totals_row, header, codes)


def names_files(data: Any) -> bool:
    """Tell a path, or a list of them, from data. A list of numbers written as text is data."""
    if isinstance(data, list | tuple) and data and isinstance(data[0], str | os.PathLike):
        from pathlib import Path

        return all(isinstance(each, str | os.PathLike) for each in data) and (
            not isinstance(data[0], str)
            or os.path.exists(data[0])
            or Path(data[0]).suffix[1:2].isalpha()
        )
    return isinstance(data, str | Scan | os.PathLike)

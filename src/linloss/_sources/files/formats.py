"""The formats, each told from a file's first bytes, since exports are often misnamed."""

import functools
import importlib
import re
import stat
from collections.abc import Callable
from typing import NamedTuple

from linloss._base.errors import value_error
from linloss._base.extras import reading, require
from linloss._sources.files import archive
from linloss._sources.files.base import Reader
from linloss._sources.files.options import Scan
from linloss._sources.files.paths import File


class Format(NamedTuple):
    name: str
    start: bytes  # A pattern that the file's first bytes match.
    reader: str  # The module, beside this one, and the class.
    packages: tuple[str, ...] = ("pyarrow",)
    is_text: bool = False  # Only text can be read from inside an archive.


FORMATS = [
    Format("NumPy", rb"\x93NUMPY", "npy.NpyReader", ()),
    # A text file may start with a column named PAR1, but not with the byte that follows here.
    Format("Parquet", rb"PAR1\x15", "parquet.ParquetReader"),
    Format("Arrow", rb"ARROW1\0\0|\xff\xff\xff\xff", "arrow.ArrowReader"),
    Format(
        "Excel",
        rb"PK\x03\x04|\xd0\xcf\x11\xe0",
        "workbook.WorkbookReader",
        ("pyarrow", "python_calamine"),
    ),
    Format("JSON Lines", rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"', "json_lines.JsonReader", is_text=True),
    Format(
        "CSV", b"", "delimited.DelimitedReader", ("pyarrow", "charset_normalizer"), is_text=True
    ),
]
_PARQUET = FORMATS[1]


def open_readers(files: list[File], options: Scan) -> list[tuple[File, Callable[[], Reader]]]:
    """Give each file that belongs to the table, with a function that gives its reader."""
    formats = [(file, _format_of(file)) for file in files]
    if any(form is _PARQUET for _, form in formats):
        # Notes in text are often kept beside Parquet, and cannot be one of its parts.
        formats = [
            (file, form)
            for file, form in formats
            if not (file.in_folder and file.path.suffix.lower() in (".txt", ".json"))
        ]
    examples = {form.name: file.name for file, form in formats if file.in_folder}
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise value_error(
            "{first} and {second} are in different formats, and may or may not be one table: "
            "choose the files with a pattern, such as 'folder/*.parquet'",
            first=first,
            second=second,
        )
    # A reader keeps the top of its file, or a whole sheet, so only the latest is kept.
    latest = functools.lru_cache(1)(lambda index: _open(*formats[index], options))
    latest(0)
    return [(file, functools.partial(latest, index)) for index, (file, _) in enumerate(formats)]


def _open(file: File, form: Format, options: Scan) -> Reader:
    for package in form.packages:
        require(package, extra="files", purpose=reading(file.name))
    module, _, name = form.reader.partition(".")
    reader: type[Reader] = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    options.refuse_options_but(reader.options_taken, file.name, form.name)
    return reader(file, options)


def _format_of(file: File) -> Format:
    if not stat.S_ISREG(file.path.stat().st_mode):
        raise value_error(
            "{place} is a pipe or a device, which cannot be read twice: save it first",
            place=str(file.path),
        )
    if file.path.suffix.lower() in (".parquet", ".parq", ".pq"):
        return _PARQUET  # Its reader says what is wrong with one that is damaged.
    start, is_packed = archive.first_bytes(file.path, file.name)
    form = next(form for form in FORMATS if re.match(form.start, start))
    if is_packed and (not form.is_text or start[257:262] == b"ustar"):
        raise value_error("{place} holds no plain text file: unpack it first", place=file.name)
    if not start:
        raise value_error("{place} is empty", place=file.name)
    return form

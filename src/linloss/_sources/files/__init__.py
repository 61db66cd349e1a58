"""Files as sources. The readers, and the packages they need, load when a file is opened."""

import os
import stat
from pathlib import Path

from linloss._base.extras import require
from linloss._sources.files.array_table import ArrayTable
from linloss._sources.files.base import PARQUET_START, FileTable
from linloss._sources.files.options import Scan, scan

__all__ = ["Scan", "open_file", "scan"]

_TEXT_OPTIONS = ("separator", "encoding")
_ALL_OPTIONS = (*_TEXT_OPTIONS, "sheet", "decimal", "totals_row")


def open_file(source: str | os.PathLike[str] | Scan) -> FileTable:
    """Open a file as a table."""
    options = source if isinstance(source, Scan) else scan(source)
    path = options.path.expanduser()
    kind = file_kind(path)
    if kind == "npy":
        options.refuse_options(*_ALL_OPTIONS, kind="a NumPy array")
        return ArrayTable(path)

    purpose = f"reading {path.name}"
    require("pyarrow", extra="files", purpose=purpose)
    if kind == "parquet":
        from linloss._sources.files.parquet import ParquetTable

        options.refuse_options(*_ALL_OPTIONS, kind="Parquet")
        return ParquetTable(path)
    if kind == "workbook":
        require("python_calamine", extra="files", purpose=purpose)
        from linloss._sources.files.workbook import WorkbookTable

        options.refuse_options(*_TEXT_OPTIONS, kind="a workbook")
        return WorkbookTable(path, options)
    require("charset_normalizer", extra="files", purpose=purpose)
    from linloss._sources.files.delimited import DelimitedTable

    options.refuse_options("sheet", kind="a text file")
    return DelimitedTable(path, options)


def file_kind(path: Path) -> str:
    """Tell a file's format from its first bytes, since exports are often misnamed."""
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        return "parquet"
    if not stat.S_ISREG(mode):
        raise ValueError(f"{path} is a pipe or a device, which cannot be read twice: save it first")
    with path.open("rb") as file:
        start = file.read(8)
    if not start:
        raise ValueError(f"{path.name} is empty")
    if start.startswith(b"\x93NUMPY"):
        return "npy"
    if start.startswith(PARQUET_START) or path.suffix.lower() == ".parquet":
        return "parquet"
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    return "text"

"""Which files of a folder hold a Parquet data set."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from linloss._sources.files.base import PARQUET_START

_SUFFIXES = (".parquet", ".parq", ".pq", "")
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


def parts(folder: Path) -> list[Path]:
    """List the data files, part-2 before part-10."""
    paths = list(_data_files(folder))
    if not paths:
        raise ValueError(f"{folder} is a folder without Parquet files: name the file to read")
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.as_posix()))


def keys(path: Path, folder: Path) -> dict[str, str | None]:
    """Give the columns that the writer moved into subfolder names, such as city=Lyon."""
    pairs = (name.split("=", 1) for name in path.relative_to(folder).parts[:-1] if "=" in name)
    return {unquote(key): None if value == _NULL_KEY else unquote(value) for key, value in pairs}


def _data_files(folder: Path) -> Iterator[Path]:
    # Unlike rglob, this follows links and raises on a folder that it cannot read.
    names = os.listdir(folder)
    if "_delta_log" in names:
        raise ValueError(
            f"{folder} is a Delta Lake table, whose files also hold deleted rows: export it as "
            "Parquet, or pass the frame from polars.scan_delta"
        )
    for path in (folder / name for name in names if not name.startswith(("_", "."))):
        if path.is_dir():
            yield from _data_files(path)
        elif path.suffix.lower() in _SUFFIXES or (path.is_file() and _is_parquet(path)):
            yield path


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(PARQUET_START)) == PARQUET_START

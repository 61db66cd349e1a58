"""Which files a path, a folder, a pattern or a list stands for."""

import errno
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linloss._base.errors import Message, value_error

_HIDDEN = ("_", ".", "~$")
_DOCUMENT = re.compile(
    r"(?:readme|licen[cs]e|lisez-?moi|copying|changelog)(?:\.(?:txt|md|rst))?"
    r"|thumbs\.db|desktop\.ini"
)
_OTHER_EXTENSION = re.compile(
    r"\.(?:md|rst|pdf|html?|docx?|png|jpe?g|svg|py|ipynb|r|sql|sh|ya?ml|toml|xml|log|crc|names)$"
)
_NULL = "__HIVE_DEFAULT_PARTITION__"
# Each of these keeps a log that tells which rows of its files have been deleted.
_LAKES = {"Delta Lake": "_delta_log", "Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json*"}


class File(NamedTuple):
    path: Path
    name: str  # What messages call it.
    # The columns that a writer moved into the names of folders, as in city=Lyon.
    folder_columns: dict[str, str | None]
    own_columns: list[str]  # Those below the folder that the user named, which belong to the table.
    in_folder: bool  # Whether it was found in a folder, and not named or matched.


def find_files(paths: Path | tuple[Path, ...]) -> list[File]:
    """List the files of a table. A folder or a pattern gives part-2 before part-10."""
    if isinstance(paths, Path):
        found, root = _expand(paths.expanduser())
    elif paths:
        each = [_expand(path.expanduser()) for path in paths]
        found = [pair for pairs, _ in each for pair in pairs]
        root = Path(os.path.commonpath([os.path.abspath(root) for _, root in each]))
    else:
        raise value_error("the list of files is empty")
    files = []
    # A table may have thousands of files, in a few folders.
    folders = {
        each: Path(os.path.relpath(each, root)) for each in {path.parent for path, _ in found}
    }
    about = {
        folder: (
            "/".join([root.name, *below.parts, ""]).lstrip("/"),
            _columns_of(folder),
            list(_columns_of(below)),
        )
        for folder, below in folders.items()
    }
    for path, in_folder in found:
        prefix, columns, own_columns = about[path.parent]
        name = prefix + path.name if in_folder or len(found) > 1 else path.name
        files.append(File(path, name, columns, own_columns, in_folder))
    return files


def is_data(name: str, pattern: str = "") -> bool:
    """Tell a file of a table from the hidden files and documents that are kept beside it.

    An extension that the pattern spells out is taken for that of a table.
    """
    parts = name.lower().split("/")
    if any(part.startswith(_HIDDEN) for part in parts) or _DOCUMENT.fullmatch(parts[-1]):
        return False
    extension = _OTHER_EXTENSION.search(parts[-1])
    return not extension or extension[0] in pattern.lower()


def _expand(path: Path) -> tuple[list[tuple[Path, bool]], Path]:
    """Give the files, each with whether it comes from a folder, and the folder that holds all."""
    if path.exists() and not path.is_dir():
        return [(path, False)], path.parent
    if path.is_dir():
        root, matches = path, [path]
    elif any(character in str(path) for character in "*?["):
        root = next(parent for parent in path.parents if parent.is_dir())
        names = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)
        matches = [
            root / name
            for name in names
            if is_data(Path(name).as_posix() + "/" * (root / name).is_dir(), path.name)
        ]
    else:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    found = {file: True for match in matches if match.is_dir() for file in _walk(match)}
    found |= {match: False for match in matches if not match.is_dir()}
    if not found and root == path:
        raise value_error("{place} is a folder without data files: name the file", place=str(path))
    if not found:
        raise FileNotFoundError(errno.ENOENT, Message("No file matches this pattern"), str(path))
    folders = {folder.absolute() for folder in {file.parent for file in found}}
    _refuse_lakes(folders.union(*(folder.parents for folder in folders)))
    _refuse_links_within(list(found))
    return sorted(found.items(), key=lambda pair: _natural(pair[0])), root


def _walk(folder: Path) -> Iterator[Path]:
    def stop(error: OSError) -> None:
        raise error

    for parent, subfolders, names in os.walk(folder, onerror=stop, followlinks=True):
        subfolders[:] = [name for name in subfolders if not name.startswith(("_", "."))]
        yield from (Path(parent, name) for name in names if is_data(name))


def _refuse_lakes(folders: set[Path]) -> None:
    for folder in folders:
        for lake, marker in _LAKES.items():
            if glob.glob(marker, root_dir=folder):
                raise value_error(
                    "{place} is a table of {lake}, whose files also hold deleted rows: export it "
                    "as Parquet, or open it with a library that reads its log, and pass the frame",
                    place=str(folder),
                    lake=lake,
                )


def _refuse_links_within(files: list[Path]) -> None:
    """Refuse a link such as latest.csv beside its target, whose rows would count twice."""
    real = {folder: os.path.realpath(folder) for folder in {file.parent for file in files}}
    links = {file for file in files if file.is_symlink()}
    seen: dict[str, Path] = {}
    # Two links may lead to one file elsewhere, since some stores keep equal contents only once.
    for file in sorted(files, key=links.__contains__):
        target = os.path.join(real[file.parent], file.name)
        if other := seen.get(os.path.realpath(target) if file in links else target):
            raise value_error(
                "{first} and {second} are one file, through a link, and would be read twice: give "
                "a list or a pattern that holds it once",
                first=str(other),
                second=str(file),
            )
        seen[target] = file


def _natural(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.as_posix())


def _columns_of(folder: Path) -> dict[str, str | None]:
    pairs = (name.split("=", 1) for name in folder.parts if "=" in name)
    # Two values that differ only by bytes which do not decode must stay apart.
    return {
        unquote(name): None if value == _NULL else unquote(value, errors="backslashreplace")
        for name, value in pairs
    }

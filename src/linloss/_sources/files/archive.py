"""The bytes of a text file, unpacked if it is compressed."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from linloss._base.errors import value_error
from linloss._base.extras import reading, require
from linloss._sources.files.paths import is_data
from linloss._sources.table import list_names

_STARTS = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9]1AY",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "xz": rb"\xfd7zXZ",
    "zip": rb"PK\x03\x04",
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
# Tables shrink about tenfold. An archive is refused if it passes both of these.
_MOST_BYTES = 2**30
_HIGHEST_RATIO = 250
_BYTES_BEFORE_DOUBT = 2**23


class Stream(NamedTuple):
    """An open file."""

    source: Any
    is_packed: bool
    share_read: Callable[[], float]
    # Raises if this many unpacked bytes are too many for the packed ones that have been read.
    check_size: Callable[[int], None]


def first_bytes(path: Path, name: str) -> tuple[bytes, bool]:
    """Give the start of a file's content, and say whether it had to be unpacked."""
    with open_stream(path, name) as stream:
        return stream.source.read(512), stream.is_packed


@contextmanager
def open_stream(path: Path, name: str) -> Iterator[Stream]:
    """Open a file, and report any damage that reading it meets."""
    size = path.stat().st_size
    with path.open("rb") as file, ExitStack() as stack:
        start = file.peek(8)
        packing = next((key for key, pattern in _STARTS.items() if re.match(pattern, start)), None)
        with _reporting_damage(name, packing):
            source = stack.enter_context(_unpacking(file, packing, name))
            is_checked = source is file

            def check_size(n_bytes: int) -> None:
                nonlocal is_checked
                if not is_checked and n_bytes > max(
                    _BYTES_BEFORE_DOUBT, _HIGHEST_RATIO * file.tell()
                ):
                    _check_whole_size(path, packing, name, max(_MOST_BYTES, _HIGHEST_RATIO * size))
                    is_checked = True

            yield Stream(source, source is not file, lambda: file.tell() / size, check_size)


def _check_whole_size(path: Path, packing: str | None, name: str, most_bytes: int) -> None:
    """Unpack without parsing, which finds the answer many times sooner."""
    with path.open("rb") as file, _unpacking(file, packing, name) as source:
        n_bytes = 0
        while n_bytes <= most_bytes and (n_read := len(source.read(2**20))):
            n_bytes += n_read
    if n_bytes > most_bytes:
        raise value_error(
            "{place} unpacks to over {size} GB and over {ratio} times its size, which is the "
            "limit: unpack it yourself if you trust it",
            place=name,
            size=_MOST_BYTES >> 30,
            ratio=_HIGHEST_RATIO,
        )


def _unpacking(file: BinaryIO, packing: str | None, name: str) -> Any:
    if packing is None:
        return file
    if packing == "xz":
        import lzma

        return lzma.open(file)
    if packing != "zip":
        pyarrow = require("pyarrow", extra="files", purpose=reading(name))
        return pyarrow.input_stream(file, compression=packing)
    import zipfile

    archive = zipfile.ZipFile(file)
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        file.seek(0)
        return file
    parts = [part for part in archive.namelist() if not part.endswith("/")]
    tables = list(filter(is_data, parts)) or [part for part in parts if is_data(part, "*.log")]
    if len(tables) != 1:
        raise value_error(
            "{place} must hold one table, got {n} ({names}): unpack it, and name those to read",
            place=name,
            n=len(tables),
            names=list_names(tables),
        )
    return archive.open(tables[0])


@contextmanager
def _reporting_damage(name: str, packing: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Each library has its own error for damage, and zipfile has several for a locked archive.
        is_theirs = type(error).__module__ in ("zlib", "_lzma", "zipfile")
        is_damage = isinstance(error, EOFError | RuntimeError) or (
            isinstance(error, OSError) and not error.errno
        )
        if packing and (is_theirs or is_damage):
            raise damaged(name, error) from error
        raise


def damaged(name: str, error: Exception) -> ValueError:
    return value_error("{place} is cut short or damaged: {error}", place=name, error=str(error))

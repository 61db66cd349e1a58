"""The DATA argument as a table."""

import argparse
import importlib.util
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from linloss._sources.files import open_file, scan
from linloss._sources.files.base import ArrowTable, Dialect, FileTable
from linloss._sources.table import Piece

Item = TypeVar("Item")

STANDARD_INPUT = "-"
_SECONDS_BEFORE_BAR = 0.5


@contextmanager
def open_files(arguments: argparse.Namespace) -> Iterator[FileTable]:
    """Open the data for as long as the block lasts."""
    with ExitStack() as stack:
        path = _rereadable(arguments.data, stack)
        table = open_file(
            scan(
                path,
                sheet=arguments.sheet,
                separator=arguments.separator,
                decimal=arguments.decimal,
                encoding=arguments.encoding,
                totals_row=arguments.totals_row,
            )
        )
        # Rows printed to the same terminal would run into the bar.
        prints_rows = arguments.run.__name__ == "predict" and not arguments.output
        show_bar = sys.stderr.isatty() and not (prints_rows and sys.stdout.isatty())
        if show_bar and importlib.util.find_spec("tqdm"):
            table = _WithProgressBar(table, stack)
        yield table


def _rereadable(data: str, stack: ExitStack) -> Path:
    """Copy a pipe to a temporary file, since finding the header or a line reads it again."""
    path = Path(data)
    if data == STANDARD_INPUT:
        source, name = sys.stdin.buffer, "standard input"
    elif path.is_fifo():
        source, name = stack.enter_context(path.open("rb")), path.name
    else:
        return path
    # A memory-mapped copy cannot be removed on Windows while it is in use.
    folder = tempfile.TemporaryDirectory(prefix="linloss-", ignore_cleanup_errors=True)
    copy = Path(stack.enter_context(folder), name)
    with copy.open("wb") as file:
        shutil.copyfileobj(source, file)
    return copy


class _WithProgressBar:
    """A table that shows how far each long pass has come."""

    def __init__(self, table: FileTable, stack: ExitStack) -> None:
        self.progress = 0.0
        self._table = table
        self._stack = stack

    def column_names(self) -> Sequence[Any]:
        return self._table.column_names()

    def read(self, names: Sequence[Any]) -> Generator[Piece, None, None]:
        return self._watch(self._table.read(names))

    def read_whole(self, names: Sequence[Any]) -> Generator[tuple[Piece, ArrowTable], None, None]:
        return self._watch(self._table.read_whole(names))

    def dialect(self, names: Sequence[Any]) -> Dialect | None:
        return self._table.dialect(names)

    def _watch(self, items: Generator[Item, None, None]) -> Generator[Item, None, None]:
        from tqdm import tqdm

        bar = tqdm(
            total=1.0,
            delay=_SECONDS_BEFORE_BAR,
            leave=False,
            bar_format="{percentage:3.0f}% |{bar}| {remaining}",
        )
        # An error may leave this generator suspended, and the bar must go before it is printed.
        self._stack.callback(bar.close)
        with bar, closing(items):
            for item in items:
                yield item
                bar.update(self._table.progress - bar.n)

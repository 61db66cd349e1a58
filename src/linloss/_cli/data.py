"""The DATA argument as a table."""

import argparse
import importlib.util
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from pathlib import Path

from linloss._base.errors import Message
from linloss._sources.files.options import Scan, scan
from linloss._sources.files.table import Files

STANDARD_INPUT = "-"
_SECONDS_BEFORE_BAR = 0.5


@contextmanager
def open_files(arguments: argparse.Namespace) -> Iterator[Files]:
    """Open the data for as long as the block lasts."""
    with ExitStack() as stack:
        paths = [_rereadable(data, stack) for data in arguments.data]
        options = {field.name: getattr(arguments, field.name) for field in fields(Scan)[1:]}
        # The copy's own name stays in ASCII, which every file system takes.
        shown_as = {
            path: Message("standard input")
            for path, data in zip(paths, arguments.data, strict=True)
            if data == STANDARD_INPUT
        }
        table = Files(scan(paths[0] if len(paths) == 1 else paths, **options), shown_as)
        # Rows printed to the same terminal would run into the bar.
        prints_rows = arguments.run.__name__ == "predict" and not arguments.output
        prints_rows |= getattr(arguments, "format", None) == "csv"
        show_bar = sys.stderr.isatty() and not (prints_rows and sys.stdout.isatty())
        if show_bar and importlib.util.find_spec("tqdm"):
            from tqdm import tqdm

            form = "{percentage:3.0f}% |{bar}| {remaining}"
            bar = stack.enter_context(
                tqdm(total=1.0, delay=_SECONDS_BEFORE_BAR, leave=False, bar_format=form)
            )
            table.on_progress = lambda share: bar.update(share - bar.n)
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

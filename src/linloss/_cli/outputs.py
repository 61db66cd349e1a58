"""Checks on the files that a command will write, made before any work."""

import errno
import glob
import os
import sys
from argparse import Namespace
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from linloss._base.errors import Message, value_error
from linloss._base.extras import require
from linloss._cli.data import STANDARD_INPUT

TABLE_FORMATS = ("csv", "tsv", "txt", "parquet")


def check_outputs(
    outputs: Iterable[Path | None], data: list[str], models: Iterable[Path | str | None]
) -> None:
    """Refuse an output that has no folder, or would replace an input or another output."""
    paths = [path for path in outputs if path]
    inputs = [path.stat() for path in models if isinstance(path, Path)]
    for name in data:
        with suppress(OSError):  # It may be a pattern, and standard input may be no file at all.
            inputs.append(os.fstat(sys.stdin.fileno()) if name == STANDARD_INPUT else os.stat(name))
    patterns = [name for name in data if not os.path.exists(name)]
    inputs += [
        os.stat(match) for pattern in patterns for match in glob.glob(pattern, recursive=True)
    ]
    if len({path.resolve() for path in paths}) < len(paths):
        raise value_error(
            "{path} is named for two outputs: choose another name for one", path=paths[0]
        )
    for path in paths:
        if not path.parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, Message("No such folder"), str(path.parent))
        # A file added to an input folder, or that matches a pattern, would be read as part of it.
        reached = [each.stat() for each in (path, *path.resolve().parents) if each.exists()]
        matches = any(path.absolute().match(os.path.abspath(pattern)) for pattern in patterns)
        if matches or any(os.path.samestat(one, other) for one in reached for other in inputs):
            raise value_error("writing {path} would alter an input: choose another name", path=path)


def check_table_output(output: Path | None, arguments: Namespace) -> None:
    """Refuse a table of groups, in this file or as --format csv, that could not be written."""
    if not output and arguments.format != "csv":
        return
    option = "-o" if output else "--format csv"
    if not arguments.by:
        raise value_error(
            "{option} is for a table of groups: add --by COLUMN, or leave it out", option=option
        )
    if output and output.suffix.lower() == ".json":
        raise value_error(
            "with --by, -o writes a table of groups and not a model: name a .csv, .tsv or "
            ".parquet file instead of {path}, or leave out --by",
            path=output,
        )
    if output:
        output_format(output, TABLE_FORMATS)
    require("pyarrow", extra="files", purpose=option)


def check_not_table(output: Path | None) -> None:
    """Refuse a table's name for a model, since -o with --by writes a table in other commands."""
    if output and output.suffix.lower().removeprefix(".") in TABLE_FORMATS:
        raise value_error(
            "here -o saves a model and not a table: name a .json file instead of {path}, and use "
            "--json for each fold's 𝓛",
            path=output,
        )


def output_format(path: Path, formats: Collection[str]) -> str:
    """Give the format that a file's name asks for."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in formats:
        endings = ", ".join(f".{each}" for each in formats)
        raise value_error(
            "cannot write {path}: its name must end in one of {endings}", path=path, endings=endings
        )
    return suffix

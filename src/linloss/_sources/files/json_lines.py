"""JSON Lines: one object on each line."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from decimal import Decimal
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.json

from linloss._base.errors import value_error
from linloss._sources.files.arrays import to_floats
from linloss._sources.files.base import ArrowArray, ArrowTable, Part, Reader
from linloss._sources.files.columnar import keys_of, parts_of
from linloss._sources.files.header import TOP_ROWS
from linloss._sources.files.names import Wanted
from linloss._sources.files.options import Scan
from linloss._sources.files.paths import File
from linloss._sources.files.text import LONGEST_ROW_BYTES, TextFile, count_lines, whole_lines
from linloss._sources.numbered import numbered_array
from linloss._sources.values import Values

_CUT_BYTES = 2**21
_LONG_INTEGER = pa.decimal128(38, 0)
_KEY_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}  # Any other is tried as text.
_TEXT_OR_NAN = re.compile(rb'("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN')

_Path: TypeAlias = tuple[str, ...]  # The keys that lead to a value.
_T = TypeVar("_T")


class JsonReader(Reader):
    def __init__(self, file: File, options: Scan) -> None:
        super().__init__(file, options)
        self._file = TextFile(self.path, self.name, "utf-8")

    def column_names(self) -> list[str]:
        return list(self._examples())

    def loads(self, wanted: Wanted, whole: bool) -> Iterator[Callable[[], Iterator[Part]]]:
        examples = self._examples()
        stored = wanted.as_spelled_in(list(examples), self.name)
        types = {
            name: pa.bool_() if isinstance(examples[name], bool) else pa.float64()
            for name in stored.numbers
        }
        key_types = {key: _KEY_TYPES.get(type(examples[key]), pa.string()) for key in stored.keys}
        schema = self._whole_schema() if whole else pa.schema(types)
        with_keys = schema if whole else pa.schema(types | key_types)

        def parts(data: bytearray, first_line: int, progress: float) -> Iterator[Part]:
            if stored.keys and (table := _read_keys(with_keys, stored.keys, data)) is not None:
                keys = keys_of(table, stored.keys, self.name)
            else:
                table = self._parsed(data, first_line, partial(_read, schema))
                keys = self._keys_line_by_line(stored.keys, data, first_line) if stored.keys else []
            found = list(parts_of(table, stored.numbers, keys, self.name, progress))
            place = partial(self._place, data, first_line)
            return (part._replace(piece=part.piece._replace(place=place)) for part in found)

        for cut in self._cuts():
            yield partial(parts, *cut)

    def _keys_line_by_line(
        self, names: Sequence[str], data: bytearray, first_line: int
    ) -> list[Values]:
        """Read keys that no one Arrow type holds, such as 75 beside "2A"."""
        rows = [
            self._object(_without_nan(line), number)
            for number, line in enumerate(data.splitlines(), first_line)
            if line.strip()
        ]
        columns = (np.fromiter((row.get(name) for row in rows), object) for name in names)
        return [Values(column, numbered_array) for column in columns]

    def _examples(self) -> dict[str, Any]:
        """Give a value of each key that the first lines have."""
        examples: dict[str, Any] = {}
        with closing(self._cuts()) as cuts:
            data, _, _ = next(cuts)
        for number, line in enumerate(data.splitlines()[:TOP_ROWS], 1):
            row = self._object(_without_nan(line), number)
            examples |= {key: value for key, value in row.items() if examples.get(key) is None}
        return examples

    def _object(self, line: bytes | bytearray, number: int) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            if isinstance(row := json.loads(line) if line.strip() else {}, dict):
                return row
        raise value_error(
            "{place} is not one whole JSON object: save the table as JSON Lines, with one "
            "object on each line",
            place=self._file.line(number),
        )

    def _whole_schema(self) -> Any:
        """Find a type that holds all the values of each key."""
        schema, large = pa.schema([]), set[_Path]()
        for data, first_line, _ in self._cuts():
            schema, table = self._parsed(data, first_line, partial(_widened, schema))
            for name, column in zip(table.column_names, table.columns, strict=True):
                large.update(path for chunk in column.chunks for path in _large(chunk, (name,)))
        floats = {path for path, kind in _leaves(pa.struct(schema)) if kind == pa.float64()}
        exact = self._integers_among(large & floats) if large & floats else set()
        return _retyped(schema, lambda path, kind: _LONG_INTEGER if path in exact else kind)

    def _integers_among(self, paths: set[_Path]) -> set[_Path]:
        """Give the keys that hold only integers, and refuse to round an integer of another."""
        integers, rounded = set(paths), dict[_Path, int]()
        for data, first_line, _ in self._cuts():
            for number, line in enumerate(data.splitlines(), first_line):
                for path, value in _numbers(self._object(_without_nan(line), number)):
                    if path not in paths:
                        continue
                    if isinstance(value, float) or abs(value) >= 10**_LONG_INTEGER.precision:
                        integers.discard(path)
                    # Some writers spell out a large float, as its shortest digits and then zeros.
                    if isinstance(value, int) and value != Decimal(repr(float(Decimal(value)))):
                        rounded.setdefault(path, number)
        for path, number in rounded.items():
            if path not in integers:
                raise value_error(
                    "{place}, column {name!r}: an integer is too long to be copied exactly with "
                    "the other numbers of its column: write the column as text, between quotes",
                    place=self._file.line(number),
                    name=".".join(path),
                )
        return integers

    def _parsed(self, data: bytearray, first_line: int, parse: Callable[[Any], _T]) -> _T:
        """Parse these lines, or name the first that is at fault, which pyarrow does not tell."""
        with suppress(pa.ArrowException):
            return parse(data)
        lines = [_without_nan(line) for line in data.splitlines() if line.strip()]
        with suppress(pa.ArrowException):
            return parse(b"\n".join(lines))

        def fault(row: int) -> str:
            try:
                parse(b"\n".join(lines[: row + 1]))
            except pa.ArrowException as error:
                return re.sub(r" in row \d+$", "", str(error))
            return ""

        row = bisect_left(range(len(lines)), True, key=lambda row: bool(fault(row)))
        raise self._unreadable(self._place(data, first_line, row), fault(row))

    def _cuts(self) -> Any:
        first_line = 1
        with closing(self._file.cuts(_CUT_BYTES, whole_lines)) as cuts:
            for data, progress in cuts:
                if not data:
                    raise value_error(
                        "{place} is over {size} MB long, the limit: save the table as JSON Lines, "
                        "with one object on each line",
                        place=self._file.line(first_line),
                        size=LONGEST_ROW_BYTES >> 20,
                    )
                if not data.isspace():
                    yield data, first_line, progress
                first_line += count_lines(data)

    def _place(self, data: bytearray, first_line: int, row: int) -> str:
        filled = [i for i, line in enumerate(data.splitlines()) if line.strip()]
        return self._file.line(first_line + filled[min(row, len(filled) - 1)])

    def _unreadable(self, place: str, cause: object) -> ValueError:
        return value_error(
            "{place} is cut short, damaged, or has a value of another type than its column: "
            "{error}",
            place=place,
            error=str(cause),
        )


def _read(schema: Any, data: bytes) -> ArrowTable:
    reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
    parsing = pyarrow.json.ParseOptions(
        schema, unexpected_field_behavior="infer" if schema is None else "ignore"
    )
    return pyarrow.json.read_json(pa.BufferReader(data), reading, parsing)


def _read_keys(schema: Any, keys: Sequence[str], data: Any) -> ArrowTable | None:
    """Parse these lines, unless the schema's types would refuse or round one of their keys."""
    with suppress(pa.ArrowException):
        table = _read(schema, data)
        table.select(keys).validate(full=True)  # The parser does not check the encoding.
        floats = [table[key] for key in keys if table[key].type == pa.float64()]
        if not any(any(_large(chunk, ("",))) for column in floats for chunk in column.chunks):
            return table
    return None


def _without_nan(line: bytearray) -> bytes | bytearray:
    """Put null for the NaN that Python writes, which is not JSON."""
    return _TEXT_OR_NAN.sub(lambda found: found[1] or b"null", line) if b"NaN" in line else line


def _widened(schema: Any, data: bytes) -> tuple[Any, ArrowTable]:
    """Give a schema that holds these lines too, and their table. A date is kept as its text."""
    table = _read(None, data)
    found = _retyped(
        table.schema, lambda _, kind: pa.string() if pa.types.is_timestamp(kind) else kind
    )
    return pa.unify_schemas([schema, found], promote_options="permissive"), table


def _retyped(schema: Any, change: Callable[[_Path, Any], Any]) -> Any:
    """Change the types of plain values, however deep they are."""

    def changed(kind: Any, path: _Path) -> Any:
        if pa.types.is_struct(kind):
            return pa.struct([(f.name, changed(f.type, (*path, f.name))) for f in kind])
        if pa.types.is_list(kind):
            return pa.list_(changed(kind.value_type, path))
        return change(path, kind)

    return pa.schema(changed(pa.struct(schema), ()))


def _leaves(kind: Any, path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    if pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(field.type, (*path, field.name))
    elif pa.types.is_list(kind):
        yield from _leaves(kind.value_type, path)
    else:
        yield path, kind


def _large(array: ArrowArray, path: _Path) -> Iterator[_Path]:
    """Yield the keys that have a number beyond the integers that a float holds exactly."""
    if pa.types.is_struct(array.type):
        for field, child in zip(array.type, array.flatten(), strict=True):
            yield from _large(child, (*path, field.name))
    elif pa.types.is_list(array.type):
        yield from _large(array.flatten(), path)
    elif array.type in (pa.int64(), pa.float64()) and (abs(to_floats(array)) >= 2**53).any():
        yield path


def _numbers(value: Any, path: _Path = ()) -> Iterator[tuple[_Path, float]]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _numbers(each, (*path, key))
    elif isinstance(value, list):
        for each in value:
            yield from _numbers(each, path)
    elif isinstance(value, int | float):
        yield path, value

"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.json

from linloss._base.errors import value_error
from linloss._sources.files.base import ArrowTable, Part, Reader
from linloss._sources.files.columnar import parts_of, stored_names
from linloss._sources.files.header import TOP_ROWS
from linloss._sources.files.options import Scan
from linloss._sources.files.paths import File
from linloss._sources.files.text import LONGEST_ROW_BYTES, TextFile, count_lines, whole_lines

_CUT_BYTES = 2**21


class JsonReader(Reader):
    def __init__(self, file: File, options: Scan) -> None:
        super().__init__(file, options)
        self._file = TextFile(self.path, self.name, "utf-8")

    def column_names(self) -> list[str]:
        return list(self._examples())

    def loads(self, names: Sequence[Any], whole: bool) -> Iterator[Callable[[], Iterator[Part]]]:
        examples = self._examples()
        wanted = stored_names(list(examples), names, self.name)
        types = {
            name: pa.bool_() if isinstance(examples[name], bool) else pa.float64()
            for name in wanted
        }
        schema = self._whole_schema() if whole else pa.schema(types)
        for data, first_line, progress in self._cuts():
            yield partial(self._parts, data, first_line, schema, wanted, progress)

    def _parts(
        self, data: bytearray, first_line: int, schema: Any, wanted: list[str], progress: float
    ) -> Iterator[Part]:
        parts = list(parts_of([self._table(data, first_line, schema)], wanted, self.name, progress))
        place = partial(self._place, data, first_line)
        return (part._replace(piece=part.piece._replace(place=place)) for part in parts)

    def _examples(self) -> dict[str, Any]:
        """Give a value of each key that the first lines have."""
        examples: dict[str, Any] = {}
        with closing(self._cuts()) as cuts:
            data, _, _ = next(cuts)
        for number, line in enumerate(data.splitlines()[:TOP_ROWS], 1):
            try:
                row = json.loads(line) if line.strip() else {}
                examples |= {key: value for key, value in row.items() if examples.get(key) is None}
            except (ValueError, AttributeError, RecursionError):
                raise value_error(
                    "{place} is not one whole JSON object: save the table as JSON Lines, with one "
                    "object on each line",
                    place=self._file.line(number),
                ) from None
        return examples

    def _whole_schema(self) -> Any:
        """Find a type that holds all the values of each key. A date is kept as its text."""
        schema = pa.schema([])
        for data, first_line, _ in self._cuts():
            fields = self._table(data, first_line, None).schema
            found = [
                f.with_type(pa.string()) if pa.types.is_timestamp(f.type) else f for f in fields
            ]
            try:
                schema = pa.unify_schemas([schema, pa.schema(found)], promote_options="permissive")
            except pa.ArrowException as error:
                raise self._unreadable(self._file.line(first_line), error) from error
        return schema

    def _table(self, data: bytearray, first_line: int, schema: Any) -> ArrowTable:
        reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
        parsing = pyarrow.json.ParseOptions(
            schema, unexpected_field_behavior="ignore" if schema else "infer"
        )
        try:
            return pyarrow.json.read_json(pa.BufferReader(data), reading, parsing)
        except pa.ArrowInvalid as error:
            cause, row = re.fullmatch(r"(?s)(.*?)(?: in row (\d+))?", str(error)).groups("0")  # type: ignore[union-attr]
            raise self._unreadable(self._place(data, first_line, int(row)), cause) from error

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

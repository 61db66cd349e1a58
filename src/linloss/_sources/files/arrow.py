"""Arrow's own files, also known as Feather, and its streams saved as files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from linloss._base.errors import Message
from linloss._sources.files.base import Part, Reader
from linloss._sources.files.columnar import (
    keys_of,
    parts_of,
    range_index,
    reporting_damage,
    visible_names,
    with_index,
)
from linloss._sources.files.names import Wanted

_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


class ArrowReader(Reader):
    def column_names(self) -> list[str]:
        with self._open([]) as (_, reader):
            return visible_names(reader.schema)

    def loads(self, wanted: Wanted, whole: bool) -> Iterator[Callable[[], Iterator[Part]]]:
        yield lambda: self._parts(wanted, whole)

    def _parts(self, wanted: Wanted, whole: bool) -> Iterator[Part]:
        with self._open([]) as (_, reader):
            header = reader.schema.names
            index = (
                range_index(reader.schema, lambda: sum(map(len, _batches(reader)))) if whole else {}
            )
        stored = wanted.as_spelled_in(header, self.name)
        with self._open([] if whole else sorted(map(header.index, stored.names))) as (file, reader):
            n_batches = getattr(reader, "num_record_batches", None)  # A stream does not tell.
            first_row = 0
            for count, batch in enumerate(_batches(reader), 1):
                batch.validate(full=True)  # Unlike Parquet, nothing else checks these bytes.
                progress = file.tell() / file.size() if n_batches is None else count / n_batches
                (table,) = with_index([pa.Table.from_batches([batch])], index, first_row)
                keys = keys_of(table, stored.keys, self.name)
                yield from parts_of(table, stored.numbers, keys, self.name, progress)
                first_row += len(batch)

    @contextmanager
    def _open(self, positions: list[int]) -> Iterator[tuple[Any, Any]]:
        """Open these columns, or all. Mapping the file would count all of it as memory in use."""
        options = pa.ipc.IpcReadOptions(included_fields=positions, use_threads=False)
        with reporting_damage(self.name), pa.OSFile(str(self.path)) as file:
            is_stream = file.read_at(6, 0) != b"ARROW1"
            # pyarrow accepts a stream that is cut between two batches.
            if is_stream and file.read_at(8, max(file.size() - 8, 0)) != _END_OF_STREAM:
                raise pa.ArrowInvalid(Message("it has no end mark"))
            file.seek(0)
            yield (
                file,
                (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(file, options=options),
            )


def _batches(reader: Any) -> Iterator[Any]:
    n_batches = getattr(reader, "num_record_batches", None)
    return iter(reader) if n_batches is None else map(reader.get_batch, range(n_batches))

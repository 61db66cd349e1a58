"""Parquet files."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from linloss._core.config import thread_count
from linloss._sources.files.base import ArrowTable, Part, Reader
from linloss._sources.files.columnar import (
    is_text,
    keys_of,
    parts_of,
    range_index,
    reporting_damage,
    visible_names,
    with_index,
)
from linloss._sources.files.names import Wanted

# These sizes are in cells. Small row groups are read together, and large ones a batch at a time.
_BATCH_CELLS = 2**20
_LARGEST_GROUP_CELLS = 2**22
_FEWEST_DICTIONARY_ROWS = 2**14  # A batch ends wherever a dictionary does.


class _Load(NamedTuple):
    """Consecutive row groups."""

    metadata: Any
    columns: list[str] | None  # None stands for all.
    row_groups: list[int]
    n_rows: int
    first_row: int
    pandas_index: dict[str, range]
    text_keys: list[str]  # These may be read as dictionaries.


class ParquetReader(Reader):
    def column_names(self) -> list[str]:
        with reporting_damage(self.name):
            return visible_names(pq.read_schema(self.path))

    def loads(self, wanted: Wanted, whole: bool) -> Iterator[Callable[[], Iterator[Part]]]:
        with reporting_damage(self.name):
            metadata = pq.read_metadata(self.path)
            schema = metadata.schema.to_arrow_schema()
        header = schema.names
        pandas_index = range_index(schema, lambda: metadata.num_rows) if whole else {}
        stored = wanted.as_spelled_in(header, self.name)
        columns = None if whole else stored.names
        # Columns that are copied out must keep their type.
        text_keys = [] if whole else [key for key in stored.keys if is_text(schema.field(key).type)]
        sizes = [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)]
        most_rows = _BATCH_CELLS // len(columns or header)
        row_groups, n_rows, first_row = [], 0, 0
        for index, size in enumerate(sizes):
            row_groups.append(index)
            n_rows += size
            if index + 1 == len(sizes) or n_rows + sizes[index + 1] > most_rows:
                load = _Load(
                    metadata, columns, row_groups, n_rows, first_row, pandas_index, text_keys
                )
                yield partial(self._parts, load, stored, (index + 1) / len(sizes))
                row_groups, n_rows, first_row = [], 0, first_row + n_rows

    def _parts(self, load: _Load, stored: Wanted, progress: float) -> Iterator[Part]:
        """Decode a load at once, unless it is so large that it must be streamed."""

        def parts(table: ArrowTable) -> Iterator[Part]:
            keys = keys_of(table, stored.keys, self.name)
            return parts_of(table, stored.numbers, keys, self.name, progress)

        width = len(load.columns) if load.columns else load.metadata.num_columns
        # Whole rows hold text, and are copied again on their way out.
        if load.n_rows * width <= (_LARGEST_GROUP_CELLS if load.columns else _BATCH_CELLS):
            tables = self._tables(load, max(load.n_rows, 1), use_threads=False)
            return chain(*map(parts, tables))
        # pyarrow's threads decode columns side by side, but their number is not ours to set.
        use_threads = thread_count() >= pa.cpu_count() > 1
        streamed = self._tables(load, max(_BATCH_CELLS // width, 1), use_threads=use_threads)
        return (part for table in streamed for part in parts(table))

    def _tables(self, load: _Load, n_rows: int, *, use_threads: bool) -> Iterator[ArrowTable]:
        # Without the options about buffers, pyarrow loads a row group's columns whole.
        options = {"pre_buffer": False, "buffer_size": 2**16, "page_checksum_verification": True}
        with (
            reporting_damage(self.name),
            pq.ParquetFile(
                self.path, metadata=load.metadata, read_dictionary=_dictionaries(load), **options
            ) as file,
        ):
            batches = file.iter_batches(n_rows, load.row_groups, load.columns, use_threads)
            tables = (pa.Table.from_batches([batch]) for batch in batches)
            yield from with_index(tables, load.pandas_index, load.first_row)


def _dictionaries(load: _Load) -> list[int]:
    """List the text keys that are stored as dictionaries, and so need not be hashed again.

    A writer turns to plain text, of 4 bytes a row or more, once there are too many distinct keys.
    pyarrow would then grow one dictionary over the whole row group, and copy it for each batch.
    """
    if not load.text_keys:
        return []
    paths = [load.metadata.schema.column(i).path for i in range(load.metadata.num_columns)]
    groups = list(map(load.metadata.row_group, load.row_groups))
    return [
        position
        for position in map(paths.index, load.text_keys)
        if load.n_rows >= _FEWEST_DICTIONARY_ROWS * len(groups)
        and all(
            chunk.has_dictionary_page and chunk.total_uncompressed_size < 4 * chunk.num_values
            for chunk in (group.column(position) for group in groups)
        )
    ]

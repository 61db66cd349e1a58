"""Parquet files."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from linloss._core.config import thread_count
from linloss._sources.files.base import ArrowTable, Part, Reader
from linloss._sources.files.columnar import (
    parts_of,
    range_index,
    reporting_damage,
    stored_names,
    visible_names,
    with_index,
)

# These sizes are in cells. Small row groups are read together, and large ones a batch at a time.
_BATCH_CELLS = 2**20
_LARGEST_GROUP_CELLS = 2**22


class _Load(NamedTuple):
    """Consecutive row groups."""

    metadata: Any
    columns: list[str] | None  # None stands for all.
    row_groups: list[int]
    n_rows: int
    first_row: int
    pandas_index: dict[str, range]


class ParquetReader(Reader):
    def column_names(self) -> list[str]:
        with reporting_damage(self.name):
            return visible_names(pq.read_schema(self.path))

    def loads(self, names: Sequence[Any], whole: bool) -> Iterator[Callable[[], Iterator[Part]]]:
        with reporting_damage(self.name):
            metadata = pq.read_metadata(self.path)
            schema = metadata.schema.to_arrow_schema()
        header = schema.names
        pandas_index = range_index(schema, lambda: metadata.num_rows) if whole else {}
        wanted = stored_names(header, names, self.name)
        sizes = [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)]
        most_rows = _BATCH_CELLS // len(header if whole else wanted)
        row_groups, n_rows, first_row = [], 0, 0
        for index, size in enumerate(sizes):
            row_groups.append(index)
            n_rows += size
            if index + 1 == len(sizes) or n_rows + sizes[index + 1] > most_rows:
                load = _Load(
                    metadata, None if whole else wanted, row_groups, n_rows, first_row, pandas_index
                )
                yield partial(self._parts, load, wanted, (index + 1) / len(sizes))
                row_groups, n_rows, first_row = [], 0, first_row + n_rows

    def _parts(self, load: _Load, wanted: list[str], progress: float) -> Iterator[Part]:
        """Decode a load at once, unless it is so large that it must be streamed."""
        width = len(load.columns) if load.columns else load.metadata.num_columns
        # Whole rows hold text, and are copied again on their way out.
        if load.n_rows * width <= (_LARGEST_GROUP_CELLS if load.columns else _BATCH_CELLS):
            tables = list(self._tables(load, max(load.n_rows, 1), use_threads=False))
            return parts_of(tables, wanted, self.name, progress)
        # pyarrow's threads decode columns side by side, but their number is not ours to set.
        use_threads = thread_count() >= pa.cpu_count() > 1
        streamed = self._tables(load, max(_BATCH_CELLS // width, 1), use_threads=use_threads)
        return parts_of(streamed, wanted, self.name, progress)

    def _tables(self, load: _Load, n_rows: int, *, use_threads: bool) -> Iterator[ArrowTable]:
        # Without the options about buffers, pyarrow loads a row group's columns whole.
        options = {"pre_buffer": False, "buffer_size": 2**16, "page_checksum_verification": True}
        with (
            reporting_damage(self.name),
            pq.ParquetFile(self.path, metadata=load.metadata, **options) as file,
        ):
            batches = file.iter_batches(n_rows, load.row_groups, load.columns, use_threads)
            tables = (pa.Table.from_batches([batch]) for batch in batches)
            yield from with_index(tables, load.pandas_index, load.first_row)

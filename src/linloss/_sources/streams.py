"""Tables that another library streams: DuckDB relations, Arrow datasets and any Arrow stream."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from linloss._base.errors import value_error
from linloss._base.extras import loaded, reading, require
from linloss._sources.frames import Frame
from linloss._sources.row_order import is_duckdb
from linloss._sources.table import Piece, unknown_column

_ROWS_AT_ONCE = 2**16


class ArrowStream:
    """Named columns, whose batches `batches_of` gives for any list of their names."""

    def __init__(
        self,
        names: list[str],
        batches_of: Callable[[list[str]], Iterable[Any]],
        *,
        once: bool = False,
    ) -> None:
        self._names, self._batches_of, self.once = names, batches_of, once

    def column_names(self) -> list[str]:
        return self._names

    def read(self, names: Sequence[Any], keys: Sequence[Any] = ()) -> Iterator[Piece]:
        existing = set(self._names)
        for name in (*names, *keys):
            if name not in existing:
                raise unknown_column(name, self._names, "X")
        pyarrow = sys.modules["pyarrow"]
        for batch in self._batches_of([*names, *keys] or self._names[:1]):
            yield from Frame(pyarrow.Table.from_batches([batch])).read(names, keys)


def open_stream(data: Any) -> ArrowStream | None:
    """Wrap a stream of record batches, or return None for anything else."""
    datasets = loaded("pyarrow.dataset")
    if datasets and isinstance(data, datasets.Dataset):
        return ArrowStream(data.schema.names, lambda names: _dataset_batches(data, names))
    if datasets and isinstance(data, datasets.Scanner):
        return ArrowStream(data.projected_schema.names, lambda _: data.to_batches(), once=True)
    if not hasattr(type(data), "__arrow_c_stream__"):
        return None
    pyarrow = require("pyarrow", extra="files", purpose=reading(type(data).__name__))
    if is_duckdb(data):
        return ArrowStream(list(data.columns), lambda names: _duckdb_batches(data, names))
    try:
        reader = pyarrow.RecordBatchReader.from_stream(data)
    except pyarrow.ArrowInvalid:
        return None  # It is the stream of one column.
    # Nothing tells whether asking an object for its stream again would give the same rows.
    return ArrowStream(reader.schema.names, lambda _: reader, once=True)


def _dataset_batches(dataset: Any, names: list[str]) -> Iterable[Any]:
    """Read one batch ahead at most, since pyarrow's defaults hold hundreds of megabytes."""
    options = {"batch_readahead": 1, "fragment_readahead": 1, "use_threads": False}
    datasets = sys.modules["pyarrow.dataset"]
    if isinstance(getattr(dataset, "format", None), datasets.ParquetFileFormat):
        options["fragment_scan_options"] = datasets.ParquetFragmentScanOptions(pre_buffer=False)
    batches: Iterable[Any] = dataset.to_batches(columns=names, batch_size=_ROWS_AT_ONCE, **options)
    return batches


def _duckdb_batches(relation: Any, names: list[str]) -> Iterable[Any]:
    if len({name.lower() for name in relation.columns}) < len(relation.columns):
        raise value_error("X has several columns of one name: rename them")
    chosen = relation.project(", ".join('"{}"'.format(name.replace('"', '""')) for name in names))
    batches: Iterable[Any] = sys.modules["pyarrow"].RecordBatchReader.from_stream(chosen)
    return batches

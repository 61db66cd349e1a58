"""Parquet files, and folders of them."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from linloss._core.config import thread_count
from linloss._sources.files import parquet_folder
from linloss._sources.files.base import ArrowTable
from linloss._sources.files.header import match_columns
from linloss._sources.files.prefetch import map_ahead
from linloss._sources.frames import Frame
from linloss._sources.table import Piece

# Sizes in cells. Small row groups are read together, and large ones a batch at a time.
_BATCH_CELLS = 2**20
_LARGEST_GROUP_CELLS = 2**22
_MOST_THREADS = 3


class _Run(NamedTuple):
    """Consecutive row groups of one file."""

    path: Path
    metadata: Any
    wanted: list[str]
    # The columns to read, or None for all.
    columns: list[str] | None
    row_groups: list[int]
    first_row: int
    n_rows: int
    progress: float


class ParquetTable:
    """A Parquet file, or those under a folder in the order of their names."""

    def __init__(self, path: Path) -> None:
        self.progress = 0.0
        self._root = path
        self._paths = parquet_folder.parts(path) if path.is_dir() else [path]

    def column_names(self) -> list[str]:
        """List the first file's columns, except an index that pandas stored."""
        with self._reading(self._paths[0]):
            schema = pq.read_schema(self._paths[0])
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        return [name for name in schema.names if name not in index]

    def read(self, names: Sequence[Any]) -> Generator[Piece, None, None]:
        """Yield every row of these columns."""
        with closing(self._read(names, whole=False)) as pieces:
            for piece, _ in pieces:
                yield piece

    def read_whole(self, names: Sequence[Any]) -> Generator[tuple[Piece, ArrowTable], None, None]:
        """Yield what `read` does, each piece beside all the columns of its rows."""
        return self._read(names, whole=True)

    def dialect(self, names: Sequence[Any]) -> None:
        """Parquet has no separator."""

    def _read(
        self, names: Sequence[Any], *, whole: bool
    ) -> Generator[tuple[Piece, ArrowTable], None, None]:
        runs = self._runs(names, whole)
        with closing(map_ahead(self._load, runs, most_threads=_MOST_THREADS)) as loaded:
            for run, tables in loaded:
                where = self._name(run.path)
                first = run.first_row
                keys = parquet_folder.keys(run.path, self._root) if whole else {}
                for table in tables:
                    for name, value in keys.items():
                        if name not in table.column_names:
                            cell = pa.scalar(value, pa.string())
                            table = table.append_column(name, pa.repeat(cell, table.num_rows))
                    start = 0
                    for piece in Frame(table.select(run.wanted), where=where).read(run.wanted):

                        def place(row: int, above: int = first + start, where: str = where) -> str:
                            return f"row {above + row} of {where}"

                        yield piece._replace(place=place), table.slice(start, piece.n_rows)
                        start += piece.n_rows
                    first += table.num_rows
                self.progress = run.progress

    def _runs(self, names: Sequence[Any], whole: bool) -> Iterator[_Run]:
        for index, path in enumerate(self._paths):
            with self._reading(path):
                metadata = pq.read_metadata(path)
                header = metadata.schema.to_arrow_schema().names
            wanted = [header[i] for i in match_columns(header, names, self._name(path))]
            columns = None if whole else wanted
            sizes = [
                metadata.row_group(row_group).num_rows
                for row_group in range(metadata.num_row_groups)
            ]
            most_rows = _BATCH_CELLS // len(columns or header)
            row_groups, first, n_rows = [], 0, 0
            for row_group, size in enumerate(sizes):
                row_groups.append(row_group)
                n_rows += size
                if row_group + 1 == len(sizes) or n_rows + sizes[row_group + 1] > most_rows:
                    progress = (index + (row_group + 1) / len(sizes)) / len(self._paths)
                    yield _Run(path, metadata, wanted, columns, row_groups, first, n_rows, progress)
                    row_groups, first, n_rows = [], first + n_rows, 0

    def _load(self, run: _Run) -> tuple[_Run, Iterator[ArrowTable]]:
        """Decode a run on this thread, unless it is so large that it must be streamed."""
        width = len(run.columns) if run.columns else run.metadata.num_columns
        # Whole rows hold text, and are copied again on their way out.
        if run.n_rows * width <= (_LARGEST_GROUP_CELLS if run.columns else _BATCH_CELLS):
            return run, iter(list(self._batches(run, max(run.n_rows, 1), use_threads=False)))
        # pyarrow's threads decode columns side by side, but their number is not ours to set.
        use_threads = thread_count() >= pa.cpu_count() > 1
        return run, self._batches(run, max(_BATCH_CELLS // width, 1), use_threads=use_threads)

    def _batches(self, run: _Run, n_rows: int, *, use_threads: bool) -> Iterator[ArrowTable]:
        with (
            self._reading(run.path),
            # Without these two options, pyarrow loads a row group's columns whole.
            pq.ParquetFile(
                run.path,
                metadata=run.metadata,
                pre_buffer=False,
                buffer_size=2**16,
                page_checksum_verification=True,
            ) as file,
        ):
            for batch in file.iter_batches(n_rows, run.row_groups, run.columns, use_threads):
                yield pa.Table.from_batches([batch])

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root.parent).as_posix()

    @contextmanager
    def _reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowInvalid, OSError) as error:
            # pyarrow reports a damaged page as an OSError that has no number.
            if getattr(error, "errno", None):
                raise
            raise ValueError(
                f"{self._name(path)} is not Parquet, or is cut short or damaged: {error}"
            ) from error

"""pandas, Polars and Arrow tables, whose columns are never stacked.

narwhals recognises them, and names or casts the types that the core cannot read. Plain numeric
columns are not wrapped: that would cost more than scoring ten thousand rows.
"""

import sys
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.stable.v2 import dependencies as kinds

from linloss._core import reads_in_place
from linloss._sources.memory import MemoryTable
from linloss._sources.table import Piece, unknown_column
from linloss._sources.values import Values, array_values, not_numbers

_LAZY_VALUES_AT_ONCE = 1 << 21


class Frame(MemoryTable):
    """An eager frame."""

    def __init__(self, native: Any, where: str = "X") -> None:
        names = native.column_names if kinds.is_pyarrow_table(native) else native.columns
        super().__init__(names, len(native), where)
        self._native = native

    def _values(self, name: Any, label: str) -> Values:
        return _series_values(self._native[name], label)


class LazyFrame:
    """A Polars query, which is streamed."""

    def __init__(self, query: Any) -> None:
        self._query = query

    def column_names(self) -> Sequence[Hashable]:
        names: list[str] = self._query.collect_schema().names()
        return names

    def read(self, names: Sequence[Any]) -> Iterator[Piece]:
        existing = self.column_names()
        for name in names:
            if name not in existing:
                raise unknown_column(name, existing, "X")
        # By position, as Polars reads some names as patterns.
        positions = [existing.index(name) for name in names] or [0]  # No column has no length.
        wanted = self._query.select(sys.modules["polars"].nth(positions))
        n_rows = max(1, _LAZY_VALUES_AT_ONCE >> len(names).bit_length())
        for frame in wanted.collect_batches(chunk_size=n_rows):
            yield from Frame(frame).read(names)


def open_frame(data: Any) -> Frame | LazyFrame | None:
    """Wrap a frame, or return None for anything else."""
    if kinds.is_polars_lazyframe(data):
        return LazyFrame(data)
    pyarrow = kinds.get_pyarrow()
    if pyarrow and isinstance(data, pyarrow.RecordBatch):
        data = pyarrow.Table.from_batches([data])
    checks = kinds.is_polars_dataframe, kinds.is_pyarrow_table, kinds.is_pandas_like_dataframe
    return Frame(data) if any(is_frame(data) for is_frame in checks) else None


def open_series(data: Any, label: str) -> Values | None:
    """Wrap a series, or return None for anything else."""
    pyarrow = kinds.get_pyarrow()
    if pyarrow and isinstance(data, pyarrow.Array):
        data = pyarrow.chunked_array([data])
    checks = kinds.is_polars_series, kinds.is_pyarrow_chunked_array, kinds.is_pandas_like_series
    return _series_values(data, label) if any(is_series(data) for is_series in checks) else None


def _series_values(native: Any, label: str) -> Values:
    if hasattr(type(native), "iloc"):
        return _pandas_values(native, label)
    if reads_in_place(native):
        return Values(native)
    series = nw.from_native(native, series_only=True)
    if series.dtype.is_numeric():
        return Values(native, _cast_to_floats)
    if series.null_count() == len(series):  # An empty column often has no numeric type.
        return Values(np.broadcast_to(np.nan, len(series)))
    raise not_numbers(label, "text" if series.dtype == nw.String else f"the type {series.dtype}")


def _cast_to_floats(native: Any) -> Any:
    return nw.from_native(native, series_only=True).cast(nw.Float64).to_native()


def _pandas_values(native: Any, label: str) -> Values:
    dtype = native.dtype
    if isinstance(dtype, np.dtype):
        return array_values(native.to_numpy(), label)
    if hasattr(dtype, "pyarrow_dtype"):
        return _series_values(native.array.__arrow_array__(), label)
    if dtype.kind not in "fiub":
        raise not_numbers(label, "text" if dtype.type is str else f"the type {dtype}")
    floats = np.float32 if dtype.type is np.float32 else np.float64
    return Values(native.array, lambda rows: rows.to_numpy(dtype=floats, na_value=np.nan))

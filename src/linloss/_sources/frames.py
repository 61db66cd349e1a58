"""pandas, Polars and Arrow tables, through narwhals. Columns are never stacked."""

import sys
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from linloss._sources.memory import MemoryTable
from linloss._sources.table import Piece, unknown_column
from linloss._sources.values import Values, array_values, not_numbers

_LAZY_VALUES_AT_ONCE = 1 << 21


class Frame(MemoryTable):
    """An eager frame."""

    def __init__(self, native: Any, where: str = "X") -> None:
        try:
            self._frame = nw.from_native(native, eager_only=True)
        except nw.exceptions.DuplicateError:
            names = getattr(native, "column_names", None) or native.columns
            self._start(list(names), len(native), where)
            # Only a wanted name that is repeated is an error, and `column` says so.
            single = [i for i, name in enumerate(names) if name not in self.repeated]
            is_arrow = hasattr(native, "column_names")
            self._frame = nw.from_native(
                native.select(single) if is_arrow else native.iloc[:, single], eager_only=True
            )
        else:
            self._start(self._frame.columns, len(self._frame), where)

    def _values(self, name: Any, label: str) -> Values:
        return series_values(self._frame.get_column(name), label)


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
        wanted = self._query.select(sys.modules["polars"].nth([existing.index(n) for n in names]))
        n_rows = max(1, _LAZY_VALUES_AT_ONCE >> len(names).bit_length())
        for frame in wanted.collect_batches(chunk_size=n_rows):
            yield from Frame(frame).read(names)


def open_frame(data: Any) -> Frame | LazyFrame | None:
    """Wrap a frame, or return None for anything else."""
    if nw.dependencies.is_polars_lazyframe(data):
        return LazyFrame(data)
    pyarrow = nw.dependencies.get_pyarrow()
    if pyarrow and isinstance(data, pyarrow.RecordBatch):
        data = pyarrow.Table.from_batches([data])
    return Frame(data) if nw.dependencies.is_into_dataframe(data) else None


def open_series(data: Any, label: str) -> Values | None:
    """Wrap a series, or return None for anything else."""
    pyarrow = nw.dependencies.get_pyarrow()
    if pyarrow and isinstance(data, pyarrow.Array):
        data = pyarrow.chunked_array([data])
    if nw.dependencies.is_into_series(data):
        return series_values(nw.from_native(data, series_only=True), label)
    return None


def series_values(series: nw.Series[Any], label: str) -> Values:
    native = series.to_native()
    if series.implementation.is_pandas_like():
        return _pandas_values(native, label)
    dtype = series.dtype
    is_plain = dtype.is_float() or dtype.is_integer() or dtype == nw.Boolean
    if is_plain and dtype not in (nw.Int128, nw.UInt128):
        return Values(native)
    if dtype.is_numeric():
        return Values(native, _cast_to_floats)
    if series.null_count() == len(series):  # An empty column often has no numeric type.
        return Values(np.broadcast_to(np.nan, len(series)))
    raise not_numbers(label, "text" if dtype == nw.String else f"the type {dtype}")


def _cast_to_floats(native: Any) -> Any:
    return nw.from_native(native, series_only=True).cast(nw.Float64).to_native()


def _pandas_values(native: Any, label: str) -> Values:
    dtype = native.dtype
    if isinstance(dtype, np.dtype):
        return array_values(native.to_numpy(), label)
    if hasattr(dtype, "pyarrow_dtype"):
        return series_values(
            nw.from_native(native.array.__arrow_array__(), series_only=True), label
        )
    if dtype.kind not in "fiub":
        raise not_numbers(label, "text" if dtype.type is str else f"the type {dtype}")
    floats = np.float32 if dtype.type is np.float32 else np.float64
    return Values(native.array, lambda rows: rows.to_numpy(dtype=floats, na_value=np.nan))

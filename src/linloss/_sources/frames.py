"""pandas, Polars and Arrow tables, whose columns are never stacked.

narwhals recognises them, and names or casts the types that the core cannot read. Plain numeric
columns are not wrapped: that would cost more than scoring ten thousand rows.
"""

import sys
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.stable.v2 import dependencies as kinds

from linloss._base.errors import Label, Message
from linloss._base.extras import loaded
from linloss._core import reads_in_place
from linloss._sources.memory import MemoryTable
from linloss._sources.table import Piece, unknown_column
from linloss._sources.values import Values, array_values, wrong_type

_LAZY_VALUES_AT_ONCE = 1 << 21
_FEWEST_LAZY_ROWS = 4096  # Each column of a batch has a fixed cost.
_OLDEST_POLARS = (1, 34)  # This version brought `collect_batches`.
_EXACT_POWERS_OF_TEN = range(23)


class Frame(MemoryTable):
    """An eager frame."""

    def __init__(self, native: Any, where: str = "X") -> None:
        self._is_arrow = kinds.is_pyarrow_table(native)
        self._is_polars = kinds.is_polars_dataframe(native)
        super().__init__(
            native.column_names if self._is_arrow else native.columns, len(native), where
        )
        self._native = native

    def _values(self, name: Any, label: Label) -> Values:
        return _series_values(self._stored(name, label), label)

    def _stored(self, name: Any, label: Label) -> Any:
        if self._is_arrow:
            # An extension type that no library has registered shows only in the field's metadata.
            metadata = self._native.field(name).metadata or {}
            if extension := metadata.get(b"ARROW:extension:name"):
                raise wrong_type(label, extension.decode(errors="replace"))
        return self._native.get_column(name) if self._is_polars else self._native[name]


class LazyFrame:
    """A Polars query, which is streamed."""

    def __init__(self, query: Any) -> None:
        self._query = query

    def column_names(self) -> Sequence[Hashable]:
        names: list[str] = self._query.collect_schema().names()
        return names

    def read(self, names: Sequence[Any], keys: Sequence[Any] = ()) -> Iterator[Piece]:
        existing, all_names = self.column_names(), [*names, *keys]
        position = {name: i for i, name in enumerate(existing)}
        for name in all_names:
            if name not in position:
                raise unknown_column(name, existing, "X")
        # By position, as Polars reads some names as patterns.
        positions = [position[name] for name in all_names] or [0]  # One at least gives the length.
        wanted = self._query.select(sys.modules["polars"].nth(positions))
        n_rows = max(_FEWEST_LAZY_ROWS, _LAZY_VALUES_AT_ONCE >> len(all_names).bit_length())
        for frame in wanted.collect_batches(chunk_size=n_rows):
            yield from Frame(frame).read(names, keys)


def open_frame(data: Any) -> Frame | LazyFrame | None:
    """Wrap a frame, or return None for anything else."""
    if (is_lazy := kinds.is_polars_lazyframe(data)) or kinds.is_polars_dataframe(data):
        _check_polars_version()
        return LazyFrame(data) if is_lazy else Frame(data)
    pyarrow = kinds.get_pyarrow()
    if pyarrow and isinstance(data, pyarrow.RecordBatch):
        data = pyarrow.Table.from_batches([data])
    checks = kinds.is_pyarrow_table, kinds.is_pandas_like_dataframe
    return Frame(data) if any(is_frame(data) for is_frame in checks) else None


def open_series(data: Any, label: Label) -> Values | None:
    """Wrap a series, or return None for anything else."""
    pyarrow = kinds.get_pyarrow()
    if pyarrow and isinstance(data, pyarrow.Array):
        data = pyarrow.chunked_array([data])
    if kinds.is_polars_series(data):
        _check_polars_version()
    checks = kinds.is_polars_series, kinds.is_pyarrow_chunked_array, kinds.is_pandas_like_series
    return _series_values(data, label) if any(is_series(data) for is_series in checks) else None


def _series_values(native: Any, label: Label) -> Values:
    if hasattr(type(native), "iloc"):
        return _pandas_values(native, label)
    if reads_in_place(native):
        return Values(native)
    if kinds.is_pyarrow_chunked_array(native):
        if kinds.get_pyarrow().types.is_decimal(native.type):
            return Values(native, _arrow_decimals_to_floats)
        if getattr(native.type, "extension_name", None) == "arrow.bool8":
            return Values(native, lambda rows: rows.cast("int8").cast("bool"))
    loaded("pandas")  # narwhals looks inside it, while a reader's thread may be importing it.
    series = nw.from_native(native, series_only=True)
    if series.dtype == nw.Decimal:
        return Values(native, _through_text)
    if series.dtype.is_numeric():
        return Values(native, _cast_to_floats)
    if series.null_count() == len(series):  # An empty column often has no numeric type.
        return Values(np.broadcast_to(np.nan, len(series)))
    raise wrong_type(label, _type_of(native), is_text=series.dtype == nw.String)


def _type_of(native: Any) -> Any:
    return native.type if kinds.is_pyarrow_chunked_array(native) else native.dtype


def _check_polars_version() -> None:
    version = kinds.get_polars().__version__
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_POLARS:
        message = Message(
            "linloss needs Polars {oldest} or later, got {version}: "
            "run pip install --upgrade polars",
            oldest=".".join(map(str, _OLDEST_POLARS)),
            version=version,
        )
        raise ImportError(message, name="polars")


def _arrow_decimals_to_floats(decimals: Any) -> Any:
    """Give the nearest float64. pyarrow's own cast may miss it, as in 2.3000000000000003."""
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = decimals.type
    if kind.scale in _EXACT_POWERS_OF_TEN:
        whole = getattr(pa, f"decimal{kind.bit_width}")(kind.precision, 0)
        digits = pa.chunked_array([chunk.view(whole) for chunk in decimals.chunks], whole)
        # The casts refuse digits that float64 cannot hold. Else only the division rounds.
        with suppress(pa.ArrowInvalid):
            return pc.divide(digits.cast("int64").cast("float64"), float(10**kind.scale))
    return _through_text(decimals)


def _through_text(decimals: Any) -> Any:
    return _cast_to_floats(nw.from_native(decimals, series_only=True).cast(nw.String).to_native())


def _cast_to_floats(native: Any) -> Any:
    return nw.from_native(native, series_only=True).cast(nw.Float64).to_native()


def _pandas_values(native: Any, label: Label) -> Values:
    dtype = native.dtype
    if isinstance(dtype, np.dtype):
        return array_values(native.to_numpy(), label)
    if hasattr(dtype, "pyarrow_dtype"):
        return _series_values(native.array.__arrow_array__(), label)
    if dtype.kind not in "fiub":
        raise wrong_type(label, dtype, is_text=dtype.type is str)
    return Values(native.array, lambda rows: rows.to_numpy(dtype=np.float64, na_value=np.nan))

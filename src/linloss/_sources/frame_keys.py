"""Keys from pandas, Polars and Arrow. Categorical columns already hold their numbers."""

from functools import partial
from typing import Any

import numpy as np
from narwhals.stable.v2 import dependencies as kinds
from numpy.typing import NDArray

from linloss._sources.numbered import Numbered, numbered_array
from linloss._sources.values import Values


def series_keys(native: Any) -> Values | None:
    """Open a series as keys, or return None for anything else."""
    pyarrow, pandas = kinds.get_pyarrow(), kinds.get_pandas()
    if kinds.is_polars_series(native):
        return Values(native, partial(_numbered_polars, dtype=native.dtype))
    if pyarrow and isinstance(native, pyarrow.Array | pyarrow.ChunkedArray):
        return arrow_keys(native)
    if not pandas:
        return None
    if isinstance(native, pandas.Series | pandas.Index):
        if isinstance(native.dtype, np.dtype) and native.dtype.kind != "O":
            return Values(native.to_numpy(), numbered_array)
        native = native.array
    if isinstance(native, pandas.arrays.ArrowExtensionArray):
        return arrow_keys(native.__arrow_array__())
    is_array = isinstance(native, pandas.api.extensions.ExtensionArray)
    return Values(native, _numbered_pandas) if is_array else None


def arrow_keys(column: Any, *, is_untyped: bool = False) -> Values:
    """Open an Arrow column, chunked or not. A text file's are untyped: any cell may be a number."""
    return Values(column, partial(_numbered_arrow, is_untyped=is_untyped))


def _numbered_pandas(keys: Any) -> list[Numbered]:
    def values_at(rows: NDArray[np.intp]) -> list[Any]:
        return list(keys.take(rows).tolist())

    if hasattr(keys, "categories"):
        return [Numbered(keys.codes, values_at, _Same(keys.categories))]
    try:
        return [Numbered(keys.factorize()[0], values_at)]
    except TypeError:  # A value has no hash.
        return numbered_array(np.asarray(keys))


def _numbered_polars(keys: Any, dtype: Any) -> list[Numbered]:
    """The dtype is given, since asking an Enum for it takes a pass over its categories."""

    def values_at(rows: NDArray[np.intp]) -> list[Any]:
        chosen = keys.gather(rows)
        if getattr(dtype, "time_unit", None) == "ns" and (chosen.to_physical() % 1000).max():
            return list(chosen.to_numpy())  # Python's times would drop the nanoseconds.
        return list(chosen.to_list())

    polars = kinds.get_polars()
    absent = keys.is_null().to_numpy() if keys.null_count() else None
    if dtype == polars.String:
        # Hashing is far quicker than a cast to Categorical. With 96 bits, the chance that two keys
        # are taken for one is below 10⁻¹⁴, even among the most keys that are allowed.
        seconds = keys.hash(2).to_numpy().astype(np.int32)
        return [Numbered(keys.hash(1).to_numpy(), values_at, "hash", absent, seconds=seconds)]
    stored, numbering = keys if dtype.is_integer() else keys.to_physical(), (dtype,)
    is_number = stored.dtype.is_numeric() or stored.dtype == polars.Boolean
    if not is_number or "128" in str(stored.dtype):  # NumPy has no integers of 128 bits.
        return numbered_array(np.fromiter(keys.to_list(), object, len(keys)))
    (numbered,) = numbered_array(
        (stored if absent is None else stored.fill_null(strategy="zero")).to_numpy()
    )
    return [Numbered(numbered.numbers, values_at, numbering, absent)]


def _numbered_arrow(keys: Any, is_untyped: bool) -> list[Numbered]:
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = keys.type
    is_plain = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_date(kind)
    if not (is_plain or pa.types.is_dictionary(kind)):
        try:
            keys = pc.dictionary_encode(keys)
        except pa.ArrowNotImplementedError:
            return numbered_array(np.fromiter(keys.to_pylist(), object, len(keys)))
    chunks = keys.chunks if isinstance(keys, pa.ChunkedArray) else [keys]
    numbered = [_numbered_chunk(chunk) for chunk in chunks if len(chunk)]
    return [each._replace(is_untyped=is_untyped) for each in numbered]


def _numbered_chunk(chunk: Any) -> Numbered:
    """Read the buffers, since pyarrow's own conversions to and from NumPy import pandas."""
    import pyarrow as pa

    is_coded = pa.types.is_dictionary(chunk.type)
    stored = chunk.indices if is_coded else chunk
    validity, values = stored.buffers()
    size, first = stored.type.byte_width, stored.offset
    numbers = np.frombuffer(values, f"i{size}", len(stored), first * size)
    absent = None
    if stored.null_count:
        bits = np.frombuffer(validity, np.uint8)[first // 8 : (first + len(stored) + 7) // 8]
        absent = np.unpackbits(bits, bitorder="little")[first % 8 :][: len(stored)] == 0

    def values_at(rows: NDArray[np.intp]) -> list[Any]:
        found = stored.take(
            pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)])
        )
        if is_coded:
            dictionary = chunk.dictionary
            if pa.types.is_string_view(dictionary.type):  # pyarrow cannot take from these.
                dictionary = dictionary.cast(pa.large_string())
            found = dictionary.take(found)
        return list(found.to_pylist())

    numbering = [chunk.type, _Same(chunk.dictionary) if is_coded else None]
    return Numbered(numbers, values_at, numbering, absent)


class _Same:
    """The list of a categorical column's values, which compares as a whole."""

    def __init__(self, values: Any) -> None:
        self._values = values

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, _Same)
            and type(self._values) is type(other._values)
            and (self._values is other._values or bool(self._values.equals(other._values)))
        )

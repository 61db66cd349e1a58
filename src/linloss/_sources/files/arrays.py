"""Between Arrow and NumPy. pyarrow's own conversions import pandas, which takes 0.3 s."""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from linloss._base.types import Floats
from linloss._sources.files.base import ArrowArray


def one_array(column: ArrowArray) -> ArrowArray:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def to_floats(array: ArrowArray) -> Floats:
    """Give NaN for null."""
    if array.type != pa.float64():
        array = array.cast(pa.float64(), safe=False)
    values = np.frombuffer(array.buffers()[1] or b"", count=len(array), offset=8 * array.offset)
    return np.where(to_mask(array.is_valid()), values, np.nan) if array.null_count else values


def to_mask(array: ArrowArray) -> NDArray[np.bool_]:
    """Give False for null."""
    valid, values = (
        np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little") if bits else None
        for bits in array.buffers()
    )
    if values is None:
        return np.zeros(len(array), bool)
    bits = values if valid is None else values[: len(valid)] & valid[: len(values)]
    return bits[array.offset : array.offset + len(array)].view(bool)


def from_floats(values: Floats) -> ArrowArray:
    """Give null for NaN."""
    valid = np.packbits(~np.isnan(values), bitorder="little")
    buffers = [pa.py_buffer(valid), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.float64(), len(values), buffers)


def from_text(data: bytes | bytearray, offsets: Any) -> ArrowArray:
    """Give the stretches of UTF-8 between these offsets."""
    buffers = [None, pa.py_buffer(np.asarray(offsets, np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def decoded(binary: ArrowArray, encoding: str) -> ArrowArray:
    """Give these bytes as text, with U+FFFD for those that do not decode."""
    if encoding == "utf-8" or bytes(binary.buffers()[2] or b"").isascii():
        with suppress(pa.ArrowInvalid):
            return binary.cast(pa.string())
    texts = [each.decode(encoding, "replace").encode() for each in binary.to_pylist()]
    return from_text(b"".join(texts), np.cumsum([0, *map(len, texts)]))


def text_scalar(text: str) -> Any:
    return from_text(data := text.encode(), [0, len(data)])[0]


def starts_with_any(text: ArrowArray, characters: bytes) -> ArrowArray:
    """Mark the cells that start with one of these bytes. An empty cell may be marked too."""
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int32, len(text), 4 * text.offset)
    is_wanted = np.zeros(256, bool)
    is_wanted[list(characters)] = True
    marks = is_wanted[np.frombuffer(data or b"\0", np.uint8).take(starts, mode="clip")]
    return pa.Array.from_buffers(
        pa.bool_(), len(text), [None, pa.py_buffer(np.packbits(marks, bitorder="little"))]
    )

"""Arrays, lists and series, as columns that the core can read."""

import math
import numbers
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import Label, Message, type_error, value_error
from linloss._base.extras import loaded
from linloss._base.types import Floats
from linloss._core import floats_from_list
from linloss._sources.table import Column

_CONVERTED_AT_ONCE = 1 << 18
_FEWEST_ROWS = 4096


@dataclass(slots=True)
class Values:
    """A column or a matrix. The core reads it in place, unless slices must be converted first."""

    data: Any
    convert: Callable[[Any], Column] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape if isinstance(self.data, np.ndarray) else (len(self.data),)

    def rows(self, start: int, stop: int) -> "Values":
        whole = start == 0 and stop == len(self.data)
        return self if whole else Values(self.data[start:stop], self.convert)

    def readable(self) -> Column:
        return self.convert(self.data) if self.convert else self.data


def in_slices(
    values: Sequence[Values], n_rows: int, fewest_rows: Callable[[], int] = int
) -> Iterator[tuple[int, int, list[Column]]]:
    """Yield (first row, row count, columns): all at once, unless something must be converted."""
    width = sum([math.prod(one.shape[1:]) for one in values if one.convert])
    if n_rows and not width:
        yield 0, n_rows, [one.readable() for one in values]
        return
    # A slice's length is a power of two, so it holds whole blocks and the sums keep their order.
    step = max(_FEWEST_ROWS, _CONVERTED_AT_ONCE >> (width - 1).bit_length())
    stop = 0
    while (start := stop) < n_rows:
        stop = min(start + max(step, 1 << fewest_rows().bit_length()), n_rows)
        yield start, stop - start, [one.rows(start, stop).readable() for one in values]


def not_numbers(label: Label, found: str, way_out: str | None = None) -> TypeError:
    return type_error(
        "{label} must hold real numbers, got {found}: {way_out}",
        label=label,
        found=found,
        way_out=way_out or Message("convert it to numbers first"),
    )


def wrong_type(label: Label, kind: object, *, is_text: bool = False) -> TypeError:
    found = Message("text") if is_text else Message("the type {kind}", kind=str(kind))
    return not_numbers(label, found)


def _wrong_dtype(label: Label, dtype: np.dtype[Any]) -> TypeError:
    if dtype.kind == "c":
        way_out = Message("pass their real part or their magnitude")
        return not_numbers(label, Message("complex numbers"), way_out)
    if dtype.kind in "Mm":
        found = Message("dates") if dtype.kind == "M" else Message("durations")
        return not_numbers(
            label, found, Message("convert them to a count of days or seconds first")
        )
    return wrong_type(label, dtype, is_text=dtype.kind in "UST")


def array_values(data: Any, label: Label) -> Values:
    """Take anything that NumPy reads as an array of real numbers, with None for missing."""
    if type(data) is np.ndarray and data.dtype.kind in "fiub":
        return Values(data)
    if hasattr(data, "todense"):
        raise not_numbers(
            label, Message("a sparse matrix"), Message("pass a dense one, as from .toarray()")
        )
    array = _as_array(data, label)
    kind = array.dtype.kind
    if kind in "fiub":
        return Values(array)
    if kind != "O":
        raise _wrong_dtype(label, array.dtype)
    if array.ndim == 0:
        return Values(_objects_to_floats(array, label))
    return Values(array, lambda objects: _objects_to_floats(objects, label))


def _as_array(data: Any, label: Label) -> NDArray[Any]:
    if (floats := floats_from_list(data)) is not None:
        return floats
    masked = loaded("numpy.ma")  # Slow to import, and absent unless someone uses it.
    try:
        if masked and isinstance(data, list | tuple):
            kinds = set(map(type, data))
            if any(issubclass(kind, masked.MaskedArray) for kind in kinds):
                data = masked.stack(data)
        return data if masked and isinstance(data, masked.MaskedArray) else np.asarray(data)
    except ValueError:
        raise value_error(
            "{label} must be rectangular, got rows of different lengths: write None where a value "
            "is missing",
            label=label,
        ) from None


def _objects_to_floats(objects: NDArray[Any], label: Label) -> Floats:
    from decimal import Decimal

    if hasattr(objects, "mask"):
        objects = np.where(np.ma.getmaskarray(objects), np.array(None), objects)
    absent = type(getattr(loaded("pandas"), "NA", None))
    kinds = set(map(type, objects.flat))
    accepted = (numbers.Real, Decimal, np.bool_, type(None), absent)
    if refused := {k for k in kinds if not issubclass(k, accepted) or k is np.timedelta64}:
        value = next(value for value in objects.flat if type(value) in refused)
        shown = repr(value)[:40]
        if isinstance(value, str | bytes):
            raise not_numbers(label, Message("text ({value})", value=shown))
        raise not_numbers(
            label, Message("a {kind} ({value})", kind=type(value).__name__, value=shown)
        )
    if absent in kinds:
        cells = [None if type(value) is absent else value for value in objects.flat]
        objects = np.array(cells, dtype=object).reshape(objects.shape)
    try:
        return objects.astype(np.float64)
    except OverflowError:
        raise value_error(
            "{label} holds a number that overflows float64: rescale it", label=label
        ) from None

"""The user's `missing_values`, in the columns that a reader has given."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from linloss._base.keys import as_level, as_text
from linloss._sources.files.base import Part
from linloss._sources.numbered import Numbered
from linloss._sources.table import Column
from linloss._sources.values import Values


def numbers_without_codes(part: Part, codes: list[float]) -> Part:
    def masked(column: Column) -> Column:
        values = np.asarray(column)
        with np.errstate(over="ignore"):
            # A float32 column holds its own rounding of a code such as −999.9.
            stored = np.array(codes).astype(values.dtype if values.dtype.kind == "f" else float)
        values = values.astype(float) if values.dtype == object else values
        return np.ma.masked_array(values, np.isin(values, stored))

    return part._replace(piece=part.piece._replace(columns=list(map(masked, part.piece.columns))))


def keys_without_codes(part: Part, codes: Sequence[str | float]) -> Part:
    """Make these keys missing. Only the distinct keys are compared, as they are asked for."""
    spellings = set(map(_spelling, codes))

    def masked(numbered: Numbered) -> Numbered:
        return numbered._replace(
            values_at=lambda rows: [
                None if _spelling(value) in spellings else value
                for value in numbered.values_at(rows)
            ]
        )

    def convert(keys: Values, rows: Any) -> list[Numbered]:
        return list(map(masked, Values(rows, keys.convert).readable()))

    columns = [Values(keys.data, partial(convert, keys)) for keys in part.piece.keys]
    return part._replace(piece=part.piece._replace(keys=columns))


def _spelling(value: Any) -> str:
    """Write a value so that it equals a code whatever its type, letter case and decimal mark."""
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.7g}"  # A float32 column holds its own rounding of a code such as −999.9.
    with suppress(ValueError):
        value = as_level(value)
    return "" if value is None else as_text(value).lower().replace(",", ".")

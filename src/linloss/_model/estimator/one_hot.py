"""Turn the weights of a OneHotEncoder's columns into the weights of a category's levels."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._base.errors import Message, value_error, with_hint
from linloss._base.types import Floats
from linloss._model.levels import level_of

_NO_VARIABLE = -1  # A dropped or ignored value sets no variable to 1.


class Encoding(NamedTuple):
    """Which variable an encoder sets to 1 for each value of one column."""

    variable_of: dict[Any, int]
    variable_of_unknown: int | None  # None if the encoder refuses a value that it does not know.
    dtype: np.dtype[Any]


class Category(NamedTuple):
    """The weights of a column: by value, as the estimator takes it, and by level."""

    values: NDArray[Any]
    weights: Floats
    by_level: dict[Hashable, float]


def read_encoding(encoder: Any, feature: int, first: int) -> tuple[Encoding, int]:
    """Number the variables of one feature from `first`, and give the next free number too."""
    values = encoder.categories_[feature]
    is_rare = _is_rare(encoder, feature)
    # The frequent values have a column each, and the rare ones share one more.
    variable = first + np.where(is_rare, np.count_nonzero(~is_rare), np.cumsum(~is_rare) - 1)
    stop = int(variable.max()) + 1
    if encoder.drop_idx_ is not None and encoder.drop_idx_[feature] is not None:
        dropped = variable[encoder.drop_idx_[feature]]
        variable = np.where(variable == dropped, _NO_VARIABLE, variable - (variable > dropped))
        stop -= 1

    unknown: int | None = _NO_VARIABLE
    if encoder.handle_unknown == "error":
        unknown = None
    elif encoder.handle_unknown != "ignore" and is_rare.any():
        unknown = int(variable[is_rare][0])
    # `tolist` would turn dates and durations of nanoseconds into integers.
    listed = values if values.dtype.kind in "mM" else values.tolist()
    return Encoding(dict(zip(listed, variable.tolist(), strict=True)), unknown, values.dtype), stop


def _is_rare(encoder: Any, feature: int) -> NDArray[np.bool_]:
    values = encoder.categories_[feature]
    by_feature = getattr(encoder, "infrequent_categories_", None)
    if by_feature is None or by_feature[feature] is None:
        return np.zeros(len(values), bool)
    rare = set(by_feature[feature].tolist())
    is_rare = np.array([value in rare for value in values.tolist()])
    is_rare[-1] |= np.count_nonzero(is_rare) < len(rare)  # NaN comes last, and equals nothing.
    return is_rare


def fold_category(name: str, encodings: list[Encoding], weights: Floats, slope: float) -> Category:
    """Add up what each value of a column brings: through each encoder, and as a number."""
    levels = _levels(name, encodings)
    is_numeric = all(encoding.dtype.kind in "biuf" for encoding in encodings)
    dtype = np.result_type(*(encoding.dtype for encoding in encodings)) if is_numeric else object
    values = np.array(list(levels), dtype)
    totals = slope * values.astype(np.float64) if slope else np.zeros(len(values))
    for variable_of, unknown, _ in encodings:
        variable = np.array([variable_of.get(value, unknown) for value in levels])
        totals += np.where(variable == _NO_VARIABLE, 0.0, weights[variable])

    by_level: dict[Hashable, float] = {}
    for (value, level), weight in zip(levels.items(), totals.tolist(), strict=True):
        if level in by_level and by_level[level] != weight:
            raise value_error(
                "estimator gives different weights to {first!r} and {second!r} in column {name!r}, "
                "which are the same level to linloss: spell them alike, and fit it again",
                first=next(other for other in levels if levels[other] == level),
                second=value,
                name=name,
            )
        by_level[level] = weight
    return Category(values, totals, by_level)


def _levels(name: str, encodings: list[Encoding]) -> dict[Any, Hashable]:
    """Give the level of each value that is not missing, and that every encoder takes."""
    values = [value for encoding in encodings for value in encoding.variable_of]
    for variable_of, unknown, _ in encodings:
        if unknown is None:
            values = [value for value in values if value in variable_of]
    try:
        levels = {value: level for value in values if (level := level_of(name, value)) is not None}
    except ValueError as error:
        hint = Message(
            "It comes from a OneHotEncoder: change the column, and fit the estimator again"
        )
        raise with_hint(error, hint) from None
    if not levels:
        raise value_error(
            "estimator has only missing values in its category {name!r}: fit it again without "
            "that column",
            name=name,
        )
    return levels

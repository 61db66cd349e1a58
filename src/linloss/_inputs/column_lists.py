"""The rules for an argument that lists columns, as `features` and `categories` do."""

from collections.abc import Hashable, Set
from typing import Any

import numpy as np

from linloss._base.errors import Argument, type_error, value_error
from linloss._base.types import Names
from linloss._inputs.kinds import is_name
from linloss._sources.table import list_names


def check_ordered(features: Any) -> None:
    """Refuse a set of labels for columns that are known only by their position."""
    if isinstance(features, Set) and not hasattr(features, "mapping") and len(features) > 1:
        raise type_error("features must be in the order of the columns, got a set: pass a list")


def column_list(argument: str, given: Any, y: Any) -> Names:
    names = tuple(given) if np.iterable(given) and not isinstance(given, str) else (given,)
    if not all(isinstance(name, Hashable) for name in names):
        raise type_error(
            "{argument} must be a list of column names, got {given}",
            argument=Argument(argument),
            given=repr(given)[:60],
        )
    if len(set(names)) < len(names):
        raise value_error(
            "{argument} must name each column once, got {names}",
            argument=Argument(argument),
            names=list_names(names),
        )
    if is_name(y) and y in names:
        raise value_error(
            "{argument} must not include the target {y!r}, which would fit itself",
            argument=Argument(argument),
            y=y,
        )
    return names

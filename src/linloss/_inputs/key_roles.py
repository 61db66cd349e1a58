"""The rules for `categories` and `by`, which say where the keys are."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from linloss._base.errors import Argument, type_error, value_error
from linloss._inputs.kinds import is_dask, is_name
from linloss._sources.files.names import loosely
from linloss._sources.keys import Key
from linloss._sources.memory import MemoryTable
from linloss._sources.table import Table
from linloss._sources.values import Values

UNNAMED = "key"  # The heading of keys that come with no name.
_FEW_NAMES = 8
_MOST_NAMES = 2048  # A longer list holds keys, one for each row.


def group_roles(argument: str, given: Any, X: Table | Values) -> dict[Key, Any]:
    """Give each column of keys its role. `given` is a name, a list of names, or N keys."""
    if given is None:
        return {}
    if type(given).__name__ == "Index" and len(given) <= _FEW_NAMES:  # It may be df.columns[:2].
        given = list(given)
    if isinstance(given, list | tuple) and not isinstance(X, Values) and _are_names(given, X):
        if not given:
            raise value_error(
                "{role} must name a column, got an empty list", role=Argument(argument)
            )
        return {Key(argument, name): name for name in given}
    if isinstance(given, tuple):
        given = list(given)
    if is_name(given):
        return {Key(argument, given): given}
    if isinstance(given, Mapping) or not (is_dask(given) or hasattr(given, "__len__")):
        raise type_error(
            "{role} must be a column's name, a list of names or one key per row, got a {kind}",
            role=Argument(argument),
            kind=type(given).__name__,
        )
    return {Key(argument): given}


def _are_names(given: Any, X: Table) -> bool:
    """Tell a list of names from one of keys. A list that could be either holds names."""
    if len(given) > _MOST_NAMES or not all(map(is_name, given)) or len(set(given)) < len(given):
        return False
    if isinstance(X, MemoryTable):
        return len(given) != X.n_rows or not set(given).isdisjoint(X.column_names())
    if len(given) <= _FEW_NAMES and all(isinstance(name, str) for name in given):
        return True  # A misspelt name is likelier than a file of so few rows.
    return set(map(loosely, given)) <= set(map(loosely, X.column_names()))


def name_of_keys(role: Key, given: Any) -> Hashable:
    """Give the heading of a column of keys, which a series may bring with it."""
    if role.name is not None:
        return role.name
    is_array = is_dask(given) and hasattr(given, "chunks")  # Its name is that of its task.
    name = None if is_array else getattr(given, "name", None)
    return name if isinstance(name, str) and name else UNNAMED


def category_roles(names: Iterable[Hashable], features: Iterable[Hashable]) -> dict[Key, Any]:
    roles = {Key("categories", name): name for name in names}
    for name in features:
        if Key("categories", name) in roles:
            raise value_error(
                "{name!r} is in both {features} and {categories}: keep it in one",
                name=name,
                features=Argument("features"),
                categories=Argument("categories"),
            )
    return roles

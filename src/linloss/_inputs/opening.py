"""From X and the columns beside it, once checked, to the source that reads them."""

import functools
import sys
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from linloss._base.errors import value_error
from linloss._base.types import Names
from linloss._inputs.kinds import is_dask, is_name, is_pandas, open_column, open_data
from linloss._inputs.pairing import check_indexes
from linloss._sources.keys import Key, open_keys
from linloss._sources.memory import MemoryTable
from linloss._sources.memory_source import MemorySource
from linloss._sources.source import Role, Source
from linloss._sources.table import Table
from linloss._sources.values import Values


def open_source(X: Table | Values, roles: dict[Role, Any], columns: Names | None) -> Source:
    """Open these columns of X, or all those of an array. A role holds values, or names a column."""
    opened = {
        role: given if is_name(given) and not isinstance(X, Values) else _open_role(role, given)
        for role, given in roles.items()
    }
    if isinstance(X, Values):
        return MemorySource(X.shape[0], X if len(X.shape) == 2 else [X], opened)
    assert columns is not None
    if not isinstance(X, MemoryTable):
        from linloss._sources.streamed_source import StreamedSource

        return StreamedSource(X, columns, opened)
    keys: dict[Hashable, Values] = {}  # A column that has several roles is opened once.
    for role, name in roles.items():
        if isinstance(role, Key) and role.name is not None:
            opened[role] = keys[name] = keys.get(name) or X.keys(name)
        elif is_name(name):
            opened[role] = X.column(name)
    features = [name if isinstance(name, Key) else X.column(name) for name in columns]
    return MemorySource(X.n_rows, features, opened)


def open_dask(
    X: Any, empty: Table | Values, roles: dict[Role, Any], columns: Names | None
) -> Source:
    """Open a Dask collection, once its copy with no rows, `empty`, has passed the checks."""
    from linloss._sources.partitions import DaskSource

    roles, other_names = dict(roles), list(filter(is_name, roles.values()))
    for role, given in roles.items():
        if not (is_name(given) or is_dask(given) or is_pandas(given)):
            opened = _open_role(role, given)
            roles[role] = np.asanyarray(opened.data if isinstance(role, Key) else opened.readable())
    open_source(empty, {role: no_rows_of(given) for role, given in roles.items()}, columns)
    wanted = [*(name for name in columns or () if not isinstance(name, Key)), *other_names]
    if hasattr(X, "columns") and wanted:
        X = X[list(dict.fromkeys(wanted))]
    return DaskSource(X, roles, functools.partial(_open_partition, tuple(roles), columns))


def _open_role(role: Role, given: Any) -> Values:
    return open_keys(given, str(role)) if isinstance(role, Key) else open_column(given, role)


def labelled(roles: Mapping[Role, Any]) -> dict[str, Any]:
    return {str(role): given for role, given in roles.items()}


def _open_partition(roles: tuple[Role, ...], columns: Names | None, X: Any, *others: Any) -> Source:
    by_role = dict(zip(roles, others, strict=True))
    check_indexes({"X": X, **labelled(by_role)})
    return open_source(open_data(X, "X"), by_role, columns)


def as_dask_matrix(X: Any) -> Any:
    if X.ndim == 1:
        return X.to_frame() if hasattr(X, "to_frame") else X[:, None]
    if not hasattr(X, "columns") and np.isnan(X.shape[1:]).any():
        raise value_error("X must have a known number of columns: call X.compute_chunk_sizes()")
    return X


def no_rows_of(given: Any) -> Any:
    if is_pandas(given):
        return given.iloc[:0]
    if hasattr(given, "divisions"):
        return sys.modules["dask.dataframe"].utils.make_meta(given)
    return np.empty((0, *given.shape[1:]), given.dtype) if getattr(given, "ndim", 0) else given

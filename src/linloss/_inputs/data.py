"""The rules for X, y and the sample weights, up to the point where rows must be read."""

import functools
import sys
from collections.abc import Hashable, Iterable, Set
from typing import Any, NamedTuple

import numpy as np

from linloss._base.errors import Option, type_error, value_error
from linloss._base.types import DataLike, Missing, Names
from linloss._inputs.kinds import is_dask, is_name, is_pandas, open_column, open_data
from linloss._inputs.line_up import Candidates, Offer, line_up
from linloss._inputs.pairing import check_indexes, check_pairing
from linloss._inputs.slips import add_hint_from_shapes
from linloss._inputs.theta import Thetas
from linloss._sources.files.table import Files
from linloss._sources.memory import MemoryTable
from linloss._sources.source import MemorySource, Source, StreamedSource
from linloss._sources.table import Table, list_names
from linloss._sources.values import Values, array_values

NO_Y: Any = ...  # Stands for y in a verb that has no need of it.


class Data(NamedTuple):
    """The data set 𝓓, ready to read."""

    source: Source
    n_features: int
    columns: Names | None  # The label of each feature, or None for the columns of an array.
    names: Names | None  # The same, unless they are only the numbers that pandas gives by default.
    named_roles: dict[str, Hashable]  # The name of y and of the sample weights, if given so.
    weighted: bool
    skip: bool
    in_order: bool  # Whether every reading gives the rows in the same order.

    @property
    def target(self) -> Hashable | None:
        return self.named_roles.get("y")


def check_data(
    X: DataLike,
    y: DataLike,
    thetas: Thetas,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> tuple[Data, Candidates]:
    """Line the weights up with the columns of X, and open those columns."""
    is_named = any(part.names is not None and not part.numbered for part in thetas.parts)
    n_weights, as_given = thetas.parts[0].w.shape[1], (X, y)
    if n_weights != 1 and is_pandas(X) and X.ndim == 1 and thetas.parts[0].names is not None:
        X = X.to_frame().T.reset_index(drop=True)  # It is one example, whose labels must count.
        y, sample_weight = map(_as_one_row, (y, sample_weight))
    inputs = _Inputs(X, y, sample_weight, missing)
    if not is_named:
        inputs.take_npy_as_array()
    if n_weights != 1:
        inputs.take_vector_as_example(n_weights)
    try:
        candidates = line_up(thetas, inputs.offer())
        return inputs.open(candidates.columns, is_named), candidates
    except ValueError as error:
        add_hint_from_shapes(error, *as_given, None if is_named else thetas.parts[0].w)
        raise


def check_features(
    X: DataLike,
    y: DataLike,
    features: Iterable[Hashable] | None,
    sample_weight: DataLike,
    missing: Missing,
) -> Data:
    """Open the features that are named, or else all of X."""
    names = None if features is None else _feature_names(features, y)
    inputs = _Inputs(X, y, sample_weight, missing)
    inputs.take_npy_as_array(unless_it_has=names)
    try:
        return _open_features(inputs, features, names)
    except ValueError as error:
        add_hint_from_shapes(error, X, y, None)
        raise


def _open_features(inputs: "_Inputs", features: Any, names: Names | None) -> Data:
    offer = inputs.offer()
    if not isinstance(offer.columns, int):
        columns = offer.all_names(Option("features", example="[names]")) if names is None else names
        return inputs.open(columns, is_named=names is not None)
    if names is not None and len(names) != offer.columns:
        raise value_error(
            "features must have one name per column of X ({n_columns}), got {n}",
            n_columns=offer.columns,
            n=len(names),
        )
    check_ordered(features)
    return inputs.open(names, is_named=True)


def check_ordered(features: Any) -> None:
    """Refuse a set of labels for columns that are known only by their position."""
    if isinstance(features, Set) and not hasattr(features, "mapping") and len(features) > 1:
        raise type_error("features must be in the order of the columns, got a set: pass a list")


def _feature_names(features: Any, y: Any) -> Names:
    names = (
        tuple(features) if np.iterable(features) and not isinstance(features, str) else (features,)
    )
    if not all(isinstance(name, Hashable) for name in names):
        raise type_error(
            "features must be a list of column names, got {given}", given=repr(features)[:60]
        )
    if len(set(names)) < len(names):
        raise value_error(
            "features must name each column once, got {names}", names=list_names(names)
        )
    if is_name(y) and y in names:
        raise value_error("features must not include the target {y!r}, which would fit itself", y=y)
    return names


def _as_one_row(given: Any) -> Any:
    return [given] if np.isscalar(given) and not isinstance(given, str) else given


class _Inputs:
    """X and the columns beside it, from the checks on the whole to the choice of the features."""

    def __init__(self, X: Any, y: Any, sample_weight: Any, missing: Missing) -> None:
        if not isinstance(missing, str) or missing not in ("raise", "skip"):
            raise value_error('missing must be "raise" or "skip", got {missing!r}', missing=missing)
        if y is None:
            raise type_error("{label} is required, got None", label="y")
        self._skip = missing == "skip"
        self._roles = {} if y is NO_Y else {"y": y}
        if sample_weight is not None:
            self._roles["sample_weight"] = sample_weight
        self._in_order = check_pairing({"X": X, **self._roles})
        self._dask = _as_dask_matrix(X) if is_dask(X) else None
        if self._dask is not None:
            X = _no_rows_of(self._dask)  # An empty copy is checked, so nothing is computed.
        elif lazy := {role: given for role, given in self._roles.items() if is_dask(given)}:
            self._roles |= {role: given.compute() for role, given in lazy.items()}
            check_indexes({"X": X, **self._roles})
        self._X = open_data(X, "X")

    def take_npy_as_array(self, unless_it_has: Names | None = None) -> None:
        """Read a plain `.npy` file as the array that it holds, unless a column of it is named."""
        table = self._X
        if not isinstance(table, Files) or (array := table.plain_array()) is None:
            return
        if unless_it_has and set(map(str, unless_it_has)) <= set(table.column_names()):
            return
        if not any(isinstance(given, str) for given in self._roles.values()):
            self._X = array_values(array, "X")

    def take_vector_as_example(self, n_features: int) -> None:
        """Take a 1-D X as one row, because there are too many weights for it to be one column."""
        if isinstance(self._X, Values) and len(self._X.shape) == 1:
            vector = np.asanyarray(self._X.readable())
            self._X = Values(vector[None, :] if len(vector) else np.empty((0, n_features)))
            self._roles = {role: _as_one_row(given) for role, given in self._roles.items()}

    def offer(self) -> Offer:
        if not isinstance(self._X, Values):
            taken_by = next((role for role, given in self._roles.items() if is_name(given)), None)
            return Offer("X", self._X.column_names, taken_by)
        shape = self._X.shape
        if len(shape) not in (1, 2):
            raise value_error(
                "X must have the shape (N, d), or (N,) for one feature, got {shape}", shape=shape
            )
        for role, given in self._roles.items():
            if isinstance(given, str):
                raise type_error(
                    "{role} must be numbers, got the name {given!r} while X has no column names: "
                    "pass the values, or a table as X",
                    role=role,
                    given=given,
                )
        return Offer("X", shape[1] if len(shape) == 2 else 1)

    def open(self, columns: Names | None, is_named: bool) -> Data:
        """Open these columns of a table, or all those of an array, which `columns` may label."""
        named = {role: given for role, given in self._roles.items() if is_name(given)}
        if self._dask is None:
            source = _open_source(self._X, self._roles, columns)
        else:
            source = self._open_dask(columns, list(named.values()))
        n_features = self.offer().columns if columns is None else len(columns)
        assert isinstance(n_features, int)
        is_numbered = not is_named and columns == tuple(range(n_features))
        return Data(
            source,
            n_features,
            columns,
            names=None if is_numbered else columns,
            named_roles=named,
            weighted="sample_weight" in self._roles,
            skip=self._skip,
            in_order=self._in_order,
        )

    def _open_dask(self, columns: Names | None, other_names: list[Hashable]) -> Source:
        from linloss._sources.partitions import DaskSource

        X: Any = self._dask
        roles = dict(self._roles)
        for role, given in roles.items():
            if not (is_name(given) or is_dask(given) or is_pandas(given)):
                roles[role] = np.asanyarray(open_column(given, role).readable())
        _open_source(self._X, {role: _no_rows_of(given) for role, given in roles.items()}, columns)
        if hasattr(X, "columns") and columns:
            X = X[list(dict.fromkeys([*columns, *other_names]))]
        return DaskSource(X, roles, functools.partial(_open_partition, tuple(roles), columns))


def _open_source(X: Table | Values, roles: dict[str, Any], columns: Names | None) -> Source:
    opened = {
        role: given if is_name(given) and not isinstance(X, Values) else open_column(given, role)
        for role, given in roles.items()
    }
    if isinstance(X, Values):
        return MemorySource(X.shape[0], X if len(X.shape) == 2 else [X], opened)
    assert columns is not None
    if not isinstance(X, MemoryTable):
        return StreamedSource(X, columns, opened)
    opened |= {role: X.column(given) for role, given in roles.items() if is_name(given)}
    return MemorySource(X.n_rows, [X.column(name) for name in columns], opened)


def _open_partition(roles: tuple[str, ...], columns: Names | None, X: Any, *others: Any) -> Source:
    by_role = dict(zip(roles, others, strict=True))
    check_indexes({"X": X, **by_role})
    return _open_source(open_data(X, "X"), by_role, columns)


def _as_dask_matrix(X: Any) -> Any:
    if X.ndim == 1:
        return X.to_frame() if hasattr(X, "to_frame") else X[:, None]
    if not hasattr(X, "columns") and np.isnan(X.shape[1:]).any():
        raise value_error("X must have a known number of columns: call X.compute_chunk_sizes()")
    return X


def _no_rows_of(given: Any) -> Any:
    if is_pandas(given):
        return given.iloc[:0]
    if hasattr(given, "divisions"):
        return sys.modules["dask.dataframe"].utils.make_meta(given)
    return np.empty((0, *given.shape[1:]), given.dtype) if getattr(given, "ndim", 0) else given

"""The rules for X, y and the sample weights, up to the point where rows must be read."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from linloss._base.errors import Argument, Option, type_error, value_error
from linloss._base.types import DataLike, Missing, Names
from linloss._inputs.column_lists import check_ordered, column_list
from linloss._inputs.key_roles import category_roles, group_roles, name_of_keys
from linloss._inputs.kinds import is_dask, is_name, is_pandas, open_data
from linloss._inputs.line_up import Candidates, Offer, line_up
from linloss._inputs.opening import as_dask_matrix, labelled, no_rows_of, open_dask, open_source
from linloss._inputs.pairing import check_indexes, check_pairing
from linloss._inputs.slips import add_hint_from_shapes
from linloss._inputs.theta import Thetas
from linloss._sources.files.names import loosely
from linloss._sources.keys import Codes, Key
from linloss._sources.source import Role, Source
from linloss._sources.values import Values, array_values

NO_Y: Any = ...  # Stands for y in a verb that has no need of it.


class GroupFolds(NamedTuple):
    """Groups that have been dealt to folds."""

    keys: Mapping[Key, Sequence[Hashable]]
    codes: Codes  # The shape is (groups, columns of keys).
    folds: Codes


class Folds(NamedTuple):
    """How rows get one of n folds."""

    n: int
    # A function gives the folds of consecutive rows, from the first's position and their number.
    rule: Callable[[int, int], Codes] | GroupFolds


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
    levels: Mapping[Key, Names]  # Those that the model has a weight for, in each of its categories.
    categories: tuple[Key, ...]  # Those that are to be fitted.
    by: tuple[Key, ...]
    by_headings: Names  # What a table of groups calls each of those columns.
    cluster: tuple[Key, ...]
    folds: Folds | None = None

    @property
    def target(self) -> Hashable | None:
        return self.named_roles.get("y")


def check_data(
    X: DataLike,
    y: DataLike,
    thetas: Thetas,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
    by: Any = None,
) -> tuple[Data, Candidates]:
    """Line the weights up with the columns of X, and open those columns."""
    is_named = any(part.names is not None and not part.numbered for part in thetas.parts)
    n_weights, as_given = thetas.parts[0].w.shape[1], (X, y)
    if n_weights != 1 and is_pandas(X) and X.ndim == 1 and thetas.parts[0].names is not None:
        X = X.to_frame().T.reset_index(drop=True)  # It is one example, whose labels must count.
        y, sample_weight = map(_as_one_row, (y, sample_weight))
    inputs = _Inputs(X, y, sample_weight, missing, by)
    if not is_named:
        inputs.take_npy_as_array()
    if n_weights != 1:
        inputs.take_vector_as_example(n_weights)
    try:
        candidates = line_up(thetas, inputs.offer())
        return inputs.open(candidates.columns, is_named, candidates.levels), candidates
    except ValueError as error:
        add_hint_from_shapes(error, *as_given, None if is_named else thetas.parts[0].w)
        raise


def check_features(
    X: DataLike,
    y: DataLike,
    features: Iterable[Hashable] | None,
    sample_weight: DataLike,
    missing: Missing,
    categories: Iterable[Hashable] | None = None,
    by: Any = None,
    cluster: Any = None,
) -> Data:
    """Open the features that are named, or else all of X."""
    names = None if features is None else column_list("features", features, y)
    inputs = _Inputs(X, y, sample_weight, missing, by, cluster)
    if categories is not None and (wanted := column_list("categories", categories, y)):
        names = inputs.add_categories(wanted, names)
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


def _as_one_row(given: Any) -> Any:
    return [given] if np.isscalar(given) and not isinstance(given, str) else given


class _Inputs:
    """X and the columns beside it, from the checks on the whole to the choice of the features."""

    def __init__(
        self, X: Any, y: Any, sample_weight: Any, missing: Missing, by: Any, cluster: Any = None
    ) -> None:
        if not isinstance(missing, str) or missing not in ("raise", "skip"):
            raise value_error('missing must be "raise" or "skip", got {missing!r}', missing=missing)
        if y is None:
            raise type_error("{label} is required, got None", label="y")
        self._skip = missing == "skip"
        self._roles: dict[Role, Any] = {} if y is NO_Y else {"y": y}
        if sample_weight is not None:
            self._roles["sample_weight"] = sample_weight
        self._dask = as_dask_matrix(X) if is_dask(X) else None
        # Of a Dask collection an empty copy is checked, so nothing is computed.
        self._X = open_data(X if self._dask is None else no_rows_of(self._dask), "X")
        self._by: dict[Key, Hashable] = {}
        self._categories: tuple[Key, ...] = ()
        self._cluster: tuple[Key, ...] = ()
        if by is not None or cluster is not None:
            self._add_groups(by, cluster)
        self._in_order = check_pairing({"X": X, **labelled(self._roles)})
        lazy = {role: given for role, given in self._roles.items() if is_dask(given)}
        if lazy and self._dask is None:
            self._roles |= {role: given.compute() for role, given in lazy.items()}
            check_indexes({"X": X, **labelled(self._roles)})

    def _add_groups(self, by: Any, cluster: Any) -> None:
        by_roles = group_roles("by", by, self._X)
        cluster_roles = group_roles("cluster", cluster, self._X)
        if len(cluster_roles) > 1:
            raise value_error(
                "{cluster} takes one column, got {n}: for clusters of their combinations, join "
                "them into one",
                cluster=Argument("cluster"),
                n=len(cluster_roles),
            )
        self._by = {role: name_of_keys(role, given) for role, given in by_roles.items()}
        self._cluster = tuple(cluster_roles)
        self._roles.update((by_roles | cluster_roles).items())

    def add_categories(self, names: Names, features: Names | None) -> Names:
        """Add categories to fit, and give the features: those named, or those beyond doubt."""
        if isinstance(self._X, Values):
            raise type_error(
                "{categories} names columns, but X has no column names: pass a table, such as a "
                "dict of columns",
                categories=Argument("categories"),
            )
        if features is None and is_name(self._roles["y"]):
            features = ()
        elif features is None:
            columns = self.offer().all_names(Option("features", example="[names]"))
            taken = set(map(loosely, names))
            features = tuple(name for name in columns if loosely(name) not in taken)
        roles = category_roles(names, features)
        self._categories, self._roles = tuple(roles), self._roles | roles
        return features

    def take_npy_as_array(self, unless_it_has: Names | None = None) -> None:
        """Read a plain `.npy` file as the array that it holds, unless a column of it is named."""
        table: Any = self._X
        if not hasattr(table, "plain_array") or (array := table.plain_array()) is None:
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
            taken_by = next(
                (str(role) for role, given in self._roles.items() if is_name(given)), None
            )
            return Offer("X", self._X.column_names, taken_by)
        shape = self._X.shape
        if len(shape) not in (1, 2):
            raise value_error(
                "X must have the shape (N, d), or (N,) for one feature, got {shape}", shape=shape
            )
        for role, given in self._roles.items():
            if isinstance(given, str) or (isinstance(role, Key) and is_name(given)):
                raise type_error(
                    "{role} must be values, got the name {given!r} while X has no column names: "
                    "pass the values, or a table as X",
                    role=role,
                    given=given,
                )
        return Offer("X", shape[1] if len(shape) == 2 else 1)

    def open(
        self, columns: Names | None, is_named: bool, levels: Mapping[Key, Names] | None = None
    ) -> Data:
        """Open these columns of a table, or all those of an array, which `columns` may label."""
        if levels:
            self._roles |= {role: role.name for role in levels}
        named = {role: given for role, given in self._roles.items() if is_name(given)}
        if self._dask is None:
            source = open_source(self._X, self._roles, columns)
        else:
            source = open_dask(self._dask, self._X, self._roles, columns)
        n_features = self.offer().columns if columns is None else len(columns)
        assert isinstance(n_features, int)
        is_numbered = not is_named and columns == tuple(range(n_features))
        return Data(
            source,
            n_features,
            columns,
            names=None if is_numbered else columns,
            named_roles={role: name for role, name in named.items() if isinstance(role, str)},
            weighted="sample_weight" in self._roles,
            skip=self._skip,
            in_order=self._in_order,
            levels=levels or {},
            categories=self._categories,
            by=tuple(self._by),
            by_headings=tuple(self._by.values()),
            cluster=self._cluster,
        )

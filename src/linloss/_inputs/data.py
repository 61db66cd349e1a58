"""The rules for X, y and the sample weights, up to the point where rows must be read."""

import functools
import sys
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from linloss._inputs.kinds import check_indexes, is_dask, is_pandas, open_column, open_data
from linloss._inputs.theta import Candidates
from linloss._sources.memory import MemoryTable
from linloss._sources.source import MemorySource, Named, Source, StreamedSource
from linloss._sources.table import Table, list_names
from linloss._sources.values import Values
from linloss._types import DataLike, Missing, Names


class Data(NamedTuple):
    """The data set 𝓓, ready to read."""

    source: Source
    n_features: int
    names: Names | None
    target: Hashable | None = None
    weight_name: Hashable | None = None
    weighted: bool = False
    skip: bool = False


class _Wanted(NamedTuple):
    """What is known of the features before X is seen."""

    names: Names | None
    n_weights: int | None
    argument: str  # The one that names them.


_NO_Y: Any = ...


def check_data(
    X: DataLike,
    y: DataLike,
    candidates: Candidates,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Data:
    """Open the features that the candidates weigh. `y` is `...` where there is no need of it."""
    names, d = candidates.names, candidates.w.shape[1]
    if candidates.numbered and is_pandas(X) and X.ndim == 2 and set(X.columns) == set(range(d)):
        names = tuple(range(d))
    return _open(X, y, sample_weight, _Wanted(names, d, "w"), missing)


def check_features(
    X: DataLike,
    y: DataLike,
    features: Iterable[Hashable] | None,
    sample_weight: DataLike,
    missing: Missing,
) -> Data:
    """Open the features that are named, or else all of X."""
    names: Any = None
    if features is not None:
        names = tuple(features) if np.iterable(features) and not _is_name(features) else (features,)
        if not all(isinstance(name, Hashable) for name in names):
            raise TypeError(f"features must be a list of column names, got {features!r:.60}")
        if len(set(names)) < len(names):
            raise ValueError(f"features must name each column once, got {list_names(names)}")
        if _is_name(y) and y in names:
            raise ValueError(f"features must not include the target {y!r}, which would fit itself")
    return _open(X, y, sample_weight, _Wanted(names, None, "features="), missing)


def _open(X: Any, y: Any, sample_weight: Any, wanted: _Wanted, missing: Missing) -> Data:
    if not isinstance(missing, str) or missing not in ("raise", "skip"):
        raise ValueError(f'missing must be "raise" or "skip", got {missing!r}')
    if y is None:
        raise TypeError("y is required, got None")
    data = (_open_dask if is_dask(X) else _open_local)(X, y, sample_weight, wanted)
    return data._replace(weighted=sample_weight is not None, skip=missing == "skip")


def _open_local(X: Any, y: Any, sample_weight: Any, wanted: _Wanted) -> Data:
    y, sample_weight = (one.compute() if is_dask(one) else one for one in (y, sample_weight))
    check_indexes({"X": X, "y": y, "sample_weight": sample_weight})
    opened = open_data(X, "X")
    if isinstance(opened, Values):
        return _open_array(opened, None if y is _NO_Y else y, sample_weight, wanted)
    return _open_table(opened, None if y is _NO_Y else y, sample_weight, wanted)


def _open_array(X: Values, y: Any, sample_weight: Any, wanted: _Wanted) -> Data:
    shape = X.shape
    if len(shape) not in (1, 2):
        raise ValueError(f"X must have the shape (N, d), or (N,) for one feature, got {shape}")
    if wanted.names is not None and (wanted.argument == "w" or len(wanted.names) == 0):
        raise ValueError(
            f"{wanted.argument} names its features ({list_names(wanted.names)}) but X has no "
            "column names: pass a table, or the weights as a list in the order of X's columns"
        )
    for label, given in (("y", y), ("sample_weight", sample_weight)):
        if isinstance(given, str):
            raise TypeError(
                f"{label} must be numbers, got the name {given!r} while X has no column names: "
                "pass the values, or a table as X"
            )
    features: Values | list[Values] = X
    if len(shape) == 1 and (wanted.n_weights in (None, 1) or shape == (0,)):
        features, shape = [X], (shape[0], wanted.n_weights or 1)
    elif len(shape) == 1:
        features, shape = Values(np.asanyarray(X.readable())[None, :]), (1, shape[0])
        y, sample_weight = ([one] if np.isscalar(one) else one for one in (y, sample_weight))
    _check_width(shape[1], wanted)
    others = [
        None if given is None else open_column(given, label)
        for label, given in (("y", y), ("sample_weight", sample_weight))
    ]
    return Data(MemorySource(shape[0], features, *others), shape[1], wanted.names)


def _open_table(table: Table, y: Any, sample_weight: Any, wanted: _Wanted) -> Data:
    others = [_name_or_column(y, "y"), _name_or_column(sample_weight, "sample_weight")]
    target, weight_name = (other.name if isinstance(other, Named) else None for other in others)
    names = wanted.names
    if names is None:
        names = tuple(table.column_names())
        if target is not None or weight_name is not None:
            example = "w={name: weight}" if wanted.argument == "w" else "features=[names]"
            raise ValueError(
                f"with a column name as {'sample_weight' if target is None else 'y'}, the features "
                f"must be named too, as in {example}; the columns are {list_names(names)}"
            )
        _check_width(len(names), wanted)
    source: Source
    if isinstance(table, MemoryTable):
        columns = [table.column(one.name) if isinstance(one, Named) else one for one in others]
        source = MemorySource(table.n_rows, [table.column(name) for name in names], *columns)
    else:
        source = StreamedSource(table, names, *others)
    numbered = wanted.names is None and names == tuple(range(len(names)))
    return Data(source, len(names), None if numbered else names, target, weight_name)


def _name_or_column(given: Any, label: str) -> Named | Values | None:
    if given is None:
        return None
    return Named(given) if _is_name(given) else open_column(given, label)


def _is_name(given: Any) -> bool:
    if isinstance(given, tuple):  # As in a pandas MultiIndex.
        return any(isinstance(level, str) for level in given)
    return isinstance(given, (str, int, np.integer))


def _check_width(n_features: int, wanted: _Wanted) -> None:
    if wanted.n_weights is not None and wanted.n_weights != n_features:
        raise ValueError(
            f"w must have one weight per feature of X ({n_features}), got {wanted.n_weights}: "
            "X has a row per example, and b is given apart"
        )
    if wanted.names is not None and len(wanted.names) != n_features:
        raise ValueError(
            f"features must have one name per column of X ({n_features}), got {len(wanted.names)}"
        )


def _open_dask(X: Any, y: Any, sample_weight: Any, wanted: _Wanted) -> Data:
    from linloss._sources.partitions import DaskSource

    others = {"y": y, "sample_weight": sample_weight}
    for label, given in others.items():
        absent = given is None or given is _NO_Y
        if not (absent or _is_name(given) or is_dask(given) or is_pandas(given)):
            others[label] = np.asanyarray(open_column(given, label).readable())
    if X.ndim == 1:
        X = X.to_frame() if hasattr(X, "to_frame") else X[:, None]
    if not hasattr(X, "columns") and np.isnan(X.shape[1:]).any():
        raise ValueError("X must have a known number of columns: call X.compute_chunk_sizes()")
    # An empty piece of each argument meets every rule that needs no rows.
    empty = [_no_rows_of(given) for given in (X, *others.values())]
    data = _open_local(empty[0], empty[1], empty[2], wanted)
    if hasattr(X, "columns") and data.names:
        used = [*data.names, data.target, data.weight_name]
        X = X[[name for name in dict.fromkeys(used) if name is not None]]
    open_local = functools.partial(_open_partition, wanted=wanted)
    return data._replace(source=DaskSource(X, others, open_local))


def _no_rows_of(given: Any) -> Any:
    if is_pandas(given):
        return given.iloc[:0]
    if hasattr(given, "divisions"):
        return sys.modules["dask.dataframe"].utils.make_meta(given)
    return np.empty((0, *given.shape[1:]), given.dtype) if getattr(given, "ndim", 0) else given


def _open_partition(X: Any, y: Any, sample_weight: Any, wanted: _Wanted) -> Source:
    return _open_local(X, y, sample_weight, wanted).source

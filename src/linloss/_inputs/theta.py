"""The rules for w and b, before they meet any data."""

from collections.abc import Hashable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from linloss._base.errors import (
    Deferred,
    Label,
    Message,
    message_of,
    type_error,
    value_error,
    with_comma_hint,
)
from linloss._base.types import Floats, Names, ParameterLike
from linloss._core import floats_from_list
from linloss._inputs.kinds import is_pandas, open_data, open_values
from linloss._inputs.models import as_theta, is_model
from linloss._inputs.pairing import check_indexes
from linloss._model.levels import checked_levels
from linloss._sources.keys import Key
from linloss._sources.memory import MemoryTable
from linloss._sources.table import list_names
from linloss._sources.values import Values


class Levels(NamedTuple):
    """A category of a model."""

    keys: Names
    weights: Floats  # The shape is (K, number of levels).


class Parameters(NamedTuple):
    """Finite values of θ whose weights have the same names, in the same order."""

    w: Floats  # The shape is (K, d).
    b: Floats  # The shape is (K,).
    names: Names | None
    numbered: bool = False  # Whether the names are 0, 1, …, which pandas also uses for none.
    label: Label = "w"  # What a message calls these weights.
    # A category stands among the names as its role, with 0 in w, and has its weights here.
    levels: Mapping[Key, Levels] = MappingProxyType({})


class Thetas(NamedTuple):
    """All the candidates of one call, in order."""

    parts: list[Parameters]
    many: bool  # False where the user gave one θ, and expects no axis for K.


def check_theta(w: ParameterLike, b: ParameterLike) -> Thetas:
    """Check weights and intercepts, or one model with None for b."""
    if b is None:
        w, b = as_theta(w) or (w, b)
    elif is_model(w):
        raise type_error(
            "w is a whole {kind}, which has its own b: leave b out", kind=type(w).__name__
        )
    if isinstance(w, Mapping) and any(
        issubclass(kind, Mapping) for kind in {*map(type, w.values())}
    ):
        return _check_with_categories(w, b)
    if isinstance(w, list | tuple) and w and (isinstance(w[0], Mapping) or is_pandas(w[0])):
        return _check_list_of_named(w, b)
    names, weights = _named_weights(w)
    if weights.ndim > 2:
        raise value_error("w must have the shape (d,) or (K, d), got {shape}", shape=weights.shape)
    if weights.ndim == 2 and names is not None:
        check_indexes({"w": w, "b": b})
    intercepts, many = _check_intercepts(b, len(weights) if weights.ndim == 2 else None)
    _check_finite(weights, "w", names)
    if weights.ndim < 2:
        weights = weights.reshape(1, -1).repeat(len(intercepts), axis=0)
    numbered = not isinstance(w, Mapping) and names == tuple(range(weights.shape[1]))
    return Thetas([Parameters(np.ascontiguousarray(weights), intercepts, names, numbered)], many)


def _check_with_categories(w: Mapping[Hashable, Any], b: Any) -> Thetas:
    levels, others = {}, {}
    for name, given in w.items():
        if not isinstance(given, Mapping):
            others[name] = given
            continue
        role, label, by_level = Key("X", name), f"w[{name!r}]", checked_levels(name, given)
        levels[role] = Levels(tuple(by_level), _by_name(by_level, label))
        _check_finite(levels[role].weights, label, levels[role].keys)
        others[role] = np.zeros(levels[role].weights.shape[:-1])
    (part,), many = check_theta(others, b)
    for role, (keys, weights) in levels.items():
        levels[role] = Levels(keys, np.broadcast_to(weights, (len(part.b), len(keys))))
    return Thetas([part._replace(levels=levels)], many)


def check_one_theta(w: ParameterLike, b: ParameterLike) -> Thetas:
    theta = check_theta(w, b)
    if theta.many:
        n_candidates = sum(len(part.b) for part in theta.parts)
        error = value_error(
            "w and b must be one θ, got {n_candidates} candidates; pass one, or use compare",
            n_candidates=n_candidates,
        )
        raise with_comma_hint(error, b)
    return theta


def check_named_thetas(thetas: Mapping[Any, Any]) -> Thetas:
    """Check the models or pairs (w, b) of a comparison, which may weigh different features."""
    if not isinstance(thetas, Mapping) or not thetas:
        raise value_error(
            'thetas must map names to models or to pairs (w, b), as in {{"A": (w, b)}}, got '
            "{given}",
            given=repr(thetas)[:40],
        )
    return _check_alike(list(thetas.values())) or Thetas(
        [_check_candidate(name, theta) for name, theta in thetas.items()], many=True
    )


def _check_alike(thetas: list[Any]) -> Thetas | None:
    """Check thousands of plain pairs at once, or leave them to be checked one by one."""
    if not all(isinstance(theta, tuple | list) and len(theta) == 2 for theta in thetas):
        return None
    ws, bs = [theta[0] for theta in thetas], [theta[1] for theta in thetas]
    kinds, names = set(map(type, ws)), None
    if kinds == {dict} and len(set(map(tuple, ws))) == 1:
        names, ws = tuple(ws[0]), [list(w.values()) for w in ws]
    elif not kinds <= {list, tuple, np.ndarray}:
        return None
    try:
        (part,) = check_theta(ws, bs).parts
    except (TypeError, ValueError):
        return None
    return Thetas([part._replace(names=names)], many=True) if np.ndim(ws[0]) == 1 else None


def _check_candidate(name: Hashable, theta: Any) -> Parameters:
    label = Deferred(_candidate_label, name)
    theta = as_theta(theta) or theta
    if not isinstance(theta, tuple | list) or len(theta) != 2:
        refusal = type_error(
            "{label} must be a Theta, a Fit, an estimator, a column's name or a pair (w, b), got "
            "{given}",
            label=label,
            given=repr(theta)[:40],
        )
        after_w = tuple(theta[1:]) if isinstance(theta, tuple | list) else None
        raise with_comma_hint(refusal, after_w)
    try:
        (part, *_), many = check_theta(*theta)
    except (TypeError, ValueError) as error:
        message = Message("candidate {name!r}: {error}", name=name, error=message_of(error))
        raise type(error)(message) from None
    if many:
        several = value_error("{label} must be one θ, got several: name each", label=label)
        raise with_comma_hint(several, theta[1])
    return part._replace(label=label)


def _candidate_label(name: Hashable) -> str:
    return Message("candidate {name!r}", name=name)


def _check_list_of_named(ws: Any, b: Any) -> Thetas:
    """Check K dicts or series, each of which keeps its own order of the names."""
    pairs = list(zip(ws, _check_intercepts(b, len(ws))[0].tolist(), strict=True))
    thetas = check_named_thetas(dict(enumerate(pairs)))
    if len({_all_names(part) for part in thetas.parts}) > 1:
        raise value_error("the candidates in w must each give one weight to the same names")
    return thetas


def _all_names(part: Parameters) -> frozenset[Hashable]:
    levels = ((role, frozenset(each.keys)) for role, each in part.levels.items())
    return frozenset([*(part.names or ()), *levels])


def _check_intercepts(b: Any, n_candidates: int | None) -> tuple[Floats, bool]:
    """Give one b per candidate, and say whether the result has an axis for the candidates."""
    intercepts = _floats(b, "b")
    if intercepts.ndim > 1:
        raise value_error(
            "b must be a number or have the shape (K,), got {shape}", shape=intercepts.shape
        )
    if intercepts.ndim == 1 and n_candidates not in (None, len(intercepts)):
        raise value_error(
            "b must be a number or have one value per row of w ({n_candidates}), got {n}",
            n_candidates=n_candidates,
            n=len(intercepts),
        )
    if n_candidates == 0 or intercepts.size == 0:
        raise value_error("w and b must give at least one candidate, got none")
    _check_finite(intercepts, "b", None)
    if intercepts.ndim == 1:
        return intercepts, True
    return intercepts.repeat(n_candidates or 1), n_candidates is not None


def _named_weights(w: Any) -> tuple[Names | None, Floats]:
    if is_pandas(w):
        labels = w.columns if w.ndim == 2 else w.index
        if labels.has_duplicates:
            raise value_error(
                "w must name each feature once, got {names}", names=list_names(list(labels))
            )
        return tuple(labels), _floats(w.to_numpy(), "w")
    if not isinstance(w, (Mapping, list, tuple, np.ndarray, str, float, int)):
        table = open_data(w, "w")
        if isinstance(table, MemoryTable):
            w = {name: table.column(name).readable() for name in table.column_names()}
        elif not isinstance(table, Values):
            raise type_error(
                "w must be in memory, got a {kind}: read it first", kind=type(w).__name__
            )
    if not isinstance(w, Mapping):
        return None, _floats(w, "w")
    return tuple(w), _by_name(w, "w")


def _by_name(w: Mapping[Hashable, Any], label: str) -> Floats:
    """Give a mapping's values side by side, with the shape (d,) or (K, d)."""
    if (plain := floats_from_list(list(w.values()))) is not None:
        return plain.T
    weights = [_floats(value, f"{label}[{name!r}]") for name, value in w.items()]
    shapes = {weight.shape for weight in weights} - {()}
    if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
        raise value_error(
            "w must map each name to a number or to K numbers, got shapes {shapes}", shapes=shapes
        )
    if shapes:
        return np.stack(np.broadcast_arrays(*weights), axis=1)
    return np.array(weights, dtype=np.float64)


def _floats(data: Any, label: str) -> Floats:
    if data is None:
        if label == "b":
            raise type_error(
                "b is required beside weights (0 for no intercept), and may be left out only after "
                "a whole model, such as a Theta or a Fit"
            )
        raise type_error("{label} is required, got None", label=label)
    if type(data) is float or (type(data) is np.ndarray and data.dtype == np.float64):
        return np.array(data)
    if (plain := floats_from_list(data)) is not None:
        return plain
    values = open_values(data, label).readable()
    if not isinstance(values, np.ndarray):  # Arrow and Polars give NaN for null.
        return np.array(values, dtype=np.float64)
    floats: Floats = values.astype(np.float64)
    return np.ma.filled(floats, np.nan) if hasattr(floats, "mask") else floats


def _check_finite(values: Floats, label: str, names: Names | None) -> None:
    finite = np.isfinite(values)
    if np.count_nonzero(finite) == finite.size:
        return
    position = np.unravel_index(finite.argmin(), values.shape)
    index = [str(i) for i in position]
    if names:
        index[-1] = repr(names[position[-1]])
    if not index:
        raise value_error(
            "{label} must be finite, got {value}", label=label, value=values[position]
        )
    where = f"{label}[{', '.join(index)}]"
    raise value_error(
        "{label} must be finite, got {value} at {where}",
        label=label,
        value=values[position],
        where=where,
    )

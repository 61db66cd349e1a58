"""The rules for w and b."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from linloss._inputs.kinds import check_indexes, is_pandas, open_data, open_values
from linloss._sources.memory import MemoryTable
from linloss._sources.table import list_names, unknown_column
from linloss._sources.values import Values
from linloss._theta import Theta
from linloss._types import Floats, Names, ParameterLike, PerCandidate


class Candidates(NamedTuple):
    """K values of θ, all finite."""

    w: Floats  # (K, d)
    b: Floats  # (K,)
    names: Names | None
    many: bool  # False where the user gave one θ, and expects no axis for K.
    numbered: bool = False  # Whether w had the labels 0, 1, …, which pandas also uses for none.

    def unpack(self, values: Any) -> PerCandidate:
        """Shape one value per candidate as the user expects."""
        if self.many:
            return values
        return values.item(0) if values.ndim == 1 else values[0]

    def shape_for(self, n_rows: int) -> tuple[int, ...]:
        """The shape of a result per row."""
        return (n_rows, len(self.b)) if self.many else (n_rows,)

    def on_features(self, features: Sequence[Hashable]) -> "Candidates":
        """Spread named weights over these features, with 0 for the others."""
        position = {name: i for i, name in enumerate(features)}
        w = np.zeros((len(self.b), len(features)))
        w[:, [position[name] for name in self.names or ()]] = self.w
        return self._replace(w=w, names=tuple(features))


def check_theta(w: ParameterLike, b: ParameterLike) -> Candidates:
    names, weights = _named_weights(w)
    intercepts = _floats(b, "b")
    if weights.ndim > 2:
        raise ValueError(f"w must have the shape (d,) or (K, d), got {weights.shape}")
    if intercepts.ndim > 1:
        raise ValueError(f"b must be a number or have the shape (K,), got {intercepts.shape}")
    many = weights.ndim == 2 or intercepts.ndim == 1
    n_candidates = len(weights) if weights.ndim == 2 else intercepts.size
    if intercepts.ndim == 1 and len(intercepts) != n_candidates:
        raise ValueError(
            f"b must be a number or have one value per row of w ({n_candidates}), "
            f"got {len(intercepts)}"
        )
    if n_candidates == 0:
        raise ValueError("w and b must give at least one candidate, got none")
    if weights.ndim == 2:
        check_indexes({"w": w, "b": b})
    _check_finite(weights, "w", names)
    _check_finite(intercepts, "b", None)
    if weights.ndim < 2:
        weights = weights.reshape(1, -1).repeat(n_candidates, axis=0)
    if intercepts.ndim == 0:
        intercepts = intercepts.repeat(n_candidates)
    numbered = not isinstance(w, Mapping) and names == tuple(range(weights.shape[1]))
    return Candidates(
        np.ascontiguousarray(weights), intercepts, None if numbered else names, many, numbered
    )


def check_one_theta(w: ParameterLike, b: ParameterLike) -> Candidates:
    theta = check_theta(w, b)
    if theta.many:
        raise ValueError(
            f"w and b must be one θ, got {len(theta.b)} candidates; pass one, or use compare"
        )
    return theta


def for_summary(candidates: Candidates, features: Names | None, n_features: int) -> Candidates:
    """Put the weights in the order of a summary's features, with 0 for any that is not named."""
    if candidates.names is None:
        if (n_weights := candidates.w.shape[1]) != n_features:
            raise ValueError(
                f"w must have one weight per feature of the summary ({n_features}), got {n_weights}"
            )
        return candidates
    if features is None:
        raise ValueError(
            f"w names its features ({list_names(candidates.names)}) but the summary does not: "
            "pass features= to summarize, or the weights as a list"
        )
    for name in candidates.names:
        if name not in features:
            raise unknown_column(name, features, "the summary")
    return candidates.on_features(features)


def stack_thetas(thetas: Mapping[Any, Any]) -> Candidates:
    """Put named pairs (w, b) on the same features: all that any of them names."""
    if not isinstance(thetas, Mapping) or not thetas:
        raise ValueError(
            f'thetas must map names to pairs (w, b), as in {{"A": (w, b)}}, got {thetas!r:.40}'
        )
    stacked = _stack_alike(list(thetas.values()))
    if stacked is not None:
        return stacked
    each = {name: _one_theta(name, theta) for name, theta in thetas.items()}
    (first_name, first), *others = each.items()
    for name, other in others:
        if (first.names is None) != (other.names is None):
            raise ValueError(
                f"of the candidates {first_name!r} and {name!r}, only one names its weights: "
                "name them in all or in none"
            )
        if first.names is None and first.w.shape != other.w.shape:
            raise ValueError(
                f"the candidates {first_name!r} and {name!r} must have as many weights, "
                f"got {first.w.size} and {other.w.size}"
            )
    candidates = list(each.values())
    if first.names is not None:
        features = list(dict.fromkeys(name for one in candidates for name in one.names or ()))
        candidates = [one.on_features(features) for one in candidates]
    w, b = np.vstack([one.w for one in candidates]), np.hstack([one.b for one in candidates])
    return Candidates(w, b, candidates[0].names, many=True)


def _stack_alike(thetas: list[Any]) -> Candidates | None:
    """Check thousands of plain pairs at once, or leave them to be checked one by one."""
    if not all(isinstance(theta, tuple | list) and len(theta) == 2 for theta in thetas):
        return None
    ws, bs = [theta[0] for theta in thetas], [theta[1] for theta in thetas]
    kinds, names = set(map(type, ws)), None
    if kinds == {dict}:
        names = tuple(dict.fromkeys(name for w in ws for name in w))
        ws = [[w.get(name, 0) for name in names] for w in ws]
    elif not kinds <= {list, tuple, np.ndarray}:
        return None
    try:
        stacked = check_theta(ws, bs)
    except (TypeError, ValueError):
        return None
    return stacked._replace(names=names) if np.ndim(ws[0]) == 1 else None


def _one_theta(name: Hashable, theta: Any) -> Candidates:
    if not isinstance(theta, tuple | list) or len(theta) != 2:
        raise TypeError(f"candidate {name!r} must be a Theta or a pair (w, b), got {theta!r:.40}")
    try:
        candidate = check_theta(*theta)
    except (TypeError, ValueError) as error:
        raise type(error)(f"candidate {name!r}: {error}") from None
    if candidate.many:
        raise ValueError(f"candidate {name!r} must be one θ, got {len(candidate.b)}: name each")
    return candidate


def _named_weights(w: Any) -> tuple[Names | None, Floats]:
    if is_pandas(w):
        labels = w.columns if w.ndim == 2 else w.index
        if labels.has_duplicates:
            raise ValueError(f"w must name each feature once, got {list_names(list(labels))}")
        return tuple(labels), _floats(w.to_numpy(), "w")
    if isinstance(w, Theta):
        raise TypeError("w must be the weights, got a whole Theta: pass *theta for w and b")
    if isinstance(w, list | tuple) and w and (isinstance(w[0], Mapping) or is_pandas(w[0])):
        return _stacked_by_name([_named_weights(one) for one in w])
    if not isinstance(w, (Mapping, list, tuple, np.ndarray, str, float, int)):
        table = open_data(w, "w")
        if isinstance(table, MemoryTable):
            w = {name: table.column(name).readable() for name in table.column_names()}
        elif not isinstance(table, Values):
            raise TypeError(f"w must be in memory, got a {type(w).__name__}: read it first")
    if not isinstance(w, Mapping):
        return None, _floats(w, "w")
    if set(map(type, w.values())) <= {float}:
        return tuple(w), np.array(list(w.values()))
    weights = [_floats(value, f"w[{name!r}]") for name, value in w.items()]
    shapes = {weight.shape for weight in weights} - {()}
    if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
        raise ValueError(f"w must map each name to a number or to K numbers, got shapes {shapes}")
    if shapes:
        return tuple(w), np.stack(np.broadcast_arrays(*weights), axis=1)
    return tuple(w), np.array(weights, dtype=np.float64)


def _stacked_by_name(rows: list[tuple[Names | None, Floats]]) -> tuple[Names, Floats]:
    names = rows[0][0] or ()
    if any(set(own or ()) != set(names) or row.ndim != 1 for own, row in rows):
        raise ValueError("the candidates in w must each give one weight to the same names")
    by_name = [dict(zip(own or (), row, strict=True)) for own, row in rows]
    return names, np.array([[weights[name] for name in names] for weights in by_name])


def _floats(data: Any, label: str) -> Floats:
    if data is None:
        hint = " (0 for no intercept)" if label == "b" else ""
        raise TypeError(f"{label} is required{hint}, got None")
    if type(data) is float or (type(data) is np.ndarray and data.dtype == np.float64):
        return np.array(data)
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
    where = f" at {label}[{', '.join(index)}]" if index else ""
    raise ValueError(f"{label} must be finite, got {values[position]}{where}")

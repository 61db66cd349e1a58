"""The one rule that gives each weight its column, for every verb and for summaries."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from linloss._base.errors import Argument, Option, decimal_comma_hint, value_error, with_hint
from linloss._base.types import Floats, Names, PerCandidate
from linloss._inputs.slips import may_have_decimal_commas
from linloss._inputs.theta import Parameters, Thetas
from linloss._sources.keys import Key
from linloss._sources.table import list_names, unknown_column


class Candidates(NamedTuple):
    """K values of θ, lined up with the columns that the core will read."""

    w: Floats  # The shape is (K, number of columns).
    b: Floats  # The shape is (K,).
    many: bool  # False where the user gave one θ, and expects no axis for K.
    # The columns, in the order of the sum, or None for those of an array. A name stands twice
    # where two candidates add the same features in different orders.
    columns: Names | None
    features: Names | None  # The same names, each once, in the order of the user's w.
    # A category stands among the columns as its role, with 0 in w. These are the levels for which
    # every candidate with that category has a weight, and those weights by the column's position.
    levels: Mapping[Key, Names] = MappingProxyType({})
    level_weights: Mapping[int, Floats] = MappingProxyType({})

    @classmethod
    def one(cls, w: Floats, b: float) -> "Candidates":
        """Take one θ whose weights are in the order of the columns already."""
        return cls(w[None, :], np.array([b]), False, None, None)

    def weights_of(self, role: Key) -> Floats:
        """Give the weights of a category's levels, wherever it stands in each candidate's sum."""
        columns = self.columns or ()
        own = [weights for i, weights in self.level_weights.items() if columns[i] == role]
        return np.asarray(np.sum(own, axis=0))

    def flat(self) -> Floats:
        """Give each candidate's weights in the order of `features`, with the levels in a row."""
        w = self.on_columns(self.features).w
        return self._with_levels(w, {role: self.weights_of(role) for role in self.levels})

    def with_flat(self, theta: Floats) -> "Candidates":
        """Give one θ other values, which are in the order of `flat` with b last."""
        w, level_weights, first = np.zeros_like(self.w), {}, 0
        for i in range(w.shape[1]):
            if i in self.level_weights:
                level_weights[i] = theta[None, first : first + self.level_weights[i].shape[1]]
                first += level_weights[i].shape[1]
            else:
                w[0, i], first = theta[first], first + 1
        return self._replace(w=w, b=theta[-1:], level_weights=level_weights)

    def each_w(self) -> list[list[Any]]:
        """Give each candidate's weights as Python values, with a dict by level for a category."""
        each: list[list[Any]] = self.w.tolist()
        for i, role in enumerate(self.columns or ()):
            if isinstance(role, Key):
                for w, weights in zip(each, self.level_weights[i].tolist(), strict=True):
                    w[i] = dict(zip(self.levels[role], weights, strict=True))
        return each

    def _with_levels(self, values: Floats, by_level: Mapping[Key, Floats]) -> Floats:
        """Put the values of each category's levels in place of its column."""
        parts, done = [], 0
        for i, name in enumerate(self.features or () if by_level else ()):
            if isinstance(name, Key):
                parts += [values[:, done:i], by_level[name]]
                done = i + 1
        return np.hstack([*parts, values[:, done:]]) if parts else values

    def unpack(self, values: Any) -> PerCandidate:
        """Shape one value per candidate as the user expects."""
        if self.many:
            return values
        return values.item(0) if values.ndim == 1 else values[0]

    def unpack_gradients(
        self, gradients: Floats, by_level: Mapping[Key, Floats] | None = None
    ) -> Floats:
        """Shape one gradient per candidate as the user expects: in w's order, with b last."""
        if self.columns != self.features:
            position = {name: i for i, name in enumerate(self.columns or ())}
            gradients = gradients[:, [*(position[name] for name in self.features or ()), -1]]
        unpacked: Floats = self.unpack(self._with_levels(gradients, by_level or {}))
        return unpacked

    def shape_for(self, n_rows: int) -> tuple[int, ...]:
        """Give the shape of a result per row."""
        return (n_rows, len(self.b)) if self.many else (n_rows,)

    def on_columns(self, columns: Names | None, owner: str = "X") -> "Candidates":
        """Spread the weights over these distinct columns, with 0 for those that have none."""
        if columns is None or columns == self.columns:
            return self
        position = {name: i for i, name in enumerate(columns)}
        w = np.zeros((len(self.b), len(columns)))
        for name, weights in zip(self.columns or (), self.w.T, strict=True):
            if name not in position:
                raise unknown_column(name, columns, owner)
            w[:, position[name]] += weights
        level_weights = {position[role]: self.weights_of(role) for role in self.levels}
        return self._replace(w=w, columns=columns, level_weights=level_weights)


def column_names(columns: Names | None) -> Names | None:
    """Give the name of each column, whether it is a feature or a category."""
    return columns and tuple(name.name if isinstance(name, Key) else name for name in columns)


class Offer(NamedTuple):
    """The columns that weights can be lined up with."""

    owner: str  # What a message calls the data.
    # The number of columns of an array, or a function that lists those of a table. It is called
    # only if needed, because the header of a file is found from the names that are wanted.
    columns: int | Callable[[], Sequence[Hashable]]
    # The argument that names one of the table's columns, if any. Not all are features then.
    taken_by: str | None = None

    def all_names(self, example: Option) -> Names:
        """Give every column of a table as a feature, for a caller who has named none."""
        assert not isinstance(self.columns, int)
        names = tuple(self.columns())
        if self.taken_by:
            raise value_error(
                "with a column name as {role}, the features must be named too, as in {option}; "
                "the columns are {names}",
                role=Argument(self.taken_by),
                option=example,
                names=list_names(names),
            )
        return names


def line_up(thetas: Thetas, offer: Offer) -> Candidates:
    """Pair weights with columns: by name if they have names, and otherwise by position.

    Each candidate gets the columns, and the order of the sum, that it would have alone.
    """
    orders = [_columns_for(part, offer) for part in thetas.parts]
    if len(orders) == 1:
        (part,) = thetas.parts
        candidates = Candidates(part.w, part.b, thetas.many, orders[0], orders[0])
        return _with_categories(candidates, thetas, orders) if part.levels else candidates
    b = np.concatenate([part.b for part in thetas.parts])
    if isinstance(offer.columns, int):
        return Candidates(np.vstack([part.w for part in thetas.parts]), b, True, None, None)

    distinct = [order or () for order in dict.fromkeys(orders)]
    columns = _holding_in_order(distinct)
    positions = {order: _positions_in(columns, order) for order in distinct}
    w, first = np.zeros((len(b), len(columns))), 0
    for part, order in zip(thetas.parts, orders, strict=True):
        w[first : first + len(part.b), positions[order or ()]] = part.w
        first += len(part.b)
    features = tuple(dict.fromkeys(name for order in distinct for name in order))
    candidates = Candidates(w, b, True, columns, features)
    has_levels = any(part.levels for part in thetas.parts)
    return _with_categories(candidates, thetas, orders) if has_levels else candidates


def _with_categories(
    candidates: Candidates, thetas: Thetas, orders: list[Names | None]
) -> Candidates:
    levels: dict[Key, Names] = {}
    for part in thetas.parts:
        for role, (keys, _) in part.levels.items():
            if levels.setdefault(role, keys) != keys:
                levels[role] = tuple(filter(set(keys).__contains__, levels[role]))
    columns, first = candidates.columns or (), 0
    weights = {
        i: np.zeros((len(candidates.b), len(levels[name])))
        for i, name in enumerate(columns)
        if isinstance(name, Key)
    }
    for part, order in zip(thetas.parts, orders, strict=True):
        position = dict(zip(order or (), _positions_in(columns, order or ()), strict=True))
        for role, (keys, own) in part.levels.items():
            if keys != levels[role]:
                place = {key: i for i, key in enumerate(keys)}
                own = own[:, [place[key] for key in levels[role]]]
            weights[position[role]][first : first + len(part.b)] = own
        first += len(part.b)
    return candidates._replace(levels=levels, level_weights=weights)


def _columns_for(part: Parameters, offer: Offer) -> Names | None:
    """Name the column of each weight, or give None for the columns of an array."""
    if part.names is not None and not part.numbered:
        if isinstance(offer.columns, int):
            raise value_error(
                "w names its features ({names}) but {owner} has no column names: give the weights "
                "as a list, in the order of its columns, or name these",
                names=list_names(part.names),
                owner=offer.owner,
            )
        return part.names
    names, n_weights = None, part.w.shape[1]
    if isinstance(offer.columns, int):
        n_columns = offer.columns
    elif part.numbered and (matched := _numbered_columns(n_weights, offer)):
        return matched
    else:
        names = offer.all_names(Option("w", example="{name: weight}"))
        n_columns = len(names)
    if n_weights != n_columns:
        error = value_error(
            "{label} must have one weight per feature of {owner} ({n_columns}), got {n_weights}: X "
            "has a row per example, and b is a separate argument",
            label=part.label,
            owner=offer.owner,
            n_columns=n_columns,
            n_weights=n_weights,
        )
        if may_have_decimal_commas(part.w, n_columns):
            raise with_hint(error, decimal_comma_hint())
        raise error
    return names


def _numbered_columns(n_weights: int, offer: Offer) -> Names | None:
    """Find the columns labelled 0, 1, …, for weights with the labels that pandas gives by default.

    Such labels are names if the table uses them too, and mean nothing if it uses none of them.
    """
    assert not isinstance(offer.columns, int)
    existing = offer.columns()
    # Files, Polars and Arrow write the label 0 as the text "0".
    labels = {str(name): name for name in existing} | {name: name for name in existing}
    matched = [labels.get(i, labels.get(str(i))) for i in range(n_weights)]
    if None not in matched:
        return tuple(matched)
    if any(name is not None for name in matched):
        raise value_error(
            "w has the labels 0 to {last}, of which only some are columns of {owner} ({names}): "
            "label w with the columns' names, or pass w.to_numpy() to pair the weights by position",
            last=n_weights - 1,
            owner=offer.owner,
            names=list_names(existing),
        )
    return None


def _holding_in_order(orders: Iterable[Names]) -> Names:
    """Build a short list of columns in which each of these orders can be read, left to right."""
    columns: list[Hashable] = []
    for order in orders:
        merged: list[Hashable] = []
        last_position = {name: i for i, name in enumerate(columns)}
        done = 0
        for name in order:
            if last_position.get(name, -1) >= done:
                found = columns.index(name, done)
                merged += columns[done:found]
                done = found + 1
            merged.append(name)
        columns = merged + columns[done:]
    return tuple(columns)


def _positions_in(columns: Names, order: Names) -> list[int]:
    positions = [-1]
    for name in order:
        positions.append(columns.index(name, positions[-1] + 1))
    return positions[1:]

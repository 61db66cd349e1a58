"""The one rule that gives each weight its column, for every verb and for summaries."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from linloss._base.errors import Argument, Option, decimal_comma_hint, value_error, with_hint
from linloss._base.types import Floats, Names, PerCandidate
from linloss._inputs.slips import may_have_decimal_commas
from linloss._inputs.theta import Parameters, Thetas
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

    def unpack(self, values: Any) -> PerCandidate:
        """Shape one value per candidate as the user expects."""
        if self.many:
            return values
        return values.item(0) if values.ndim == 1 else values[0]

    def unpack_gradients(self, gradients: Floats) -> Floats:
        """Shape one gradient per candidate as the user expects: in w's order, with b last."""
        if self.columns != self.features:
            position = {name: i for i, name in enumerate(self.columns or ())}
            gradients = gradients[:, [*(position[name] for name in self.features or ()), -1]]
        unpacked: Floats = self.unpack(gradients)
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
        return self._replace(w=w, columns=columns)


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
        return Candidates(part.w, part.b, thetas.many, orders[0], orders[0])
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
    return Candidates(w, b, True, columns, features)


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

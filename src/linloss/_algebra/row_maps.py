"""What a solved model makes of each row: its error, its leverage, and whether it is determined."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.solution import Solved
from linloss._algebra.solvable import Solvable
from linloss._algebra.stack import with_y
from linloss._base.types import Floats
from linloss._sources.keys import Codes, CodesOf, Key, Roles

_ENTRIES_AT_ONCE = 1 << 18
_ENTRIES_PER_CALL = 1 << 12  # Gathering this many takes about as long as a call to NumPy.


class RowMap(NamedTuple):
    """For each of G groups, an affine map from a row's features, y and levels to r numbers."""

    centre: Floats  # The shape is (G, features and y).
    matrix: Floats  # The shape is (G, features and y, r).
    constant: Floats  # The shape is (G, r).
    by_level: Mapping[Key, Floats]  # Each has a row for each level of each group, and r columns.

    def apply(self, rows: Floats, codes_of: CodesOf, by: Roles = ()) -> Floats:
        """Map copied rows, with a line for each of the r numbers.

        `by` has the roles of the groups. A row whose code is −1 gives nonsense.
        """
        values = rows[:, : self.centre.shape[1]].T
        mapped: Floats
        if len(self.centre) == 1:
            mapped = self.matrix[0].T @ (values - self.centre.T) + self.constant.T
        else:
            groups = codes_of(by)
            centred = values.T - self.centre[groups]
            mapped = (self._by_group(centred, groups) + self.constant[groups]).T
        for role, table in self.by_level.items():
            mapped += table.take(codes_of((*by, role)), axis=0).T
        return mapped

    def _by_group(self, values: Floats, groups: Codes) -> Floats:
        """Multiply each row by its group's matrix: a group at a time, if they have many rows."""
        n_groups, width, r = self.matrix.shape
        mapped = np.zeros((len(values), r))
        if n_groups * _ENTRIES_PER_CALL < len(values) * width * r:
            order = np.argsort(groups, kind="stable")
            bounds = np.searchsorted(groups[order], np.arange(n_groups + 1)).tolist()
            for matrix, start, stop in zip(self.matrix, bounds, bounds[1:], strict=False):
                mapped[order[start:stop]] = values[order[start:stop]] @ matrix
            return mapped
        step = max(1, _ENTRIES_AT_ONCE // max(1, width * r))
        for start in range(0, len(values), step):
            part = slice(start, start + step)
            mapped[part] = (values[part, None] @ self.matrix[groups[part]])[:, 0]
        return mapped

    def for_levels(
        self, own: Mapping[Key, Sequence[Hashable]], wanted: Mapping[Key, Sequence[Hashable]]
    ) -> "RowMap":
        """Take one group's map to rows with other levels. Those that it lacks give NaN."""
        by_level = {}
        for role, table in self.by_level.items():
            place_of = {level: place for place, level in enumerate(own[role])}
            places = [place_of.get(level, -1) for level in wanted[role]]
            by_level[role] = np.vstack([table, np.full(table.shape[1], np.nan)])[places]
        return self._replace(by_level=by_level)


def error_map(moments: Solvable, solved: Solved) -> RowMap:
    """Give ŷ − y."""
    return _row_map(moments, solved, with_y(solved.problem.w)[..., None])


def leverage_map(moments: Solvable, solved: Solved) -> RowMap:
    """Give the root of the level's own part, and then the whitened row."""
    whitening = solved.problem.whitened(_identity(solved))
    own = np.zeros((*solved.own.shape, 1 + whitening.shape[2]))
    own[..., 0] = np.sqrt(solved.own)
    return _row_map(moments, solved, np.pad(whitening, [(0, 0), (0, 1), (1, 0)]), own)


def leverages_of(mapped: Floats, shares: Floats) -> Floats:
    """Take what a `leverage_map` makes of some rows, and their shares of the weights."""
    leverages: Floats = shares * np.einsum("ij,ij->j", mapped, mapped)
    return leverages


def drift_map(moments: Solvable, solved: Solved) -> RowMap:
    """Give how far ŷ moves along each way in which θ is left open, in units of rounding noise."""
    drifts = solved.problem.drifts_over_noise(_identity(solved))
    return _row_map(moments, solved, np.pad(drifts, [(0, 0), (0, 1), (0, 0)]))


def _identity(solved: Solved) -> Floats:
    n_problems, d = solved.problem.w.shape
    return np.broadcast_to(np.eye(d), (n_problems, d, d))


def _row_map(
    moments: Solvable, solved: Solved, matrix: Floats, of_levels: Floats | int = 0
) -> RowMap:
    """Give the map that multiplies a row's columns, less its level's centre, by this matrix."""
    constants = of_levels - (solved.offsets + solved.centre_lo[:, None]) @ matrix
    if not isinstance(moments, LevelMoments):
        return RowMap(solved.centre, matrix, constants[:, 0], {})
    assert solved.places is not None
    n_levels = len(solved.places) - moments.n_features  # The columns of levels come first.
    flat = np.zeros((moments.n_weights, matrix.shape[2]))
    flat[solved.places] = matrix[0, :-1]
    flat[moments.places[moments.absorbed]] = constants[0]
    constant = -solved.centre[:, :n_levels] @ matrix[0, :n_levels]
    by_level = {role: flat[places] for role, places in moments.places.items()}
    return RowMap(solved.centre[:, n_levels:], matrix[:, n_levels:], constant, by_level)


def side_by_side(maps: Sequence[RowMap]) -> RowMap:
    """Join maps of the same groups, which share their centre, into one with all their numbers."""
    return RowMap(
        maps[0].centre,
        np.concatenate([each.matrix for each in maps], axis=2),
        np.hstack([each.constant for each in maps]),
        {role: np.hstack([each.by_level[role] for each in maps]) for role in maps[0].by_level},
    )


def end_to_end(maps: Sequence[RowMap]) -> RowMap:
    """Join the maps of consecutive groups. Those with fewer numbers get zeros after them."""
    r = max(each.constant.shape[1] for each in maps)

    def joined(parts: list[Floats]) -> Floats:
        widths = [[(0, 0)] * (part.ndim - 1) + [(0, r - part.shape[-1])] for part in parts]
        return np.concatenate(list(map(np.pad, parts, widths)))

    return RowMap(
        np.concatenate([each.centre for each in maps]),
        joined([each.matrix for each in maps]),
        joined([each.constant for each in maps]),
        {role: joined([each.by_level[role] for each in maps]) for role in maps[0].by_level},
    )

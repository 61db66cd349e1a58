"""The ways to give rows a fold, which then stands where a group does."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.grouped import Grouped
from linloss._core import deal_folds
from linloss._inputs.data import Data, Folds, GroupFolds
from linloss._sources.keys import FOLD, Codes


def dealt_rows(data: Data, n_folds: int, seed: int) -> Data:
    """Deal each run of rows to the folds, in an order drawn from the seed and the run's number."""
    data.source.count_rows()
    return data._replace(by=(FOLD,), folds=Folds(n_folds, partial(deal_folds, n_folds, seed)))


def by_position(data: Data, positions: Sequence[int]) -> Data:
    """Make each of these rows, whose positions rise, a fold of its own. The last has the others."""
    folds = Folds(len(positions) + 1, partial(_own_folds, np.array(positions)))
    return data._replace(by=(FOLD,), folds=folds)


def _own_folds(positions: NDArray[np.intp], first_row: int, n_rows: int) -> Codes:
    folds = np.full(n_rows, len(positions), np.int32)
    start, stop = np.searchsorted(positions, [first_row, first_row + n_rows])
    folds[positions[start:stop] - first_row] = np.arange(start, stop)
    return folds


def dealt_groups(data: Data, groups: Grouped, n_folds: int, seed: int) -> tuple[Data, Grouped]:
    """Deal the sorted groups to folds as rows are dealt, and add up each fold's tallies."""
    fold_of, n_roles, by_name = deal_folds(n_folds, seed, 0, len(groups)), len(data.by), {}
    for name, tally in groups.tallies.by_name.items():
        folds = fold_of[tally.positions(n_roles)]
        codes = np.column_stack([folds, tally.codes[:, n_roles:]])
        by_name[name] = tally._replace(roles=(FOLD, *name), codes=codes)
    keys = {**groups.tallies.keys, FOLD: range(n_folds)}
    tallies = replace(groups.tallies, keys=keys, by_name=by_name).sorted()
    group_keys = {role: groups.tallies.keys[role] for role in data.by}
    folds_of_groups = Folds(n_folds, GroupFolds(group_keys, groups.products.codes, fold_of))
    return data._replace(folds=folds_of_groups), Grouped(tallies)

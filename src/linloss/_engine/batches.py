"""The batches of a source, with their keys coded and checked."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from linloss._base.keys import not_whole
from linloss._core import Batch
from linloss._inputs.data import Data
from linloss._inputs.faults import check_codes, refused_key
from linloss._sources.coder import MISSING, Coder
from linloss._sources.keys import FOLD, Codes, Key
from linloss._sources.source import Placed, Source

_MOST_NUMBERS_BEFORE_A_WORD = 1000


def checked_batches(
    source: Source, data: Data, coders: Mapping[Key, Coder] | None = None
) -> Iterator[Placed]:
    """Code the model's levels, and the other keys that have a coder."""
    if data.skip:  # Every pass must skip the same rows.
        roles = (role for role in (*data.by, *data.categories, *data.cluster) if role != FOLD)
        coders = {**{role: coder_for(role) for role in roles}, **(coders or {})}
    if not (data.levels or coders):
        return source.batches({})
    return _coded(source, data, coders or {})


def coder_for(role: Key, known: Sequence[Hashable] | None = None) -> Coder:
    return Coder(known, takes_dates=role.argument not in ("X", "categories"))


def _coded(source: Source, data: Data, others: Mapping[Key, Coder]) -> Iterator[Placed]:
    coders = {
        role: coder_for(role, keys) for role, keys in data.levels.items() if role not in others
    }
    coders |= others
    fractions: dict[Key, ValueError] = {}  # These wait, in case a word shows that they are codes.
    for batch, place, codes in source.batches(coders):
        for role, coder in coders.items():
            if coder.fraction is None:
                fractions.pop(role, None)
            elif (
                role not in fractions
                and (rows := np.flatnonzero(codes[role] == coder.fraction)).size
            ):
                value = coder.keys[coder.fraction]
                fractions[role] = refused_key(role, value, place(int(rows[0])), not_whole())
            if role in fractions and len(coder.keys) > _MOST_NUMBERS_BEFORE_A_WORD:
                raise fractions[role]
        gappy = [role for role in coders if coders[role].has_gaps and codes[role].min() < 0]
        for role in gappy:
            if role in data.levels and data.weighted:
                _excuse_rows_of_no_weight(batch, role, codes[role], data)
            # A key that an earlier pass did not keep has only rows of no weight.
            is_later_pass = not coders[role].is_open and role not in data.levels
            check_codes(role, codes[role], coders[role], place, data.skip or is_later_pass)
            np.maximum(codes[role], MISSING, out=codes[role])
        # A level of the model that has no code is NaN in X already.
        lacking = [codes[role] < 0 for role in gappy if role not in data.levels]
        if lacking and data.skip:
            batch = _without_y(batch, np.logical_or.reduce(lacking))
        yield Placed(batch, place, codes)
    for error in fractions.values():
        raise error


def _excuse_rows_of_no_weight(batch: Batch, role: Key, codes: Codes, data: Data) -> None:
    """A fit gives no weight to a level that only such rows have, so any level may stand for it."""
    X, _, sample_weight = batch.inputs()
    s = Batch(batch.n_rows, [sample_weight]).copy_rows(0, batch.n_rows)["X"][:, 0]
    rows = (codes < MISSING) & (s == 0) & bool(data.levels[role])
    codes[rows] = 0
    for column, name in zip(X if isinstance(X, list) else X.T, data.columns or (), strict=True):
        if name == role:
            column[rows] = 0


def _without_y(batch: Batch, rows: NDArray[np.bool_]) -> Batch:
    """Have the core skip these rows, as it does any that lack y. An infinity stays an error."""
    X, y, sample_weight = batch.inputs()
    y = Batch(batch.n_rows, [], y).copy_rows(0, batch.n_rows)["y"]
    y[rows & np.isfinite(y)] = np.nan
    return Batch(batch.n_rows, X, y, sample_weight)

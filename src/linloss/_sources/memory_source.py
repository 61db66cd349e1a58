"""The source for rows that are all in memory."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linloss._core import Batch
from linloss._sources.coder import Coder
from linloss._sources.keys import Codes, Key
from linloss._sources.source import Coders, Placed, Role, Source, numbered_from, wrong_length
from linloss._sources.values import Values, in_slices

_ROWS_PER_KEY = 8


class MemorySource(Source):
    """A matrix or a list of columns, with the other columns by role.

    A role in the list stands for a category of the model, which reaches the core as its codes.
    """

    n_rows: int
    _whole: Placed | None = None

    def __init__(
        self, n_rows: int, X: Values | Sequence[Values | Key], roles: Mapping[Role, Values]
    ) -> None:
        for role, values in roles.items():
            if values.shape[0] != n_rows:
                raise wrong_length(role, values.shape[0], n_rows)
        self.n_rows, self._X, self._roles = n_rows, X, roles
        self._numbers = {role: values for role, values in roles.items() if isinstance(role, str)}

    def in_memory(self) -> Sequence[Values]:
        if isinstance(self._X, Values):
            return [*self._numbers.values(), self._X]
        return [*self._numbers.values(), *[each for each in self._X if isinstance(each, Values)]]

    def batches(self, coders: Coders) -> Iterator[Placed]:
        if coders:
            return self._in_slices(coders)
        if self._whole is None:  # Most calls take it as it lies, and some do so several times.
            columns = self.in_memory()
            if not self.n_rows or any(each.convert for each in columns):
                return self._in_slices(coders)
            data = [each.data for each in columns]
            X = data[-1] if isinstance(self._X, Values) else data[len(self._numbers) :]
            by_role = {role: values.data for role, values in self._numbers.items()}
            self._whole = Placed(Batch(self.n_rows, X, **by_role), numbered_from(0), {})
        return iter([self._whole])

    def _in_slices(self, coders: Coders) -> Iterator[Placed]:
        keys = {id(self._roles[role]): self._roles[role] for role in coders}  # Each is read once.

        def fewest_rows() -> int:
            """Text may be numbered anew in each slice, which pays only if its keys recur there."""
            return _ROWS_PER_KEY * max((len(coder.keys) for coder in coders.values()), default=0)

        slices = in_slices([*keys.values(), *self.in_memory()], self.n_rows, fewest_rows)
        for start, n_rows, columns in slices:
            remaining = iter(columns)
            numbered = dict(zip(keys, remaining, strict=False))
            by_role = dict(zip(self._numbers, remaining, strict=False))
            codes = {
                role: coder.encode(numbered[id(self._roles[role])])
                for role, coder in coders.items()
            }
            if isinstance(self._X, Values):
                X = next(remaining)
            else:
                X = [
                    _with_nan(codes[each], coders[each])
                    if isinstance(each, Key)
                    else next(remaining)
                    for each in self._X
                ]
            del columns, remaining, numbered  # They would stay in memory beside the next slice.
            yield Placed(Batch(n_rows, X, **by_role), numbered_from(start), codes)


def _with_nan(codes: Codes, coder: Coder) -> NDArray[Any]:
    return np.where(codes < 0, np.nan, codes) if coder.has_gaps else codes

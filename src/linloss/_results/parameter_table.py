"""The table of parameters that a `Fit` shows."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from linloss._algebra.student import half_width, p_values
from linloss._model.theta import Theta
from linloss._render.symbols import level_label, weight_labels
from linloss._render.wording import Wording
from linloss._results.result import first_and_last

_LEVELS_SHOWN = 12


def labelled_names(w: Any) -> list[tuple[str, Any]]:
    """Pair the label of each feature and category with its index in w."""
    names = list(w) if isinstance(w, dict) else None
    labels = weight_labels(names, len(w))
    return list(zip(labels, names or range(len(labels)), strict=True))


class ParameterTable:
    """Each row has a label, a value, its standard error, its p-value and its 95% interval."""

    def __init__(self, theta: Theta, errors: Theta, freedom: int, wording: Wording) -> None:
        self._theta, self._errors, self._freedom, self._wording = theta, errors, freedom, wording

    def rows(self, *, intercept: bool, has_baselines: bool) -> list[list[str]]:
        rows, has_constant = [], intercept
        for label, name in labelled_names(self._theta.w):
            weight, error = self._theta.w[name], self._errors.w[name]
            if not isinstance(weight, dict):
                rows.append(self._row(label, weight, error))
                continue
            first, level_row = len(rows), partial(self._level_row, name, list(weight))
            rows += first_and_last(len(weight), _LEVELS_SHOWN, level_row)
            if has_baselines and has_constant:
                rows[first][2:] = self._wording.say("baseline"), "", "", ""
            has_constant = True  # Without an intercept, the first category stands for it.
        if intercept:
            rows.append(self._row("b", self._theta.b, self._errors.b))
        return rows

    def _level_row(self, name: Hashable, levels: list[Any], i: int) -> list[str]:
        weight, error = self._theta.w[name][levels[i]], self._errors.w[name][levels[i]]
        return self._row(level_label(name, levels[i]), weight, error)

    def _row(self, label: str, value: float, error: float) -> list[str]:
        p_value = self._wording.chance(float(p_values(value, error, self._freedom)))
        reach, number = half_width(0.95, self._freedom) * error, self._wording.number
        ends = number(value - reach), number(value + reach)
        return [label, number(value), number(error), p_value, *ends]

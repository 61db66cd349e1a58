"""The calculation of 𝓛, line by line."""

import math
import numbers
import sys
from collections.abc import Iterator, Sequence, Sized
from typing import Any

import numpy as np

from linloss import reference
from linloss._base.errors import Argument, type_error, value_error
from linloss._base.types import DataLike, Floats, Missing, Names, ParameterLike
from linloss._core.config import config_context
from linloss._engine.one_hot import OneHot, one_hot
from linloss._engine.passes import total
from linloss._engine.rows import head
from linloss._inputs.column_lists import check_ordered
from linloss._inputs.data import Data, check_data
from linloss._inputs.faults import check_can_read_twice
from linloss._inputs.line_up import Candidates, column_names
from linloss._inputs.theta import check_one_theta
from linloss._render.arithmetic import Example
from linloss._render.descent import Descent
from linloss._render.symbols import level_label, theta_name
from linloss._results.explanation import Explanation
from linloss._sources.source import Rows
from linloss._verbs.mean_loss import loss_totals_and_gradients

_MOST_ROWS = 10
_LEADING_ROWS = 3  # Of more than _MOST_ROWS, these are written out.


def explain(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    lang: str | None = None,
    *,
    name: str | None = None,
    features: Sequence[str] | None = None,
    unit: str | None = None,
    learning_rate: float | None = None,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Explanation:
    """Write out the calculation of 𝓛 as one would by hand.

    Up to ten rows are all written out, by the plain-Python reference. Of more, the first three
    are, while 𝓛 covers them all at compiled speed. Each level of a category that these rows have is
    written as a feature of 0 or 1.

    Args:
        X, y, w, b, sample_weight, missing: As for `mean_loss`, with one θ.
        lang: "en" or "fr"; by default, the language in force when the result is shown.
        name: What goes under θ, such as "A".
        features: One label per weight, in w's order; by default, the column names.
        unit: The unit of y, such as "k€".
        learning_rate: If given, the gradient and one step against it are written out too.

    Examples:
        >>> steps = explain([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
        >>> print(steps.to_text().splitlines()[-1].strip())
        𝓛_𝓓(θ) = (1/N) Σ ℓ⁽ⁿ⁾ = (1/2)(100 + 25) = 125/2 = 62.5
    """
    if isinstance(lang, int):  # Python has read b = 22,5 as two arguments.
        raise type_error(
            "lang must be text, got {given}: write a number with a point, as in 22.5", given=lang
        )
    with config_context(lang=lang):
        if unit is not None and not isinstance(unit, str):
            raise type_error("unit must be text, such as 'k€', got {given!r}", given=unit)
        rate = _checked_rate(learning_rate)
        data, theta = check_data(X, y, check_one_theta(w, b), sample_weight, missing)
        check_can_read_twice(data, "explain")
        labels = _labels(features, column_names(data.names), data.n_features)
        # This pass also validates every row, so it comes before the reference sees any.
        if rate is None:
            totals = total("mean_loss", data, theta)
        else:
            totals, gradient = loss_totals_and_gradients(data, theta)
        positions, rows = head(data, _MOST_ROWS if totals.n <= _MOST_ROWS else _LEADING_ROWS)
        shown = one_hot(rows, theta)
        weights, intercept = shown.w[0].tolist(), float(theta.b[0])
        return Explanation(
            mean_loss=totals.means()["mean_loss"].item(),
            n=totals.n,
            n_skipped=totals.n_skipped,
            w=tuple(weights),
            b=intercept,
            features=labels and _with_levels(labels, shown, theta),
            target=None if data.target is None else str(data.target),
            unit=unit,
            examples=tuple(examples_of(positions, shown.rows, weights, intercept)),
            lang=lang,
            name=None if name is None else theta_name(name),
            step=None if rate is None else _descent(data, theta, rows, gradient, rate),
        )


def _with_levels(labels: tuple[str, ...], shown: OneHot, theta: Candidates) -> tuple[str, ...]:
    columns: Any = theta.columns
    return tuple(
        labels[i] if code is None else level_label(labels[i], theta.levels[columns[i]][code])
        for i, code in shown.origins
    )


def examples_of(positions: list[int], rows: Rows, w: list[float], b: float) -> Iterator[Example]:
    """Work these rows out with the plain-Python reference."""
    assert rows.y is not None
    for i, position in enumerate(positions):
        x, y = rows.X[i].tolist(), float(rows.y[i])
        s = None if rows.sample_weight is None else float(rows.sample_weight[i])
        y_hat = reference.predict_row(x, w, b)
        yield Example(position, tuple(x), y, s, y_hat, reference.row_loss(y_hat, y))


def _descent(data: Data, theta: Candidates, rows: Rows, gradient: Floats, rate: float) -> Descent:
    with np.errstate(over="ignore"):
        moved = np.append(theta.flat(), theta.b) - rate * gradient
    if not np.isfinite(moved).all():
        raise value_error(
            "{rate} is so large that θ overflows, got {given}: try a smaller one",
            rate=Argument("learning_rate"),
            given=rate,
        )
    try:
        mean_loss = total("mean_loss", data, theta.with_flat(moved)).means()["mean_loss"].item()
    except ValueError:  # The rows have been checked, so only an overflow is left.
        mean_loss = math.inf
    slopes, w = (one_hot(rows, theta.with_flat(each)).w[0].tolist() for each in (gradient, moved))
    return Descent(rate, (*slopes, gradient[-1].item()), tuple(w), moved[-1].item(), mean_loss)


def _checked_rate(rate: Any) -> float | None:
    is_number = isinstance(rate, numbers.Real) and not isinstance(rate, bool)
    if rate is not None and not (is_number and 0 < rate <= sys.float_info.max):
        raise value_error(
            "{rate} must be a number above 0, such as 0.0001, got {given}",
            rate=Argument("learning_rate"),
            given=f"{rate!r:.40}",
        )
    return None if rate is None else float(rate)


def _labels(
    features: Sequence[str] | None, columns: Names | None, d: int
) -> tuple[str, ...] | None:
    if features is None:
        return None if columns is None else tuple(map(str, columns))
    if isinstance(features, str) or not isinstance(features, Sized) or len(features) != d:
        raise value_error(
            "features must be a list of {d} names, one per weight, got {given!r}",
            d=d,
            given=features,
        )
    check_ordered(features)
    labels = tuple(map(str, features))
    for label, column in zip(labels, columns or (), strict=False):
        if label != column and label in (columns or ()):
            raise value_error(
                "features puts the label {label!r} on the column {column!r}, but labels do not "
                "choose columns; to choose them, give w by name, as in {{'surface': 3}}",
                label=label,
                column=column,
            )
    return labels

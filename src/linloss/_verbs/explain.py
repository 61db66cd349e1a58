"""The calculation of 𝓛, line by line."""

from collections.abc import Sequence

from linloss import reference
from linloss._base.language import language
from linloss._base.types import DataLike, Missing, Names, ParameterLike
from linloss._engine.passes import total
from linloss._engine.rows import head
from linloss._inputs.data import check_data, check_ordered
from linloss._inputs.faults import check_can_read_twice
from linloss._inputs.theta import check_one_theta
from linloss._render.arithmetic import Example
from linloss._render.symbols import theta_name
from linloss._results.explanation import Explanation

_MOST_ROWS = 10
_LEADING_ROWS = 3  # Of more than _MOST_ROWS, these are written out.


def explain(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike,
    lang: str | None = None,
    *,
    name: str | None = None,
    features: Sequence[str] | None = None,
    unit: str | None = None,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> Explanation:
    """Write out the calculation of 𝓛 as one would by hand.

    Up to ten rows are all written out, by the plain-Python reference. Of more, the first three
    are, while 𝓛 covers them all at compiled speed.

    Args:
        X, y, w, b, sample_weight, missing: As for `mean_loss`, with one θ.
        lang: "en" or "fr"; by default, the language in force when the result is shown.
        features: One label per weight, in w's order; by default, the column names.
        unit: The unit of y, such as "k€".

    Examples:
        >>> steps = explain([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
        >>> print(steps.to_text().splitlines()[-1].strip())
        𝓛 = (100 + 25) / 2 = 125 / 2 = 62.5
    """
    language(lang)
    if unit is not None and not isinstance(unit, str):
        raise TypeError(f"unit must be text, such as 'k€', got {unit!r}")
    data, theta = check_data(X, y, check_one_theta(w, b), sample_weight, missing)
    check_can_read_twice(data, "explain")
    weights, intercept = theta.w[0].tolist(), float(theta.b[0])
    labels = _labels(features, data.names, len(weights))

    # This pass also validates every row, so it comes before the reference sees any.
    totals = total("mean_loss", data, theta.w, theta.b)
    positions, rows = head(data, _MOST_ROWS if totals.n <= _MOST_ROWS else _LEADING_ROWS)
    assert rows.y is not None
    examples = []
    for i, position in enumerate(positions):
        x, observed = rows.X[i].tolist(), float(rows.y[i])
        weight = None if rows.sample_weight is None else float(rows.sample_weight[i])
        y_hat = reference.predict_row(x, weights, intercept)
        loss = reference.row_loss(y_hat, observed)
        examples.append(Example(position, tuple(x), observed, weight, y_hat, loss))

    return Explanation(
        mean_loss=totals.means()["mean_loss"].item(),
        n=totals.n,
        n_skipped=totals.n_skipped,
        w=tuple(weights),
        b=intercept,
        features=labels,
        target=None if data.target is None else str(data.target),
        unit=unit,
        examples=tuple(examples),
        lang=lang,
        name=None if name is None else theta_name(name),
    )


def _labels(
    features: Sequence[str] | None, columns: Names | None, d: int
) -> tuple[str, ...] | None:
    if features is None:
        return None if columns is None else tuple(map(str, columns))
    if isinstance(features, str) or len(features) != d:
        raise ValueError(f"features must be a list of {d} names, one per weight, got {features!r}")
    check_ordered(features)
    labels = tuple(map(str, features))
    for label, column in zip(labels, columns or (), strict=False):
        if label != column and label in (columns or ()):
            raise ValueError(
                f"features puts the label {label!r} on the column {column!r}, but labels do not "
                "choose columns; to choose them, give w by name, as in {'surface': 3}"
            )
    return labels

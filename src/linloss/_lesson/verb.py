"""`lesson`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from linloss._base.errors import type_error, value_error
from linloss._base.types import DataLike, Missing
from linloss._core.config import config_context
from linloss._inputs.data import check_data
from linloss._inputs.line_up import column_names
from linloss._inputs.models import as_theta
from linloss._inputs.theta import check_named_thetas
from linloss._lesson.page import Lesson
from linloss._render.symbols import theta_name
from linloss._verbs.compare import compare
from linloss._verbs.explain import explain

_MOST_WRITTEN_OUT = 5


def lesson(
    X: DataLike,
    y: DataLike,
    thetas: Any,
    *,
    features: Sequence[str] | None = None,
    unit: str | None = None,
    missing: Missing = "raise",
    lang: str | None = None,
) -> Lesson:
    """Write a whole page of a course: the data, each θ by hand, a figure, and the code.

    Args:
        X, y, missing: As for `mean_loss`.
        thetas: One model or pair (w, b), or one for each name. The first five are written out.
        features, unit, lang: As for `explain`.

    Examples:
        >>> thetas = {"A": ([3, 10], 20), "B": ([3, 10], 22.5)}
        >>> page = lesson([[50, 2], [30, 1]], [200, 115], thetas)
        >>> page.comparison.best, page.explanations[0].mean_loss
        ('B', 62.5)
    """
    with config_context(lang=lang):
        is_named = isinstance(thetas, Mapping)
        thetas = as_theta(thetas) or thetas
        if not is_named and not _is_one_pair(thetas):
            raise type_error(
                "thetas must be one pair (w, b), or map names to pairs, got {given}",
                given=f"{thetas!r:.40}",
            )
        named = thetas if is_named else {"θ": thetas}
        # Each θ gets a weight for every feature, so that all are scored on the same table.
        given = check_named_thetas(named)
        _check_names(named)
        data, candidates = check_data(X, y, given, None, missing)
        rows: list[Any] = candidates.on_columns(candidates.features).each_w()
        names = column_names(candidates.features) or ()
        if len(set(names)) < len(names):
            raise value_error("a lesson needs each column to be a category in every θ, or in none")
        if candidates.features and (data.names or any(part.names for part in given.parts)):
            rows = [dict(zip(names, row, strict=True)) for row in rows]
        filled = dict(zip(named, zip(rows, candidates.b.tolist(), strict=True), strict=True))
        options: dict[str, Any] = {"features": features, "unit": unit, "missing": missing}
        explanations = [
            explain(X, y, w, b, lang, name=str(name) if is_named else None, **options)
            for name, (w, b) in list(filled.items())[:_MOST_WRITTEN_OUT]
        ]
        comparison = compare(X, y, filled, missing=missing) if len(filled) > 1 else None
    return Lesson(tuple(explanations), comparison, lang)


def _check_names(names: Iterable[Hashable]) -> None:
    written = {""}
    for name in names:
        if (subscript := theta_name(name).strip()) in written:
            raise value_error(
                "each θ needs a name of its own, but {name!r} is blank or reads like another",
                name=name,
            )
        written.add(subscript)


def _is_one_pair(thetas: Any) -> bool:
    """Tell (w, b) from anything else, such as a list of two pairs."""
    is_pair = isinstance(thetas, tuple | list) and len(thetas) == 2
    return is_pair and not isinstance(thetas[1], tuple | list)

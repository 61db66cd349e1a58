"""The errors about what is held out."""

from collections.abc import Sequence

from linloss._base.errors import Argument, Option, value_error
from linloss._inputs.data import Data
from linloss._inputs.faults import check_can_read_twice
from linloss._inputs.key_roles import UNNAMED
from linloss._inputs.method import Method
from linloss._inputs.pairing import keep_in_memory
from linloss._inputs.sizes import MOST_KEYS
from linloss._sources.files.names import loosely


def check_holding_out(data: Data, folds: int | str | None, methods: Sequence[Method]) -> None:
    """Refuse, before any row is read, what could not be done or would mean nothing."""
    categories = {loosely(role.name) for role in data.categories}
    for role, name in zip(data.by, data.by_headings, strict=True):
        has_name = role.name is not None or name != UNNAMED
        if has_name and loosely(name) in categories:
            raise value_error(
                "{name!r} is in both {by} and {categories}, so no held-out level would have a "
                "weight: keep it in one",
                name=name,
                by=Argument("by"),
                categories=Argument("categories"),
            )
    if not (data.by or data.in_order):
        raise value_error(
            "rows are held out by their position, but X comes from a join, a grouping or another "
            "step that may give its rows in any order: hold groups out with {by}, or {way_out}",
            by=Argument("by"),
            way_out=keep_in_memory(),
        )
    if isinstance(folds, int):
        if data.source.n_rows and not data.by:
            check_enough(data.source.n_rows, folds, are_groups=False)
        if folds > MOST_KEYS:
            raise value_error(
                "there may be at most {most} folds, got {n}: pass fewer, or {loo}",
                most=MOST_KEYS,
                n=folds,
                loo=Option("folds", "loo"),
            )
    if folds == "loo":
        check_can_read_twice(data, "cross_validate")
        if any(method.ridge and method.standardize for method in methods):
            raise value_error(
                "{loo} cannot be exact with ridge and {standardize}: pass {folds}",
                loo=Option("folds", "loo"),
                standardize=Argument("standardize"),
                folds=Option("folds", 10),
            )


def check_enough(n: int, n_folds: int, *, are_groups: bool) -> None:
    if n >= n_folds:
        return
    if are_groups:
        raise value_error(
            "{n_folds} folds need at least as many groups, but {by} gives {n}: use fewer folds, or "
            "finer groups",
            n_folds=n_folds,
            by=Argument("by"),
            n=n,
        )
    raise value_error(
        "{n_folds} folds need at least as many rows, got {n}: use fewer folds, or {loo}",
        n_folds=n_folds,
        n=n,
        loo=Option("folds", "loo"),
    )


def nothing_to_score() -> ValueError:
    return value_error(
        "no held-out row can be scored, as the other folds never determine its estimate: they are "
        "empty, lack its level, or have too few rows for the features. Use more rows, fewer "
        "features or categories, or only values of {ridge} above 0",
        ridge=Argument("ridge"),
    )

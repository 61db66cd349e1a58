"""The limits on features, levels and groups. They are checked as soon as new keys are met."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeAlias

from linloss._base.errors import Message, value_error
from linloss._sources.keys import Key

KeysByRole: TypeAlias = Mapping[Key, Sequence[Hashable]]

MOST_COLUMNS = 2048
MOST_SUMS = 2**28
MOST_KEYS = 2**24


def check_key_counts(keys: KeysByRole, n_groups: int) -> None:
    if max(n_groups, *map(len, keys.values()), 0) > MOST_KEYS:
        raise value_error(
            "there may be at most {most} groups or levels, got {sizes}: use coarser keys",
            most=MOST_KEYS,
            sizes=_sizes(keys),
        )


def check_fit_size(n_features: int, levels: KeysByRole, groups: KeysByRole, n_groups: int) -> None:
    """Refuse a summary or a fit that is too large. Folds count as groups."""
    if n_features > MOST_COLUMNS:
        raise value_error(
            "a summary or a fit takes at most {most} features, got {d}: drop some, or minimise "
            "with loss_and_gradient, which has no limit",
            most=MOST_COLUMNS,
            d=n_features,
        )
    *others, n_absorbed = sorted(map(len, levels.values())) or [1]
    n_columns = n_features + sum(others)
    if n_columns > MOST_COLUMNS:
        raise value_error(
            "the features and the levels of all categories but the largest may number {most}, got "
            "{d} features and {sizes}: drop a category, or merge its rare levels",
            most=MOST_COLUMNS,
            d=n_features,
            sizes=_sizes(levels),
        )
    # Each group also keeps a triangle of its features' products.
    n_sums = n_groups * max(n_columns * n_absorbed, (n_features + 2) ** 2 // 2)
    if n_sums > MOST_SUMS:
        raise value_error(
            "{n_columns} columns and {sizes} need {n_sums} sums, and the limit is {most}: use "
            "fewer features, levels, groups or folds",
            n_columns=n_columns,
            sizes=_sizes({**levels, **groups}),
            n_sums=n_sums,
            most=MOST_SUMS,
        )


def _sizes(keys: KeysByRole) -> str:
    return ", ".join(
        Message(
            "{n} or more keys in {role!r} (such as {key!r})", n=len(met), role=role, key=met[-1]
        )
        for role, met in keys.items()
        if met
    )

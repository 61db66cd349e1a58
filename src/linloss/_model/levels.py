"""The weight of a category, which maps each of its levels to a number."""

from collections.abc import Hashable
from typing import Any

from linloss._base.errors import message_of, value_error
from linloss._base.keys import are_keys_as_they_stand, as_level


def checked_levels(name: Hashable, given: Any) -> dict[Hashable, Any]:
    """Put the levels of a mapping or a Series through the rule, and keep their order and weights.

    >>> checked_levels("city", {" Lyon": 12, "7": 0.5})
    {'Lyon': 12, 7: 0.5}
    """
    if type(given) is dict and are_keys_as_they_stand(list(given)):
        return given.copy()
    weights: dict[Hashable, Any] = {}
    for value, weight in given.items():
        level = level_of(name, value)
        if level is None:
            raise value_error(
                "w[{name!r}] has the level {value!r}, which is a missing value: remove it, or give "
                "it a name both in w and in the data",
                name=name,
                value=value,
            )
        if level in weights:
            raise value_error(
                "w[{name!r}] has both {first!r} and {second!r}, which are the same level: keep one "
                "of them",
                name=name,
                first=next(other for other, _ in given.items() if as_level(other) == level),
                second=value,
            )
        weights[level] = weight
    if not weights:
        raise value_error(
            "w[{name!r}] has no levels: give a weight to each level, or remove it from w", name=name
        )
    return weights


def level_of(name: Hashable, value: Any) -> Hashable:
    """Do as `as_level` does, and say which weight a refused value belongs to."""
    try:
        return as_level(value)
    except ValueError as error:
        raise value_error(
            "w[{name!r}] cannot have the level {value!r}: {error}",
            name=name,
            value=value,
            error=message_of(error),
        ) from None

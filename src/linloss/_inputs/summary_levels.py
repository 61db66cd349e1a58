"""Lining a model up with a summary, whose flat w has its features and then its sorted levels."""

from collections.abc import Hashable, Mapping

import numpy as np

from linloss._base.errors import value_error
from linloss._base.types import Floats, Names
from linloss._inputs.line_up import Candidates, Offer, line_up
from linloss._inputs.theta import Thetas
from linloss._sources.keys import Key
from linloss._sources.table import list_names


def flat_weights(
    thetas: Thetas, offer: Offer, features: Names | None, categories: Mapping[Hashable, Names]
) -> tuple[Candidates, Floats]:
    """Line candidates up, and give their flat w. A feature or a category left out has 0."""
    if categories and any(part.names is None or part.numbered for part in thetas.parts):
        raise value_error(
            "the summary has categories ({names}), so w must give its weights by name",
            names=list_names(list(categories)),
        )
    candidates = line_up(thetas, offer)
    for name in candidates.features or ():
        if name in categories or (isinstance(name, Key) and name.name in (features or ())):
            raise value_error(
                "{name!r} must be a category both in w and in the summary, or in neither", name=name
            )
    roles = [Key("X", name) for name in categories]
    candidates = candidates.on_columns(
        (*(features or ()), *roles) if roles else features, offer.owner
    )
    if not roles:
        return candidates, candidates.w
    parts = [candidates.w[:, : -len(roles)]]
    for role, levels in zip(roles, categories.values(), strict=True):
        if role in candidates.levels:
            parts.append(candidates.weights_of(role)[:, _places(role, levels, candidates)])
        else:
            parts.append(np.zeros((len(candidates.b), len(levels))))
    return candidates, np.hstack(parts)


def unpack_flat_gradients(
    gradients: Floats, candidates: Candidates, categories: Mapping[Hashable, Names]
) -> Floats:
    """Put a summary's gradients in w's order. A level that the data lack has a slope of 0."""
    by_level, first = {}, gradients.shape[1] - 1 - sum(map(len, categories.values()))
    by_column = np.hstack([gradients[:, : first + len(categories)], gradients[:, -1:]])
    for name, levels in categories.items():
        if (role := Key("X", name)) in candidates.levels:
            by_level[role] = np.zeros((len(gradients), len(candidates.levels[role])))
            own = gradients[:, first : first + len(levels)]
            by_level[role][:, _places(role, levels, candidates)] = own
        first += len(levels)
    return candidates.unpack_gradients(by_column, by_level)


def _places(role: Key, levels: Names, candidates: Candidates) -> list[int]:
    """Say where each of the summary's levels is among the model's."""
    place_of = {level: place for place, level in enumerate(candidates.levels[role])}
    if unknown := [level for level in levels if level not in place_of]:
        raise value_error(
            "the summary has levels of {name!r} for which w has no weight: {levels}",
            name=role.name,
            levels=list_names(unknown),
        )
    return [place_of[level] for level in levels]

"""The rules for the options that say how a model is fitted and validated."""

import math
import numbers
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from linloss._base.errors import Argument, Option, type_error, value_error, with_comma_hint


class Method(NamedTuple):
    """What a fit minimises: 𝓛 + ridge·‖w‖², with each wᵢ times σᵢ if it standardizes."""

    intercept: bool = True
    ridge: float = 0.0
    standardize: bool = False


def check_method(intercept: Any, ridge: Any, standardize: Any) -> Method:
    if isinstance(ridge, Iterable) and not isinstance(ridge, str) and np.ndim(ridge):  # type: ignore[arg-type]
        error = type_error(
            "{ridge} must be one number, got several: cross_validate chooses among them",
            ridge=Argument("ridge"),
        )
        raise with_comma_hint(error, ridge)
    return Method(bool(intercept), _checked_ridge(ridge), bool(standardize))


def check_methods(intercept: Any, ridge: Any, standardize: Any) -> list[Method]:
    """Give a method for each distinct ridge value, of which there may be one or a list."""
    is_list = np.iterable(ridge) and not isinstance(ridge, str)
    values = dict.fromkeys(map(_checked_ridge, ridge if is_list else [ridge]))
    if not values:
        raise value_error("{ridge} must have a value, got an empty list", ridge=Argument("ridge"))
    return [Method(bool(intercept), value, bool(standardize)) for value in values]


def _checked_ridge(ridge: Any) -> float:
    ridge = ridge.item() if isinstance(ridge, np.ndarray) and not ridge.ndim else ridge
    if not (_is_number(ridge) and 0 <= ridge < math.inf):
        raise value_error(
            "{ridge} must be a finite number, 0 or more, got {given}",
            ridge=Argument("ridge"),
            given=_shown(ridge),
        )
    return float(ridge) + 0.0


def check_standard_errors(standard_errors: Any, cluster: Any) -> str:
    """Say which standard errors are wanted: "classical", "robust" or "clustered"."""
    if not isinstance(standard_errors, str) or standard_errors not in ("classical", "robust"):
        raise value_error(
            '{name} must be "classical" or "robust", got {given}; for clusters, pass {option}',
            name=Argument("standard_errors"),
            given=_shown(standard_errors),
            option=Option("cluster", example="name"),
        )
    return standard_errors if cluster is None else "clustered"


def check_folds(folds: Any, has_groups: bool) -> int | str | None:
    """Give a number of folds, or "loo", or None where each group is a fold."""
    if folds is None:
        return None if has_groups else 10
    if isinstance(folds, str) and folds == "loo":
        if has_groups:
            raise value_error(
                "{loo} leaves out one row at a time, and {by} one group: pass only one of them",
                loo=Option("folds", "loo"),
                by=Argument("by"),
            )
        return folds
    if not (_is_number(folds) and isinstance(folds, numbers.Integral) and int(folds) >= 2):
        raise value_error(
            '{folds} must be a whole number, 2 or more, or "loo", got {given}',
            folds=Argument("folds"),
            given=_shown(folds),
        )
    return int(folds)


def check_seed(seed: Any) -> int:
    if not (_is_number(seed) and isinstance(seed, numbers.Integral) and 0 <= int(seed) < 2**64):
        raise value_error(
            "{seed} must be a whole number from 0 to 2⁶⁴ − 1, got {given}",
            seed=Argument("seed"),
            given=_shown(seed),
        )
    return int(seed)


def check_level(level: Any) -> float:
    if not (_is_number(level) and 0 < level < 1):
        raise value_error(
            "level must lie between 0 and 1, as 0.95 does, got {given}", given=_shown(level)
        )
    return float(level)


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _shown(value: Any) -> str:
    return f"{value!s:.40}" if _is_number(value) else f"{value!r:.40}"

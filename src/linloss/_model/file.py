"""The JSON file that holds one θ."""

import json
import math
import numbers
import os
from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np

from linloss._base.atomic import atomic_write
from linloss._base.errors import (
    Message,
    message_of,
    translating_os_errors,
    value_error,
    with_comma_hint,
)
from linloss._base.keys import as_text
from linloss._model.levels import checked_levels

# Format 2 adds categories. A model that has none is written in format 1, which every version reads.
LATEST_FORMAT = 2
_EXAMPLE = '{"format": 1, "w": {"surface": 3, "rooms": 10}, "b": 20}'


def write_theta(path: str | os.PathLike[str], w: Any, b: Any) -> None:
    try:
        weights, intercept = _weights(w, LATEST_FORMAT), _finite("b", b)
    except ValueError as error:
        refusal = value_error("cannot save this Theta: {error}", error=message_of(error))
        raise with_comma_hint(refusal, b) from None
    content = {"format": 1, "w": weights, "b": intercept}
    for name, weight in weights.items() if isinstance(weights, dict) else ():
        if isinstance(weight, dict):
            content["format"] = 2
            weights[name] = dict(zip(map(as_text, weight), weight.values(), strict=True))
    # json writes the shortest decimal that reads back as the same float.
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    with atomic_write(path) as file:
        file.write(text.encode())


def read_theta(path: str | os.PathLike[str]) -> tuple[Any, float]:
    with translating_os_errors(), open(path, "rb") as file:
        raw = file.read()
    try:
        content = json.loads(raw, object_pairs_hook=_without_repeats)
        version = _format_number(content)
        if version is not None and version <= LATEST_FORMAT:
            return _parameters(content, version)
    except (ValueError, RecursionError) as error:
        raise value_error(
            "{path} is damaged or is not a Theta file: {error}. Save it again, or write it like "
            "{example}",
            path=os.fspath(path),
            error=_damage(error),
            example=_EXAMPLE,
        ) from None
    if version is None:
        raise value_error(
            "{path} holds a printed result, not a saved model: save the model with linloss fit -o "
            "FILE, or with Theta.save",
            path=os.fspath(path),
        )
    raise value_error(
        "{path} has format {version}, but this version of linloss reads formats up to {known}; "
        "upgrade linloss",
        path=os.fspath(path),
        version=version,
        known=LATEST_FORMAT,
    )


def _damage(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return message_of(error)
    return Message(
        "{reason}: line {line} column {column} (char {offset})",
        reason=error.msg,
        line=error.lineno,
        column=error.colno,
        offset=error.pos,
    )


def _format_number(content: Any) -> int | None:
    """Give the format of a saved model, or None for what `--json` and `to_dict` give."""
    if isinstance(content, dict) and "mean_loss" in content and "format" not in content:
        return None
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise value_error('it has no "format" number')
    return version


def _parameters(content: dict[str, Any], version: int) -> tuple[Any, float]:
    for key in ("w", "b"):
        if key not in content:
            raise value_error('it has no "{key}"', key=key)
    w = _weights(content["w"], version)
    return w if isinstance(w, dict) else np.array(w), _finite("b", content["b"])


def _weights(w: Any, version: int) -> Any:
    if hasattr(w, "items"):
        named = _without_repeats(list(w.items()))
        for name in named:
            if not isinstance(name, str):
                raise value_error(
                    "the names in w must be text, got {name!r}; rename the features", name=name
                )
        return {name: _named_weight(name, weight, version) for name, weight in named.items()}
    if isinstance(w, list | tuple) or np.ndim(w) > 0:
        return [_finite(f"w[{i}]", weight) for i, weight in enumerate(w)]
    raise value_error("w must hold one weight per feature, in order or by name, got {w!r}", w=w)


def _named_weight(name: str, weight: Any, version: int) -> float | dict[Hashable, float]:
    if not hasattr(weight, "items"):
        return _finite(f"w[{name!r}]", weight)
    if version == 1:
        raise value_error('w[{name!r}] has levels, which need "format": 2', name=name)
    levels = checked_levels(name, weight)
    return {level: _finite(f"w[{name!r}][{level!r}]", each) for level, each in levels.items()}


def _finite(name: str, value: Any) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    try:
        if is_number and math.isfinite(value):
            return float(value)
    except OverflowError:
        pass
    raise value_error(
        "{name} must be one finite number, got {given}", name=name, given=repr(value)[:60]
    )


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Build a dict, refusing to let a repeated name silently hide a value."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise value_error("the name {name!r} appears {count} times", name=name, count=count)
    return dict(pairs)

"""The JSON file that holds one θ."""

import json
import math
import numbers
import os
from collections import Counter
from typing import Any

import numpy as np

from linloss._base.atomic import atomic_write

FORMAT = 1
_EXAMPLE = '{"format": 1, "w": {"surface": 3, "rooms": 10}, "b": 20}'


def write_theta(path: str | os.PathLike[str], w: Any, b: Any) -> None:
    try:
        content = {"format": FORMAT, "w": _weights(w), "b": _finite("b", b)}
    except ValueError as error:
        raise ValueError(f"cannot save this Theta: {error}") from None
    # json writes the shortest decimal that reads back as the same float.
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    with atomic_write(path) as file:
        file.write(text.encode())


def read_theta(path: str | os.PathLike[str]) -> tuple[Any, float]:
    with open(path, "rb") as file:
        raw = file.read()
    try:
        content = json.loads(raw, object_pairs_hook=_without_repeats)
        version = _format_number(content)
        if version == FORMAT:
            return _parameters(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{os.fspath(path)} is damaged or is not a Theta file: {error}. "
            f"Save it again, or write it like {_EXAMPLE}"
        ) from None
    if version is None:
        raise ValueError(
            f"{os.fspath(path)} holds a printed result, not a saved model: save the model with "
            "linloss fit -o FILE, or with Theta.save"
        )
    raise ValueError(
        f"{os.fspath(path)} has format {version}, but this version of linloss reads format "
        f"{FORMAT}; upgrade linloss"
    )


def _format_number(content: Any) -> int | None:
    """Give the format of a saved model, or None for what `--json` and `to_dict` give."""
    if isinstance(content, dict) and "mean_loss" in content and "format" not in content:
        return None
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError('it has no "format" number')
    return version


def _parameters(content: dict[str, Any]) -> tuple[Any, float]:
    for key in ("w", "b"):
        if key not in content:
            raise ValueError(f'it has no "{key}"')
    w = _weights(content["w"])
    return w if isinstance(w, dict) else np.array(w), _finite("b", content["b"])


def _weights(w: Any) -> dict[str, float] | list[float]:
    if hasattr(w, "items"):
        named = _without_repeats(list(w.items()))
        for name in named:
            if not isinstance(name, str):
                raise ValueError(f"the names in w must be text, got {name!r}; rename the features")
        return {name: _finite(f"w[{name!r}]", weight) for name, weight in named.items()}
    if isinstance(w, list | tuple) or np.ndim(w) > 0:
        return [_finite(f"w[{i}]", weight) for i, weight in enumerate(w)]
    raise ValueError(f"w must hold one weight per feature, in order or by name, got {w!r}")


def _finite(name: str, value: Any) -> float:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    try:
        if is_number and math.isfinite(value):
            return float(value)
    except OverflowError:
        pass
    raise ValueError(f"{name} must be one finite number, got {value!r:.60}")


def _without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Build a dict, refusing to let a repeated name silently hide a value."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the name {name!r} appears {count} times")
    return dict(pairs)

"""Equality and JSON form for values that may hold arrays and NaN."""

import datetime
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from linloss._base.keys import as_text


def same(left: Any, right: Any) -> bool:
    """Compare by content: an array equals the list of its values, and NaN equals NaN."""
    left, right = _without_numpy(left), _without_numpy(right)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(left == right or (left != left and right != right))


def json_ready(value: Any) -> Any:
    """Rebuild a value from the types of JSON; an undefined number becomes None."""
    value = _without_numpy(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, dict):
        return {_json_key(key): json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _json_key(key: Any) -> str:
    """JSON has only text for keys. The key of several columns is written as a JSON list."""
    key = _without_numpy(key)
    if isinstance(key, tuple):
        return json.dumps(json_ready(key), ensure_ascii=False)
    return key.isoformat() if isinstance(key, datetime.date) else as_text(key)


def _without_numpy(value: Any) -> Any:
    if type(value) in (float, str, int, dict):  # A category may have a great many of these.
        return value
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    # A pandas Series of weights is a mapping in all but type.
    return dict(value.items()) if hasattr(value, "items") else value

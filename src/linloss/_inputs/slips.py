"""The usual slips of a beginner, guessed from the arguments once they have been refused."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from linloss._base.errors import Message, Option, decimal_comma_hint, message_of, with_hint
from linloss._base.types import Floats
from linloss._sources.files.names import loosely
from linloss._sources.files.options import names_files
from linloss._sources.row_order import is_duckdb


def may_have_decimal_commas(w: Floats, n_features: int) -> bool:
    """Tell whether joining pairs such as 3,5 into 3.5 could leave one weight per feature."""
    n_extra: int = w.shape[1] - n_features
    if n_extra <= 0:
        return False
    weights, n_pairs, i = w[0].tolist(), 0, 1
    while i < len(weights):
        is_pair: bool = weights[i - 1].is_integer() and weights[i].is_integer() and weights[i] >= 0
        n_pairs += is_pair
        i += 1 + is_pair
    return n_pairs >= n_extra


def add_hint_from_shapes(error: ValueError, X: Any, y: Any, w: Floats | None) -> None:
    """Name the slip that would explain an error. `w` is given only if it goes by position."""
    hint = _hint(_shape(X), None if y is ... else _shape(y), w)
    if hint is None:
        return
    message = message_of(error)
    if isinstance(message, Message) and "hint" in message.parts and y is not ...:
        # The shapes of X and y together are better evidence than the weights alone.
        error.args = (message.parts["error"],)
    with_hint(error, hint)


def _hint(X: tuple[int, ...], y: tuple[int, ...] | None, w: Floats | None) -> str | None:
    """Guess from the shapes of X and y. That of y is None for a verb that takes no y."""

    def suits_w(n_features: int) -> bool:
        return w is None or w.shape[1] == n_features

    if y and len(y) == 2 and y[1] > 1 and _is_column(X, y[0]) and suits_w(y[1]):
        return Message("X and y may be swapped: pass the features first, and then the target")
    is_oblong = len(X) == 2 and 0 < X[0] != X[1]
    if is_oblong and suits_w(X[0]) and (w is not None if y is None else _is_column(y, X[1])):
        return Message(
            "X may be transposed, with a column per example: pass X.T, or np.transpose(X) for a "
            "list"
        )
    # With two weights, the values of a lone feature have been taken for one example.
    is_one_feature = len(X) == 1 and X[0] > 1 and _is_column(y or (), X[0])
    if is_one_feature and w is not None and may_have_decimal_commas(w, 1):
        return decimal_comma_hint()
    return None


def _is_column(shape: tuple[int, ...], n_rows: int) -> bool:
    return shape in ((n_rows,), (n_rows, 1))


def _shape(given: Any) -> tuple[int, ...]:
    """Give the shape of values at hand, or () where only reading would tell it."""
    if isinstance(given, Mapping):
        rows = _shape(next(iter(given.values()), None))
        return (*rows, len(given)) if len(rows) == 1 else ()
    if isinstance(given, list | tuple) and not names_files(given):
        try:
            return np.shape(given)
        except (TypeError, ValueError):
            return ()
    # DuckDB would run its query to give a shape.
    shape = () if is_duckdb(given) else getattr(given, "shape", ())
    return shape if isinstance(shape, tuple) and all(type(n) is int for n in shape) else ()


@contextmanager
def naming_categories(features: Any) -> Iterator[None]:
    """Where a feature holds text, add to the error that it could be a category."""
    try:
        yield
    except (TypeError, ValueError) as error:
        message = message_of(error)
        if isinstance(message, Message) and re.search("real number|not a number", message.cause):
            name = _column_in(message)
            named = [features] if isinstance(features, str) else features
            if name is not None and (named is None or loosely(name) in map(loosely, named)):
                option = Option("categories", [name])
                with_hint(
                    error,
                    Message("To give each of its values a weight, use {option}", option=option),
                )
        raise


def _column_in(message: Message) -> Any:
    """Find the name of the column that a message is about."""
    inner = (_column_in(part) for part in message.parts.values() if isinstance(part, Message))
    return message.parts.get("name", next((name for name in inner if name is not None), None))

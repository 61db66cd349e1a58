"""How a user gets NumPy arrays from a frame. Whole-number keys serve as their own codes."""

from typing import Any, NamedTuple

import numpy as np


class Arrays(NamedTuple):
    X: Any
    y: Any
    s: Any
    codes: dict[str, Any]


def arrays_of_pandas(frame: Any, features: list[str], s: str | None, keys: list[str]) -> Arrays:
    def codes(column: Any) -> Any:
        if column.dtype == "category":
            return column.cat.codes.to_numpy()
        return column.to_numpy() if column.dtype.kind == "i" else column.factorize(sort=True)[0]

    X, y = frame[features].to_numpy(float), frame["y"].to_numpy(float)
    return Arrays(X, y, s and frame[s].to_numpy(float), {key: codes(frame[key]) for key in keys})


def arrays_of_columns(frame: Any, features: list[str], s: str | None, keys: list[str]) -> Arrays:
    """This takes a Polars frame or an Arrow table."""

    def codes(column: Any) -> Any:
        import polars as pl

        column = pl.Series(column)
        if not (column.dtype.is_integer() or column.dtype == pl.Enum):
            column = column.cast(pl.Enum(column.unique().cast(pl.String).sort()))
        return column.to_physical().to_numpy()

    X, y = np.array([np.asarray(frame[name]) for name in features]).T, np.asarray(frame["y"])
    return Arrays(X, y, s and np.asarray(frame[s]), {key: codes(frame[key]) for key in keys})

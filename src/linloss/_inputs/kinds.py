"""Telling what kind of thing an argument is, without importing any library to ask."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from linloss._base.errors import Label, type_error, value_error
from linloss._base.extras import loaded
from linloss._sources.files.options import names_files
from linloss._sources.memory import DictTable, MemoryTable
from linloss._sources.table import Table
from linloss._sources.values import Values, array_values

_PLAIN = (np.ndarray, np.generic, list, tuple, int, float, str)


def is_dask(data: Any) -> bool:
    kind = type(data)
    return kind is not np.ndarray and hasattr(kind, "__dask_graph__") and hasattr(kind, "ndim")


def is_pandas(data: Any) -> bool:
    pandas = loaded("pandas")
    return pandas is not None and isinstance(data, (pandas.Series, pandas.DataFrame))


def is_name(given: Any) -> bool:
    """Tell a column's name from its values."""
    if isinstance(given, tuple):  # A pandas MultiIndex names its columns so.
        return any(isinstance(level, str) for level in given)
    return isinstance(given, (str, int, np.integer))


def open_values(data: Any, label: Label) -> Values:
    """Open a number, a list, an array or a series."""
    if hasattr(type(data), "__dask_graph__") and not is_dask(data):
        raise type_error(
            "{label} must be a Dask array or dataframe, got a delayed: compute it first",
            label=label,
        )
    if not isinstance(data, _PLAIN):
        from linloss._sources.frames import open_series

        if values := open_series(data, label):
            return values
    return array_values(data, label)


def open_column(data: Any, label: Label) -> Values:
    """Open one value per row: (N,), (N, 1), or a table of one column."""
    if type(data) is np.ndarray and data.ndim == 1 and data.dtype.kind in "fiub":
        return Values(data)
    opened = open_data(data, label)
    if hasattr(opened, "plain_array") and (array := opened.plain_array()) is not None:
        opened = open_data(array, label)
    if isinstance(opened, MemoryTable) and len(names := opened.column_names()) == 1:
        return opened.column(names[0])
    if not isinstance(opened, Values):
        raise value_error(
            "{label} must be one column, got a table: pass the column or its name", label=label
        )
    shape = opened.shape
    if shape[1:] == (1,):
        return Values(opened.data[:, 0], opened.convert)
    if len(shape) != 1:
        raise value_error(
            "{label} must have the shape (N,) or (N, 1), got {shape}", label=label, shape=shape
        )
    return opened


def open_data(data: Any, label: Label) -> Table | Values:
    """Open a file, a table or an array."""
    if not isinstance(data, np.ndarray) and names_files(data):
        from linloss._sources.files.table import Files

        return Files(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if isinstance(data, _PLAIN):
        return array_values(data, label)
    if isinstance(data, Mapping):
        return DictTable(data, open_column)
    if hasattr(type(data), "read") and hasattr(type(data), "column_names"):
        table: Table = data
        return table
    from linloss._sources.frames import open_frame, open_series
    from linloss._sources.streams import open_stream

    opened = open_frame(data) or open_series(data, label) or open_stream(data)
    return opened or open_values(data, label)

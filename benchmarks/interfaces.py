"""A problem's data in each shape that linloss takes, and how a user would get arrays from it."""

import gzip
import importlib
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.cases import Problem
from benchmarks.to_arrays import Arrays, arrays_of_columns, arrays_of_pandas

_CHUNKS = 37
_BYTES_PER_PARTITION = 32e6


class Given(NamedTuple):
    """The data as the user holds it. With a table, y, s and `by` are column names."""

    X: Any
    y: Any
    s: Any
    by: Any
    load: Callable[[], Arrays]  # The quickest way to NumPy arrays.
    query: Callable[[], Any] | None = None  # The quickest way to a lazy Polars frame.


class Interface(NamedTuple):
    needs: tuple[str, ...]
    build: Callable[[Problem, Path], Given]
    most_cells: float = math.inf  # The sweep goes no further, since calls would take too long.
    is_table: bool = True


def _array(problem: Problem, folder: Path) -> Given:
    arrays = Arrays(problem.X, problem.y, problem.s, problem.codes)
    return Given(*arrays[:3], problem.codes.get("key"), load=lambda: arrays)


def _converted(problem: Problem, convert: Callable[[Any], Any], back: Callable[..., Any]) -> Given:
    plain = problem.X, problem.y, problem.s, problem.codes.get("key")
    data = [None if one is None else convert(one) for one in plain]

    def load() -> Arrays:
        X, y, s, key = (None if one is None else back(one) for one in data)
        return Arrays(X, y, s, {} if key is None else {"key": key})

    return Given(*data, load)


def _lists(problem: Problem, folder: Path) -> Given:
    return _converted(problem, np.ndarray.tolist, np.array)


def _npy(problem: Problem, folder: Path) -> Given:
    def save(values: Any) -> Path:
        path = folder / f"{id(values)}.npy"
        np.save(path, values)
        return path

    load = partial(np.load, mmap_mode="r")
    given = _converted(problem, save, load)
    return given._replace(by=given.by and load(given.by))  # `by` takes no path.


def _partitions(problem: Problem) -> int:
    return max(2, round(problem.X.nbytes / _BYTES_PER_PARTITION))


def _dask_array(problem: Problem, folder: Path) -> Given:
    import dask.array as da

    rows = math.ceil(problem.case.rows / _partitions(problem))

    def chunked(values: Any) -> Any:
        return da.from_array(values, chunks=(rows, *values.shape[1:]), name=False).persist()

    return _converted(problem, chunked, np.asarray)


def _table(
    problem: Problem,
    table: Any,
    read: Callable[[], Any],
    query: Callable[[], Any] | None = None,
    arrays_of: Callable[..., Arrays] = arrays_of_columns,
) -> Given:
    """`read` gives a frame in memory."""
    case = problem.case
    s, by = "s" if case.weighted else None, "key" if case.groups else None
    names = case.features, s, list(problem.codes)
    return Given(table, "y", s, by, lambda: arrays_of(read(), *names), query)


def _with_keys(problem: Problem, categorical: Callable[..., Any], text: Callable[..., Any]) -> Any:
    """Give the columns, with keys that are made from their codes and labels."""
    case, columns = problem.case, problem.columns()
    if case.keys != "whole-number":
        for name, codes in problem.codes.items():
            keys = categorical(codes, case.labels(name))
            columns[name] = text(keys) if case.keys == "text" else keys
    return columns


def pandas_frame(problem: Problem, dtype: str = "float64") -> Any:
    import pandas as pd

    columns = _with_keys(
        problem, pd.Categorical.from_codes, lambda keys: pd.Series(keys, dtype=str)
    )
    numbers = {name: dtype for name in columns if name not in problem.codes}
    return pd.DataFrame(columns) if dtype == "float64" else pd.DataFrame(columns).astype(numbers)


def _pandas(problem: Problem, folder: Path, dtype: str = "float64") -> Given:
    frame = pandas_frame(problem, dtype)
    return _table(problem, frame, lambda: frame, _to_polars("from_pandas", frame), arrays_of_pandas)


def _to_polars(function: str, table: Any) -> Callable[[], Any]:
    return lambda: getattr(importlib.import_module("polars"), function)(table).lazy()


def _dask_frame(problem: Problem, folder: Path) -> Given:
    import dask.dataframe as dd

    frame = dd.from_pandas(pandas_frame(problem), npartitions=_partitions(problem)).persist()
    return _table(problem, frame, frame.compute, arrays_of=arrays_of_pandas)


def arrow_table(problem: Problem) -> Any:
    import pyarrow as pa

    columns = _with_keys(problem, pa.DictionaryArray.from_arrays, lambda keys: keys.cast("string"))
    return pa.table({name: pa.array(one, from_pandas=True) for name, one in columns.items()})


def _arrow(problem: Problem, folder: Path, chunks: int = 1) -> Given:
    import pyarrow as pa

    whole = arrow_table(problem)
    table = pa.Table.from_batches(whole.to_batches(math.ceil(len(whole) / chunks)))
    return _table(problem, table, lambda: table, _to_polars("from_arrow", table))


def polars_frame(problem: Problem) -> Any:
    import polars as pl

    def categorical(codes: Any, labels: list[str]) -> Any:
        return pl.Series(labels, dtype=pl.Enum(labels)).gather(codes)

    columns = _with_keys(problem, categorical, lambda keys: keys.cast(pl.String))
    return pl.DataFrame(columns, nan_to_null=True)


def _polars(problem: Problem, folder: Path, chunks: int = 1) -> Given:
    import polars as pl

    whole = polars_frame(problem)
    frame = pl.concat(whole.iter_slices(math.ceil(len(whole) / chunks)), rechunk=False)
    return _table(problem, frame, lambda: frame, frame.lazy)


def _lazy_polars(problem: Problem, folder: Path) -> Given:
    frame = polars_frame(problem).lazy()
    return _table(problem, frame, frame.collect, lambda: frame)


def _parquet(problem: Problem, folder: Path) -> Given:
    import polars as pl
    import pyarrow.parquet as pq

    path = folder / "data.parquet"
    pq.write_table(arrow_table(problem), path)
    return _table(problem, path, partial(pl.read_parquet, path), partial(pl.scan_parquet, path))


def _csv(problem: Problem, folder: Path, zipped: bool = False) -> Given:
    import polars as pl

    path = folder / "data.csv"
    polars_frame(problem).write_csv(path)
    if zipped:
        text, path = path.read_bytes(), folder / "data.csv.gz"
        path.write_bytes(gzip.compress(text, compresslevel=1))
    return _table(problem, path, partial(pl.read_csv, path), partial(pl.scan_csv, path))


def _excel(problem: Problem, folder: Path) -> Given:
    import pandas as pd

    path = folder / "data.xlsx"
    pandas_frame(problem).to_excel(path, index=False)
    read = partial(pd.read_excel, path, engine="calamine")
    return _table(problem, path, read, arrays_of=arrays_of_pandas)


_FILES = ("polars", "pyarrow", "charset_normalizer")
INTERFACES = {
    "array": Interface((), _array, is_table=False),
    "lists": Interface((), _lists, 3e5, is_table=False),
    "pandas": Interface(("pandas",), _pandas),
    "nullable pandas": Interface(("pandas",), partial(_pandas, dtype="Float64")),
    "Arrow-backed pandas": Interface(
        ("pandas", "pyarrow"), partial(_pandas, dtype="float64[pyarrow]")
    ),
    "Polars": Interface(("polars",), _polars),
    "chunked Polars": Interface(("polars",), partial(_polars, chunks=_CHUNKS)),
    "lazy Polars": Interface(("polars",), _lazy_polars),
    "Arrow": Interface(("pyarrow",), _arrow),
    "chunked Arrow": Interface(("pyarrow",), partial(_arrow, chunks=_CHUNKS)),
    "npy": Interface((), _npy, is_table=False),
    "Parquet": Interface(_FILES, _parquet),
    "CSV": Interface(_FILES, _csv, 3e6),
    "gzipped CSV": Interface(_FILES, partial(_csv, zipped=True), 1e6),
    "Excel": Interface(("pandas", "openpyxl", "python_calamine", "pyarrow"), _excel, 2e4),
    "Dask array": Interface(("dask",), _dask_array, is_table=False),
    "Dask dataframe": Interface(("dask", "pandas", "pyarrow"), _dask_frame),
    "command line": Interface(_FILES, _csv, 3e6),
}

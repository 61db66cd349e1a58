"""A problem's data in each shape that linloss takes, and how a user would get arrays from it."""

import gzip
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.cases import Problem

_CHUNKS = 37
_BYTES_PER_PARTITION = 32e6


class Given(NamedTuple):
    """The data as the user holds it. With a table, y and s are column names."""

    X: Any
    y: Any
    s: Any
    load: Callable[[], tuple[Any, Any, Any]]  # X, y and s as NumPy arrays.
    query: Callable[[], Any] | None = None  # A lazy Polars frame, where Polars reads this data.


class Interface(NamedTuple):
    needs: tuple[str, ...]
    build: Callable[[Problem, Path], Given]
    most_cells: float = math.inf  # Beyond this, one call takes seconds.


def _array(problem: Problem, folder: Path) -> Given:
    data = problem.X, problem.y, problem.s
    return Given(*data, load=lambda: data)


def _converted(problem: Problem, convert: Callable[[Any], Any], back: Callable[..., Any]) -> Given:
    data = [None if one is None else convert(one) for one in (problem.X, problem.y, problem.s)]
    return Given(*data, load=lambda: tuple(None if one is None else back(one) for one in data))


def _lists(problem: Problem, folder: Path) -> Given:
    return _converted(problem, np.ndarray.tolist, np.array)


def _npy(problem: Problem, folder: Path) -> Given:
    def save(values: Any) -> Path:
        path = folder / f"{id(values)}.npy"
        np.save(path, values)
        return path

    return _converted(problem, save, partial(np.load, mmap_mode="r"))


def _partitions(problem: Problem) -> int:
    return max(2, round(problem.X.nbytes / _BYTES_PER_PARTITION))


def _dask_array(problem: Problem, folder: Path) -> Given:
    import dask.array as da

    rows = math.ceil(problem.case.rows / _partitions(problem))

    def chunked(values: Any) -> Any:
        return da.from_array(values, chunks=(rows, *values.shape[1:]), name=False).persist()

    return _converted(problem, chunked, np.asarray)


def _table(problem: Problem, table: Any, read: Callable[[], Any], query: Any = None) -> Given:
    """`read` gives a frame whose columns NumPy can convert."""
    features, s = problem.features, None if problem.s is None else "s"

    def load() -> tuple[Any, Any, Any]:
        frame = read()
        X = np.array([np.asarray(frame[name]) for name in features]).T
        return X, np.asarray(frame["y"]), s and np.asarray(frame[s])

    return Given(table, "y", s, load, query)


def _pandas(problem: Problem, folder: Path, dtype: str | None = None) -> Given:
    import pandas as pd

    frame = pd.DataFrame(problem.columns(), dtype=dtype)
    s = None if problem.s is None else "s"

    def load() -> tuple[Any, Any, Any]:
        X, y = (frame[names].to_numpy(float) for names in (problem.features, "y"))
        return X, y, s and frame[s].to_numpy(float)

    return Given(frame, "y", s, load)


def _dask_frame(problem: Problem, folder: Path) -> Given:
    import dask.dataframe as dd

    frame = dd.from_pandas(_pandas(problem, folder).X, npartitions=_partitions(problem)).persist()
    return _table(problem, frame, frame.compute)


def arrow_table(problem: Problem) -> Any:
    import pyarrow as pa

    columns = problem.columns()
    return pa.table({name: pa.array(one, from_pandas=True) for name, one in columns.items()})


def _arrow(problem: Problem, folder: Path, chunks: int = 1) -> Given:
    import pyarrow as pa

    whole = arrow_table(problem)
    table = pa.Table.from_batches(whole.to_batches(math.ceil(len(whole) / chunks)))
    return _table(problem, table, lambda: table)


def polars_frame(problem: Problem) -> Any:
    import polars as pl

    return pl.DataFrame(problem.columns(), nan_to_null=True)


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
    pd.DataFrame(problem.columns()).to_excel(path, index=False)
    return _table(problem, path, partial(pd.read_excel, path, engine="calamine"))


_FILES = ("polars", "pyarrow", "charset_normalizer")
INTERFACES = {
    "array": Interface((), _array),
    "lists": Interface((), _lists, 1e6),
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
    "npy": Interface((), _npy),
    "Parquet": Interface(_FILES, _parquet, 2e7),
    "CSV": Interface(_FILES, _csv, 1e7),
    "gzipped CSV": Interface(_FILES, partial(_csv, zipped=True), 3e6),
    "Excel": Interface(("pandas", "openpyxl", "python_calamine", "pyarrow"), _excel, 5e4),
    "Dask array": Interface(("dask",), _dask_array),
    "Dask dataframe": Interface(("dask", "pandas", "pyarrow"), _dask_frame),
    "command line": Interface(_FILES, _csv, 5e6),
}

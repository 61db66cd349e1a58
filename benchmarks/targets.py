"""The speed targets: which cases, against whom, and by what ratio."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from benchmarks.cases import Case
from benchmarks.peers import arrays, frames, solvers
from benchmarks.peers.limit import limit
from benchmarks.peers.scikit_learn import scikit_learn
from benchmarks.peers.user import by_a_user
from benchmarks.race import Contender

_LARGE_BYTES = 256_000_000
_QUICK_CELLS = 50_000
_QUICK_KEYS = 30
_ORDERS = ("C", "Fortran")
_GROUP_COUNTS = (12, 1000, 100_000)


class Target(NamedTuple):
    """A ratio is the time of the fastest of the peers, over that of linloss."""

    work: str
    peers: list[Contender]
    floor: float | None
    goal: float | None
    cases: list[Case]
    on_mean: bool = False  # Judged by the geometric mean, and otherwise by the worst case.


def speed_targets() -> list[Target]:
    return [*_of_the_loop(), *_of_fits(), *_of_keys(), *_of_held_out_scores(), *_of_sources()]


def _large(verb: str, widths: Iterable[int], dtype: str = "float64") -> list[Case]:
    cells = _LARGE_BYTES // (8 if dtype == "float64" else 4)
    return [
        Case(verb, cells // (d + 1), d, dtype=dtype, layout=layout)
        for d, layout in product(widths, _ORDERS)
    ]


def _shaped(verb: str, *shapes: tuple[int, ...], **options: Any) -> list[Case]:
    return [Case(verb, *shape, **options) for shape in shapes]


def _of_the_loop() -> list[Target]:
    jax, numpy = arrays.jax_jit, arrays.numpy
    libraries = [numpy, jax, arrays.pytorch]
    narrow = _large("mean_loss", (1, 3, 8))
    large = narrow + _large("mean_loss", (13, 100, 1000)) + _large("mean_loss", [8], "float32")
    few_rows = (2, 1), (100, 3), (1000, 8)
    tiny = _shaped("mean_loss", *few_rows) + _shaped("predict", *few_rows)
    small = _shaped("score", *few_rows) + _shaped("compare", *few_rows, candidates=2)
    small += _shaped("fit", *few_rows)
    many = _shaped("mean_loss", (10**6, 2, 16), (10**6, 8, 16), (10**6, 3, 64), (10**6, 8, 256))
    many_wide = _shaped("mean_loss", (200_000, 64, 16), (200_000, 64, 256))
    summary = _shaped("summarize", (10**6, 8, 10_000))
    return [
        Target("mean_loss, 256 MB", [limit], 0.85, 0.97, large, on_mean=True),
        Target("mean_loss, 256 MB, d ≤ 8", libraries, 2, 4, narrow, on_mean=True),
        Target("mean_loss and predict, 2 to 1,000 rows", [numpy], 1, 2, tiny),
        Target("score, compare and fit, 2 to 1,000 rows", [scikit_learn], 3, None, small),
        Target("score, compare and fit, 2 to 1,000 rows", [numpy], None, 1, small),
        Target("16 to 256 candidates, d ≤ 8", [jax], 1.5, 3, many),
        Target("16 to 256 candidates, d = 64", [jax], 0.7, 1.2, many_wide),
        Target("summarize and 10,000 candidates", [solvers.gram_matrix], 1.5, 4, summary),
        Target("score", [scikit_learn], 8, 20, _large("score", (2, 8))),
        Target("loss_and_gradient", libraries, 2, 5, _large("loss_and_gradient", (3, 8))),
    ]


def _of_fits() -> list[Target]:
    quickest = [solvers.normal_equations, frames.polars_ds]
    narrow = _shaped("fit", (8_000_000, 2), (4_000_000, 8))
    narrow += [replace(case, b_near_zero=True) for case in narrow]
    wide = _shaped("fit", (200_000, 128), (50_000, 512), (20_000, 1500))
    robust = _shaped("fit", (10**6, 8), robust=True)
    return [
        Target("fit, d ≤ 8", quickest, 1.5, 3, narrow),
        Target("fit, d = 32", quickest, 1.3, 3, _shaped("fit", (10**6, 32))),
        Target("fit, d = 128 to 1,500", [solvers.normal_equations], 0.5, 1, wide),
        Target("fit, d = 128 to 1,500", [solvers.lstsq], 2, 6, wide),
        Target("fit, robust standard errors", [frames.polars_ds], 2, 5, robust),
    ]


def _of_keys() -> list[Target]:
    def grouped(verb: str, *kinds: str) -> list[Case]:
        return [
            Case(verb, 4_000_000, 8, interface="Polars", groups=groups, keys=keys)
            for keys, groups in product(kinds, _GROUP_COUNTS)
        ]

    def with_levels(verb: str, *counts: tuple[int, ...]) -> list[Case]:
        case = Case(verb, 2_000_000, 8, interface="pandas", keys="categorical")
        return [replace(case, levels=levels) for levels in counts]

    polars = [frames.polars_streaming]
    few = with_levels("fit", (25,), (12, 100, 1000))
    many = with_levels("fit", (12, 30_000), (300_000,))
    predictions = with_levels("predict", (25,), (12, 100, 1000), (12, 30_000))
    return [
        Target("score(by=), whole-number keys", polars, 1.5, 3, grouped("score", "whole-number")),
        Target("score(by=), text keys", polars, 0.9, 2, grouped("score", "text", "categorical")),
        Target("fit(by=)", [frames.polars_ds], 2, 5, grouped("fit", "whole-number")),
        Target("fit, categories of up to 1,000 levels", [solvers.glum], 2, 6, few),
        Target("fit, categories of 30,000 levels and more", [solvers.pyfixest], 3, 15, many),
        Target("predict, categories", [scikit_learn], 10, None, predictions),
        Target("predict, categories", [limit], None, 1, predictions),
    ]


def _of_held_out_scores() -> list[Target]:
    def cases(folds: int | str) -> list[Case]:
        return [Case("cross_validate", 10**6, 8, folds=folds, ridges=count) for count in (1, 30)]

    return [
        Target("cross_validate, 10 folds", [scikit_learn], 30, 150, cases(10)),
        Target("cross_validate, 10 folds", [solvers.cvmatrix], 2, 10, cases(10)),
        Target("cross_validate, leave one out", [scikit_learn], 2, 5, cases("loo")),
    ]


def _of_sources() -> list[Target]:
    def held_in(interfaces: Iterable[str], *shapes: tuple[int, int]) -> list[Case]:
        return [case for one in interfaces for case in _shaped("mean_loss", *shapes, interface=one)]

    tables = held_in(("pandas", "Polars", "Arrow"), (10**7, 2), (4_000_000, 8))
    files = held_in(("Parquet", "CSV"), (4_000_000, 2), (2_000_000, 8))
    commands = _shaped("predict", (4_000_000, 4), (2_000_000, 12), interface="command line")
    dask = held_in(["Dask array"], (16_000_000, 2), (4_000_000, 8))
    script = by_a_user._replace(name="Polars")
    return [
        Target("pandas, Polars and Arrow tables", [frames.polars_engines], 1.5, None, tables),
        Target("pandas, Polars and Arrow tables", [limit], None, 1, tables),
        Target("Parquet and CSV files", [frames.polars_streaming], 0.75, 1.2, files),
        Target("linloss predict, CSV to CSV", [script], 0.7, 1, commands),
        Target("Dask array", [arrays.dask_array], 3, 5, dask),
    ]


def shrunk(target: Target) -> Target:
    """The first case alone, on few rows: this shows that all runs, and says little of speed."""
    case = target.cases[0]
    rows = 1000 * max(2, _QUICK_CELLS // (case.d * case.candidates) // 1000)
    levels = tuple(min(count, _QUICK_KEYS) for count in case.levels)
    small = replace(
        case, rows=min(case.rows, rows), levels=levels, groups=min(case.groups, _QUICK_KEYS)
    )
    return target._replace(cases=[small])

"""The speed targets: which cases, against whom, and by what ratio."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from benchmarks import peers
from benchmarks.cases import PER_ROW_VERBS, Case
from benchmarks.race import Contender

_LARGE_BYTES = 256_000_000
_QUICK_CELLS = 50_000
_ORDERS = ("C", "Fortran")
_NARROW = (1, 2, 3, 7, 8)
_WIDE = (13, 32, 100, 1000)


class Rivals(NamedTuple):
    """A ratio is the time of the fastest of these, over that of linloss."""

    name: str
    contenders: tuple[Contender, ...]


class Target(NamedTuple):
    work: str
    against: Rivals
    floor: float | None
    goal: float | None
    cases: list[Case]
    on_mean: bool = False  # Judged by the geometric mean, and otherwise by the worst case.


def alone(contender: Contender) -> Rivals:
    return Rivals(contender.name, (contender,))


def _large(widths: Iterable[int], verb: str = "mean_loss", dtype: str = "float64") -> list[Case]:
    cells = _LARGE_BYTES // (8 if dtype == "float64" else 4)
    return [
        Case(verb, cells // (d + (verb != "predict")), d, dtype=dtype, layout=layout)
        for d, layout in product(widths, _ORDERS)
    ]


def _with_weights(cases: list[Case]) -> list[Case]:
    return cases + [replace(case, weighted=True) for case in cases if case.d in (3, 13)]


def _grid(
    verb: str, rows: Iterable[int], widths: Iterable[int], layouts: Iterable[str] = ("C",)
) -> list[Case]:
    return [Case(verb, n, d, layout=layout) for n, d, layout in product(rows, widths, layouts)]


def _held_in(interfaces: Iterable[str], *shapes: tuple[int, int]) -> list[Case]:
    return [Case("mean_loss", *shape, interface=one) for one, shape in product(interfaces, shapes)]


def speed_targets() -> list[Target]:
    limit, numba, jax = alone(peers.limit), alone(peers.numba_loop), alone(peers.jax_jit)
    one_liner = Rivals("NumPy one-liner", (peers.numpy_plain,))
    numpy = Rivals("NumPy", (peers.numpy_plain, peers.numpy_in_place))
    others = peers.scikit_learn, peers.jax_jit, peers.pytorch
    libraries = Rivals("fastest library", numpy.contenders + others)
    solvers = Rivals("LinearRegression or lstsq", (peers.scikit_learn, peers.lstsq))
    polars = Rivals("fastest Polars engine", (peers.polars_engines,))

    large, large_32 = _large(_NARROW + _WIDE), _large(_NARROW + _WIDE, dtype="float32")
    views = ("every other row", "every other column", "all but one column")
    strided = [
        Case("mean_loss", n, d, layout=view)
        for (n, d), view in product([(8_000_000, 3), (2_000_000, 13)], views)
    ]
    tiny = _grid("mean_loss", (2, 100, 1000), (1, 3, 8))
    medium = _grid("mean_loss", (10**4, 10**5, 10**6), (2, 7))
    medium += _grid("mean_loss", (10**4, 10**5), (8,), _ORDERS)

    def wide(verb: str) -> list[Case]:
        shapes = [(100, 100), (10**4, 13), (10**4, 100), (1000, 1000), (300_000, 32)]
        return [Case(verb, *shape, layout=layout) for shape, layout in product(shapes, _ORDERS)]

    rows_narrow, rows_wide, rows_large = [], [], []
    for verb, layout in zip(PER_ROW_VERBS, _ORDERS, strict=True):
        rows_narrow += _grid(verb, (100, 10**5, 4_000_000), (3, 8), [layout])
        rows_narrow += _grid(verb, (10**4,), (2, 7), _ORDERS)
        rows_wide += [case for case in wide(verb) if case.rows == 10**4]
        rows_large += _large((13, 100), verb)
    many = [Case("mean_loss", 10**6, d, k) for d, k in [(2, 16), (8, 16), (3, 64), (8, 256)]]
    tables = _held_in(("pandas", "Polars", "Arrow"), (10**7, 2), (4_000_000, 8))
    files = _held_in(("Parquet", "CSV"), (4_000_000, 2), (10**6, 8))
    script = Rivals("a Polars script", (peers.what_a_user_writes,))
    commands = [
        Case("predict", *shape, interface="command line")
        for shape in [(4_000_000, 4), (2_000_000, 12)]
    ]
    dask = _held_in(["Dask array"], (16_000_000, 2), (4_000_000, 8))

    def summary(candidates: int) -> list[Case]:
        return [Case("summarize", 10**6, 8, candidates)]

    return [
        Target("mean_loss, large, float64", limit, 0.85, 0.95, _with_weights(large)),
        Target("mean_loss, large, float32", limit, 0.75, 0.9, _with_weights(large_32)),
        Target("mean_loss, large, strided views", limit, None, None, strided),
        Target("mean_loss, large, d ≤ 8", libraries, 2, 3, _large(_NARROW), on_mean=True),
        Target("mean_loss, large, all d", numba, 1.1, 1.5, large, on_mean=True),
        Target("mean_loss, 2 to 1,000 rows, d ≤ 8", one_liner, 2, 4, tiny),
        Target("mean_loss, 2 to 1,000 rows, d ≤ 8", alone(peers.reference), None, None, tiny),
        Target("mean_loss, 10⁴ to 10⁶ rows, d ≤ 8", one_liner, 1.2, 2.5, medium),
        Target("mean_loss, under 10⁶ rows, d > 8", one_liner, 0.6, 1, wide("mean_loss")),
        Target("predict and losses, d ≤ 8", numpy, 1, 2, rows_narrow),
        Target("predict and losses, under 10⁶ rows, d > 8", one_liner, 0.6, 1, rows_wide),
        Target("predict and losses, large, d > 8", limit, 0.85, 0.95, rows_large),
        Target("16 to 256 candidates, d ≤ 8", jax, 0.9, 1.5, many),
        Target("256 candidates, d = 64", jax, 0.5, 1, [Case("mean_loss", 200_000, 64, 256)]),
        Target("score", alone(peers.scikit_learn), 8, 15, _large((2, 8), "score")),
        Target("loss_and_gradient, d ≤ 8", libraries, 2, 3, _large((3, 8), "loss_and_gradient")),
        Target("summarize, then 256 candidates", jax, 4, 10, summary(256)),
        Target("summarize, then 10,000 candidates", jax, 100, 300, summary(10_000)),
        Target("fit, d ≤ 8", solvers, 12, 30, _grid("fit", [4_000_000], (2, 8))),
        Target("fit, d = 32", solvers, 5, 12, _grid("fit", [500_000], [32])),
        Target("fit, d = 128", solvers, 2.5, 6, _grid("fit", [100_000], [128])),
        Target("pandas, Polars and Arrow tables", polars, 1.5, None, tables),
        Target("pandas, Polars and Arrow tables", limit, None, 1, tables),
        Target("Parquet and CSV files", alone(peers.polars_streaming), 0.75, 1.2, files),
        Target("linloss predict, CSV to CSV", script, 0.7, 1, commands),
        Target("Dask array", alone(peers.dask_array), 1.5, 3, dask),
    ]


def shrunk(target: Target) -> Target:
    """The first case alone, on few rows: this shows that all runs, and says little of speed."""
    case = target.cases[0]
    rows = 1000 * max(1, _QUICK_CELLS // (case.d * case.candidates) // 1000)
    return target._replace(cases=[replace(case, rows=min(case.rows, rows))])

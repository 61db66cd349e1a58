"""What linloss costs besides the time of its calls: memory, and the time to import it."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.cases import Case, Problem, generate
from benchmarks.command_line import python
from benchmarks.exact import expected_answer
from benchmarks.interfaces import INTERFACES, arrow_table, polars_frame
from benchmarks.race import absent

_MB = 1e6
_IMPORT_RUNS = 7
_TIME_IMPORT = (
    "import numpy, time; start = time.perf_counter(); import linloss; "
    "print(time.perf_counter() - start)"
)


class Cost(NamedTuple):
    what: str
    unit: str
    ceiling: float | None
    measure: Callable[[], float]
    needs: tuple[str, ...] = ()

    def lacks(self) -> list[str]:
        return absent(self.needs) + ["Linux"] * (self.unit == "MB" and sys.platform != "linux")


def costs(quick: bool) -> list[Cost]:
    rows = 50_000 if quick else 5_000_000
    cases = [
        Case("mean_loss", rows, 8),
        Case("mean_loss", rows, 8, interface="pandas"),
        Case("mean_loss", rows, 8, 16, dtype="int32", layout="every other row"),
        Case("losses", rows, 8, dtype="float32", layout="Fortran"),
        Case("score", rows, 8, interface="Polars", weighted=True, gaps=True),
        Case("loss_and_gradient", rows, 8, interface="chunked Arrow"),
        Case("compare", rows, 3, 4, interface="nullable pandas", gaps=True),
        Case("fit", rows, 8, weighted=True),
        Case("fit", rows, 3, interface="pandas", levels=(12, 100), keys="categorical"),
    ][: 1 if quick else None]
    for n in [rows] if quick else [rows // 10, rows]:
        cases.append(Case("score", n, 3, interface="Polars", groups=12, keys="text"))
        cases.append(Case("fit", n, 3, groups=12))
    many_groups = Case("score", rows, 3, groups=rows // 5)
    found = [Cost("Time that import linloss adds to NumPy's", "ms", 30, _import_time)]
    for case in [*cases, many_groups]:
        what, needs = f"Memory beyond the data: {case}", INTERFACES[case.interface].needs
        ceiling = None if case is many_groups else 8  # Groups may take what they need.
        found.append(Cost(what, "MB", ceiling, partial(_probe, asdict(case)), needs))
    for interface in ("CSV", "Parquet"):
        case = Case("mean_loss", rows, 2, interface=interface)
        for copies in [1] if quick else [1, 10]:
            what = f"Peak RSS: {replace(case, rows=copies * rows)}"
            measure = partial(_peak_on_file, case, copies)
            found.append(Cost(what, "MB", 400, measure, INTERFACES[interface].needs))
    return found


def _import_time() -> float:
    # An installed package has its bytecode, which a checkout may lack: keep some aside.
    with tempfile.TemporaryDirectory() as cache:
        code = f"import sys; sys.dont_write_bytecode = False; {_TIME_IMPORT}"
        run = partial(python, "-X", f"pycache_prefix={cache}", "-c", code)
        run()
        return 1000 * median(float(run()) for _ in range(_IMPORT_RUNS))


def _probe(job: dict[str, Any]) -> float:
    return int(python("-m", "benchmarks.probe", json.dumps(job))) / _MB


def _peak_on_file(case: Case, copies: int) -> float:
    problem = generate(case)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"data.{case.interface.lower()}")
        _write_copies(problem, copies, path)
        w = problem.named_weights(problem.w)
        expected = float(expected_answer(problem)[0].item())
        return _probe({"path": str(path), "w": w, "b": problem.b, "expected": expected})


def _write_copies(problem: Problem, copies: int, path: Path) -> None:
    import pyarrow.parquet as pq

    if problem.case.interface == "CSV":
        frame = polars_frame(problem)
        with path.open("wb") as file:
            for copy in range(copies):
                frame.write_csv(file, include_header=copy == 0)
        return
    table = arrow_table(problem)
    with pq.ParquetWriter(path, table.schema) as writer:
        for _ in range(copies):
            writer.write_table(table)

"""What the pages say about the machine and the method."""

import contextlib
import os
import platform
import re
from datetime import date
from importlib import metadata
from pathlib import Path

import linloss
from benchmarks import sweep
from benchmarks.answers import OUR_FEWEST_DIGITS
from benchmarks.peers.limit import STREAM_COUNTS
from benchmarks.timing import BRIEF, FULL

_PACKAGES = (
    "numpy scipy scikit-learn jax torch numba pandas polars polars_ds pyarrow dask glum pyfixest "
    "cvmatrix"
)
_SHARED = f"""\
- linloss runs through its public API, with validation on. Groups are timed through \
`columns()`.
- Contenders take turns for up to {{rounds}} rounds, after a warm-up, and a time is the median. \
Before each turn, the process waits until its OpenMP and BLAS threads have stopped spinning. A \
peer with several forms counts at its fastest.
- Digits are those of the worst 𝓛, ŷ, parameter or standard error, against a calculation in \
long double, up to 16. A value smaller than the median of its kind is judged on that median's \
scale. The data is well conditioned, which suits Gram matrices; [Accuracy](accuracy.md) has \
hard data. A less accurate peer still counts, and linloss fails the run with under \
{OUR_FEWEST_DIGITS} digits."""
TARGETS = f"""\
{_SHARED.format(rounds=FULL.rounds)}
- "The limit" is the time that as many threads need just to read the input, and as many bytes \
as the output, with the best of {STREAM_COUNTS[0]} to {STREAM_COUNTS[-1]} streams per thread.
- NumPy works in place. JAX is compiled, in float64, with the data on its device. scikit-learn \
has its optional checks off, and cross-validates with a Cholesky `Ridge` or `RidgeCV`. \
polars_ds solves by Cholesky, and glum takes one Newton step.
- Peers are spared some work. They get their own frames and the rows of each fold ready made. \
Polars does not sort its groups. Their fits give no standard errors unless those are the work, \
except pyfixest's, which gives no weights of levels.
- With categories, the digits are those of the features' weights. linloss is timed on folds \
that it deals itself, and its digits are counted on the peers' folds, through `by`.
- Files are in the page cache. Memory is the high-water mark of resident memory in a fresh \
process, less the output."""
SWEEP = f"""\
{_SHARED.format(rounds=BRIEF.rounds)}
- The peer is the fastest of what a user would write, conversion included: NumPy in place, with \
Gram matrices and `bincount`; a Polars query; polars_ds; or `dask.array`. For the command line \
it is a script.
- Every verb runs on every source that it takes, at {sweep.SMALL} rows and at up to \
{sweep.LARGE:,} rows or {sweep.MOST_CELLS:,} cells; lists and text files are smaller. Arrays of \
other dtypes and layouts take the verbs in turn. Widths, candidates, keys, weights and gaps (1% \
of rows) vary by a fixed seed. `cross_validate` holds out groups."""


def conditions(command: str) -> str:
    settings = linloss.info()
    versions = [f"Python {platform.python_version()}", f"linloss {linloss.__version__}"]
    for package in _PACKAGES.split():
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions.append(f"{package} {metadata.version(package)}")
    core_type = os.environ.get("OPENBLAS_CORETYPE")
    held_back = f"OpenBLAS was held to its {core_type} kernels. " if core_type else ""
    return (
        f"Measured by `{command}` on {date.today()}, on {_processor()} with {os.cpu_count()} CPUs, "
        f"under {platform.system()}. linloss used its `{settings.kernel}` build and up to "
        f"{settings.threads} threads. {held_back}Versions: {', '.join(versions)}."
    )


def _processor() -> str:
    with contextlib.suppress(OSError, IndexError):
        name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
        return f"{name} ({platform.machine()})"
    return platform.processor() or platform.machine()

"""The results as Markdown, which a terminal shows as well."""

import contextlib
import os
import platform
import re
from collections.abc import Iterable, Sequence
from datetime import date
from importlib import metadata
from pathlib import Path
from statistics import median

import linloss
from benchmarks.peers import STREAM_COUNTS, limit
from benchmarks.race import Outcome
from benchmarks.results import Pair, Results, Standing
from benchmarks.timing import Effort

_WORST_SHOWN = 30
_PACKAGES = [
    "numpy",
    "scikit-learn",
    "jax",
    "torch",
    "numba",
    "pandas",
    "polars",
    "pyarrow",
    "dask",
]
_RATIO = "A ratio is the rival's time over that of linloss: above 1, linloss is faster."
_TIMING = """\
- linloss runs through its public API, with validation on.
- Each contender's first call is a warm-up, and its answer is checked against a separate \
calculation, to 1e-8. A rival with several forms counts at its fastest. For the targets, a heat \
picks that form, which is then timed anew.
- Contenders take turns for up to {rounds} rounds, and a time is the median of the turns. Before \
each turn, the process waits until its OpenMP and BLAS threads have stopped spinning."""
_TARGETS_METHOD = f"""\
- "Large" is 256 MB of input or more.
- "The limit" is the time that as many threads need just to read the same arrays, with the best of \
{", ".join(map(str, STREAM_COUNTS))} streams per thread. For a strided view it reads all that the \
view spans; for `predict` and `losses` it also reads as many bytes as they write.
- The libraries are NumPy (the one-liner, and in place), scikit-learn, JAX (jit, float64, data on \
its device) and PyTorch. Numba is a `parallel=True, fastmath=True` loop, by rows or by columns.
- Against pandas and Arrow tables, Polars has its own frame already. Files are in the page cache.
- Memory is the kernel's high-water mark of resident memory, in a fresh process."""
_SWEEP_METHOD = """\
- The rival is what a user would write: get NumPy arrays from the data, drop the rows with gaps, \
and compute in float64; or a Polars query or a `dask.array` expression where that is faster. \
`summarize` stands beside `numpy.linalg.qr`, and `fit` beside `lstsq`.
- At 10 and 10,000 rows, every verb runs on every interface. At ten million, each interface takes \
two verbs in turn. Widths, candidates, weights and gaps (1% of rows) vary by a fixed seed.
- Wide data, lists, files and the command line are capped in size; each case names its rows."""


def targets_report(results: Results, figure: str | None = None) -> str:
    judged = [standing for standing in results.standings if standing.pairs]
    header = ["Work", "Against", "Mean", "Worst", "Floor", "Goal", "Result", "Worst case"]
    against_libraries = (one for one in judged if limit not in one.target.against.contenders)
    lost = [pair for one in against_libraries for pair in one.pairs if pair.ratio < 1]
    costs = [
        [
            cost.what,
            f"{value:.1f} {cost.unit}",
            f"{cost.ceiling} {cost.unit}",
            _met(value < cost.ceiling),
        ]
        for cost, value in results.costs
    ]
    return _paragraphs(
        "## Targets",
        f"{_RATIO} The mean is geometric. The figure in bold is the one held to the floor, which "
        "is the least that we accept, and to the goal.",
        figure and f"![Each case's ratio, with its floor and goal]({figure})",
        _table(header, map(_headline, judged)),
        _section("Memory and import", _table(["Cost", "Measured", "Ceiling", "Result"], costs)),
        _section("Cases that linloss loses", _pairs_table(lost)),
        _omissions(results),
        _section(
            "Every case", _table(["Case", "linloss", "Others"], map(_times, results.outcomes))
        ),
    )


def sweep_report(results: Results) -> str:
    judged = sorted((one for one in results.standings if one.pairs), key=lambda one: one.judged)
    pairs = sorted((pair for one in judged for pair in one.pairs), key=lambda pair: pair.ratio)
    summaries = (
        [
            one.target.work,
            _ratio(median(pair.ratio for pair in one.pairs)),
            _ratio(one.worst.ratio),
            str(one.worst.case),
        ]
        for one in judged
    )
    lost = sum(pair.ratio < 1 for pair in pairs)
    return _paragraphs(
        f"{_RATIO} It loses {lost} of {len(pairs)} cases.",
        _section("The worst cases", _pairs_table(pairs[: max(lost, _WORST_SHOWN)])),
        _section(
            "By interface and size", _table(["Data", "Median", "Worst", "Worst case"], summaries)
        ),
        _omissions(results),
    )


def page(body: str, command: str, effort: Effort, sweep: bool) -> str:
    """Put a report between its title and the conditions of the run."""
    settings = linloss.info()
    versions = [f"Python {platform.python_version()}", f"linloss {linloss.__version__}"]
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions.append(f"{package} {metadata.version(package)}")
    return _paragraphs(
        "# linloss beside what a user would write" if sweep else "# Benchmarks",
        f"Written by `{command}` on {date.today()}, on {_processor()} with {os.cpu_count()} CPUs, "
        f"under {platform.system()}. linloss used its `{settings.kernel}` build and up to "
        f"{settings.threads} threads. Versions: {', '.join(versions)}.",
        body,
        "## Method",
        f"{_TIMING.format(rounds=effort.rounds)}\n{_SWEEP_METHOD if sweep else _TARGETS_METHOD}\n",
    )


def _processor() -> str:
    with contextlib.suppress(OSError, IndexError):
        name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
        return f"{name} ({platform.machine()})"
    return platform.processor() or platform.machine()


def _headline(standing: Standing) -> list[str]:
    target, worst = standing.target, standing.worst
    mean, least = _ratio(standing.mean), _ratio(worst.ratio)
    figures = [f"**{mean}**", least] if target.on_mean else [mean, f"**{least}**"]
    marks = [f"{mark:g}×" if mark else "" for mark in (target.floor, target.goal)]
    return [target.work, target.against.name, *figures, *marks, standing.verdict, str(worst.case)]


def _times(outcome: Outcome) -> list[str]:
    names = dict.fromkeys(name for name, _ in outcome.seconds)
    best = {name: found for name in names if (found := outcome.best([name]))}
    ours = best.pop("linloss", None)
    others = "; ".join(f"{label} {_duration(seconds)}" for seconds, label in sorted(best.values()))
    return [str(outcome.case), _duration(ours[0]) if ours else "", others]


def _pairs_table(pairs: Iterable[Pair]) -> str:
    rows = (
        [
            _ratio(pair.ratio),
            str(pair.case),
            _duration(pair.ours),
            _duration(pair.theirs),
            pair.rival,
        ]
        for pair in sorted(pairs, key=lambda pair: pair.ratio)
    )
    return _table(["Ratio", "Case", "linloss", "Rival's time", "Rival"], rows)


def _omissions(results: Results) -> str:
    return _paragraphs(
        _section("Failures", "\n".join(f"- {failure}" for failure in results.failures)),
        _section("Skipped", "\n".join(f"- {name}" for name in sorted(results.absent))),
    )


def _met(met: bool) -> str:
    return "met" if met else "not met"


def _ratio(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 10 else 1 if ratio < 100 else 0}f}×"


def _duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 999e-6 else (1e3, "ms") if seconds < 0.999 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    if not (body := list(rows)):
        return ""
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    lines = [header, ["-" * width for width in widths], *body]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _section(title: str, content: str) -> str:
    return content and f"## {title}\n\n{content}"


def _paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))

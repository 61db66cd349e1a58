"""Time linloss beside its peers, and check every answer. The status is 1 if any fails."""

import argparse
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import linloss
from benchmarks import report, timing
from benchmarks.command_line import ROOT
from benchmarks.footprint import costs
from benchmarks.race import absent
from benchmarks.results import Results, measure
from benchmarks.sweep import sweep_targets
from benchmarks.targets import Target, shrunk, speed_targets

_COMMAND = "python -m benchmarks"
_FIGURE = "figures/speed.png"


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.sweep:
        targets, footprint = sweep_targets(options.quick), []
    else:
        targets = [shrunk(one) if options.quick else one for one in speed_targets()]
        footprint = [cost for cost in costs(options.quick) if options.only.search(cost.what)]
    targets = _matching(targets, options.only)
    if not targets and not footprint:
        parser.error(f"nothing matches {options.only.pattern!r}: see --list")
    if options.list:
        lines = [f"{target.work}: {case}" for target in targets for case in target.cases]
        print(*lines, *(cost.what for cost in footprint), sep="\n")
        return 0

    effort = timing.QUICK if options.quick else timing.BRIEF if options.sweep else timing.FULL
    with linloss.config_context(kernel=options.kernel):
        results = measure(targets, footprint, effort)
        body = report.sweep_report(results) if options.sweep else report.targets_report(results)
        print(body)
        if options.write:
            options.write.mkdir(parents=True, exist_ok=True)
            if not options.sweep:
                body = report.targets_report(results, _draw(results, options.write))
            page = report.page(body, f"{_COMMAND} {shlex.join(argv)}", effort, options.sweep)
            path = options.write / ("sweep.md" if options.sweep else "benchmarks.md")
            path.write_text(page, encoding="utf-8")
    return 1 if results.failures else 0


def _matching(targets: list[Target], pattern: re.Pattern[str]) -> list[Target]:
    narrowed = (
        one._replace(cases=[case for case in one.cases if pattern.search(f"{one.work}: {case}")])
        for one in targets
    )
    return [target for target in narrowed if target.cases]


def _draw(results: Results, folder: Path) -> str | None:
    if absent(["matplotlib"]):
        print("Skipped the chart (needs matplotlib)")
        return None
    from benchmarks.chart import save_chart

    save_chart(results.standings, folder / _FIGURE)
    return _FIGURE


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=_COMMAND, description=__doc__)
    add = parser.add_argument
    add("--sweep", action="store_true", help="time every verb through every interface")
    add("--quick", action="store_true", help="a few small cases, to see that everything runs")
    add("--list", action="store_true", help="name the cases, and run nothing")
    add(
        "--only",
        metavar="PATTERN",
        type=re.compile,
        default="",
        help="keep the lines of --list that match this regular expression",
    )
    add("--kernel", choices=linloss.info().kernels, help="the build of the loops")
    add(
        "--write",
        metavar="FOLDER",
        type=Path,
        nargs="?",
        const=ROOT / "docs",
        help="write the tables and the chart (default: to docs)",
    )
    return parser


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

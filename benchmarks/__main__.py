"""Time linloss beside its peers, and check every answer. The status is 1 if any fails."""

import argparse
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import linloss
from benchmarks import method, report, timing
from benchmarks.command_line import ROOT
from benchmarks.footprint import costs
from benchmarks.results import Results, measure, standing_of
from benchmarks.sweep import sweep_targets
from benchmarks.targets import Target, shrunk, speed_targets

_COMMAND = "python -m benchmarks"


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

    name = "sweep" if options.sweep else "benchmarks"
    raw = options.results or ROOT / "build" / f"{name}.json"
    if options.saved:
        if not raw.exists():
            parser.error(f"{raw} does not exist: a run with --write makes it")
        results = Results.load(raw)
    else:
        effort = timing.QUICK if options.quick else timing.BRIEF if options.sweep else timing.FULL
        with linloss.config_context(kernel=options.kernel):
            conditions = method.conditions(f"{_COMMAND} {shlex.join(argv)}")
            results = measure(targets, footprint, effort, conditions)
        if options.write or options.results:
            results.save(raw)

    standings = [standing_of(target, results) for target in targets]
    if options.sweep:
        summary = report.sweep_summary(standings, results)
    else:
        summary = report.targets_summary(standings, footprint, results)
    print(report.every_case(standings), summary, sep="\n\n")
    if options.write:
        options.write.mkdir(parents=True, exist_ok=True)
        page = report.page(summary, results, options.sweep)
        (options.write / f"{name}.md").write_text(page, encoding="utf-8")
    return 1 if results.failures else 0


def _matching(targets: list[Target], pattern: re.Pattern[str]) -> list[Target]:
    narrowed = (
        one._replace(cases=[case for case in one.cases if pattern.search(f"{one.work}: {case}")])
        for one in targets
    )
    return [target for target in narrowed if target.cases]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=_COMMAND, description=__doc__)
    add = parser.add_argument
    add("--sweep", action="store_true", help="time every verb through every source")
    add("--quick", action="store_true", help="small cases only, to see that everything runs")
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
        help="write the page (default: to docs), and save the raw results",
    )
    add("--saved", action="store_true", help="take the saved results, and run nothing")
    add("--results", metavar="FILE", type=Path, help="where they are saved (default: in build)")
    return parser


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

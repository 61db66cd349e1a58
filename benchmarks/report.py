"""The results as tables: a short page for the docs, and every case for the terminal."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import median

from benchmarks import method
from benchmarks.footprint import Cost
from benchmarks.markdown import duration, paragraphs, ratio, section, table
from benchmarks.race import Entry
from benchmarks.results import Pair, Results, Standing
from benchmarks.sweep import SMALL

_WORST_OF_TARGETS, _WORST_OF_SWEEP = 5, 10
_RATIO = "A ratio is the peer's time over that of linloss: above 1, linloss is faster."


def targets_summary(standings: list[Standing], costs: list[Cost], results: Results) -> str:
    header = ["Work", "Mean", "Worst", "Floor", "Goal", "Result", "Peer", "Our digits", "Peer's"]
    measured = [_cost(one, results.costs[one.what]) for one in costs if one.what in results.costs]
    # The limit computes nothing, so it has no digits, and no place among the worst cases.
    pairs = [pair for pair in _pairs(standings) if pair.theirs.digits is not None]
    return paragraphs(
        f"{_RATIO} The mean is geometric. The figure in bold is held to the floor, which is the "
        "least that we accept, and to the goal. Digits are the fewest correct in any case.",
        section("Targets", table(header, map(_headline, standings))),
        section("The worst cases", _pairs_table(pairs[:_WORST_OF_TARGETS])),
        section("Memory and import", table(["Cost", "Measured", "Ceiling", "Result"], measured)),
        _omissions(results),
    )


def sweep_summary(standings: list[Standing], results: Results) -> str:
    pairs = _pairs(standings)
    source_of = {case: one.target.work for one in standings for case in one.target.cases}
    return paragraphs(
        f"{_RATIO} It loses {sum(pair.ratio < 1 for pair in pairs)} of {len(pairs)} cases. "
        "The summaries give the median ratio and the worst.",
        section("By verb", _medians("Verb", pairs, _work_of)),
        section("By source", _medians("Source", pairs, lambda pair: source_of[pair.case])),
        section("The worst cases", _pairs_table(pairs[:_WORST_OF_SWEEP])),
        _omissions(results),
    )


def every_case(standings: list[Standing]) -> str:
    return section("Every case", _pairs_table(_pairs(standings)))


def page(summary: str, results: Results, sweep: bool) -> str:
    command = "python -m benchmarks" + " --sweep" * sweep
    return paragraphs(
        "# linloss beside what a user would write" if sweep else "# Benchmarks",
        results.conditions,
        f"`{command}` measures and prints every case. With `--saved` it prints those of your last "
        "`--write` again.",
        summary,
        section("Method", f"{method.SWEEP if sweep else method.TARGETS}\n"),
    )


def _pairs(standings: list[Standing]) -> list[Pair]:
    return sorted((pair for one in standings for pair in one.pairs), key=lambda pair: pair.ratio)


def _headline(standing: Standing) -> list[str]:
    target, pairs, figures = standing.target, standing.pairs, ["", ""]
    if pairs:
        mean, least = ratio(standing.mean), ratio(standing.worst.ratio)
        figures = [f"**{mean}**", least] if target.on_mean else [mean, f"**{least}**"]
    marks = [f"{mark:g}×" if mark else "" for mark in (target.floor, target.goal)]
    peers = ", ".join(peer.name for peer in target.peers)
    digits = _digits(pair.ours for pair in pairs), _digits(pair.theirs for pair in pairs)
    return [target.work, *figures, *marks, standing.verdict, peers, *digits]


def _digits(entries: Iterable[Entry]) -> str:
    counts = [entry.digits for entry in entries if entry.digits is not None]
    return f"{min(counts):.1f}" if counts else ""


def _cost(cost: Cost, value: float) -> list[str]:
    judged = ["", ""]
    if cost.ceiling:
        judged = [f"{cost.ceiling} {cost.unit}", "met" if value < cost.ceiling else "MISSED"]
    return [cost.what, f"{value:.1f} {cost.unit}", *judged]


def _work_of(pair: Pair) -> str:
    case = pair.case
    return case.verb + (", by=" if case.groups else ", categories" if case.levels else "")


def _medians(title: str, pairs: list[Pair], name_of: Callable[[Pair], str]) -> str:
    ratios: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for pair in pairs:
        ratios[name_of(pair)][pair.case.rows > SMALL].append(pair.ratio)

    def cells(values: list[float]) -> list[str]:
        return [ratio(median(values)), ratio(min(values))] if values else ["", ""]

    rows = ([name, *cells(small), *cells(large)] for name, (small, large) in ratios.items())
    header = [title, f"{SMALL} rows", "Worst", "Large", "Worst"]
    return table(header, sorted(rows, key=lambda row: row[0].lower()))


def _pairs_table(pairs: Iterable[Pair]) -> str:
    def cells(entry: Entry) -> list[str]:
        return [duration(entry.seconds), _digits([entry])]

    rows = (
        [
            ratio(pair.ratio),
            str(pair.case),
            *cells(pair.ours),
            pair.theirs.label,
            *cells(pair.theirs),
        ]
        for pair in pairs
    )
    return table(["Ratio", "Case", "linloss", "Digits", "Peer", "Its time", "Digits"], rows)


def _omissions(results: Results) -> str:
    return paragraphs(
        section("Failures", "\n".join(f"- {failure}" for failure in results.failures)),
        section("Skipped", "\n".join(f"- {name}" for name in sorted(set(results.absent)))),
    )

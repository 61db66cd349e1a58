"""Run the cases of some targets, keep the raw results, and turn them into ratios."""

import json
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.cases import Case
from benchmarks.footprint import Cost
from benchmarks.ours import ours
from benchmarks.race import Contender, Entry, Outcome, race
from benchmarks.targets import Target
from benchmarks.timing import Effort


@dataclass
class Results:
    """All that a run measured, under the name of each case and cost."""

    conditions: str
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    costs: dict[str, float] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Results":
        results = cls(**json.loads(path.read_text(encoding="utf-8")))
        for case, (entries, *reasons) in results.outcomes.items():
            results.outcomes[case] = Outcome([Entry(*entry) for entry in entries], *reasons)
        return results


class Pair(NamedTuple):
    """linloss beside its fastest peer."""

    case: Case
    ours: Entry
    theirs: Entry

    @property
    def ratio(self) -> float:
        return self.theirs.seconds / self.ours.seconds


class Standing(NamedTuple):
    target: Target
    pairs: list[Pair]
    complete: bool  # Whether every contender ran every case.

    @property
    def mean(self) -> float:
        return geometric_mean(pair.ratio for pair in self.pairs)

    @property
    def worst(self) -> Pair:
        return min(self.pairs, key=lambda pair: pair.ratio)

    @property
    def verdict(self) -> str:
        if not self.complete:
            return "incomplete"
        floor, goal = self.target.floor, self.target.goal
        judged = self.mean if self.target.on_mean else self.worst.ratio
        if floor and judged < floor:
            return "MISSED"
        if goal and judged >= goal:
            return "goal met"
        return "met" if floor else "short of goal"


def measure(targets: list[Target], costs: list[Cost], effort: Effort, conditions: str) -> Results:
    """Run each case once, however many targets share it."""
    entrants: dict[Case, dict[str, Contender]] = {}
    for target in targets:
        for case in target.cases:
            entrants.setdefault(case, {}).update((one.name, one) for one in (ours, *target.peers))
    results, start = Results(conditions), time.perf_counter()

    def announce(what: object) -> None:
        print(f"[{time.perf_counter() - start:.0f} s] {what}", file=sys.stderr)

    for number, (case, contenders) in enumerate(entrants.items(), 1):
        announce(f"{number}/{len(entrants)} {case}")
        results.outcomes[str(case)] = outcome = race(case, contenders.values(), effort)
        results.absent += [f"{name} (needs {needs})" for name, needs in outcome.absent.items()]
        results.failures += [f"{case}: {name}: {why}" for name, why in outcome.failures.items()]
    for cost in costs:
        announce(cost.what)
        if lacking := cost.lacks():
            results.absent.append(f"{cost.what} (needs {', '.join(lacking)})")
            continue
        try:
            results.costs[cost.what] = cost.measure()
        except RuntimeError as error:
            results.failures.append(f"{cost.what}: {error}")
    announce("done")
    return results


def standing_of(target: Target, results: Results) -> Standing:
    names = {peer.name for peer in target.peers}
    pairs, complete = [], True
    for case in target.cases:
        outcome = results.outcomes.get(str(case), Outcome([], {}, {}))
        our_best, their_best = outcome.best([ours.name]), outcome.best(names)
        if our_best and their_best:
            pairs.append(Pair(case, our_best, their_best))
        complete &= names.isdisjoint([*outcome.absent, *outcome.failures])
    return Standing(target, pairs, complete and len(pairs) == len(target.cases))

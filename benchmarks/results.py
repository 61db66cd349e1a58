"""Run the cases of some targets, and turn their times into ratios."""

import sys
from dataclasses import dataclass, field
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.cases import Case
from benchmarks.footprint import Cost
from benchmarks.ours import LINLOSS
from benchmarks.race import Contender, Outcome, race
from benchmarks.targets import Target
from benchmarks.timing import Effort


class Pair(NamedTuple):
    """linloss beside its fastest rival, in seconds."""

    case: Case
    ours: float
    theirs: float
    rival: str

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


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
    def judged(self) -> float:
        return self.mean if self.target.on_mean else self.worst.ratio

    @property
    def verdict(self) -> str:
        floor, goal = self.target.floor, self.target.goal
        if not self.complete:
            return "incomplete"
        if floor and self.judged < floor:
            return "below floor"
        if goal and self.judged >= goal:
            return "goal met"
        return "floor met" if floor else "below goal" if goal else "no target"


@dataclass
class Results:
    standings: list[Standing] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    costs: list[tuple[Cost, float]] = field(default_factory=list)
    absent: set[str] = field(default_factory=set)
    failures: list[str] = field(default_factory=list)


def measure(targets: list[Target], costs: list[Cost], effort: Effort) -> Results:
    """Run each case once, however many targets share it."""
    entrants: dict[Case, dict[str, Contender]] = {}
    for target in targets:
        for case in target.cases:
            entrants.setdefault(case, {LINLOSS.name: LINLOSS}).update(
                (contender.name, contender) for contender in target.against.contenders
            )
    results, outcomes = Results(), {}
    for number, (case, contenders) in enumerate(entrants.items(), 1):
        print(f"[{number}/{len(entrants)}] {case}", file=sys.stderr)
        outcomes[case] = outcome = race(case, contenders.values(), effort)
        results.outcomes.append(outcome)
        results.absent |= outcome.absent
        results.failures += outcome.failures
    results.standings = [_standing(target, outcomes) for target in targets]
    for cost in costs:
        print(cost.what, file=sys.stderr)
        if lacking := cost.lacks():
            results.absent.add(f"{cost.what} (needs {', '.join(lacking)})")
            continue
        try:
            results.costs.append((cost, cost.measure()))
        except RuntimeError as error:
            results.failures.append(f"{cost.what}: {error}")
    return results


def _standing(target: Target, outcomes: dict[Case, Outcome]) -> Standing:
    names = [contender.name for contender in target.against.contenders]
    pairs, complete = [], True
    for case in target.cases:
        outcome = outcomes[case]
        ours, theirs = outcome.best([LINLOSS.name]), outcome.best(names)
        if ours and theirs:
            pairs.append(Pair(case, ours[0], *theirs))
        complete &= bool(ours and theirs) and not outcome.left_out.intersection(names)
    return Standing(target, pairs, complete)

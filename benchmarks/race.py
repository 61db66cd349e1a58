"""Run one case: build its contenders, check their answers, and time them."""

import importlib.util
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.answers import WrongAnswer, check, expected_answer
from benchmarks.cases import Array, Case, Problem, generate
from benchmarks.interfaces import INTERFACES, Given
from benchmarks.timing import BRIEF, HEAT, Effort, time_calls

Calls = dict[tuple[str, str], Callable[[], Any]]  # By contender and form.


class Form(NamedTuple):
    """One way in which a contender does the work."""

    call: Callable[[], Any]
    read: Callable[[Any], Any] = lambda result: result  # Not timed.
    expected: Array | None = None  # Where the work is not the verb's.


class Contender(NamedTuple):
    name: str
    needs: tuple[str, ...]
    forms: Callable[[Problem, Given], Mapping[str, Form]]


@dataclass
class Outcome:
    """Seconds by contender and form. Whoever failed or is absent has none."""

    case: Case
    seconds: dict[tuple[str, str], float] = field(default_factory=dict)
    absent: set[str] = field(default_factory=set)
    failures: list[str] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)  # The contenders in those two.

    def best(self, names: Iterable[str]) -> tuple[float, str] | None:
        """The time and the label of the fastest form of these contenders."""
        wanted = set(names)
        entries = [
            (seconds, f"{name} ({form})" if form else name)
            for (name, form), seconds in self.seconds.items()
            if name in wanted
        ]
        return min(entries, default=None)


def absent(modules: Iterable[str]) -> list[str]:
    return [name for name in modules if importlib.util.find_spec(name) is None]


def race(case: Case, contenders: Iterable[Contender], effort: Effort) -> Outcome:
    outcome, interface = Outcome(case), INTERFACES[case.interface]
    if lacking := absent(interface.needs):
        outcome.absent.add(f"{case.interface} (needs {', '.join(lacking)})")
        return outcome
    problem = generate(case)
    expected = expected_answer(problem)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        given = interface.build(problem, Path(folder))
        calls = {}
        for name, needs, forms in contenders:
            if lacking := absent(needs):
                outcome.absent.add(f"{name} (needs {', '.join(lacking)})")
                outcome.left_out.add(name)
                continue
            try:
                for label, form in forms(problem, given).items():
                    answer = form.read(form.call())  # This is the warm-up too.
                    check(answer, expected if form.expected is None else form.expected)
                    calls[name, label] = form.call
            except Exception as error:  # One failure must not cost the rest of a long run.
                kind = "wrong answer" if isinstance(error, WrongAnswer) else type(error).__name__
                outcome.failures.append(f"{case}: {name}: {kind}: {error}")
                outcome.left_out.add(name)
        if effort.rounds > BRIEF.rounds:
            calls = _best_forms(calls)
        outcome.seconds = time_calls(calls, effort)
    return outcome


def _best_forms(calls: Calls) -> Calls:
    """Hold a heat. The least of several noisy times is too low, so the winners are timed anew."""
    counts = Counter(name for name, _ in calls)
    heat = time_calls({key: call for key, call in calls.items() if counts[key[0]] > 1}, HEAT)
    winners = {name: (name, form) for name, form in sorted(heat, key=heat.get, reverse=True)}
    return {key: call for key, call in calls.items() if winners.get(key[0], key) == key}

"""Run one case: build its contenders, check their answers, and time them."""

import importlib.util
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.answers import FEWEST_DIGITS, OUR_FEWEST_DIGITS, WrongAnswer, check
from benchmarks.cases import Case, Problem, generate
from benchmarks.exact import expected_answer
from benchmarks.interfaces import INTERFACES, Given
from benchmarks.timing import BRIEF, HEAT, Effort, time_calls

Calls = dict[tuple[str, str], Callable[[], Any]]  # By contender and form.


class Form(NamedTuple):
    """One way in which a contender does the work."""

    call: Callable[[], Any]
    read: Callable[[Any], Any] = lambda result: result  # Gives the answer, and is not timed.
    is_verb: bool = True  # If not, there is no answer, and `read` does the checking.


Forms = dict[str, Form]


class Contender(NamedTuple):
    name: str
    needs: tuple[str, ...]
    forms: Callable[[Problem, Given], Forms]


def contender(name: str, *needs: str) -> Callable[[Callable[[Problem, Given], Forms]], Contender]:
    """Make a contender of a function that gives its forms, and that imports what it needs."""
    return partial(Contender, name, needs)


class Entry(NamedTuple):
    """How one form did."""

    seconds: float
    name: str
    form: str
    digits: float | None

    @property
    def label(self) -> str:
        return f"{self.name} ({self.form})" if self.form else self.name


class Outcome(NamedTuple):
    """Whoever failed or is absent has no entry, but a reason under their name."""

    entries: list[Entry]
    absent: dict[str, str]
    failures: dict[str, str]

    def best(self, names: Collection[str]) -> Entry | None:
        return min((entry for entry in self.entries if entry.name in names), default=None)


def absent(modules: Iterable[str]) -> list[str]:
    return [name for name in modules if importlib.util.find_spec(name) is None]


def race(case: Case, contenders: Iterable[Contender], effort: Effort) -> Outcome:
    outcome, interface = Outcome([], {}, {}), INTERFACES[case.interface]
    if lacking := absent(interface.needs):
        outcome.absent[case.interface] = ", ".join(lacking)
        return outcome
    problem = generate(case)
    expected = expected_answer(problem)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        given = interface.build(problem, Path(folder))
        calls, digits = {}, {}
        for name, needs, forms in contenders:
            if lacking := absent(needs):
                outcome.absent[name] = ", ".join(lacking)
                continue
            fewest = OUR_FEWEST_DIGITS if name == "linloss" else FEWEST_DIGITS
            try:
                for label, form in forms(problem, given).items():
                    answer = form.read(form.call())  # This is the warm-up too.
                    digits[name, label] = check(answer, expected, fewest) if form.is_verb else None
                    calls[name, label] = form.call
            except Exception as error:  # One failure must not cost the rest of a long run.
                kind = "wrong answer" if isinstance(error, WrongAnswer) else type(error).__name__
                outcome.failures[name] = f"{kind}: {error}"
        if effort.rounds > BRIEF.rounds:
            calls = _best_forms(calls)
        for key, seconds in time_calls(calls, effort).items():
            outcome.entries.append(Entry(seconds, *key, digits[key]))
    return outcome


def _best_forms(calls: Calls) -> Calls:
    """Hold a heat. The least of several noisy times is too low, so the winners are timed anew."""
    counts = Counter(name for name, _ in calls)
    heat = time_calls({key: call for key, call in calls.items() if counts[key[0]] > 1}, HEAT)
    winners = {name: (name, form) for name, form in sorted(heat, key=heat.get, reverse=True)}
    return {key: call for key, call in calls.items() if winners.get(key[0], key) == key}

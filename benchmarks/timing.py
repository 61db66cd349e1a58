"""Time several calls side by side on a noisy machine."""

import time
import timeit
from collections.abc import Callable, Mapping
from statistics import median
from typing import Any, NamedTuple, TypeVar

Key = TypeVar("Key")

_SHORTEST_SAMPLE = 1e-3
_IDLE_WINDOW = 0.01
_LONGEST_PAUSE = 0.5
_FEWEST_ROUNDS = 3


class Effort(NamedTuple):
    rounds: int
    turn: float  # The seconds for which a contender repeats its call, in each round.
    enough: float  # A contender that has run for this long sits out the rounds after the third.
    most: float  # One that has run for this long sits out all the rest.


FULL = Effort(rounds=11, turn=0.02, enough=0.4, most=2.5)
HEAT = Effort(rounds=3, turn=0.01, enough=0, most=0.3)
BRIEF = Effort(rounds=3, turn=0.004, enough=0, most=0.3)
QUICK = Effort(rounds=1, turn=0.003, enough=0, most=0.3)


def time_calls(calls: Mapping[Key, Callable[[], Any]], effort: Effort) -> dict[Key, float]:
    """Give the median seconds of each call. They take turns, so that noise falls on all alike."""
    turns: dict[Key, list[float]] = {key: [] for key in calls}
    for round_number in range(effort.rounds):
        for key, call in calls.items():
            if sum(turns[key]) < (effort.most if round_number < _FEWEST_ROUNDS else effort.enough):
                _wait_until_idle()
                turns[key].append(_take_turn(call, effort.turn))
    return {key: median(seconds) for key, seconds in turns.items()}


def _take_turn(call: Callable[[], Any], duration: float) -> float:
    timer, repeats, samples = timeit.Timer(call), 1, []
    end = time.perf_counter() + duration
    while not samples or time.perf_counter() < end:
        seconds = timer.timeit(repeats)
        if seconds < _SHORTEST_SAMPLE and not samples:
            repeats *= 4
        else:
            samples.append(seconds / repeats)
    return median(samples)


def _wait_until_idle() -> None:
    """OpenMP and BLAS threads spin after their work, and would slow the next contender."""
    for _ in range(round(_LONGEST_PAUSE / _IDLE_WINDOW)):
        before = time.process_time()
        time.sleep(_IDLE_WINDOW)
        if time.process_time() - before < _IDLE_WINDOW / 10:
            return

"""Every verb through every interface, in a covering set of cases that nobody tuned to."""

import random
from collections.abc import Iterator
from itertools import product

from benchmarks import command_line, peers
from benchmarks.cases import PER_ROW_VERBS, Case
from benchmarks.interfaces import INTERFACES
from benchmarks.targets import Target, alone

_VERBS = (
    *PER_ROW_VERBS,
    *("mean_loss", "loss_and_gradient", "score", "compare", "summarize", "fit"),
)
_SMALL, _MEDIUM, _LARGE = 10, 10**4, 10**7
_WIDTHS = {_SMALL: (1, 3, 5, 6), _MEDIUM: (1, 5, 11, 19, 47, 150), _LARGE: (1, 2, 3, 5, 21)}
_CANDIDATES = {_SMALL: (1, 1, 3, 37), _MEDIUM: (1, 1, 5, 37), _LARGE: (1, 1, 1, 3)}
_LARGE_CASES = 2  # For each interface: each takes seconds, so the verbs go round.
_MOST_CELLS = 6e7
_VIEWS = ("every other row", "every other column", "all but one column", "reversed")
_ARRAYS = [
    *product(("float64", "float32", "int64"), ("C", "Fortran")),
    *product(("int32", "uint8", "bool"), ["C"]),
    *product(["float64"], _VIEWS),
]


def sweep_targets(quick: bool) -> list[Target]:
    """One target for each interface and size."""
    kinds = [("array", *array) for array in _ARRAYS]
    kinds += [(name, "float64", "C") for name in INTERFACES if name != "array"]
    targets = []
    for size in [_MEDIUM] if quick else _WIDTHS:
        for number, (interface, dtype, layout) in enumerate(kinds):
            verbs = command_line.VERBS if interface == "command line" else _VERBS
            count = 1 if quick else _LARGE_CASES if size == _LARGE else len(verbs)
            chosen = [verbs[(number * count + i) % len(verbs)] for i in range(count)]
            name = f"{dtype} array, {layout}" if interface == "array" else interface
            cases = list(_cases(chosen, size, interface, dtype, layout))
            work = f"{name}, up to {size:,} rows"
            targets.append(Target(work, alone(peers.what_a_user_writes), 1, None, cases))
    return targets


def _cases(verbs: list[str], size: int, interface: str, dtype: str, layout: str) -> Iterator[Case]:
    rng = random.Random(f"{size} {interface} {dtype} {layout}")
    options = list(product((False, True), repeat=2))
    rng.shuffle(options)
    for i, verb in enumerate(verbs):
        weighted, gaps = options[i % len(options)]
        d, candidates = rng.choice(_WIDTHS[size]), rng.choice(_CANDIDATES[size])
        if verb == "compare":
            candidates = max(candidates, 2)
        elif verb == "fit" or interface == "command line":
            candidates = 1
        if verb == "fit" and size == _SMALL:
            d = min(d, 3)  # So that ten rows, even of booleans, determine θ.
        rows = min(size, int(min(_MOST_CELLS, INTERFACES[interface].most_cells)) // (d + 1))
        weighted = weighted and verb not in PER_ROW_VERBS
        yield Case(verb, rows, d, candidates, interface, dtype, layout, weighted, gaps)

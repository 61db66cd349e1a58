"""Every verb through every source, in a covering set of cases that nobody tuned to."""

import random
from itertools import product

from benchmarks import command_line
from benchmarks.cases import PER_ROW_VERBS, TEXT_INTERFACES, Case
from benchmarks.interfaces import INTERFACES
from benchmarks.peers.user import by_a_user
from benchmarks.targets import Target

SMALL, LARGE, MOST_CELLS = 20, 10**6, 4_000_000
_PLAIN = (*PER_ROW_VERBS, "mean_loss", "loss_and_gradient", "score", "compare", "summarize", "fit")
_WORKS = [
    *product(_PLAIN, [""]),
    *product(("score", "fit", "cross_validate"), ["groups"]),
    *product(("predict", "score", "fit"), ["levels"]),
]
_WIDTHS = {SMALL: (1, 3, 5), LARGE: (1, 2, 3, 5, 11, 21)}
_CANDIDATES = {SMALL: (1, 1, 3, 37), LARGE: (1, 1, 1, 3)}
_KEY_COUNTS = {SMALL: (2,), LARGE: (3, 40, 700)}
_FEWEST_ROWS_PER_KEY = 100
_FOLDS = 5
_VIEWS = ("every other row", "every other column", "all but one column", "reversed")
_OTHER_ARRAYS = [
    ("float64", "Fortran"),
    *product(("float32", "int64"), ("C", "Fortran")),
    *product(("int32", "uint8", "bool"), ["C"]),
    *product(["float64"], _VIEWS),
]
_WORKS_PER_OTHER_ARRAY = 3


def sweep_targets(quick: bool) -> list[Target]:
    """One target for each source."""
    sizes = [SMALL] if quick else [SMALL, LARGE]
    cases = {
        interface: [_case(*work, size, interface) for size in sizes for work in _works(interface)]
        for interface in INTERFACES
    }
    works = _works("array")
    cases["other dtypes and layouts"] = [
        _case(*works[(number * _WORKS_PER_OTHER_ARRAY + i) % len(works)], size, "array", *array)
        for size in sizes
        for number, array in enumerate(_OTHER_ARRAYS)
        for i in range(_WORKS_PER_OTHER_ARRAY)
    ]
    return [Target(source, [by_a_user], 1, None, some) for source, some in cases.items()]


def _works(interface: str) -> list[tuple[str, str]]:
    return [
        (verb, keyed)
        for verb, keyed in _WORKS
        if (keyed != "levels" or INTERFACES[interface].is_table)
        and (interface != "command line" or verb in command_line.VERBS)
    ]


def _case(
    verb: str, keyed: str, size: int, interface: str, dtype: str = "float64", layout: str = "C"
) -> Case:
    rng = random.Random(f"{verb} {keyed} {size} {interface} {dtype} {layout}")
    d, candidates = rng.choice(_WIDTHS[size]), rng.choice(_CANDIDATES[size])
    if verb == "compare":
        candidates = max(candidates, 2)
    elif verb == "fit" or keyed or interface == "command line":
        candidates = 1
    if size == SMALL and verb in ("fit", "cross_validate"):
        d = min(d, 3)  # So that ten rows, even of booleans, determine θ.
    rows = min(size, int(min(MOST_CELLS, INTERFACES[interface].most_cells)) // (d + 1))
    weighted, gaps = rng.random() < 1 / 3 and verb not in PER_ROW_VERBS, rng.random() < 1 / 3
    count = min(rng.choice(_KEY_COUNTS[size]), max(2, rows // _FEWEST_ROWS_PER_KEY))
    return Case(
        verb,
        rows,
        d,
        candidates,
        interface,
        dtype,
        layout,
        weighted,
        gaps,
        levels=(count,) if keyed == "levels" else (),
        groups=_FOLDS if verb == "cross_validate" else count if keyed == "groups" else 0,
        keys=rng.choice(_kinds_of_key(interface)),
    )


def _kinds_of_key(interface: str) -> list[str]:
    if not INTERFACES[interface].is_table:
        return ["whole-number"]
    if interface in TEXT_INTERFACES:
        return ["text"]
    return ["whole-number", "text", "categorical"]

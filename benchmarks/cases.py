"""What is timed, and the seeded data that it is timed on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

PER_ROW_VERBS = ("predict", "losses")
_ROWS_PER_GAP = 100
_DECIMALS_IN_TEXT = 4
TEXT_INTERFACES = ("CSV", "gzipped CSV", "Excel", "command line")


@dataclass(frozen=True)
class Case:
    """One call of one verb."""

    verb: str
    rows: int
    d: int
    candidates: int = 1
    interface: str = "array"
    dtype: str = "float64"
    layout: str = "C"
    weighted: bool = False
    gaps: bool = False
    b_near_zero: bool = False
    levels: tuple[int, ...] = ()  # How many each category has.
    groups: int = 0
    keys: str = "whole-number"  # Or "text" or "categorical": how levels and keys are held.
    folds: int | str = 0  # A number, or "loo".
    ridges: int = 0  # How many values of `ridge` are tried.
    robust: bool = False

    def __str__(self) -> str:
        parts = {
            f"{self.verb} {self.rows:,} × {self.d:,}": True,
            f"K = {self.candidates:,}": self.candidates > 1,
            f"{' + '.join(f'{count:,}' for count in self.levels)} {self.keys} levels": self.levels,
            f"by {self.groups:,} {self.keys} keys": self.groups,
            f"folds={self.folds}": self.folds,
            f"{self.ridges} ridge values": self.ridges > 1,
            "robust": self.robust,
            "b near 0": self.b_near_zero,
            self.interface: self.interface != "array",
            self.dtype: self.dtype != "float64",
            self.layout: self.layout != "C",
            "weights": self.weighted,
            "gaps": self.gaps,
        }
        return ", ".join(part for part, shown in parts.items() if shown)

    @property
    def features(self) -> list[str]:
        return [f"x{i}" for i in range(self.d)]

    @property
    def categories(self) -> list[str]:
        return [f"c{i}" for i in range(len(self.levels))]

    @property
    def key_counts(self) -> dict[str, int]:
        """The number of distinct keys in each category, and in `key`, which gives the groups."""
        counts = dict(zip(self.categories, self.levels, strict=True))
        return counts | ({"key": self.groups} if self.groups else {})

    @property
    def ridge_values(self) -> Array:
        return np.geomspace(1e-3, 1e-7, self.ridges) if self.ridges else np.zeros(1)

    def labels(self, column: str) -> list[Any]:
        """The distinct keys of a column, in sorted order, which is also that of their codes."""
        codes = range(self.key_counts[column])
        return list(codes) if self.keys == "whole-number" else [f"k{code:07}" for code in codes]


@dataclass(frozen=True)
class Problem:
    """The data and the θ of a case, as NumPy arrays."""

    case: Case
    X: Array
    y: Array
    s: Array | None
    codes: dict[str, Array]  # For each column of keys, the position of each row's key.
    w: Array
    b: Any
    level_weights: dict[str, Array]

    def columns(self) -> dict[str, Array]:
        named = dict(zip(self.case.features, self.X.T, strict=True)) | {"y": self.y, "s": self.s}
        named |= self.codes
        return {name: np.ascontiguousarray(one) for name, one in named.items() if one is not None}

    def named_weights(self, w: Array) -> dict[str, Any]:
        levels = {
            name: dict(zip(self.case.labels(name), weights.tolist(), strict=True))
            for name, weights in self.level_weights.items()
        }
        return dict(zip(self.case.features, w.T.tolist(), strict=True)) | levels

    def fold_of_row(self) -> Array:
        """The folds that the peers and the reference share: the groups, or else rows in turn."""
        return self.codes["key"] if self.case.groups else np.arange(len(self.y)) % self.case.folds


def generate(case: Case) -> Problem:
    rng = np.random.default_rng(0)
    X = _features(case, rng)
    w = rng.normal(size=(case.candidates, case.d))
    b = rng.normal(size=case.candidates)
    y = np.einsum("ij,j", X, w[0] + 0.1) + rng.random(case.rows) - 0.5 * case.b_near_zero
    s = rng.random(case.rows) + 0.5 if case.weighted else None
    # Every key has its share of the rows, in no order.
    codes = {name: rng.permutation(case.rows) % count for name, count in case.key_counts.items()}
    level_weights = {name: rng.normal(size=case.key_counts[name]) for name in case.categories}
    for name, weights in level_weights.items():
        y += weights[codes[name]]
    if case.dtype == "float32":
        y, s = y.astype(X.dtype), None if s is None else s.astype(X.dtype)
    if case.interface in TEXT_INTERFACES:
        X, y, s = (one if one is None else one.round(_DECIMALS_IN_TEXT) for one in (X, y, s))
    if case.gaps:
        (X[:, -1] if X.dtype.kind == "f" else y)[1::_ROWS_PER_GAP] = np.nan
    theta = (w[0], float(b[0])) if case.candidates == 1 else (w, b)
    return Problem(case, X, y, s, codes, *theta, level_weights)


def _features(case: Case, rng: np.random.Generator) -> Array:
    def filled(*shape: int) -> Array:
        values = rng.random(shape)
        if np.dtype(case.dtype).kind == "f":
            return values.astype(case.dtype, copy=False)
        return values < 0.5 if case.dtype == "bool" else (100 * values).astype(case.dtype)

    n, d = case.rows, case.d
    layouts = {
        "C": lambda: filled(n, d),
        "Fortran": lambda: filled(d, n).T,
        "every other row": lambda: filled(2 * n, d)[::2],
        "every other column": lambda: filled(n, 2 * d)[:, ::2],
        "all but one column": lambda: filled(n, d + 1)[:, :d],
        "reversed": lambda: filled(n, d)[::-1],
    }
    return layouts[case.layout]()

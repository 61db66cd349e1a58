"""What is timed, and the seeded data that it is timed on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

PER_ROW_VERBS = ("predict", "losses")
_ROWS_PER_GAP = 100
_DECIMALS_IN_TEXT = 4
_TEXT_INTERFACES = ("CSV", "gzipped CSV", "Excel", "command line")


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

    def __str__(self) -> str:
        parts = {
            f"{self.verb} {self.rows:,} × {self.d}": True,
            f"K = {self.candidates:,}": self.candidates > 1,
            self.interface: self.interface != "array",
            self.dtype: self.dtype != "float64",
            self.layout: self.interface == "array",
            "weights": self.weighted,
            "gaps": self.gaps,
        }
        return ", ".join(part for part, shown in parts.items() if shown)


@dataclass(frozen=True)
class Problem:
    """The data and the θ of a case, as NumPy arrays."""

    case: Case
    X: Array
    y: Array
    s: Array | None
    w: Array
    b: Any

    @property
    def features(self) -> list[str]:
        return [f"x{i}" for i in range(self.case.d)]

    def columns(self) -> dict[str, Array]:
        named = dict(zip(self.features, self.X.T, strict=True)) | {"y": self.y, "s": self.s}
        return {name: np.ascontiguousarray(one) for name, one in named.items() if one is not None}


def generate(case: Case) -> Problem:
    rng = np.random.default_rng(0)
    X = _features(case, rng)
    w = rng.normal(size=(case.candidates, case.d))
    b = rng.normal(size=case.candidates)
    y = np.einsum("ij,j", X, w[0] + 0.1) + rng.random(case.rows)
    s = rng.random(case.rows) + 0.5 if case.weighted else None
    if case.dtype == "float32":
        y, s = y.astype(X.dtype), None if s is None else s.astype(X.dtype)
    if case.interface in _TEXT_INTERFACES:
        X, y, s = (one if one is None else one.round(_DECIMALS_IN_TEXT) for one in (X, y, s))
    if case.gaps:
        (X[:, -1] if X.dtype.kind == "f" else y)[1::_ROWS_PER_GAP] = np.nan
    if case.candidates == 1:
        return Problem(case, X, y, s, w[0], float(b[0]))
    return Problem(case, X, y, s, w, b)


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

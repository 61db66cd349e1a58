"""Correct digits in fits of NIST's certified data sets: python -m benchmarks.nist FOLDER."""

import argparse
import math
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import linloss
from benchmarks.cases import Array
from benchmarks.race import absent

NAMES = ("Norris", "Longley", "Filip", "Wampler1", "Wampler4", "NoInt1")
_HEADER_LINES = 60


class Certified(NamedTuple):
    """A data set and its answer, with b first where there is one."""

    X: Array
    y: Array
    intercept: bool
    theta: Array
    standard_errors: Array
    r2: float

    def repeated_to(self, n_rows: int) -> "Certified":
        n, repeats, rank = len(self.y), math.ceil(n_rows / len(self.y)), len(self.theta)
        return self._replace(
            X=np.tile(self.X, (repeats, 1)),
            y=np.tile(self.y, repeats),
            standard_errors=self.standard_errors * math.sqrt((n - rank) / (n * repeats - rank)),
        )

    def design(self) -> Array:
        return np.column_stack([np.ones(len(self.y)), self.X]) if self.intercept else self.X


def read(path: Path) -> Certified:
    lines = path.read_text(encoding="ascii").splitlines()
    header = [words for line in lines[:_HEADER_LINES] if (words := line.split())]
    answers = {
        words[0]: [float(word) for word in words[1:]]
        for words in header
        if len(words) == 3 and words[0][0] == "B" and words[0][1:].isdigit()
    }
    r2 = next(float(words[1]) for words in header if words[0] == "R-Squared")
    table = np.loadtxt(lines[_HEADER_LINES:])
    X, intercept = table[:, 1:], "B0" in answers
    if X.shape[1] == 1:  # It is a polynomial. Some versions of NumPy round even whole powers badly.
        powers = range(1, len(answers) + (not intercept))
        X = np.array([[float(Fraction(x) ** power) for power in powers] for x in X[:, 0].tolist()])
    theta, standard_errors = np.array(list(answers.values())).T
    return Certified(X, table[:, 0], intercept, theta, standard_errors, r2)


def digits(found: Any, certified: Array) -> float:
    """Count the correct digits of the worst value, up to the 15 that are certified."""
    errors = np.abs(found[-len(certified) :] - certified) / np.abs(certified + (certified == 0))
    return max(0.0, -math.log10(max(errors.max(), 1e-15)))


def fit(data: Certified) -> linloss.Fit:
    return linloss.fit(data.X, data.y, intercept=data.intercept)


def fit_of_summary(data: Certified) -> linloss.Fit:
    return linloss.summarize(data.X, data.y).fit(intercept=data.intercept)


def theta_digits(found: linloss.Fit, data: Certified) -> float:
    return digits([found.b, *found.w], data.theta)


def standard_error_digits(found: linloss.Fit, data: Certified) -> float:
    return digits([found.b_standard_error, *found.w_standard_error], data.standard_errors)


def _exact(data: Certified) -> list[float]:
    """Solve the normal equations of the float64 inputs in fractions."""
    rows = np.vectorize(Fraction, [object])(np.column_stack([data.design(), data.y]))
    system = rows[:, :-1].T @ rows
    for i in range(len(system)):
        pivot = system[i] / system[i, i]
        system -= np.outer(system[:, i], pivot)
        system[i] = pivot
    return [float(value) for value in system[:, -1]]


def _scikit_learn(data: Certified) -> list[float]:
    from sklearn.linear_model import LinearRegression

    model = LinearRegression(fit_intercept=data.intercept).fit(data.X, data.y)
    return [model.intercept_, *model.coef_]


def _table(sets: dict[str, Certified], with_exact: bool) -> str:
    columns: dict[str, Callable[[Certified], float]] = {
        "Exact solve": lambda data: digits(_exact(data), data.theta),
        "`fit`": lambda data: theta_digits(fit(data), data),
        "`Summary.fit`": lambda data: theta_digits(fit_of_summary(data), data),
        "`lstsq`": lambda data: digits(np.linalg.lstsq(data.design(), data.y)[0], data.theta),
        "scikit-learn": lambda data: digits(_scikit_learn(data), data.theta),
        "Our standard errors": lambda data: standard_error_digits(fit(data), data),
    }
    if not with_exact:
        del columns["Exact solve"]
    if absent(["sklearn"]):
        print("Skipped scikit-learn, which is not installed")
        del columns["scikit-learn"]
    rows = [["Set", *columns], ["---", *["---:"] * len(columns)]]
    rows += [[name, *(f"{f(data):.1f}" for f in columns.values())] for name, data in sets.items()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds Norris.dat and the others")
    folder = parser.parse_args().folder
    given = {name: read(folder / f"{name}.dat") for name in NAMES}
    repeated = {name: data.repeated_to(10**6) for name, data in given.items()}
    print("As given:", _table(given, with_exact=True), sep="\n\n", end="\n\n")
    print("Repeated to a million rows:", _table(repeated, with_exact=False), sep="\n\n")

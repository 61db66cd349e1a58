"""What each verb keeps for its groups. A group's result is built only when it is asked for."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.grouped import Grouped
from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.solution import Solution
from linloss._algebra.solvable import solve
from linloss._algebra.student import p_values
from linloss._base.keys import as_text
from linloss._base.types import Floats
from linloss._inputs.method import Method
from linloss._results.fit import Fit
from linloss._results.score import Score
from linloss._results.summary import Summary
from linloss._sources.files.prefetch import map_ahead

if TYPE_CHECKING:
    from linloss._results.comparison import Comparison, Entrants

_MOST_THREADS = 8


class Scores(NamedTuple):
    fields: dict[str, NDArray[Any]]  # Each is (groups,), or (groups, K) for K candidates.

    def result(self, group: int) -> Score:
        own = {name: values[group] for name, values in self.fields.items()}
        return Score(
            **{name: each.copy() if each.ndim else each.item() for name, each in own.items()}
        )

    def columns(self) -> dict[str, NDArray[Any]]:
        columns = {}
        for name, values in self.fields.items():
            if values.ndim == 1:
                columns[name] = values
            else:
                columns |= {f"{name}[{k}]": each for k, each in enumerate(values.T)}
        return columns


class Comparisons(NamedTuple):
    entrants: "Entrants"
    n: NDArray[np.int64]
    n_skipped: NDArray[np.int64]
    n_effective: Floats
    mean_loss: Floats  # This and the next are (groups, K).
    gap_standard_error: Floats

    def result(self, group: int) -> "Comparison":
        return self.entrants.compared(
            int(self.n[group]),
            int(self.n_skipped[group]),
            float(self.n_effective[group]),
            self.mean_loss[group],
            self.gap_standard_error[group],
        )

    def columns(self) -> dict[str, NDArray[Any]]:
        names = list(map(str, self.entrants.names))
        if len(set(names)) < len(names):  # The candidates 1 and "1" each need their columns.
            names = list(map(repr, self.entrants.names))
        best = np.array(names, object)[self.mean_loss.argmin(axis=1)]
        columns = {"n": self.n, "n_skipped": self.n_skipped, "best": best}
        for field, values in {
            "mean_loss": self.mean_loss,
            "gap": self.mean_loss - self.mean_loss.min(axis=1, keepdims=True),
            "gap_standard_error": self.gap_standard_error,
        }.items():
            columns |= {f"{field}[{name}]": values[:, k] for k, name in enumerate(names)}
        return columns


class Summaries(NamedTuple):
    overall: Summary
    groups: Grouped

    def result(self, group: int) -> Summary:
        return self.overall._with_moments(self.groups.moments(group))

    def columns(self) -> dict[str, NDArray[Any]]:
        return dict(zip(("n", "n_skipped"), self.groups.counts(slice(None)), strict=True))


class Fits(NamedTuple):
    overall: Summary
    groups: Grouped
    method: Method
    standard_errors: str
    # Robust errors need the data, so each span of groups has then been solved already.
    solutions: list[Solution] | None

    def result(self, group: int) -> Fit:
        span = slice(group, group + 1)
        moments = self.groups.solvable(span)
        if self.solutions is None:
            solution = solve(moments, self.method).solution
        else:
            index, row = divmod(group, len(self.solutions[0].b))
            solution = Solution._make(field[row : row + 1] for field in self.solutions[index])
        levels = moments.levels if isinstance(moments, LevelMoments) else {}
        names = self.overall.features, {role.name: keys for role, keys in levels.items()}
        n, n_skipped = (count.item() for count in self.groups.counts(span))
        return Fit._of(solution, n, n_skipped, self.method, self.standard_errors, *names)

    def columns(self) -> dict[str, NDArray[Any]]:
        spans = enumerate(self.groups.spans())
        threads = 1 if self.overall.categories else _MOST_THREADS
        parts = map_ahead(self._numbers_of, spans, most_threads=threads)
        *numbers, theta, errors, chances = map(np.concatenate, zip(*parts, strict=True))
        solution = Solution(*numbers)
        labels = [f"[{name}]" for name in self.overall.features or range(self.overall.n_features)]
        for name, levels in self.overall.categories.items():
            labels += [f"[{name}][{as_text(level)}]" for level in levels]
        n, n_skipped = self.groups.counts(slice(None))
        columns = {
            "n": n,
            "n_skipped": n_skipped,
            "mean_loss": solution.mean_loss,
            "r2": solution.r2,
            "adjusted_r2": solution.adjusted_r2(n, self.method),
            "rank": solution.rank,
            "unique": solution.rank == solution.n_parameters,
        }
        for field, values in {
            "": theta.T,
            "_standard_error": errors.T,
            "_p_value": chances.T,
        }.items():
            headings = [*(f"w{field}{label}" for label in labels), f"b{field}"]
            columns |= zip(headings, values, strict=True)
        return columns

    def _numbers_of(self, numbered: tuple[int, slice]) -> tuple[NDArray[Any], ...]:
        """Give a span's solution, and then its θ, standard errors and p-values, with b's last."""
        solution = self._solution_of(numbered)
        theta = np.column_stack([solution.w, solution.b])
        errors = np.column_stack([solution.w_standard_error, solution.b_standard_error])
        return *solution, theta, errors, p_values(theta, errors, solution.freedom[:, None])

    def _solution_of(self, numbered: tuple[int, slice]) -> Solution:
        """Solve a span of groups, with NaN for the levels that a group lacks."""
        index, moments, overall = (
            numbered[0],
            self.groups.solvable(numbered[1]),
            self.overall._moments,
        )
        solution = self.solutions[index] if self.solutions else solve(moments, self.method).solution
        if not (isinstance(moments, LevelMoments) and isinstance(overall, LevelMoments)):
            return solution
        (w, errors), places = np.full((2, 1, overall.n_weights), np.nan), overall.places_of(moments)
        w[:, places], errors[:, places] = solution.w, solution.w_standard_error
        return solution._replace(w=w, w_standard_error=errors)

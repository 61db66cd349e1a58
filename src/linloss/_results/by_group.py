"""What each verb keeps for its groups. A group's result is built only when it is asked for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linloss._algebra.level_moments import LevelMoments
from linloss._algebra.moments import Moments
from linloss._algebra.products import stack_of
from linloss._algebra.solution import Solution, best_thetas
from linloss._algebra.tallies import N_ROWS, N_USED, Tallies
from linloss._base.keys import as_text
from linloss._base.types import Floats, Names
from linloss._results.fit import Fit
from linloss._results.groups import Groups, ResultsByGroup, groups_of
from linloss._results.score import Score
from linloss._results.summary import Summary
from linloss._sources.files.prefetch import map_ahead

if TYPE_CHECKING:
    from linloss._results.comparison import Comparison, Entrants

_SUMS_AT_ONCE = 1 << 17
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
        best = np.array(names, object)[self.mean_loss.argmin(axis=1)]
        columns = {"n": self.n, "n_skipped": self.n_skipped, "best": best}
        for field, values in {
            "mean_loss": self.mean_loss,
            "gap": self.mean_loss - self.mean_loss.min(axis=1, keepdims=True),
            "gap_standard_error": self.gap_standard_error,
        }.items():
            columns |= {f"{field}[{name}]": values[:, k] for k, name in enumerate(names)}
        return columns


@dataclass(frozen=True)
class Summaries:
    overall: Summary
    tallies: Tallies  # They are named by their categories, as `LevelMoments` wants them.

    def result(self, group: int) -> Summary:
        products = self.tallies.by_name[()].take(slice(group, group + 1))
        n, n_rows = int(products.counted(N_USED)[0]), int(products.counted(N_ROWS)[0])
        weight = float(products.sums[0, 0, 0]), self.tallies.weight_exponent
        if not self.overall.categories:
            _, R, means, means_lo = stack_of(products)
            moments = Moments.of_parts(n, n_rows - n, *weight, R[0], means[0], means_lo[0])
            return self.overall._with_moments(moments)
        by_name = {
            name: tally.take(slice(*self._bounds[name][group : group + 2])).without_roles(
                len(products.roles)
            )
            for name, tally in self.tallies.by_name.items()
        }
        own = replace(self.tallies, by_name=by_name).with_counts_only(n, n_rows - n).sorted()
        return self.overall._with_moments(LevelMoments(own))

    def groups(self, by: Names, overall: Any, results: ResultsByGroup) -> Groups:
        return groups_of(self.tallies, by, overall, results)

    def columns(self) -> dict[str, NDArray[Any]]:
        products = self.tallies.by_name[()]
        n = products.counted(N_USED)
        return {"n": n, "n_skipped": products.counted(N_ROWS) - n}

    @cached_property
    def _bounds(self) -> dict[Any, NDArray[np.intp]]:
        """Say where each group's records start in each tally, and where the last ones end."""
        n_roles = len(self.tallies.by_name[()].roles)
        return {
            name: np.append(tally.starts(n_roles), len(tally.codes))
            for name, tally in self.tallies.by_name.items()
        }


class Fits(NamedTuple):
    summaries: Summaries
    intercept: bool

    def result(self, group: int) -> Fit:
        overall, products = self.summaries.overall, self.summaries.tallies.by_name[()]
        if overall.categories:
            return self.summaries.result(group).fit(intercept=self.intercept)
        own = products.take(slice(group, group + 1))
        n, n_rows = int(own.counted(N_USED)[0]), int(own.counted(N_ROWS)[0])
        solution = best_thetas(stack_of(own), self.intercept)
        return Fit._of(solution, n, n_rows - n, self.intercept, overall.features, {})

    def columns(self) -> dict[str, NDArray[Any]]:
        overall = self.summaries.overall
        parts = self._with_levels() if overall.categories else self._without_levels()
        solution = Solution(*map(np.concatenate, zip(*parts, strict=True)))
        labels = [f"[{name}]" for name in overall.features or range(overall.n_features)]
        for name, levels in overall.categories.items():
            labels += [f"[{name}][{as_text(level)}]" for level in levels]
        return {
            **self.summaries.columns(),
            **{name: getattr(solution, name) for name in ("mean_loss", "r2", "rank")},
            "unique": solution.rank == solution.n_parameters,
            **{f"w{label}": solution.w[:, i] for i, label in enumerate(labels)},
            "b": solution.b,
            **{
                f"w_standard_error{label}": solution.w_standard_error[:, i]
                for i, label in enumerate(labels)
            },
            "b_standard_error": solution.b_standard_error,
        }

    def _without_levels(self) -> Iterator[Solution]:
        products = self.summaries.tallies.by_name[()]
        step = max(1, _SUMS_AT_ONCE // products.sums.shape[2])

        def solve(first: int) -> Solution:
            return best_thetas(stack_of(products.take(slice(first, first + step))), self.intercept)

        return map_ahead(solve, range(0, len(products.codes), step), most_threads=_MOST_THREADS)

    def _with_levels(self) -> Iterator[Solution]:
        """Solve each group, with NaN for the levels that it lacks."""
        overall = self.summaries.overall._moments
        assert isinstance(overall, LevelMoments)
        for group in range(len(self.summaries.tallies.by_name[()].codes)):
            summary = self.summaries.result(group)
            solution = summary._solution(self.intercept)
            assert isinstance(summary._moments, LevelMoments)
            w, errors = np.full((2, 1, overall.n_weights), np.nan)
            places = overall.places_of(summary._moments)
            w[:, places], errors[:, places] = solution.w, solution.w_standard_error
            yield solution._replace(w=w, w_standard_error=errors)

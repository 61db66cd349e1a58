"""The result of `summarize`. 𝓓 is fixed, so 𝓛 depends on θ alone, and needs no data."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TYPE_CHECKING, Any

from linloss._algebra.moments import Moments
from linloss._algebra.solution import Solution, Solved
from linloss._algebra.solvable import Solvable, solve
from linloss._base.errors import Message, value_error
from linloss._base.types import Floats, Names, ParameterLike, PerCandidate
from linloss._inputs.column_lists import column_list
from linloss._inputs.line_up import Candidates, Offer
from linloss._inputs.method import Method, check_method
from linloss._inputs.summary_levels import flat_weights, unpack_flat_gradients
from linloss._inputs.theta import Thetas, check_one_theta, check_theta
from linloss._model.theta import Theta
from linloss._render.document import Element, Heading, Paragraph
from linloss._render.wording import Wording
from linloss._results.fit import Fit, named_w
from linloss._results.result import Result, skipped_note
from linloss._sources.table import list_names

if TYPE_CHECKING:
    from linloss._algebra.level_moments import LevelMoments


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Result):
    """A data set reduced to what 𝓛 needs. `a + b` summarises the rows of both."""

    n: int
    n_skipped: int
    n_features: int
    features: Names | None
    categories: dict[Hashable, Names]  # The levels of each, sorted.
    target: Hashable | None
    _columns: Names | None  # The features' labels, even where they are only pandas' numbers.
    _moments: "Moments | LevelMoments"

    def mean_loss(self, w: ParameterLike, b: ParameterLike = None) -> PerCandidate:
        """𝓛 for one θ or for K candidates, without the data."""
        candidates, flat = self._lined_up(check_theta(w, b))
        return candidates.unpack(self._moments.mean_losses(flat, candidates.b))

    def loss_and_gradient(
        self, w: ParameterLike, b: ParameterLike = None
    ) -> tuple[PerCandidate, Floats]:
        """𝓛 and its gradient, in w's order with b last, without the data."""
        candidates, flat = self._lined_up(check_theta(w, b))
        mean_losses, gradients = self._moments.mean_losses_and_gradients(flat, candidates.b)
        unpacked = unpack_flat_gradients(gradients, candidates, self.categories)
        return candidates.unpack(mean_losses), unpacked

    def fit(
        self,
        *,
        features: Iterable[Hashable] | None = None,
        intercept: bool = True,
        ridge: float = 0,
        standardize: bool = False,
    ) -> Fit:
        """The θ with the least 𝓛. Unlike `linloss.fit`, this cannot refine it on the data.

        `features` keeps only some, by name or, if they have none, by position. Categories stay.
        """
        method = check_method(intercept, ridge, standardize)
        summary = self if features is None else self._of_features(features)
        return summary._fit_of(summary._solved(method).solution, method)

    def slice_minimum(self, w: ParameterLike, b: float, parameters: Sequence[int]) -> Theta:
        """The nearest θ with the least 𝓛 when only these vary: the summary's features, then b."""
        candidates, (weights,) = self._lined_up(check_one_theta(w, b))
        if not set(parameters) <= set(range(self.n_features + 1)):
            raise value_error(
                "parameters must be positions from 0 to {last}, got {given!r}",
                last=self.n_features,
                given=parameters,
            )
        weights, b = weights.copy(), float(candidates.b[0])
        free = [i for i in range(self.n_features) if i in parameters]
        rest = self._moments.of_residual(weights, b).select(free).stack
        step = rest.solve(intercept=self.n_features in parameters).w
        weights[free] += step[0]
        if self.n_features in parameters:
            b += rest.best_b(step).item()
        return Theta(named_w(weights, self.features, self.categories), b)

    def _of_features(self, features: Iterable[Hashable]) -> "Summary":
        existing = self._columns or range(self.n_features)
        names, position_of = column_list("features", features, None), dict(zip(existing, count()))
        for name in names:
            if name not in position_of:
                raise value_error(
                    "the summary has no feature {name!r}; its features are {existing}",
                    name=name,
                    existing=list_names(existing) or "∅",
                )
        moments = self._moments.select([position_of[name] for name in names])
        named = None if self.features is None else names
        return replace(
            self, n_features=len(names), features=named, _columns=named, _moments=moments
        )

    def _solvable(self) -> Solvable:
        return self._moments.stack if isinstance(self._moments, Moments) else self._moments

    def _solved(self, method: Method) -> Solved:
        return solve(self._solvable(), method)

    def _fit_of(
        self, solution: Solution, method: Method, standard_errors: str = "classical"
    ) -> Fit:
        names = self.features, self.categories
        return Fit._of(solution, self.n, self.n_skipped, method, standard_errors, *names)

    def _with_moments(self, moments: "Moments | LevelMoments") -> "Summary":
        """Give the summary of the same columns for other rows."""
        categories = {role.name: tuple(levels) for role, levels in moments.levels.items()}
        return replace(
            self, n=moments.n, n_skipped=moments.n_skipped, categories=categories, _moments=moments
        )

    def __add__(self, other: "Summary") -> "Summary":
        if not isinstance(other, Summary):
            return NotImplemented
        if (self.features, self.n_features) != (other.features, other.n_features):
            raise value_error(
                "summaries must have the same features, in the same order, to be added: got "
                "{first} and {second}",
                first=self._list_features(),
                second=other._list_features(),
            )
        if list(self.categories) != list(other.categories):
            raise value_error(
                "summaries must have the same categories, in the same order, to be added: got "
                "({first}) and ({second})",
                first=list_names(list(self.categories)),
                second=list_names(list(other.categories)),
            )
        if None not in (self.target, other.target) and self.target != other.target:
            raise value_error(
                "summaries must have the same target to be added: got {first!r} and {second!r}",
                first=self.target,
                second=other.target,
            )
        target = other.target if self.target is None else self.target
        moments: Any = other._moments
        return replace(self, target=target)._with_moments(self._moments + moments)

    def __radd__(self, other: Any) -> "Summary":
        return self if other == 0 else NotImplemented  # `sum` starts from 0.

    def _list_features(self) -> str:
        return (
            f"({list_names(self.features)})"
            if self.features
            else Message("{n} unnamed", n=self.n_features)
        )

    def _lined_up(self, thetas: Thetas) -> tuple[Candidates, Floats]:
        """Also give a flat w for each candidate: the summary's features, then its levels."""
        columns = self._columns
        offer = Offer(
            Message("the summary"), self.n_features if columns is None else lambda: columns
        )
        return flat_weights(thetas, offer, columns, self.categories)

    def _elements(self, wording: Wording) -> list[Element]:
        names = [str(name) for name in self.features or ()]
        listed = wording.names(names) if names else wording.count(self.n_features)
        columns = wording.say("Features: {features}.", features=listed)
        for name, levels in self.categories.items():
            columns += " " + wording.say(
                "Levels of {name}: {levels}.", name=name, levels=wording.names(levels)
            )
        if self.target is not None:
            columns += " " + wording.say("Target: {target}.", target=self.target)
        title = Heading(wording.say("Summary of {examples}", examples=wording.examples(self.n)))
        return [title, Paragraph(columns), *skipped_note(wording, self.n_skipped)]

    def _in_brief(self, wording: Wording) -> list[tuple[str, str]]:
        return [("n", wording.count(self.n))]

"""The result of `summarize`. 𝓓 is fixed, so 𝓛 depends on θ alone, and needs no data."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from linloss._algebra.moments import Moments
from linloss._algebra.solution import Solution, best_thetas
from linloss._base.errors import Message, value_error
from linloss._base.types import Floats, Names, ParameterLike, PerCandidate
from linloss._inputs.line_up import Candidates, Offer
from linloss._inputs.summary_levels import flat_weights, unpack_flat_gradients
from linloss._inputs.theta import Thetas, check_one_theta, check_theta
from linloss._model.theta import Theta
from linloss._render.document import Element, Heading, Paragraph
from linloss._render.wording import Wording
from linloss._results.fit import Fit, by_name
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

    def fit(self, *, intercept: bool = True) -> Fit:
        """The θ with the least 𝓛. Unlike `linloss.fit`, this cannot refine it on the data."""
        return self._fit_of(self._solution(bool(intercept)), bool(intercept))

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
        return Theta(by_name(weights, self.features, self.categories), b)

    def _solution(self, intercept: bool) -> Solution:
        if isinstance(self._moments, Moments):
            return best_thetas(self._moments.stack, intercept)
        from linloss._algebra.level_solution import best_theta_with_levels

        return best_theta_with_levels(self._moments, intercept)

    def _fit_of(self, solution: Solution, intercept: bool) -> Fit:
        return Fit._of(solution, self.n, self.n_skipped, intercept, self.features, self.categories)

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

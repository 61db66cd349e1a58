"""The result of `summarize`. 𝓓 is fixed, so 𝓛 depends on θ alone, and needs no data."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from linloss._algebra.moments import Moments
from linloss._base.errors import Message, value_error
from linloss._base.types import Floats, Names, ParameterLike, PerCandidate
from linloss._inputs.line_up import Candidates, Offer, line_up
from linloss._inputs.theta import Thetas, check_one_theta, check_theta
from linloss._model.theta import Theta
from linloss._render.document import Element, Heading, Paragraph
from linloss._render.wording import Wording
from linloss._results.fit import Fit, by_name, fit_of
from linloss._results.result import Result, skipped_note
from linloss._sources.table import list_names


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Result):
    """A data set reduced to what 𝓛 needs. `a + b` summarises the rows of both."""

    n: int
    n_skipped: int
    n_features: int
    features: Names | None
    target: Hashable | None
    _columns: Names | None  # The features' labels, even where they are only pandas' numbers.
    _moments: Moments

    def mean_loss(self, w: ParameterLike, b: ParameterLike) -> PerCandidate:
        """𝓛 for one θ or for K candidates, without the data."""
        candidates = self._lined_up(check_theta(w, b))
        return candidates.unpack(self._moments.mean_losses(candidates.w, candidates.b))

    def loss_and_gradient(self, w: ParameterLike, b: ParameterLike) -> tuple[PerCandidate, Floats]:
        """𝓛 and its gradient, in w's order with b last, without the data."""
        candidates = self._lined_up(check_theta(w, b))
        mean_losses, gradients = self._moments.mean_losses_and_gradients(candidates.w, candidates.b)
        return candidates.unpack(mean_losses), candidates.unpack_gradients(gradients)

    def fit(self, *, intercept: bool = True) -> Fit:
        """The θ with the least 𝓛. Unlike `linloss.fit`, this cannot refine it on the data."""
        return fit_of(self._moments, self.features, bool(intercept))

    def slice_minimum(self, w: ParameterLike, b: float, parameters: Sequence[int]) -> Theta:
        """The nearest θ with the least 𝓛 when only these vary: the summary's features, then b."""
        candidates = self._lined_up(check_one_theta(w, b))
        if not set(parameters) <= set(range(self.n_features + 1)):
            raise value_error(
                "parameters must be positions from 0 to {last}, got {given!r}",
                last=self.n_features,
                given=parameters,
            )
        weights, b = candidates.w[0].copy(), float(candidates.b[0])
        free = [i for i in range(self.n_features) if i in parameters]
        rest = self._moments.of_residual(weights, b).select(free)
        step = rest.solve(intercept=self.n_features in parameters).w
        weights[free] += step
        if self.n_features in parameters:
            b += rest.best_b(step)
        return Theta(by_name(weights, self.features), b)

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
        if None not in (self.target, other.target) and self.target != other.target:
            raise value_error(
                "summaries must have the same target to be added: got {first!r} and {second!r}",
                first=self.target,
                second=other.target,
            )
        moments = self._moments + other._moments
        target = other.target if self.target is None else self.target
        return replace(
            self, n=moments.n, n_skipped=moments.n_skipped, target=target, _moments=moments
        )

    def __radd__(self, other: Any) -> "Summary":
        return self if other == 0 else NotImplemented  # `sum` starts from 0.

    def _list_features(self) -> str:
        return (
            f"({list_names(self.features)})"
            if self.features
            else Message("{n} unnamed", n=self.n_features)
        )

    def _lined_up(self, thetas: Thetas) -> Candidates:
        columns = self._columns
        offer = Offer(
            Message("the summary"), self.n_features if columns is None else lambda: columns
        )
        return line_up(thetas, offer).on_columns(columns, offer.owner)

    def _elements(self, wording: Wording) -> list[Element]:
        names = [str(name) for name in self.features or ()]
        listed = wording.names(names) if names else wording.count(self.n_features)
        columns = wording.say("Features: {features}.", features=listed)
        if self.target is not None:
            columns += " " + wording.say("Target: {target}.", target=self.target)
        title = Heading(wording.say("Summary of {examples}", examples=wording.examples(self.n)))
        return [title, Paragraph(columns), *skipped_note(wording, self.n_skipped)]

"""`mean_loss` and `loss_and_gradient`."""

from linloss._base.types import DataLike, Floats, Missing, ParameterLike, PerCandidate
from linloss._core import Totals, shortcut
from linloss._engine.passes import total
from linloss._inputs.data import Data, check_data
from linloss._inputs.faults import gradients_of
from linloss._inputs.line_up import Candidates
from linloss._inputs.theta import check_theta


def mean_loss(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> PerCandidate:
    """Compute 𝓛 = (1/N) Σ ℓ, or Σ s·ℓ / Σ s with sample weights s.

    The result is a float, or (K,) for K candidates, which share one pass over the data.

    >>> X, y = [[50, 2], [30, 1]], [200, 115]
    >>> mean_loss(X, y, [3, 10], 20)
    62.5
    >>> mean_loss(X, y, [3, 10], [20, 22.5])
    array([62.5 , 56.25])
    """
    result = shortcut("mean_loss", X, y, w, b, sample_weight, missing)
    if result is not None:
        return result
    data, candidates = check_data(X, y, check_theta(w, b), sample_weight, missing)
    totals = total("mean_loss", data, candidates)
    return candidates.unpack(totals.means()["mean_loss"])


def loss_and_gradient(
    X: DataLike,
    y: DataLike,
    w: ParameterLike,
    b: ParameterLike = None,
    *,
    sample_weight: DataLike = None,
    missing: Missing = "raise",
) -> tuple[PerCandidate, Floats]:
    """Compute 𝓛 and its gradient: ∂𝓛/∂wᵢ = (2/N) Σ (ŷ − y)·xᵢ, then ∂𝓛/∂b = (2/N) Σ (ŷ − y).

    The gradient is (d + 1,), in w's order with b last, or (K, d + 1) for K candidates. A
    category has one entry for each of its levels.

    >>> loss_and_gradient([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
    (62.5, array([-350.,  -15.,   -5.]))
    """
    result: tuple[float, Floats] | None = shortcut("gradient", X, y, w, b, sample_weight, missing)
    if result is not None:
        return result
    data, candidates = check_data(X, y, check_theta(w, b), sample_weight, missing)
    totals, gradients = loss_totals_and_gradients(data, candidates)
    return candidates.unpack(totals.means()["mean_loss"]), gradients


def loss_totals_and_gradients(data: Data, candidates: Candidates) -> tuple[Totals, Floats]:
    if data.levels:
        from linloss._engine.groups import total_gradients

        totals, by_level = total_gradients(data, candidates)
    else:
        totals, by_level = total("gradient", data, candidates), {}
    return totals, candidates.unpack_gradients(gradients_of(totals), by_level)

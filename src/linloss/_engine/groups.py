"""The passes with keys that the verbs need: for scores, for gradients and for summaries."""

import itertools
from functools import partial

import numpy as np

from linloss._algebra.products import SMALLEST_SUM, check_range
from linloss._algebra.tallies import Tallies
from linloss._base.types import Floats
from linloss._core import Totals
from linloss._engine.coding import Known
from linloss._engine.passes import job_for
from linloss._engine.records import WantedTally
from linloss._engine.tallying import Derived, Plan, tally
from linloss._inputs.data import Data
from linloss._inputs.faults import finite, underflow
from linloss._inputs.line_up import Candidates
from linloss._inputs.sizes import KeysByRole, check_fit_size, check_key_counts
from linloss._sources.keys import CodesOf, Key, Roles


def tally_scores(data: Data, candidates: Candidates) -> Tallies:
    """Keep each group's scores, in a tally for each candidate, beside the totals of "score"."""
    n_candidates = len(candidates.b)  # It is also the position of y among the copied columns.
    wanted = {k: WantedTally(data.by, "scores", [n_candidates, k]) for k in range(n_candidates)}
    return tally(data, Plan(job_for("score_and_errors", data, candidates), wanted)).sorted()


def tally_gaps(
    data: Data, candidates: Candidates, scores: Tallies, mean_losses: Floats, constants: Floats
) -> tuple[Totals, Floats]:
    """Run the task "gap", and give the same sums for each group: one per candidate, then Σ s².

    Each row's s is taken as a share of its group's Σ s.
    """
    groups, n_candidates = scores.by_name[0], len(candidates.b)
    plan = Plan(
        job_for("errors", data, candidates),
        {"gaps": WantedTally(data.by, "sums", range(n_candidates + 1), takes="gaps")},
        job_for("gap", data, candidates, constants),
        known=Known(scores.keys, {data.by: groups.codes}),
        derive=partial(
            _gap_terms, data.by, mean_losses, groups.sums[:, 0, 0], scores.weight_exponent
        ),
    )
    gaps = tally(data, plan)
    return gaps.totals, gaps.by_name["gaps"].sums[:, 0, 1:]


@np.errstate(over="ignore", invalid="ignore")  # That happens only in rows of no weight.
def _gap_terms(
    by: Roles,
    mean_losses: Floats,
    weights: Floats,
    weight_exponent: int,
    rows: Floats,
    codes_of: CodesOf,
) -> Derived:
    """Give (s·(δ − δ̄)/𝓛)², where δ is ℓ less that of the group's best."""
    groups, n_candidates = codes_of(by), mean_losses.shape[1]
    losses, own_means = np.square(rows[:, :n_candidates].T), mean_losses.T[:, groups]
    best = own_means.argmin(axis=0), np.arange(len(rows))
    shares = np.ldexp(rows[:, -1], -weight_exponent) / weights[groups]
    deviations = ((losses - losses[best]) - (own_means - own_means[best])) * shares
    deviations /= np.where(own_means > 0, own_means, np.inf)
    return {"gaps": np.vstack([deviations**2, shares**2, rows[:, -1] > 0]).T}


def total_gradients(data: Data, candidates: Candidates) -> tuple[Totals, dict[Key, Floats]]:
    """Run the task "gradient", and give ∂𝓛/∂w for each category's levels, as (K, levels)."""
    wanted = {role: WantedTally((role,), "sums", range(len(candidates.b))) for role in data.levels}
    copy, overall = job_for("errors", data, candidates), job_for("gradient", data, candidates)
    # Keys keep their order through a merge, so each code is still the model's.
    tallies = tally(data, Plan(copy, wanted, overall, known=Known(data.levels, {})))
    by_level = {}
    for role in data.levels:
        sums = tallies.by_name[role].sums.sum(axis=1)
        by_level[role] = finite(2 * sums[:, 1:].T / sums[:, 0].sum())
    return tallies.totals, by_level


def tally_products(data: Data) -> Tallies:
    """Keep what each group's moments need.

    The tallies are named by their categories, as `LevelMoments` describes.
    """
    columns = range(data.n_features + 1)
    wanted: dict[Roles, WantedTally] = {(): WantedTally(data.by, "products", columns)}
    for role in data.categories:
        wanted[(role,)] = WantedTally((*data.by, role), "sums", columns)
    for pair in itertools.combinations(data.categories, 2):
        wanted[pair] = WantedTally((*data.by, *pair), "weights")
    check_size = partial(_check_size, data.n_features, data.categories, data.by)
    plan = Plan(job_for("features", data), wanted, check_size=check_size)
    tallies = tally(data, plan).sorted()
    check_size(tallies.keys, len(tallies.by_name[()].codes))  # Partitions were checked apart.
    check_range(tallies.by_name[()].sums)
    sizes = tallies.totals.exact_sums()[:, 0]  # These show squares that underflow to 0.
    if ((sizes > 0) & (sizes < SMALLEST_SUM**0.5)).any():
        raise underflow()
    for role in data.categories:
        check_range(tallies.by_name[(role,)].sums[..., :1])
    return tallies


def _check_size(
    n_features: int, categories: Roles, by: Roles, keys: KeysByRole, n_groups: int
) -> None:
    check_key_counts(keys, n_groups)
    levels, groups = ({role: keys[role] for role in roles} for roles in (categories, by))
    check_fit_size(n_features, levels, groups, n_groups)

"""The same bits everywhere with groups and categories, and the same folds.

As in `test_digests.py`, the inputs come from integer arithmetic, and the values behind the
digests are checked against plain NumPy.
"""

import functools

import numpy as np
import pytest
from core.bits import digests, numbers

import linloss
from linloss._core import deal_folds

DIGESTS = {
    "predict": "fd7276e31d1e2f3d",
    "gradient": "9b1475a4433e00a3",
    "score by few": "b0d19a637f6a4ba4",
    "compare by few": "d468a23eadc2f5b7",
    "score by many": "0b3a89868b51590b",
    "compare by many": "083f3adb3fb19e6a",
}
N = 70_001
FIELDS = ("n", "mean_loss", "mae", "mean_error", "max_error", "worst_row", "r2")


def keys(seed, count):
    return ((numbers(seed, N) + 1) / 2 * count).astype(np.int64)


@functools.cache
def make_table():
    table = {name: numbers(seed, N) for seed, name in enumerate(["a", "b", "y"], 1)}
    return table | {
        "s": numbers(4, N) + 1.5,
        "city": np.array([f"city {i}" for i in range(300)])[keys(5, 300)],
        "kind": keys(6, 3),
        "few": keys(7, 5),
        # These keys need more than the 32 bits of a C long on Windows.
        "many": keys(8, 30_000) * (2**33 + 1),
    }


def make_w(seed):
    return {
        "a": numbers(seed, 2)[0],
        "city": {f"city {i}": weight for i, weight in enumerate(numbers(seed + 1, 300))},
        "b": numbers(seed, 2)[1],
        "kind": dict(enumerate(numbers(seed + 2, 3))),
    }


def errors_of(w):
    table = make_table()
    y_hat = np.full(N, 0.25)
    for name, weight in w.items():
        column = table[name]
        y_hat += (
            [weight[key] for key in column.tolist()]
            if name in ("city", "kind")
            else weight * column
        )
    return y_hat - table["y"]


def results():
    table, w, weighted = make_table(), make_w(10), {"sample_weight": "s"}
    models = {"A": (w, 0.25), "B": (make_w(20), 0.25)}
    found = {
        "predict": linloss.predict(table, w, 0.25),
        "gradient": np.append(*linloss.loss_and_gradient(table, "y", w, 0.25, **weighted)),
    }
    for by in ("few", "many"):
        scores = linloss.score(table, "y", w, 0.25, by=by, **weighted).columns()
        found[f"score by {by}"] = np.array([scores[field] for field in FIELDS])
        ranks = linloss.compare(table, "y", models, by=by, **weighted)
        found[f"compare by {by}"] = [
            [each.mean_loss[name], each.gap[name], each.gap_standard_error[name]]
            for each in (ranks.overall, *(ranks[key] for key in list(ranks)[:200]))
            for name in models
        ]
    return found


@pytest.mark.parametrize("threads", [1, 3])
def test_keyed_results_have_the_stored_bits(kernel, threads):
    with linloss.config_context(threads=threads):
        assert digests(results()) == DIGESTS


def test_the_stored_results_follow_from_numpy():
    table, found = make_table(), results()
    s, errors, others = table["s"], errors_of(make_w(10)), errors_of(make_w(20))
    assert np.array_equal(found["predict"] - table["y"], errors)
    by_kind = 2 * np.bincount(table["kind"], s * errors) / s.sum()
    assert found["gradient"][-4:] == pytest.approx([*by_kind, by_kind.sum()], rel=1e-10)
    for by in ("few", "many"):
        group = np.unique(table[by], return_inverse=True)[1]
        A, B = (np.bincount(group, s * e**2) / np.bincount(group, s) for e in (errors, others))
        np.testing.assert_allclose(found[f"score by {by}"][1], A, rtol=1e-12)
        compared = np.array(found[f"compare by {by}"])[2:, 0].reshape(-1, 2)
        np.testing.assert_allclose(compared, np.column_stack([A, B])[:200], rtol=1e-12)


def test_the_folds_are_the_stored_ones():
    assert deal_folds(5, 0, 0, 10).tolist() == [4, 0, 1, 3, 2, 1, 4, 0, 3, 2]
    assert deal_folds(7, 2**63 + 5, 2**40 + 3, 10).tolist() == [3, 1, 3, 6, 5, 2, 4, 0, 1, 5]


@pytest.mark.parametrize("by", ["few", "many"])
def test_each_group_of_a_fit_has_its_own_least_squares(kernel, by):
    table = make_table()
    fits = linloss.fit(table, "y", features=["a"], by=by)
    distinct, counts = np.unique(table[by], return_counts=True)
    assert list(fits) == distinct.tolist()
    for key in distinct[np.argsort(counts)[-5:]]:
        rows = table[by] == key
        slope, intercept = np.polyfit(table["a"][rows], table["y"][rows], 1)
        theta = fits[key].theta
        assert (theta.w["a"], theta.b) == pytest.approx((slope, intercept), rel=1e-9)

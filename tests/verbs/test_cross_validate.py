"""Each held-out loss is what a fit without those rows gives."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from keyed import houses, rows_of
from numpy.testing import assert_allclose

import linloss
from linloss._core import deal_folds

FEATURES = {"features": ["surface", "rooms"]}


def refit(X, y, s, d, ridge, standardize, intercept):
    """Solve by the book, where the first d columns are features and the others are levels."""
    s = s / s.sum()
    x_mean, y_mean = s @ X * intercept, s @ y * intercept
    scales = np.ones(X.shape[1])
    if standardize and ridge:
        scales[:d] = np.sqrt(s @ (X - s @ X) ** 2)[:d] * (np.ptp(X[:, :d], axis=0) > 0)
    A = np.vstack([(X - x_mean) * np.sqrt(s)[:, None] * (scales > 0), np.diag(scales) * ridge**0.5])
    A[np.abs(A) < 1e-13] = 0
    w = np.linalg.lstsq(A, np.append((y - y_mean) * np.sqrt(s), 0 * scales), 1e-11)[0]
    return w, y_mean - x_mean @ w


def by_refitting(table, folds, features, categories, ridges, standardize, intercept):
    """Give each row's held-out losses, with NaN where it is skipped or not determined."""
    y, s = table["price"], table["s"]
    levels = [table[name] == level for name in categories for level in np.unique(table[name])]
    X = np.column_stack([np.empty((len(y), 0)), *(table[name] for name in features), *levels])
    full, d = np.column_stack([X, np.full(len(y), intercept)]), len(features)
    losses = np.full((len(y), len(ridges)), np.nan)
    for fold in np.unique(folds[s > 0]):
        training, held = (folds != fold) & (s > 0), (folds == fold) & (s > 0)
        if not training.any():
            continue
        held &= ~X[:, d:][:, ~X[training, d:].any(axis=0)].any(axis=1)
        if 0 in ridges:
            outside = full - full @ np.linalg.pinv(full[training], 1e-11) @ full[training]
            held &= np.abs(outside).max(axis=1) < 1e-7
        for k, ridge in enumerate(ridges):
            w, b = refit(X[training], y[training], s[training], d, ridge, standardize, intercept)
            losses[held, k] = (X[held] @ w + b - y[held]) ** 2
    return losses


@settings(max_examples=300)
@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([9, 20, 45]),
    way=st.sampled_from(["rows", "loo", "groups", "dealt groups"]),
    features=st.lists(
        st.sampled_from(["surface", "rooms", "twice", "rare", "same"]), unique=True, min_size=1
    ),
    categories=st.lists(st.sampled_from(["city", "kind", "region"]), unique=True),
    ridges=st.lists(st.sampled_from([0, 0.01, 3]), unique=True, min_size=1),
    weighted=st.booleans(),
    standardize=st.booleans(),
    intercept=st.booleans(),
)
def test_each_held_out_loss_is_that_of_a_refit(
    seed, n, way, features, categories, ridges, weighted, standardize, intercept
):
    table = houses(n, seed)
    table |= {"twice": 2 * table["rooms"], "rare": np.arange(n) == 3, "same": np.full(n, 0.3)}
    table["region"] = table["city"] < "city 3"
    if way == "loo" and any(ridges):
        standardize, weighted = False, weighted and not categories
    table["s"] = np.where(np.arange(n) == 5, 0, table["s"] if weighted else 1.0)
    table["team"] = np.arange(n) % 4 * 10
    folds, options = {
        "rows": (deal_folds(3, seed, 0, n), {"folds": 3, "seed": seed}),
        "loo": (np.arange(n), {"folds": "loo"}),
        "groups": (table["team"], {"by": "team"}),
        "dealt groups": (
            deal_folds(3, seed, 0, 4)[table["team"] // 10],
            {"by": "team", "folds": 3, "seed": seed},
        ),
    }[way]
    common = {
        "features": features,
        "categories": categories,
        "standardize": standardize,
        "intercept": intercept,
        "sample_weight": "s",
    }
    losses = by_refitting(table, folds, features, categories, ridges, standardize, intercept)
    scored = ~np.isnan(losses[:, 0])
    if not scored.any():
        with pytest.raises(ValueError, match="no held-out row can be scored"):
            linloss.cross_validate(table, "price", ridge=ridges, **common, **options)
        return
    result = linloss.cross_validate(table, "price", ridge=ridges, **common, **options)
    losses, folds, s, y = losses[scored], folds[scored], table["s"][scored], table["price"][scored]
    assert (result.n, result.n_unseen, result.n_skipped) == (len(s), n - 1 - len(s), 1)
    assert list(result.mean_loss_by_ridge) == ridges
    assert_allclose(list(result.mean_loss_by_ridge.values()), s @ losses / s.sum(), rtol=1e-9)
    assert result.mean_loss == min(result.mean_loss_by_ridge.values())
    best = losses[:, ridges.index(result.ridge)]
    by_fold = {
        fold: np.average(best[folds == fold], weights=s[folds == fold]) for fold in np.unique(folds)
    }
    if way != "loo":
        assert {
            fold: loss for fold, loss in result.fold_mean_loss.items() if loss == loss
        } == pytest.approx(by_fold, rel=1e-9)
    if len(by_fold) > 1:
        deviation = np.std(list(by_fold.values()), ddof=1)
        error = deviation / len(by_fold) ** 0.5
        assert result.standard_error == pytest.approx(error, abs=1e-7 * result.mean_loss)
        assert result.r2 == pytest.approx(
            1 - result.mean_loss / np.cov(y, aweights=s, ddof=0), rel=1e-7
        )
    whole = linloss.fit(table, "price", ridge=result.ridge, **common)
    assert result.fit.mean_loss == pytest.approx(whole.mean_loss)


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_leaving_out_a_far_outlier_is_exact(ridge):
    table = houses(40)
    table["surface"][7], table["s"] = 1e10, np.ones(40)
    result = linloss.cross_validate(table, "price", **FEATURES, folds="loo", ridge=ridge)
    others = linloss.fit(rows_of(table, np.arange(40) != 7), "price", **FEATURES, ridge=ridge)
    assert result.n_unseen == 0
    assert result.mean_loss == pytest.approx(
        linloss.losses(table, "price", others)[7] / 40, rel=1e-9
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_leave_one_out_keeps_its_digits_with_features_in_any_unit(weighted):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(60, 5)) + rng.normal(size=(60, 1))) * [1e-3, 1e9, 1, 1e-6, 1e12]
    y, s = (
        X @ [1e3, 1e-9, 1, 1e6, 1e-12] + rng.normal(size=60),
        rng.random(60) if weighted else None,
    )
    options = {"ridge": [1e-12, 1e-6, 1], "sample_weight": s}
    quick, slow = (linloss.cross_validate(X, y, folds=folds, **options) for folds in ("loo", 60))
    assert quick.mean_loss_by_ridge == pytest.approx(slow.mean_loss_by_ridge, rel=1e-9)


def test_each_run_of_rows_is_dealt_to_all_the_folds_in_any_order():
    runs = deal_folds(4, 0, 0, 96_000).reshape(-1, 4)
    assert (np.sort(runs) == np.arange(4)).all()
    orders, counts = np.unique(runs, axis=0, return_counts=True)
    assert (len(orders), 900 < counts.min() < counts.max() < 1100) == (24, True)
    assert deal_folds(4, 0, 7, 6).tolist() == runs.ravel()[7:13].tolist()
    assert deal_folds(4, 1, 0, 40).tolist() != runs.ravel()[:40].tolist()


def test_rows_are_dealt_before_any_is_skipped():
    table = houses(50)
    table["rooms"][[1, 2, 30]] = np.nan
    options = {**FEATURES, "missing": "skip"}
    dealt = linloss.cross_validate(table, "price", **options)
    assert (
        dealt.fold_mean_loss
        == linloss.cross_validate(
            table, "price", by=deal_folds(10, 0, 0, 50), **options
        ).fold_mean_loss
    )
    table["rooms"][deal_folds(10, 0, 0, 50) == 4], table["city"][0] = np.nan, "alone"
    emptied = linloss.cross_validate(table, "price", **options, categories=["city"])
    grouped = linloss.cross_validate(
        table, "price", **options, categories=["city"], by=deal_folds(10, 0, 0, 50)
    )
    assert (4 in emptied.fold_mean_loss, emptied.fold_mean_loss) == (
        False,
        pytest.approx(grouped.fold_mean_loss),
    )


def test_the_result_prints_pickles_and_gives_json():
    table = houses(100)
    table["city"][0] = "alone"
    result = linloss.cross_validate(
        table, "price", **FEATURES, categories=["city"], ridge=[0, 0.01, 1]
    )
    assert pickle.loads(pickle.dumps(result)) == result
    content = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (content["n"], content["n_unseen"], content["fit"]["n"]) == (99, 1, 100)
    for words in ("held out", "training", "slightly flattering", "lack their level"):
        assert words in " ".join(result.to_text().split())
    with linloss.config_context(lang="fr"):
        assert "flatteuses" in result.to_html()
    alone = linloss.cross_validate(table, "price", **FEATURES, folds="loo")
    assert ("flattering" in alone.to_text(), "fold_mean_loss" in alone.to_dict()) == (False, False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"folds": 31}, "31 folds need at least as many rows, got 30"),
        ({"folds": 30, "sample_weight": np.arange(30)}, "as many rows, got 29"),
        ({"folds": 5, "by": "year"}, "5 folds need at least as many groups, but by gives 4"),
        ({"by": [1] * 30}, "by gives 1"),
        ({"folds": 1}, "2 or more"),
        ({"folds": 2.5}, "whole number"),
        ({"ridge": [0, -1]}, "0 or more, got -1"),
        ({"ridge": []}, "empty list"),
        ({"seed": None}, "seed must be a whole number"),
        ({"by": "city", "categories": ["city"]}, "in both by and categories"),
        ({"by": "city", "folds": "loo"}, "only one of them"),
        ({"folds": "loo", "ridge": 1, "standardize": True}, "cannot be exact.*folds=10"),
        (
            {"folds": "loo", "ridge": 1, "categories": ["kind"], "sample_weight": "s"},
            "cannot be exact.*folds=10",
        ),
        ({"categories": ["id"]}, "no held-out row can be scored"),
    ],
)
def test_what_cannot_be_done_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        linloss.cross_validate(houses(30) | {"id": np.arange(30)}, "price", **FEATURES, **options)


def test_rows_in_no_certain_order_are_not_dealt():
    pl = pytest.importorskip("polars")
    query = pl.LazyFrame(houses(30)).unique("price")
    with pytest.raises(ValueError, match="held out by their position"):
        linloss.cross_validate(query, "price", **FEATURES)
    assert linloss.cross_validate(query, "price", **FEATURES, by="year").n == 30


def test_groups_without_a_name_are_not_taken_for_a_category_named_key():
    table = {"key": list("ab" * 6), "y": np.arange(12.0), "third": np.arange(12) // 4}
    by_values = linloss.cross_validate(table, "y", categories=["key"], by=table["third"])
    # The errors are 5 and 7, twice each, in the outer thirds, and ±1 in the middle one.
    assert by_values.mean_loss == pytest.approx(25)
    with pytest.raises(ValueError, match="in both by and categories"):
        linloss.cross_validate(table, "y", categories=["key"], by="key")

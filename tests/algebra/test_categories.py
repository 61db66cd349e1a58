"""Fits and summaries with categories, against a one-hot matrix."""

import pickle
import tracemalloc

import numpy as np
import pytest
from keyed import design, flat, houses, is_baseline, rows_of
from numpy.testing import assert_allclose

import linloss

COLUMNS = {"features": ["surface", "rooms"], "categories": ["kind", "city"]}


def by_one_hot(table, w, intercept, s):
    """Give the least-norm w, b, 𝓛, the rank, and the errors of w and b if the rank is full."""
    free = ~is_baseline(w, intercept)
    X, y = design(table, w)[:, free], table["price"]
    x_mean, y_mean = (np.average(each, 0, s) * intercept for each in (X, y))
    root = np.sqrt(s)
    weights, _, rank, _ = np.linalg.lstsq((X - x_mean) * root[:, None], (y - y_mean) * root, 1e-11)
    b = y_mean - x_mean @ weights
    loss = np.average((X @ weights + b - y) ** 2, weights=s)
    full = np.column_stack([X, np.ones(len(y))][: 1 + intercept]) * root[:, None]
    variance = loss * s.sum() / max(len(y) - rank - intercept, 1)
    errors = np.sqrt(variance * np.diag(np.linalg.pinv(full.T @ full)))
    return free, weights, b, loss, rank + intercept, errors


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "categories", [["city"], ["kind", "city"], ["city", "kind", "year"]], ids=str
)
def test_the_fit_is_that_of_a_one_hot_matrix(kernel, categories, weighted, intercept):
    table = houses()
    best = linloss.fit(
        table,
        "price",
        features=["surface", "rooms"],
        categories=categories,
        intercept=intercept,
        sample_weight="s" if weighted else None,
    )
    s = table["s"] if weighted else np.ones(600)
    free, w, b, loss, rank, errors = by_one_hot(table, best.w, intercept, s)
    assert list(best.w) == ["surface", "rooms", *categories]
    assert_allclose(np.array(flat(best.w))[free], w, rtol=1e-9)
    assert not np.array(flat(best.w))[~free].any()
    assert (best.b, best.mean_loss) == pytest.approx((b, loss), rel=1e-10)
    assert (best.rank, best.unique) == (rank, True)
    own = np.array([*flat(best.w_standard_error), best.b_standard_error])
    assert_allclose(own[np.append(free, intercept)], errors, rtol=1e-8)
    assert np.isnan(own[~np.append(free, intercept)]).all()
    assert best.r2 == pytest.approx(linloss.score(table, "price", best, sample_weight=s).r2)


def test_credit_agrees_with_statsmodels(data_folder):
    pytest.importorskip("pyarrow")
    best = linloss.fit(
        data_folder / "Credit.csv",
        "Balance",
        features=["Income", "Limit"],
        categories=["Student", "Ethnicity"],
    )
    found = best.b, best.w["Income"], best.w_standard_error["Income"], best.mean_loss
    expected = -441.8124699064068, -7.899166517164594, 0.24350318756249914, 10760.413976952093
    assert found == pytest.approx(expected, rel=1e-11)
    assert best.w["Student"] == pytest.approx({"No": 0, "Yes": 426.61886618511414}, rel=1e-11)
    assert best.w["Ethnicity"]["Asian"] == pytest.approx(15.696244200629103, rel=1e-10)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_a_deficient_rank_gives_the_least_norm(seed, intercept):
    table = houses(n=[8, 14, 300][seed % 3], seed=seed)
    number = np.array([int(city[-1]) for city in table["city"]])
    table |= {"region": number // 3, "population": 0.1 * (number + 1.0) ** 2}
    categories = np.random.default_rng(seed).permutation(["region", "city", "kind"]).tolist()
    best = linloss.fit(
        table,
        "price",
        features=["surface", "population"],
        categories=categories,
        intercept=intercept,
        sample_weight="s",
    )
    free, w, b, loss, rank, errors = by_one_hot(table, best.w, intercept, table["s"])
    assert (best.rank, best.unique) == (rank, False)
    assert_allclose([*np.array(flat(best.w))[free], best.b], [*w, b], rtol=1e-7, atol=1e-8)
    assert best.mean_loss == pytest.approx(loss, abs=1e-12)
    assert np.isnan(best.w_standard_error["population"])
    if len(table["s"]) == 300:
        assert best.w_standard_error["surface"] == pytest.approx(errors[0])


def test_large_offsets_and_a_near_perfect_fit_lose_no_digits(kernel):
    table = houses(n=20_000)
    effects = np.array([int(city[-1]) for city in table["city"]]) * 1000 + table["kind"] * 500
    table["time"] = 1.7e9 + np.round(table["surface"] * 1024) / 1024
    noise = np.random.default_rng(1).integers(-9, 10, 20_000) * 2.0**-26
    table["price"] = 2 * (table["time"] - 1.7e9) + effects + noise
    options = {"features": ["time"], "categories": ["city", "kind"]}
    best, of_noise = linloss.fit(table, "price", **options), linloss.fit(table, noise, **options)
    assert best.w["time"] == pytest.approx(2 + of_noise.w["time"], rel=1e-14)
    assert best.mean_loss == pytest.approx(of_noise.mean_loss, rel=1e-4)


def test_categories_alone_give_the_means_of_the_levels():
    table = {"city": ["b", "a", "b", "a"], "price": [5, 1, 7, 3]}
    best = linloss.fit(table, "price", categories="city")
    assert (best.w, best.b, best.mean_loss) == ({"city": {"a": 0, "b": 4}}, 2, pytest.approx(1))
    assert linloss.fit(table, "price", categories=["city"], intercept=False).w == {
        "city": {"a": 2, "b": 6}
    }
    assert np.isnan(linloss.fit(table, [0.1] * 4, features=[], categories=["city"]).r2)


def test_a_level_with_only_skipped_rows_gets_no_weight():
    table = houses(60)
    table["city"][:3] = "a ghost town", None, "another"
    table["s"][0], table["surface"][2] = 0, np.nan
    options = {**COLUMNS, "sample_weight": "s", "missing": "skip"}
    best = linloss.fit(table, "price", **options)
    clean = linloss.fit(rows_of(table, slice(3, None)), "price", **options)
    assert (best.n, best.n_skipped, list(best.w["city"])) == (57, 3, list(clean.w["city"]))
    assert flat(best.w) == pytest.approx(flat(clean.w))


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_sample_weights_are_relative(scale):
    table = houses(5000)
    usual = linloss.fit(table, "price", **COLUMNS, sample_weight="s")
    scaled = linloss.fit(table, "price", **COLUMNS, sample_weight=table["s"] * scale)
    assert flat(scaled.w) == pytest.approx(flat(usual.w), rel=1e-11)


@pytest.mark.parametrize(("scale", "cause"), [(1e-170, "underflow"), (1e170, "overflow")])
def test_squares_out_of_range_are_refused(scale, cause):
    table = houses()
    with pytest.raises(ValueError, match=cause):
        linloss.fit(table | {"rooms": table["rooms"] * scale}, "price", **COLUMNS)


def test_summaries_that_saw_different_levels_merge():
    table = houses()
    is_early = (table["city"] < "city 2") & (table["kind"] < 12)
    table["s"] = np.where(is_early, 1e13, 1e15) * table["s"]
    options = {**COLUMNS, "sample_weight": "s"}
    parts = [
        linloss.summarize(rows_of(table, rows), "price", **options)
        for rows in (is_early, ~is_early)
    ]
    merged, whole = sum(pickle.loads(pickle.dumps(parts))), linloss.fit(table, "price", **options)
    assert parts[0].categories == {"kind": (2, 7), "city": ("city 0", "city 1")}
    assert (merged.n, len(merged.categories["city"])) == (600, 7)
    assert flat(merged.fit().w) == pytest.approx(flat(whole.w), rel=1e-11)
    with pytest.raises(ValueError, match="same categories"):
        merged + linloss.summarize(table, "price", features=COLUMNS["features"])


def test_a_summary_scores_models_as_the_data_do():
    table = houses()
    summary = linloss.summarize(table, "price", **COLUMNS)
    cities = {f"city {i}": [i, -2.0 * i] for i in (9, 3, 1, 0, 2, 4, 6, 5)}
    for w in (
        {"city": cities, "surface": 3, "kind": {12: 1, 2: 0, 7: [4, 5]}},
        {"rooms": 2, "kind": {12: 1, 2: 0, 7: 4}},
        {"surface": 3},
    ):
        loss, gradient = linloss.loss_and_gradient(table, "price", w, 20)
        assert_allclose(summary.mean_loss(w, 20), loss, rtol=1e-12)
        assert_allclose(summary.loss_and_gradient(w, 20)[1], gradient, rtol=1e-10)
    best = summary.fit()
    moved = summary.slice_minimum(best.w | {"surface": 9}, 0, [0, 2])
    assert (*flat(moved.w), moved.b) == pytest.approx((*flat(best.w), best.b))
    for w, cause in [
        ({"kind": {2: 0, 7: 1}}, "levels of 'kind' for which w has no weight: 12"),
        ({"kind": 1}, "'kind' must be a category both"),
        ([3, 10], "by name"),
    ]:
        with pytest.raises(ValueError, match=cause):
            summary.mean_loss(w, 0)


@pytest.mark.slow
def test_many_levels_need_no_one_hot_matrix():
    rng = np.random.default_rng(0)
    shop, month, x = rng.integers(0, 200_000, 10**6), rng.integers(0, 3, 10**6), rng.random(10**6)
    table = {"shop": shop, "month": month, "x": x, "y": 2 * x + np.cos(shop) + month}
    tracemalloc.start()
    best = linloss.fit(table, "y", features=["x"], categories=["month", "shop"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (best.w["x"], best.w["month"][2]) == pytest.approx((2, 2), rel=1e-12)
    assert linloss.mean_loss(table, "y", best) < 1e-25
    assert peak < 300e6


def test_too_many_levels_are_refused_with_their_sizes():
    table = {"a": np.arange(3000), "b": np.arange(3000) + 7, "y": np.ones(3000)}
    with pytest.raises(
        ValueError, match=r"2048, got 0 features.*3000 or more keys in 'b' \(such as 3006"
    ):
        linloss.fit(table, "y", categories=["a", "b"])
    table["b"] %= 100
    with pytest.raises(ValueError, match="need 900000000 sums, and the limit is 268435456"):
        linloss.fit(table, "y", categories=["a", "b"], by="a")


def test_nothing_becomes_a_category_by_itself():
    with pytest.raises(TypeError, match=r"got text.*categories=\['city'\]"):
        linloss.fit(houses(), "price", features=["surface", "city"])
    with pytest.raises(ValueError, match="both features and categories"):
        linloss.fit(houses(), "price", features=["rooms"], categories=["rooms"])
    with pytest.raises(ValueError, match="categories must not include the target"):
        linloss.fit(houses(), "year", categories=["year"])
    with pytest.raises(TypeError, match="X has no column names"):
        linloss.fit([[1, 2], [3, 4]], [1, 2], categories=[0])


def test_the_print_marks_baselines_and_cuts_long_categories_short():
    text = linloss.fit(houses(levels=(50, 2)), "price", **COLUMNS).to_text()
    assert text.count("baseline") == 2
    assert ("kind = 7" in text, "⋯" in text, "Rank: 53 of 53" in text) == (True, True, True)
    assert text.count("city = ") == 8


def test_a_baseline_of_almost_no_weight_keeps_its_digits():
    table = houses()
    light, lighter = (
        linloss.fit(table, "price", **COLUMNS, sample_weight=np.where(table["kind"] == 2, s, 1))
        for s in (1e-12, 1e-20)
    )
    assert flat(lighter.w) == pytest.approx(flat(light.w), rel=1e-9)


def test_features_are_never_dropped_because_another_column_is_named():
    table = {name: houses()[name] for name in ("rooms", "city", "year")}
    y = houses()["price"]
    assert list(linloss.fit(table, y, categories=["city"]).w) == ["rooms", "year", "city"]
    with pytest.raises(ValueError, match="features must be named too"):
        linloss.fit(table, y, categories=["city"], by="year")


def test_y_is_not_its_own_category():
    frame = pytest.importorskip("pandas").DataFrame(houses())
    with pytest.raises(ValueError, match="must not include the target 'year'"):
        linloss.fit(frame, frame["year"], features=["rooms"], categories=["year"])


def test_squares_that_underflow_to_0_are_refused():
    with pytest.raises(ValueError, match="underflow"):
        linloss.fit([-1e-170, 1e-170] * 3, [0, 1] * 3, by=[0] * 6)

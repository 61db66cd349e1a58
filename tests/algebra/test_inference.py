"""Ridge, p-values, intervals, and robust and clustered standard errors."""

import json
import subprocess
import sys

import numpy as np
import pytest
from keyed import design, flat, houses, is_baseline, rows_of
from numpy.testing import assert_allclose

import linloss

FEATURES = ["surface", "rooms"]


def with_b(w, b):
    return np.array([*flat(w), b])


def uneven_houses(n=400):
    table = houses(n)
    rng = np.random.default_rng(1)
    table["agency"] = rng.integers(0, 25, n)
    table["price"] += table["surface"] * rng.normal(0, 0.2, n) + np.cos(table["agency"]) * 9
    return table


def by_statsmodels(table, best, s, **covariance):
    sm = pytest.importorskip("statsmodels.api")
    free = np.append(~is_baseline(best.w, best.intercept), best.intercept)
    X = np.column_stack([design(table, best.w), np.ones(len(s))])[:, free]
    return free, sm.WLS(table["price"], X, s).fit(use_t=True, **covariance)


@pytest.mark.parametrize("kind", ["classical", "robust", "clustered"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("categories", [[], ["city"], ["kind", "city", "year"]], ids=str)
def test_inference_agrees_with_statsmodels(categories, weighted, intercept, kind):
    table = uneven_houses()
    ours, theirs = {
        "classical": ({}, {}),
        "robust": ({"standard_errors": "robust"}, {"cov_type": "HC3"}),
        "clustered": (
            {"cluster": "agency"},
            {"cov_type": "cluster", "cov_kwds": {"groups": table["agency"]}},
        ),
    }[kind]
    options = {"intercept": intercept, "sample_weight": "s" if weighted else None, **ours}
    best = linloss.fit(table, "price", features=FEATURES, categories=categories, **options)
    free, peer = by_statsmodels(table, best, table["s"] if weighted else np.ones(400), **theirs)
    errors = with_b(best.w_standard_error, best.b_standard_error)
    assert_allclose(errors[free], peer.bse, rtol=1e-9)
    assert np.isnan(errors[~free]).all()
    assert_allclose(with_b(best.w_p_value, best.b_p_value)[free], peer.pvalues, rtol=1e-6)
    ends = np.column_stack([with_b(*end)[free] for end in best.interval(0.9)])
    assert_allclose(ends, peer.conf_int(0.1), rtol=1e-8)
    assert (best.adjusted_r2, best.standard_errors) == (pytest.approx(peer.rsquared_adj), kind)


def test_credit_has_the_known_values(data_folder):
    pytest.importorskip("pyarrow")
    arguments = data_folder / "Credit.csv", "Balance"
    columns = {"features": ["Income", "Limit"], "categories": ["Student", "Ethnicity"]}
    best = linloss.fit(*arguments, **columns)
    found = (
        best.w_p_value["Ethnicity"]["Asian"],
        best.adjusted_r2,
        linloss.fit(*arguments, **columns, standard_errors="robust").w_standard_error["Income"],
        linloss.cross_validate(*arguments, **columns, folds="loo").mean_loss,
    )
    expected = 0.28844681507364583, 0.9483188103613615, 0.23074926315328248, 11115.432701200252
    assert found == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    "options", [{"standard_errors": "robust"}, {"cluster": "agency"}, {"ridge": 0.1}], ids=str
)
@pytest.mark.parametrize("categories", [[], ["kind", "city"]], ids=str)
@pytest.mark.parametrize("by", [["year"], ["year", "half"]], ids=str)
def test_each_group_has_the_errors_of_its_rows_alone(by, categories, options):
    table = uneven_houses(500)
    table["half"], table["s"][::9] = np.arange(500) % 2, 0
    table["half"][0], table["city"][table["year"] == 2021] = 7, "city 3"
    options = {"features": FEATURES, "categories": categories, "sample_weight": "s", **options}
    groups = linloss.fit(table, "price", by=by, **options)
    alone = [linloss.fit(table, "price", **options)]
    for key in groups:
        rows = (np.column_stack([table[name] for name in by]) == key).all(axis=1)
        alone.append(linloss.fit(rows_of(table, rows), "price", **options))
    for found, expected in zip([groups.overall, *groups.values()], alone, strict=True):
        for field in ("", "_standard_error", "_p_value"):
            pair = (
                with_b(getattr(each, f"w{field}"), getattr(each, f"b{field}"))
                for each in (found, expected)
            )
            assert_allclose(*pair, rtol=1e-7)
    assert_allclose(
        groups.columns()["w_p_value[rooms]"],
        [each.w_p_value["rooms"] for each in alone[1:]],
        rtol=1e-7,
    )


def test_a_row_of_leverage_1_adds_nothing_and_leaves_its_parameters_undefined():
    table = uneven_houses()
    table["city"][0], table["rare"] = "the one", np.arange(400) == 1
    options = {"categories": ["city"], "standard_errors": "robust"}
    best = linloss.fit(table, "price", features=["surface", "rare"], **options)
    rest = linloss.fit(rows_of(table, slice(2, None)), "price", features=["surface"], **options)
    errors = best.w_standard_error
    assert np.isnan([errors.pop("rare"), errors["city"].pop("the one")]).all()
    assert_allclose(
        with_b(errors, best.b_standard_error), with_b(rest.w_standard_error, rest.b_standard_error)
    )


@pytest.mark.parametrize("nested", [["city"], ["city", "region"]], ids=str)
def test_levels_within_one_cluster_do_not_count_and_have_no_errors(nested):
    table = uneven_houses()
    table["region"] = np.array([int(city[-1]) // 2 for city in table["city"]])
    options = {"features": FEATURES, "cluster": "region"}
    best = linloss.fit(table, "price", categories=["kind", *nested], **options)
    plain = linloss.fit(table, "price", features=FEATURES, categories=["kind", "city"])
    free, peer = by_statsmodels(
        table, plain, np.ones(400), cov_type="cluster", cov_kwds={"groups": table["region"]}
    )
    errors = with_b(best.w_standard_error, best.b_standard_error)
    assert_allclose(errors[[0, 1, 3, 4]], peer.bse[:4] * np.sqrt((400 - free.sum()) / (400 - 5)))
    assert np.isnan(errors[5:]).all()


def test_clusters_are_checked():
    table = uneven_houses(30)
    with pytest.raises(ValueError, match="at least two clusters"):
        linloss.fit(table, "price", features=FEATURES, cluster=["a"] * 30)
    keys = [None, *table["agency"][1:]]
    with pytest.raises(ValueError, match="cluster has a missing value at row 0"):
        linloss.fit(table, "price", features=FEATURES, cluster=keys)
    skipped = linloss.fit(table, "price", features=FEATURES, cluster=keys, missing="skip")
    rest = linloss.fit(rows_of(table, slice(1, None)), "price", features=FEATURES, cluster="agency")
    assert (skipped.n_skipped, skipped.w_standard_error) == (
        1,
        pytest.approx(rest.w_standard_error),
    )
    groups = linloss.fit(table, "price", features=FEATURES, cluster="year", by="year")
    assert np.isnan(groups.columns()["b_standard_error"]).all()


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("ridge", [1e-4, 0.5, 1e9])
@pytest.mark.parametrize("categories", [[], ["kind", "city"]], ids=str)
def test_ridge_minimises_the_penalised_loss(categories, ridge, intercept, standardize):
    table = houses() | {"twice": 2 * houses()["rooms"], "constant": np.full(600, 0.1)}
    features, s = [*FEATURES, "twice", "constant"], table["s"] / table["s"].sum()
    options = {"ridge": ridge, "intercept": intercept, "standardize": standardize}
    best = linloss.fit(
        table, "price", features=features, categories=categories, sample_weight="s", **options
    )
    loss, gradient = linloss.loss_and_gradient(table, "price", best, sample_weight="s")
    w, scales = np.array(flat(best.w)), np.ones(len(gradient) - 1)
    if standardize:
        scales[:4] = [np.cov(table[name], aweights=s, ddof=0) for name in features]
        assert best.w["constant"] == 0
        gradient[3] = 0
    assert_allclose(gradient[:-1], -2 * ridge * scales * w, rtol=1e-7, atol=1e-9)
    assert (gradient[-1] if intercept else best.b) == pytest.approx(0, abs=1e-9)
    assert (best.mean_loss, best.unique) == (pytest.approx(loss, rel=1e-11), True)
    assert np.isnan([*flat(best.w_standard_error), *flat(best.w_p_value), best.adjusted_r2]).all()
    assert "undefined" in best.to_text()


def test_ridge_is_scikit_learns_alpha_over_the_sum_of_the_weights():
    Ridge, table = pytest.importorskip("sklearn.linear_model").Ridge, houses()
    X, y, s = np.column_stack([table[name] for name in FEATURES]), table["price"], table["s"]
    best, peer = linloss.fit(X, y, ridge=3, sample_weight=s), Ridge(3 * s.sum()).fit(X, y, s)
    assert_allclose([*best.w, best.b], [*peer.coef_, peer.intercept_], rtol=1e-11)


@pytest.mark.parametrize("options", [{}, {"ridge": 0.3, "standardize": True}], ids=str)
@pytest.mark.parametrize("categories", [[], ["kind", "city"]], ids=str)
def test_a_summary_fits_any_subset_of_its_features(categories, options):
    table = houses()
    summary = linloss.summarize(table, "price", features=["s", *FEATURES], categories=categories)
    for features in (["rooms", "s"], []):
        found = summary.fit(features=features, **options)
        expected = linloss.fit(table, "price", features=features, categories=categories, **options)
        assert list(found.w) == list(expected.w)
        assert_allclose(with_b(*found.theta), with_b(*expected.theta), rtol=1e-10)
    with pytest.raises(ValueError, match="no feature 'price'; its features are 's'"):
        summary.fit(features=["price"])
    assert linloss.summarize([[0, 5], [1, 9], [2, 1]], [1, 3, 5]).fit(
        features=[0]
    ).w == pytest.approx([2])


@pytest.mark.parametrize(
    "options", [{}, {"standard_errors": "robust"}, {"cluster": [0, 1]}], ids=str
)
def test_what_is_undefined_is_never_0(options):
    best = linloss.fit([1, 2], [3, 7], **options)
    content = json.loads(json.dumps(best.to_dict()))
    names = "b_standard_error", "b_p_value", "adjusted_r2", "w_p_value"
    assert [content[name] for name in names] == [None, None, None, [None]]
    assert np.isnan(best.interval()[0].w).all()
    assert best.to_text().count("undefined") >= 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ridge": -1}, "ridge must be a finite number, 0 or more, got -1"),
        ({"ridge": np.nan}, "got nan"),
        ({"ridge": [0, 1]}, "cross_validate chooses"),
        ({"standard_errors": "HC3"}, '"classical" or "robust"'),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        linloss.fit([1, 2, 3], [3, 7, 8], **options)


def test_a_level_is_a_share():
    with pytest.raises(ValueError, match="between 0 and 1"):
        linloss.fit([1, 2, 3], [3, 7, 8]).interval(95)


@pytest.mark.slow
def test_scipy_waits_for_its_first_use():
    code = (
        "import sys, linloss; linloss.mean_loss([1], [1], [1], 0); best = linloss.fit([1, 2, 4], "
        "[1, 2, 3]);"
        "print('scipy' in sys.modules, best.b_p_value < 1 and 'scipy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "False",
        "True",
    ]


def test_no_error_rests_on_one_cluster_alone():
    table = {"c": [9, 1, 0] * 10 + [9] * 70, "k": [0, 1, 2] * 10 + list(range(10)) * 7}
    table["y"] = np.sin(np.arange(100.0) ** 2)
    best = linloss.fit(table, "y", categories=["c"], cluster="k")
    assert np.isnan([*best.w_standard_error["c"].values(), best.b_standard_error]).all()
    best = linloss.fit(table, "y", categories=["c"], cluster="k", intercept=False)
    assert np.isnan(flat(best.w_standard_error)).tolist() == [True, True, False]
    two = np.arange(100) % 2
    assert np.isnan(linloss.fit(two, table["y"], cluster=two).w_standard_error).all()


@pytest.mark.parametrize("options", [{"standard_errors": "robust"}, {"cluster": "agency"}], ids=str)
def test_errors_scale_with_y(options):
    table = uneven_houses()
    usual, tiny = (
        linloss.fit(table, table["price"] * scale, features=FEATURES, **options).b_standard_error
        for scale in (1, 1e-170)
    )
    assert tiny * 1e170 == pytest.approx(usual)


@pytest.mark.parametrize("missing", ["skip", "raise"])
def test_a_later_pass_ignores_the_keys_of_skipped_rows(missing):
    table = {"c": list("aaabbbpqrs"), "y": [1, 2, 3, 4, 5, 7, 0, 0, 0, 0], "x": np.cos(range(10))}
    table["g"], options = (
        list("uvuvuvwxyz"),
        {"sample_weight": [1] * 6 + [0] * 4, "missing": missing},
    )
    clean = {name: column[:6] for name, column in table.items()}
    columns = {"features": ["x"], "categories": ["c"]}
    models = {"A": ({"x": 1}, 0), "B": ({"x": 2}, 3)}
    for verb in (
        lambda X, **o: (
            linloss.fit(X, "y", **columns, standard_errors="robust", **o).b_standard_error
        ),
        lambda X, **o: (
            linloss.fit(X, "y", features=["x"], by="c", cluster="g", **o)["a"].b_standard_error
        ),
        lambda X, **o: linloss.cross_validate(X, "y", **columns, folds="loo", **o).mean_loss,
        lambda X, **o: linloss.cross_validate(X, "y", **columns, by="g", folds=2, **o).mean_loss,
        lambda X, **o: linloss.compare(X, "y", models, by="c", **o)["b"].gap_standard_error["A"],
        lambda X, **o: linloss.score(X, "y", linloss.fit(X, "y", **columns, **o), **o).mean_loss,
    ):
        assert verb(table, **options) == pytest.approx(verb(clean))


def test_a_tiny_ridge_shares_the_constant_out_rightly():
    tiny, small = (
        linloss.fit(houses(), "price", categories=["kind", "city"], ridge=ridge).theta
        for ridge in (1e-20, 1e-9)
    )
    assert_allclose(with_b(*tiny), with_b(*small), rtol=1e-6)

"""Models with categories, and models as arguments, in every verb."""

import numpy as np
import pytest
from keyed import design, flat, houses
from numpy.testing import assert_allclose, assert_array_equal

import linloss
from linloss import Theta, reference

SALES = {"surface": [50, 30], "city": ["Lyon", "Lille"], "price": [200, 115]}
W = {"surface": 3, "city": {"Lille": 0, "Lyon": 12}}


def random_w(table, seed, n_features, n_candidates=()):
    rng = np.random.default_rng(seed)
    table |= {f"x{i}": rng.normal(size=len(table["s"])) for i in range(n_features)}
    w = {f"x{i}": rng.normal(size=n_candidates) for i in range(n_features)}
    for name in ("city", "kind"):
        w[name] = {
            level: rng.normal(size=n_candidates)
            for level in rng.permutation(np.unique(table[name]))
        }
    return {name: w[name] for name in rng.permutation(list(w)).tolist()}


@pytest.mark.parametrize("n_candidates", [(), (3,), (9,)])
@pytest.mark.parametrize("n_features", [0, 1, 7, 40])
def test_a_level_adds_its_weight_with_the_bits_of_the_reference(kernel, n_features, n_candidates):
    table = houses(300)
    w = random_w(table, n_features, n_features, n_candidates)
    table["city"][[5, 270]] = None, "unknown"
    skip = {"missing": "skip"}
    assert_array_equal(
        linloss.predict(table, w, 0.1, **skip), reference.predict(table, w, 0.1, **skip)
    )
    arguments = table, "price", w, 0.1
    assert_array_equal(linloss.losses(*arguments, **skip), reference.losses(*arguments, **skip))
    ours, theirs = (
        module.loss_and_gradient(*arguments, **skip, sample_weight="s")
        for module in (linloss, reference)
    )
    assert_allclose(ours[0], theirs[0], rtol=1e-13)
    assert_allclose(ours[1], theirs[1], rtol=1e-10)
    assert linloss.score(*arguments, **skip).n_skipped == 2


def test_the_gradient_has_the_levels_in_the_order_of_w():
    table = houses()
    w = random_w(table, 0, 3)
    X = np.column_stack([design(table, w), np.ones(600)])
    expected = 2 * X.T @ (X @ [*flat(w), 5] - table["price"]) / 600
    assert_allclose(linloss.loss_and_gradient(table, "price", w, 5)[1], expected, rtol=1e-11)


def test_a_candidate_has_the_same_bits_alone_or_among_others():
    table = houses()
    models = {seed: (random_w(table, seed, 2), 1.0) for seed in range(6)}
    models |= {"kind as a number": ({"kind": 2, "x0": 1}, 0), "no category": ({"x1": 3}, 9)}
    together = linloss.compare(table, "price", models).mean_loss
    assert together == {
        name: linloss.mean_loss(table, "price", *each) for name, each in models.items()
    }


def test_an_unknown_level_never_takes_the_baseline():
    table = SALES | {"city": ["Lyon", "Metz"]}
    with pytest.raises(ValueError, match=r"'Metz' at row 1, column 'city'.*'Lille', 'Lyon'.*skip"):
        linloss.predict(table, W, 20)
    assert_array_equal(linloss.predict(table, W, 20, missing="skip"), [182, np.nan])
    wider = W | {"city": {"Metz": 1, "Lyon": 2}}
    both = {"A": (W, 20), "B": (wider, 20)}
    assert linloss.compare(table, "price", both, missing="skip").mean_loss == {"A": 324, "B": 784}


@pytest.mark.parametrize(
    ("levels", "cause"),
    [({}, "no levels"), ({"a": np.inf}, r"w\['city'\]\['a'\]"), ({7: 1, "7": 2}, "same level")],
)
def test_bad_levels_are_refused(levels, cause):
    with pytest.raises(ValueError, match=cause):
        linloss.predict(SALES, {"city": levels}, 0)


def test_explain_writes_each_level_as_a_feature():
    steps = linloss.explain(SALES, "price", W, 20, learning_rate=1e-4)
    assert steps.features == ("surface", "city = Lille", "city = Lyon")
    assert "3×50 + 0×0 + 12×1 + 20" in steps.to_text()
    assert steps.step.gradient == tuple(linloss.loss_and_gradient(SALES, "price", W, 20)[1])
    moved = {
        "surface": steps.step.w[0],
        "city": dict(zip(W["city"], steps.step.w[1:], strict=True)),
    }
    assert steps.step.mean_loss == linloss.mean_loss(SALES, "price", moved, steps.step.b)
    page = linloss.lesson(SALES, "price", {"A": Theta(W, 20), "B": ({"surface": 4}, 0)})
    assert page.comparison.differing == ("surface", "city = Lyon", "b")
    assert page.comparison.mean_loss == {"A": 174.5, "B": 12.5}


@pytest.fixture(params=["Theta", "Fit", "estimator", "column"])
def model_and_table(request):
    table = houses()
    best = linloss.fit(table, "price", features=["surface"], categories=["city"])
    if request.param == "estimator":
        pd, _ = pytest.importorskip("pandas"), pytest.importorskip("sklearn")
        from sklearn.compose import make_column_transformer
        from sklearn.linear_model import LinearRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import OneHotEncoder

        encoder = OneHotEncoder(sparse_output=False)
        columns = make_column_transformer((encoder, ["city"]), ("passthrough", ["surface"]))
        model = make_pipeline(columns, LinearRegression()).fit(pd.DataFrame(table), table["price"])
    else:
        model = {"Theta": best.theta, "Fit": best, "column": "vendor"}[request.param]
    return model, table | {"vendor": best.predict(table)}, best


def test_a_model_stands_for_w_and_b(model_and_table):
    model, table, best = model_and_table
    loss = pytest.approx(best.mean_loss)
    for module in (linloss, reference):
        assert_allclose(module.predict(table, model), table["vendor"])
        assert module.losses(table, "price", model).mean() == loss
        assert module.mean_loss(table, "price", model) == loss
        assert module.loss_and_gradient(table, "price", model)[0] == loss
    assert linloss.score(table, "price", model).mean_loss == loss
    assert linloss.explain(table, "price", model).mean_loss == loss
    assert linloss.lesson(table, "price", model).explanations[0].mean_loss == loss
    result = linloss.compare(table, "price", {"it": model, "flat": ({"rooms": 0}, 200)})
    assert (result.best, result.mean_loss["it"]) == ("it", loss)
    assert ("differ in" in result.to_text()) == (not isinstance(model, str))


def test_a_fit_on_arrays_predicts_and_saves(tmp_path):
    best = linloss.fit([[0.0], [1.0], [2.0]], [1, 3, 5])
    best.save(tmp_path / "model.json")
    assert best.predict([[3.0]]).tolist() == [7]
    assert linloss.mean_loss([[3.0]], [8], Theta.load(tmp_path / "model.json")) == 1
    assert linloss.summarize([[3.0], [3.0]], [8, 8]).mean_loss(best) == 1


@pytest.mark.parametrize("w", [[3, 10], (3, 10), np.array([3.0, 10.0]), ([3, 10], 20)], ids=str)
def test_bare_weights_need_b(w):
    with pytest.raises((TypeError, ValueError), match=r"b is required|rectangular"):
        linloss.mean_loss([[50, 2], [30, 1]], [200, 115], w)


def test_a_model_takes_no_other_b():
    for model in (Theta(W, 20), linloss.fit(SALES, "price", features=["surface"])):
        with pytest.raises(TypeError, match="has its own b"):
            linloss.mean_loss(SALES, "price", model, 0)


@pytest.mark.parametrize(
    ("model", "way_out"), [("model.json", "Theta.load"), ([Theta(W, 0)] * 2, "compare")]
)
def test_what_is_almost_a_model_is_told_the_way(model, way_out):
    with pytest.raises(TypeError, match=way_out):
        linloss.score(SALES, "price", model)

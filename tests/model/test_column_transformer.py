"""θ from estimators that choose columns and encode categories."""

import datetime
import tracemalloc

import numpy as np
import pytest

from linloss import Theta
from linloss._base.keys import as_level

pytest.importorskip("sklearn")
pytest.importorskip("pandas")
pytest.importorskip("polars")

import pandas as pd
import polars as pl
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.compose import make_column_transformer as split
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, PoissonRegressor, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
    TargetEncoder,
)

from linloss._model.estimator import probes

random = np.random.default_rng(0)
SALES = {
    "surface": random.normal(60, 20, 60).tolist(),
    "year": random.normal(2000, 15, 60).tolist(),
    "city": ["Agen", "Nice", *["Lyon"] * 30, *["Lille"] * 20, *["Orléans"] * 8],
    "floor": random.integers(-1, 4, 60).tolist(),
    "lift": (random.random(60) < 0.5).tolist(),
}
PRICE = random.normal(200, 50, 60)
NUMBERS, CATEGORIES = ["surface", "year"], ["city", "floor", "lift"]


def fitted(transformer, X=None, model=None):
    X = pd.DataFrame(SALES) if X is None else X
    return chain(transformer, model or Ridge()).fit(X, np.resize(PRICE, len(X)))


def checked_theta(estimator, X, rtol=1e-9):
    """Take θ, and check on the rows of X that its plain sum is the estimator's prediction."""
    w, b = theta = Theta.from_estimator(estimator)
    terms = [
        [weight[as_level(x)] if isinstance(weight, dict) else weight * x for x in X[name]]
        for name, weight in w.items()
    ]
    np.testing.assert_allclose(b + np.sum(terms, axis=0), estimator.predict(X), rtol=rtol)
    return theta


def encoding(**options):
    return split((OneHotEncoder(**options), CATEGORIES), (StandardScaler(), NUMBERS))


TRANSFORMERS = {
    "plain": lambda: encoding(),
    "drop first": lambda: encoding(drop="first"),
    "drop if binary": lambda: encoding(drop="if_binary"),
    "drop a list": lambda: encoding(drop=["Lyon", 2, True]),
    "rare": lambda: encoding(min_frequency=9),
    "rare, drop first": lambda: encoding(min_frequency=3, drop="first"),
    "rare, drop a list": lambda: encoding(min_frequency=3, drop=["Lyon", 2, True]),
    "rare, drop if binary": lambda: encoding(max_categories=2, drop="if_binary"),
    "all rare, drop first": lambda: encoding(max_categories=1, drop="first"),
    "sparse": lambda: encoding().set_params(sparse_threshold=1),
    "sparse, scaled": lambda: chain(encoding().set_params(sparse_threshold=1), MaxAbsScaler()),
    "dense, centred": lambda: chain(encoding(sparse_output=False, drop="first"), StandardScaler()),
    "pandas output": lambda: encoding(sparse_output=False).set_output(transform="pandas"),
    "Polars output": lambda: encoding(sparse_output=False).set_output(transform="polars"),
    "passthrough, pandas output": lambda: split(
        (OneHotEncoder(sparse_output=False), CATEGORIES), remainder="passthrough"
    ).set_output(transform="pandas"),
    "passthrough, Polars output": lambda: split(
        (OneHotEncoder(sparse_output=False), CATEGORIES), remainder="passthrough"
    ).set_output(transform="polars"),
    "remainder passed": lambda: split((OneHotEncoder(), ["city"]), remainder="passthrough"),
    "remainder scaled": lambda: split((OneHotEncoder(), [-3]), remainder=RobustScaler()),
    "remainder encoded": lambda: split(("passthrough", NUMBERS), remainder=OneHotEncoder()),
    "positions": lambda: split((OneHotEncoder(), [4, 2]), (MinMaxScaler(), [1, 0])),
    "mask": lambda: split((OneHotEncoder(), [False, False, True, True, False])),
    "slices": lambda: split((OneHotEncoder(), slice("city", "floor")), ("passthrough", slice(2))),
    "no columns": lambda: split((PCA(), []), (OneHotEncoder(), ["city"])),
    "pipelines": lambda: split(
        (chain(OneHotEncoder(sparse_output=False), StandardScaler()), CATEGORIES),
        (chain(StandardScaler(), "passthrough", MinMaxScaler()), NUMBERS),
    ),
    "weights": lambda: encoding().set_params(
        transformer_weights={"onehotencoder": 3, "standardscaler": -0.5}
    ),
    "weight 0": lambda: encoding().set_params(transformer_weights={"standardscaler": 0}),
    "nested": lambda: split((encoding(), [*CATEGORIES, *NUMBERS])),
    "chosen, then encoded": lambda: chain(split(("passthrough", ["city"])), OneHotEncoder()),
    "a number twice": lambda: split((StandardScaler(), NUMBERS), ("passthrough", ["surface"])),
    "a number and a category": lambda: split(
        (StandardScaler(), ["floor", "surface"]),
        (OneHotEncoder(drop="first"), CATEGORIES),
        ("passthrough", ["lift"]),
    ),
    "a category thrice": lambda: split(
        (OneHotEncoder(categories=[["Lyon"]], handle_unknown="ignore"), ["city"]),
        (OneHotEncoder(min_frequency=9), ["city"]),
        (
            OneHotEncoder(
                categories=[["Lille", "Nice"]],
                min_frequency=2,
                handle_unknown="infrequent_if_exist",
            ),
            ["city"],
        ),
    ),
}


@pytest.mark.parametrize("libraries", ["pandas", "polars", "polars alone"])
@pytest.mark.parametrize("case", TRANSFORMERS)
def test_theta_predicts_like_the_pipeline(case, libraries, monkeypatch):
    if libraries == "polars alone":
        monkeypatch.setattr(probes, "find_spec", lambda module: module == "polars")
    X = (pd if libraries == "pandas" else pl).DataFrame(SALES)
    checked_theta(fitted(TRANSFORMERS[case](), X), X)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_bare_encoder_gives_plain_levels_in_order(library):
    X = library.DataFrame({name: SALES[name] for name in CATEGORIES})
    w, _ = checked_theta(fitted(OneHotEncoder(drop="first", dtype=np.float32), X), X, rtol=1e-5)
    assert repr([list(levels) for levels in w.values()]) == repr(
        [["Agen", "Lille", "Lyon", "Nice", "Orléans"], [-1, 0, 1, 2, 3], [False, True]]
    )
    assert w["city"]["Agen"] == w["floor"][-1] == w["lift"][False] == 0


def test_w_has_the_columns_that_are_used_in_the_order_of_x():
    X = pd.DataFrame(SALES).assign(sold=datetime.date(2025, 1, 2))
    columns = split((OneHotEncoder(), ["lift"]), ("drop", ["city"]), ("passthrough", ["year"]))
    assert list(checked_theta(fitted(columns, X), X).w) == ["year", "lift"]


def test_a_search_on_credit_balances(data_folder, tmp_path):
    X = pd.read_csv(data_folder / "Credit.csv", index_col=0).astype({"Ethnicity": "category"})
    y = X.pop("Balance")
    columns = split(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        (OneHotEncoder(drop="if_binary"), make_column_selector(dtype_exclude="number")),
    )
    search = GridSearchCV(chain(columns, Ridge()), {"ridge__alpha": [0.1, 10]}, cv=2).fit(X, y)
    theta = checked_theta(search, X)
    assert list(theta.w) == list(X)
    assert list(theta.w["Gender"]) == ["Male", "Female"]  # The file has " Male".
    theta.save(tmp_path / "theta.json")
    assert Theta.load(tmp_path / "theta.json") == theta


def test_an_array_gives_weights_by_position_and_0_for_a_dropped_column():
    X = pd.DataFrame(SALES).to_numpy()
    estimator = fitted(split((StandardScaler(), [3, 0])), X)
    w, b = Theta.from_estimator(estimator)
    assert (w != 0).tolist() == [True, False, False, True, False]
    np.testing.assert_allclose(X[:, [0, 3]].astype(float) @ w[[0, 3]] + b, estimator.predict(X))


@pytest.mark.parametrize("options", [{}, {"min_frequency": 3}, {"drop": "first"}])
@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize(
    ("values", "missing"),
    [(["a", "b", "c"], None), (["a", "b", "c"], ""), ([1, 2, 3], None), ([1.0, 2.0, 3.0], np.nan)],
)
def test_a_missing_value_is_no_level(values, missing, library, options):
    X = library.DataFrame({"code": [*values[:2] * 4, values[2], missing]})
    w, _ = checked_theta(fitted(OneHotEncoder(**options), X), X[:-1])
    assert list(w["code"]) == values


def test_two_spellings_are_one_level_if_they_share_a_weight():
    X = pd.DataFrame({"city": [" Lyon", "Lyon", "Nice", "Nice"]})
    w, _ = checked_theta(fitted(OneHotEncoder(min_frequency=2), X), X)
    assert list(w["city"]) == ["Lyon", "Nice"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([" Lyon", "Lyon"], "different weights to ' Lyon' and 'Lyon' in column 'code'"),
        (["7", "7.0"], "different weights to '7' and '7.0'"),
        ([1, 2.5], r"w\['code'\].*2\.5.*must be whole.*OneHotEncoder"),
        ([datetime.date(2025, 1, 2)] * 2, "a date is not a level"),
        (np.array(["2025-01-02", "2025-01-03"], "datetime64[ns]"), "a date is not a level"),
        ([np.nan, np.nan], "only missing values in its category 'code'"),
    ],
)
def test_values_that_are_not_levels_are_refused(values, message):
    estimator = fitted(OneHotEncoder(), pd.DataFrame({"code": values}))
    with pytest.raises(ValueError, match=message):
        Theta.from_estimator(estimator)


@pytest.mark.parametrize("unnamed", [np.array, pd.DataFrame])
def test_a_category_needs_a_name(unnamed):
    estimator = fitted(split((OneHotEncoder(), [0])), unnamed([[1], [2]]))
    with pytest.raises(ValueError, match="no column names"):
        Theta.from_estimator(estimator)


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (SimpleImputer(), "steps is SimpleImputer"),
        (chain(SimpleImputer(), OneHotEncoder()), "steps is SimpleImputer"),
        (PCA(), "steps is PCA"),
        (PolynomialFeatures(), "steps is PolynomialFeatures"),
        (OrdinalEncoder(), "steps is OrdinalEncoder"),
        (TargetEncoder(), "steps is TargetEncoder"),
        (FunctionTransformer(np.abs), "steps is FunctionTransformer"),
        (chain(StandardScaler(), OneHotEncoder()), "already scaled or encoded"),
        (chain(OneHotEncoder(sparse_output=False), OneHotEncoder()), "already scaled or encoded"),
        (MinMaxScaler(clip=True), "clipping"),
    ],
)
def test_any_other_part_is_refused(part, message):
    estimator = fitted(split((OneHotEncoder(), ["city"]), (part, ["floor"])))
    with pytest.raises((TypeError, ValueError), match=message):
        Theta.from_estimator(estimator)


def test_a_link_function_is_refused_on_categories_alone():
    estimator = fitted(split((OneHotEncoder(), CATEGORIES)), model=PoissonRegressor())
    with pytest.raises(ValueError, match="link function"):
        Theta.from_estimator(estimator)


def test_an_unfitted_column_transformer_is_refused():
    estimator = chain(ColumnTransformer([]), LinearRegression().fit([[0], [1]], [0, 1]))
    with pytest.raises(ValueError, match="ColumnTransformer instance is not fitted"):
        Theta.from_estimator(estimator)


@pytest.mark.parametrize(("n_levels", "sparse"), [(30_000, True), (5_000, False)])
def test_every_level_is_probed_in_bounded_memory(n_levels, sparse):
    shops = [f"shop {i}" for i in range(n_levels)]
    X = pd.DataFrame({"shop": shops[-60:], "surface": SALES["surface"]})
    encoder = OneHotEncoder(categories=[shops], sparse_output=sparse)
    estimator = fitted(split((encoder, ["shop"]), remainder="passthrough"), X)
    tracemalloc.start()
    w, _ = checked_theta(estimator, X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert list(w["shop"]) == shops
    assert peak < 120e6  # All the dense probes at once would take 200 MB.

    predict = estimator.predict
    estimator.predict = lambda X: predict(X) + (X["shop"] == shops[-1]).to_numpy()
    with pytest.raises(ValueError, match="must predict"):
        Theta.from_estimator(estimator)

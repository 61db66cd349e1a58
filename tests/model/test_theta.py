"""Theta: its file, and its import from scikit-learn."""

import json
import os
import pickle
import stat
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import linloss
from linloss import Theta
from linloss._base.atomic import atomic_write
from linloss._base.keys import as_level

STORED = Path(__file__).parent / "fixtures" / "theta-format-1.json"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")
finite = st.floats(allow_nan=False, allow_infinity=False)


def test_theta_is_a_pair_that_compares_by_content():
    theta = Theta(np.array([3.0, 10.0]), 20)
    assert linloss.mean_loss([[50, 2], [30, 1]], [200, 115], *theta) == 62.5
    assert theta == ([3, 10], 20) == pickle.loads(pickle.dumps(theta))
    assert theta != Theta(np.array([3.0, 11.0]), 20)
    assert theta != Theta({"surface": 3, "rooms": 10}, 20)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(w=st.dictionaries(st.text(), finite, min_size=1), b=finite, named=st.booleans())
def test_a_file_keeps_every_bit_and_the_order(tmp_path_factory, w, b, named):
    path = tmp_path_factory.mktemp("theta") / "theta.json"
    Theta(w if named else list(w.values()), b).save(path)
    loaded = Theta.load(path)
    values = list(loaded.w.values() if named else loaded.w)
    assert np.array([*values, loaded.b]).tobytes() == np.array([*w.values(), b]).tobytes()
    assert not named or list(loaded.w) == list(w)


def test_format_1_stays_readable_and_is_what_save_writes(tmp_path):
    theta = Theta.load(STORED)
    assert theta == ({"surface": 3.0, "pièces": 0.1 + 0.2}, 22.5)
    theta.save(tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_bytes().splitlines() == STORED.read_bytes().splitlines()


def test_format_2_opens_whole_and_is_what_save_writes(tmp_path):
    stored = STORED.with_name("theta-format-2.json")
    w = {
        "surface": 3.0,
        "city": {"Lille": 0.0, "Orléans": 0.1 + 0.2, "NA": -12.0, "01000": 1e-300},
        "pièces": 10.0,
        "floor": {10: 1.5, -1: -4.0, 2: 0.0},
        "lift": {False: 0.0, True: 7.25},
    }
    theta = Theta.load(stored)
    assert repr(tuple(theta)) == repr((w, 22.5))  # Unlike ==, this sees the order and the types.
    theta.save(tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_bytes().splitlines() == stored.read_bytes().splitlines()


levels = (st.text() | st.integers(-(2**64), 2**64) | st.booleans()).map(as_level)


@settings(max_examples=60)
@given(st.dictionaries(levels.filter(lambda level: level is not None), finite, min_size=1))
def test_a_file_keeps_each_level_and_its_weight(tmp_path_factory, weights):
    path = tmp_path_factory.mktemp("theta") / "theta.json"
    Theta({"city": weights}, 0).save(path)
    assert repr(Theta.load(path).w) == repr({"city": weights})


def test_levels_are_saved_as_the_rule_spells_them(tmp_path):
    pandas = pytest.importorskip("pandas")
    w = {"city": pandas.Series({" Lyon ": 12, "TRUE": 1, 7.0: 2})}
    Theta(w, 0).save(path := tmp_path / "theta.json")
    assert json.loads(path.read_bytes())["w"] == {"city": {"Lyon": 12, "true": 1, "7": 2}}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_notepad_loads(tmp_path, encoding):
    (tmp_path / "theta.json").write_text(STORED.read_text("utf-8"), encoding)
    assert Theta.load(tmp_path / "theta.json") == Theta.load(STORED)


def test_a_series_keeps_its_names(tmp_path):
    pandas = pytest.importorskip("pandas")
    Theta(pandas.Series({"rooms": 10, "surface": 3}), np.float32(20)).save(tmp_path / "theta.json")
    assert Theta.load(tmp_path / "theta.json").w == {"rooms": 10, "surface": 3}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "damaged"),
        (b'{"format": 1, "w": [3, 1', "damaged"),
        (b"\x80\x04\x95", "damaged"),
        (b"[3, 10]", 'no "format"'),
        (b'{"format": 1, "w": [3]}', 'no "b"'),
        (b'{"format": 1, "w": 3, "b": 0}', "one weight per feature"),
        (b'{"format": 1, "w": [3, "10"], "b": 0}', r"w\[1\] must be one finite number"),
        (b'{"format": 1, "w": [true], "b": 0}', "finite number"),
        (b'{"format": 1, "w": [3], "b": NaN}', "b must be one finite number"),
        (b'{"format": 1, "w": [3], "b": 1' + b"0" * 400 + b"}", "b must be one finite number"),
        (b'{"format": 1, "w": {"a": 1, "a": 2}, "b": 0}', "'a' appears 2 times"),
        (b'{"format": 1, "w": {"a": {"x": 1}}, "b": 0}', r"damaged.*w\['a'\] has levels"),
        (b'{"format": 2, "w": [{"x": 1}], "b": 0}', r"w\[0\] must be one finite number"),
        (b'{"format": 2, "w": {"a": {}}, "b": 0}', "no levels"),
        (b'{"format": 2, "w": {"a": {"": 1}}, "b": 0}', "missing value"),
        (b'{"format": 2, "w": {"a": {"x": 1, "x": 2}}, "b": 0}', "'x' appears 2 times"),
        (b'{"format": 2, "w": {"a": {"7": 1, "7.0": 2}}, "b": 0}', "same level"),
        (b'{"format": 2, "w": {"a": {"x": null}}, "b": 0}', r"w\['a'\]\['x'\] must be one finite"),
        (b'{"format": 2, "w": {"a": {"x": {"y": 1}}}, "b": 0}', "finite number"),
        (b'{"format": 3, "weights": []}', "has format 3.*upgrade"),
    ],
    ids=range(20),
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, content, message):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(ValueError, match=rf"bad\.json.*{message}"):
        Theta.load(tmp_path / "bad.json")


@pytest.mark.parametrize(
    "theta",
    [
        Theta([np.nan], 0),
        Theta([[1, 2], [3, 4]], 0),
        Theta([1], [0, 1]),
        Theta({0: 1}, 0),
        Theta({"city": {}}, 0),
        Theta({"city": {"Lyon": np.inf}}, 0),
        Theta({"city": {7: 1, "7": 2}}, 0),
        Theta({"city": {2.5: 1}}, 0),
        Theta([{"Lyon": 1}], 0),
    ],
)
def test_what_would_not_load_is_not_saved(tmp_path, theta):
    with pytest.raises(ValueError, match="cannot save"):
        theta.save(tmp_path / "theta.json")
    assert not list(tmp_path.iterdir())


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"old")

    def interrupted():
        with atomic_write(path) as file:
            file.write(b"new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [entry.read_bytes() for entry in tmp_path.iterdir()] == [b"old"]


def test_a_missing_folder_is_reported_under_the_given_path(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"theta\.json"):
        Theta([1], 0).save(tmp_path / "absent" / "theta.json")


@posix_only
def test_saving_gives_the_usual_permissions_and_keeps_existing_ones(tmp_path):
    plain, saved, link = tmp_path / "plain", tmp_path / "saved", tmp_path / "link"
    plain.touch()
    Theta([1], 0).save(saved)
    assert saved.stat().st_mode == plain.stat().st_mode
    saved.chmod(0o640)
    link.symlink_to(saved)
    Theta([2], 0).save(link)
    assert link.is_symlink()
    assert (stat.S_IMODE(saved.stat().st_mode), Theta.load(saved)) == (0o640, ([2], 0))


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with atomic_write(pipe) as file:
            file.write(b"through")
        assert reader.read() == b"through"


def build(expression):
    """Make an estimator from its source, so that this module loads without scikit-learn."""
    pytest.importorskip("sklearn")
    from sklearn import (
        decomposition,
        linear_model,
        model_selection,
        pipeline,
        preprocessing,
        svm,
        tree,
    )

    modules = (decomposition, linear_model, model_selection, pipeline, preprocessing, svm, tree)
    return eval(
        expression,
        {name: getattr(m, name) for m in modules for name in m.__all__ if name in vars(m)},
    )


@pytest.fixture
def sales():
    random = np.random.default_rng(0)
    X = random.normal([60, 3, 2000], [20, 1, 15], size=(40, 3))
    return X, X @ [3, 10, 0.1] + random.normal(size=40)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "expression",
    [
        "LinearRegression()",
        "Ridge(fit_intercept=False)",
        "SVR(kernel='linear', tol=1)",
        "make_pipeline(StandardScaler(), TweedieRegressor(power=0, link='identity'))",
        "make_pipeline(StandardScaler(with_mean=False), Lasso())",
        "make_pipeline(StandardScaler(copy=False), MinMaxScaler(copy=False), Ridge())",
        "make_pipeline(StandardScaler(with_std=False), Ridge())",
        "make_pipeline(RobustScaler(), 'passthrough', MinMaxScaler((-1, 3)), Ridge())",
        "make_pipeline(RobustScaler(with_centering=False, with_scaling=False), Ridge())",
        "make_pipeline(make_pipeline(MaxAbsScaler(), StandardScaler()), Ridge())",
        "GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {'ridge__alpha': [1, 9]}, cv=2)",
    ],
)
def test_from_estimator_predicts_like_the_estimator(sales, expression, dtype):
    X, y = sales
    estimator = build(expression).fit(X.astype(dtype), y.astype(dtype))
    y_hat = linloss.predict(X, *Theta.from_estimator(estimator))
    np.testing.assert_allclose(
        y_hat, estimator.predict(X), rtol=1e-6 if dtype is np.float32 else 1e-9
    )


def test_from_estimator_keeps_names_and_takes_a_column_target(sales):
    X, y = sales
    frame = pytest.importorskip("pandas").DataFrame(X, columns=["surface", "rooms", "year"])
    estimator = build("make_pipeline(StandardScaler(), LinearRegression())").fit(frame, y[:, None])
    y_hat = linloss.predict(frame[["year", "rooms", "surface"]], *Theta.from_estimator(estimator))
    np.testing.assert_allclose(y_hat, estimator.predict(frame).ravel())


@pytest.mark.parametrize(
    ("expression", "target", "message"),
    [
        ("make_pipeline(StandardScaler(), PoissonRegressor())", np.abs, "link function"),
        ("make_pipeline(MinMaxScaler(clip=True), Ridge())", np.abs, "clipping"),
        ("RidgeClassifier()", lambda y: np.where(y > 400, "dear", "cheap"), "class labels"),
        ("LinearRegression()", lambda y: np.column_stack([y, y]), "one output"),
        ("make_pipeline(PolynomialFeatures(), Ridge(solver='svd'))", np.abs, "PolynomialFeatures"),
        ("make_pipeline(StandardScaler(), PCA(2), Ridge())", np.abs, "steps is PCA"),
        ("DecisionTreeRegressor()", np.abs, "linear regressor"),
        ("SVR()", np.abs, "linear regressor"),
    ],
)
def test_from_estimator_refuses_what_is_not_linear(sales, expression, target, message):
    X, y = sales
    estimator = build(expression).fit(X, target(y))
    with pytest.raises((TypeError, ValueError), match=message):
        Theta.from_estimator(estimator)


def test_from_estimator_refuses_an_unfitted_model():
    with pytest.raises(ValueError, match="not fitted"):
        Theta.from_estimator(build("Ridge()"))


@pytest.mark.parametrize(
    "expression",
    ["theta + theta", "2 * theta", "theta * 2", "(1, 2) + theta", "np.float64(2) * theta"],
)
@pytest.mark.parametrize("theta", [Theta([3, 10], 20), Theta(3, 20)])
def test_a_theta_has_no_arithmetic(expression, theta):
    with pytest.raises(TypeError, match="no arithmetic"):
        eval(expression, {"theta": theta, "np": np})


def test_a_printed_fit_is_told_from_a_damaged_file(tmp_path):
    path = tmp_path / "fit.json"
    path.write_text(json.dumps(linloss.fit([0, 1], [1, 3]).to_dict()))
    with pytest.raises(ValueError, match=r"printed result, not a saved model.*fit -o"):
        Theta.load(path)

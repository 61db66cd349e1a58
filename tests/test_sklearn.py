"""The scikit-learn regressor."""

import doctest
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import linloss

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from linloss.sklearn import LinearRegression

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(5, 2, size=(60, 3))
Y = X @ [1, -2, 3] + RANDOM.normal(4, size=60)
S = RANDOM.uniform(0, 50, 60)


def assert_same(model, expected):
    assert_allclose(
        [*model.coef_, model.intercept_], [*expected.coef_, expected.intercept_], rtol=1e-10
    )


@pytest.fixture(params=["pandas", "polars"])
def frame_of(request):
    library = pytest.importorskip(request.param)
    return lambda X: library.DataFrame(dict(zip(["b", "a", "A"], X.T, strict=True)))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", [LinearRegression(), LinearRegression(False, 0.01)], ids=str)
def test_the_checks_of_scikit_learn(model):
    results = estimator_checks.check_estimator(model, on_fail=None)
    assert [each for each in results if each["status"] not in ("passed", "skipped")] == []
    pytest.importorskip("pandas")
    estimator_checks.check_dataframe_column_names_consistency("LinearRegression", model)


def test_the_docstring():
    assert doctest.testmod(linloss.sklearn) == (0, 2)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("ridge", [0, 0.3])
def test_it_agrees_with_ridge_and_with_fit(intercept, ridge):
    model = LinearRegression(intercept, ridge).fit(X, Y, S)
    peer = Ridge(ridge * S.sum(), fit_intercept=intercept).fit(X, Y, S)
    assert_same(model, peer)
    assert model.score(X, Y, S) == pytest.approx(peer.score(X, Y, S))
    ours = linloss.fit(X, Y, intercept=intercept, ridge=ridge, sample_weight=S)
    assert model.fit_.to_dict() == ours.to_dict()


@pytest.mark.parametrize("seed", range(20))
def test_any_split_gives_the_same_theta(seed):
    random, weights = np.random.default_rng(seed), S.copy()
    model = LinearRegression()
    for i, rows in enumerate(np.split(np.arange(60), np.unique(random.integers(1, 60, 7)))):
        given = [None, S[rows], 1000 * S[rows], 0 * S[rows], 3][random.integers(5)]
        weights[rows] = 1 if given is None else given
        starts_with_fit = i == 0 and seed % 2 and weights[rows].any()
        model.set_params(ridge=random.choice([0, 0.5]))
        (model.fit if starts_with_fit else model.partial_fit)(X[rows], Y[rows], given)
        model = pickle.loads(pickle.dumps(model))
    whole = clone(model).fit(X, Y, weights)
    assert_same(model, whole)
    assert (model.fit_.n, model.fit_.n_skipped) == (whole.fit_.n, whole.fit_.n_skipped)


def test_rows_of_no_weight_fit_nothing_but_are_checked():
    model = LinearRegression().partial_fit(X, Y, 0 * S)
    with pytest.raises(NotFittedError):
        model.predict(X)
    with pytest.raises(ValueError, match="expecting 3 features"):
        model.partial_fit(X[:, :2], Y)
    with pytest.raises(ValueError, match="NaN"):
        model.partial_fit(X, Y * np.nan, 0 * S)


def test_a_refused_batch_adds_nothing_and_a_refused_fit_leaves_nothing():
    model = LinearRegression().fit(X[:30], Y[:30])
    with pytest.raises(ValueError, match="must not be negative"):
        model.partial_fit(X, Y, -S)
    assert_same(model.partial_fit(X[30:], Y[30:]), LinearRegression().fit(X, Y))
    with pytest.raises(ValueError, match="every weight is zero"):
        model.fit(X[:, :2], Y, 0)
    with pytest.raises(NotFittedError):
        model.predict(X[:, :2])


def test_y_may_be_a_column_of_x(frame_of):
    frame = frame_of(X)
    assert_allclose(LinearRegression().fit(X, X[:, 1]).coef_, [0, 1, 0], atol=1e-12)
    assert_allclose(LinearRegression().partial_fit(frame, frame["a"]).coef_, [0, 1, 0], atol=1e-12)


def test_frames_give_names_and_mix_with_arrays(frame_of):
    expected, model = LinearRegression().fit(X, Y), LinearRegression().fit(frame_of(X), Y)
    assert list(model.fit_.w) == list(model.feature_names_in_) == ["b", "a", "A"]
    assert_array_equal(model.predict(frame_of(X)), expected.predict(X))
    for first, second in [(frame_of(X[:30]), X[30:]), (X[:30], frame_of(X[30:]))]:
        model.fit(first, Y[:30])
        with pytest.warns(UserWarning, match="feature names"):
            assert_same(model.partial_fit(second, Y[30:]), expected)


def test_x_is_not_copied(frame_of):
    large = np.tile(X, (5000, 1))
    y = np.tile(Y, 5000)
    for given in (large, large.astype(np.float32), frame_of(large)):
        LinearRegression().fit(given, y)
        tracemalloc.start()
        LinearRegression().fit(given, y).partial_fit(given, y)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < large.nbytes / 4


@pytest.mark.parametrize("hide", [np.ma.masked_where, lambda at, X: np.where(at, np.nan, X)])
def test_a_missing_value_has_its_place_and_a_way_out(hide):
    holed = hide(X[7, 2] == X, X)
    with pytest.raises(ValueError, match=r"NaN\) at row 7.*column 2.*SimpleImputer"):
        LinearRegression().fit(holed, Y)
    with pytest.raises(ValueError, match=r"NaN\) at row 7"):
        LinearRegression().fit(X, Y).predict(holed)


def test_bad_parameters():
    with pytest.raises(ValueError, match="ridge must be a finite number"):
        LinearRegression(ridge=-1).partial_fit(X, Y)
    with pytest.raises(TypeError, match="True or False, got 'no'"):
        LinearRegression("no").fit(X, Y)


@pytest.mark.parametrize("n_jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_search_over_a_pipeline_is_a_model(n_jobs, frame_of):
    pipeline, frame = make_pipeline(StandardScaler(), LinearRegression()), frame_of(X)
    search = GridSearchCV(pipeline, {"linearregression__ridge": [10, 0]}, n_jobs=n_jobs)
    assert search.fit(frame, Y).best_params_ == {"linearregression__ridge": 0}
    best = linloss.fit(frame, Y)
    assert linloss.Theta.from_estimator(search).w == pytest.approx(best.w)
    assert linloss.mean_loss(frame, Y, LinearRegression().fit(frame, Y)) == pytest.approx(
        best.mean_loss
    )


def test_scikit_learn_is_optional():
    code = "import sys; sys.modules['sklearn'] = None; import linloss; print(1); linloss.sklearn"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.strip() == "1"
    assert "linloss.sklearn needs sklearn, from linloss's 'sklearn' extra" in done.stderr

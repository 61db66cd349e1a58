"""Inputs with known answers, and inputs that must be refused."""

import tracemalloc
from decimal import Decimal

import numpy as np
import pytest
from awkward import APARTMENTS, LAYOUTS, bits, sample

import linloss

X, y = APARTMENTS
w, b = [3, 10], 20
nan, inf = np.nan, np.inf

both = pytest.mark.parametrize("api", [linloss, linloss.reference])


@both
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (([10, 20, 40], [[10], [20], [40]], 1, 0), 0),
        ((np.int32([200000]), np.int32([300000]), [1], 0), 1e10),
        ((np.uint8([30, 100]), np.uint8([10, 200]), [3], 0), 8200),
        (([50, 2], [200], w, b), 100),
        (([50, 2], 200, w, b), 100),
        ((X, y, (Decimal(3), np.float32(10)), np.array(20)), 62.5),
        (([[], []], [1, 3], [], 2), 1),
        (({"rooms": [2, 1], "m2": [50, 30], "id": "ab"}, y, {"m2": 3, "rooms": 10}, b), 62.5),
        (
            (
                {"city": "Lyon", "rooms": 2, "m2": 50, "price": 200},
                "price",
                {"m2": 3, "rooms": 10},
                b,
            ),
            100,
        ),
        ((np.rec.fromarrays([[50, 30], y], names="m2,price"), "price", {"m2": 4}, 0), 12.5),
    ],
)
def test_known_answers(api, arguments, expected):
    assert api.mean_loss(*arguments) == expected


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_third(layout):
    x, y = map(LAYOUTS[layout], (np.array([1.0, 2, 3]), np.array([2.0, 4, 7])))
    assert linloss.mean_loss(x, y, [2], 0) == 1 / 3


def test_float32_is_widened_before_any_arithmetic():
    rng = np.random.default_rng(0)
    X = (50_000 + rng.normal(size=(999, 2))).astype(np.float32)
    y = (X.sum(axis=1) + rng.normal(size=999) * 0.05).astype(np.float32)
    expected = linloss.mean_loss(X.astype(float), y.astype(float), [1, 1], 0)
    assert linloss.mean_loss(X, y, np.float32([1, 1]), 0) == expected


@both
@pytest.mark.parametrize(
    "gappy",
    [
        {"y": np.ma.array([200, 9, 115], mask=[0, 1, 0])},
        {"y": [200, None, 115]},
        {"X": [[50, 2], [nan, 1], [30, 1]]},
        {"X": np.ma.masked_equal([[50, 2], [1, 9], [30, 1]], 9)},
        {"X": list(np.ma.masked_equal([[50.0, 2], [1, 9], [30, 1]], 9))},
        {"X": np.ma.masked_invalid([[50, 2], [1, inf], [30, 1]])},
    ],
)
def test_missing_values(api, gappy):
    arguments = {"X": [[50, 2], [1, 1], [30, 1]], "y": [200, 9, 115], "w": w, "b": b} | gappy
    with pytest.raises(ValueError, match=r'missing value at row 1.*missing="skip"'):
        api.mean_loss(**arguments)
    assert api.mean_loss(**arguments, missing="skip") == 62.5
    assert bits(api.losses(**arguments, missing="skip")) == bits([100, nan, 25])


def test_the_first_missing_value_is_named_among_many_rows():
    X, y, w, b = sample(300_000, 3)
    X[250_001, 2] = X[299_000, 0] = y[250_002] = nan
    with pytest.raises(ValueError, match="X has a missing value at row 250001, column 2"):
        linloss.mean_loss(X, y, w * [1, 1, 0], b)


@both
@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"sample_weight": [2, -1]}, ValueError, "not be negative, got -1.0 at row 1"),
        ({"sample_weight": [2, -1], "y": [1, nan], "missing": "skip"}, ValueError, "negative"),
        ({"sample_weight": [0, 0]}, ValueError, "positive somewhere"),
        ({"sample_weight": [1, inf]}, ValueError, "sample_weight must be finite"),
        ({"sample_weight": [1]}, ValueError, r"one value per row of X \(2\), got 1"),
        ({"w": [[3, 10], [nan, 1]]}, ValueError, r"w must be finite, got nan at w\[1, 0\]"),
        ({"b": inf}, ValueError, "b must be finite"),
        ({"b": None}, TypeError, "b is required"),
        ({"b": "20"}, TypeError, "b must hold real numbers, got text"),
        ({"w": linloss.Theta(w, b)}, TypeError, "leave b out"),
        ({"y": None}, TypeError, "y is required"),
        ({"w": [3]}, ValueError, r"one weight per feature of X \(2\), got 1"),
        ({"w": ["3", "10"]}, TypeError, "w must hold real numbers"),
        ({"w": [w, w], "b": [1, 2, 3]}, ValueError, r"per row of w \(2\), got 3"),
        ({"w": np.empty((0, 2))}, ValueError, "at least one candidate"),
        ({"w": {"m2": 3, "rooms": 10}}, ValueError, "X has no column names"),
        ({"y": "price"}, TypeError, "X has no column names"),
        ({"y": [200]}, ValueError, "y must have one value per row"),
        ({"y": 200}, ValueError, r"y must have the shape \(N,\) or \(N, 1\), got \(\)"),
        ({"y": [y]}, ValueError, r"got \(1, 2\)"),
        ({"X": [[inf, 2], [30, 1]], "w": [0, 1], "missing": "skip"}, ValueError, "got inf at"),
        ({"X": [[nan, -inf], [30, 1]], "missing": "skip"}, ValueError, "got -inf at row 0"),
        ({"X": [[1e200, 2], [30, 1]], "missing": "skip"}, ValueError, "overflows"),
        ({"X": [[1e308, -1e308], [30, 1]], "missing": "skip"}, ValueError, "overflows"),
        ({"X": [[10**400, 2], [30, 1]]}, ValueError, "overflows"),
        ({"y": [nan, nan], "missing": "skip"}, ValueError, "all 2 have a missing value"),
        ({"X": np.empty((0, 2)), "y": []}, ValueError, "no rows"),
        ({"X": [], "y": []}, ValueError, "no rows"),
        ({"X": [[50, 2], [30]]}, ValueError, "rectangular"),
        ({"X": np.zeros((2, 2, 2))}, ValueError, r"got \(2, 2, 2\)"),
        ({"X": np.array(X) * 1j}, TypeError, "complex numbers"),
        ({"X": [["50", 2], [None, 1]]}, TypeError, "got text"),
        ({"y": np.array([1, 2], "datetime64[D]")}, TypeError, "dates"),
        ({"missing": "drop"}, ValueError, 'missing must be "raise" or "skip"'),
    ],
)
def test_refusals(api, change, error, message):
    with pytest.raises(error, match=message):
        api.mean_loss(**({"X": X, "y": y, "w": w, "b": b} | change))


def test_sparse_matrices_are_refused():
    sparse = pytest.importorskip("scipy.sparse")
    with pytest.raises(TypeError, match=r"sparse matrix.*toarray"):
        linloss.predict(sparse.csr_array(X), w, b)


@both
@pytest.mark.parametrize("layout", ["C", "Fortran", "strided", "all reversed", "unaligned"])
@pytest.mark.parametrize("n_candidates", [None, 3, 21])
def test_out(api, layout, n_candidates):
    X, y, w, b = sample(300, 2, n_candidates)
    expected = linloss.losses(X, y, w, b)
    out = LAYOUTS[layout](np.zeros(expected.shape))
    assert api.losses(X, y, w, b, out=out) is out
    assert bits(out) == bits(expected)


@both
def test_out_may_sit_beside_the_inputs_but_not_on_them(api):
    table = np.array([[50.0, 2, 200, 0], [30, 1, 115, 0]])
    before = table.copy()
    for overlapping in (table[:, 0], table[::-1, 2]):
        with pytest.raises(ValueError, match="share memory"):
            api.losses(table[:, :2], table[:, 2], w, b, out=overlapping)
    assert (table == before).all()
    api.losses(table[:, :2], table[:, 2], w, b, out=table[:, 3])
    assert table[:, 3].tolist() == [100, 25]


@both
@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (np.zeros(3), ValueError, r"shape \(2,\), got \(3,\)"),
        (np.zeros(2, np.float32), TypeError, "float64"),
        ([0.0, 0.0], TypeError, "list"),
        (LAYOUTS["read-only"](np.zeros(2)), ValueError, "writable"),
    ],
)
def test_unfit_out(api, out, error, message):
    with pytest.raises(error, match=message):
        api.predict(X, w, b, out=out)


def test_memory_mapped(tmp_path):
    X, y, w, b = sample(1000, 3)
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert linloss.mean_loss(mapped, y, w, b) == linloss.mean_loss(X, y, w, b)


@pytest.mark.parametrize("dtype", ["f8", "f4", "i2", ">f8", "O"])
def test_inputs_are_never_copied_whole(dtype):
    X = np.ones((400_000, 8), dtype)
    tracemalloc.start()
    try:
        assert linloss.score(X, X[:, 0], np.ones(8), 0).mean_loss == 49
        assert tracemalloc.get_traced_memory()[1] < 8e6
    finally:
        tracemalloc.stop()


@both
@pytest.mark.parametrize("b", [1, [1, 1]])
def test_a_gradient_that_overflows_is_refused(api, b):
    with pytest.raises(ValueError, match="overflows"):
        api.loss_and_gradient([[1e308]], [0], np.zeros((*np.shape(b), 1)), b)


def test_features_may_be_a_tuple():
    assert linloss.summarize(X, y, features=("m2", "rooms")).features == ("m2", "rooms")

"""pandas, Polars and Arrow tables."""

import datetime
import tracemalloc
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pytest
from awkward import bits, sample, weights

import linloss

pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")
pa = pytest.importorskip("pyarrow")


def chunked(columns):
    """An Arrow table whose columns are cut at different places, and start at an offset."""
    table = {}
    for i, (name, column) in enumerate(pa.table(columns).to_pydict().items()):
        whole = pa.array(column)
        cuts = [0, 0, *range(1 + i, len(whole), 777 + i), len(whole)]
        table[name] = pa.chunked_array([whole[a:b] for a, b in pairwise(cuts)])
    return pa.table(table)


KINDS = {
    "pandas": pd.DataFrame,
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas Arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "Polars": pl.DataFrame,
    "Polars chunked": lambda columns: pl.from_arrow(chunked(columns), rechunk=False),
    "Polars lazy": pl.LazyFrame,
    "Arrow": pa.table,
    "Arrow chunked": chunked,
    "Arrow batch": pa.record_batch,
}
SALES = {"id": ["a", "b"], "rooms": [2, 1], "surface": [50.0, 30.0], "price": [200, 115]}
W = {"surface": 3, "rooms": 10}


@pytest.fixture(params=KINDS)
def frame(request):
    return KINDS[request.param]


def test_columns_are_found_by_name(frame):
    sales = frame(SALES)
    assert linloss.predict(sales, W, 0).tolist() == [170, 100]
    assert linloss.mean_loss(sales, "price", pd.Series(W), 20) == 62.5
    assert linloss.reference.mean_loss(sales, "price", W, 20) == 62.5
    assert linloss.mean_loss(sales, [200, 115], W, 20, sample_weight="rooms") == 75
    assert linloss.loss_and_gradient(sales, "price", W, 20)[1].tolist() == [-350, -15, -5]
    assert linloss.fit(sales, "price", features=["surface"]).w == {"surface": 4.25}
    assert linloss.losses(sales, "price", W, 20, out=np.empty(2)).tolist() == [100, 25]


def test_same_bits_as_arrays(frame):
    X, y, w, b = sample(10_000, 3, 2)
    X[:, 1], X[:, 2], s = X[:, 1].round(), X[:, 2] > 0, weights(10_000)
    columns = {"x": X[:, 0].tolist(), "k": X[:, 1].astype(int).tolist(), "y": y.tolist(), "s": s}
    columns["flag"] = X[:, 2].astype(bool).tolist()
    for name, position, step in (("x", 0, 101), ("k", 1, 7), ("flag", 2, 999)):
        for row in range(3, 10_000, step):
            columns[name][row], X[row, position] = None, np.nan
    table, named = frame(columns), dict(zip(["x", "k", "flag"], w.T, strict=True))
    assert linloss.score(table, "y", named, b, sample_weight="s", missing="skip") == linloss.score(
        X, y, w, b, sample_weight=s, missing="skip"
    )
    assert bits(linloss.predict(table, named, b, missing="skip")) == bits(
        linloss.predict(X, w, b, missing="skip")
    )
    with pytest.raises(ValueError, match="missing value at row 3, column 'x'"):
        linloss.mean_loss(table, "y", named, b)


def test_decimals_and_empty_columns(frame):
    table = frame({"x": [Decimal("1.5"), None], "nothing": [None, None]})
    assert bits(linloss.predict(table, {"x": 2}, 0, missing="skip")) == bits([3, np.nan])
    with pytest.raises(ValueError, match="missing value at row 0, column 'nothing'"):
        linloss.predict(table, {"nothing": 2}, 0)


def test_refusals(frame):
    sales = frame(SALES | {"day": [datetime.date(2020, 1, 1)] * 2})
    with pytest.raises(ValueError, match=r"must be named too.*'id', 'rooms', 'surface'"):
        linloss.mean_loss(sales, "price", [3, 10], 20)
    with pytest.raises(ValueError, match=r"features=.*'id', 'rooms'"):
        linloss.fit(sales, "price")
    with pytest.raises(ValueError, match="no column 'area'; its columns are 'id', 'rooms'"):
        linloss.predict(sales, {"area": 1}, 0)
    for name in ("id", "day"):
        with pytest.raises(TypeError, match=f"column '{name}' of X must hold real numbers"):
            linloss.predict(sales, {name: 1}, 0)
    for y in ([200], [200, 115, 90]):
        with pytest.raises(ValueError, match="y must have one value per row"):
            linloss.mean_loss(sales, y, W, 20)


def test_columns_by_position(frame):
    table = frame({"surface": [50, 30], "rooms": [2, 1]})
    assert linloss.mean_loss(table, [200, 115], [3, 10], 20) == 62.5
    assert list(linloss.fit(table, [200, 115]).w) == ["surface", "rooms"]


@pytest.mark.parametrize(
    "series",
    [lambda v: pd.Series(v, dtype="Int64"), pl.Series, pa.array, lambda v: pd.DataFrame(v)],
)
def test_series(series):
    assert linloss.mean_loss(series([1, 2, 3]), series([2, 4, 7]), [2], 0) == 1 / 3


def test_candidates_in_a_frame():
    candidates = {"rooms": [10, 0], "surface": [3, 4]}
    for table in (pd.DataFrame(candidates), pl.DataFrame(candidates)):
        assert linloss.mean_loss(SALES, "price", table, [20, 0]).tolist() == [62.5, 12.5]


def test_different_indexes_are_refused():
    X = pd.DataFrame({"x": [1, 2, 3]}, index=list("abc"))
    with pytest.raises(ValueError, match="X and y have different pandas indexes"):
        linloss.mean_loss(X, X["x"][::-1], [1], 0)
    with pytest.raises(ValueError, match="y and sample_weight have different"):
        linloss.mean_loss([1, 2, 3], X["x"], [1], 0, sample_weight=X["x"][::-1])


def test_only_a_wanted_duplicate_is_an_error():
    rows, names = [[1, 2, 3]], ["a", "a", "b"]
    for table in (pd.DataFrame(rows, columns=names), pa.table([[1], [2], [3]], names=names)):
        assert linloss.predict(table, {"b": 2}, 0).tolist() == [6]
        with pytest.raises(ValueError, match="several columns named 'a'"):
            linloss.predict(table, {"a": 2}, 0)
        with pytest.raises(ValueError, match="several columns named 'a'"):
            linloss.fit(table, [1])


def test_out_must_not_be_the_memory_of_a_column():
    x = np.array([1.0, 2.0])
    for table in (pa.table({"x": x}), pd.DataFrame({"x": x}, copy=False)):
        with pytest.raises(ValueError, match="share memory"):
            linloss.predict(table, {"x": 2}, 0, out=x)


def test_a_fit_on_float32_columns_is_that_on_their_values():
    celsius = np.float32(np.random.default_rng(0).normal(15, 10, 500))
    columns = {"C": celsius, "F": celsius * np.float32(1.8) + 32, "y": np.arange(500.0)}
    expected = linloss.fit(pd.DataFrame(columns, dtype=float), "y", features=["C", "F"])
    for table in (pl.DataFrame(columns), pd.DataFrame(columns).convert_dtypes()):
        assert linloss.fit(table, "y", features=["C", "F"]) == expected


@pytest.mark.parametrize("dtype", ["float64", "Int64"])
def test_columns_are_not_stacked(dtype):
    table = pd.DataFrame(np.ones((1_000_000, 3)), columns=list("aby"), dtype=dtype)
    tracemalloc.start()
    try:
        assert linloss.mean_loss(table, "y", {"a": 1, "b": 2}, 0) == 4
        assert tracemalloc.get_traced_memory()[1] < 8e6
    finally:
        tracemalloc.stop()


def test_labels_on_w_are_never_dropped():
    backwards = {"rooms": 10, "surface": 3}
    for w in ([W, backwards], [pd.Series(W), pd.Series(backwards)]):
        assert linloss.mean_loss(SALES, "price", w, 20).tolist() == [62.5, 62.5]
    with pytest.raises(ValueError, match="same names"):
        linloss.mean_loss(SALES, "price", [W, {"rooms": 1}], 20)
    numbered = pd.DataFrame({1: [2, 1], 0: [50, 30]})
    assert linloss.mean_loss(numbered, [200, 115], pd.Series({0: 3, 1: 10}), 20) == 62.5
    assert linloss.mean_loss([[50, 2], [30, 1]], [200, 115], pd.Series([3, 10]), 20) == 62.5


def test_indexes_are_checked_inside_a_dict():
    x = pd.Series([1, 2, 3])
    with pytest.raises(ValueError, match=r"X\['x'\] and y have different"):
        linloss.mean_loss({"x": x}, x[::-1], {"x": 1}, 0)


def test_column_labels_that_are_not_text():
    table = pd.DataFrame([[1, 3]], columns=pd.MultiIndex.from_tuples([("a", 0), ("a", 1)]))
    assert linloss.mean_loss(table, ("a", 1), {("a", 0): 1}, 0) == 4
    assert linloss.mean_loss(pd.DataFrame([[1, 3]]), np.int64(1), {0: 1}, 0) == 4


@pytest.mark.parametrize("verb", [linloss.fit, linloss.summarize])
def test_y_is_not_fitted_on_its_own_column(frame, verb):
    columns = {"surface": [50, 30, 72], "price": [200, 115, 290]}
    table, price = frame(columns), columns["price"]
    ys = [price, pa.array(price), pd.Series(price, name="price"), pl.Series("price", price)]
    for y in [*ys, pd.DataFrame({"price": price})]:
        for features in (None, ["price", "surface"]):
            with pytest.raises(ValueError, match="column 'price' of X is y"):
                verb(table, y, features=features)
        assert verb(table, y, features=["surface"]).n == 3
    assert verb(table, pd.Series(price, name="quote")).n == 3
    assert verb(table, pd.Series([1, 2, 4], name="price")).n == 3


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (pa.decimal32(7, 2), ["2.30", "-0.07", "12345.67"]),
        (pa.decimal64(18, 2), ["2.30", "9007199254740993.35"]),
        (pa.decimal128(10, 2), ["2.30", "1.15", "-4.35"]),
        (pa.decimal128(38, 30), ["2.3", "0.123456789012345678901234567891"]),
        (pa.decimal128(5, -3), ["23e3", "-1e3"]),
        (pa.decimal256(60, 2), ["2.30", "1" * 58 + ".01"]),
    ],
    ids=str,
)
def test_a_decimal_is_the_nearest_float(kind, texts, tmp_path):
    table = pa.table({"x": pa.array([None, None, *map(Decimal, texts)], kind)[1:]})
    sources = [table, table.to_pandas(types_mapper=pd.ArrowDtype)]
    if kind.scale >= 0:
        pytest.importorskip("pyarrow.parquet").write_table(table, tmp_path / "x.parquet")
        sources.append(tmp_path / "x.parquet")
    if kind.scale >= 0 and kind.bit_width == 128:
        sources.append(pl.from_arrow(table))
    for source in sources:
        found = linloss.predict(source, {"x": 1}, 0, missing="skip")
        assert bits(found) == bits([np.nan, *map(float, texts)])


def test_extension_types_that_are_not_numbers_are_refused(tmp_path):
    months = pd.DataFrame({"month": pd.period_range("2020-01", periods=2, freq="M")})
    months.to_parquet(tmp_path / "months.parquet")
    table = pa.table(months)
    unknown = pa.field("month", pa.int64(), metadata={"ARROW:extension:name": "example.month"})
    sources = [months, table, table["month"], tmp_path / "months.parquet"]
    sources.append(pa.table([[600, 601]], pa.schema([unknown])))
    if hasattr(pl, "Extension"):
        sources.append(pl.scan_parquet(tmp_path / "months.parquet"))
    for source in sources:
        with pytest.raises(
            TypeError, match=r"must hold real numbers, got the type .*(period|month)"
        ):
            linloss.predict(source, [1], 0)


def test_booleans_stored_as_an_extension_type_are_numbers():
    flags = pa.array([0, 1, 7], pa.int8()).cast(pa.bool8())
    assert linloss.predict(pa.table({"flag": flags}), [2], 0).tolist() == [0, 2, 2]


def test_an_old_polars_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(pl, "__version__", "1.33.1")
    with pytest.raises(ImportError, match=r"Polars 1\.34 or later, got 1\.33\.1"):
        linloss.predict(pl.LazyFrame(SALES), W, 0)

"""One rule gives the same levels and groups from every source."""

import datetime

import numpy as np
import pytest
from keyed import flat, houses
from numpy.testing import assert_array_equal

import linloss

pd, pl, pa = map(pytest.importorskip, ("pandas", "polars", "pyarrow"))

DAYS = [datetime.date(2026, 1, day) for day in (9, 2, 9)]
UNUSED = ["z", "b", "a", "2.5"]
COLUMNS = {
    ("b", "a"): [
        lambda v: np.array(v, object),
        lambda v: np.ma.masked_equal([each or "" for each in v], ""),
        lambda v: pd.Series(v, dtype=object),
        lambda v: pd.Series(v, dtype="string[python]"),
        lambda v: pd.Series(v, dtype="string[pyarrow]"),
        lambda v: pd.Series(pd.Categorical(v, UNUSED)),
        pl.Series,
        lambda v: pl.Series(v, dtype=pl.Categorical),
        lambda v: pl.Series(v, dtype=pl.Enum(UNUSED)),
        lambda v: pa.array(["x", *v], pa.large_string())[1:],
        lambda v: pa.array(v, pa.string_view()),
        lambda v: pa.array(v, pa.binary()),
        lambda v: pa.chunked_array(
            [pa.array(v[:1]).dictionary_encode(), pa.array(v[1:]).dictionary_encode()]
        ),
    ],
    (2**53 + 1, 2**53): [
        list,
        pl.Series,
        pa.array,
        lambda v: pd.Series(v, dtype="Int64"),
        lambda v: pl.Series(v, dtype=pl.Int128),
    ],
    (7, -1): [
        lambda v: np.array(v, np.float32),
        lambda v: np.array(v, ">f8"),
        lambda v: pl.Series(v, dtype=pl.Int8),
        lambda v: pl.Series(v, dtype=pl.Float64),
        lambda v: pl.Series(v).cast(pl.Decimal(9, 2)),
        lambda v: pa.array(v).cast(pa.decimal128(22, 2)),
        lambda v: pa.array([None] * 9 + v, pa.int16())[9:],
        lambda v: pd.Series(pd.Categorical(v)),
    ],
    (True, False): [list, pl.Series, pa.array, lambda v: pd.Series(v, dtype="boolean")],
    (DAYS[0], DAYS[1]): [
        list,
        pl.Series,
        pa.array,
        pd.to_datetime,
        lambda v: pl.Series(v).cast(pl.Datetime),
        lambda v: pa.array(pd.to_datetime(v)),
    ],
}


@pytest.mark.parametrize(
    ("keys", "make"), [(keys, make) for keys, makers in COLUMNS.items() for make in makers]
)
def test_every_kind_of_column_gives_the_same_groups(keys, make):
    last, first = keys
    table = {"x": [1, 2, 4, 8], "y": [0, 0, 0, 0], "key": make([last, first, None, last])}
    groups = linloss.score(table, "y", {"x": 1}, 0, by="key", missing="skip")
    assert [(key, type(key), each.mae) for key, each in groups.items()] == [
        (first, type(first), 2),
        (last, type(last), 4.5),
    ]


def test_a_date_is_no_level():
    with pytest.raises(ValueError, match=r"2026-01-09 at row 0, column 'day'.*not a level"):
        linloss.fit({"day": DAYS, "y": [1, 2, 3]}, "y", categories=["day"])


def test_keys_are_paired_with_rows_like_any_column():
    frame = pd.DataFrame(houses(9))
    with pytest.raises(ValueError, match="X and by have different pandas indexes"):
        linloss.score(frame, "price", {"rooms": 1}, 0, by=frame["city"][::-1])
    assert linloss.score(frame, "price", {"rooms": 1}, 0, by=frame["city"]).by == ("city",)


def as_dask(frame, _):
    return pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=11)


def as_files(frame, folder):
    frame[:700].to_parquet(folder / "a.parquet", row_group_size=100)
    frame[700:1500].to_csv(folder / "b.csv", sep=";", decimal=",", index=False)
    pa.feather.write_feather(frame[1500:].astype({"kind": float}), folder / "c.arrow")
    return sorted(folder.iterdir())


def as_duckdb(frame, _):
    return pytest.importorskip("duckdb").from_df(frame)


SOURCES = {
    "pandas": lambda frame, _: frame.astype({"city": "category"}),
    "Polars": lambda frame, _: pl.from_pandas(frame),
    "lazy": lambda frame, _: pl.from_pandas(frame).lazy(),
    "Arrow": lambda frame, _: pa.Table.from_batches(pa.table(frame).to_batches(333)),
    "DuckDB": as_duckdb,
    "Dask": as_dask,
    "files": as_files,
}


def check_source(source, table):
    options = {"sample_weight": "s", "missing": "skip"}
    columns = {"features": ["surface", "rooms"], "categories": ["kind", "city"], **options}
    best, found = (linloss.fit(each, "price", **columns) for each in (table, source))
    assert (found.n, list(found.w["kind"])) == (best.n, [2, 7, 12])
    assert flat(found.w) == pytest.approx(flat(best.w), rel=1e-11)
    assert_array_equal(
        linloss.predict(source, best, missing="skip"), best.predict(table, missing="skip")
    )
    models = {"best": best, "flat": ({"rooms": 9}, 200)}
    for verb in (
        lambda X: linloss.score(X, "price", best, by=["city", "rooms"], **options),
        lambda X: linloss.compare(X, "price", models, by=["year", "city"], **options),
        lambda X: linloss.fit(X, "price", by="year", **columns),
        lambda X: linloss.score(X, "price", best, by=table["year"] % 2, **options),
    ):
        expected, columns_found = verb(table).columns(), verb(source).columns()
        assert list(columns_found) == list(expected)
        for name, values in expected.items():
            if values.dtype == float:
                assert columns_found[name] == pytest.approx(values, rel=1e-9, nan_ok=True)
            else:
                assert_array_equal(columns_found[name], values)
    for way in ({}, {"folds": "loo"}, {"by": "year", "folds": 3}):
        expected, found = (
            linloss.cross_validate(X, "price", **columns, **way) for X in (table, source)
        )
        assert (found.n_unseen, found.mean_loss) == (
            1,
            pytest.approx(expected.mean_loss, rel=1e-11),
        )
    for way in ({"standard_errors": "robust"}, {"cluster": "rooms"}):
        expected, found = (
            linloss.fit(X, "price", by="year", **columns, **way).columns() for X in (table, source)
        )
        for name in ("w_standard_error[surface]", "w_standard_error[city][city 3]"):
            assert found[name] == pytest.approx(expected[name], rel=1e-9)
    gradients = [
        linloss.loss_and_gradient(X, "price", best.w, 0, **options)[1] for X in (table, source)
    ]
    assert gradients[1] == pytest.approx(gradients[0])


def sorted_houses():
    """Give rows in which the first pieces lack some levels."""
    table = houses(2000)
    table["city"][[5, 1200]], table["surface"][900] = None, np.nan
    table["city"][77] = "city alone"
    order = np.argsort(table["kind"], kind="stable")[::-1]
    return {name: column[order] for name, column in table.items()}


@pytest.mark.parametrize("name", SOURCES)
def test_every_source_gives_the_same_results(name, tmp_path):
    pytest.importorskip("pyarrow.feather")
    table = sorted_houses()
    check_source(SOURCES[name](pd.DataFrame(table), tmp_path), table)


@pytest.mark.slow
def test_a_cluster_gives_the_same_results():
    distributed, table = pytest.importorskip("distributed"), sorted_houses()
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        source = as_dask(pd.DataFrame(table), None)
        check_source(source, table)
        with pytest.raises(ValueError, match=r"level 7 at row \d+ of partition \d+, column 'kind'"):
            linloss.mean_loss(source, "price", {"kind": {12: 0, 2: 0}}, 0)


def test_a_model_from_parquet_scores_a_csv_after_json(tmp_path):
    keys = {"code": ["01000", "NA", " 7", "8"], "flag": [True, False, True, False]}
    pl.DataFrame({**keys, "y": [1, 2, 4, 8]}).write_parquet(tmp_path / "a.parquet")
    linloss.fit(tmp_path / "a.parquet", "y", categories=list(keys)).save(tmp_path / "m.json")
    (csv := tmp_path / "b.csv").write_text("Code,Flag\n7.0,TRUE\nNA,false\n01000,True\n1000,true\n")
    model = linloss.Theta.load(tmp_path / "m.json")
    assert linloss.predict(csv, model, missing="skip") == pytest.approx(
        [4, 2, 1, np.nan], nan_ok=True
    )
    with pytest.raises(ValueError, match=r"level 1000 at line 5 of b\.csv"):
        linloss.predict(csv, model)


def test_a_text_file_names_fractions_and_words(tmp_path):
    (csv := tmp_path / "a.csv").write_text("city,x,y\nLyon,2,1\nMetz,2.5,3\n")
    with pytest.raises(ValueError, match=r"'2\.5' at line 3 of a\.csv, column 'x'.*whole"):
        linloss.fit(csv, "y", categories=["x"])
    with pytest.raises(ValueError, match=r"'Lyon' is not a number.*categories=\['city'\]"):
        linloss.fit(csv, "y", features=["x", "city"])


@pytest.mark.parametrize("make", [pd.Series, pl.Series, pa.array])
def test_times_are_never_merged(make):
    hours = pd.date_range("2025-10-26", periods=2, freq="h", tz="UTC").tz_convert("Europe/Paris")
    groups = linloss.score([0, 0], [1, 5], [0], 0, by=make(pd.Series(hours[::-1])))
    assert [(str(key), each.mae) for key, each in groups.items()] == [
        ("2025-10-26 02:00:00+02:00", 5),
        ("2025-10-26 02:00:00+01:00", 1),
    ]
    with pytest.raises(ValueError, match="microseconds"):
        linloss.score([0, 0], [1, 5], [0], 0, by=make(np.array([1, 2], "M8[ns]")))


def test_pandas_bins_and_column_lists_are_taken():
    frame = pd.DataFrame(houses(50))
    bins = pd.cut(frame["surface"], [0, 50, 200])
    assert list(linloss.score(frame, "price", {"rooms": 1}, 0, by=bins)) == ["(0, 50]", "(50, 200]"]
    groups = linloss.fit(frame, "price", features=["rooms"], by=frame.columns[2:4])
    assert groups.by == ("city", "kind")
    with pytest.raises(TypeError, match=r"a Groups is not one model.*\.overall"):
        linloss.score(frame, "price", groups)


def test_a_dictionary_may_list_a_value_twice():
    keys = pa.DictionaryArray.from_arrays([0, 1, 2], ["a", "b", "a"])
    assert linloss.score([0] * 3, [1, 2, 3], [0], 0, by=keys).columns()["n"].tolist() == [2, 1]


def test_a_late_word_makes_codes_of_the_fractions_before_it(tmp_path):
    (csv := tmp_path / "a.csv").write_text("code,y\n" + "1.5,1\n" * 500_000 + "V1.2,3\n")
    assert list(linloss.fit(csv, "y", categories=["code"]).w["code"]) == ["1.5", "V1.2"]

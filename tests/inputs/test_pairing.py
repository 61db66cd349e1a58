"""Inputs are paired row by row only where the order of both is certain."""

import math

import numpy as np
import pytest

import linloss

pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")
dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")

K = np.random.default_rng(0).permutation(20_000)
COLUMNS = {"k": K, "x": K * 1.0, "y": K * 2.0}
W = {"x": 2}
UNPAIRED = r"cannot be paired row by row.*name its columns"

REORDERING = {
    "join": lambda query: query.join(query.select("k"), on="k"),
    "join, then more": lambda query: query.join(query.select("k"), on="k").filter(True).head(10**6),
    "group_by": lambda query: query.group_by("k").agg(pl.all().sum()),
    "unique": lambda query: query.unique(),
    "sort": lambda query: query.sort(pl.col("k") % 2),
    "stable sort of a group_by": lambda query: (
        query.group_by("k").agg(pl.all().sum()).sort(pl.col("k") % 2, maintain_order=True)
    ),
    "shuffle": lambda query: query.select(pl.all().shuffle(1)),
    "shuffle of a product": lambda query: query.select((pl.all() * 1).shuffle(1)),
    "Python": lambda query: query.map_batches(lambda frame: frame),
}
KEEPING = {
    "projection": lambda query: query.with_columns(z=pl.col("x") + 1).rename({"k": "JOIN"}),
    "filter": lambda query: query.filter(pl.col("k") % 3 > 0).drop_nulls().with_row_index(),
    "slice": lambda query: query.slice(10, 5000).reverse(),
    "concat": lambda query: pl.concat([query, query.head(7)]),
    "window": lambda query: query.with_columns(mean=pl.col("x").mean().over("k")),
    "stable sort": lambda query: query.sort(pl.col("k") % 2, maintain_order=True),
    "stable group_by": lambda query: query.group_by("k", maintain_order=True).agg(pl.all().sum()),
}


@pytest.mark.parametrize("step", REORDERING)
def test_a_polars_query_that_may_reorder(step):
    query = REORDERING[step](pl.LazyFrame(COLUMNS))
    rows = query.collect()
    with pytest.raises(ValueError, match=UNPAIRED):
        linloss.mean_loss(query, rows["y"], W, 0)
    with pytest.raises(ValueError, match=UNPAIRED):
        linloss.fit(query, "y", features=["x"], sample_weight=rows["k"].to_numpy())
    for api in (linloss, linloss.reference):
        with pytest.raises(ValueError, match=r"result per row.*\.collect\(\)"):
            api.predict(query, W, 0)
        with pytest.raises(ValueError, match="result per row"):
            api.losses(query, "y", W, 0)
    score = linloss.score(query, "y", W, 0)
    assert (score.n, score.mean_loss) == (len(K), 0)
    assert math.isnan(score.worst_row)


@pytest.mark.parametrize("step", KEEPING)
@pytest.mark.parametrize("scan", ["memory", "parquet", "csv"])
def test_a_polars_query_that_keeps_its_order(step, scan, tmp_path):
    query = pl.LazyFrame(COLUMNS)
    if scan != "memory":
        getattr(query, f"sink_{scan}")(tmp_path / "table")
        query = getattr(pl, f"scan_{scan}")(tmp_path / "table")
    query = KEEPING[step](query)
    y = query.collect()["y"]
    assert linloss.mean_loss(query, y, W, 0) == 0
    assert linloss.predict(query, W, 0).tolist() == y.to_list()


def merged(**options):
    table = pd.DataFrame(COLUMNS)
    left, right = (dd.from_pandas(table[["k", name]], npartitions=4) for name in "xy")
    return left.merge(right, on="k", **options)


@pytest.mark.parametrize("method", ["disk", "tasks"])
def test_a_dask_frame_that_may_reorder(method):
    frame = merged(shuffle_method=method)
    in_memory = frame.compute()
    for X, y in [
        (frame[["x"]].values, frame["y"].values),
        (frame[["x"]].to_dask_array(lengths=True), frame["y"].to_dask_array(lengths=True)),
        (frame[["x"]], frame["y"].values),
        (frame[["x"]], merged(shuffle_method=method, how="right")["y"]),
        (frame[["x"]], in_memory["y"]),
        (frame[["x"]], in_memory["y"].to_numpy()),
        (in_memory[["x"]], frame["y"]),
        ({"x": frame["x"]}, frame["y"]),
    ]:
        with pytest.raises(ValueError, match=UNPAIRED):
            linloss.mean_loss(X, y, [2], 0)
    with pytest.raises(ValueError, match=r"result per row.*\.persist\(\)"):
        linloss.predict(frame, W, 0)
    assert linloss.mean_loss(frame, "y", W, 0) == 0


@pytest.mark.parametrize("lengths", [None, True])
def test_slices_of_one_shuffled_array_stay_paired(lengths):
    array = merged()[["x", "y"]].to_dask_array(lengths=lengths)
    assert linloss.mean_loss(array[:, :1], array[:, 1], [2], 0) == 0


def test_a_persisted_dask_frame_has_its_order():
    frame = merged().persist()
    assert linloss.mean_loss(frame[["x"]].values, frame["y"].values, [2], 0) == 0
    assert linloss.predict(frame, W, 0).compute().tolist() == frame["y"].compute().tolist()


def test_a_dask_array_in_a_chosen_order_is_certain():
    array = dask.array.from_array(np.arange(len(K)), chunks=3000)[K].rechunk(7000)
    assert linloss.mean_loss(array, 2 * K, [2], 0) == 0


def test_y_is_not_fitted_on_its_own_dask_column():
    frame = dd.from_pandas(pd.DataFrame(COLUMNS)[["x", "y"]], npartitions=3)
    array = frame.to_dask_array(lengths=True)
    for X, y in [(frame, frame["y"]), (array, array[:, 1])]:
        with pytest.raises(ValueError, match="of X is y"):
            linloss.fit(X, y)


@pytest.mark.slow
def test_a_shuffle_on_a_cluster_is_recognised():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, distributed.Client(cluster):
        for frame in (merged(), dd.from_pandas(pd.DataFrame(COLUMNS), npartitions=4).shuffle("k")):
            with pytest.raises(ValueError, match=UNPAIRED):
                linloss.mean_loss(frame[["x"]].values, frame["y"].values, [2], 0)
            assert linloss.mean_loss(frame[["x"]], frame["y"], [2], 0) == 0
            at_rest = frame.persist()
            assert linloss.mean_loss(at_rest[["x"]].values, at_rest["y"].values, [2], 0) == 0

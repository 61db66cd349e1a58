"""Dask arrays and dataframes."""

import os

import numpy as np
import pytest
from awkward import bits, sample, weights

import linloss

da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
pd = pytest.importorskip("pandas")

X, y, w, b = sample(5000, 3)
s = weights(5000)
X[4321, 1] = np.nan
TABLE = pd.DataFrame(X, columns=list("pqr")).assign(y=y, s=s, note="text")
NAMED = dict(zip("pqr", w, strict=True))


def arrangements():
    frame = dd.from_pandas(TABLE, npartitions=20)
    array = da.from_array(X, chunks=(130, 2))
    return {
        "arrays": (array, da.from_array(y, chunks=999), w, da.from_array(s)),
        "array and NumPy": (array, y[:, None], w, s.tolist()),
        "names": (frame, "y", NAMED, "s"),
        "series": (frame[list("pqr")], frame["y"], w, frame["s"]),
        "frame and arrays": (frame, y, NAMED, da.from_array(s, chunks=700)),
        "unknown lengths": (frame[list("pqr")].values, frame["y"].values, w, s),
        "NumPy and Dask": (X, da.from_array(y, chunks=999), w, s),
    }


@pytest.mark.parametrize("name", arrangements())
def test_agrees_with_arrays(name):
    lazy_X, lazy_y, lazy_w, lazy_s = arrangements()[name]
    found = linloss.score(lazy_X, lazy_y, lazy_w, b, sample_weight=lazy_s, missing="skip")
    expected = linloss.score(X, y, w, b, sample_weight=s, missing="skip")
    assert found.to_dict() == pytest.approx(expected.to_dict(), rel=1e-13)
    assert found.mean_loss == pytest.approx(expected.mean_loss, rel=1e-15)
    assert bits(linloss.losses(lazy_X, lazy_y, lazy_w, b, missing="skip")) == bits(
        linloss.losses(X, y, w, b, missing="skip")
    )


def test_the_other_verbs_and_empty_partitions():
    frame = dd.from_pandas(TABLE, npartitions=5)
    frame, table = frame.map_partitions(lambda part: part[part.index >= 2500]), TABLE[2500:]
    thetas = {"A": (NAMED, b), "B": ({"p": 1}, 0)}
    for verb in (
        lambda data: linloss.fit(data, "y", features=list("pqr"), missing="skip").w,
        lambda data: linloss.compare(data, "y", thetas, missing="skip").gap_standard_error,
        lambda data: linloss.explain(data, "y", NAMED, b, missing="skip").examples[0].loss,
        lambda data: np.asarray(linloss.predict(data, {"p": [1, 2]}, b)),
    ):
        assert verb(frame) == pytest.approx(verb(table), rel=1e-11)


def test_errors_name_the_row():
    with pytest.raises(ValueError, match="row 4321, column 1"):
        linloss.mean_loss(da.from_array(X, chunks=(1000, 3)), y, w, b)
    with pytest.raises(ValueError, match="row 321 of partition 4, column 'q'"):
        linloss.mean_loss(dd.from_pandas(TABLE, npartitions=5), "y", NAMED, b)
    with pytest.raises(ValueError, match=r"one value per row of X \(5000\), got 4999"):
        linloss.mean_loss(da.from_array(X), y[1:], w, b)
    with pytest.raises(ValueError, match="no column 'z'"):
        linloss.mean_loss(dd.from_pandas(TABLE), "z", NAMED, b)


@pytest.mark.parametrize("n_partitions", [2, 3])
def test_different_indexes_are_refused(n_partitions):
    frame = dd.from_pandas(TABLE[:10], npartitions=2)
    backwards = TABLE["y"][:10][::-1]
    for other in (backwards, dd.from_pandas(backwards, npartitions=n_partitions, sort=False)):
        with pytest.raises(ValueError, match="index"):
            linloss.mean_loss(frame, other, NAMED, b)
        with pytest.raises(ValueError, match="index"):
            linloss.mean_loss(frame, y[:10], NAMED, b, sample_weight=other.abs())


def test_results_per_row_stay_lazy():
    y_hat = linloss.predict(da.from_array(X, chunks=(1000, 3)), w, b)
    assert y_hat.shape == (5000,)
    assert bits(y_hat[:4000].compute()) == bits(linloss.predict(X[:4000], w, b))


@pytest.mark.slow
def test_losing_a_worker_changes_nothing(tmp_path):
    distributed = pytest.importorskip("distributed")
    marker = tmp_path / "killed"

    def kill_a_worker_once(block, block_id=None):
        if block_id == (25, 0) and not marker.exists():
            marker.touch()
            os._exit(1)
        return block

    array = da.from_array(X, chunks=(100, 3))
    expected = linloss.score(array, y, w, b, missing="skip")
    risky = array.map_blocks(kill_a_worker_once, meta=X[:0])
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, distributed.Client(cluster):
        assert linloss.score(risky, y, w, b, missing="skip") == expected
    assert marker.exists()


def test_columns_of_one_shuffled_frame_stay_paired():
    k = np.arange(50_000)
    left = dd.from_pandas(pd.DataFrame({"k": k, "x": k * 1.0}), npartitions=8)
    right = dd.from_pandas(pd.DataFrame({"k": k, "y": k * 2.0}), npartitions=8)
    merged = left.merge(right, on="k")
    assert linloss.mean_loss(merged[["x"]], merged["y"], [2], 0) == 0
    assert linloss.mean_loss(merged, merged["y"], {"x": 2}, 0, sample_weight=merged["k"]) == 0


def test_a_dask_series_beside_a_pandas_frame_has_its_index_checked():
    backwards = dd.from_pandas(TABLE["y"][:10][::-1], sort=False)
    with pytest.raises(ValueError, match="different pandas indexes"):
        linloss.mean_loss(TABLE[:10], backwards, NAMED, b)


def test_parquet_partitions_that_dask_fuses(tmp_path):
    dd.from_pandas(TABLE, npartitions=20).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    expected = pytest.approx(linloss.mean_loss(TABLE, "y", {"p": 1}, 0), rel=1e-15)
    assert linloss.mean_loss(frame, "y", {"p": 1}, 0) == expected
    assert linloss.mean_loss(frame[["p"]].values, frame["y"], [1], 0) == expected

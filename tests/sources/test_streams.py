"""DuckDB relations, Arrow datasets and Arrow streams."""

import pytest

import linloss

pa = pytest.importorskip("pyarrow")
datasets = pytest.importorskip("pyarrow.dataset")
duckdb = pytest.importorskip("duckdb")

N = 200_000
TABLE = pa.table({"n": ["a"] * N, 'the "x"': range(N), "y": range(1, 2 * N, 2)})
THETAS = {"A": ({'the "x"': 2}, 0), "B": ({'the "x"': 2}, 1)}


class Exporter:
    def __arrow_c_stream__(self, requested_schema=None):
        return TABLE.__arrow_c_stream__()


def check_one_pass(source):
    assert linloss.score(source(), "y", *THETAS["A"]).mean_loss == 1
    assert linloss.predict(source(), *THETAS["B"]).tolist() == TABLE["y"].to_pylist()
    assert linloss.fit(source(), "y", features=['the "x"']).b == pytest.approx(1)
    with pytest.raises(ValueError, match="no column 'z'"):
        linloss.predict(source(), {"z": 1}, 0)


@pytest.mark.parametrize("kind", ["DuckDB", "dataset"])
def test_sources_that_can_be_read_again(kind, tmp_path):
    datasets.write_dataset(TABLE, tmp_path, format="parquet", use_threads=False)
    source = (
        datasets.dataset(tmp_path) if kind == "dataset" else duckdb.read_parquet(f"{tmp_path}/*")
    )
    check_one_pass(lambda: source)
    assert linloss.compare(source, "y", THETAS).gap == {"A": 1, "B": 0}


@pytest.mark.parametrize("source", [lambda: TABLE.to_reader(70_000), Exporter])
def test_a_stream_is_read_once_or_not_at_all(source):
    check_one_pass(source)
    stream = source()
    with pytest.raises(ValueError, match="compare reads X twice"):
        linloss.compare(stream, "y", THETAS)
    with pytest.raises(ValueError, match="explain reads X twice"):
        linloss.explain(stream, "y", *THETAS["A"])
    assert linloss.score(stream, "y", *THETAS["A"]).n == N


def test_a_duckdb_query_that_may_reorder_is_not_paired():
    query = duckdb.from_arrow(TABLE).aggregate("y, sum(y) as x", "y")
    assert linloss.mean_loss(query, "y", {"x": 1}, 0) == 0
    with pytest.raises(ValueError, match="cannot be paired"):
        linloss.mean_loss(query, TABLE["y"], {"x": 1}, 0)
    with pytest.raises(ValueError, match=r"to_arrow_table\(\)"):
        linloss.predict(query, {"x": 1}, 0)

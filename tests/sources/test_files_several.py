"""Several files as one table."""

from pathlib import Path

import pytest

import linloss

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

W = {"x": 1}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            pq.write_table(pa.table(content), name)
        else:
            Path(name).write_text(content, "utf-8")


@pytest.mark.parametrize(
    "source",
    [
        "set",
        "set/*.csv",
        "set/*",
        "**/m*.csv",
        ["set/m2.csv", Path("set/m10.csv")],
        ("set/m?.csv", "set/m10.csv"),
    ],
    ids=str,
)
def test_columns_are_matched_by_name_in_natural_order(source):
    write({"set/m10.csv": "Y;n;X\n4;a;3,5\n", "set/m2.csv": "x,y\n1,2\n", "set/README.md": "x,y"})
    assert linloss.losses(source, "y", W, 0).tolist() == [1, 0.25]


def test_a_list_keeps_its_order_and_may_mix_formats():
    write({"a.csv": "x\n1\n", "b.parquet": {"x": [2]}, "c.jsonl": '{"x": 3}'})
    assert linloss.predict(["c.jsonl", "a.csv", "b.parquet"], W, 0).tolist() == [3, 1, 2]


def test_a_path_that_exists_is_never_a_pattern():
    write({"a[1].csv": "x\n1\n", "a1.csv": "x\n2\n", "b[1]/c.csv": "x\n3\n"})
    assert linloss.predict("a[1].csv", W, 0).tolist() == [1]
    assert linloss.predict("b[1]/*.csv", W, 0).tolist() == [3]
    with pytest.raises(FileNotFoundError, match="No file matches"):
        linloss.predict("*.tsv", W, 0)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"set/b.csv": "x\n2 €\nNA\n"}, "missing value at line 3 of set/b.csv"),
        ({"set/b.csv": "z\n2\n"}, "set/b.csv has no column 'x'"),
        ({"set/b.csv": "x\n2 k€\n"}, "line 2 of set/b.csv, column 'x': the unit is 'k€'"),
        ({"set/b.parquet": {"x": [2]}}, "set/a.csv and set/b.parquet are in different formats"),
    ],
)
def test_errors_name_the_file(second, message):
    write({"set/a.csv": "x\n1 €\n"} | second)
    with pytest.raises(ValueError, match=message):
        linloss.predict("set", W, 0)


@pytest.mark.parametrize("content", [{"x": [1, 2]}, "x\n1\n2\n"])
def test_a_key_in_the_path_is_a_column(content):
    names = [
        "year=2025/city=Lyon/a",
        "year=2026/city=Metz/a",
        "year=__HIVE_DEFAULT_PARTITION__/city=Pau/a",
    ]
    write(
        {f"set/{name}": content for name in names} | {"set/README": "About", "set/LICENSE.txt": "x"}
    )
    w = {"Year": 1, "x": 0.5}
    assert linloss.predict("set/year=2*", w, 0).tolist() == [2025.5, 2026, 2026.5, 2027]
    assert linloss.predict(f"set/{names[0]}", w, 0).tolist() == [2025.5, 2026]
    assert linloss.score("set", "year", W, 0, missing="skip").n_skipped == 2
    with pytest.raises(ValueError, match="column 'city': 'Lyon', from the name of its folder"):
        linloss.predict("set", {"city": 1, "x": 1}, 0)


def test_a_column_of_the_file_comes_before_a_key():
    write({"x=9/a.csv": "x\n1\n"})
    assert linloss.predict("x=9/a.csv", W, 0).tolist() == [1]

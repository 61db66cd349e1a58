"""Categories, --by, tables of groups, and a column as a model."""

import csv
import datetime
import io
import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import linloss
from linloss._cli import main

RENTS = "rents.csv --target rent"
VENDOR = f"score {RENTS} --model vendor_estimate"
KEYED = "score in.csv --target y -w x=1 -b 0 --by k"
THETA = linloss.Theta({"x": 2, "k": {"01000": 10, 7: 20, "=a": 30}}, 0.5)


@pytest.fixture(autouse=True)
def models(folder):
    linloss.fit("rents.csv", "rent", features=["surface"], categories=["city"]).save("ours.json")
    THETA.save("levels.json")


@pytest.mark.parametrize("features", [[], ["surface", "rooms"]])
def test_fit_takes_categories(run, features):
    options = f"--features {' '.join(features)}" if features else ""
    printed = run(f"fit {RENTS} {options} --categories city kind -o m.json --json")
    expected = linloss.fit("rents.csv", "rent", features=features, categories=["city", "kind"])
    assert json.loads(printed) == expected.to_dict()
    assert linloss.Theta.load("m.json") == expected.theta


@pytest.mark.parametrize("by", ["agency", "agency kind", "agency --by kind", "agency kind agency"])
def test_by_gives_the_groups_of_each_verb(run, by):
    ours, keys = linloss.Theta.load("ours.json"), ["agency", "kind"][: 1 + ("kind" in by)]
    both = {"ours": ours, "vendor_estimate": "vendor_estimate"}
    expected = {
        f"score {RENTS} --model ours.json": linloss.score("rents.csv", "rent", ours, by=keys),
        f"compare {RENTS} ours.json vendor_estimate": linloss.compare(
            "rents.csv", "rent", both, by=keys
        ),
        f"fit {RENTS} --features surface --categories city": linloss.fit(
            "rents.csv", "rent", features=["surface"], categories=["city"], by=keys
        ),
    }
    for line, groups in expected.items():
        assert json.loads(run(f"{line} --by {by} --json")) == groups.to_dict()
        header, *rows = csv.reader(io.StringIO(run(f"{line} --by {by} --format csv")))
        assert header == list(groups.columns())
        for cells, values in zip(zip(*rows, strict=True), groups.columns().values(), strict=True):
            if values.dtype.kind == "f":
                np.testing.assert_array_equal([float(cell or "nan") for cell in cells], values)
            else:
                assert [cell.lower() for cell in cells] == [str(v).lower() for v in values]


def test_a_file_and_a_column_are_told_apart(run):
    Path("vendor_estimate.json").write_bytes(Path("ours.json").read_bytes())
    Path("plain").write_bytes(Path("ours.json").read_bytes())
    Path("surface").mkdir()
    line = f"compare {RENTS} vendor_estimate vendor_estimate.json plain surface --json"
    losses = json.loads(run(line))["mean_loss"]
    assert list(losses) == ["vendor_estimate", "vendor_estimate.json", "plain", "surface"]
    assert losses["plain"] == losses["vendor_estimate.json"] != losses["vendor_estimate"]
    assert losses["vendor_estimate"] == json.loads(run(f"{VENDOR} --json"))["mean_loss"]


def test_two_dashes_end_a_list(run):
    after = run(f"compare {RENTS} --by city -- ours.json vendor_estimate")
    assert after == run(f"compare {RENTS} ours.json vendor_estimate --by city")


@pytest.mark.parametrize(
    ("line", "status", "english", "french"),
    [
        (f"score {RENTS} --model vendr", 1, "no file is named 'vendr'", "aucun fichier"),
        (f"compare {RENTS} ours vendor_estimate", 1, "no column 'ours'", "aucun fichier"),
        (f"lesson {RENTS} vendr", 1, "no file is named", "aucun fichier"),
        ("predict rents.csv --model vendr", 1, "no file is named", "aucun fichier"),
        (f"score {RENTS} --model our.json", 1, "a file or a column", "ou une colonne"),
        (f"compare {RENTS} --by city ours.json", 2, "'--by city ours.json': put it last", None),
        ("fit --target rent --categories city rents.csv", 2, "'--categories city rents.csv'", None),
        (f"fit {RENTS} --features surface city", 1, "--categories city", None),
        (f"fit {RENTS} --features rooms --categories rooms", 1, "--categories", None),
        (f"{VENDOR} --by surface", 1, "--by has the value", "--by a la valeur"),
        (f"{VENDOR} -o g.csv", 1, "add --by COLUMN", "ajoutez --by"),
        (f"fit {RENTS} --features rooms --format csv", 1, "add --by COLUMN", "ajoutez --by"),
        (f"fit {RENTS} --features rooms --by city -o m.json", 1, "not a model", "non un modèle"),
        ("score absent.csv --target y --model x --by k -o g.xlsx", 1, ".csv, .tsv", None),
        (f"{VENDOR} --by city -o rents.csv", 1, "alter an input", "modifierait une entrée"),
        (f"{VENDOR} --by city -o g.csv --save-model g.csv", 1, "two outputs", "deux sorties"),
        (f"{VENDOR} --by town -o new.csv", 1, "'town'", None),
        ("predict new.csv --model ours.json -o out.csv", 1, "--missing skip", None),
    ],
)
def test_errors_speak_of_the_shell_and_change_nothing(run, folder, line, status, english, french):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert english in run(line, status)
    assert (french or english) in run(f"{line} --lang fr", status)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_another_absent_column_is_not_taken_for_a_model(run):
    assert "no file" not in run(f"{VENDOR} --by town", 1)


@pytest.mark.parametrize("lang", ["en", "fr"])
def test_a_long_table_points_to_the_output_option(run, lang):
    printed = run(f"{VENDOR} --by city kind agency --lang {lang}")
    assert "-o groups.csv" in printed
    assert "columns()" not in printed
    groups = linloss.score("rents.csv", "rent", "vendor_estimate", by=["city", "kind", "agency"])
    assert "columns() gives them all" in groups.to_text()


@pytest.mark.parametrize(
    ("content", "name", "row"),
    [
        ("k,x,y\n01000,1.5,1\n", "g.csv", '"01000",1,0,0.25,0.5,0.5,0.5,0.5,0,'),
        ("k;x;y\n01000;1,5;1\n", "g.csv", '"01000";1;0;0,25;0,5;0,5;0,5;0,5;0;'),
        ('k,x,y\n7,"1,5",1\n', "g.csv", '"7",1,0,"0,25","0,5","0,5","0,5","0,5",0,'),
        ("k,x,y\n=1+1,1,2\n", "g.tsv", '"\'=1+1"\t1\t0\t1\t1\t1\t-1\t1\t0\t'),
        ('k,x,y\n"é,""b""",1,1\n', "g.csv", '"é,""b""",1,0,0,0,0,0,0,0,'),
        ("k,x,y\n2026-01-02,1,1\n", "g.csv", '"2026-01-02",1,0,0,0,0,0,0,0,'),
        ("k,x,y\nTRUE,1,1\n", "g.csv", '"true",1,0,0,0,0,0,0,0,'),
    ],
)
def test_a_table_of_groups_follows_the_input_and_keeps_keys_as_text(run, content, name, row):
    Path("in.csv").write_bytes(content.encode())
    assert "By k" in run(f"{KEYED} -o {name}")
    assert Path(name).read_bytes().decode().split("\n")[1:] == [row, ""]


def test_names_in_a_table_of_groups_are_defused(run):
    Path("in.csv").write_text("\ufeff=k,@x,y\na,1,1\n", "utf-8")
    printed = run("compare in.csv --target y @x --by =k --format csv -o g.csv")
    assert Path("g.csv").read_bytes().decode() == "\ufeff" + printed
    header, row = csv.reader(io.StringIO(printed))
    assert (header[0], row[header.index("best")]) == ("'=k", "'@x")


def test_many_groups_as_parquet_and_as_csv(run):
    import pyarrow as pa
    import pyarrow.parquet as pq

    n, day = 40_000, datetime.date(2026, 1, 2)
    columns = {"k": range(n), "day": [day] * n, "x": np.arange(n) + 0.5, "y": np.zeros(n)}
    pq.write_table(pa.table(columns), "in.parquet")
    line = "score in.parquet --target y --model x --by k day --lang fr"
    lines = run(f"{line} -o g.parquet --format csv").splitlines()
    assert len(lines) == n + 1
    assert lines[-1].startswith('"39999";"2026-01-02";1;0;1599960000,25;39999,5;')
    last = pq.read_table("g.parquet").slice(n - 1).to_pylist()[0]
    assert (last["k"], last["day"], last["rmse"], last["r2"]) == (n - 1, day, n - 0.5, None)


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "arrow", "xlsx", "npy", "folders"])
def test_predict_takes_categories_from_every_format(run, kind):
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows, name = [(1, "01000"), (2, "7"), (3, "=a")], f"in.{kind}"
    table = pa.table(list(zip(*rows, strict=True)), ["x", "k"])
    if kind == "csv":
        Path(name).write_text("x,k\n1,01000\n2,7\n3,=a\n")
    elif kind == "jsonl":
        Path(name).write_text("\n".join(map(json.dumps, table.to_pylist())))
    elif kind == "parquet":
        pq.write_table(table, name, row_group_size=1)
    elif kind == "arrow":
        with pa.ipc.new_file(name, table.schema) as writer:
            writer.write_table(table, 2)
    elif kind == "npy":
        np.save(name, np.array(rows, [("x", "i4"), ("k", "U5")]))
    elif kind == "xlsx":
        pytest.importorskip("python_calamine")
        book = pytest.importorskip("openpyxl").Workbook()
        for row in [("x", "k"), *rows]:
            book.active.append(row)
        book.active["B4"].data_type = "s"
        book.save(name)
    else:
        pq.write_to_dataset(table, name := "set", partition_cols=["k"])
    printed = run(f"predict {name} --model levels.json").splitlines()
    assert sorted(printed) == ["1,01000,12.5", "2,7,24.5", "3,'=a,36.5", "x,k,y_hat"]
    run(f"predict {name} --model levels.json -o out.parquet")
    assert sorted(pq.read_table("out.parquet").to_pylist(), key=lambda row: row["x"]) == [
        {"x": x, "k": k, "y_hat": 12 * x + 0.5} for x, k in rows
    ]


def test_predict_names_or_counts_an_unknown_level(run, capsys):
    Path("in.csv").write_text("id,k\na,7\n,\nb,Metz\nc,\nd,01000\n")
    linloss.Theta({"k": THETA.w["k"]}, 0).save("m.json")
    assert "'Metz' at line 4 of in.csv" in run("predict in.csv --model m.json", 1)
    assert main(shlex.split("predict in.csv --model m.json --missing skip")) == 0
    assert capsys.readouterr() == (
        "id,k,y_hat\na,7,20\n,,\nb,Metz,\nc,,\nd,01000,10\n",
        "linloss: no estimate for 2 of 4 rows (missing values or unknown levels)\n",
    )


def test_predict_prepares_the_model_once_for_all_the_pieces(run, monkeypatch):
    from linloss._sources.coder import Coder

    Path("set").mkdir()
    for i, key in enumerate(["7", "=a", "01000"]):
        Path(f"set/{i}.csv").write_text("x,k\n" + f"{i},{key}\n1,7\n" * 300)
    expected, coders, start = linloss.predict("set", THETA), [], Coder.__init__
    monkeypatch.setattr(Coder, "__init__", lambda *a, **k: coders.append(start(*a, **k)))
    rows = csv.DictReader(io.StringIO(run("predict set --model levels.json")))
    assert [float(row["y_hat"]) for row in rows] == expected.tolist()
    assert len(coders) == 1


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (f"score {RENTS} --model ours.json", "observed y"),
        (VENDOR, "observed y"),
        (f"fit {RENTS} --categories city", "observed y"),
        ("explain few.csv --target rent --model ours.json", "area of a square"),
        (f"compare {RENTS} ours.json guess.json", "Comparison on 120"),
        (f"compare {RENTS} guess.json vendor_estimate", "Comparison on 120"),
        (f"{VENDOR} --by agency", "Errors by agency"),
        (f"fit {RENTS} --features surface --by agency", "Errors by agency"),
        (f"compare {RENTS} ours.json vendor_estimate --by agency", "Errors by agency"),
    ],
)
def test_each_model_gets_a_figure_that_suits_it(run, line, text):
    pytest.importorskip("matplotlib")
    Path("few.csv").write_text("city,surface,rent\nLyon,50,900\nDijon,30,450\n")
    run(f"{line} --plot a.svg")
    assert text in Path("a.svg").read_text("utf-8")


def test_a_lesson_takes_categories_and_a_column(run):
    page = run(f"lesson {RENTS} ours.json vendor_estimate")
    assert "city = Lyon" in page
    assert "θ_vendor_estimate does better than θ_ours" in page

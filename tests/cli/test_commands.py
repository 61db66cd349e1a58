"""The linloss command."""

import contextlib
import csv
import datetime
import io
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import linloss
from linloss._cli import main

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "linloss"]
MODEL = "-w surface=3 -w rooms=10 -b 20"
SCORE = f"score two.csv --target price {MODEL}"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def test_commands_that_need_only_numpy(run):
    assert "62,5" in run("demo --lang fr")
    assert json.loads(run("info --json"))["kernel"] in run("info")
    assert "linloss fit sales.csv" in run("") == run("--help")
    assert "linloss predict new.csv" in run("predict --help")


def test_npy_columns_are_named_by_position(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", [[50, 2, 200], [30, 1, 115]])
    result = json.loads(run("score a.npy --target 2 -w 0=3 -w 1=10 -b 20 --json"))
    assert result["mean_loss"] == 62.5


def test_json_is_the_result(run, folder):
    expected = linloss.score([[50, 2], [30, 1]], [200, 115], [3, 10], 20).to_dict()
    assert json.loads(run(f"{SCORE} --json")) == expected


@pytest.mark.parametrize(("b", "value"), [("22,5", 22.5), ("-22,5", -22.5), ("-1e3", -1000)])
def test_numbers_as_people_type_them(run, folder, b, value):
    run(f"score two.csv --target price -w rooms=-0,125 -b {b} --save-model m.json")
    assert linloss.Theta.load("m.json") == ({"rooms": -0.125}, value)


def test_accents_that_an_ascii_locale_could_not_decode(run, folder):
    name = "pièces".encode().decode("ascii", "surrogateescape")
    line = f"score ventes.csv --target {name} -w {name}=1 -b 2 --totals-row exclude --json"
    assert json.loads(run(line))["mean_loss"] == 4


def test_compare_names_models_after_their_files(run, folder):
    run("score two.csv --target price -w surface=3 -w rooms=10 -b 22.5 --save-model b.json")
    result = json.loads(run("compare two.csv --target price guess.json b.json --json"))
    assert (result["best"], result["gap"]["guess"]) == ("b", 6.25)

    (folder / "old").mkdir()
    shutil.copy("guess.json", "old/b.json")
    result = json.loads(run("compare two.csv --target price old/b.json b.json --json"))
    assert (result["best"], len(result["gap"])) == ("b.json", 2)


def test_fit_options(run, folder):
    (folder / "a.csv").write_text("x,y,s\n1,1,3\n1,5,1\n")
    run("fit a.csv --target y --features x --sample-weight s --no-intercept -o m.json")
    assert linloss.Theta.load("m.json") == ({"x": pytest.approx(2)}, 0)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        (f"score absent.csv --target price {MODEL}", 1, "absent.csv: "),
        (f"score two.csv --target cost {MODEL}", 1, "its columns are 'surface', 'rooms', 'price'"),
        (f"score two.csv --target decimal= {MODEL}", 1, "no column 'decimal='"),
        ("score two.csv --target price -w surface=3", 1, "-b NUMBER"),
        (f"{SCORE} --model guess.json", 1, "give the model once"),
        (f"{SCORE} -w rooms=1", 1, "'rooms' 2 times"),
        (f"{SCORE} -w x=3,000", 2, "write 3.000 or 3000"),
        (f"{SCORE} -w x=nan", 2, "expected a number"),
        (f"{SCORE} -w 3", 2, "COLUMN=NUMBER"),
        (f"{SCORE} --no-header", 1, "its columns are '0', '1', '2'"),
        ("predict ./n*.csv --model guess.json -o n2.csv", 1, "would alter an input"),
        (f"{SCORE} --sheet a", 1, "--sheet does not apply"),
        (f"{SCORE} --save-model two.csv", 1, "would alter an input"),
        (f"{SCORE} --save-model absent/m.json", 1, "No such folder"),
        (f"{SCORE} --save-model a.png --plot a.png", 1, "two outputs"),
        (f"{SCORE} --plot a.doc", 1, ".png, .svg, .pdf"),
        ("fit two.csv --target price", 1, "as in --features; the columns"),
        (f"{SCORE} --encoding utf-16", 1, "pass --encoding cp1252, or"),
        ("score ventes.csv --target prix -w surface=3 -b 0", 1, "--totals-row exclude to leave"),
        ("predict new.csv --model guess.json -o ./new.csv", 1, "would alter an input"),
        ("predict new.csv --model guess.json -o a.xlsx", 1, ".csv, .tsv"),
        ("predict new.csv --model new.csv", 1, "not a Theta file"),
    ],
)
def test_errors_are_short_and_change_nothing(run, folder, line, status, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert message in run(line, status)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id,x,y_hat\n007,1.50,"a,""b"""\n', 'id,x,y_hat,y_hat_2\n007,1.50,"a,""b""",3.5\n'),
        ("Title;\nid;x\né;1 000,5\n;\n", "id;x;y_hat\né;1 000,5;2001,5\n"),
        ("\ufeffid;x\na;1\n", "\ufeffid;x;y_hat\na;1;2,5\n"),
        ("z;x\n0.5;1\n", "z;x;y_hat\n0.5;1;2.5\n"),
        ("=id,x\n=1+1,-1\n@a,+1\n", "'=id,x,y_hat\n'=1+1,-1,-1.5\n'@a,+1,2.5\n"),
        ("id,x\na,\nb,1\nc,NA\n", "id,x,y_hat\na,,\nb,1,2.5\nc,NA,\n"),
        ("id,x\n-1+A1,1\n-,-1e0\n", "id,x,y_hat\n'-1+A1,1,2.5\n-,-1e0,-1.5\n"),
        (
            "id,x\n-5%,1\n+33 6 12,1\n-5 °C,1\n",
            "id,x,y_hat\n-5%,1,2.5\n+33 6 12,1,2.5\n-5 °C,1,2.5\n",
        ),
        ("id,x\n-2+3,1\n\t=a,1\n-e,1\n", "id,x,y_hat\n'-2+3,1,2.5\n'\t=a,1,2.5\n'-e,1,2.5\n"),
        ("id,x\r\na,1\r\n,\r\nb,2", "id,x,y_hat\na,1,2.5\n,,\nb,2,4.5\n"),
        ('id,x\r\n"a",1\r\n b ,2', 'id,x,y_hat\n"a",1,2.5\n b ,2,4.5\n'),
        ('id,x\n"a\r\nb",1\n', 'id,x,y_hat\n"a\r\nb","1","2.5"\n'),
        ('x  id\n1  "a b"\n', "x,id,y_hat\n1,a b,2.5\n"),
        ("x,id\n12%,a,\n", "x,id,y_hat\n12%,a,0.74\n"),
        ("id,x\na,\n", "id,x,y_hat\na,,\n"),
        ("id,x\na,1\nb,3\nTotal,4\n", "id,x,y_hat\na,1,2.5\nb,3,6.5\n"),
    ],
)
def test_predict_keeps_the_cells_and_conventions_of_a_csv(run, folder, content, expected):
    (folder / "in.csv").write_bytes(content.encode())
    run("predict in.csv -w x=2 -b 0.5 --missing skip --totals-row exclude -o out.csv")
    assert (folder / "out.csv").read_bytes().decode() == expected


def test_predict_between_formats(run, folder):
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns = {"id": ["-a\nb", None], "x": [1.5, -2.0], "tags": [[1], []]}
    pq.write_table(pa.table(columns), "in.parquet")
    run("predict in.parquet -w x=2 -b 0 -o out.parquet")
    assert pq.read_table("out.parquet").to_pydict() == columns | {"y_hat": [3, -4]}
    assert "'tags'" in run("predict in.parquet -w x=2 -b 0", 1)

    pq.write_table(pa.table(columns).drop_columns("tags"), "in.parquet")
    out = run("predict in.parquet -w x=2 -b 0 --lang fr")
    assert list(csv.reader(io.StringIO(out), delimiter=";"))[1:] == [
        ["'-a\nb", "1,5", "3"],
        ["", "-2", "-4"],
    ]
    np.save("a.npy", np.array([(1, 2.5)], [("id", ">i4"), ("x", ">f8")]))
    assert run("predict a.npy -w x=2 -b 0") == "id,x,y_hat\n1,2.5,5\n"


@pytest.mark.parametrize("w", [[3, 10], {}])
def test_a_model_without_names_is_told_how_to_get_them(run, folder, w):
    linloss.Theta(w, 20).save("bare.json")
    assert "dict(zip(names, w))" in run("predict new.csv --model bare.json", 1)


def test_predict_keeps_partition_columns_and_the_unit_of_a_duration(run, folder):
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table({"x": [1, 2], "wait": pa.array([5, None], "duration[ms]")})
    for part, name in enumerate(["Le%20Mans", "__HIVE_DEFAULT_PARTITION__"]):
        (folder / f"set/city={name}").mkdir(parents=True)
        pq.write_table(table.slice(part, 1), f"set/city={name}/0.parquet")
    assert run("predict set -w x=2 -b 0") == "x,wait,city,y_hat\n1,5 ms,Le Mans,2\n2,,,4\n"


def test_predict_gives_parquet_distinct_names(run, folder):
    import pyarrow.parquet as pq

    (folder / "in.csv").write_text("x,n,n,n_2\n1,a,b,c\n")
    run("predict in.csv -w x=2 -b 0 -o out.parquet")
    assert pq.read_table("out.parquet").column_names == ["x", "n", "n_3", "n_2", "y_hat"]


def test_predict_from_a_workbook(run, folder):
    openpyxl = pytest.importorskip("openpyxl")
    pytest.importorskip("python_calamine")
    book = openpyxl.Workbook()
    for row in (["id", "x"], ["a", 1.5], [7, 2]):
        book.active.append(row)
    book.save("a.xlsx")
    assert run("predict a.xlsx -w x=2 -b 0") == "id,x,y_hat\na,1.5,3\n7,2,4\n"


def test_a_late_error_leaves_the_old_output(run, folder):
    (folder / "in.csv").write_bytes(b"n,x\n" + b"a,1\n" * 1_500_000 + b"\xe9,2\n")
    before = set(folder.iterdir())
    error = run("predict in.csv -w x=2 -b 0 -o new.csv", 1)
    assert re.search("line 1500002 .* --encoding cp1252", error)
    assert set(folder.iterdir()) == before
    assert (folder / "new.csv").read_bytes() == (ROOT / "examples/new.csv").read_bytes()


def test_standard_input_is_read_twice_and_named(run, folder, monkeypatch):
    def feed(content):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))

    feed((folder / "two.csv").read_bytes())
    result = json.loads(run("compare - --target price guess.json --json"))
    assert result["mean_loss"] == {"guess": 62.5}
    feed(b"x,y\n1,\n")
    error = run("score - --target y -w x=1 -b 0", 1)
    assert "line 2 of standard input" in error
    assert "--missing skip" in error


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only(folder, monkeypatch, is_terminal):
    pytest.importorskip("tqdm")
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr("linloss._cli.data._SECONDS_BEFORE_BAR", 0)
    assert main(shlex.split(SCORE)) == 0
    assert ("%" in stream.getvalue()) == is_terminal


@pytest.mark.parametrize(
    "line",
    [
        SCORE,
        f"explain two.csv --target price {MODEL}",
        "fit sales.csv --target price --features surface",
        "compare sales.csv --target price guess.json other.json",
    ],
)
def test_plots(run, folder, line):
    pytest.importorskip("matplotlib")
    linloss.Theta({"surface": 3.5}, 20).save("other.json")
    run(f"{line} --plot a.svg")
    assert "<svg" in (folder / "a.svg").read_text(encoding="utf-8")


@posix_only
@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_full_disk_leaves_nothing(folder, name):
    # To the writer, a limit on file size is the same failed write as a full disk.
    (folder / "in.csv").write_text("x\n" + "".join(f"{i}\n" for i in range(50_000)))
    before = set(folder.iterdir())
    line = f"ulimit -f 8; {shlex.join(COMMAND)} predict in.csv -w x=2 -b 0 -o {name}"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "too large" in done.stderr
    assert set(folder.iterdir()) == before


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(run, folder, monkeypatch, number):
    from linloss._cli import predictions

    def write_then_stop(rows, samples, file, dialect):
        file.write(b"half")
        signal.raise_signal(number)

    monkeypatch.setattr(predictions, "write_csv", write_then_stop)
    before = set(folder.iterdir())
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        run("predict new.csv --model guess.json -o out.csv", 128 + number)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert set(folder.iterdir()) == before


@posix_only
def test_a_closed_pipe_is_quiet(folder):
    (folder / "in.csv").write_text("x\n" + "1\n" * 500_000)
    line = f"{shlex.join(COMMAND)} predict in.csv -w x=2 -b 0 | head -n 1"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("x,y_hat\n", "")


@pytest.mark.parametrize("page", ["files.md", "command-line.md"])
def test_the_docs_show_what_the_commands_print(folder, page):
    pytest.importorskip("matplotlib")
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    sessions = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL)).split("$ linloss ")
    assert len(sessions) > 2
    for session in sessions[1:]:
        line, _, expected = session.partition("\n")
        printed = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n", write_through=True)
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            status = main(shlex.split(line))
        actual = printed.buffer.getvalue().decode()
        assert status == expected.startswith("linloss: "), actual
        assert actual == expected or not expected


def test_a_name_that_looks_like_an_option_is_left_alone(run, folder):
    Path("sheet=a.csv").write_text("surface,rooms,price\n50,,200\n")
    message = run(f"score sheet=a.csv --target price {MODEL}", 1)
    assert "the data has a missing value at line 2 of sheet=a.csv, column 'rooms'" in message
    assert "pass --missing skip" in message


def test_predict_keeps_the_cells_of_every_file(run, folder):
    import pyarrow as pa
    import pyarrow.parquet as pq

    (folder / "set").mkdir()
    pq.write_table(pa.table({"id": [7], "x": [1]}), "set/1.parquet")
    pq.write_table(pa.table({"X": [2.5, 1], "id": [0.5, 3e12], "n": ["a", None]}), "set/2.parquet")
    expected = "id,x,n,y_hat\n7,1,,2\n0.5,2.5,a,5\n3000000000000,1,,2\n"
    assert run("predict set/1.parquet set/2.parquet -w x=2 -b 0") == expected
    run("predict set -w x=2 -b 0 -o out.parquet")
    found = pq.read_table("out.parquet").to_pydict()
    assert found == {
        "id": [7, 0.5, 3e12],
        "x": [1, 2.5, 1],
        "n": [None, "a", None],
        "y_hat": [2, 5, 2],
    }
    for id_ in (2**53 + 1, "a"):
        pq.write_table(pa.table({"id": [id_], "x": [1]}), "set/1.parquet")
        assert "one type cannot keep both" in run("predict set -w x=2 -b 0 -o out.parquet", 1)
        assert f"\n{id_},1,,2\n" in run("predict set -w x=2 -b 0")


def test_predict_gives_parquet_the_numbers_that_it_read(run, folder):
    import pyarrow.parquet as pq

    Path("in.csv").write_text("id;x\n007;1,5 m\n;\n-1;?\nb;2 m\n")
    run("predict in.csv -w x=2 -b 0 --missing skip -o out.parquet")
    expected = {
        "id": ["007", "", "-1", "b"],
        "x": [1.5, None, None, 2],
        "y_hat": [3, None, None, 4],
    }
    assert pq.read_table("out.parquet").to_pydict() == expected


def test_predict_keeps_the_cells_of_json_lines_and_workbooks(run, folder):
    Path("a.jsonl").write_text('{"x": 1, "day": "2026-01-02"}\n' * 9000 + '{"x": 0.5, "id": 12}\n')
    lines = run("predict a.jsonl -w x=2 -b 0").splitlines()
    assert [*lines[:2], lines[-1]] == ["x,day,id,y_hat", "1,2026-01-02,,2", "0.5,,12,1"]
    book = pytest.importorskip("openpyxl").Workbook()
    for row in (["id", "x", "day"], [3000000000001, 1, datetime.date(2026, 1, 2)], [], [4e15, 2]):
        book.active.append(row)
    book.save("a.xlsx")
    expected = "id,x,day,y_hat\n3000000000001,1,2026-01-02,2\n,,,\n4000000000000000,2,,4\n"
    assert run("predict a.xlsx -w x=2 -b 0") == expected

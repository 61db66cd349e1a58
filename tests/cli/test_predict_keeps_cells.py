"""predict copies each cell as it is, or stops with a clear error."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

import linloss
from linloss._cli import main

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
pytest.importorskip("charset_normalizer")


@pytest.fixture
def predict(tmp_path, monkeypatch, capsys):
    """Run predict with ŷ = a; give its output, or its message if a failure is expected."""
    monkeypatch.chdir(tmp_path)

    def predict(line, status=0):
        actual = main(["predict", *line.split(), "-w", "a=1", "-b", "0"])
        out, err = capsys.readouterr()
        assert actual == status, err
        assert not status or len(err.splitlines()) == 1
        return err if status else out

    return predict


def write_book(name, *rows):
    pytest.importorskip("python_calamine")
    book = pytest.importorskip("openpyxl").Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)


def write_lines(*rows):
    Path("a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("row", ["y,2.125", "2.125,2", "y,2.5e3", "$2.50,2", '"1,200",2'])
def test_decimal_marks_are_not_mixed(predict, row):
    Path("1.csv").write_text("n;a\nx;1,5\n")
    Path("2.csv").write_text(f"n,a\n{row}\n")
    assert "decimal mark is not that of" in predict("1.csv 2.csv -o o.csv", 1)
    assert not Path("o.csv").exists()
    predict("1.csv 2.csv -o o.parquet")


def test_files_whose_marks_do_not_clash_are_joined(predict):
    Path("1.csv").write_text("n;a\nx;1,5\n")
    Path("2.csv").write_text("n,a\n31.12.2026,2\n")
    assert predict("1.csv 2.csv") == "n;a;y_hat\nx;1,5;1,5\n31.12.2026;2;2\n"
    pq.write_table(pa.table({"n": ["z"], "a": [2.125]}), "0.parquet")
    assert predict("0.parquet 1.csv") == "n;a;y_hat\nz;2,125;2,125\nx;1,5;1,5\n"


def test_a_mixed_column_of_a_workbook_takes_the_mark_of_the_output(predict):
    write_book("a.xlsx", ["n", "a"], ["1.10", 1], [2.125, "NA"], [3, 2.5], ["x", "0,125"])
    found = predict("a.xlsx --missing skip --lang fr")
    assert found == "n;a;y_hat\n1.10;1;1\n2,125;NA;\n3;2,5;2,5\nx;0,125;0,125\n"
    found = predict("a.xlsx --missing skip --lang en")
    assert found == "n,a,y_hat\n1.10,1,1\n2.125,NA,\n3,2.5,2.5\nx,0.125,0.125\n"
    predict("a.xlsx --missing skip -o o.parquet")
    found = pq.read_table("o.parquet").to_pydict()
    assert (found["n"], found["a"]) == (["1.10", "2.125", "3", "x"], [1, None, 2.5, 0.125])


def test_uncalculated_formulas_are_not_copied(predict):
    write_book("a.xlsx", ["a", "twice"], [1, "=A2*2"])
    with pytest.importorskip("xlsxwriter").Workbook("b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "twice"])
        sheet.write_row(1, 0, [1, "=A2*2"])
    for name in ("a.xlsx", "b.xlsx"):
        assert "cell B2 of" in predict(name, 1)
        assert linloss.predict(name, {"a": 1}, 0).tolist() == [1]


def test_a_blank_column_of_a_workbook_goes_with_any_type(predict):
    write_book("1.xlsx", ["a", "note"], [1, None])
    write_book("2.xlsx", ["a", "note"], [2, "late"])
    predict("1.xlsx 2.xlsx -o o.parquet")
    assert pq.read_table("o.parquet")["note"].to_pylist() == [None, "late"]
    assert predict("1.xlsx") == "a,note,y_hat\n1,,1\n"


def test_json_lines_keep_long_integers_and_dates(predict):
    long, time = 12345678901234567891, "2024-01-01T10:00:00+02:00"
    row = {"a": 1, "id": long, "o": {"at": time, "all": [{"at": time, "id": long + 2}]}, "f": 1e30}
    write_lines(row)
    predict("a.jsonl -o o.parquet")
    assert pq.read_table("o.parquet").to_pylist() == [row | {"y_hat": 1}]
    write_lines({"a": long, "id": long}, {"a": 2, "id": float("nan")})
    lines = predict("a.jsonl").splitlines()
    assert lines[1].startswith(f"{long},{long},")
    assert lines[2] == "2,,2"


def test_json_lines_do_not_round_an_integer(predict):
    write_lines({"a": 1, "id": 1}, {"a": 1, "id": 10**40 + 1})
    assert "line 2 of a.jsonl" in predict("a.jsonl", 1)
    write_lines({"a": 1, "id": 0.5}, {"a": 1, "id": 2**53 + 1})
    assert "line 2 of a.jsonl, column 'id': an integer is too long" in predict("a.jsonl", 1)


def test_nan_in_json_lines_is_missing(predict):
    nan = float("nan")
    write_lines(*[{"a": 1, "f": nan, "n": 'a " NaN'}] * 500, {"a": nan, "f": 2, "n": "NaN"})
    assert "missing value at line 501 of a.jsonl" in predict("a.jsonl", 1)
    predict("a.jsonl --missing skip -o o.parquet")
    assert pq.read_table("o.parquet").to_pylist()[-2:] == [
        {"a": 1, "f": None, "n": 'a " NaN', "y_hat": 1},
        {"a": None, "f": 2, "n": "NaN", "y_hat": None},
    ]


@pytest.mark.parametrize("n_good", [500, 300_000])
@pytest.mark.parametrize("bad", ['{"a":oops}', '{"a":1,}', '{"a":1', '{"a":"x"}', "[1]"])
def test_json_lines_name_the_line_at_fault(predict, n_good, bad):
    Path("a.jsonl").write_text('{"a":1}\n' * n_good + f'\n{bad}\n{{"a":1}}\n')
    assert f"line {n_good + 2} of a.jsonl" in predict("a.jsonl -o o.csv", 1)
    with pytest.raises(ValueError, match=f"line {n_good + 2} of"):
        linloss.predict("a.jsonl", {"a": 1}, 0)


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_a_named_range_index_is_kept(predict, monkeypatch, name):
    pd = pytest.importorskip("pandas")
    monkeypatch.setattr("linloss._sources.files.parquet._BATCH_CELLS", 2)

    def copied(table):
        pq.write_table(table, "a.parquet", row_group_size=2)
        with pa.ipc.new_file("a.arrow", table.schema) as writer:
            writer.write_table(table, 2)
        return predict(name)

    frame = pd.DataFrame({"a": [1, 2, 3]}, pd.RangeIndex(105, 100, -2, name="id"))
    assert copied(pa.table(frame)) == "a,id,y_hat\n1,105,1\n2,103,2\n3,101,3\n"
    assert copied(pa.table(frame).slice(2)) == "a,y_hat\n3,3\n"
    assert copied(pa.table(frame.reset_index(drop=True))) == "a,y_hat\n1,1\n2,2\n3,3\n"


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: [x], lambda x: {"x": x}])
def test_a_decimal_is_not_rounded_to_a_float(predict, wrap):
    exact = wrap(Decimal("12345678901234567.89"))
    for index, value in enumerate([exact, wrap(0.5), wrap(Decimal("0.125"))]):
        pq.write_table(pa.table({"a": [1], "sum": [value]}), f"{index}.parquet")
    assert "cannot keep both" in predict("0.parquet 1.parquet -o o.parquet", 1)
    assert "cannot keep both" in predict("1.parquet 0.parquet -o o.parquet", 1)
    predict("0.parquet 2.parquet -o o.parquet")
    assert pq.read_table("o.parquet")["sum"][0].as_py() == exact


def test_a_type_that_parquet_lacks_is_named(predict):
    write_lines({"a": 1, "o": {}})
    table = pa.table({"a": [1], "o": [pa.MonthDayNano([1, 2, 3])]})
    with pa.ipc.new_file("a.arrow", table.schema) as writer:
        writer.write_table(table)
    for name in ("a.jsonl", "a.arrow"):
        assert "column 'o' holds" in predict(f"{name} -o o.parquet", 1)
        assert not Path("o.parquet").exists()

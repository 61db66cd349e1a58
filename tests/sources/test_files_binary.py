"""Workbooks, Parquet and .npy files."""

import datetime
import decimal
import os
import re
import zipfile

import numpy as np
import pytest

import linloss
from linloss._sources.files.table import Files

W = {"x": 2}


@pytest.fixture
def workbook(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    pytest.importorskip("python_calamine")
    pytest.importorskip("pyarrow")

    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def parquet(tmp_path):
    pa = pytest.importorskip("pyarrow")
    pq = pytest.importorskip("pyarrow.parquet")

    def save(columns, name="data.parquet", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), path, **options)
        return path

    return save


def test_the_names_settle_the_sheet_and_the_header(workbook):
    path = workbook(
        empty=[],
        notes=[["x is the surface"]],
        hidden=[["x"], [9]],
        data=[[], [None, "Title"], [None, "n", " X"], [None, "a", 1.5], [], [None, "b", "2,5"]],
    )
    assert linloss.predict(path, W, 0).tolist() == pytest.approx([3, np.nan, 5], nan_ok=True)
    assert linloss.predict(linloss.scan(path, sheet="hidden"), W, 0).tolist() == [18]


def test_several_sheets_with_the_columns_are_not_chosen_from(workbook):
    path = workbook(north=[["x"], [1]], south=[["x"], [2]])
    with pytest.raises(ValueError, match="several sheets, 'north', 'south': pass sheet="):
        linloss.predict(path, W, 0)
    with pytest.raises(ValueError, match="no sheet 'east'; its sheets are 'north', 'south'"):
        linloss.predict(linloss.scan(path, sheet="east"), W, 0)
    with pytest.raises(ValueError, match="no column 'z'; its columns are 'x'"):
        linloss.predict(path, {"z": 1}, 0)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (None, "missing"),
        ("#N/A", "missing"),
        ("#DIV/0!", "'#DIV/0!' is not a number"),
        (datetime.date(2026, 1, 2), "is not a number"),
        ("152,000", "ambiguous"),
    ],
)
def test_a_bad_cell_is_named_by_its_row_in_the_sheet(workbook, cell, cause):
    path = workbook(s=[[], ["n", "x"], ["a", 1.5], [], ["b", cell], ["c", 1]])
    with pytest.raises(ValueError, match=re.escape("row 5 of sheet 's' of book.xlsx")) as error:
        linloss.predict(path, W, 0)
    assert cause in str(error.value)


def test_a_workbook_with_macros(workbook):
    path = workbook(data=[["x"], [1.5]])
    with zipfile.ZipFile(path) as plain, zipfile.ZipFile(path.with_suffix(".xlsm"), "w") as macros:
        for name in plain.namelist():
            content = plain.read(name).replace(
                b"openxmlformats-officedocument.spreadsheetml.sheet.main",
                b"ms-excel.sheet.macroEnabled.main",
            )
            macros.writestr(name, content)
        macros.writestr("xl/vbaProject.bin", b"")
    assert linloss.predict(path.with_suffix(".xlsm"), W, 0).tolist() == [3]


def test_totals_row_in_a_workbook(workbook):
    path = workbook(s=[["id", "x"], [7, 1], [8, 3], [None, 4]])
    with pytest.raises(ValueError, match=r"row 4 of sheet 's' of book\.xlsx is a totals row"):
        linloss.predict(path, W, 0)
    assert linloss.predict(linloss.scan(path, totals_row="exclude"), W, 0).tolist() == [2, 6]


def test_a_workbook_cut_short_anywhere_is_refused(workbook):
    path = workbook(s=[["x"], *([i] for i in range(200))])
    whole = path.read_bytes()
    for kept in (10, len(whole) // 2, len(whole) - 30):
        path.write_bytes(whole[:kept])
        with pytest.raises(ValueError, match="cut short"):
            linloss.predict(path, W, 0)


def test_a_sheet_cut_short_inside_a_sound_archive_is_refused(workbook):
    path = workbook(s=[["x"], *([i] for i in range(200))])
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            end = content.rindex(b"<row ") if "worksheets/" in name else None
            archive.writestr(name, content[:end])
    with pytest.raises(ValueError, match="cut short"):
        linloss.predict(path, W, 0)


def test_workbook_limits(workbook, monkeypatch):
    path = workbook(s=[["x"], [1], *[[]] * 10_000, {"XFD": "stray"}])
    with pytest.raises(ValueError, match="limit"):
        linloss.predict(path, W, 0)
    monkeypatch.setattr("linloss._sources.files.workbook._LARGEST_UNZIPPED_BYTES", 100)
    with pytest.raises(ValueError, match="save the sheet as CSV"):
        linloss.predict(path, W, 0)


@pytest.mark.parametrize("row_group_size", [100, 1500, 5000])
@pytest.mark.parametrize("threads", [1, 3])
def test_parquet_rows_stay_in_order(parquet, monkeypatch, row_group_size, threads):
    monkeypatch.setattr("linloss._sources.files.parquet._BATCH_CELLS", 1024)
    monkeypatch.setattr("linloss._sources.files.parquet._LARGEST_GROUP_CELLS", 2048)
    x = [*range(4321), None, 7]
    path = parquet({"n": ["a"] * len(x), "X ": x}, row_group_size=row_group_size)
    with linloss.config_context(threads=threads):
        y_hat = linloss.predict(path, W, 0, missing="skip")
        np.testing.assert_array_equal(y_hat, 2 * np.array(x, float))
        with pytest.raises(ValueError, match=r"row 4321 of data\.parquet"):
            linloss.predict(path, W, 0)


def test_parquet_types(parquet):
    path = parquet({"x": [decimal.Decimal("1.25")], "a.b": [True], "a": ["text"]})
    assert linloss.predict(path, {"x": 2, "a.b": 1}, 0).tolist() == [3.5]
    with pytest.raises(TypeError, match="'a'"):
        linloss.predict(path, {"a": 1}, 0)


def test_parquet_folder_is_read_in_natural_order(parquet):
    parquet({"x": [3.5]}, "set/part-10.parquet")
    parquet({"n": ["a"], "x": [2]}, "set/part-2.parquet")
    parquet({"x": [9]}, "set/_temporary/part-0.parquet")
    folder = parquet({"x": [1]}, "set/a=1/part-0.parquet").parent.parent
    (folder / "_SUCCESS").touch()
    assert linloss.predict(folder, W, 0).tolist() == [2, 4, 7]
    (folder / "part-11.parquet").touch()
    with pytest.raises(ValueError, match=r"set/part-11\.parquet is cut short"):
        linloss.predict(folder, W, 0)


def test_no_parquet_file_of_a_folder_is_passed_over(parquet):
    folder = parquet({"x": [1]}, "set/a.parquet").parent
    parquet({"x": [2]}, "set/b.parquet.gzip")
    (folder / "notes.txt").write_text("PAR1,x")
    assert linloss.predict(folder, W, 0).tolist() == [2, 4]
    if os.name == "posix":
        (folder / "linked").symlink_to(parquet({"x": [3]}, "elsewhere/c.parquet").parent)
        assert linloss.predict(folder, W, 0).tolist() == [2, 4, 6]


@pytest.mark.parametrize(
    ("lake", "marker"),
    [
        ("Delta Lake", "_delta_log/0.json"),
        ("Hudi", ".hoodie/a"),
        ("Iceberg", "metadata/v1.metadata.json"),
    ],
)
def test_a_table_with_deleted_rows_is_not_read_as_its_files(parquet, lake, marker):
    folder = parquet({"x": [1]}, "set/data/a.parquet").parent.parent
    (folder / marker).parent.mkdir()
    (folder / marker).write_text("{}")
    for path in (folder, folder / "data", folder / "*/*.parquet"):
        with pytest.raises(ValueError, match=lake):
            linloss.predict(path, W, 0)


def test_codes_for_missing_values_in_typed_files(parquet, tmp_path):
    x = np.float32([1, -999.9, 3])
    np.save(tmp_path / "x.npy", np.rec.fromarrays([x], names="x"))
    for path in (parquet({"x": x}), tmp_path / "x.npy", parquet({"x": [1, None, 3]}, "b.parquet")):
        source = linloss.scan(path, missing_values=["ns", -999.9])
        np.testing.assert_array_equal(linloss.predict(source, W, 0, missing="skip"), [2, np.nan, 6])


def test_the_forms_of_text_files_in_a_workbook(workbook):
    sales = [["a", 50, 200], ["b", 30, 115], ["c", 72, 262], ["d", 41, 170]]
    rows = [
        ["n", "x", "y"],
        ["", "m²", "k€"],
        *sales,
        ["All", 193, 747],
        [],
        ["Source: us", "see", ""],
    ]
    with pytest.raises(ValueError, match=r"row 7 of sheet 's' of book\.xlsx is a totals row"):
        linloss.mean_loss(workbook(s=rows), "y", W, 0)
    source = linloss.scan(workbook(s=rows), totals_row="exclude")
    assert linloss.losses(source, "y", W, 0).tolist() == [100**2, 55**2, 118**2, 88**2]
    assert linloss.predict(workbook(s=sales), {1: 1, 2: 0}, 0).tolist() == [50, 30, 72, 41]
    assert linloss.predict(workbook(s=[["x"], ["12%"], ["?"]]), W, 0, missing="skip")[0] == 0.24


def test_formulas_that_were_never_calculated(workbook, tmp_path):
    rows = [["x", "y", "z"], [0, "=A2*2", 0], [None, "=A3*2", 1]]
    paths = [workbook(other=[["a"]], s=rows), tmp_path / "zeros.xlsx"]
    with pytest.importorskip("xlsxwriter").Workbook(paths[1]) as book:
        book.add_worksheet("other")
        sheet = book.add_worksheet("s")
        for index, row in enumerate(rows):
            sheet.write_row(index, 0, row)
        sheet.write_column("D1", ["given"])
        sheet.write_formula("D2", "=C2", None, 0)
        sheet.write_formula("D3", "=C3", None, 1)
    for path in paths:
        with pytest.raises(ValueError, match=r"cell B2 of sheet 's'.*never calculated.*save it"):
            linloss.mean_loss(path, "y", W, 0, missing="skip")
        assert linloss.mean_loss(path, "z", W, 0, missing="skip") == 0
    assert linloss.predict(paths[1], {"given": 1}, 0).tolist() == [0, 1]


@pytest.mark.parametrize("opener", ["new_file", "new_stream"])
def test_arrow_files(tmp_path, opener):
    pa = pytest.importorskip("pyarrow")
    table, path = pa.table({"n": ["a"] * 9, "y": range(9), "X": [*range(8), None]}), tmp_path / "a"
    with getattr(pa.ipc, opener)(path, table.schema) as writer:
        writer.write_table(table, 2)
    assert linloss.mean_loss(path, "y", {"x": 1}, 1, missing="skip") == 1
    with pytest.raises(ValueError, match="row 8 of a, column 'x'"):
        linloss.predict(path, W, 0)
    whole = path.read_bytes()
    for kept in (20, len(whole) // 2, len(whole) - 8):
        path.write_bytes(whole[:kept])
        with pytest.raises(ValueError, match="cut short"):
            linloss.predict(path, W, 0)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ('{"x": null}', "missing value at line 304 of a.jsonl"),
        ('{"n": 1}', "missing value at line 304 of a.jsonl"),
        ('{"x": "5"}', "line 304 of a.jsonl is .*another type"),
        ('{"x": 5', "line 304 of a.jsonl is cut short"),
    ],
)
def test_json_lines(tmp_path, last, message):
    pytest.importorskip("pyarrow")
    path = tmp_path / "a.jsonl"
    good = '\ufeff{"n": "a", "x": 1, "f": true}\r\n\r\n' + '{"f": false, "x": 1, "n": 7}\n' * 300
    path.write_text(good + '{"x": 2.5, "f": true}\n', "utf-8", newline="")
    assert linloss.predict(path, {"X": 2, "f": 1}, 0)[[0, 1, -1]].tolist() == [3, 2, 6]
    path.write_text(good + '{"x": 2.5}\n' + last, "utf-8", newline="")
    with pytest.raises(ValueError, match=message):
        linloss.predict(path, W, 0)


def test_damaged_parquet_is_refused(parquet):
    path = parquet({"x": np.arange(1000.0)}, write_page_checksum=True, compression="none")
    whole = path.read_bytes()
    flipped = whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]
    for content in (whole[:6], whole[:-3], whole[:4] + bytes(200) + whole[204:], flipped):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="cut short or damaged"):
            linloss.predict(path, W, 0)


def test_npy_is_mapped_and_never_unpickled(tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, [[50, 2], [30, 1]])
    assert linloss.mean_loss(path, [200, 115], [3, 10], 20) == 62.5
    assert isinstance(Files(path).plain_array(), np.memmap)

    (tmp_path / "short.npy").write_bytes(path.read_bytes()[:-8])
    np.save(tmp_path / "objects.npy", np.array([{}]))
    for name in ("short.npy", "objects.npy"):
        with pytest.raises(ValueError, match="not a whole array of numbers"):
            Files(tmp_path / name).plain_array()


def test_npy_columns_have_the_names_of_the_command_line(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, [[2, 50, 200], [1, 30, 115]])
    assert linloss.mean_loss(path, "2", {"1": 3, "0": 10}, 20) == 62.5
    assert linloss.mean_loss(path, [200, 115], {1: 3, 0: 10}, 20) == 62.5
    assert linloss.mean_loss(path, [200, 115], [10, 3, 0], 20) == 62.5
    assert linloss.fit(path, "2", features=["1"]).w == {"1": 4.25}
    assert list(linloss.fit(path, [1, 2], features=["a", "b", "c"]).w) == ["a", "b", "c"]
    np.save(path, np.rec.fromarrays([[50, 30], [200, 115]], names="Surface,Price"))
    assert linloss.mean_loss(path, "price", {"surface": 4}, 0) == 12.5

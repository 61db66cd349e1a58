"""Text files that could be read in two ways give the right numbers, or name the doubt."""

import csv
import io
import os
import zipfile

import pytest

pytest.importorskip("pyarrow")
pytest.importorskip("charset_normalizer")

import pyarrow.parquet as pq

import linloss
from linloss._cli import main
from linloss._sources.files import delimited, text


@pytest.fixture(params=["one block", "tiny blocks"])
def save(request, monkeypatch, tmp_path):
    if request.param == "tiny blocks":
        monkeypatch.setattr(text, "_FIRST_CUT_BYTES", 8)
        for name in ("_SECTION_BYTES", "_SECTION_BYTES_PER_COLUMN"):
            monkeypatch.setattr(delimited, name, 4)

    def save(content):
        (tmp_path / "data.csv").write_bytes(content.encode())
        return tmp_path / "data.csv"

    return save


def column(path, name="a", **options):
    values = linloss.predict(linloss.scan(path, **options), {name: 1}, 0, missing="skip")
    return [None if value != value else value for value in values.tolist()]


def written(*rows, **options):
    csv.writer(file := io.StringIO(), **options).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a\tkind\n1\t50\tflat\n2\t60\thouse\n", [50, 60]),
        ('"a";"kind"\n"A";50;""\n"B";60;"house"\n', [50, 60]),
        ("n,a\n# 1,1\n# 2,\n# 3,3\n", [1, None, 3]),
        ("n,a\nx,1\n# a remark, in passing\ny,2\n", [1, 2]),
        ('a,n\n1,"text\n# part 2, of 3, 4"\n2,x\n', [1, 2]),
        ('n,a\n"# 1",1\n"# 2",\n"# 3",3\n', [1, None, 3]),
        ('n,a\n"# 1",1\nx,2\n', [1, 2]),
        ("n,a\nx,1\n\ny,2\n", [1, 2]),
        ("n,a\nQ1: sales,1\n\nQ2: sales,2\n", [1, 2]),
        ("n,a\r\r\nx,1\r\r\nz,\r\r\n", [1, None]),
        ("a\r\r\n1\r\r\n2\r\r\n", [1, 2]),
        ("a\r\r\n1\r\r\n\r\r\n22\r\r\n333\r\r\n", [1, None, 22, 333]),
        ('a,n\n1,"Shopping\n2 eggs, milk"\n3,x\n', [1, 3]),
        ('a,b,n\n1,2,"Smith\n12 Main St, Springfield, IL"\n3,4,x\n', [1, 3]),
        ('n,a\n"Main St, Apt 4\nLyon",NA\nx,2\n', [None, 2]),
        ('n    a\n5"   1\n"x  y"   2\n', [1, 2]),
    ],
)
def test_read(save, content, expected):
    assert column(save(content)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name;a;p\nA;50;200;\nB;60;300;check\nC;70;350;\n", "line 2 .* has 4 cells"),
        ("name;a;p\nA;50;200;fine\nB;60;300;check\n", "line 2 .* has 4 cells"),
        ("id;a;p\n1;50;200;\n2;60;300;7\n", "line 2 .* has 4 cells"),
        ("city,a\nx,1\ny,2\n# exported on May 3, 2024\n", "line 4 .* or a comment"),
        ("t x a\n1 2 3\n# run 2\n3 4 5\n", "line 3 .* or a comment"),
        ("n,a\n" + "# x,1\n" * 250 + "y,2\n", "line 252 .* has no # at its start"),
        ("city,a\nx,1\ny,2\n#exported on May 3, 2024\n", "line 4 .* or a note"),
        ("city,a\nx,1\ny,2\n\nSource: INSEE, 2024", "line 5 .* or a note"),
        ("city,a\nx,1\ny,2\n\nINSEE, 2024\n", "line 5 .* or a note"),
        ("city,a\nx,1\ny,2\nSource: INSEE, 2024\n", "line 4 .* or a note"),
        ('n\ta\tb\nx\t1\t1\n"big\t2\t2\nsmall"\tNA\t3\nz\t4\t4\n', "line 3 .* opens a quote"),
        ('n,a\nx,TRUE\n"big,TRUE\nsmall",FALSE\n', "line 3 .* opens a quote"),
        ('n,a\nx,1 kg\n"big,2 kg\nsmall",3 kg\n', "line 3 .* opens a quote"),
        ('n,a,p\nx,1,5\n",2,6\n",,7\nz,4,9\n', "line 3 .* opens a quote"),
    ],
)
def test_refused(save, content, message):
    with pytest.raises(ValueError, match=message):
        column(save(content))


def test_totals_that_read_like_a_note_can_be_left_out(save):
    path = save("n,a\nx,1\ny,2\nz,4\n\nTotal:,7\n")
    assert column(path, totals_row="exclude") == [1, 2, 4]


def test_a_sparse_first_row_is_no_title(save):
    below = "Metz,1,2,3\nNice,3,4,5\n"
    assert column(save("Lyon,,,5\n" + below), "3") == [5, 3, 5]
    assert column(save("Sales,,,\n" + below), "3") == [3, 5]
    assert column(save("Lyon,5,,\n" + below), "1", header=False) == [5, 1, 3]
    with pytest.raises(ValueError, match="may be a title or data"):
        column(save("Lyon,5,,\n" + below), "1")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            'n\ta\n{"t": "say \\"hi\\" x"}\t1\n\\\\srv\\share\t2\n',
            ['{"t": "say \\"hi\\" x"}', "\\\\srv\\share"],
        ),
        ('n,a\n5" pipe,1\n"He said, ""hi""",2\n', ['5" pipe', 'He said, "hi"']),
        ('a,n\n1,5" pipe\n2, "He said, ""hi"""\n', ['5" pipe', 'He said, "hi"']),
        ('n\ta\n"Big" house\t1\n"a\t""b"" c"\t2\n', ['"Big" house', 'a\t"b" c']),
        (written(["n", "a"], ['ends \\", really', 1], ["b", 2]), ['ends \\", really', "b"]),
        (
            'n,a\n"\\\\\\\\srv",1\n' + "x,1\n" * 9 + '"say \\"hi\\" x",1\n"\\\\\\\\srv",1\n',
            ["\\\\srv", *"x" * 9, 'say "hi" x', "\\\\srv"],
        ),
    ],
)
def test_text_cells_are_copied_unchanged(save, tmp_path, content, expected):
    out = tmp_path / "out.parquet"
    assert main(["predict", str(save(content)), "-w", "a=1", "-b", "0", "-o", str(out)]) == 0
    assert pq.read_table(out)["n"].to_pylist() == expected


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        (["license-2023.csv", "sales-2024.csv"], ""),
        (["license-2023.csv", "changelog.csv"], "*.csv"),
        (["pkg=numpy/p.csv", "pkg=discord.py/p.csv", "pkg=Rcpp.R/p.csv"], "*/*.csv"),
        (["pkg=numpy/p.csv", "pkg=discord.py/p.csv"], "*"),
        (["1.log", "2.log"], "*.log"),
    ],
)
def test_no_data_file_is_passed_over(tmp_path, names, pattern):
    for name in [*names, "README.txt", "notes.md"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("a\n1\n")
    assert column(tmp_path / pattern) == [1] * len(names)


def test_a_zip_of_a_log(tmp_path):
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        archive.writestr("run.log", "a\n1\n")
        archive.writestr("README.md", "About")
    assert column(tmp_path / "run.zip") == [1]


def test_a_bound_below_an_empty_row_is_not_taken_for_a_note(save):
    with pytest.raises(ValueError, match="'<5' is not a number"):
        linloss.predict(save("n,a\nx,1\ny,2\n\nz,<5\n"), {"a": 1}, 0)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
@pytest.mark.parametrize(("link", "target"), [("latest.csv", "2024/a.csv"), ("latest", "2024")])
def test_a_link_beside_its_target_is_not_read_twice(tmp_path, link, target):
    (tmp_path / "2024").mkdir()
    (tmp_path / "2024/a.csv").write_text("a\n1\n")
    (tmp_path / link).symlink_to(tmp_path / target)
    with pytest.raises(ValueError, match="are one file, through a link"):
        linloss.predict(tmp_path, {"a": 1}, 0)
    assert linloss.predict(tmp_path / "latest*", {"a": 1}, 0).tolist() == [1]


def test_the_output_takes_a_decimal_mark_that_shows_late(save, tmp_path):
    path, out = save("n;a\n" + "x;1\n" * 50 + "y;2.5\n"), tmp_path / "out.csv"
    assert main(["predict", str(path), "-w", "a=1", "-b", "0", "-o", str(out)]) == 0
    assert out.read_text().endswith("y;2.5;2.5\n")


@pytest.mark.parametrize("write", ["to_csv", "to_excel"])
def test_the_second_level_of_a_header_is_not_data(tmp_path, write):
    pytest.importorskip("openpyxl")
    pytest.importorskip("python_calamine")
    frame = pytest.importorskip("pandas").DataFrame({("a", 2023): [5, 7], ("b", 2024): [6, 9]})
    getattr(frame, write)(path := tmp_path / "levels.xlsx")  # The content tells the format.
    with pytest.raises(ValueError, match="second row of the header"):
        linloss.predict(path, {"a": 1}, 0)

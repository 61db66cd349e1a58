"""CSV and TSV files, as people save them."""

import bz2
import csv
import gzip
import io
import lzma
import os
import pickle
import re
import threading
import zipfile

import numpy as np
import pytest
from awkward import bits, sample, weights
from hypothesis import given, settings
from hypothesis import strategies as st

pa = pytest.importorskip("pyarrow")
pytest.importorskip("charset_normalizer")

import linloss  # noqa: E402
from linloss import scan  # noqa: E402
from linloss._sources.files import delimited, numbers, quoting, text  # noqa: E402
from linloss._sources.files.table import Files  # noqa: E402

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "data.csv"

    def save(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return scan(path, **options)

    return save


@pytest.fixture(params=["one block", "tiny blocks"])
def _any_block_size(request, monkeypatch):
    if request.param == "tiny blocks":
        use_tiny_blocks(monkeypatch)


def use_tiny_blocks(monkeypatch):
    monkeypatch.setattr(text, "_FIRST_CUT_BYTES", 4)
    for name in ("_SECTION_BYTES", "_SECTION_BYTES_PER_COLUMN"):
        monkeypatch.setattr(delimited, name, 4)


def rows(source, names=("x", "y")):
    return [
        tuple(None if value != value else value for value in row)
        for piece in Files(source).read(names)
        for row in zip(*(np.asarray(column).tolist() for column in piece.columns), strict=True)
    ]


def places(source, names=("x", "y")):
    return [piece.place(i) for piece in Files(source).read(names) for i in range(piece.n_rows)]


SAME_TABLE = {
    "plain": "n,x,y\na,1.5,2000\nb,-3,4\n",
    "no final line end": "n,x,y\r\na,1.5,2000\r\nb,-3,4",
    "CR": "n,x,y\ra,1.5,2000\rb,-3,4\r",
    "French": "n;x;y\na;1,5;2\u202f000\nb;−3;4\n",
    "German": "n;x;y\na;1,5;2.000\nb;-3;4\n",
    "Swiss": "n;x;y\na;1.5;2’000\nb;-3;4\n",
    "English": 'n,x,y\na,1.5,"2,000"\nb,-3,4\n',
    "quoted decimal commas": 'n,x,y\na,"1,5",2.000\nb,-3,4\n',
    "tabs and BOM": "\ufeffx\ty\n1.5\t2e3\n-3\t+4\n",
    "declared separator": "sep=~\nx~y\n1.5~2000\n-3~4\n",
    "title": 'Sales, "x" and y\n\n;;\nn;x;y\na;1,5;2000\nb;-3;4\n',
    "empty rows": "n,x,y\n\na,1.5,2000\n,,\n   \n,\n , ,\nb,-3,4\n,,\n\n",
    "loose names": "n, X ,\u00a0Y\na, 1.5 ,2000\u00a0\nb,-3,4\n",
    "stray quotes": 'n,x,y\n5" a,1.5,2000\n7" b,-3,4\n',
    "cells that span lines": '"n\nm",x,y\n"a\n9,9,9\n",1.5,2000\n"""b"",\r\n",-3,4\n',
    "duplicate unwanted column": "n,n,x,y,\na,a,1.5,2000,\nb,b,-3,4,\n",
    "aligned": 'n      x\ty\n"a  b"  1.5 \t 2000 \n  c  -3   4\n',
    "single spaces": 'n x y\n"a b" 1.5 2000\n -3 4\n',
    "spaces and decimal commas": "x y\n1,5 2000\n-3 4\n",
    "R": '"x" "y"\n"1" 1.5 2000\n"7" -3 4\n',
    "R with tabs": "x\ty\na\t1.5\t2000\nb\t-3\t4\n",
    "R with commas": '"x","y"\n"1",1.5,2000\n"2",-3,4\n',
    "rows end with a separator": 'n,x,y\n"a",1.5,2000,\nb,-3,4,\n',
    "header ends with a separator": "n,x,y,\na,1.5,2000\nb,-3,4\n",
    "space before quotes": '"n"; "x"; "y"\n"a"; "1,5"; 2000\n "b"; -3; "4"\n',
    "separator in a quote after a space": 'x, n, y\n1.5, "a, b", 2000\n-3, c, 4\n',
    "backslashes": 'n,x,y\n"a 27\\" screen, new",1.5,2000\n"b\\\\",-3,4\n',
    "folder names": 'n,x,y\n"C:\\",1.5,2000\n"D:\\",-3,4\n',
    "NumPy": "# made by NumPy\n# x,y\n1.5e+00,2e+03\n-3e+00,4e+00\n",
    "NumPy with spaces": "# x y\n1.5e+00 2e+03\n-3e+00 4e+00\n",
    "comments": "n,x,y\n#1,1.5,2000\n# second batch\n#third\n# a, b, c\n# padded,,\nb,-3,4\n",
    "notes": "n,x,y\na,1.5,2000\nb,-3,4\n\nSource: us, 2024\nIn thousands, before tax,,\nx,,\n",
    "words below": "n,x,y\na,1.5,2000\nb,-3,4\nn,x,y\n",
    "units": "x;y\n1,5 m²;2\u00a0000,00 €\n−3 m²;€4\n",
    "currencies": 'x,y\n$1.50,"USD 2,000"\n-$3,USD 4\n',
    "accounts": 'x,y\n1.50,"$2,000.00"\n(3.00),$4\n',
    "percentages": "x,y\n150%,2000k\n(300%),4k\n",
    "a title that holds the names": "x and y\nx,y\n1.5,2000\n-3,4\n",
    "first column named PAR1": "PAR1,x,y\na,1.5,2000\nb,-3,4\n",
}


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_ways_to_save_one_table(save, content):
    assert rows(save(content)) == [(1.5, 2000), (-3, 4)]


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings(save, encoding, pack):
    content = pack("Coût €;Pièces\n1\u00a0000,5;2\n".encode(encoding))
    assert rows(save(content), ["coût €", "pie\u0300ces"]) == [(1000.5, 2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
@pytest.mark.parametrize("emoji", "😀🐊🐍")
def test_the_sample_for_the_encoding_is_not_cut_inside_a_character(save, encoding, shift, emoji):
    content = "é" + " " * shift + ",n\n" + f"1,{emoji * 1000}\n" * 300
    assert rows(save(content.encode(encoding)), ["é"]) == [(1,)] * 300


def test_another_encoding_is_named(save):
    assert rows(save("цена\n5\n".encode("cp1251"), encoding="cp1251"), ["цена"]) == [(5,)]


@pytest.mark.usefixtures("_any_block_size")
def test_places_are_file_lines(save):
    source = save('Title\nn,x,y\n\n"a\nb",1,2\n,,\n  \r\nc,,\rd,5,6\n')
    assert rows(source) == [(1, 2), (None, None), (5, 6)]
    assert places(source) == [f"line {line} of data.csv" for line in (4, 8, 9)]


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('n,x,y\n"a\nb",1,2\n\nc,1,5,2\n', "line 5 of data.csv has 4 cells where the header has 3"),
        ("x,y,n\n1,2,a\n3,4\n", "line 3 of data.csv has 2 cells"),
        ("x,y\n1,2\n\n3,about 4\n", "line 4 of data.csv, column 'y': 'about 4' is not a number"),
        ("x;y\n1;12 34\n", "'12 34' is not a number"),
        ("x;y\n1;01.02.2024\n", "'01.02.2024' is not a number"),
        ("x;y\n1;#DIV/0!\n", "'#DIV/0!' is not a number"),
        ("x;y\n1,5;2\n3;4.5\n", "line 3 of data.csv, column 'y': '4.5' is a number only if"),
        ("x;y\n1;2\n3;152,000\n", "line 3 of data.csv, column 'y': '152,000' is ambiguous"),
        ("x\ty\n1\t152.000\n", 'pass decimal=","'),
        ('x,y\n1,"152,000"\n', "is ambiguous"),
        ("item;x;y\n1.1;1;1.500\n1.2;2;2.500\n", "'1.500' is ambiguous"),
        ('floors,x,y\n"1,2",1,"152,000"\n', "'152,000' is ambiguous"),
        ("ARROW1\0\0x,y", "cut short or damaged"),
        ("\0\1\2x,y", "is not in a format that linloss reads"),
        ('[\n{"x": 1, "y": 2}]', "line 1 of data.csv is not one whole JSON object"),
        (
            "x;y\n48.8566;200.000\n48.9;115.000\n",
            "line 2 of data.csv, column 'y': '200.000' is amb",
        ),
        ("x;y\n48.8566;200\n48.9;1.115\n", "line 3 of data.csv, column 'y': '1.115' is amb"),
        ('n,x,y\na,1,2\n"b,3,4\nc,5,6\nd",7,8\n', "line 3 of data.csv opens a quote"),
        ('x,y,n\n1,2,"a\n3,4,b"\n', "line 2 of data.csv opens a quote"),
        ("x,y\n1,2 k€\n3,4 €\n", "line 3 of data.csv, column 'y': the unit is '€'"),
        ("x,y\n1,12%\n3,0.4\n", "line 3 of data.csv, column 'y': the unit is ''"),
        ("x,y\n1,2k\n3,4M\n", "the unit is 'M'"),
        ("x,y\n1,Q3\n3,Q4\n", "'Q3' is not a number"),
        ("x,y\n1,Zone 4\n", "'Zone 4' is not a number"),
        ("x,y\n1,3h30\n", "'3h30' is not a number"),
        ("x,y\n1,(-3)\n", "'(-3)' is not a number"),
        ("x,y\na,b\nc,d\n", "line 2 of data.csv, column 'x': 'a' is not a number"),
        ("x,y\n1,2\nx,y\n3,4\n", "line 3 of data.csv, column 'x': 'x' is not a number"),
        ("x,y\n1,2\n#DIV/0!,#DIV/0!\n", "'#DIV/0!' is not a number"),
        ("n,x,y\na,1,2\nSource: us\n", "line 3 of data.csv has 1 cell"),
        ("n,x,y\na,1,2\n\nb,3\n", "line 4 of data.csv has 2 cells"),
        ("n,x,y\na,1,2\n\nNote\nb,3,4\n", "line 4 of data.csv has 1 cell"),
        ("n,x,y\na,50,5,200\nb,30,25,115\n", "line 2 of data.csv has 4 cells"),
        ("x y\n50 200 000\n30 115 000\n", "line 2 of data.csv has 3 cells"),
        ("x,y\n1,2,\n3,4,\n" + "5,6,\n" * 300 + "7,8,9\n", "line 304 of data.csv has 3 cells"),
        ("a;b;x;y\n1.5;2,5;1;1,250\n", "is ambiguous"),
        ('x,y,n\n1,2,"a\n3,4,b\n', "line 2 of data.csv opens a quote"),
        ('x,y,n\n1,2,a\n3,4,"b\n', "line 3 of data.csv opens a quote"),
        ('n,x,y\n"a,1,2\n"b",3,4\n', "line 2 of data.csv opens a quote"),
        ("x,y,x \n1,2,3\n", "line 1 of data.csv has the column 'x' twice, at positions 1 and 3"),
        ("Title\n\nx;z;n\n1,5;2;a\n", "no column 'y'; its columns are 'x', 'z', 'n'"),
        ("Title, 2026\na;b;c\n1,5;2,5;3\n", "no column 'x'; its columns are 'a', 'b', 'c'"),
        ("", "data.csv is empty"),
        ("\n\n", "data.csv is empty"),
    ],
)
def test_refusals_name_the_line_and_the_cause(save, content, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        rows(save(content))


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("x;y\n1;1,250\n", {"decimal": ","}, 1.25),
        ("x;y\n1;1,250\n", {"decimal": "."}, 1250),
        ("x,y\n1,1.250\n", {}, 1.25),
        ("x;y\n1;1.250\n2;3\n4;5\n6,5;7\n", {}, 1250),
        ("x;y\n1;1.250\n2;3\n4;5\n6;0.125\n", {}, 1.25),
        ("other;x;y\n45,5;1;1.250\n", {}, 1250),
        ("x;y\n1;1.250.000\n", {}, 1250000),
        ("x y\n1 2\n", {"separator": " "}, 2),
        ("x,y\n1,True\n", {}, 1),
        ("x,y\n1,n/a\n", {}, None),
        *((f"x,y\n1,{code}\n", {}, None) for code in ("?", ".", "\\N")),
        ("x,y\n1,NS\n", {"missing_values": ["ns", -200]}, None),
        ("x;y\n1;-200,0\n", {"missing_values": ["ns", -200]}, None),
        ("x,y\n1,-200\n", {"missing_values": "-200"}, None),
        ("x,y\n1,12.3%\n", {}, 0.123),
        ("x;y\n1;200.000\n0.25;0.125\n", {}, 200),
        ("x;y\n1;0.25\n2;200.000\n", {}, 0.25),
        ("x,y\n1,<NA>\n", {}, None),
        ("n,x,y\na\0,1,2\n", {}, 2),
        ("x,Y,y\n1,2,3\n", {}, 3),
    ],
)
def test_what_settles_a_cell(save, content, options, expected):
    assert rows(save(content, **options))[0] == (1, expected)


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize(
    "last", ["Total,4,60", ",4,60", "TOTAL GÉNÉRAL,,60", "Summe,4,60.1\n,,\n\n", "Total,2,60"]
)
def test_totals_row(save, last):
    content = f"n,x,y\na,1,20\nb,3,40\n{last}"
    with pytest.raises(ValueError, match=r'line 4 of data.csv is a totals row.*totals_row="excl'):
        rows(save(content))
    assert rows(save(content, totals_row="exclude")) == [(1, 20), (3, 40)]
    assert len(rows(save(content, totals_row="keep"))) == 3


def test_totals_row_labelled_in_a_wanted_column_or_above_a_note(save):
    content = "x,y,n\n1,20,\n3,40,\nTotal,60,\n,,Source: us\n"
    with pytest.raises(ValueError, match=r"line 4 of data\.csv is a totals row"):
        rows(save(content))
    source = save(content, totals_row="exclude")
    assert rows(source) == [(1, 20), (3, 40), (None, None)]
    assert places(source)[-1] == "line 5 of data.csv"


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,2\n2,4\n3,6\n",
        "n,x,y\na,1,2\nb,2,4\nc,3,6\n",
        "x,y,\n1,2,\n2,4,\n3,6,\n",
        "n,x,y\nShell,1,2\nBP,2,4\nTotal,7,9\n",
    ],
)
def test_rows_that_only_look_like_totals_are_data(save, content):
    assert len(rows(save(content))) == 3


SALES = ["a,50,200", "b,30,115", "c,72,262", "d,41,170"]
REPORTS = {
    "All": ([*SALES, "All,193,747"], 6),
    "unknown language": ([*SALES, "Yhteensä,193,747"], 6),
    "rounded": ([*SALES, "?,193,748"], 6),
    "above": (["Total,193,747", *SALES], 2),
    "above, unknown language": (["Yhteensä,193,747", *SALES], 2),
    "average": ([*SALES, "Moyenne,48.3,186.8"], 6),
    "average with a gap": ([*SALES, ",48.25,186.75"], 6),
    "statistics": ([*SALES, "Total,193,747", "Average,48.25,186.75", "Count,4,", "Max,72,262"], 6),
    "after an empty row": ([*SALES, ",,", "Total,193,747", "", "Source: us"], 7),
    "subtotals": (
        [*SALES[:2], "N Total,80,315", *SALES[2:], "S Total,113,432", "Total,193,747"],
        4,
    ),
    "subtotals with gaps": ([*SALES[:2], ",80,315", *SALES[2:], ",113,432"], 4),
    "subtotal of one row": ([SALES[0], "N Total,50,200", *SALES[1:], "S Total,143,547"], 3),
    "subtotals below a total": (["Total,193,747", *SALES[:2], "N Total,80,315", *SALES[2:]], 5),
    "averages by region": ([*SALES[:3], "N Average,50.67,192.33", SALES[3]], 5),
}


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize(("lines", "line"), REPORTS.values(), ids=REPORTS)
def test_reports(save, lines, line):
    content = "\n".join(["n,x,y", *lines])
    with pytest.raises(ValueError, match=f"line {line} of data.csv is a totals row"):
        rows(save(content))
    assert rows(save(content, totals_row="exclude")) == [(50, 200), (30, 115), (72, 262), (41, 170)]


def test_units_and_statistics_just_under_the_header(save):
    assert rows(save("n,x,y\n\n,m2,k€\na,1.5,2000\n")) == [(1.5, 2000)]
    content = "\n".join(["n,x,y", "Total,193,747", "Mean,48.25,186.75", *SALES])
    assert len(rows(save(content, totals_row="exclude"))) == 4


def test_a_subtotal_far_down_a_file(save):
    content = (
        "n,x,y\n" + "a,1,2.5\nb,3,-1.5\n" * 30_000 + "Total,120000,30000\n" + "c,1,2\n" * 30_000
    )
    with pytest.raises(ValueError, match=r"line 60002 of data\.csv is a totals row"):
        rows(save(content))
    assert len(rows(save(content, totals_row="exclude"))) == 90_000


def test_subtotals_above_their_rows_are_not_taken_for_data(save):
    content = "\n".join(["n,x,y", "N,80,315", *SALES[:2], "S,113,432", *SALES[2:], "Total,193,747"])
    with pytest.raises(ValueError, match="add up to twice as much"):
        rows(save(content, totals_row="exclude"))


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("50,200\n30,115\n", {}, [(50, 200), (30, 115)]),
        ("6,148\n1,0\n", {}, [(6, 148), (1, 0)]),
        ("1,0,5\n2,3,4\n", {}, [(1, 0), (2, 3)]),
        ("?,2,a\n3,4,b\n", {}, [(None, 2), (3, 4)]),
        ("# a,b\n1,2\n", {}, [(1, 2)]),
        ("A short title\n\n 1.5  2\n 3   44\n", {}, [(1.5, 2), (3, 44)]),
        ("1,5;2\n3;4,5\n", {}, [(1.5, 2), (3, 4.5)]),
        ("1,5 2,5\n3,5 4,5\n", {}, [(1.5, 2.5), (3.5, 4.5)]),
        ("1, 2\n3, 4\n", {}, [(1, 2), (3, 4)]),
        ("\ufeff1\t2\n3\t\n", {}, [(1, 2), (3, None)]),
        ("0,1\n5,6\n", {}, [(5, 6)]),
        (",0,1\n0,5,6\n", {}, [(5, 6)]),
        ("0,1,target\n5,6,7\n", {}, [(5, 6)]),
        ("0,1\n5,6\n", {"header": False}, [(0, 1), (5, 6)]),
        ("1,0\n5,6\n", {"header": True}, [(6, 5)]),
        ("0,1,label\n5,6,a\n", {}, "may be a header or data: pass header=True or header=False"),
        ("1,0,target\n5,6,7\n", {}, "may be a header or data"),
        ("1,0\n0.5,6.5\n1.5,2.5\n3.5,4.5\n", {}, "may be a header or data"),
        ("a,b\n0,1\n5,6\n", {}, "no column '0'; its columns are 'a', 'b'"),
        ("a,b\n5,6\n", {"header": False}, "line 1 of data.csv, column '0': 'a' is not a number"),
    ],
)
def test_columns_named_by_position(save, content, options, expected):
    if isinstance(expected, str):
        with pytest.raises(ValueError, match=expected):
            rows(save(content, **options), ["0", "1"])
    else:
        assert rows(save(content, **options), ["0", "1"]) == expected


def test_a_row_of_data_in_a_comment_is_refused(save):
    with pytest.raises(ValueError, match=r"line 3 of data\.csv may be a row of data or a comment"):
        rows(save("n,x,y\n1,2,3\n# 4,5,6\n7,8,9\n"))


def test_numbers_as_names(save):
    assert rows(save("0\n0.5\n1.5\n2.5\n"), ["0"]) == [(0.5,), (1.5,), (2.5,)]
    with pytest.raises(ValueError, match="may be a header or data"):
        rows(save("0\n3\n1\n2\n"), ["0"])
    assert rows(save("Sales\ncity,2023,2024\nLyon,5,6\n"), [2024, "2023"]) == [(6, 5)]
    assert rows(save("2023,2024\n5,6\n"), [2024]) == [(6,)]
    with pytest.raises(ValueError, match="no column '9'; its columns are '0', '1'"):
        rows(save("5,6\n9,1\n7,8\n"), ["1", "9"])
    with pytest.raises(ValueError, match="split in several ways: pass separator="):
        rows(save("1,5\n2,5\n"), ["0"])


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize("api", [linloss, linloss.reference])
def test_an_empty_row_keeps_its_place_and_enters_no_average(save, api):
    source, w = save("x,y\n,\n1,1\n,\n\n,\n2,5\n,\n"), {"x": 1}
    assert bits(api.predict(source, w, 0)) == bits([1, np.nan, np.nan, 2])
    assert bits(api.losses(source, "y", w, 0, out=np.empty(4))) == bits([0, np.nan, np.nan, 9])
    for y in ("y", [1, 5], [1, None, None, 5]):
        assert api.mean_loss(source, y, w, 0) == 4.5
    score = linloss.score(source, "y", w, 0)
    assert (score.n, score.n_skipped, score.worst_row) == (2, 0, 3)


@pytest.mark.usefixtures("_any_block_size")
def test_a_blank_line_in_a_file_of_one_column_is_missing(save):
    source = save("x\n1\n\n2\n\n\n")
    assert rows(source, ["x"]) == [(1,), (None,), (2,)]
    with pytest.raises(ValueError, match="missing value at line 3"):
        linloss.predict(source, {"x": 1}, 0)


def zipped(content, *more_names):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("folder/a.csv", "README.txt", "__MACOSX/._a.csv", *more_names):
            archive.writestr(name, content)
    return packed.getvalue()


PACKINGS = [gzip.compress, bz2.compress, lzma.compress, zipped]
PACKINGS.append(lambda content: pa.compress(content, "zstd", asbytes=True))


@pytest.mark.parametrize("pack", PACKINGS)
def test_archives(save, pack):
    packed = pack(("x,y\n" + "".join(f"{i},1\n" for i in range(500))).encode())
    assert len(rows(save(packed))) == 500
    assert rows(save(pack(b'{"x": 1, "y": 2}\n'))) == [(1, 2)]
    for kept in (12, 40, -5):
        with pytest.raises(ValueError, match="cut short or damaged"):
            rows(save(packed[:kept]))
    with pytest.raises(ValueError, match="unpack it first"):
        rows(save(pack(b"PAR1\x15")))


def test_an_archive_of_several_tables_lists_them(save):
    with pytest.raises(ValueError, match=r"one table, got 2 \('folder/a.csv', 'b.csv'\)"):
        rows(save(zipped("x,y\n1,2\n", "b.csv")))


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_an_archive_past_the_limit_is_refused(save, pack, monkeypatch):
    monkeypatch.setattr("linloss._sources.files.archive._BYTES_BEFORE_DOUBT", 2**16)
    source = save(pack(b"x,y\n" + b"1,2\n" * 2**20))
    assert linloss.score(source, "y", {"x": 1}, 0).n == 2**20
    monkeypatch.setattr("linloss._sources.files.archive._MOST_BYTES", 2**21)
    with pytest.raises(ValueError, match="over 250 times its size"):
        rows(source)


def test_excluding_totals_spares_an_ordinary_last_row(save):
    assert len(rows(save("n,x,y\na,1,2\nb,2,4\nc,5,7\n", totals_row="exclude"))) == 3


def test_column_names_skip_a_title_but_never_a_row_of_data(save):
    assert Files(save("Title;;\n;x;y\n0;1,5;2\n")).column_names() == ["x", "y"]
    assert Files(save("1,2.5\n3,4\n")).column_names() == ["0", "1"]
    assert Files(save("# x y\n1 2.5\n3 4\n")).column_names() == ["x", "y"]


def test_pieces_do_not_depend_on_threads_and_none_outlives_a_pass(save, monkeypatch):
    use_tiny_blocks(monkeypatch)
    table = Files(save("x,y\n" + "".join(f"{i},{i}.5\n" for i in range(40))))
    sizes, before = [], set(threading.enumerate())
    for threads in (1, 3):
        with linloss.config_context(threads=threads):
            sizes.append([piece.n_rows for piece in table.read(["x", "y"])])
            abandoned = table.read(["x"])
            for _ in range(5):
                next(abandoned)
            abandoned.close()
    assert sizes[0] == sizes[1]
    assert sum(sizes[0]) == 40
    assert set(threading.enumerate()) <= before


def test_a_row_past_the_limit_is_refused(save):
    with pytest.raises(ValueError, match=r"line 3 of data\.csv starts a row of over 16 MB"):
        rows(save('x,y,n\n1,2,a\n3,4,"b\n' + f"5,6,{'c' * 995}\n" * 20_000))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="cannot be read twice"):
        Files(tmp_path / "pipe")


@pytest.mark.parametrize(
    "option",
    [
        {"decimal": ";"},
        {"separator": ";;"},
        {"encoding": "hex"},
        {"totals_row": "drop"},
        {"sheet": "Sheet1"},
        {"header": 0},
        {"missing_values": [None]},
    ],
)
def test_wrong_options(save, option):
    with pytest.raises(ValueError, match=f"{next(iter(option))}="):
        Files(scan(save("x,y\n").path, **option))


def test_scan_pickles():
    source = scan("a.csv", decimal=",")
    assert pickle.loads(pickle.dumps(source)) == source


@seeded
@given(
    st.lists(st.decimals(-(10**12), 10**12, places=2), min_size=1, max_size=6),
    st.sampled_from([".,", ",.", ", ", ",\u00a0", ",\u202f", ".'", ".", ","]),
)
def test_formatted_numbers_read_back(save, values, marks):
    respell = str.maketrans({".": marks[0], ",": marks[1:]})
    content = "x;n\n" + "".join(f"{value:,.2f};a\n".translate(respell) for value in values)
    assert rows(save(content), ["x"]) == [(float(value),) for value in values]


@settings(seeded, max_examples=600)
@given(st.text("0123.,-+e ", min_size=1, max_size=7).map(str.strip), st.sampled_from(".,"))
def test_pyarrow_and_our_parser_agree_on_any_cell(save, cell, decimal):
    values, unreadable, _ = numbers.parse_numbers(pa.array([cell]), decimal)
    source = save(f"x;n\n{cell};a\n", decimal=decimal)
    if unreadable is None:
        assert rows(source, ["x"]) == [(None if np.isnan(values[0]) else values[0],)]
    else:
        with pytest.raises(ValueError, match="number"):
            rows(source, ["x"])


@settings(seeded, max_examples=400)
@given(
    st.lists(st.lists(st.text('a,"\r\n', max_size=4), min_size=1, max_size=3)), st.integers(0, 40)
)
def test_rows_are_cut_where_the_csv_module_cuts_them(table, length):
    def split(text):
        return list(csv.reader(io.StringIO(text, newline="")))

    csv.writer(written := io.StringIO()).writerows(table)
    whole = written.getvalue()
    end = quoting.whole_rows(bytearray(whole[:length].encode()), ",")
    assert split(whole[:end]) + split(whole[end:]) == split(whole)


@seeded
@given(
    names=st.lists(
        st.text('abé ,;"\n', min_size=1, max_size=5).map(lambda name: f"c{name}c"),
        min_size=2,
        max_size=4,
        unique_by=lambda name: " ".join(name.split()),
    ),
    titles=st.lists(st.lists(st.text("xyz ,;", max_size=6), max_size=5), max_size=3),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_any_header_is_found_below_any_title(save, names, titles, separator, line_end):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    writer.writerows([*titles, [f" {name.upper()} " for name in names], range(len(names))])
    assert rows(save(text.getvalue()), names[::-1]) == [tuple(range(len(names)))[::-1]]


@pytest.mark.usefixtures("_any_block_size")
def test_a_file_gives_the_bits_of_its_arrays(save):
    X, y, w, b = sample(1000, 1)
    y[[255, 700]] = np.nan
    source = save("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X[:, 0], y, strict=True)))
    options = {"sample_weight": weights(1000), "missing": "skip"}
    found = linloss.score(source, "y", {"x": w[0]}, b, **options)
    assert found == linloss.score(X, y, w, b, **options)
    with pytest.raises(ValueError, match="missing value at line 257 "):
        linloss.mean_loss(source, "y", {"x": 1}, 0)

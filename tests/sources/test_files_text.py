"""CSV and TSV files, as people save them."""

import csv
import gzip
import io
import os
import pickle
import re
import threading

import numpy as np
import pytest
from awkward import sample, weights
from hypothesis import given, settings
from hypothesis import strategies as st

pa = pytest.importorskip("pyarrow")
pytest.importorskip("charset_normalizer")

import linloss  # noqa: E402
from linloss._sources.files import delimited, numbers, open_file, records, scan  # noqa: E402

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
    for name in ("_FIRST_SECTION_BYTES", "_SECTION_BYTES", "_SECTION_BYTES_PER_COLUMN"):
        monkeypatch.setattr(delimited, name, 4)


def rows(source, names=("x", "y")):
    return [
        row
        for piece in open_file(source).read(names)
        for row in zip(*(column.to_pylist() for column in piece.columns), strict=True)
    ]


def places(source, names=("x", "y")):
    return [piece.place(i) for piece in open_file(source).read(names) for i in range(piece.n_rows)]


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
def test_the_sample_for_the_encoding_is_not_cut_inside_a_character(save, encoding, shift):
    content = "é" + " " * shift + ",n\n" + f"1,{'😀' * 1000}\n" * 300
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
        ("ARROW1\0\0x,y", "is not Parquet, a"),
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


@pytest.mark.parametrize("below", ["Average,2,30\n", "Count,2,\nMax,3,40\nSource: us,,\n"])
@pytest.mark.parametrize("choice", [None, "exclude"])
def test_totals_above_other_figures_are_not_data(save, below, choice):
    content = f"n,x,y\na,1,20\nb,3,40\nTotal,4,60\n{below}"
    with pytest.raises(ValueError, match=r"line 4 of data\.csv is a totals row with more figures"):
        rows(save(content, totals_row=choice))
    assert rows(save(content, totals_row="keep"))[2] == (4, 60)


def test_excluding_totals_spares_an_ordinary_last_row(save):
    assert len(rows(save("n,x,y\na,1,2\nb,2,4\nc,5,7\n", totals_row="exclude"))) == 3


def test_column_names_skip_a_title_but_never_a_row_of_data(save):
    assert open_file(save("Title;;\n;x;y\n0;1,5;2\n")).column_names() == ["x", "y"]
    with pytest.raises(ValueError, match="has no header"):
        open_file(save("1,2.5\n3,4\n")).column_names()


def test_pieces_do_not_depend_on_threads_and_none_outlives_a_pass(save, monkeypatch):
    use_tiny_blocks(monkeypatch)
    table = open_file(save("x,y\n" + "".join(f"{i},{i}.5\n" for i in range(40))))
    sizes = []
    for threads in (1, 3):
        with linloss.config_context(threads=threads):
            sizes.append([piece.n_rows for piece in table.read(["x", "y"])])
            abandoned = table.read(["x"])
            for _ in range(5):
                next(abandoned)
            abandoned.close()
    assert sizes[0] == sizes[1]
    assert sum(sizes[0]) == 40
    assert not [each for each in threading.enumerate() if each.name.startswith("linloss-read")]


def test_a_row_past_the_limit_is_refused(save):
    with pytest.raises(ValueError, match=r"line 3 of data\.csv starts a row of over 16 MB"):
        rows(save('x,y,n\n1,2,a\n3,4,"b\n' + f"5,6,{'c' * 995}\n" * 20_000))


@pytest.mark.parametrize("kept", [5, 40, -5])
def test_truncated_gzip(save, kept):
    packed = gzip.compress(("x,y\n" + "".join(f"{i},1\n" for i in range(500))).encode())
    with pytest.raises(ValueError, match="cut short or damaged"):
        rows(save(packed[:kept]))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="cannot be read twice"):
        open_file(tmp_path / "pipe")


@pytest.mark.parametrize(
    "option",
    [
        {"decimal": ";"},
        {"separator": ";;"},
        {"encoding": "hex"},
        {"totals_row": "drop"},
        {"sheet": "Sheet1"},
    ],
)
def test_wrong_options(save, option):
    with pytest.raises(ValueError, match=f"{next(iter(option))}="):
        open_file(scan(save("x,y\n").path, **option))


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
    values, unreadable = numbers.parse_numbers(pa.array([cell]), decimal)
    source = save(f"x;n\n{cell};a\n", decimal=decimal)
    if unreadable is None:
        assert rows(source, ["x"]) == [(values[0].as_py(),)]
    else:
        with pytest.raises(ValueError, match="number"):
            rows(source, ["x"])


@settings(seeded, max_examples=600)
@given(st.text('a,"\r\n', max_size=14))
def test_rows_are_cut_where_the_csv_module_cuts_them(text):
    def split(text):
        return list(csv.reader(io.StringIO(text, newline="")))

    end = records.whole_rows_length(text.encode(), ",")
    assert split(text[:end]) + split(text[end:] + "\nz") == split(text + "\nz")
    assert len(split(text[end:])) <= 1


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

"""Columns of keys, from every format."""

import datetime
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from linloss import scan, score
from linloss._sources.coder import MISSING, Coder
from linloss._sources.files.table import Files

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
openpyxl = pytest.importorskip("openpyxl")

REFUSED = "refused"
CITIES = ["Lyon", "Orléans", None, "NA", "01000"]
FORMATS = ["csv", "parquet", "arrow", "jsonl", "xlsx"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["one section", "tiny sections"])
def _any_section_size(request, monkeypatch):
    if request.param == "tiny sections":
        monkeypatch.setattr("linloss._sources.files.text._FIRST_CUT_BYTES", 4)
        for name in ("_SECTION_BYTES", "_SECTION_BYTES_PER_COLUMN"):
            monkeypatch.setattr(f"linloss._sources.files.delimited.{name}", 4)


def text(content, name="t.csv", encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return name


def sheet(rows, name="t.xlsx"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)
    return name


def save(columns, name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    kind = Path(name).suffix
    if kind == ".parquet":
        pq.write_table(pa.table(columns), name)
    elif kind == ".arrow":
        with pa.ipc.new_file(name, pa.table(columns).schema) as writer:
            writer.write_table(pa.table(columns), max_chunksize=2)
    else:
        rows = [list(columns), *zip(*columns.values(), strict=True)]
        if kind == ".xlsx":
            return sheet(rows, name)
        if kind == ".jsonl":
            lines = [json.dumps(dict(zip(columns, row, strict=True))) for row in rows[1:]]
        else:
            lines = [",".join("" if cell is None else str(cell) for cell in row) for row in rows]
        text("\n".join(lines) + "\n", name)
    return name


def read(source, names=("x",), keys=("k",), *, whole=False, **options):
    """Give the columns of numbers, and then those of keys, with None for a missing value."""
    columns = [[] for _ in (*names, *keys)]
    coders = [Coder(takes_dates=True) for _ in keys]
    for part in Files(scan(source, **options)).parts(names, keys, whole=whole):
        n_rows = part.piece.n_rows
        for column, values in zip(columns[: len(names)], part.piece.columns, strict=True):
            numbers = np.ma.filled(np.ma.asarray(values).astype(float), np.nan).tolist()
            column += [None if np.isnan(number) else number for number in numbers]
        for column, values, coder in zip(
            columns[len(names) :], part.piece.keys, coders, strict=True
        ):
            assert values.shape == (n_rows,)
            for start, stop in ((0, n_rows // 2), (n_rows // 2, n_rows)):
                column += [
                    coder.keys[code] if code >= 0 else None if code == MISSING else REFUSED
                    for code in coder.encode(values.rows(start, stop).readable()).tolist()
                ]
    return columns


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_keys_in_the_order_asked(kind, whole):
    x, codes, flags = [1.5, 9, 2, 4, None], [7, 8, 7, None, -1], [True, False, None, True, True]
    path = save({"City": CITIES, "x": x, "code": codes, "new": flags}, f"t.{kind}")
    keys = ["new", " city", "CODE"]
    assert read(path, ["x"], keys, whole=whole) == [x, flags, CITIES, codes]
    assert read(path, [], keys, whole=whole) == [flags, CITIES, codes]
    assert read(path, [], ["city"], whole=whole) == [CITIES]
    assert {type(key) for key in read(path, [], ["new"], whole=whole)[0]} == {bool, type(None)}


@pytest.mark.parametrize("kind", FORMATS)
def test_keys_are_copied_like_any_other_column(kind):
    files = Files(save({"k": ["01000", "b"], "x": [1, 2]}, f"t.{kind}"))
    (part,) = files.first_parts(["x"], ["k"])
    assert (list(part.positions), len(part.piece.columns)) == ([1], 1)
    assert len(part.units) <= 1
    copied = next(iter(part.cells()))
    assert (copied.type, copied.to_pylist()) == (pa.string(), ["01000", "b"])


@pytest.mark.parametrize("kind", FORMATS)
def test_missing_values_apply_to_keys(kind):
    columns = {"x": [1, 5, 2], "k": ["a", " NS", "-999"], "n": [-999, 0, 3], "f": [-999, 1, -9.9]}
    found = read(
        save(columns, f"t.{kind}"), keys=["k", "n", "f"], missing_values=["ns", -999, -9.9]
    )
    assert found[1:] == [["a", None, None], [None, 0, 3], [None, 1, None]]


def test_a_missing_code_is_not_a_key_that_only_resembles_it():
    path = text("x,k\n1,0\n5,00\n2,false\n3,None\n")
    assert read(path, missing_values=["", 0])[1] == [None, "00", False, "None"]
    assert read(path, missing_values=["00"])[1] == [0, None, False, "None"]


@pytest.mark.parametrize("kind", FORMATS)
def test_fractions_are_refused_and_absent_columns_named(kind):
    path = save({"x": [1, 5], "k": [7.0, 2.5], "gaps": [None, None]}, f"t.{kind}")
    # In a text file, a later word may make a code of 2.5, so the pass refuses it only at its end.
    fraction = "2.5" if kind == "csv" else REFUSED
    assert read(path, keys=["k", "gaps"])[1:] == [[7, fraction], [None, None]]
    with pytest.raises(ValueError, match=r"2\.5.*column 'k'.*whole"):
        score(path, "x", {"x": 1}, 0, by="k")
    with pytest.raises(ValueError, match="has no column 'town'"):
        read(path, keys=["town"])
    with pytest.raises(ValueError, match="are the same column"):
        read(path, keys=["X"])


def test_files_of_different_types_share_their_keys():
    values = {"parquet": 7, "csv": "7", "xlsx": 7.0, "jsonl": " 7.0", "arrow": 7.0}
    paths = [save({"x": [1], "k": [value]}, f"t.{kind}") for kind, value in values.items()]
    assert list(map(repr, read(paths)[1])) == ["7"] * 5


SAVED = {
    "semicolons": "k;x\nLyon;1,5\nOrléans;4\n",
    "tabs": "k\tx\r\nLyon\t1.5\r\nOrléans\t4",
    "quotes": '"k","x"\n"Lyon","1.5"\n"Orléans","4"\n',
    "spaced quotes": 'x, k\n1.5, "Lyon"\n4, "Orléans"\n',
    "aligned": "k        x\nLyon     1.5\nOrléans  4\n",
    "title": "Sales;\nx;2026\n\n K ;X\nLyon;1,5\nOrléans;4\n",
    "empty rows": "k,x\n,\nLyon,1.5\n,\n\nOrléans,4\n,\n\n",
    "units": "k;x\nLyon;1,5 m²\nOrléans;4 m²\n",
    "comment and note": "k,x\nLyon,1.5\n# checked\nOrléans,4\n\nSource: INSEE\n",
    "spare separator": "k;x\nLyon;1,5;\nOrléans;4;\n",
    "row names": '"k" "x"\n"1" "Lyon" 1.5\n"2" "Orléans" 4\n',
}


@pytest.mark.usefixtures("_any_section_size")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("style", SAVED)
def test_text_as_people_save_it(style, encoding):
    path = text(SAVED[style], encoding=encoding)
    for whole in (False, True):
        assert read(path, whole=whole) == [[1.5, 4], ["Lyon", "Orléans"]]
        assert read(path, [], whole=whole) == [["Lyon", "Orléans"]]


def test_only_an_empty_cell_is_a_missing_key():
    words = ["NA", "null", "?", "#N/A", "NaN", ".", "01000", "2.5", "a,\nb"]
    path = text("x,k\n" + "".join(f',"{word}"\n' for word in words) + "1, \n")
    assert read(path) == [[None] * len(words) + [1], [*words, None]]


def test_padding_is_no_part_of_a_key():
    assert read(text("x,k\n" + "1, a \n" * 50 + "1,a\0\0\n"))[1] == ["a"] * 51


def test_keys_leave_the_numbers_alone():
    assert read(text("k;x\n1.2a;1,5\n3 kg;2\n5 m;9\n")) == [[1.5, 2, 9], ["1.2a", "3 kg", "5 m"]]
    assert read(text("k,x\n10,3\n20,1\n30,4\n40,1\n100,5\n"))[1] == [10, 20, 30, 40, 100]
    (dialect,) = Files(text("k;x\na;1,5\n")).dialects([], ["k"])
    assert dialect[:2] == (";", ",")


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_totals_row_takes_its_key_with_it(kind):
    path = save({"k": ["a", "b", "c", "Total"], "x": [10, 25, 17, 52]}, f"t.{kind}")
    with pytest.raises(ValueError, match="is a totals row"):
        read(path)
    assert read(path, totals_row="exclude") == [[10, 25, 17], ["a", "b", "c"]]
    assert read(path, [], totals_row="exclude") == [["a", "b", "c"]]
    assert read(path, []) == [["a", "b", "c", "Total"]]


def test_no_header():
    path = text("Lyon,1.5\nNew York,4\n")
    assert read(path, ["1"], ["0"]) == [[1.5, 4], ["Lyon", "New York"]]
    assert read(path, [], ["0"]) == [["Lyon", "New York"]]
    assert read(text("0,1\nLyon,1.5\n"), ["1"], ["0"]) == [[1.5], ["Lyon"]]
    assert read(text("Lyon\nNice\n"), [], ["0"], header=False) == [["Lyon", "Nice"]]
    for content in ("Lyon\nNice\n", "city,x\nLyon,1\n"):
        with pytest.raises(ValueError, match="may be a header or data"):
            read(text(content), [], ["0"])
    with pytest.raises(ValueError, match="can be split in several ways"):
        read(text("Route 66\nRoute 12\n"), [], ["0"], header=False)


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("k\nNew York\nLos Angeles\n", ["New York", "Los Angeles"]),
        ("k\nParis, TX\nLyon, FR\n", ["Paris, TX", "Lyon, FR"]),
        ("k\na\n\nb\n\n", ["a", None, "b"]),
        ("k,z\n,1\na,2\n,\nb,3\n\n,4\n", [None, "a", "b", None]),
        ("z,k\n1,a\n,\nSource: INSEE,\n", ["a"]),
        ("k,z\n,1\n,2\n", [None, None]),
        ("k,z\n", []),
    ],
)
@pytest.mark.usefixtures("_any_section_size")
def test_which_rows_are_data_when_no_number_is_wanted(content, keys):
    assert read(text(content), []) == [keys]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("k,z\na,1\n,\nSource: INSEE,\n", "line 4 .* a row of data or a note"),
        ("k,z\na,1\n\nb\n", "line 4 .* has 1 cell"),
        ("k,z\na,1\n# b,2\nc,3\n", "line 3 .* a row of data or a comment"),
        ('k,z\n"a,1\nb,2\nc",3\n', "line 2 .* opens a quote"),
        ('k,z\na,1\nb,"2\nc,3\n', "line 3 .* opens a quote"),
    ],
)
@pytest.mark.usefixtures("_any_section_size")
def test_a_doubtful_row_of_keys_is_refused(content, message):
    with pytest.raises(ValueError, match=message):
        read(text(content), [])


def test_half_of_a_key_is_not_a_row_name():
    with pytest.raises(ValueError, match="has 3 cells"):
        read(text("k,x\nParis, TX,1.5\nLyon, FR,4\n"))


def test_empty_rows_keep_their_place_beside_keys():
    (piece,) = Files(text("k,z\na,1\n,\nb,2\n")).read([], ["k"])
    assert (piece.n_rows, piece.empty_rows, piece.place(1)) == (2, [1], "line 4 of t.csv")


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(("names", "x"), [(["x"], b"1"), (["x"], b"1 kg"), ([], b"1")])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_bytes_that_do_not_decode_never_merge_keys(encoding, names, x, whole):
    path = text(b"x,k,z\n%b,a,\x81\n%b,b\x81,c\n%b,b\x8d,c\n" % (x, x, x))
    with pytest.raises(ValueError, match=f"line 3 of t.csv is not valid {encoding}"):
        read(path, names, whole=whole, encoding=encoding)


def test_a_replacement_character_that_the_file_holds_is_text():
    assert read(text("x,k\n1,Orl\ufffdans\n"))[1] == ["Orl\ufffdans"]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
def test_keys_stay_with_their_rows_across_pieces(kind):
    x = np.random.default_rng(0).integers(1000, size=150_000).tolist()
    keys = [f"é{value}" for value in x]
    x[70_000] = None
    path = save({"k": keys, "x": x}, f"t.{kind}")
    assert read(path) == [x, keys]
    assert read(path, []) == [keys]


def test_plain_text_is_split_once_and_without_pandas():
    code = """if True:
        import sys
        from pyarrow import csv
        from linloss._sources.coder import Coder
        from linloss._sources.files.table import Files
        calls, read_csv = [], csv.read_csv
        csv.read_csv = lambda *given: calls.append(1) or read_csv(*given)
        (piece,) = Files("t.csv").read(["x"], ["k"])
        codes = Coder(takes_dates=False).encode(piece.keys[0].readable())
        print(codes.tolist(), len(calls), "pandas" in sys.modules)
    """
    text("x,k\n1,é\n7,b\n3,é\n", encoding="cp1252")
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[0, 1, 0] 1 False\n"


def test_the_cells_of_a_workbook_keep_their_types():
    day, noon = datetime.date(2026, 1, 31), datetime.datetime(2026, 1, 31, 12)
    cells = ["2.5", 7.0, 2.5, day, noon, False, None, "#N/A", "#DIV/0!"]
    path = sheet([["Title"], ["k", "x"], *([cell, 1] for cell in cells), [], ["last", 1]])
    keys = ["2.5", 7, REFUSED, day, noon, False, None, None, None, "last"]
    assert read(path)[1] == read(path, [])[0] == keys


def test_keys_choose_the_sheet_and_their_formulas_are_checked():
    book = openpyxl.Workbook()
    for page, rows in ((book.active, [["x"], [1]]), (book.create_sheet(), [["x", "k"], [2, "a"]])):
        for row in rows:
            page.append(row)
    book.save("t.xlsx")
    assert read("t.xlsx") == [[2], ["a"]]
    with pytest.raises(ValueError, match=r"cell B2 .* never calculated"):
        read(sheet([["x", "k"], [1, '=UPPER("a")']]))


@pytest.mark.parametrize("kind", ["parquet", "arrow"])
def test_typed_columns(kind):
    day = datetime.date(2026, 1, 31)
    columns = {
        "coded": pa.array(["b", None, "a"]).dictionary_encode(),
        "large": pa.array(["b", None, "a"], pa.large_string()),
        "view": pa.array(["b", None, "a"], pa.string_view()),
        "long": pa.array([2**64 - 1, None, 2**64 - 2], pa.uint64()),
        "day": pa.array([day, None, day]),
        "list": pa.array([[1], None, [2]]),
    }
    expected = [column.to_pylist() for column in columns.values()]
    found = read(save(columns, f"t.{kind}"), [], list(columns))
    assert found == [*expected[:-1], [REFUSED, None, REFUSED]]


def test_the_numbers_behind_an_extension_type_are_not_keys():
    field = pa.field("k", pa.int64(), metadata={"ARROW:extension:name": "some.period"})
    path = save(pa.table([[672]], schema=pa.schema([field])), "t.parquet")
    with pytest.raises(TypeError, match=r"the type some\.period, which cannot be a key"):
        read(path, [])


@pytest.mark.parametrize("n_distinct", [3, 60_000])
def test_a_streamed_row_group_has_small_dictionaries(monkeypatch, n_distinct):
    monkeypatch.setattr("linloss._sources.files.parquet._BATCH_CELLS", 5000)
    monkeypatch.setattr("linloss._sources.files.parquet._LARGEST_GROUP_CELLS", 5000)
    keys = [f"k{i % n_distinct}" for i in range(60_000)]
    pq.write_table(pa.table({"k": keys}), "t.parquet", dictionary_pagesize_limit=1000)
    assert read("t.parquet", []) == [keys]
    pieces = Files("t.parquet").read([], ["k"])
    assert max(len(piece.keys[0].data.chunk(0).dictionary) for piece in pieces) <= 5000


@pytest.mark.parametrize(
    ("written", "keys"),
    [
        (["9007199254740993", "9007199254740992"], [2**53 + 1, 2**53]),
        (["1.0", "9007199254740993"], [1, 2**53 + 1]),
        (["1", "18446744073709551617"], [1, 2**64 + 1]),
        (["75", '"2A"', "7.0", "NaN", "[1]"], [75, "2A", 7, None, REFUSED]),
        (["null"] * 300 + ["true"], [None] * 300 + [True]),
        (['"2026-01-31 late"', '"a"'], ["2026-01-31 late", "a"]),
    ],
)
def test_json_keys_are_exact(written, keys):
    path = text("".join(f'{{"x": 1, "k": {key}}}\n\n' for key in written) + '{"x": 2}', "t.jsonl")
    assert read(path)[1] == read(path, [])[0] == [*keys, None]


@pytest.mark.parametrize("whole", [False, True])
def test_a_json_date_stays_text_and_a_long_integer_whole(whole):
    path = save({"k": ["2026-01-31"], "id": [2**63 + 1]}, "t.jsonl")
    (part,) = Files(path).parts([], ["k", "id"], whole=whole)
    coder = Coder(takes_dates=False)
    for keys in part.piece.keys:
        coder.encode(keys.readable())
    assert coder.keys == ["2026-01-31", 2**63 + 1]


def test_a_json_key_that_does_not_decode_is_an_error():
    with pytest.raises(ValueError, match="line 301 "):
        read(text(b'{"x": 1, "k": "a"}\n' * 300 + b'{"x": 1, "k": "\xe9"}\n', "t.jsonl"))


def test_the_fields_of_a_structured_array():
    fields = [("x", "f8"), ("k", "U5"), ("b", "S2"), ("n", ">i2"), ("f", "f4"), ("pair", "i1", 2)]
    np.save("t.npy", np.array([(1, "é", b"a", 7, -9.9, 0), (2, "", b"7", -9, 3, 0)], fields))
    found = read("t.npy", keys=["K", "b", "n", "f"], missing_values=[-9, -9.9])
    assert found == [[1, 2], ["é", None], ["a", 7], [7, None], [None, 3]]
    assert read("t.npy", []) == [["é", None]]
    with pytest.raises(TypeError, match="is not one key a row"):
        read("t.npy", keys=["pair"])


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("kind", FORMATS)
def test_keys_from_the_names_of_folders(kind, whole):
    for city in ("01000", "__HIVE_DEFAULT_PARTITION__", "New%20York", "ns"):
        save({"k": ["a", "b"], "x": [1, 5]}, f"set/year=2026/city={city}/t.{kind}")
    paths = [next(Path("set").glob(f"*/city={start}*/t.*")) for start in ("0", "__", "New", "ns")]
    cities = ["01000"] * 2 + [None] * 2 + ["New York"] * 2 + [None] * 2
    x, k, years = [1, 5] * 4, ["a", "b"] * 4, [2026] * 8
    for names, keys, expected in [
        (["year", "x"], ["City", "k"], [years, x, cities, k]),
        (["x"], ["city", "year"], [x, cities, years]),
        (["year"], ["k"], [years, k]),
        (["year"], ["city"], [years, cities]),
        ([], ["city"], [cities]),
    ]:
        assert read(paths, names, keys, whole=whole, missing_values="ns") == expected


def test_folder_names_that_do_not_decode_stay_apart():
    for city in ("%E8", "%E9"):
        text("x\n1\n", f"set/k={city}/t.csv")
    assert read("set")[1] == ["\\xe8", "\\xe9"]

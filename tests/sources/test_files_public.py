"""Public data sets and sample spreadsheets, from Python and from the command line."""

import json

import pytest

import linloss
from linloss._cli import main

for module in ("pyarrow", "charset_normalizer", "python_calamine"):
    pytest.importorskip(module)

WINE = ("quality", {"alcohol": 0.3, "volatile acidity": -1.2, "sulphates": 0.7}, 2.7)
PARIS = ("prix", {"m2": 3, "Nb_pieces": 10}, 20)
CARS = ("Vitesse", {"Puissance": 0.6, "Cylindrée": -0.001}, 117)
FLATS = ("prix", {"surface": 3000, "pièces": 5000}, 1000)
SPREADSHEETS = [
    "clean.csv",
    "clean.xlsx",
    "sep-line-title-empty-rows.csv",
    "stray-quote.csv",
    "thousands-spaces.csv",
    "title-row.csv",
    "utf-16.txt",
    "windows-1252.csv",
]


@pytest.fixture(params=["python", "command"])
def score(request, data_folder, capsys):
    def from_python(name, target, w, b, missing="raise", **options):
        source = linloss.scan(data_folder / name, **options)
        return linloss.score(source, target, w, b, missing=missing).to_dict()

    def from_command(name, target, w, b, **options):
        argv = ["score", str(data_folder / name), "--json", "--target", target, f"-b={b}"]
        argv += [f"-w={column}={weight}" for column, weight in w.items()]
        for key, value in options.items():
            argv += [
                f"--{key.replace('_', '-')}",
                *map(str, value if type(value) is list else [value]),
            ]
        if main(argv):
            raise ValueError(capsys.readouterr().err)
        return json.loads(capsys.readouterr().out)

    return from_python if request.param == "python" else from_command


@pytest.mark.parametrize(
    ("name", "model", "options", "n", "mean_loss"),
    [
        ("winequality-red.csv", WINE, {}, 1599, 0.4332921969981238),
        ("winequality-red-decimal-comma.csv", WINE, {}, 1599, 0.4332921969981238),
        ("donnees_appart_paris.csv", PARIS, {"missing": "skip"}, 26, 116115.19230769231),
        ("autos.xlsx", CARS, {}, 24, 120.581038125),
        *((f"spreadsheets/{name}", FLATS, {}, 12, 10474166.666666666) for name in SPREADSHEETS),
        ("spreadsheets/total-row.csv", FLATS, {"totals_row": "exclude"}, 12, 10474166.666666666),
    ],
)
def test_known_answers(score, name, model, options, n, mean_loss):
    result = score(name, *model, **options)
    assert (result["n"], result["mean_loss"]) == (n, pytest.approx(mean_loss, rel=1e-12))
    assert model is not WINE or result["mean_loss"] == mean_loss


@pytest.mark.parametrize(
    ("name", "model", "message"),
    [
        ("donnees_appart_paris.csv", PARIS, r"(?=.*line 23 )(?=.*Nb_pieces).*missing.{1,2}skip"),
        ("spreadsheets/total-row.csv", FLATS, "line 14 .* totals row.*totals.row.*exclude.*keep"),
        ("spreadsheets/refuse-long-row.csv", FLATS, "line 6 .* has 5 cells"),
        ("spreadsheets/refuse-short-row.csv", FLATS, "line 6 .* has 3 cells"),
        ("spreadsheets/refuse-open-quote.csv", FLATS, "line 6 .* quote"),
        ("spreadsheets/refuse-ambiguous-comma.txt", FLATS, "line 2 .* ambiguous.*decimal"),
    ],
)
def test_known_refusals(score, name, model, message):
    with pytest.raises(ValueError, match=message):
        score(name, *model)


def test_r2_with_a_column_of_ones_in_place_of_the_intercept(data_folder):
    wine = pytest.importorskip("pandas").read_csv(data_folder / "winequality-red.csv", sep=";")
    quality = wine.pop("quality")
    best = linloss.fit(wine.assign(one=1), quality, intercept=False)
    assert best.r2 == pytest.approx(0.3605517030386882, rel=1e-13)


FORM = ("price", {"area": 3, "rooms": 10}, 20)
READ_AS_THEY_ARE = [
    *("aligned-spaces.txt", "backslash-quotes.csv", "comment-line.csv", "hash-header.csv"),
    *("notes-below.csv", "row-names.tsv", "space-before-quote.csv", "trailing-separator.csv"),
    *("table.csv.bz2", "table.csv.zip", "table.csv.zst", "units-in-cells.csv", "units-row.csv"),
]
TOTALS = {"average": 8, "first": 2, "labelled-all": 8, "no-label": 8, "subtotals": 11}


@pytest.mark.parametrize(
    ("name", "model", "options"),
    [
        *((name, FORM, {}) for name in READ_AS_THEY_ARE),
        *((f"total-{name}.csv", FORM, {"totals_row": "exclude"}) for name in TOTALS),
        ("no-header.csv", ("2", {"0": 3, "1": 10}, 20), {}),
        ("missing-codes.csv", FORM, {"missing": "skip"}),
        ("missing-declared.csv", FORM, {"missing": "skip", "missing_values": ["ns", -200]}),
    ],
)
def test_forms(score, name, model, options):
    assert score(f"forms/{name}", *model, **options)["mean_loss"] == 54.5


@pytest.mark.parametrize(
    ("name", "w", "message"),
    [
        *((f"total-{name}.csv", {}, f"line {line} .* totals row") for name, line in TOTALS.items()),
        ("refuse-mixed-units.csv", {}, "line 5 .* the unit is '€'"),
        ("refuse-stray-quotes.tsv", {}, "line 3 .* opens a quote"),
        ("refuse-thousands-beside-latitude.csv", {"lat": 0}, "ambiguous.*decimal"),
        ("refuse-formula-without-value.xlsx", {}, "never calculated"),
        ("refuse-formulas-stored-as-0.xlsx", {}, "never calculated"),
    ],
)
def test_forms_that_are_refused(score, name, w, message):
    with pytest.raises(ValueError, match=message):
        score(f"forms/{name}", FORM[0], FORM[1] | w, FORM[2])


@pytest.mark.parametrize(
    ("name", "target", "features", "n", "mean_loss"),
    [
        ("ex1data2.txt", 2, [0, 1], 47, 4.08656e9),
        ("pima-indians-diabetes.csv", "1", ["0"], 768, 1003.81),
        ("abalone.csv", "8", ["1", "2"], 4177, 6.91815),
        ("Auto.data", "mpg", ["horsepower"], 392, 23.9437),
        ("ozone.txt", "maxO3", ["T12", "Ne9"], 112, 271.153),
    ],
)
def test_the_classic_course_files(data_folder, name, target, features, n, mean_loss):
    best = linloss.fit(data_folder / name, target, features=features, missing="skip")
    assert (best.n, best.mean_loss) == (n, pytest.approx(mean_loss, rel=5e-6))

"""An error keeps its parts, so that each interface can word the option that settles it."""

import io
import pickle
import sys

import numpy as np
import pytest

import linloss
from linloss._base.errors import Option
from linloss._base.extras import reading, require
from linloss._cli.run import main

X, Y, W = [[50, 2], [30, 1], [70, 3]], [200, 115, 260], [3, 10]
NAMED = {"a": 3, "b": 10}
WITH_GAP = {"a": [50.0, None], "b": [2.0, 1.0], "y": [200.0, 115.0]}
COMMA = "write 22.5 and not 22,5"
VERBS = {
    "mean_loss": lambda X, y, w: linloss.mean_loss(X, y, w, 20),
    "explain": lambda X, y, w: linloss.explain(X, y, w, 20),
    "fit": lambda X, y, w: linloss.fit(X, y),
    "compare": lambda X, y, w: linloss.compare(X, y, {"A": (w, 20), "B": (w, 22.5)}),
}


def refusal(call, *arguments, lang="en"):
    with (
        linloss.config_context(lang=lang),
        pytest.raises((ValueError, TypeError, OSError, ImportError)) as caught,
    ):
        call(*arguments)
    return plain(str(caught.value))


def plain(text):
    return text.replace("\N{NO-BREAK SPACE}", " ")


def test_the_parts_of_an_error_survive_a_trip_to_another_process():
    with pytest.raises(ValueError, match='pass missing="skip"') as caught:
        linloss.mean_loss([1, 2], [1, None], [1], 0)
    error = pickle.loads(pickle.dumps(caught.value))
    (message,) = error.args
    assert (type(error), str(error)) == (ValueError, str(caught.value))
    assert message.parts["place"] == "row 1 (counting from 0)"
    assert message.parts["option"] == Option("missing", "skip")
    assert "<y> has a missing value at row 1" in message.reworded(lambda part: f"<{part.name}>")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            ([[50, 2], [None, 1]], Y[:2], W, 20),
            "X a une valeur manquante à la ligne 1, colonne 0 (en comptant à partir de 0) : "
            'complétez-la, ou passez missing="skip" pour écarter ces lignes',
        ),
        (
            ({"a": ["x"], "b": [1]}, [1], NAMED, 20),
            "la colonne 'a' de X doit contenir des nombres réels, et non du texte : convertissez",
        ),
        ((np.ones((3, 2), complex), Y, W, 20), "et non des nombres complexes : passez leur"),
        (({f"x{i}": [1] for i in range(43)}, [1], NAMED, 20), "'x39' et 3 de plus"),
        ((X, Y, [3, np.inf], 20), "w doit être fini, mais w[1] vaut inf"),
        ((X, Y, W, None), "b est obligatoire avec des poids"),
        (("absent.csv", "y", NAMED, 20), "Fichier ou dossier introuvable"),
        (("absent*.csv", "y", NAMED, 20), "Aucun fichier ne correspond à ce motif"),
    ],
)
def test_errors_about_arguments_are_french(arguments, expected):
    assert expected in refusal(linloss.mean_loss, *arguments, lang="fr")


def test_errors_about_models_are_french(tmp_path):
    def of_candidate(theta):
        return refusal(linloss.compare, X, Y, {"A": (W, 0), "text": theta}, lang="fr")

    assert of_candidate(([3], 0)).startswith("le candidat 'text' doit avoir un poids par variable")
    assert of_candidate((W, np.nan)) == "candidat 'text' : b doit être fini, mais vaut nan"
    path = tmp_path / "model.json"
    assert "introuvable" in refusal(linloss.Theta.load, path, lang="fr")
    assert "introuvable" in refusal(linloss.Theta(W, 0).save, path / "model.json", lang="fr")
    path.write_text('{"format": 1, "w": [1]}')
    assert 'fichier Theta : il n’a pas de clé "b"' in refusal(linloss.Theta.load, path, lang="fr")


def test_an_absent_package_is_named_in_french():
    message = refusal(lambda: require("absent", extra="files", purpose=reading("f.csv")), lang="fr")
    assert message.startswith("la lecture de f.csv nécessite absent")


@pytest.mark.parametrize(
    ("module", "maker"), [("pandas", "DataFrame"), ("polars", "LazyFrame"), ("pyarrow", "table")]
)
def test_the_rows_of_a_frame_count_from_0(module, maker):
    call = linloss.mean_loss, getattr(pytest.importorskip(module), maker)(WITH_GAP), "y", NAMED, 20
    assert "at row 1, column 'a' (counting from 0): " in refusal(*call)
    assert "à la ligne 1, colonne 'a' (en comptant à partir de 0) : " in refusal(*call, lang="fr")


@pytest.mark.parametrize(
    ("name", "english", "french"),
    [
        ("f.csv", "line 3 of f.csv, column 'a':", "la ligne 3 de f.csv, colonne 'a' :"),
        ("f.jsonl", "line 2 of f.jsonl, column 'a':", "la ligne 2 de f.jsonl, colonne 'a' :"),
        (
            "f.xlsx",
            "row 3 of sheet 'Sheet1' of f.xlsx, column 'a':",
            "la ligne 3 de la feuille 'Sheet1' de f.xlsx, colonne 'a' :",
        ),
        (
            "f.parquet",
            "row 1 of f.parquet, column 'a' (counting from 0):",
            "la ligne 1 de f.parquet, colonne 'a' (en comptant à partir de 0) :",
        ),
    ],
)
def test_only_files_that_count_from_0_say_so(tmp_path, name, english, french):
    frame, path = pytest.importorskip("pandas").DataFrame(WITH_GAP), tmp_path / name
    if name == "f.jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        writers = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
        writers[path.suffix](path, index=False)
    assert english in refusal(linloss.mean_loss, path, "y", NAMED, 20)
    assert french in refusal(linloss.mean_loss, path, "y", NAMED, 20, lang="fr")


def test_a_reading_option_is_french(tmp_path):
    (path := tmp_path / "f.csv").write_text("a\tb\ty\n1,234\t2\t3\n")
    message = refusal(linloss.mean_loss, path, "y", NAMED, 20, lang="fr")
    assert message.endswith('passez decimal="," ou decimal="." à linloss.scan')


def check_dask_keeps_the_language_of_the_call():
    frame = pytest.importorskip("pandas").DataFrame(WITH_GAP)
    frame = pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=2)
    expected = "à la ligne 0 de la partition 1, colonne 'a' (en comptant à partir de 0)"
    assert expected in refusal(linloss.mean_loss, frame, "y", NAMED, 20, lang="fr")
    with linloss.config_context(lang="fr"):
        lazy = linloss.predict(frame, NAMED, 20)
    assert expected in refusal(lazy.compute)
    lazy = linloss.predict(frame, NAMED, 20)
    assert "partition 1, column 'a' (counting from 0)" in refusal(lazy.compute, lang="fr")


def test_dask_tasks_keep_the_language_of_the_call():
    check_dask_keeps_the_language_of_the_call()


@pytest.mark.slow
def test_a_cluster_keeps_the_language_of_the_call():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster,
        distributed.Client(cluster),
    ):
        check_dask_keeps_the_language_of_the_call()


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (
            "-",
            "le jeu de données a une valeur manquante à la ligne 3 de l’entrée standard, colonne "
            "'a' : complétez-la, ou passez --missing skip pour écarter ces lignes",
        ),
        ("absent.csv", "absent.csv : Fichier ou dossier introuvable"),
    ],
)
def test_the_command_line_reports_in_french(monkeypatch, capsys, data, expected):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a,y\n1,2\n,3\n")))
    assert main(["fit", data, "--target", "y", "--features", "a", "--lang", "fr"]) == 1
    assert plain(capsys.readouterr().err) == f"linloss: {expected}\n"


@pytest.mark.parametrize(
    ("stop", "expected"), [(KeyboardInterrupt, "interrompu"), (MemoryError, "mémoire insuffisante")]
)
def test_what_stops_a_command_is_french(monkeypatch, capsys, stop, expected):
    def fail(*_):
        raise stop

    monkeypatch.setattr("linloss._cli.data.Files", fail)
    assert main(["fit", "f.csv", "--target", "y", "--features", "a", "--lang", "fr"]) != 0
    assert capsys.readouterr().err == f"linloss: {expected}\n"


@pytest.mark.parametrize("n_rows", [2, 3])
@pytest.mark.parametrize("kind", [list, np.array])
@pytest.mark.parametrize("verb", VERBS)
def test_swapped_arguments_get_a_hint(verb, kind, n_rows):
    call = VERBS[verb], kind(Y[:n_rows]), kind(X[:n_rows]), W
    assert "X and y may be swapped" in refusal(*call)
    assert "X et y sont peut-être inversés" in refusal(*call, lang="fr")


@pytest.mark.parametrize("verb", VERBS)
def test_a_swapped_frame_gets_a_hint(verb):
    frame = pytest.importorskip("pandas").DataFrame(X, columns=list(NAMED)).assign(y=Y)
    assert "may be swapped" in refusal(VERBS[verb], frame["y"], frame[list(NAMED)], NAMED)


@pytest.mark.parametrize("verb", VERBS)
def test_a_transposed_matrix_gets_one_hint(verb):
    for call in [(np.transpose(X), Y, W), (X, Y[:2], [3, 5, 10])]:
        message = refusal(VERBS[verb], *call)
        assert "X may be transposed" in message
        assert "pass X.T" in message
        assert COMMA not in message


@pytest.mark.parametrize("n_rows", [2, 3])
@pytest.mark.parametrize("verb", ["mean_loss", "explain", "compare"])
def test_a_decimal_comma_in_w_gets_a_hint(verb, n_rows):
    message = refusal(VERBS[verb], X[:n_rows], Y[:n_rows], [3, 5, 10])
    assert message.startswith("w must have one weight per feature of X (2), got 3")
    assert message.endswith(COMMA)
    assert refusal(VERBS[verb], [50, 30, 70][:n_rows], Y[:n_rows], [3, 5]).endswith(COMMA)


def test_a_decimal_comma_in_b_gets_a_hint(tmp_path):
    b = 22, 5
    assert refusal(linloss.explain, X, Y, W, b).endswith(COMMA)
    assert refusal(linloss.Theta(W, b).save, tmp_path / "model.json").endswith(COMMA)
    assert refusal(linloss.compare, X, Y, {"A": (W, b)}).endswith(COMMA)
    assert refusal(linloss.compare, X, Y, {"A": (W, 22, 5)}).endswith(COMMA)
    assert refusal(linloss.explain, X, Y, W, b, lang="fr").endswith("écrivez 22.5 et non 22,5")
    assert linloss.mean_loss(X, Y, W, b).shape == (2,)


@pytest.mark.parametrize(
    "arguments",
    [
        (X, Y[:2], W, 20),
        (X, Y, [3], 20),
        (X, Y, [3.5, 10.5, 20], 20),
        (X, Y, [3, -5, -10], 20),
        (X, Y, [1, 2, 3, 4, 5], 20),
        (X, X, W, 20),
        (X, Y, W, [22, 5]),
        (X, Y, W, (20, 22.5)),
    ],
)
def test_no_hint_is_given_where_the_shapes_do_not_suggest_it(arguments):
    message = refusal(linloss.explain, *arguments)
    assert "may be" not in message
    assert COMMA not in message

"""`by`: each group's result is that of its rows alone."""

import datetime
import json
import math
import pickle

import numpy as np
import pytest
from keyed import flat, houses, rows_of
from numpy.testing import assert_allclose, assert_array_equal

import linloss

W = {"surface": 3, "rooms": 10}
MODELS = {"A": (W, 0), "B": (W, 9), "C": ({"surface": 3.3}, 12)}
FEATURES = {"features": ["surface", "rooms"]}
VERBS = {
    "score": lambda table, **options: linloss.score(table, "price", W, 5, **options),
    "score K": lambda table, **options: linloss.score(table, "price", W, [5, 0, 9], **options),
    "compare": lambda table, **options: linloss.compare(table, "price", MODELS, **options),
    "summarize": lambda table, **options: linloss.summarize(table, "price", **FEATURES, **options),
    "fit": lambda table, **options: linloss.fit(table, "price", **FEATURES, **options),
    "fit through 0": lambda table, **options: linloss.fit(
        table, "price", **FEATURES, intercept=False, **options
    ),
    "fit levels": lambda table, **options: linloss.fit(
        table, "price", **FEATURES, categories=["kind"], **options
    ),
}


def assert_close(found, expected):
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        for name in expected:
            assert_close(found[name], expected[name])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_close(*pair)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-8, abs=1e-9)
    else:
        assert found == expected


@pytest.mark.parametrize("by", [["city"], ["year", "city"]], ids=str)
@pytest.mark.parametrize("n", [25, 3000])
@pytest.mark.parametrize("verb", VERBS)
def test_each_group_is_its_rows_alone(verb, n, by):
    table, options = houses(n), {"sample_weight": "s", "missing": "skip"}
    table["surface"][3::11], table["s"][::7] = np.nan, 0
    groups = VERBS[verb](table, by=by, **options)
    is_used = (table["s"] > 0) & ~np.isnan(table["surface"])
    keys = list(zip(*(table[name].tolist() for name in by), strict=True))
    expected = sorted({key for key, used in zip(keys, is_used, strict=True) if used})
    assert list(groups) == (expected if len(by) > 1 else [key for (key,) in expected])
    for key, result in zip(expected, groups.values(), strict=True):
        rows = np.flatnonzero([each == key for each in keys])
        alone = VERBS[verb](rows_of(table, rows), **options)
        wanted = alone.to_dict()
        if "worst_row" in wanted:
            wanted["worst_row"] = rows[alone.worst_row].tolist()
        assert_close(result.to_dict(), wanted)
        if verb == "summarize":
            assert result.mean_loss(W, 1) == pytest.approx(alone.mean_loss(W, 1))
    whole = VERBS[verb](table, **options)
    if verb.startswith(("fit", "summarize")):
        assert_close(groups.overall.to_dict(), whole.to_dict())
    else:
        assert groups.overall == whole


@pytest.mark.parametrize("verb", VERBS)
def test_groups_print_pickle_and_make_a_table(verb):
    groups = VERBS[verb](houses(400, levels=(40, 3)), by=["city", "year"])
    assert pickle.loads(pickle.dumps(groups)) == groups
    content = json.loads(json.dumps(groups.to_dict(), allow_nan=False))
    assert (content["by"], content["groups"][0]["key"]) == (["city", "year"], [*next(iter(groups))])
    assert f"{len(groups)} groups" in groups.to_text()
    assert len(groups.to_text().splitlines()) < 70
    with linloss.config_context(lang="fr"):
        assert f"{len(groups)} groupes" in groups.to_html()
    columns = groups.columns()
    assert list(columns)[:4] == ["city", "year", "n", "n_skipped"]
    for position in (0, len(groups) - 1):
        result = groups[columns["city"][position], columns["year"][position]].to_dict()
        for heading, values in list(columns.items())[2:]:
            field = result
            for part in heading.replace("]", "").split("["):
                field = field[int(part)] if isinstance(field, list) else field.get(part)
            assert values[position] == pytest.approx(
                np.nan if field is None else field, nan_ok=True
            )
    for library in ("pandas", "polars"):
        frame = pytest.importorskip(library).DataFrame(columns)
        assert frame.shape == (len(groups), len(columns))
        assert "str" in str(frame["city"].dtype).lower() or library == "pandas"


@pytest.mark.parametrize("n_groups", [3, 500])
def test_the_bits_depend_on_neither_threads_nor_build_nor_layout(n_groups):
    rng = np.random.default_rng(0)
    X, y, s = rng.normal(size=(150_000, 3)), rng.lognormal(0, 3, 150_000), rng.random(150_000)
    keys, found = rng.integers(0, n_groups, 150_000), []
    models = {"A": ([1, 2, 3], 0), "B": ([1, 2, 3], 1)}
    for threads, kernel in zip([1, 2, 5, 8], linloss.info().kernels * 4, strict=False):
        X = np.asfortranarray(X) if threads == 5 else X
        with linloss.config_context(threads=threads, kernel=kernel):
            options = {"by": keys, "sample_weight": s}
            results = (
                linloss.score(X, y, [1, 2, 3], 0, **options),
                linloss.compare(X, y, models, **options),
            )
            found.append([each.to_dict() for each in (*results, linloss.fit(X, y, **options))])
    assert all(each == found[0] for each in found)


def test_a_group_has_the_exact_mean_of_its_losses(kernel):
    rng = np.random.default_rng(0)
    x, keys = rng.lognormal(0, 4, 300_000), rng.integers(0, 3, 300_000)
    x[keys == 2] = 0.1
    losses, groups = linloss.losses(x, 0 * x, [1], 0), linloss.score(x, 0 * x, [1], 0, by=keys)
    for key, result in groups.items():
        exact = math.fsum(losses[keys == key]) / result.n
        assert abs(result.mean_loss - exact) <= 5e-16 * exact


def test_r2_survives_an_offset_and_is_undefined_for_a_constant():
    y = np.concatenate([1e9 + np.arange(1000.0), np.full(50_000, 0.1)])
    groups = linloss.score(y, y, [1], 1, by=y < 1)
    assert groups[False].r2 == pytest.approx(1 - 1 / np.var(np.arange(1000)), rel=1e-14)
    assert np.isnan(groups[True].r2)


def test_a_small_group_never_stops_the_others():
    groups = linloss.fit([1, 2, 3, 4, 4, 9], [3, 5, 7, 1, 3, 8], by=list("aaabbc"))
    assert [each.unique for each in groups.values()] == [True, False, False]
    assert_allclose(groups.columns()["w[0]"], [2, 0, 0])
    assert_allclose(groups.columns()["b"], [1, 2, 8])
    assert "minimum-norm" in groups.to_text()


def test_summaries_of_groups_add_up():
    table = houses()
    for options in (FEATURES, {**FEATURES, "categories": ["city"]}):
        groups = linloss.summarize(table, "price", **options, by="year", sample_weight="s")
        twice = sum(groups.values()) + groups.overall
        assert flat(twice.fit().w) == pytest.approx(flat(groups.overall.fit().w))


@pytest.mark.parametrize("verb", VERBS)
def test_a_missing_key_is_a_missing_value(verb):
    table = houses(9, levels=(2, 2))
    table["city"][4] = None
    with pytest.raises(ValueError, match="by has a missing value at row 4, column 'city'"):
        VERBS[verb](table, by="city")
    groups = VERBS[verb](table, by="city", missing="skip")
    table["price"][4] = np.nan
    assert_close(groups.overall.to_dict(), VERBS[verb](table, missing="skip").to_dict())
    assert (sum(groups.columns()["n"]), groups.overall.n_skipped) == (8, 1)
    table["price"][4] = np.inf
    with pytest.raises(ValueError, match="must be finite"):
        VERBS[verb](table, by="city", missing="skip")


def test_keys_are_sorted_and_found_under_any_spelling():
    def keys_of(by):
        return linloss.score(range(len(by)), range(len(by)), [1], 0, by=by)

    assert list(keys_of([10, "9", 9.0, " -3 "])) == [-3, 9, 10]
    assert list(keys_of([10, "9", "01000", "TRUE", "b", "É"])) == ["01000", 10, 9, "b", True, "É"]
    assert list(keys_of(np.array([2**63 + 1, 2**63], np.uint64))) == [2**63, 2**63 + 1]
    days = keys_of(np.array(["2026-03-01", "2025-12-31"], "datetime64[ns]"))
    assert list(days) == [datetime.date(2025, 12, 31), datetime.date(2026, 3, 1)]
    assert days["2026-03-01"].worst_row == 0
    assert days.columns()["key"].dtype == "datetime64[D]"
    assert ("7" in keys_of([7]), 7.5 in keys_of([7]), [7] in keys_of([7])) == (True, False, False)
    with pytest.raises(KeyError):
        days["Lyon"]


def test_a_list_holds_names_or_keys():
    table = {"n": [1, 1], "x": [1, 2], "y": [1, 3]}
    assert list(linloss.score(table, "y", {"x": 1}, 0, by=["n", "x"])) == [(1, 1), (1, 2)]
    assert list(linloss.score(table, "y", {"x": 1}, 0, by=["b", "a"])) == ["a", "b"]
    assert_array_equal(linloss.score(table, "y", {"x": 1}, 0, by="n").columns()["n_"], [1])


@pytest.mark.parametrize(
    ("by", "cause"),
    [
        ("surface", r"by has the value \d+\.\d+ at row 0, column 'surface'.*must be whole"),
        (["city", "yaer"], "no column 'yaer'"),
        (np.arange(5), r"one value per row of X \(600\), got 5"),
        ([], "empty list"),
        ([[1]] * 599 + [2], "not a list"),
        (2.5, "one key per row, got a float"),
    ],
)
def test_bad_keys_are_named_even_when_rows_are_skipped(by, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        linloss.score(houses(), "price", W, 0, by=by, missing="skip")


@pytest.mark.slow
def test_a_million_groups():
    keys = np.arange(2_000_000) // 2 * 1_000_003
    groups = linloss.score(np.arange(2e6), np.zeros(2_000_000), [1], 0, by=keys[::-1])
    assert (len(groups), groups[0].mean_error) == (10**6, 1_999_998.5)
    assert len(groups.to_text()) < 5000


@pytest.mark.parametrize("n_groups", [5, 30_000])
def test_groups_past_those_that_threads_copy_get_the_same_sums(kernel, n_groups):
    rng = np.random.default_rng(0)
    x, keys = rng.integers(-9, 9, 300_000) / 1, rng.integers(0, n_groups, 300_000)
    s = rng.integers(1, 4, 300_000) * np.where(np.arange(300_000) < 270_000, 2.0**60, 2.0**70)
    scores = linloss.score(x, 0 * x, [1], 0, by=keys, sample_weight=s).columns()
    fits = linloss.fit(np.empty((300_000, 0)), x, by=keys, sample_weight=s).columns()
    means = (np.bincount(keys, s * x) / np.bincount(keys, s).clip(1))[scores["key"]]
    assert_allclose([scores["mean_error"], fits["b"]], [means, means], rtol=1e-15)
    order = np.lexsort([-np.abs(x), keys])
    assert_array_equal(scores["worst_row"], order[np.searchsorted(keys[order], scores["key"])])

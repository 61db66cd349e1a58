"""On any table, from any source, every verb agrees with the others and with the reference."""

import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
from awkward import bits
from hypothesis import given, settings
from hypothesis import strategies as st

import linloss
from linloss import reference

pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")
pa = pytest.importorskip("pyarrow")
dd = pytest.importorskip("dask.dataframe")

DTYPES = ["f8", "f8", "f4", "f2", "i8", "i1", "u2", "?"]
TEXT_LABELS = ["b", "w", "surface", "0", "1", "^x.*$", "*", "é è", "y_hat"]


def saved(write):
    def save(columns, folder):
        write(pd.DataFrame(columns), path := Path(folder, "table"))
        return path

    return save


def structured(columns):
    return np.rec.fromarrays(list(columns.values()), names=list(columns))


def save_npy(frame, path):
    with path.open("wb") as file:
        np.save(file, frame.to_records(index=False))


def widened(columns):
    return {k: v.astype("f4") if v.dtype == "f2" else v for k, v in columns.items()}


ANY_LABELS = {
    "dict": lambda columns, _: columns,
    "lists": lambda columns, _: {label: column.tolist() for label, column in columns.items()},
    "pandas": lambda columns, _: pd.DataFrame(columns),
    "pandas objects": lambda columns, _: pd.DataFrame(columns).astype(object),
    "Dask": lambda columns, _: dd.from_pandas(pd.DataFrame(widened(columns)), npartitions=2),
}
SOURCES = ANY_LABELS | {
    "structured": lambda columns, _: structured(columns),
    "Polars": lambda columns, _: pl.DataFrame(widened(columns)),
    "Polars lazy": lambda columns, _: pl.LazyFrame(widened(columns)),
    "Arrow": lambda columns, _: pa.table(columns),
    "Parquet": saved(lambda frame, path: frame.to_parquet(path, row_group_size=100)),
    "CSV": saved(lambda frame, path: frame.astype(float).to_csv(path, index=False, na_rep="NA")),
    "npy": saved(save_npy),
}


class Case(NamedTuple):
    """One problem as plain float64 arrays, and as the table and the arguments that a user has."""

    X: np.ndarray
    y: np.ndarray
    s: np.ndarray | None
    w: np.ndarray
    b: float
    labels: list
    columns: dict
    given_y: Any
    given_s: Any
    given_w: Any


@st.composite
def cases(draw, source):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, d = rng.choice([1, 2, 9, 40, 300]), rng.integers(1, 5)
    numbered = source != "CSV" and rng.random() < 0.4
    labels = rng.choice(TEXT_LABELS, d, replace=False).tolist()
    if numbered:
        labels = list(range(d)) if source in ANY_LABELS else list(map(str, range(d)))
    elif source == "CSV":
        labels = [f"{label}x" for label in labels]
    features = [
        (rng.random(n) * 100 * (rng.random(n) > 0.2)).astype(rng.choice(DTYPES)) for _ in labels
    ]
    y = rng.normal(size=n) * 100
    s = rng.integers(0, 4, n) * rng.choice([1, 1e-20, 0.3]) if rng.random() < 0.5 else None
    for column in [*features, y]:
        if column.dtype.kind == "f" and rng.random() < 0.3:
            column[1:][rng.random(n - 1) < 0.2] = np.nan
    if s is not None:
        s[0] = s.max() or 1
    w = rng.normal(size=d)

    columns = dict(zip(labels, features, strict=True))
    given_y, given_s = y, s
    if rng.random() < 0.5:
        columns["price"], given_y = y, "price"
    if s is not None and rng.random() < 0.5:
        columns["share"], given_s = s, "share"
    given_w = dict(zip(labels, w.tolist(), strict=True))
    form = rng.choice(["dict", "series", "list"])
    if form == "series":
        given_w = pd.Series(w) if numbered else pd.Series(given_w)
    if form == "list" and len(columns) == d:
        given_w = w.tolist()
    else:
        columns["unused"] = np.full(n, np.nan)
        columns = dict(list(columns.items())[i] for i in rng.permutation(len(columns)))
    X = np.column_stack([column.astype(float) for column in features])
    return Case(X, y, s, w, rng.normal(), labels, columns, given_y, given_s, given_w)


@pytest.mark.parametrize("source", SOURCES)
@settings(max_examples=25)
@given(data=st.data())
def test_every_verb_agrees(source, data):
    case = data.draw(cases(source))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        table = SOURCES[source](case.columns, folder)
        check_rows(table, case)
        check_averages(table, case)
        check_fit(table, case)


def check_rows(table, case):
    y_hat = reference.predict(case.X, case.w, case.b, missing="skip")
    losses = reference.losses(case.X, case.y, case.w, case.b, missing="skip")
    theta = case.given_w, case.b
    for api in (linloss, reference):
        assert bits(api.predict(table, *theta, missing="skip")) == bits(y_hat)
        assert bits(api.losses(table, case.given_y, *theta, missing="skip")) == bits(losses)
    if np.isnan(losses).any():
        with pytest.raises(ValueError, match="missing value"):
            linloss.mean_loss(table, case.given_y, *theta)


def check_averages(table, case):
    losses = reference.losses(case.X, case.y, case.w, case.b, missing="skip")
    s = np.ones(len(losses)) if case.s is None else case.s
    used = ~np.isnan(losses) & (s > 0)
    exact = math.fsum(s[used] * losses[used]) / math.fsum(s[used])
    gradient = reference.loss_and_gradient(
        case.X[used], case.y[used], case.w, case.b, sample_weight=s[used]
    )[1]

    theta, data = (case.given_w, case.b), (table, case.given_y)
    options = {"sample_weight": case.given_s, "missing": "skip"}
    backwards = dict(zip(case.labels[::-1], case.w[::-1].tolist(), strict=True))
    score = linloss.score(*data, *theta, **options)
    explanation = linloss.explain(*data, *theta, **options)
    comparison = linloss.compare(*data, {"backwards": (backwards, 1), "A": theta}, **options)
    summary = linloss.summarize(*data, features=case.labels[::-1], **options)
    mean_loss, found_gradient = linloss.loss_and_gradient(*data, *theta, **options)

    assert mean_loss == pytest.approx(exact, rel=1e-15)
    assert linloss.mean_loss(*data, *theta, **options) == mean_loss
    assert score.mean_loss == explanation.mean_loss == mean_loss
    assert comparison.mean_loss["A"] == pytest.approx(mean_loss, rel=1e-15)
    assert reference.mean_loss(*data, *theta, **options) == pytest.approx(exact, rel=1e-13)
    by_name = dict(zip(case.labels, case.w, strict=True))
    assert summary.mean_loss(by_name, case.b) == pytest.approx(exact, rel=1e-9)
    for found in (found_gradient, summary.loss_and_gradient(by_name, case.b)[1]):
        assert found == pytest.approx(gradient, abs=1e-10 * abs(gradient).max())
    for result in (score, explanation, comparison, summary):
        assert (result.n, result.n_skipped) == (used.sum(), (~used).sum())
    assert score.worst_row == np.where(used, losses, -1).argmax()
    assert all(used[example.row] for example in explanation.examples)


def check_fit(table, case):
    used = ~np.isnan(case.X.sum(axis=1) + case.y) & (case.s is None or case.s > 0)
    s = None if case.s is None else case.s[used]
    expected = linloss.fit(case.X[used], case.y[used], sample_weight=s)
    options = {"sample_weight": case.given_s, "missing": "skip"}
    best = linloss.fit(table, case.given_y, features=case.labels, **options)
    assert (best.n, best.rank) == (expected.n, expected.rank)
    assert [*best.w.values(), best.b] == pytest.approx([*expected.w, expected.b], abs=1e-8)
    assert [*best.w_standard_error.values()] == pytest.approx(
        expected.w_standard_error, nan_ok=True
    )
    score = linloss.score(table, case.given_y, *best.theta, **options)
    assert [score.mean_loss, score.r2] == pytest.approx(
        [best.mean_loss, best.r2], abs=1e-8, nan_ok=True
    )

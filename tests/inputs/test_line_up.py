"""Every verb gives a weight the same column."""

import numpy as np
import pytest
from awkward import bits

import linloss

pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")
dd = pytest.importorskip("dask.dataframe")

Y = [200, 115]
BACKWARDS = {1: [2, 1], 0: [50, 30]}
AS_TEXT = {str(label): column for label, column in BACKWARDS.items()}


def by_every_verb(X, y, w, b):
    other = linloss.Theta(np.zeros(2), 0)
    return [
        linloss.mean_loss(X, y, w, b),
        linloss.reference.mean_loss(X, y, w, b),
        linloss.mean_loss(X, y, [w, w], b)[1],
        np.asarray(linloss.losses(X, y, w, b)).mean(),
        linloss.score(X, y, w, b).mean_loss,
        linloss.explain(X, y, w, b).mean_loss,
        linloss.compare(X, y, {"A": (w, b)}).mean_loss["A"],
        linloss.compare(X, y, {"other": other, "A": (w, b)}).mean_loss["A"],
        linloss.summarize(X, y).mean_loss(w, b),
        linloss.summarize(X, y).loss_and_gradient(w, b)[0],
    ]


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame(BACKWARDS),
        BACKWARDS,
        pl.DataFrame(AS_TEXT),
        pl.LazyFrame(AS_TEXT),
        dd.from_pandas(pd.DataFrame(BACKWARDS)),
        pd.DataFrame({"surface": [50, 30], "rooms": [2, 1]}),
        pd.DataFrame([[50, 2], [30, 1]]),
        [[50, 2], [30, 1]],
    ],
    ids=lambda X: type(X).__name__,
)
def test_the_default_labels_of_pandas(X):
    assert by_every_verb(X, Y, pd.Series([3, 10]), 20) == pytest.approx([62.5] * 10)


@pytest.mark.parametrize("X", [pd.DataFrame(BACKWARDS), pd.DataFrame([[50, 2], [30, 1]])])
def test_labels_that_are_numbers(X):
    assert by_every_verb(X, Y, {1: 10, 0: 3}, 20) == pytest.approx([62.5] * 10)


def test_the_case_that_the_verbs_disagreed_on():
    X = pd.DataFrame({1: [2, 1, 4], 0: [50, 30, 70]})
    assert by_every_verb(X, [200, 115, 260], pd.Series([3, 10]), 20) == pytest.approx([75] * 10)


def test_default_labels_that_match_only_some_columns_are_refused():
    X = pd.DataFrame({1: [50, 30], 2: [2, 1]})
    with pytest.raises(ValueError, match=r"only some are columns of X.*to_numpy"):
        linloss.mean_loss(X, Y, pd.Series([3, 10]), 20)


def test_one_example_as_a_series_keeps_its_labels():
    assert linloss.predict(pd.Series({1: 2, 0: 50}), pd.Series([3, 10]), 20).tolist() == [190]
    row = pd.Series({"city": "Lyon", "rooms": 2, "surface": 50})
    assert linloss.mean_loss(row, 200, {"surface": 3, "rooms": 10}, 20) == 100


def test_each_candidate_adds_its_terms_in_its_own_order():
    X = {"a": [1e16], "b": [-1e16], "c": [1.0]}
    ws = [dict.fromkeys(order, 1) for order in ("abc", "cab", "bca", "acb")]
    alone = [linloss.mean_loss(X, [0], w, 0) for w in ws]
    assert alone == [1, 0, 0, 0]
    assert linloss.mean_loss(X, [0], ws, 0).tolist() == alone
    comparison = linloss.compare(X, [0], {k: (w, 0) for k, w in enumerate(ws)})
    assert (list(comparison.mean_loss.values()), comparison.differing) == (alone, ())


@pytest.mark.parametrize("api", [linloss, linloss.reference])
def test_the_gradients_of_several_dicts_follow_the_first(api):
    X = {"rooms": [2, 1], "surface": [50, 30]}
    ws = [{"surface": 3, "rooms": 10}, {"rooms": 10, "surface": 3}]
    assert bits(api.loss_and_gradient(X, Y, ws, 20)[1]) == bits([[-350, -15, -5]] * 2)


def test_a_set_cannot_label_the_columns_of_an_array():
    X, names = [[50, 2], [30, 1]], {"surface", "rooms"}
    with pytest.raises(TypeError, match="got a set"):
        linloss.fit(X, Y, features=names)
    with pytest.raises(TypeError, match="got a set"):
        linloss.explain(X, Y, [3, 10], 20, features=names)

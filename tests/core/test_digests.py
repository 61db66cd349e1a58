"""The same bits everywhere: every platform, build, layout and thread count has these digests.

The reference must give the stored ŷ and ℓ too. The totals are summed in another order than the
reference's, so their digests are tied to it by checking the values behind them.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
import pytest
from core.bits import digests, numbers

import linloss
from linloss import reference

DIGESTS = {
    "tiny": {
        "predict": "2cef08effd97880f",
        "losses": "64252a0f5b3bf033",
        "mean_loss": "b75e29019e91d1b3",
        "gradient": "d704c60fb213588f",
        "score": "94fc54f881bb903a",
        "summary": "969c199f928303ef",
    },
    "narrow": {
        "predict": "09da20edb741bcad",
        "losses": "ef329fdd0f8932cd",
        "mean_loss": "0294566874d59807",
        "gradient": "3a414843d99ba4d6",
        "score": "f5a588ef6cfb173b",
        "summary": "5e8b5de539f750af",
    },
    "wide float32": {
        "predict": "434f48629f914dea",
        "losses": "af3d4503ac3f305f",
        "mean_loss": "e9c7dd46fff14462",
        "gradient": "1d372e1a41e2c77f",
        "score": "2d1aafa3387a20f0",
        "summary": "e9c7dd46fff14462",
    },
    "weighted with gaps": {
        "predict": "2271a687b929812e",
        "losses": "49b141d615ca2c67",
        "mean_loss": "3e8eb87ae0567bb2",
        "gradient": "053c923d7b60c69d",
        "score": "9af10ac2ab752b98",
        "summary": "60fa3532bb2f7441",
    },
}


class Case(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    w: np.ndarray
    b: np.ndarray
    sample_weight: np.ndarray | None = None
    missing: str = "raise"


@functools.cache
def make_case(name):
    n, d, candidates = {
        "tiny": (7, 2, ()),
        "narrow": (70_001, 3, ()),
        "wide float32": (9_001, 37, (2,)),
        "weighted with gaps": (9_001, 6, (5,)),
    }[name]
    case = Case(
        numbers(1, n, d), numbers(2, n), numbers(3, *candidates, d), numbers(4, *candidates)
    )
    if name == "wide float32":
        return case._replace(X=case.X.astype(np.float32))
    if name == "weighted with gaps":
        case.X[5::97, 2] = case.y[::1013] = np.nan
        return case._replace(sample_weight=np.maximum(numbers(5, n) + 0.5, 0), missing="skip")
    return case


def per_row(module, case):
    X, y, w, b, _, missing = case
    return {
        "predict": module.predict(X, w, b, missing=missing),
        "losses": module.losses(X, y, w, b, missing=missing),
    }


def totals(case):
    X, y, w, b, sample_weight, missing = case
    options = {"sample_weight": sample_weight, "missing": missing}
    score = linloss.score(X, y, w, b, **options)
    fields = ("mean_loss", "rmse", "mae", "mean_error", "max_error", "worst_row", "r2")
    return {
        "mean_loss": linloss.mean_loss(X, y, w, b, **options),
        "gradient": linloss.loss_and_gradient(X, y, w, b, **options)[1],
        "score": [getattr(score, field) for field in fields],
        "summary": linloss.summarize(X, y, **options).mean_loss(w, b),
    }


@pytest.mark.parametrize("threads", [1, 2, 3, 8])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("name", DIGESTS)
def test_results_have_the_stored_bits(kernel, name, order, threads):
    case = make_case(name)
    case = case._replace(X=np.asarray(case.X, order=order))
    with linloss.config_context(threads=threads):
        assert digests(per_row(linloss, case) | totals(case)) == DIGESTS[name]


@pytest.mark.parametrize("name", DIGESTS)
def test_the_reference_has_the_stored_bits_per_row(name):
    assert digests(per_row(reference, make_case(name))).items() <= DIGESTS[name].items()


@pytest.mark.parametrize("name", DIGESTS)
def test_the_stored_totals_follow_from_the_reference(name):
    case = make_case(name)
    X, y, w, b, sample_weight, missing = case
    errors = reference.predict(X, w, b, missing=missing).reshape(len(y), -1).T - y
    rows = np.flatnonzero(~np.isnan(errors[0]))
    s = np.ones(len(y)) if sample_weight is None else sample_weight
    rows = rows[s[rows] > 0]

    def means(terms):
        return np.array([math.fsum(s[rows] * row[rows]) for row in terms]) / math.fsum(s[rows])

    mean_loss = means(errors * errors)
    distances = np.abs(errors[:, rows])
    score = [
        mean_loss,
        np.sqrt(mean_loss),
        means(np.abs(errors)),
        means(errors),
        distances.max(axis=1),
        rows[distances.argmax(axis=1)],
        1 - mean_loss / means([(y - means([y])) ** 2]),
    ]
    _, gradient = reference.loss_and_gradient(
        X, y, w, b, sample_weight=sample_weight, missing=missing
    )
    found = {verb: np.ravel(values) for verb, values in totals(case).items()}
    assert found["mean_loss"] == pytest.approx(mean_loss, rel=1e-15, abs=0)
    assert found["summary"] == pytest.approx(mean_loss, rel=1e-13, abs=0)
    assert found["score"] == pytest.approx(np.ravel(score), rel=1e-13, abs=1e-15)
    assert found["gradient"] == pytest.approx(gradient.ravel(), rel=1e-12, abs=1e-14)

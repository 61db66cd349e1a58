"""The core against the reference: values, signatures and errors."""

import inspect
import math

import numpy as np
import pytest
from awkward import LAYOUTS, bits, sample, weights
from hypothesis import given, settings
from hypothesis import strategies as st

import linloss
from linloss import reference

VERBS = ["predict", "losses", "mean_loss", "loss_and_gradient"]
ODD_VALUES = [math.nan, math.inf, -math.inf, 1e200, -1.0, 0.0, -0.0, 5e-324]


@pytest.mark.parametrize("verb", VERBS)
def test_same_signature(verb):
    assert inspect.signature(getattr(linloss, verb)) == inspect.signature(getattr(reference, verb))


@st.composite
def calls(draw):
    n_rows = draw(st.sampled_from([1, 2, 7, 9, 65, 258]))
    n_features = draw(st.sampled_from([0, 1, 2, 3, 7, 13, 35]))
    n_candidates = draw(st.sampled_from([None, None, 1, 2, 5]))
    X, y, w, b = sample(n_rows, n_features, n_candidates, draw(st.integers(0, 9)))
    arguments = {"X": X, "y": y, "w": w, "b": b, "sample_weight": weights(n_rows)}
    spoilt = st.sampled_from(["X", "X", "y", "y", "w", "sample_weight"])
    for name in draw(st.lists(spoilt, max_size=2)):
        if size := arguments[name].size:
            arguments[name].flat[draw(st.integers(0, size - 1))] = draw(st.sampled_from(ODD_VALUES))
    if draw(st.booleans()):
        with np.errstate(over="ignore"):
            arguments["X"] = X.astype(draw(st.sampled_from(["f4", "f2"])))
    if draw(st.integers(0, 19)) == 7:
        shortened = draw(st.sampled_from(["X", "y", "w", "sample_weight"]))
        arguments[shortened] = arguments[shortened][:-1]
    for name in ("X", "y", "w", "sample_weight"):
        arguments[name] = LAYOUTS[draw(st.sampled_from(list(LAYOUTS)))](arguments[name])
    if draw(st.booleans()):
        del arguments["sample_weight"]
    return arguments | {"missing": draw(st.sampled_from(["raise", "skip"]))}


def outcome(function, arguments):
    wanted = inspect.signature(function).parameters
    try:
        return function(**{name: value for name, value in arguments.items() if name in wanted})
    except (TypeError, ValueError) as error:
        return error


@pytest.mark.parametrize("verb", VERBS)
@settings(max_examples=120)
@given(arguments=calls())
def test_same_outcome(kernel, verb, arguments):
    found = outcome(getattr(linloss, verb), arguments)
    expected = outcome(getattr(reference, verb), arguments)
    assert type(found) is type(expected)
    if isinstance(expected, Exception):
        assert str(found) == str(expected)
    elif verb in ("predict", "losses"):
        assert bits(found) == bits(expected)
    elif verb == "mean_loss":
        assert np.shape(found) == np.shape(expected)
        np.testing.assert_allclose(found, expected, rtol=258 * 2.0**-52)
    else:
        assert bits(found[0]) == bits(outcome(linloss.mean_loss, arguments))
        assert found[1].shape == expected[1].shape
        np.testing.assert_allclose(found[1], expected[1], atol=1e-12 * abs(expected[1]).max())

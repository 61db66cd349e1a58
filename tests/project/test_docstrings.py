"""The examples in the docstrings."""

import doctest
import importlib

import pytest

import linloss

PUBLIC = [linloss, *(getattr(linloss, name) for name in linloss.__all__)]
MODULES = sorted({getattr(thing, "__module__", thing.__name__) for thing in PUBLIC})


@pytest.mark.parametrize("name", MODULES)
def test_examples(name):
    assert not doctest.testmod(importlib.import_module(name), verbose=False).failed

"""The levels of a category's weight."""

import datetime

import numpy as np
import pytest

from linloss._model.levels import checked_levels


def test_levels_follow_the_rule_and_keep_their_order_and_weights():
    given = {" Lyon ": "any", "7": 1, np.float32(8): 2, "01000": 3, "FALSE": 4, np.str_("NA"): 5}
    levels = checked_levels("city", given)
    assert list(map(repr, levels)) == ["'Lyon'", "7", "8", "'01000'", "False", "'NA'"]
    assert list(levels.values()) == list(given.values())


def test_a_series_is_a_mapping_whose_index_may_repeat():
    pandas = pytest.importorskip("pandas")
    assert checked_levels("floor", pandas.Series([1.5, 2], [3.0, 1.0])) == {3: 1.5, 1: 2}
    with pytest.raises(ValueError, match="both 'a' and 'a'"):
        checked_levels("floor", pandas.Series([1, 2], ["a", "a"]))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "has no levels"),
        ({"a": 0, None: 1}, "None, which is a missing value"),
        ({np.nan: 1}, "nan, which is a missing value"),
        ({" ": 1}, "' ', which is a missing value"),
        ({2.5: 1}, "2.5: a number must be whole"),
        ({datetime.date(2025, 1, 2): 1}, r"2025, 1, 2\): a date is not a level"),
        ({("a", 1): 1}, "not a tuple"),
        ({"a": 0, 7: 1, "7": 1}, "both 7 and '7'"),
        ({" Lyon": 1, "Lyon": 2}, "both ' Lyon' and 'Lyon'"),
    ],
)
def test_a_bad_level_is_named_with_its_category(given, message):
    with pytest.raises(ValueError, match=rf"w\['city'\].*{message}"):
        checked_levels("city", given)

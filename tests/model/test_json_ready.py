"""Levels, keys and dates in the types of JSON."""

import datetime

import numpy as np

from linloss._base.plain import json_ready


def test_levels_are_written_as_in_a_saved_model():
    w = {"lift": {np.False_: 0, True: np.float32(1.5)}, "floor": {np.int64(7): np.nan, "01": 2.0}}
    assert json_ready(w) == {"lift": {"false": 0, "true": 1.5}, "floor": {"7": None, "01": 2.0}}


def test_dates_are_iso_text_as_keys_and_as_values():
    day, time = datetime.date(2025, 1, 2), datetime.datetime(2025, 1, 2, 3, 4)
    assert json_ready({day: time, time: np.array([day], "datetime64[D]")}) == {
        "2025-01-02": "2025-01-02T03:04:00",
        "2025-01-02T03:04:00": ["2025-01-02"],
    }


def test_keys_of_several_columns_stay_apart():
    keys = [("é, b", "c"), ("é", "b, c"), (True, datetime.date(2025, 1, 2))]
    written = ['["é, b", "c"]', '["é", "b, c"]', '[true, "2025-01-02"]']
    assert list(json_ready(dict.fromkeys(keys))) == written

"""The quick check of many keys must never pass one that the rule would change."""

import itertools

import pytest

from linloss._base.keys import are_keys_as_they_stand, as_group_key, as_level

PIECES = ["", "a", "Z", " ", "\n", "\t", "\0", "7", "-", "true", "FALSE", "e\u0301", "2026-01-01"]


def test_the_quick_check_agrees_with_the_rule():
    texts = set(map("".join, itertools.product(PIECES, repeat=3)))
    for around in ([], ["Lyon"]):
        passed = [text for text in texts if are_keys_as_they_stand([*around, text, *around])]
        assert {"a", "a 7", "truea", "Z-"} <= set(passed)
        assert list(map(as_level, passed)) == list(map(as_group_key, passed)) == passed


@pytest.mark.parametrize("values", [[], [1, "a"], [1, True], [1.0], ["a", None]])
def test_other_types_go_through_the_rule(values):
    assert not are_keys_as_they_stand(values)

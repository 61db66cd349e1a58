"""An error keeps its parts, so that each interface can word the option that settles it."""

import pickle

import pytest

import linloss
from linloss._base.errors import Option


def test_the_parts_of_an_error_survive_a_trip_to_another_process():
    with pytest.raises(ValueError, match='pass missing="skip"') as caught:
        linloss.mean_loss([1, 2], [1, None], [1], 0)
    error = pickle.loads(pickle.dumps(caught.value))
    (message,) = error.args
    assert (type(error), str(error)) == (ValueError, str(caught.value))
    assert (message.parts["place"], message.parts["option"]) == ("row 1", Option("missing", "skip"))
    assert "<y> has a missing value at row 1" in message.reworded(lambda part: f"<{part.name}>")

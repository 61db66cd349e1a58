"""What may stand for w and b together."""

import os
from typing import Any

from linloss._base.errors import type_error
from linloss._model.theta import Theta


def as_theta(model: Any) -> Theta | None:
    """Give the θ of a `Theta`, a `Fit`, an estimator or a column of ŷ, and else None."""
    if isinstance(model, os.PathLike) or (isinstance(model, str) and model.endswith(".json")):
        raise type_error(
            "a model's file must be opened first: pass linloss.Theta.load({path!r})",
            path=os.fspath(model),
        )
    if isinstance(model, list) and model and is_model(model[0]):
        raise type_error("several models need names: pass them to compare, in a dict")
    if isinstance(model, str):
        return Theta({model: 1.0}, 0.0)  # 0 + 1·x is exactly x.
    if isinstance(model, Theta):
        return model
    if isinstance(theta := getattr(model, "theta", None), Theta):
        return theta
    if type(model).__name__ in ("Groups", "Validation"):
        raise type_error(
            "a {kind} is not one model: pass a group's fit or .overall, or a validation's .fit",
            kind=type(model).__name__,
        )
    is_estimator = hasattr(type(model), "fit") and hasattr(type(model), "get_params")
    return Theta.from_estimator(model) if is_estimator else None


def is_model(given: Any) -> bool:
    """Tell a model from weights, without the cost of reading it. A name may be a number as text."""
    return isinstance(given, Theta) or hasattr(type(given), "predict")

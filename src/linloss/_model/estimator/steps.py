"""The steps of an estimator."""

from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from linloss._base.errors import Message


def steps_of(estimator: Any) -> list[Any]:
    """Flatten pipelines and parameter searches into the steps that act on the data."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Pipeline):
        return [estimator]
    active = [step for _, step in estimator.steps if step not in (None, "passthrough")]
    return [inner for step in active for inner in steps_of(step)]


def check_fitted(step: Any) -> None:
    message = Message(
        "This {kind} instance is not fitted yet. Call 'fit' with appropriate arguments before "
        "using this estimator.",
        kind=kind_of(step),
    )
    check_is_fitted(step, msg=message)


def kind_of(step: Any) -> str:
    return type(step).__name__

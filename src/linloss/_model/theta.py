"""The parameters of a linear model."""

import os
from typing import Any, NamedTuple, NoReturn

from linloss._base.errors import type_error
from linloss._base.plain import same
from linloss._base.terminal import printable


class Theta(NamedTuple):
    """The parameters θ = (w, b) of the model ŷ = w·x + b.

    It is a pair, so `mean_loss(X, y, *theta)` works, and a plain pair can stand for it.

    Attributes:
        w: One weight per feature, in order or in a dict by name. In a dict, the weight of a
            category maps each of its levels to a number.
        b: The intercept.

    Examples:
        >>> w, b = Theta({"surface": 3, "rooms": 10}, 20)
        >>> w["rooms"], b
        (10, 20)
    """

    w: Any
    b: float

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write θ as JSON that keeps every bit. A failure leaves an existing file as it was."""
        from linloss._model.file import write_theta

        write_theta(path, self.w, self.b)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Theta":
        """Read a file written by `save`; w is a dict if it has names, else an array."""
        from linloss._model.file import read_theta

        return cls(*read_theta(path))

    @classmethod
    def from_estimator(cls, estimator: Any) -> "Theta":
        """Take θ from a fitted scikit-learn regressor, or from a Pipeline that ends with one.

        Scalers, `OneHotEncoder` and a `ColumnTransformer` of those are folded in, so θ applies to
        the raw columns, by name if the estimator was fitted on a table. An encoded column becomes
        a category. θ is checked against the estimator's own `predict`, and a model that is not
        w·x + b with one output is refused.
        """
        from linloss._model.estimator.read import read_estimator

        return cls(*read_estimator(estimator))

    def __repr__(self) -> str:
        return printable(f"Theta(w={self.w!r}, b={self.b!r})")

    # A tuple's own comparison raises when w is an array.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple) and same(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    # A tuple's own + and * would join or repeat the pair, which looks like arithmetic and is not.
    def __add__(self, other: object) -> NoReturn:
        raise type_error("a Theta has no arithmetic: compute w and b apart, and pass them to Theta")

    __radd__ = __mul__ = __rmul__ = __add__  # type: ignore[misc]


# Without this, a NumPy number would turn the pair into an array instead of calling `__rmul__`.
Theta.__array_ufunc__ = None  # type: ignore[attr-defined]

"""Each formula beside its code, which is taken from the reference itself."""

import ast
import inspect
from collections.abc import Callable
from typing import Any

from linloss import reference
from linloss._render.document import Listing
from linloss._render.markup import fraction, mean_loss_of
from linloss._render.wording import Wording


def formulas_beside_code(wording: Wording) -> Listing:
    estimate = _lines(reference.predict_row)
    cut = estimate.index("    y_hat = z")
    rows = [
        ("z = Σ wᵢxᵢ + b", estimate[:cut]),
        ("ŷ = z", estimate[cut:]),
        ("ℓ = (ŷ − y)²", _lines(reference.row_loss)),
        (f"{mean_loss_of(None)} = {fraction('1', 'N')} Σ ℓ⁽ⁿ⁾", _lines(reference.mean_over)),
    ]
    return Listing((wording.say("Formula"), "Python"), rows)


def _lines(function: Callable[..., Any]) -> list[str]:
    """Give a function's source without its types and its docstring, so that it runs by itself."""
    source = inspect.getsource(function)
    (definition,) = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    arguments = ", ".join(argument.arg for argument in definition.args.args)
    return [
        f"def {definition.name}({arguments}):",
        *source.splitlines()[definition.body[1].lineno - 1 :],
    ]

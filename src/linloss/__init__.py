"""How good is this linear model on this data?

For each row ŷ = w·x + b and ℓ = (ŷ − y)²; the score 𝓛 is their mean.

>>> mean_loss([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
62.5
"""

import importlib
from types import ModuleType

from linloss import reference
from linloss._compare import compare
from linloss._config import Info, config_context, info
from linloss._evaluate import loss_and_gradient, losses, mean_loss, predict, score
from linloss._explain import explain
from linloss._fit import fit
from linloss._results import Comparison, Explanation, Fit, Score
from linloss._sources.files import Scan, scan
from linloss._summary import Summary, summarize
from linloss._theta import Theta

__version__ = "0.1.0"

__all__ = [
    "Comparison",
    "Explanation",
    "Fit",
    "Info",
    "Scan",
    "Score",
    "Summary",
    "Theta",
    "compare",
    "config_context",
    "explain",
    "fit",
    "info",
    "loss_and_gradient",
    "losses",
    "mean_loss",
    "predict",
    "reference",
    "scan",
    "score",
    "summarize",
]


def __getattr__(name: str) -> ModuleType:
    if name == "plot":  # Matplotlib is optional, and slow to import.
        return importlib.import_module("linloss.plot")
    raise AttributeError(f"module 'linloss' has no attribute {name!r}")

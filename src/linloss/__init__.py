"""How good is this linear model on this data?

For each row ŷ = w·x + b and ℓ = (ŷ − y)²; the score 𝓛 is their mean.

>>> mean_loss([[50, 2], [30, 1]], [200, 115], [3, 10], 20)
62.5
"""

import importlib
from typing import TYPE_CHECKING, Any

from linloss import reference
from linloss._core.config import Info, config_context, info, set_config
from linloss._model.theta import Theta
from linloss._results.fit import Fit
from linloss._results.score import Score
from linloss._results.summary import Summary
from linloss._sources.files.options import Scan, scan
from linloss._verbs.fit import fit
from linloss._verbs.mean_loss import loss_and_gradient, mean_loss
from linloss._verbs.per_row import losses, predict
from linloss._verbs.score import score
from linloss._verbs.summarize import summarize

if TYPE_CHECKING:
    from linloss._lesson.page import Lesson
    from linloss._lesson.verb import lesson
    from linloss._results.comparison import Comparison
    from linloss._results.explanation import Explanation
    from linloss._results.groups import Groups
    from linloss._results.validation import Validation
    from linloss._verbs.compare import compare
    from linloss._verbs.cross_validate import cross_validate
    from linloss._verbs.explain import explain

# These are imported at their first use, to keep `import linloss` quick.
_MODULE_OF = {
    "Comparison": "_results.comparison",
    "Explanation": "_results.explanation",
    "Groups": "_results.groups",
    "Lesson": "_lesson.page",
    "Validation": "_results.validation",
    "compare": "_verbs.compare",
    "cross_validate": "_verbs.cross_validate",
    "explain": "_verbs.explain",
    "lesson": "_lesson.verb",
}

__version__ = "0.2.0"

__all__ = [
    "Comparison",
    "Explanation",
    "Fit",
    "Groups",
    "Info",
    "Lesson",
    "Scan",
    "Score",
    "Summary",
    "Theta",
    "Validation",
    "compare",
    "config_context",
    "cross_validate",
    "explain",
    "fit",
    "info",
    "lesson",
    "loss_and_gradient",
    "losses",
    "mean_loss",
    "predict",
    "reference",
    "scan",
    "score",
    "set_config",
    "summarize",
]


def __getattr__(name: str) -> Any:
    if name in ("plot", "sklearn"):  # What they need is optional, and slow to import.
        return importlib.import_module(f"linloss.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'linloss' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"linloss.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

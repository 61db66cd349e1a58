"""Figures, drawn with Matplotlib. Each function returns its `Figure` and never calls `show`."""

import importlib
from typing import TYPE_CHECKING

from linloss._base.extras import require

__all__ = [
    "groups",
    "loss_contours",
    "loss_curve",
    "predicted_vs_observed",
    "rulers",
    "validation_curve",
]

_MODULES = {
    "groups": "_errors",
    "loss_contours": "_landscape",
    "loss_curve": "_landscape",
    "predicted_vs_observed": "_predictions",
    "rulers": "_rulers",
    "validation_curve": "_validation",
}

if TYPE_CHECKING:
    from linloss.plot._errors import groups
    from linloss.plot._landscape import loss_contours, loss_curve
    from linloss.plot._predictions import predicted_vs_observed
    from linloss.plot._rulers import rulers
    from linloss.plot._validation import validation_curve
else:
    # Matplotlib is optional and slow to load, so it waits for the first use of a function.
    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        require("matplotlib", extra="plot", purpose=f"plot.{name}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

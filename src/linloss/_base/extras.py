"""Optional packages, loaded on first use."""

import importlib
import sys
from types import ModuleType
from typing import Any


def require(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import a module, or say which extra of linloss provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{purpose} needs {module}, from linloss's '{extra}' extra: "
            f'run pip install ".[{extra}]" in the linloss folder',
            name=module,
        ) from error


def loaded(module: str) -> Any:
    """Give a module that someone has imported, or None. Another thread may still be running it."""
    return importlib.import_module(module) if sys.modules.get(module) else None

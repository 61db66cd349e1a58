"""Optional packages, loaded on first use."""

import importlib
from types import ModuleType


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

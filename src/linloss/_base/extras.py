"""Optional packages, loaded on first use."""

import importlib
import sys
from types import ModuleType
from typing import Any

from linloss._base.errors import Deferred, Label, Message

_finished: dict[str, ModuleType] = {}


def require(module: str, *, extra: str, purpose: Label) -> ModuleType:
    """Import a module, or say which extra of linloss provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        message = Message(
            "{purpose} needs {module}, from linloss's '{extra}' extra: "
            'run pip install ".[{extra}]" in the linloss folder',
            purpose=purpose,
            module=module,
            extra=extra,
        )
        raise ModuleNotFoundError(message, name=module) from error


def reading(name: str) -> Label:
    """Give the purpose of a package that reads this file or object."""
    return Deferred(lambda: Message("reading {name}", name=name))


def loaded(module: str) -> Any:
    """Give a module that someone has imported, or None. Another thread may still be running it."""
    found = sys.modules.get(module)
    if found is not None and _finished.get(module) is not found:
        found = _finished[module] = importlib.import_module(module)  # This waits for that thread.
    return found

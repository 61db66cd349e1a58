"""The compiled core: it turns a batch of rows into totals that merge."""

import importlib

from linloss._core._driver import (
    Batch,
    Job,
    Kernel,
    Task,
    Totals,
    floats_from_list,
    reads_in_place,
    runnable_kernels,
    shortcut,
    use_settings,
)

__all__ = [
    "Batch",
    "Job",
    "Kernel",
    "Task",
    "Totals",
    "floats_from_list",
    "load_kernel",
    "reads_in_place",
    "runnable_kernels",
    "shortcut",
    "use_settings",
]


def load_kernel(name: str) -> Kernel:
    """Import a build of the loops. Importing one that is not runnable would kill the process."""
    kernel: Kernel = importlib.import_module(f"linloss._core._{name}").kernel
    return kernel

"""Settings: the threads, the build of the loops and the language."""

import functools
import importlib
import math
import numbers
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from typing import Any

from linloss._base.errors import value_error
from linloss._base.language import language, language_everywhere, language_here
from linloss._core._driver import Kernel, runnable_kernels, use_settings

_KERNELS = runnable_kernels()
_CGROUP = "/sys/fs/cgroup"
# Where versions 2 and 1 of Linux's control groups keep a CPU quota and its period.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_kernel: ContextVar[Kernel | None] = ContextVar("kernel", default=None)
_everywhere: dict[str, Any] = {}  # What `set_config` has set.


@dataclass(frozen=True)
class Info:
    """The settings in force, and the builds of the loops that this processor runs."""

    kernel: str
    kernels: tuple[str, ...]
    threads: int
    lang: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"kernels": list(self.kernels)}


def info() -> Info:
    """Report the settings in force.

    >>> with config_context(threads=1):
    ...     info().threads
    1
    """
    return Info((_kernel.get() or _default_kernel()).name, _KERNELS, thread_count(), language())


@contextmanager
def config_context(
    *, threads: int | None = None, kernel: str | None = None, lang: str | None = None
) -> Iterator[None]:
    """Change settings within a `with` block, for this thread or task alone.

    `threads` is the most that one call may use, `kernel` is one of `info().kernels`, and `lang`
    is "en" or "fr". The first two change the speed, never the result.
    """
    settings: dict[str, ContextVar[Any]] = {
        "threads": _threads,
        "kernel": _kernel,
        "lang": language_here,
    }
    changes = [(settings[name], value) for name, value in _checked(threads, kernel, lang).items()]
    tokens = [setting.set(value) for setting, value in changes]
    try:
        yield
    finally:
        for token in tokens:
            token.var.reset(token)


def set_config(
    *, threads: int | None = None, kernel: str | None = None, lang: str | None = None
) -> None:
    """Change the settings of `config_context` for good, in every thread.

    A `with config_context(...)` block still has the last word. None leaves a setting as it is.
    """
    _everywhere.update(_checked(threads, kernel, lang))
    _default_kernel.cache_clear()
    if lang is not None:
        language_everywhere[:] = [lang]


def _checked(threads: int | None, kernel: str | None, lang: str | None) -> dict[str, Any]:
    settings = {
        "threads": None if threads is None else _check_threads(threads, "threads"),
        "kernel": None if kernel is None else _check_kernel(kernel, "kernel"),
        "lang": None if lang is None else language(lang),
    }
    return {name: value for name, value in settings.items() if value is not None}


def thread_count() -> int:
    """The most threads that a call may use."""
    if threads := _threads.get() or _everywhere.get("threads"):
        return threads
    if text := os.environ.get("LINLOSS_NUM_THREADS", "").strip():
        return _check_threads(int(text) if text.isdecimal() else text, "LINLOSS_NUM_THREADS")
    # This one belongs to other programs too, so a value that we cannot use is not our error.
    text = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if text.isdecimal() and int(text) > 0:
        return int(text)
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), _container_cpus())
    return os.cpu_count() or 1


@functools.cache
def _container_cpus() -> int:
    """A container's CPU quota, which the affinity mask does not show."""
    for names in _QUOTA_FILES:
        # A file may be absent, and the quota is "max" or −1 where there is none.
        with suppress(OSError, ValueError):
            words = " ".join(map(_cgroup_text, names))
            quota, period = map(int, words.split())
            if quota > 0:
                return math.ceil(quota / period)
    return os.cpu_count() or 1


def _cgroup_text(name: str) -> str:
    with open(os.path.join(_CGROUP, name), encoding="ascii") as file:
        return file.read()


def _check_threads(threads: object, name: str) -> int:
    if not isinstance(threads, numbers.Integral) or int(threads) < 1:
        raise value_error(
            "{name} must be a whole number, 1 or more, got {given!r}", name=name, given=threads
        )
    return int(threads)


def _check_kernel(kernel: str, name: str) -> Kernel:
    if kernel not in _KERNELS:
        raise value_error(
            "{name} must be one that this processor runs ({kernels}), got {given!r}",
            name=name,
            kernels=", ".join(_KERNELS),
            given=kernel,
        )
    # Merely importing a build that the processor cannot run would kill the process.
    loaded: Kernel = importlib.import_module(f"linloss._core._{kernel}").kernel
    return loaded


@functools.cache
def _default_kernel() -> Kernel:
    chosen: Kernel | None = _everywhere.get("kernel")
    return chosen or _check_kernel(
        os.environ.get("LINLOSS_KERNEL") or _KERNELS[0], "LINLOSS_KERNEL"
    )


use_settings(_kernel.get, _default_kernel, thread_count)

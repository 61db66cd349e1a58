"""Print the bytes of memory that one call needs. It runs in a fresh process, on Linux.

The kernel's high-water mark counts what C allocates, which `tracemalloc` would miss.
"""

import contextlib
import ctypes
import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import linloss
from benchmarks.answers import check, expected_answer
from benchmarks.cases import Case, generate
from benchmarks.interfaces import INTERFACES
from benchmarks.ours import linloss_call

_WARM_UP_ROWS = 1000


def _peak() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def beyond_data(case: Case) -> int:
    build = INTERFACES[case.interface].build
    small, problem = generate(replace(case, rows=_WARM_UP_ROWS)), generate(case)
    linloss_call(small, build(small, Path()))()  # Imports are not the call's memory.
    call = linloss_call(problem, build(problem, Path()))
    with contextlib.suppress(AttributeError):  # The call could reuse freed memory unseen.
        ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Lowers the mark to the present use.
    before = _peak()
    result = call()
    growth = _peak() - before
    check(result, expected_answer(problem))
    return max(0, growth - getattr(result, "nbytes", 0))


def whole_process(path: str, w: dict[str, float], b: float, expected: float) -> int:
    check(linloss.mean_loss(path, "y", w, b), np.array([expected]))
    return _peak()


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    print(whole_process(**job) if "path" in job else beyond_data(Case(**job)))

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
from benchmarks.answers import OUR_FEWEST_DIGITS, check
from benchmarks.cases import Case, generate
from benchmarks.exact import expected_answer
from benchmarks.interfaces import INTERFACES
from benchmarks.ours import linloss_form

_WARM_UP_ROWS = 1000


def _peak() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def beyond_data(case: Case) -> int:
    build = INTERFACES[case.interface].build
    small = generate(replace(case, rows=_WARM_UP_ROWS, groups=min(case.groups, 2)))
    problem = generate(case)
    linloss_form(small, build(small, Path())).call()  # Imports are not the call's memory.
    form = linloss_form(problem, build(problem, Path()))
    with contextlib.suppress(AttributeError):  # The call could reuse freed memory unseen.
        ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Lowers the mark to the present use.
    before = _peak()
    result = form.call()
    growth = _peak() - before
    check(form.read(result), expected_answer(problem), OUR_FEWEST_DIGITS)
    outputs = result.values() if isinstance(result, dict) else [result]
    return max(0, growth - sum(getattr(output, "nbytes", 0) for output in outputs))


def whole_process(path: str, w: dict[str, float], b: float, expected: float) -> int:
    check(linloss.mean_loss(path, "y", w, b), (np.array([expected]),), OUR_FEWEST_DIGITS)
    return _peak()


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    print(whole_process(**job) if "path" in job else beyond_data(Case(**job)))

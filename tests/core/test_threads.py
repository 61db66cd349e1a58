"""Threads, settings, and life in a process that does other things."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
from awkward import sample

import linloss

SETUP = """
import os, signal, threading
import numpy as np
import linloss
x = np.arange(1_000_000) % 2.0
"""


def run(script, **environment):
    settings = ("LINLOSS_KERNEL", "LINLOSS_NUM_THREADS", "OMP_NUM_THREADS")
    inherited = {name: value for name, value in os.environ.items() if name not in settings}
    done = subprocess.run(
        [sys.executable, "-c", SETUP + textwrap.dedent(script)],
        env=inherited | environment,
        capture_output=True,
        text=True,
        timeout=300,  # Only so that a hang fails.
    )
    return done.stdout.strip() if done.returncode == 0 else done.stderr


def test_concurrent_callers():
    cases = [sample(100_000 + i, 3) for i in range(8)]
    expected = [linloss.mean_loss(*case) for case in cases]

    def call(case):
        with linloss.config_context(threads=4):
            return linloss.mean_loss(*case)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(call, cases * 25)) == expected * 25


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_forked_child_gets_the_same_value():
    script = """
    before = linloss.mean_loss(x, x, [3], 0)
    if os.fork() == 0:
        os._exit(linloss.mean_loss(x, x, [3], 0) != before)
    print(before, os.wait()[1], linloss.mean_loss(x, x, [3], 0))
    """
    assert run(script, LINLOSS_NUM_THREADS="3") == "2.0 0 2.0"


@pytest.mark.slow
@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("call", ["mean_loss(X, X[:, 0], X[0], 0)", "summarize(X, X[:, 0])"])
def test_ctrl_c_stops_a_call_that_would_take_days(threads, call):
    script = f"""
    X = np.broadcast_to(1.0, (10**14, 100))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    try:
        linloss.{call}
    except KeyboardInterrupt:
        print(linloss.mean_loss(x, x, [3], 0))
    """
    assert run(script, LINLOSS_NUM_THREADS=threads) == "2.0"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="threads are counted in /proc")
def test_only_large_calls_start_threads():
    script = """
    count = lambda: len(os.listdir("/proc/self/task"))
    before = count()
    linloss.mean_loss(x[:5000], x[:5000], [3], 0)
    print(count() - before)
    linloss.mean_loss(x, x, [3], 0)
    print(count() - before)
    """
    assert run(script, LINLOSS_NUM_THREADS="3").split() == ["0", "2"]


@pytest.mark.parametrize(
    ("environment", "threads"),
    [
        ({"LINLOSS_NUM_THREADS": "5", "OMP_NUM_THREADS": "3"}, 5),
        ({"LINLOSS_NUM_THREADS": "", "OMP_NUM_THREADS": "3,2"}, 3),
    ],
)
def test_threads_from_the_environment(monkeypatch, environment, threads):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert linloss.info().threads == threads


def test_a_bad_thread_count_in_the_environment(monkeypatch):
    monkeypatch.setenv("LINLOSS_NUM_THREADS", "many")
    with pytest.raises(ValueError, match="LINLOSS_NUM_THREADS must be a whole number"):
        linloss.info()


@pytest.mark.slow
def test_kernel_from_the_environment():
    script = "print(linloss.info().kernel)"
    assert run(script) == linloss.info().kernels[0]
    assert run(script, LINLOSS_KERNEL="baseline") == "baseline"
    assert "LINLOSS_KERNEL must be one that this processor" in run(script, LINLOSS_KERNEL="gpu")


def test_settings_nest_and_are_restored():
    before = linloss.info()
    with linloss.config_context(threads=9, lang="fr"), linloss.config_context(kernel="baseline"):
        inside = linloss.info()
    assert (inside.threads, inside.lang, inside.kernel) == (9, "fr", "baseline")
    assert linloss.info() == before


@pytest.mark.parametrize("setting", [{"threads": 0}, {"kernel": "gpu"}, {"lang": "de"}])
def test_bad_settings(setting):
    with pytest.raises(ValueError, match=next(iter(setting))), linloss.config_context(**setting):
        pass


@pytest.mark.slow
def test_import_loads_no_optional_package():
    script = """
    import sys
    linloss.score([1, 2], [2, 3], [1], 0)
    print({"narwhals", "pandas", "polars", "pyarrow", "matplotlib", "dask"} & set(sys.modules))
    """
    assert run(script) == "set()"

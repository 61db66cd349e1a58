"""The settings reach every thread that works for a call."""

import os
import subprocess
import sys

import pytest

import linloss
from linloss._core import config as _config
from linloss._sources.files.prefetch import map_ahead


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({}, 64),
    ],
)
def test_the_quota_of_a_container(files, expected, tmp_path, monkeypatch):
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(_config, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    assert _config._container_cpus.__wrapped__() == expected


def test_readers_see_the_settings_of_their_caller():
    with linloss.config_context(threads=7, lang="fr"):
        seen = set(map_ahead(lambda _: linloss.info(), range(9), most_threads=2))
        assert seen == {linloss.info()}


READ_AFTER_THE_MAIN_THREAD = """
import sys, threading, linloss
def read():
    threading.main_thread().join()
    with linloss.config_context(threads=2):
        print(linloss.mean_loss(sys.argv[1], "y", {"x": 2}, 0))
threading.Thread(target=read).start()
"""


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_thread_that_outlives_the_main_one_reads_a_file(kind, tmp_path):
    pl = pytest.importorskip("polars")
    x = pl.int_range(1_200_000, eager=True)
    getattr(pl.DataFrame({"x": x, "y": 2 * x + 1}), f"write_{kind}")(tmp_path / "table")
    command = [sys.executable, "-c", READ_AFTER_THE_MAIN_THREAD, tmp_path / "table"]
    outcome = subprocess.run(command, capture_output=True, text=True)
    assert (outcome.stdout, outcome.stderr) == ("1.0\n", "")

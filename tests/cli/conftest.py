import shlex
import shutil
from pathlib import Path

import pytest

from linloss._cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder with the examples and the two sales, where files can be read."""
    pytest.importorskip("pyarrow")
    pytest.importorskip("charset_normalizer")
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    (tmp_path / "two.csv").write_bytes(b"surface,rooms,price\n50,2,200\n30,1,115\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(capsys):
    """Run a command; give its output, or its message if a failure is expected."""

    def run(line, status=0):
        try:
            actual = main(shlex.split(line))
        except SystemExit as stop:
            actual = stop.code
        out, err = capsys.readouterr()
        assert actual == status, err
        assert not status or len(err.splitlines()) in (1, 2)
        return err if status else out

    return run

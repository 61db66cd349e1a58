"""The ```pycon examples of the README and of docs/, run as doctests."""

import doctest
import re
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OPTIONAL = {
    *("charset_normalizer", "dask", "distributed", "matplotlib", "pandas", "polars"),
    *("pyarrow", "python_calamine", "scipy", "sklearn", "tqdm"),
}


class Runner(doctest.DocTestRunner):
    """Ends a page at its first example that needs a package that is not installed."""

    failed_before = False

    def report_unexpected_exception(self, out, test, example, exc_info):
        error = exc_info[1]
        absent = isinstance(error, ModuleNotFoundError) and (error.name or "").split(".")[0]
        if absent in OPTIONAL and not self.failed_before:
            pytest.skip(f"the rest of {test.name} needs {absent}")
        self.failed_before = True
        super().report_unexpected_exception(out, test, example, exc_info)

    def report_failure(self, out, test, example, got):
        self.failed_before = True
        super().report_failure(out, test, example, got)


def examples_of(page):
    """Blank out all but the pycon blocks, so that failures keep their line numbers."""
    lines, inside = [], False
    for line, following in pairwise([*page.read_text("utf-8").splitlines(), ""]):
        if line.startswith("```"):
            inside, line = line == "```pycon", ""
        elif inside and not line and not following.startswith((">>>", "```")):
            line = "<BLANKLINE>"  # The pages show an empty line of output as it is.
        lines.append(line if inside else "")
    text = "\n".join(lines)
    return doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    if ">>> page = linloss.lesson(" in page.read_text("utf-8"):
        pytest.importorskip("matplotlib")  # Without it, a lesson prints another sentence.
    if (ROOT / "examples").is_dir():
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    report = []
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    outcome = Runner(verbose=False, optionflags=flags).run(examples_of(page), out=report.append)
    assert not outcome.failed, "".join(report)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!\w+:)([^)#\s]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    ("language", "path"), [("python", "reference.py"), ("cython", "_core/loop.pxi")]
)
def test_the_loop_is_quoted_as_it_is(language, path):
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    (quoted,) = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    assert quoted in (ROOT / "src/linloss" / path).read_text("utf-8")

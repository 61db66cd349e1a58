"""The `linloss` command and the script that would replace it, each in a fresh process."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import linloss
from benchmarks.cases import Problem
from benchmarks.our_answers import answer_of_fields
from benchmarks.race import Form

ROOT = Path(__file__).resolve().parent.parent
VERBS = ("predict", "score", "compare", "fit", "cross_validate")


def python(*arguments: object) -> str:
    """Run a fresh interpreter on the build in force, and give what it printed."""
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {"LINLOSS_KERNEL": linloss.info().kernel}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, env=env)
    if done.returncode:
        raise RuntimeError(done.stderr.strip().rpartition("\n")[2])
    return done.stdout


def _models(problem: Problem) -> list[tuple[dict[str, Any], float]]:
    weights = map(problem.named_weights, np.atleast_2d(problem.w))
    return list(zip(weights, np.atleast_1d(problem.b).tolist(), strict=True))


def linloss_form(problem: Problem, path: Path) -> Form:
    case, output = problem.case, path.with_name("linloss.csv")
    files = [path.with_name(f"model{k}.json") for k in range(case.candidates)]
    for file, model in zip(files, _models(problem), strict=True):
        linloss.Theta(*model).save(file)
    scored = ["--target", "y", "--json"]
    scored += ["--sample-weight", "s"] * case.weighted + ["--by", "key"] * bool(case.groups)
    fitted = ["--features", *case.features, *scored]
    fitted += ["--categories", *case.categories] * bool(case.levels)
    command, *arguments = {
        "predict": ["predict", "--model", files[0], "-o", output],
        "score": ["score", "--model", files[0], *scored],
        "compare": ["compare", *files, *scored],
        "fit": ["fit", *fitted],
        "cross_validate": ["cross-validate", *fitted],
    }[case.verb]
    missing = "skip" if case.gaps else "raise"
    call = partial(python, "-m", "linloss", command, path, *arguments, "--missing", missing)
    if case.verb == "predict":
        return Form(call, _last_column_of(output))
    return Form(call, lambda printed: answer_of_fields(case, json.loads(printed)))


def script_form(problem: Problem, path: Path) -> Form:
    case, output = problem.case, path.with_name("script.csv")
    job = {"path": str(path), "output": str(output), "verb": case.verb, "models": _models(problem)}
    job |= {"keys": list(problem.codes), "weighted": case.weighted, "gaps": case.gaps}
    call = partial(python, "-m", "benchmarks.user_script", json.dumps(job))
    if case.verb == "predict":
        return Form(call, _last_column_of(output))
    return Form(call, lambda printed: tuple(json.loads(printed)))


def _last_column_of(path: Path) -> Callable[[str], Any]:
    from pyarrow import csv

    return lambda printed: csv.read_csv(path).columns[-1]

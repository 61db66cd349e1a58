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
from benchmarks.answers import SCORE_FIELDS
from benchmarks.cases import Problem
from benchmarks.race import Form

ROOT = Path(__file__).resolve().parent.parent
_ANSWER_FIELDS = {
    "score": SCORE_FIELDS,
    "compare": ("mean_loss", "gap_standard_error"),
    "fit": ("w", "b"),
}
VERBS = (*_ANSWER_FIELDS, "predict")


def python(*arguments: object) -> str:
    """Run a fresh interpreter on the build in force, and give what it printed."""
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {"LINLOSS_KERNEL": linloss.info().kernel}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, env=env)
    if done.returncode:
        raise RuntimeError(done.stderr.strip().rpartition("\n")[2])
    return done.stdout


def linloss_form(problem: Problem, path: Path) -> Form:
    case, output = problem.case, path.with_name("linloss.csv")
    models = [path.with_name(f"model{k}.json") for k in range(case.candidates)]
    for model, w, b in zip(models, np.atleast_2d(problem.w), np.atleast_1d(problem.b), strict=True):
        linloss.Theta(dict(zip(problem.features, w, strict=True)), b).save(model)
    scored = ["--target", "y", "--json", *(["--sample-weight", "s"] if case.weighted else [])]
    arguments = {
        "score": ["--model", models[0], *scored],
        "compare": [*models, *scored],
        "fit": ["--features", *problem.features, *scored],
        "predict": ["--model", models[0], "-o", output],
    }[case.verb]
    missing = "skip" if case.gaps else "raise"
    call = partial(python, "-m", "linloss", case.verb, path, *arguments, "--missing", missing)
    if case.verb == "predict":
        return Form(call, _last_column_of(output))
    fields = _ANSWER_FIELDS[case.verb]
    return Form(call, lambda text: {name: json.loads(text)[name] for name in fields})


def script_form(problem: Problem, path: Path) -> Form:
    case, output = problem.case, path.with_name("script.csv")
    job = [case.verb, problem.features, problem.w.tolist(), np.array(problem.b).tolist(), case.gaps]
    call = partial(python, "-m", "benchmarks.user_script", path, output, json.dumps(job))
    return Form(call, _last_column_of(output) if case.verb == "predict" else json.loads)


def _last_column_of(path: Path) -> Callable[[str], Any]:
    from pyarrow import csv

    return lambda printed: csv.read_csv(path).columns[-1]

"""One function for each command."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import linloss
from linloss._base.extras import require
from linloss._base.terminal import show
from linloss._cli import figures
from linloss._cli.data import open_files
from linloss._cli.outputs import check_outputs
from linloss._sources.files.table import Files


def score(arguments: Namespace) -> None:
    """Measure a model's errors."""
    theta = _theta(arguments)
    with _data(arguments, [arguments.model], arguments.save_model) as table:
        result = linloss.score(table, arguments.target, *theta, **_row_options(arguments))
        if arguments.plot:
            figures.save_predictions(table, theta, arguments)
    if arguments.save_model:
        theta.save(arguments.save_model)
    _print(result, arguments)


def explain(arguments: Namespace) -> None:
    """Write the calculation out."""
    theta = _theta(arguments)
    with _data(arguments, [arguments.model]) as table:
        result = linloss.explain(table, arguments.target, *theta, **_row_options(arguments))
        if arguments.plot:
            figures.save_calculation(table, theta, result.n, arguments)
    _print(result, arguments)


def fit(arguments: Namespace) -> None:
    """Find the model with the least mean loss."""
    with _data(arguments, [], arguments.output) as table:
        result = linloss.fit(
            table,
            arguments.target,
            features=arguments.features,
            intercept=arguments.intercept,
            **_row_options(arguments),
        )
        if arguments.plot:
            figures.save_predictions(table, result.theta, arguments)
    if arguments.output:
        result.theta.save(arguments.output)
    _print(result, arguments)


def compare(arguments: Namespace) -> None:
    """Rank several models, each named after its file."""
    stems = Counter(path.stem for path in set(arguments.models))
    thetas = {
        path.stem if stems[path.stem] == 1 else str(path): _load(path) for path in arguments.models
    }
    with _data(arguments, arguments.models) as table:
        result = linloss.compare(table, arguments.target, thetas, **_row_options(arguments))
        if arguments.plot:
            figures.save_comparison(table, thetas, result, arguments)
    _print(result, arguments)


def predict(arguments: Namespace) -> None:
    """Add a model's estimate to each row."""
    require("pyarrow", extra="files", purpose="linloss predict")
    from linloss._cli.predictions import write_predictions

    theta = _theta(arguments)
    check_outputs([arguments.output], arguments.data, [arguments.model])
    with open_files(arguments) as table:
        write_predictions(table, theta, arguments.missing, arguments.output)


def demo(arguments: Namespace) -> None:
    """Work through the example of two sales."""
    from linloss._cli.demo import run

    run()


def info(arguments: Namespace) -> None:
    """Show what is in force."""
    _print(linloss.info(), arguments)


@contextmanager
def _data(
    arguments: Namespace, models: list[Path | None], output: Path | None = None
) -> Iterator[Files]:
    """Open the data once it is clear that the outputs can be written."""
    check_outputs([output, arguments.plot], arguments.data, models)
    if arguments.plot:
        figures.prepare(arguments.plot)
    with open_files(arguments) as table:
        yield table


def _row_options(arguments: Namespace) -> dict[str, Any]:
    return {"sample_weight": arguments.sample_weight, "missing": arguments.missing}


def _theta(arguments: Namespace) -> linloss.Theta:
    if arguments.model:
        if arguments.w or arguments.b is not None:
            raise ValueError("give the model once: with -w and -b, or with --model")
        return _load(arguments.model)
    if not arguments.w or arguments.b is None:
        raise ValueError("give the model with -w COLUMN=NUMBER and -b NUMBER, or with --model FILE")
    name, count = Counter(name for name, _ in arguments.w).most_common(1)[0]
    if count > 1:
        raise ValueError(f"-w names {name!r} {count} times: give each column one weight")
    return linloss.Theta(dict(arguments.w), arguments.b)


def _load(path: Path) -> linloss.Theta:
    theta = linloss.Theta.load(path)
    if not isinstance(theta.w, dict) or not theta.w:
        raise ValueError(
            f'{path} does not name its columns: edit it to read like "w": {{"surface": 3}}, or '
            "save it again from Python with linloss.Theta(dict(zip(names, w)), b).save(path)"
        )
    return theta


def _print(result: Any, arguments: Namespace) -> None:
    show(json.dumps(result.to_dict(), indent=2) if arguments.json else str(result))

"""One function for each command."""

import json
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import linloss
from linloss._base.errors import value_error
from linloss._base.extras import require
from linloss._base.language import language
from linloss._base.terminal import show, stdout_encoding
from linloss._cli import figures
from linloss._cli.data import open_files
from linloss._cli.outputs import check_outputs
from linloss._render.document import Paragraph
from linloss._render.wording import Wording
from linloss._results.result import Result, renderer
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
        result = linloss.explain(
            table,
            arguments.target,
            *theta,
            name=arguments.name,
            unit=arguments.unit,
            learning_rate=arguments.learning_rate,
            **_row_options(arguments),
        )
        if arguments.plot:
            figures.save_calculation(table, theta, result, arguments)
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
    thetas = _named_models(arguments.models)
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


def lesson(arguments: Namespace) -> None:
    """Write a page of a course, with each model named after its file."""
    thetas = _named_models(arguments.models)
    _check_page_output(arguments, arguments.data, arguments.models)
    with open_files(arguments) as table:
        page = linloss.lesson(
            table, arguments.target, thetas, unit=arguments.unit, missing=arguments.missing
        )
    _print_or_save(page, arguments)


def demo(arguments: Namespace) -> None:
    """Write that page for the two apartment sales."""
    _check_page_output(arguments, [], [])
    say = Wording(language()).say
    sales = {"surface (m²)": [50, 30], say("rooms"): [2, 1], say("price"): [200, 115]}
    *features, price = sales
    w = dict(zip(features, [3, 10], strict=True))
    unit = arguments.unit or say("thousand euros")
    _print_or_save(
        linloss.lesson(sales, price, {"A": (w, 20), "B": (w, 22.5)}, unit=unit), arguments
    )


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
            raise value_error("give the model once: with -w and -b, or with --model")
        return _load(arguments.model)
    if not arguments.w or arguments.b is None:
        raise value_error(
            "give the model with -w COLUMN=NUMBER and -b NUMBER, or with --model FILE"
        )
    name, count = Counter(name for name, _ in arguments.w).most_common(1)[0]
    if count > 1:
        raise value_error(
            "-w names {name!r} {count} times: give each column one weight", name=name, count=count
        )
    return linloss.Theta(dict(arguments.w), arguments.b)


def _named_models(paths: list[Path]) -> dict[str, linloss.Theta]:
    stems = Counter(path.stem for path in set(paths))
    return {path.stem if stems[path.stem] == 1 else str(path): _load(path) for path in paths}


def _load(path: Path) -> linloss.Theta:
    theta = linloss.Theta.load(path)
    if not isinstance(theta.w, dict) or not theta.w:
        raise value_error(
            '{place} does not name its columns: edit it to read like "w": {{"surface": 3}}, or '
            "save it again from Python with linloss.Theta(dict(zip(names, w)), b).save(path)",
            place=str(path),
        )
    return theta


def _check_page_output(arguments: Namespace, data: list[str], models: list[Path]) -> None:
    if arguments.output and (arguments.json or arguments.format):
        raise value_error("-o takes its format from the file's name: leave out --json and --format")
    check_outputs([arguments.output], data, models)


def _print_or_save(page: linloss.Lesson, arguments: Namespace) -> None:
    if arguments.output:
        page.save(arguments.output)
    else:
        _print(page, arguments)


def _print(result: Any, arguments: Namespace) -> None:
    if arguments.json:
        show(json.dumps(result.to_dict(), indent=2))
        return
    if not isinstance(result, Result):
        show(str(result))
        return
    form, elements = arguments.format or "text", result._document()
    if arguments.unit and not isinstance(result, linloss.Explanation | linloss.Lesson):
        say = Wording(language()).say
        elements.append(
            Paragraph(say("y and ŷ are in {unit}, and 𝓛 is in ({unit})².", unit=arguments.unit))
        )
    if form == "text":
        show(renderer(form).render(elements, stdout_encoding()))
        return
    # HTML must declare its encoding, so it is a whole page. The others are for pasting.
    content = result._page(form, elements) if form == "html" else renderer(form).render(elements)
    sys.stdout.buffer.write(content.encode())

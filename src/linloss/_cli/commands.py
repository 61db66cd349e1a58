"""One function for each command."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import linloss
from linloss._base.errors import value_error
from linloss._base.extras import require
from linloss._base.language import language
from linloss._cli import figures
from linloss._cli.data import open_files
from linloss._cli.models import Given, columns_of, named_models, naming_both_readings, one_theta
from linloss._cli.outputs import check_not_table, check_outputs, check_table_output
from linloss._cli.printing import print_result
from linloss._cli.ridge_values import ridge_values
from linloss._render.wording import Wording
from linloss._sources.files.names import Wanted
from linloss._sources.files.table import Files


def score(arguments: Namespace) -> None:
    """Measure a model's errors."""
    theta = one_theta(arguments)
    check_table_output(arguments.output, arguments)
    with _data(arguments, [arguments.model], arguments.save_model, arguments.output) as table:
        result = linloss.score(table, arguments.target, *theta, **_group_options(arguments))
        if arguments.by:
            _write_groups(result, table, columns_of([theta]), arguments)
        elif arguments.plot:
            figures.save_predictions(table, theta, arguments)
    if arguments.save_model:
        theta.save(arguments.save_model)
    print_result(result, arguments)


def explain(arguments: Namespace) -> None:
    """Write the calculation out."""
    theta = one_theta(arguments)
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
    print_result(result, arguments)


def fit(arguments: Namespace) -> None:
    """Find the model with the least mean loss."""
    check_table_output(arguments.output if arguments.by else None, arguments)
    with _data(arguments, [], arguments.output) as table:
        result = linloss.fit(
            table,
            arguments.target,
            ridge=arguments.ridge,
            standard_errors=arguments.standard_errors,
            cluster=arguments.cluster,
            **_fit_options(arguments),
        )
        if arguments.by:
            keys = [*(arguments.categories or ()), *filter(None, [arguments.cluster])]
            _write_groups(result, table, Wanted(arguments.features or (), keys), arguments)
        elif arguments.plot:
            figures.save_predictions(table, result.theta, arguments)
    if arguments.output and not arguments.by:
        result.save(arguments.output)
    print_result(result, arguments)


def cross_validate(arguments: Namespace) -> None:
    """Score a fit on held-out rows, and choose among ridge values."""
    ridge = ridge_values(arguments.ridge or ["0"])
    check_not_table(arguments.output)
    with _data(arguments, [], arguments.output) as table:
        result = linloss.cross_validate(
            table,
            arguments.target,
            ridge=ridge,
            folds=arguments.folds,
            seed=arguments.seed,
            **_fit_options(arguments),
        )
    if arguments.plot:
        figures.save_validation(result, arguments)
    if arguments.output:
        result.fit.save(arguments.output)
    print_result(result, arguments)


def compare(arguments: Namespace) -> None:
    """Rank several models, each named after its file or its column."""
    models = named_models(arguments.models)
    check_table_output(arguments.output, arguments)
    with _data(arguments, arguments.models, arguments.output) as table:
        result = linloss.compare(table, arguments.target, models, **_group_options(arguments))
        if arguments.by:
            _write_groups(result, table, columns_of(models.values()), arguments)
        elif arguments.plot:
            figures.save_comparison(table, models, result, arguments)
    print_result(result, arguments)


def predict(arguments: Namespace) -> None:
    """Add a model's estimate to each row."""
    require("pyarrow", extra="files", purpose="linloss predict")
    from linloss._cli.predictions import write_predictions

    theta = one_theta(arguments)
    check_outputs([arguments.output], arguments.data, [arguments.model])
    with open_files(arguments) as table, naming_both_readings([arguments.model]):
        write_predictions(table, theta, arguments.missing, arguments.output)


def lesson(arguments: Namespace) -> None:
    """Write a page of a course, with each model named after its file or its column."""
    thetas = named_models(arguments.models)
    _check_page_output(arguments, arguments.data, arguments.models)
    with open_files(arguments) as table, naming_both_readings(arguments.models):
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
    print_result(linloss.info(), arguments)


@contextmanager
def _data(
    arguments: Namespace, models: list[Given | None], *outputs: Path | None
) -> Iterator[Files]:
    """Open the data once it is clear that the outputs can be written."""
    check_outputs([*outputs, arguments.plot], arguments.data, models)
    if arguments.plot:
        figures.prepare(arguments.plot)
    with open_files(arguments) as table, naming_both_readings(models):
        yield table


def _row_options(arguments: Namespace) -> dict[str, Any]:
    return {"sample_weight": arguments.sample_weight, "missing": arguments.missing}


def _group_options(arguments: Namespace) -> dict[str, Any]:
    # The verbs would take a list with a repeated name for the keys themselves.
    return {"by": arguments.by and list(dict.fromkeys(arguments.by)), **_row_options(arguments)}


def _fit_options(arguments: Namespace) -> dict[str, Any]:
    names = "features", "categories", "intercept", "standardize"
    return {name: getattr(arguments, name) for name in names} | _group_options(arguments)


def _write_groups(
    groups: "linloss.Groups", table: Files, inputs: Wanted, arguments: Namespace
) -> None:
    """Write the figure and the table, where they are asked for."""
    if arguments.plot:
        figures.save_groups(groups, arguments)
    if arguments.output or arguments.format == "csv":
        from linloss._cli.group_table import write_groups

        write_groups(groups, table, inputs, arguments)


def _check_page_output(arguments: Namespace, data: list[str], models: list[Given]) -> None:
    if arguments.output and (arguments.json or arguments.format):
        raise value_error("-o takes its format from the file's name: leave out --json and --format")
    check_outputs([arguments.output], data, models)


def _print_or_save(page: linloss.Lesson, arguments: Namespace) -> None:
    if arguments.output:
        page.save(arguments.output)
    else:
        print_result(page, arguments)

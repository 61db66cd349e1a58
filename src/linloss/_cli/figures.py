"""The figure that --plot saves for each command."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import linloss
from linloss._base.atomic import atomic_write
from linloss._base.extras import require
from linloss._cli.models import Model, columns_of
from linloss._cli.outputs import output_format
from linloss._render.symbols import weight_labels
from linloss._sources.table import Table

_FORMATS = ("png", "svg", "pdf")


def prepare(path: Path) -> None:
    """Fail now, before the data is read, if this figure cannot be saved."""
    output_format(path, _FORMATS)
    require("matplotlib", extra="plot", purpose="--plot").use("agg")


def save_predictions(table: Table, theta: linloss.Theta, arguments: Namespace) -> None:
    """Plot ŷ against y."""
    from linloss.plot import predicted_vs_observed

    figure = predicted_vs_observed(
        table,
        arguments.target,
        *theta,
        unit=arguments.unit,
        sample_weight=arguments.sample_weight,
        missing=arguments.missing,
    )
    _save(figure, arguments.plot)


def save_groups(groups: "linloss.Groups", arguments: Namespace) -> None:
    """Plot the RMSE of the worst groups."""
    from linloss import plot

    _save(plot.groups(groups, unit=arguments.unit), arguments.plot)


def save_validation(validation: "linloss.Validation", arguments: Namespace) -> None:
    """Plot the held-out 𝓛 against ridge."""
    from linloss.plot import validation_curve

    _save(validation_curve(validation, unit=arguments.unit), arguments.plot)


def save_calculation(
    table: Table, theta: linloss.Theta, steps: "linloss.Explanation", arguments: Namespace
) -> None:
    """Draw the hand calculation, if the rulers can show it."""
    from linloss.plot import rulers

    if len(steps.examples) < steps.n or arguments.sample_weight:
        save_predictions(table, theta, arguments)
    else:
        _save(
            rulers(
                table,
                arguments.target,
                *theta,
                name=arguments.name,
                unit=arguments.unit,
                missing=arguments.missing,
            ),
            arguments.plot,
        )


def save_comparison(
    table: Table, thetas: dict[str, Model], result: Any, arguments: Namespace
) -> None:
    """Plot 𝓛 around the best model, over the first one or two parameters that differ.

    A category or a column of ŷ has no place in that landscape, so each model then gets a bar.
    """
    from linloss.plot import loss_contours, loss_curve
    from linloss.plot._errors import draw_candidates

    numbers, categories = columns_of(thetas.values())
    if categories or any(isinstance(model, str) for model in thetas.values()):
        _save(draw_candidates(result, arguments.unit), arguments.plot)
        return
    features = list(dict.fromkeys(numbers))
    options = {"sample_weight": arguments.sample_weight, "missing": arguments.missing}
    summary = linloss.summarize(table, arguments.target, features=features, **options)
    # Parameters are given by position, because a feature may be named b.
    labels = [*weight_labels(features, len(features)), "b"]
    differing = list(map(labels.index, result.differing[:2] or ["b"]))
    if len(differing) == 1:
        figure = loss_curve(summary, thetas[result.best], differing[0], thetas)
    else:
        figure = loss_contours(summary, thetas[result.best], differing, thetas)
    _save(figure, arguments.plot)


def _save(figure: Any, path: Path) -> None:
    with atomic_write(path) as file:
        figure.savefig(file, format=output_format(path, _FORMATS), dpi=150)

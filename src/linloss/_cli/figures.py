"""The figure that --plot saves for each command."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import linloss
from linloss._atomic import atomic_write
from linloss._cli.outputs import output_format
from linloss._extras import require
from linloss._sources.table import Table

_FORMATS = ("png", "svg", "pdf")
_MOST_RULERS = 10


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
        sample_weight=arguments.sample_weight,
        missing=arguments.missing,
    )
    _save(figure, arguments.plot)


def save_calculation(table: Table, theta: linloss.Theta, n_rows: int, arguments: Namespace) -> None:
    """Draw the hand calculation, if the rulers can show it."""
    from linloss.plot import rulers

    if n_rows > _MOST_RULERS or arguments.sample_weight:
        save_predictions(table, theta, arguments)
    else:
        _save(rulers(table, arguments.target, *theta, missing=arguments.missing), arguments.plot)


def save_comparison(
    table: Table, thetas: dict[str, linloss.Theta], result: Any, arguments: Namespace
) -> None:
    """Plot 𝓛 around the best model, over the first one or two parameters that differ."""
    from linloss.plot import loss_contours, loss_curve

    features = list(dict.fromkeys(name for theta in thetas.values() for name in theta.w))
    summary = linloss.summarize(
        table,
        arguments.target,
        features=features,
        sample_weight=arguments.sample_weight,
        missing=arguments.missing,
    )
    full = {name: (dict.fromkeys(features, 0.0) | w, b) for name, (w, b) in thetas.items()}
    # By position, because a feature may be named b.
    values = zip(*([*w.values(), b] for w, b in full.values()), strict=True)
    differing = [i for i, each in enumerate(values) if len(set(each)) > 1] or [len(features)]
    if len(differing) == 1:
        figure = loss_curve(summary, full[result.best], differing[0], full)
    else:
        figure = loss_contours(summary, full[result.best], differing[:2], full)
    _save(figure, arguments.plot)


def _save(figure: Any, path: Path) -> None:
    with atomic_write(path) as file:
        figure.savefig(file, format=output_format(path, _FORMATS), dpi=150)

"""The models that the arguments give: by their weights, in a file, or as a column of ŷ."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import linloss
from linloss._base.errors import Message, message_of, value_error, with_hint
from linloss._inputs.models import as_theta
from linloss._sources.files.names import Wanted

Given: TypeAlias = Path | str  # A model's file, or the name of a column of ŷ.
Model: TypeAlias = linloss.Theta | str


def is_model_file(argument: str) -> bool:
    """Tell a file, which may be a pipe, from the name of a column."""
    exists = os.path.exists(argument) and not os.path.isdir(argument)
    return exists or argument.lower().endswith(".json")


def one_theta(arguments: Namespace) -> linloss.Theta:
    """Give the model of -w and -b, or that of --model."""
    if arguments.model:
        if arguments.w or arguments.b is not None:
            raise value_error("give the model once: with -w and -b, or with --model")
        return _theta_of(_load(arguments.model))
    if not arguments.w or arguments.b is None:
        raise value_error(
            "give the model with -w COLUMN=NUMBER and -b NUMBER, or with --model and a file or a "
            "column"
        )
    name, count = Counter(name for name, _ in arguments.w).most_common(1)[0]
    if count > 1:
        raise value_error(
            "-w names {name!r} {count} times: give each column one weight", name=name, count=count
        )
    return linloss.Theta(dict(arguments.w), arguments.b)


def named_models(given: list[Given]) -> dict[str, Model]:
    """Name each model after its column or its file, whose whole path settles a clash."""
    names = {each: each.stem if isinstance(each, Path) else each for each in given}
    counts = Counter(names.values())
    return {name if counts[name] == 1 else str(each): _load(each) for each, name in names.items()}


def columns_of(models: Iterable[Model]) -> Wanted:
    """List the features of these models, and their categories."""
    weights = [pair for model in models for pair in _theta_of(model).w.items()]
    return Wanted(
        [name for name, weight in weights if not isinstance(weight, dict)],
        [name for name, weight in weights if isinstance(weight, dict)],
    )


@contextmanager
def naming_both_readings(given: Iterable[Given | None]) -> Iterator[None]:
    """Where a model's column is not found, add that a file was looked for too."""
    try:
        yield
    except ValueError as error:
        message = message_of(error)
        is_absent = isinstance(message, Message) and "existing" in message.parts
        if is_absent and (name := message.parts.get("name")) in given:  # type: ignore[attr-defined]
            hint = Message(
                "A model is a file or a column of predictions, and no file is named {name!r} "
                "either",
                name=name,
            )
            with_hint(error, hint)
        raise


def _theta_of(model: Model) -> linloss.Theta:
    theta = as_theta(model)
    assert theta is not None
    return theta


def _load(given: Given) -> Model:
    if isinstance(given, str):
        return given
    if not given.exists():
        raise value_error(
            "{path}: no such file. A model is a file or a column of predictions, and a name that "
            "ends in .json is always a file",
            path=given,
        )
    theta = linloss.Theta.load(given)
    if not isinstance(theta.w, dict) or not theta.w:
        raise value_error(
            '{place} does not name its columns: edit it to read like "w": {{"surface": 3}}, or '
            "save it again from Python with linloss.Theta(dict(zip(names, w)), b).save(path)",
            place=str(given),
        )
    return theta

"""`linloss demo`: the two apartments, from the hand calculation to the fit."""

import ast
import inspect
import time
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

import numpy as np

import linloss
from linloss import reference
from linloss._base.language import language
from linloss._base.terminal import printable, show, stdout_encoding
from linloss._render import text
from linloss._render.document import Element, Grid, Paragraph
from linloss._render.wording import Wording

_X = [[50, 2], [30, 1]]
_Y = [200, 115]
_THETAS = {"θ_A": ([3, 10], 20.0), "θ_B": ([3, 10], 22.5)}
_FORMULAS: dict[str, Callable[..., float]] = {
    "ŷ = Σ wᵢxᵢ + b": reference.predict_row,
    "ℓ = (ŷ − y)²": reference.row_loss,
    "𝓛 = (1/N) Σ ℓ": reference.average,
}
_MANY_ROWS = 10_000_000


def run() -> None:
    """Print the whole walk-through, in the language in force."""
    wording = Wording(language())
    features = ["surface (m²)", wording.say("rooms")]
    titles = wording.say("How good is a linear model?"), wording.say("A second try")
    texts = (
        wording.say(
            "The model estimates the price of an apartment as ŷ = w₁x₁ + w₂x₂ + b. Its loss on one "
            "sale is ℓ = (ŷ − y)², and 𝓛 is the mean of those losses. Here is a first try, θ_A."
        ),
        wording.say(
            "θ_B keeps w and raises b to 22.5. The data do not change, so 𝓛 depends on θ alone."
        ),
    )
    for title, introduction, (w, b) in zip(titles, texts, _THETAS.values(), strict=True):
        _show_title(title)
        _show(Paragraph(introduction))
        _show_result(linloss.explain(_X, _Y, w, b, features=features, unit="k€"))

    _show_title(wording.say("Which is better?"))
    _show_result(linloss.compare(_X, _Y, _THETAS))

    _show_title(wording.say("Each formula beside its code"))
    _show(
        Paragraph(
            wording.say(
                "These lines of linloss.reference computed the examples above. The compiled loops "
                "give the same ŷ and ℓ, bit for bit."
            )
        )
    )
    _show_formulas()

    _show_title(wording.say("The same at full size"))
    _show(_many_rows(wording))

    _show_title(wording.say("Which way to move"))
    _show(*_slopes(wording))
    show(str(linloss.fit(_X, _Y)))


def _show_title(title: str) -> None:
    _show_result(f"=== {title} ===")


def _show(*elements: Element) -> None:
    _show_result(text.render(list(elements), stdout_encoding()))


def _show_result(result: object) -> None:
    show(f"{result}\n")


def _show_formulas() -> None:
    width = max(len(printable(formula)) for formula in _FORMULAS)
    for formula, function in _FORMULAS.items():
        lines = zip_longest([printable(formula)], _body(function), fillvalue="")
        _show_result("\n".join(f"    {left:{width}}{code}".rstrip() for left, code in lines))


def _body(function: Callable[..., Any]) -> list[str]:
    """Give a function's source lines from its first statement on, past the docstring."""
    source = inspect.getsource(function)
    (definition,) = ast.parse(source).body
    assert isinstance(definition, ast.FunctionDef)
    first = definition.body[ast.get_docstring(definition) is not None]
    return source.splitlines()[first.lineno - 1 :]


def _many_rows(wording: Wording) -> Paragraph:
    random = np.random.default_rng(0)
    X = np.empty((_MANY_ROWS, 2), order="F")
    X[:, 0] = random.integers(15, 150, _MANY_ROWS, dtype=np.uint8)
    X[:, 1] = random.integers(1, 6, _MANY_ROWS, dtype=np.uint8)
    y = linloss.predict(X, *_THETAS["θ_B"])
    y += random.integers(-15, 16, _MANY_ROWS, dtype=np.int8)

    start = time.perf_counter()
    mean_loss = linloss.mean_loss(X, y, *_THETAS["θ_A"])
    milliseconds = 1000 * (time.perf_counter() - start)

    info = linloss.info()
    report = wording.say(
        "θ_A on {n} generated sales: 𝓛 {mean_loss}, in {time} ms (build: {kernel}, threads: "
        "{threads}).",
        n=wording.count(_MANY_ROWS),
        mean_loss=wording.relation(float(mean_loss)),
        time=wording.number(round(milliseconds, 1)),
        kernel=info.kernel,
        threads=info.threads,
    )
    return Paragraph(report)


def _slopes(wording: Wording) -> list[Element]:
    rows = []
    for name, theta in _THETAS.items():
        mean_loss, gradient = linloss.loss_and_gradient(_X, _Y, *theta)
        rows.append([name, *map(wording.number, [float(mean_loss), *gradient])])
    header = [wording.say("candidate"), "𝓛", "∂𝓛/∂w₁", "∂𝓛/∂w₂", "∂𝓛/∂b"]
    reading = wording.say(
        "The slope in b is {a} at θ_A, so raising b lowers 𝓛. It is {b} at θ_B: for this w no b "
        "does better, which is why 22.5 was a good try. The slopes in w are not 0, so a fit can "
        "still improve on θ_B.",
        a=rows[0][-1],
        b=rows[1][-1],
    )
    return [Grid(header, rows), Paragraph(reading)]

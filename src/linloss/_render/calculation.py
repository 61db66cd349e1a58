"""The blocks of an Explanation."""

from typing import TYPE_CHECKING

from linloss._render.arithmetic import (
    ELLIPSIS,
    WorkedExample,
    mean_equation,
    number,
    shown_features,
    with_ellipsis,
)
from linloss._render.document import Block, Equations, Heading, Paragraph, Table
from linloss._render.numbers import stated
from linloss._render.reports import skipped_note
from linloss._render.symbols import of_feature
from linloss._render.wording import Wording

if TYPE_CHECKING:
    from linloss._results import Explanation


def explanation_blocks(explanation: "Explanation", lang: str) -> list[Block]:
    wording = Wording(lang)
    examples = [WorkedExample(each, explanation, wording) for each in explanation.examples]
    return [
        Heading(wording.say("data", examples=wording.examples(explanation.n))),
        _data_table(examples, explanation, wording),
        *skipped_note(wording, explanation.n_skipped),
        *_parameters(explanation, wording),
        *(block for each in examples for block in _example(each, explanation.unit, wording)),
        *_mean(examples, explanation, wording),
    ]


def _data_table(
    examples: list[WorkedExample], explanation: "Explanation", wording: Wording
) -> Table:
    names, unit, d = explanation.features, explanation.unit, len(explanation.w)
    features = (of_feature("x", i) + (f" {names[i]}" if names else "") for i in shown_features(d))
    target = " ".join(filter(None, ["y", explanation.target, unit and f"({unit})"]))
    header = ["n", *with_ellipsis(features, d), target]
    rows = [
        [str(example.row + 1), *with_ellipsis((x.text for x in example.x), d), example.y.text]
        for example in examples
    ]
    if explanation.examples[0].sample_weight is not None:
        header.append(wording.say("weight"))
        for row, example in zip(rows, examples, strict=True):
            row.append(example.sample_weight.text)
    if len(examples) < explanation.n:
        rows.append([ELLIPSIS] * len(header))
    return Table(header, rows)


def _parameters(explanation: "Explanation", wording: Wording) -> list[Block]:
    d = len(explanation.w)
    shown = [number(explanation.w[i], wording) for i in shown_features(d)]
    listed = wording.separator.join(with_ellipsis((weight.text for weight in shown), d))
    w = stated(f"({listed})", all(weight.exact for weight in shown))
    sentences = [wording.say("theta", w=w, b=number(explanation.b, wording).stated())]
    if len(shown) < d:
        sentences.append(wording.say("features elided", shown=len(shown), n=wording.count(d)))
    return list(map(Paragraph, sentences))


def _example(example: WorkedExample, unit: str | None, wording: Wording) -> list[Block]:
    miss = f"{example.miss} {unit}" if unit else example.miss
    if not example.error.exact:
        miss = wording.say("about", number=miss)
    error = example.error.written
    return [
        Heading(wording.say("example", number=example.row + 1)),
        Equations([example.estimate_equation(), example.loss_equation()]),
        Paragraph(wording.say("short" if error < 0 else "over" if error else "exact", miss=miss)),
    ]


def _mean(
    examples: list[WorkedExample], explanation: "Explanation", wording: Wording
) -> list[Block]:
    equation = mean_equation(examples, explanation, wording)
    blocks: list[Block] = [Heading(wording.say("mean")), Equations([equation])]
    if len(examples) < explanation.n:
        n = wording.count(explanation.n)
        blocks.append(Paragraph(wording.say("rows elided", shown=len(examples), n=n)))
    if explanation.unit:
        blocks.append(Paragraph(wording.say("squared unit", unit=explanation.unit)))
    return blocks

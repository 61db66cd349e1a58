"""A result on standard output, in the form that the options ask for."""

import json
import sys
from argparse import Namespace
from typing import Any

import linloss
from linloss._base.language import language
from linloss._base.terminal import show, stdout_encoding
from linloss._cli.shell_words import for_shell
from linloss._render.document import Paragraph
from linloss._render.wording import Wording
from linloss._results.result import Result, renderer


def print_result(result: Any, arguments: Namespace) -> None:
    if arguments.json:
        show(json.dumps(result.to_dict(), indent=2))
        return
    if not isinstance(result, Result):
        show(str(result))
        return
    if arguments.format == "csv":
        # It was printed while the data, whose dialect it takes, were open.
        return
    form = arguments.format or "text"
    elements = [
        Paragraph(for_shell(each.text)) if isinstance(each, Paragraph) else each
        for each in result._document()
    ]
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

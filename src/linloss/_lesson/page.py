"""The result of `lesson`: what the page says, in its order, and how it is saved."""

import base64
import importlib.util
import io
import os
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from linloss._base.atomic import atomic_write
from linloss._base.errors import value_error
from linloss._base.language import language
from linloss._render.document import Element, Heading, Paragraph, Picture
from linloss._render.markup import lowered
from linloss._render.numbers import DIGITS
from linloss._render.symbols import of_feature
from linloss._render.wording import Wording
from linloss._results.comparison import Comparison
from linloss._results.explanation import Explanation
from linloss._results.result import Result, renderer, skipped_note

_FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".tex": "latex", ".txt": "text"}
_FIGURE_TYPES = {"markdown": "png", "latex": "pdf"}
_MOST_CHANGES_LISTED = 4


@dataclass(frozen=True, repr=False, eq=False)
class Lesson(Result):
    """A page of a course, for a notebook, a terminal or a file.

    Attributes:
        explanations: The calculation for each θ that is written out.
        comparison: All the θ side by side, or None if there is only one.
        lang: "en" or "fr"; None follows the setting in force when it is shown.
    """

    explanations: tuple[Explanation, ...]
    comparison: Comparison | None
    lang: str | None

    def to_dict(self) -> dict[str, Any]:
        return {
            "explanations": [each.to_dict() for each in self.explanations],
            "comparison": self.comparison and self.comparison.to_dict(),
            "lang": self.lang,
        }

    def to_html(self) -> str:
        """Give the HTML fragment that notebooks show, with the figures inside it."""
        return str(renderer("html").render(self._with_figures("png", _data_url)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one .html file that holds its figures, or .md or .tex with them beside it."""
        path = Path(path)
        if path.suffix.lower() not in _FORMATS:
            raise value_error(
                "cannot save a lesson as {place}: its name must end in .html, .md, .tex or .txt",
                place=str(path),
            )
        form, files = _FORMATS[path.suffix.lower()], {}

        def beside(index: int, content: bytes) -> str:
            name = f"{_plain(path.stem)}-figure-{index + 1}.{_FIGURE_TYPES[form]}"
            files[path.with_name(name)] = content
            return name

        elements = (
            self._with_figures(_FIGURE_TYPES[form], beside) if form in _FIGURE_TYPES else None
        )
        for each, content in ({path: self._page(form, elements).encode()} | files).items():
            with atomic_write(each) as file:
                file.write(content)

    def _page(self, form: str, elements: list[Element] | None = None) -> str:
        if form == "html":
            elements = self._with_figures("png", _data_url)
        return super()._page(form, elements)

    def _with_figures(
        self, figure_type: str, address_of: Callable[[int, bytes], str]
    ) -> list[Element]:
        wording, pictures = Wording(language(self.lang)), []
        if self._reason_for_no_figure(wording) is None:
            from linloss.plot._rulers import draw_rulers

            for index, figure in enumerate(draw_rulers(self.explanations, wording.lang)):
                figure.savefig(content := io.BytesIO(), format=figure_type, dpi=160)
                theta = lowered("θ", self.explanations[index].name)
                description = wording.say("The estimates and the losses of {theta}", theta=theta)
                pictures.append(Picture(address_of(index, content.getvalue()), description))
        return self._elements(wording, pictures)

    def _elements(self, wording: Wording, pictures: list[Picture] | None = None) -> list[Element]:
        from linloss._lesson.listing import formulas_beside_code

        first = self.explanations[0]
        calculation = first._calculation(wording)
        return [
            Heading(wording.say("Data 𝓓: {examples}", examples=wording.examples(first.n)), True),
            calculation.data(first.features, first.target),
            *skipped_note(wording, first.n_skipped),
            Paragraph(
                wording.say("Each example is a column x of features, and an observed value y.")
            ),
            calculation.vectors(),
            Heading(wording.say("The loss of {theta}", theta=lowered("θ", first.name)), True),
            Paragraph(
                wording.say(
                    "The model multiplies each feature by its weight and adds b, which gives the "
                    "estimate ŷ. The loss ℓ is the square of the miss, and 𝓛 is the mean of the "
                    "losses."
                )
            ),
            *calculation.parameters(),
            *calculation.each_example(),
            *calculation.mean(),
            *(part for pair in pairwise(self.explanations) for part in _next_theta(*pair, wording)),
            *self._side_by_side(wording),
            Heading(wording.say("In a picture"), True),
            *self._figures(wording, pictures),
            Heading(wording.say("Each formula beside its code"), True),
            Paragraph(
                wording.say(
                    "These are the lines of linloss.reference, and running them gives the numbers "
                    "above. D is the list of the pairs (x, y). Python counts the features from 0."
                )
            ),
            formulas_beside_code(wording),
        ]

    def _side_by_side(self, wording: Wording) -> list[Element]:
        if self.comparison is None:
            return []
        elements = [
            Heading(wording.say("Side by side"), True),
            *self.comparison._for_lesson(wording),
        ]
        if (n := len(self.comparison.mean_loss)) > len(self.explanations):
            note = wording.say(
                "Only the first {shown} of the {n} θ are written out above.",
                shown=len(self.explanations),
                n=wording.count(n),
            )
            elements.insert(1, Paragraph(note))
        return elements

    def _figures(self, wording: Wording, pictures: list[Picture] | None) -> list[Element]:
        if not pictures:
            elsewhere = wording.say(
                "The figure is shown in a notebook, and in a lesson that is saved as .html, .md or "
                ".tex."
            )
            return [Paragraph(self._reason_for_no_figure(wording) or elsewhere)]
        text = wording.say(
            "On each ruler the terms of ŷ lie end to end, and a dashed line marks y. Each miss is "
            "then the side of a square, whose area is the loss."
        )
        if len(pictures) > 1:
            text += " " + wording.say("All the squares are on one scale.")
        return [Paragraph(text), *pictures]

    def _reason_for_no_figure(self, wording: Wording) -> str | None:
        first = self.explanations[0]
        if len(first.examples) < first.n:
            return wording.say(
                "There are too many examples to give each a ruler. "
                "linloss.plot.predicted_vs_observed shows any number."
            )
        if importlib.util.find_spec("matplotlib") is None:
            return wording.say(
                'The figure needs Matplotlib: run pip install ".[plot]" in the linloss folder.'
            )
        return None


def _next_theta(before: Explanation, after: Explanation, wording: Wording) -> list[Element]:
    """Say what has changed and what has not, and take the same steps again."""
    symbols = [*(of_feature("w", i) for i in range(len(after.w))), "b"]
    pairs = list(zip(symbols, [*before.w, before.b], [*after.w, after.b], strict=True))
    changes = [_change(symbol, old, new, wording) for symbol, old, new in pairs if old != new]
    kept = [symbol for symbol, old, new in pairs if old == new]
    theta, earlier = lowered("θ", after.name), lowered("θ", before.name)
    sentences = [
        wording.say("{theta} has the same parameters as {earlier}.", theta=theta, earlier=earlier)
    ]
    if changes:
        listed = wording.names(changes, _MOST_CHANGES_LISTED)
        sentences = [
            wording.say(
                "From {earlier} to {theta}, we move {changes}.",
                theta=theta,
                earlier=earlier,
                changes=listed,
            )
        ]
        if kept:
            sentences.append(wording.say("We keep {kept}.", kept=wording.names(kept)))
    sentences.append(wording.say("The data do not change, so 𝓛 depends on θ alone."))
    calculation = after._calculation(wording)
    return [
        Heading(wording.say("The loss of {theta}", theta=theta), True),
        Paragraph(" ".join(sentences)),
        *calculation.parameters()[:1],
        *calculation.in_short(),
    ]


def _change(symbol: str, old: float, new: float, wording: Wording) -> str:
    """Write both values with enough digits to tell them apart."""
    pairs = ([wording.number(each, digits) for each in (old, new)] for digits in range(DIGITS, 18))
    before, after = next((pair for pair in pairs if pair[0] != pair[1]), map(repr, (old, new)))
    return wording.say("{symbol} from {old} to {new}", symbol=symbol, old=before, new=after)


def _plain(stem: str) -> str:
    """Give a name that LaTeX and Markdown accept, and that no other page's figures have."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", stem)
    return plain if plain == stem else f"{plain}-{zlib.crc32(os.fsencode(stem)):08x}".lstrip("-")


def _data_url(_: int, content: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(content).decode()}"

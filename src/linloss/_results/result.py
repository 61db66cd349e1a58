"""What all results share. The code that formats them loads only when one is first shown."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from linloss._base.language import language
from linloss._base.plain import json_ready, same
from linloss._base.terminal import stdout_encoding
from linloss._render.document import Element, Paragraph
from linloss._render.wording import Wording


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Display, equality and `to_dict` for a dataclass declared with these same three options."""

    def to_dict(self) -> dict[str, Any]:
        """Give the public fields in the types of JSON; an undefined number is None."""
        names = [field.name for field in fields(self) if not field.name.startswith("_")]
        return {name: json_ready(getattr(self, name)) for name in names}

    def to_text(self) -> str:
        """Give the printed form with all its symbols, whatever the terminal can show."""
        return str(renderer("text").render(self._document()))

    def to_markdown(self) -> str:
        """Give Markdown with pipe tables and `$$` equations."""
        return str(renderer("markdown").render(self._document()))

    def to_latex(self) -> str:
        """Give a LaTeX fragment for a document that loads amsmath."""
        return str(renderer("latex").render(self._document()))

    def to_html(self) -> str:
        """Give the HTML fragment that notebooks show."""
        return str(renderer("html").render(self._document()))

    def _repr_html_(self) -> str:
        return self.to_html()

    def __repr__(self) -> str:
        return str(renderer("text").render(self._document(), stdout_encoding()))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            same(getattr(self, field.name), getattr(other, field.name)) for field in fields(self)
        )

    def _page(self, form: str, elements: list[Element] | None = None) -> str:
        """Give a whole file's content in this format, from the result's elements or from these."""
        module, elements = renderer(form), elements or self._document()
        if hasattr(module, "page"):
            return str(module.page(elements, language(getattr(self, "lang", None))))
        return str(module.render(elements)).removesuffix("\n") + "\n"

    def _document(self) -> list[Element]:
        return self._elements(Wording(language(getattr(self, "lang", None))))

    def _elements(self, wording: Wording) -> list[Element]:
        """Say what the result shows, in any format."""
        raise NotImplementedError

    def _in_brief(self, wording: Wording) -> list[tuple[str, str]]:
        """Give the headings and the cells of the result's row in a table of groups."""
        raise NotImplementedError


def skipped_note(wording: Wording, n_skipped: int) -> list[Element]:
    return (
        [
            Paragraph(
                wording.say(
                    "Rows skipped for a missing value or a weight of 0: {n}.",
                    n=wording.count(n_skipped),
                )
            )
        ]
        if n_skipped
        else []
    )


def first_and_last(n_rows: int, most: int, row: Callable[[int], list[str]]) -> list[list[str]]:
    """Write the rows of a grid or, if there are too many, the first and the last few."""
    if n_rows <= most:
        return list(map(row, range(n_rows)))
    first, last = (
        list(map(row, range(start, start + most // 3))) for start in (0, n_rows - most // 3)
    )
    return [*first, ["⋯"] * len(first[0]), *last]


def renderer(form: str) -> Any:
    """Load the module that writes "text", "markdown", "latex" or "html"."""
    return importlib.import_module(f"linloss._render.{form}")

"""What the verbs return. How each result looks is in `_render`, which loads on first display."""

from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from linloss._config import language
from linloss._render.document import Block
from linloss._render.terminal import stdout_encoding
from linloss._theta import Theta
from linloss._values import json_ready, same


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Display, equality and `to_dict` for a dataclass declared with these same three options."""

    def to_dict(self) -> dict[str, Any]:
        """Give the public fields in the types of JSON; an undefined number is None."""
        names = [field.name for field in fields(self) if not field.name.startswith("_")]
        return {name: json_ready(getattr(self, name)) for name in names}

    def to_text(self) -> str:
        """Give the printed form with all its symbols, whatever the terminal can show."""
        from linloss._render import text

        return text.render(self._blocks())

    def to_markdown(self) -> str:
        """Give Markdown with pipe tables and `$$` equations."""
        from linloss._render import markdown

        return markdown.render(self._blocks())

    def to_latex(self) -> str:
        """Give a LaTeX fragment for a document that loads amsmath."""
        from linloss._render import latex

        return latex.render(self._blocks())

    def to_html(self) -> str:
        """Give the HTML fragment that notebooks show."""
        from linloss._render import html

        return html.render(self._blocks())

    def _repr_html_(self) -> str:
        return self.to_html()

    def __repr__(self) -> str:
        from linloss._render import text

        return text.render(self._blocks(), stdout_encoding())

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            same(getattr(self, field.name), getattr(other, field.name)) for field in fields(self)
        )

    def _blocks(self) -> list[Block]:
        raise NotImplementedError


@dataclass(frozen=True, repr=False, eq=False)
class Score(Result):
    """How well θ does on the data. With K candidates, each measure has shape (K,).

    Attributes:
        n: The number of rows scored.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
        mean_loss: 𝓛, the mean of (ŷ − y)².
        rmse: √𝓛, in the unit of y.
        mae: The mean of |ŷ − y|.
        mean_error: The mean of ŷ − y; negative when the model falls short.
        max_error: The largest |ŷ − y|.
        worst_row: Where it occurs, counting from 0 among all rows, skipped ones included; NaN
            for a lazy query whose rows may come in any order.
        r2: 1 − 𝓛 / variance of y; NaN when y is constant.
    """

    n: int
    n_skipped: int
    mean_loss: Any
    rmse: Any
    mae: Any
    mean_error: Any
    max_error: Any
    worst_row: Any
    r2: Any

    def _blocks(self) -> list[Block]:
        from linloss._render.reports import score_blocks

        return score_blocks(self, language())


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Result):
    """The θ with the least mean loss.

    Attributes:
        theta: That θ; `w` and `b` are its parts. w is a dict when the features have names.
        mean_loss: 𝓛 at that θ.
        r2: The share of the variation of y that the model accounts for. It is measured from 0
            where neither b nor the features can express a constant, and else from the mean.
        rank: How many parameters the data determine, the intercept included.
        n: The number of rows used.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
        intercept: Whether b was fitted, or held at 0.
        w_standard_error: The standard error of each weight, in the form of w; NaN if undefined.
        b_standard_error: The standard error of b; NaN if undefined.
    """

    theta: Theta
    mean_loss: float
    r2: float
    rank: int
    n: int
    n_skipped: int
    intercept: bool
    w_standard_error: Any
    b_standard_error: float
    _r2_is_from_zero: bool  # True where neither b nor the features can express a constant.

    @property
    def w(self) -> Any:
        return self.theta.w

    @property
    def b(self) -> float:
        return self.theta.b

    @property
    def unique(self) -> bool:
        """Whether no other θ does as well. If others do, w is the one of minimum norm."""
        return bool(self.rank == len(self.w) + self.intercept)

    def to_dict(self) -> dict[str, Any]:
        content = super().to_dict()
        w, b = content.pop("theta")
        return {"w": w, "b": b, **content, "unique": self.unique}

    def _blocks(self) -> list[Block]:
        from linloss._render.reports import fit_blocks

        return fit_blocks(self, language())


class SummaryDisplay(Result):
    """Display and `to_dict` for `Summary`, which provides the attributes listed here."""

    _SHOWN = ("n", "n_skipped", "features", "n_features", "target")

    def to_dict(self) -> dict[str, Any]:
        return {name: json_ready(getattr(self, name)) for name in self._SHOWN}

    def _blocks(self) -> list[Block]:
        from linloss._render.reports import summary_blocks

        return summary_blocks(language(), **self.to_dict())


class Contender(NamedTuple):
    """What the table of a comparison shows of one candidate."""

    name: Hashable
    differing_values: list[float]
    # Per row; empty when there are too many rows or candidates to set side by side.
    y_hat: list[float]
    loss: list[float]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Named candidates, scored on the same rows.

    Attributes:
        best: The name of the candidate with the least 𝓛; the first given, if several tie.
        tied: The names of the others whose 𝓛 equals the best one's to 12 digits.
        mean_loss: 𝓛 by name, in the order given.
        gap: 𝓛 minus the best 𝓛, by name.
        gap_standard_error: The paired standard error of each gap, by name; NaN from one row.
        differing: The parameters on which the candidates disagree.
        n: The number of rows scored.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
    """

    best: Hashable
    tied: tuple[Hashable, ...]
    mean_loss: dict[Hashable, float]
    gap: dict[Hashable, float]
    gap_standard_error: dict[Hashable, float]
    differing: tuple[str, ...]
    n: int
    n_skipped: int
    _leaders: tuple[Contender, ...]  # The best few, best first.
    _rows: tuple[int, ...]  # The positions of the rows that are set side by side.
    _n_effective: float  # The number of equally weighted rows that would tell as much.

    def to_dict(self) -> dict[str, Any]:
        # JSON turns the keys of the mappings into text, and these names must still find them.
        return super().to_dict() | {"best": str(self.best), "tied": list(map(str, self.tied))}

    def _blocks(self) -> list[Block]:
        from linloss._render.comparison import comparison_blocks

        return comparison_blocks(self, language())


class Example(NamedTuple):
    """One row of a hand calculation; `row` counts from 0, skipped rows included."""

    row: int
    x: tuple[float, ...]
    y: float
    sample_weight: float | None
    y_hat: float
    loss: float


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Result):
    """The calculation of 𝓛 as one would write it by hand.

    Attributes:
        mean_loss: 𝓛 over all rows.
        n: The number of rows that 𝓛 covers.
        n_skipped: The number of rows left out for a missing value or a weight of 0.
        w: The weights, in the order of the calculation.
        b: The intercept.
        features: The names of the features, if any.
        target: The name of y, if any.
        unit: The unit of y, if any.
        examples: The rows written out, each with row, x, y, sample_weight, y_hat and loss.
        lang: "en" or "fr"; None follows the setting in force when it is shown.
    """

    mean_loss: float
    n: int
    n_skipped: int
    w: tuple[float, ...]
    b: float
    features: tuple[str, ...] | None
    target: str | None
    unit: str | None
    examples: tuple[Example, ...]
    lang: str | None

    def to_dict(self) -> dict[str, Any]:
        examples = [json_ready(example._asdict()) for example in self.examples]
        return super().to_dict() | {"examples": examples}

    def _blocks(self) -> list[Block]:
        from linloss._render.calculation import explanation_blocks

        return explanation_blocks(self, language(self.lang))

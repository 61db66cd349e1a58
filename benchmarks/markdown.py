"""Figures and tables as Markdown, which a terminal shows as well."""

from collections.abc import Iterable, Sequence


def ratio(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}×"


def duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 999e-6 else (1e3, "ms") if seconds < 0.999 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    if not (body := list(rows)):
        return ""
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    lines = [header, ["-" * width for width in widths], *body]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def section(title: str, content: str) -> str:
    return content and f"## {title}\n\n{content}"


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))

"""Print on any terminal, including a Windows code page and an ASCII locale."""

import re
import sys
import unicodedata
from typing import TextIO

# What Unicode's own decomposition does not spell well in ASCII.
_SPELLINGS = {
    "ŷ": "y_hat",
    "ℓ": "loss",
    "θ": "theta",
    "Σ": "sum",
    "∂": "d",
    "√": "sqrt ",
    "²": "^2",
    "³": "^3",
    "−": "-",
    "–": "-",
    "─": "-",
    "═": "=",
    "η": "eta",
    "′": "'",
    **dict.fromkeys("⎛⎜⎝", "("),
    **dict.fromkeys("⎞⎟⎠", ")"),
    "×": "*",
    "·": "*",
    "≈": "~",
    "±": "+/-",
    "⋯": "...",
    "’": "'",
    "«": '"',
    "»": '"',
    "€": "EUR",
    "œ": "oe",
}


def show(text: str, stream: TextIO | None = None) -> None:
    """Print text and a newline, respelling what the stream (by default stdout) cannot encode."""
    stream = sys.stdout if stream is None else stream
    print(respell(text, getattr(stream, "encoding", None)), file=stream)


def stdout_encoding() -> str | None:
    return getattr(sys.stdout, "encoding", None)


def printable(text: str) -> str:
    """Respell what `print` could not encode."""
    return respell(text, stdout_encoding())


def respell(text: str, encoding: str | None) -> str:
    """Replace the characters that an encoding lacks by their nearest ASCII."""
    if encoding is None or _encodes(text, encoding):
        return text
    # A row number goes as a whole: code pages have ¹, ² and ³, but not the other digits.
    text = re.sub("⁽.+?⁾", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return "".join(char if _encodes(char, encoding) else _in_ascii(char) for char in text)


def one_line(text: str) -> str:
    """Make line breaks and control codes in a user's text visible, so that they do not act."""
    codes = r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufdd0-\ufdef]"
    return re.sub(codes, lambda match: ascii(match[0])[1:-1], text)


def _encodes(text: str, encoding: str) -> bool:
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return False
    return True


def _in_ascii(char: str) -> str:
    if char in _SPELLINGS:
        return _SPELLINGS[char]
    parts = unicodedata.normalize("NFKD", char)
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    return bare if bare.isascii() else ascii(char)[1:-1]

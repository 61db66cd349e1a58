"""Messages that keep their parts, so that Python and the command line can each word an option."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from linloss._base.language import language, translated


@dataclass(frozen=True)
class Argument:
    """An argument of a verb, such as X or sample_weight, named in a message."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Option(Argument):
    """A keyword that would settle an error, with the value to give it if there is just one."""

    value: Any = None
    example: str = ""  # Python code that stands for a value, where the user must choose it.

    def __str__(self) -> str:
        value = f'"{self.value}"' if isinstance(self.value, str) else self.value
        return f"{self.name}={self.example if value is None else value}"


class ReadingOption(Option):
    """A keyword of `linloss.scan`."""

    def __str__(self) -> str:
        return f"{super().__str__()} to linloss.scan"


class Message(str):
    """The text of a plain ValueError or TypeError, worded for Python in the language in force.

    `cause` is a format string, and `parts` are its fields: the place, the option that settles it,
    and any value to quote. A user's text is only ever a part, so it is never reworded.

    >>> Message("{place} is empty: pass {option}", place="row 3", option=Option("missing", "skip"))
    'row 3 is empty: pass missing="skip"'
    """

    cause: str
    parts: dict[str, Any]
    _template: str  # The cause, in the language that was in force.

    def __new__(cls, cause: str, /, **parts: Any) -> "Message":
        template = translated(cause, language())
        message = super().__new__(cls, template.format(**parts))
        message.cause, message.parts, message._template = cause, parts, template
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        # The text is kept as it is, since another process may have another language in force.
        return str.__new__, (Message, str(self)), vars(self)

    def reworded(self, word: Callable[[Argument], str]) -> str:
        """Give the same message with another wording of each argument and option."""

        def reword(part: Any) -> Any:
            if isinstance(part, Message):
                return part.reworded(word)
            return word(part) if isinstance(part, Argument) else part

        return self._template.format(**{name: reword(part) for name, part in self.parts.items()})


def value_error(cause: str, /, **parts: Any) -> ValueError:
    return ValueError(Message(cause, **parts))


def type_error(cause: str, /, **parts: Any) -> TypeError:
    return TypeError(Message(cause, **parts))

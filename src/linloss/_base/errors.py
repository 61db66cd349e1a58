"""Messages that keep their parts, so that Python and the command line can each word an option."""

import errno
import functools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from linloss._base.language import language, translated

Error = TypeVar("Error", bound=Exception)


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
        return Message("{option} to linloss.scan", option=super().__str__())


class Deferred(functools.partial[str]):
    """A part of a message that is worded only if it is raised, so that a sound call pays less."""

    __slots__ = ()


# What a message calls some values, such as "y" or "column 'a' of X".
Label: TypeAlias = str | Deferred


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
        parts = {key: part() if isinstance(part, Deferred) else part for key, part in parts.items()}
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


def message_of(error: Exception) -> str:
    """Give the text of an error, with its parts if it has any."""
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)


def with_hint(error: Error, hint: str) -> Error:
    """Add the likely slip to the end of an error."""
    error.args = (Message("{error}. {hint}", error=message_of(error), hint=hint),)
    return error


def decimal_comma_hint() -> str:
    return Message("If a comma is meant as a decimal mark, write 22.5 and not 22,5")


def with_comma_hint(error: Error, given: object) -> Error:
    """Add a hint if `given` is the pair that Python makes of a number such as 22,5."""
    if isinstance(given, tuple) and list(map(type, given)) == [int, int] and given[1] >= 0:
        return with_hint(error, decimal_comma_hint())
    return error


@contextmanager
def translating_os_errors() -> Iterator[None]:
    """Translate the usual errors of the system, which Python always gives in English."""
    try:
        yield
    except OSError as error:
        if error.errno and error.strerror == os.strerror(error.errno):
            error.strerror = {
                errno.ENOENT: Message("No such file or directory"),
                errno.EACCES: Message("Permission denied"),
                errno.EISDIR: Message("Is a directory"),
                errno.ENOTDIR: Message("Not a directory"),
                errno.ENOSPC: Message("No space left on device"),
                errno.EROFS: Message("Read-only file system"),
            }.get(error.errno, error.strerror)
        raise

"""Messages that name arguments of Python, worded for the shell."""

from linloss._base.errors import Argument, Message, Option

_NOT_OPTIONS = {"y": "y", "columns()": "-o groups.csv"}


def for_shell(text: str) -> str:
    return text.reworded(_as_option) if isinstance(text, Message) else text


def _as_option(argument: Argument) -> str:
    """Word an argument of Python, such as missing="skip", as the option that sets it."""
    if argument.name == "X":
        return Message("the data")
    option = _NOT_OPTIONS.get(argument.name, "--" + argument.name.replace("_", "-"))
    if not isinstance(argument, Option) or argument.value is None:
        return option
    if isinstance(argument.value, bool):
        return option if argument.value else option.replace("--", "--no-")
    values = map(str, argument.value if isinstance(argument.value, list) else [argument.value])
    return " ".join([option, *(each if each.isalnum() else f'"{each}"' for each in values)])

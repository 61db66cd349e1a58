"""Run one command, and turn whatever stops it into a short message and an exit status."""

import os
import re
import signal
import sys
from collections.abc import Sequence

import linloss
from linloss._cli.arguments import parse_arguments
from linloss._render.terminal import one_line, show

_FAILED, _INTERRUPTED, _PIPE_CLOSED, _TERMINATED = 1, 130, 141, 143
# Quoted text is matched first so that it is left alone: it is the user's own.
_KEYWORD = re.compile(
    r"""(?<!\w)'[^']*'| to linloss\.scan"""
    r"""|\b(missing|features|sample_weight|sheet|separator|decimal|encoding|totals_row)"""
    r"""(?:=(?:"([^"]*)"|\[names\])?|(?<=sample_weight))"""
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and give its exit status."""
    arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
    # Being killed should remove a half-written file, as Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, _stop)
    try:
        with linloss.config_context(lang=arguments.lang):
            arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt as stop:
        _report("interrupted")
        return _TERMINATED if signal.SIGTERM in stop.args else _INTERRUPTED
    except BrokenPipeError:
        _drop_unwritable_output()
        return _PIPE_CLOSED
    except OSError as error:
        _drop_unwritable_output()
        cause = error.strerror or str(error)
        _report(f"{error.filename}: {cause}" if error.filename else cause)
        return _FAILED
    except MemoryError:
        _report("out of memory")
        return _FAILED
    except (ValueError, TypeError, ArithmeticError, ImportError) as error:
        _report(_KEYWORD.sub(_as_option, re.sub("^X ", "the data ", str(error))))
        return _FAILED
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0


def _stop(number: int, _: object) -> None:
    raise KeyboardInterrupt(number)


def _as_option(match: re.Match[str]) -> str:
    """Respell a Python keyword, such as missing="skip", as the option that sets it."""
    keyword, value = match.groups()
    if keyword is None:
        return match[0] if match[0].startswith("'") else ""
    option = "--" + keyword.replace("_", "-")
    if value is None:
        return option
    return f"{option} {value}" if value.isalnum() else f'{option} "{value}"'


def _report(message: str) -> None:
    show(f"linloss: {one_line(message.strip())}", sys.stderr)


def _drop_unwritable_output() -> None:
    """Keep Python from trying again at exit, and printing a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

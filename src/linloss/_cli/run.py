"""Run one command, and turn whatever stops it into a short message and an exit status."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

import linloss
from linloss._base.errors import Message, message_of, translating_os_errors
from linloss._base.language import language
from linloss._base.terminal import one_line, show
from linloss._cli.arguments import parse_arguments
from linloss._cli.shell_words import for_shell

_FAILED, _INTERRUPTED, _PIPE_CLOSED, _TERMINATED = 1, 130, 141, 143


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and give its exit status."""
    arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
    try:
        lang = language(arguments.lang)
    except ValueError as error:
        _report(str(error))
        return _FAILED
    with linloss.config_context(lang=lang):
        return _run(arguments)


def _run(arguments: argparse.Namespace) -> int:
    # Being killed should remove a half-written file, as Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, _stop)
    try:
        with translating_os_errors():
            arguments.run(arguments)
            sys.stdout.flush()
    except KeyboardInterrupt as stop:
        _report(Message("interrupted"))
        return _TERMINATED if signal.SIGTERM in stop.args else _INTERRUPTED
    except BrokenPipeError:
        _drop_unwritable_output()
        return _PIPE_CLOSED
    except OSError as error:
        _drop_unwritable_output()
        cause = error.strerror or str(error)
        if error.filename:
            cause = Message("{path}: {cause}", path=error.filename, cause=cause)
        _report(cause)
        return _FAILED
    except MemoryError:
        _report(Message("out of memory"))
        return _FAILED
    except (ValueError, TypeError, ArithmeticError, ImportError) as error:
        _report(for_shell(message_of(error)))
        return _FAILED
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0


def _stop(number: int, _: object) -> None:
    raise KeyboardInterrupt(number)


def _report(message: str) -> None:
    show(f"linloss: {one_line(message.strip())}", sys.stderr)


def _drop_unwritable_output() -> None:
    """Keep Python from trying again at exit, and printing a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

"""The commands' arguments and help."""

import argparse
import math
import re
import sys
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import linloss
from linloss._base.terminal import one_line, show
from linloss._cli import commands
from linloss._cli.models import Given, is_model_file

_USAGE_ERROR = 2
_MODEL_HELP = "a saved model, or a column of predictions"
_EXAMPLES = {
    "score": "linloss score sales.csv --target price -w surface=3 -w rooms=10 -b 20",
    "explain": "linloss explain sales.csv --target price --model guess.json --lang fr",
    "fit": "linloss fit sales.csv --target price --features surface rooms -o best.json",
    "compare": "linloss compare sales.csv --target price guess.json best.json",
    "predict": "linloss predict new.csv --model best.json -o prices.csv",
    "lesson": "linloss lesson sales.csv --target price guess.json best.json -o lesson.html",
    "demo": "linloss demo --lang fr",
    "info": "linloss info --json",
}


class _Parser(argparse.ArgumentParser):
    long_list = ""  # An option that took several values, as it was typed.

    def error(self, message: str) -> NoReturn:
        if self.long_list and re.search("required: .*(DATA|MODEL)", message):
            message += (
                f". An option takes every word that follows it, as in '{self.long_list}': "
                "put it last, or end its list with --"
            )
        show(f"{self.prog}: {message}\nSee '{self.prog} --help'.", sys.stderr)
        raise SystemExit(_USAGE_ERROR)


class _List(argparse.Action):
    """An option with any number of values, which may swallow the arguments that follow it."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or ()), *values])
        if len(values) > 1:
            parser.long_list = one_line(" ".join([str(flag), *values]))


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Read the arguments; `run` in the result is the command to call with it."""
    return _parser().parse_args(_attach_negative_numbers(argv or ["--help"]))


def _attach_negative_numbers(argv: Sequence[str]) -> list[str]:
    """Write `-b -2,5` as `-b=-2,5`, since argparse would take the value for an option."""
    attached: list[str] = []
    for argument in argv:
        if attached[-1:] in (["-b"], ["--learning-rate"]) and re.match(r"-[\d.,]", argument):
            attached[-1] += f"={argument}"
        else:
            attached.append(argument)
    return attached


def _number(text: str) -> float:
    if re.fullmatch(r"\s*[-+−]?[1-9]\d{0,2},\d{3}\s*", text):
        raise argparse.ArgumentTypeError(
            f"{text!r} is ambiguous: write {text.replace(',', '.')} or {text.replace(',', '')}"
        )
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise argparse.ArgumentTypeError(f"expected a number, such as 22.5 or 22,5, got {text!r}")
    return value


def _name(text: str) -> str:
    """Recover the accents that an ASCII locale could not decode."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _model(text: str) -> Given:
    return Path(text) if is_model_file(text) else _name(text)


def _weight(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    if not name.strip():
        raise argparse.ArgumentTypeError(f"expected COLUMN=NUMBER, as in rooms=10, got {text!r}")
    return _name(name.strip()), _number(value)


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


def _parser() -> _Parser:
    parser = _Parser(
        prog="linloss",
        description="How good is this linear model on this data?",
        epilog=_examples(*_EXAMPLES),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"linloss {linloss.__version__}")
    parser.set_defaults(lang=None)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(
        run: Callable[[argparse.Namespace], None], summary: str, *parts: Callable[[_Parser], Any]
    ) -> None:
        subparser = subparsers.add_parser(
            run.__name__,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=_examples(run.__name__),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        subparser.set_defaults(run=run)
        for add_part in parts:
            add_part(subparser)

    as_json = _option("--json", action="store_true", help="print the result as JSON")
    lang = _option("--lang", choices=["en", "fr"], help="the language of the output")
    plot = _file("--plot", help="save a .png, .svg or .pdf figure")
    by = _columns("--by", help="give a result for each group of rows with the same keys")
    grouped = by, partial(_add_form, more=["csv"]), lang, plot
    table = "with --by, save the groups as .csv, .tsv or .parquet"
    save_table = _file("-o", "--output", help=table)
    target = _column("--target", required=True, help="the observed values, y")
    scored = _add_data, target, _column("--sample-weight", help="how much each row counts")
    save = _file("--save-model", help="save the model as JSON")
    fitted = (
        _columns("--features", help="the inputs that are numbers, x"),
        _columns("--categories", help="the inputs whose levels each get a weight"),
        _option("--no-intercept", dest="intercept", action="store_false", help="hold b at 0"),
        _file("-o", "--output", help=f"save the model as JSON; {table}"),
    )
    models = _option("models", metavar="MODEL", type=_model, nargs="+", help=_MODEL_HELP)
    formats = "a .csv, .tsv, .txt or .parquet file (default: CSV on standard output)"
    predicted = _add_data, _add_model, _file("-o", "--output", help=formats), lang
    command(
        commands.score, "measure a model's errors", *scored, _add_model, save, save_table, *grouped
    )
    name = _option("--name", type=_name, help="the model's name, written under theta")
    rate = _option(
        "--learning-rate",
        metavar="NUMBER",
        type=_number,
        help="also write out the gradient and one step",
    )
    explained = _add_model, name, rate, _add_form, lang, plot
    command(commands.explain, "write the calculation out", *scored, *explained)
    command(commands.fit, "find the model with the least mean loss", *scored, *fitted, *grouped)
    command(commands.compare, "rank several models", *scored, models, save_table, *grouped)
    command(commands.predict, "add a model's estimate to each row", *predicted)
    page = _add_form, lang, _file("-o", "--output", help="save it as .html, .md, .tex or .txt")
    command(commands.lesson, "write a page of a course", _add_data, target, models, *page)
    command(commands.demo, "write that page for two apartment sales", *page)
    command(commands.info, "show the CPU kernel, the threads and the language", as_json)
    return parser


def _examples(*names: str) -> str:
    lines = textwrap.indent("\n".join(_EXAMPLES[name] for name in names), "  ")
    return f"example{'s' * (len(names) > 1)}:\n{lines}"


def _add_data(parser: _Parser) -> None:
    add = parser.add_argument
    # Where models follow, a second file could not be told from one of them.
    how_many = 1 if parser.prog.endswith(("compare", "lesson")) else "+"
    add(
        "data",
        metavar="DATA",
        nargs=how_many,
        help="a file, a folder or a pattern, or - for standard input",
    )
    choice = "stop at a missing value (the default), or skip its row"
    add("--missing", choices=["raise", "skip"], default="raise", help=choice)
    add = parser.add_argument_group("reading options, for what a file leaves open").add_argument
    add("--sheet", metavar="NAME", type=_name, help="the workbook's sheet")
    add("--separator", metavar="CHAR", type=_separator, help="between cells, such as ';' or tab")
    add("--decimal", metavar="CHAR", choices=[".", ","], help="the decimal mark: '.' or ','")
    add("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    add("--totals-row", choices=["exclude", "keep"], help="what to do with rows of totals")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    codes = "more words and numbers that stand for a missing value"
    add("--missing-values", metavar="CODE", type=_name, nargs="+", action=_List, help=codes)


def _add_form(parser: _Parser, more: Sequence[str] = ()) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="print the result as JSON")
    add(
        "--format",
        choices=["text", "markdown", "html", "latex", *more],
        help="how to print the result",
    )
    parser.add_argument("--unit", type=_name, help="the unit of the target")


def _add_model(parser: _Parser) -> None:
    add = parser.add_argument_group("the model: -w and -b, or --model").add_argument
    add("-w", metavar="COLUMN=NUMBER", type=_weight, action="append", help="one for each feature")
    add("-b", metavar="NUMBER", type=_number, help="the intercept")
    add("--model", metavar="MODEL", type=_model, help=_MODEL_HELP)


def _option(*flags: str, **settings: Any) -> Callable[[_Parser], Any]:
    return lambda parser: parser.add_argument(*flags, **settings)


_column = partial(_option, metavar="COLUMN", type=_name)
_columns = partial(_column, nargs="+", action=_List)
_file = partial(_option, metavar="FILE", type=Path)

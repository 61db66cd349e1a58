"""The commands' arguments and help."""

import argparse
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
from linloss._cli.numbers import number, whole_or_word
from linloss._cli.ridge_values import ridge_word

_USAGE_ERROR = 2
_MODEL_HELP = "a saved model, or a column of predictions"
_EXAMPLES = {
    "score": "linloss score sales.csv --target price -w surface=3 -w rooms=10 -b 20",
    "explain": "linloss explain sales.csv --target price --model guess.json --lang fr",
    "fit": "linloss fit sales.csv --target price --features surface rooms -o best.json",
    "cross-validate": (
        "linloss cross-validate rents.csv --target rent --features surface rooms --ridge 0 0.1 1"
    ),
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
    return _parser().parse_args(_mark_negative_numbers(argv or ["--help"]))


def _mark_negative_numbers(argv: Sequence[str]) -> list[str]:
    """Write `-b -2,5` with a true minus sign, since argparse would take it for an option."""
    marked, option = [], ""
    for argument in argv:
        if option in ("-b", "--learning-rate", "--ridge") and re.match(r"-[\d.,]", argument):
            argument = f"−{argument[1:]}"
        elif argument.startswith("-"):
            option = argument
        marked.append(argument)
    return marked


def _name(text: str) -> str:
    """Recover the accents that an ASCII locale could not decode."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _model(text: str) -> Given:
    return Path(text) if is_model_file(text) else _name(text)


def _weight(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    if not name.strip():
        raise argparse.ArgumentTypeError(f"expected COLUMN=NUMBER, as in rooms=10, got {text!r}")
    return _name(name.strip()), number(value)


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
        name = run.__name__.replace("_", "-")
        subparser = subparsers.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=_examples(name),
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
        _option("--standardize", action="store_true", help="apply ridge to standardized features"),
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
        type=number,
        help="also write out the gradient and one step",
    )
    explained = _add_model, name, rate, _add_form, lang, plot
    command(commands.explain, "write the calculation out", *scored, *explained)
    save_fit = _file("-o", "--output", help=f"save the model as JSON; {table}")
    one_fit = *fitted, _add_fit_options, save_fit, *grouped
    command(commands.fit, "find the model with the least mean loss", *scored, *one_fit)
    save_best = _file("-o", "--output", help="save the fit on all rows, at the best ridge, as JSON")
    validated = *fitted, _add_validation_options, save_best, _add_form, lang, plot
    command(commands.cross_validate, "score a fit on held-out rows", *scored, *validated)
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
    add("-b", metavar="NUMBER", type=number, help="the intercept")
    add("--model", metavar="MODEL", type=_model, help=_MODEL_HELP)


def _add_fit_options(parser: _Parser) -> None:
    add = parser.add_argument
    penalty = "add this times the sum of the squared weights to the mean loss"
    add("--ridge", metavar="NUMBER", type=number, default=0, help=penalty)
    kinds = "classical (the default), or robust to errors of unequal sizes"
    add("--standard-errors", metavar="KIND", type=_name, default="classical", help=kinds)
    clusters = "cluster the standard errors by this column's keys"
    add("--cluster", metavar="COLUMN", type=_name, help=clusters)


def _add_validation_options(parser: _Parser) -> None:
    add = parser.add_argument
    values = "the penalties to try, with spaces between them (default: 0)"
    add("--ridge", metavar="NUMBER", type=ridge_word, nargs="+", action=_List, help=values)
    folds = "how many folds (default: 10, or one per group), or loo for one per row"
    add("--folds", metavar="N|loo", type=whole_or_word, help=folds)
    _columns("--by", help="hold out whole groups of rows with the same keys")(parser)
    seed = "settles which rows or groups go to which fold (default: 0)"
    add("--seed", metavar="N", type=whole_or_word, default=0, help=seed)


def _option(*flags: str, **settings: Any) -> Callable[[_Parser], Any]:
    return lambda parser: parser.add_argument(*flags, **settings)


_column = partial(_option, metavar="COLUMN", type=_name)
_columns = partial(_column, nargs="+", action=_List)
_file = partial(_option, metavar="FILE", type=Path)

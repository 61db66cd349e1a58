"""The one rule that says whether inputs may be paired row by row."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from linloss._base.errors import Message, value_error
from linloss._inputs.kinds import is_dask, is_name, is_pandas
from linloss._sources.row_order import reordering_steps

_AT_REST = frozenset([np.ndarray, list, str])


def check_pairing(inputs: Mapping[str, Any]) -> bool:
    """Refuse inputs whose rows may not correspond, and say whether their order is certain.

    Rows are paired by position. That is wrong if pandas indexes tell otherwise, and cannot be
    trusted after a step such as a join, which may give its rows in another order at each run.
    Only Dask collections that come from the very same steps share an order, as they run together.
    """
    if _AT_REST.issuperset(map(type, inputs.values())):
        return True
    parts = dict(_parts_with_rows(inputs))
    check_indexes(parts)
    steps = {label: reordering_steps(part) for label, part in parts.items()}
    unsettled = next((label for label in parts if steps[label]), None)
    if unsettled is None:
        return True
    run_together = is_dask(inputs["X"])
    for label in parts:
        shares_order = run_together and label in inputs and steps[label] == steps[unsettled]
        if label != unsettled and not shares_order:
            raise value_error(
                "{unsettled} cannot be paired row by row with {label}, because it comes from a "
                "join, a grouping or another step that may give its rows in any order: pass one "
                "table as X and name its columns, or {way_out}",
                unsettled=unsettled,
                label=label,
                way_out=keep_in_memory(),
            )
    return False


def uncertain_order() -> ValueError:
    """Build the error for a result per row, which the user could not pair with the rows."""
    return value_error(
        "a result per row could not be paired with the rows of X, because X comes from a join, a "
        "grouping or another step that may give its rows in any order: {way_out}",
        way_out=keep_in_memory(),
    )


def keep_in_memory() -> str:
    return Message(
        "run the query first, with .collect() in Polars, .persist() in Dask or .to_arrow_table() "
        "in DuckDB"
    )


def check_indexes(inputs: Mapping[str, Any]) -> None:
    """Refuse pandas objects of one length whose indexes differ."""
    if "pandas" not in sys.modules:
        return
    indexed = [(label, part.index) for label, part in _parts_with_rows(inputs) if is_pandas(part)]
    for label, index in indexed[1:]:
        first_label, first = indexed[0]
        if len(index) == len(first) and not index.equals(first):
            raise value_error(
                "{first_label} and {label} have different pandas indexes: align them with "
                ".reindex(), or pass .to_numpy() to pair them by position",
                first_label=first_label,
                label=label,
            )


def _parts_with_rows(inputs: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield each input under its label, and each column of a dict as an input of its own."""
    for label, given in inputs.items():
        if isinstance(given, Mapping):
            yield from ((f"{label}[{name!r}]", column) for name, column in given.items())
        elif label == "X" or not is_name(given):
            yield label, given

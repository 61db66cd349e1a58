"""Take the answer out of linloss's results, which the command line prints as JSON too."""

from typing import Any

import numpy as np

from benchmarks.answers import SCORE_FIELDS
from benchmarks.cases import Array, Case


def answer_of_fields(case: Case, fields: dict[str, Any]) -> tuple[Any, ...]:
    """`fields` is a result's `to_dict()`."""
    if "groups" in fields:
        return tuple(zip(*(answer_of_fields(case, one) for one in fields["groups"]), strict=True))
    if case.verb != "fit":
        names = {"score": SCORE_FIELDS, "compare": ("mean_loss", "gap_standard_error")}
        return tuple(_values(fields[name]) for name in names.get(case.verb, ["mean_loss"]))
    w = _values(fields["w"])
    if case.levels:
        return w[: case.d], fields["b"], np.concatenate(w[case.d :])
    return (_values(fields["w_standard_error"]), w) if case.robust else ([*w, fields["b"]],)


def answer_of_columns(case: Case, columns: dict[str, Array]) -> tuple[Any, ...]:
    """`columns` is that of `Groups`."""
    if case.verb == "score":
        return tuple(columns[name] for name in SCORE_FIELDS)
    w = [values for name, values in columns.items() if name.startswith("w[")]
    return (np.column_stack([*w, columns["b"]]),)


def _values(field: Any) -> Any:
    return list(map(_values, field.values())) if isinstance(field, dict) else field

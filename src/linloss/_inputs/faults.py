"""The errors that only reading the rows reveals."""

import numpy as np

from linloss._base.errors import Argument, Option, value_error
from linloss._base.types import Floats
from linloss._core import Totals
from linloss._inputs.data import Data
from linloss._sources.coder import MISSING, Coder
from linloss._sources.keys import Codes, Key
from linloss._sources.source import Rows
from linloss._sources.table import Place, list_names, name_value

# Below this, the squares of the errors come too close to the end of float64 to keep their digits.
SMALLEST_MEAN_LOSS = 1e-290
_LEVELS_SHOWN = 8


def check_rows(rows: Rows, place: Place, data: Data) -> None:
    """Raise for the first bad value among these rows."""
    faults = []
    for order, (role, values) in enumerate(zip(rows._fields, rows, strict=True)):
        if values is not None:
            bad = np.isinf(values) if data.skip else ~np.isfinite(values)
            if role == "sample_weight":
                bad |= values < 0
            if np.count_nonzero(bad):
                row, *column = map(int, np.unravel_index(bad.argmax(), bad.shape))
                faults.append((row, order, role, column, values[row, *column]))
    if not faults:
        return
    row, _, role, column, value = min(faults)
    name = data.named_roles.get(role)
    if column:
        name = data.names[column[0]] if data.names else column[0]
    parts = {"role": Argument(role), "place": name_value(place(row), name), "value": value}
    if np.isnan(value):
        raise _missing_value(parts["role"], parts["place"])
    if np.isinf(value):
        raise value_error(
            "{role} must be finite, got {value} at {place}: correct that row", **parts
        )
    raise value_error("{role} must not be negative, got {value} at {place}", **parts)


def check_codes(role: Key, codes: Codes, coder: Coder, place: Place, skip: bool) -> None:
    """Raise for the first key that is refused or, unless such rows are skipped, has no code."""
    rows = np.flatnonzero(codes < 0)
    gaps, firsts = np.unique(codes[rows], return_index=True)
    for row, code in sorted(zip(rows[firsts].tolist(), gaps.tolist(), strict=True)):
        value, reason = (None, None) if code == MISSING else coder.refusal(code)
        if skip and reason is None:
            continue
        where, argument = name_value(place(row), role.name), Argument(role.argument)
        if code == MISSING:
            raise _missing_value(argument, where)
        if reason is not None:
            raise refused_key(role, value, place(row), reason)
        raise value_error(
            "the level {value!r} at {place} has no weight, unlike {levels}: fit the model on rows "
            "that have it, or pass {option} to leave such rows out",
            value=value,
            place=where,
            levels=list_names(coder.keys, _LEVELS_SHOWN) or "∅",
            option=Option("missing", "skip"),
        )


def refused_key(role: Key, value: object, row: str, reason: str) -> ValueError:
    return value_error(
        "{role} has the value {value} at {place}, but {reason}",
        role=Argument(role.argument),
        value=f"{value!r:.60}" if isinstance(value, str) else f"{value!s:.60}",
        place=name_value(row, role.name),
        reason=reason,
    )


def _missing_value(role: Argument, place: str) -> ValueError:
    return value_error(
        "{role} has a missing value at {place}: fill it in, or pass {option} to leave such rows "
        "out",
        role=role,
        place=place,
        option=Option("missing", "skip"),
    )


def check_counts(n: int, n_skipped: int, n_missing: int) -> None:
    """Raise if there is nothing to average. The skipped rows include those with a missing value."""
    if n:
        return
    if n_weightless := n_skipped - n_missing:
        raise value_error(
            "{role} must be positive somewhere, got 0 in all {n} rows used",
            role=Argument("sample_weight"),
            n=n_weightless,
        )
    if n_missing:
        raise value_error(
            "no rows are left: all {n_missing} have a missing value", n_missing=n_missing
        )
    raise no_rows()


def finite(results: Floats) -> Floats:
    """Pass results on, unless one has overflowed."""
    if not np.isfinite(results).all():
        raise overflow()
    return results


def check_underflow(mean_losses: Floats, max_errors: Floats) -> None:
    """Raise if errors that are not 0 have squares too small to take a root of, or to rank."""
    if np.count_nonzero(max_errors[mean_losses < SMALLEST_MEAN_LOSS]):
        raise value_error(
            "the losses underflow float64, as the errors are below about 1e-145: use smaller units "
            "for y"
        )


def no_rows() -> ValueError:
    return value_error("{X} must have at least one row, got no rows", X=Argument("X"))


def overflow() -> ValueError:
    return value_error(
        "the result overflows float64, though every input is finite: use larger units for X and y, "
        "or a smaller θ"
    )


def underflow() -> ValueError:
    return value_error(
        "the sums of a group or of a level underflow float64, as its values or its sample weights "
        "are too close to 0: use smaller units, or weights that are less unequal"
    )


def gradients_of(totals: Totals) -> Floats:
    try:
        return totals.gradients()
    except OverflowError:
        raise overflow() from None


def check_can_read_twice(data: Data, verb: str) -> None:
    if data.source.once:
        raise value_error(
            "{verb} reads X twice, but this stream can be read only once: pass a table, as from "
            ".read_all(), or a file",
            verb=verb,
        )

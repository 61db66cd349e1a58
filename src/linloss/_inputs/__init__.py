"""Every rule and message about the arguments."""

from linloss._inputs.data import NO_Y, Data, check_data, check_features, check_ordered
from linloss._inputs.faults import (
    SMALLEST_MEAN_LOSS,
    check_counts,
    check_rows,
    check_underflow,
    finite,
    no_rows,
    overflow,
)
from linloss._inputs.line_up import Candidates, Offer, line_up
from linloss._inputs.out import check_out
from linloss._inputs.own_column import check_not_own_column
from linloss._inputs.pairing import uncertain_order
from linloss._inputs.theta import Thetas, check_named_thetas, check_one_theta, check_theta

__all__ = [
    "NO_Y",
    "SMALLEST_MEAN_LOSS",
    "Candidates",
    "Data",
    "Offer",
    "Thetas",
    "check_counts",
    "check_data",
    "check_features",
    "check_named_thetas",
    "check_not_own_column",
    "check_one_theta",
    "check_ordered",
    "check_out",
    "check_rows",
    "check_theta",
    "check_underflow",
    "finite",
    "line_up",
    "no_rows",
    "overflow",
    "uncertain_order",
]

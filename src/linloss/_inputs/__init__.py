"""Every rule and message about the arguments."""

from linloss._inputs.data import Data, check_data, check_features
from linloss._inputs.faults import check_counts, check_rows, finite, no_rows, overflow
from linloss._inputs.out import check_out
from linloss._inputs.theta import (
    Candidates,
    check_one_theta,
    check_theta,
    for_summary,
    stack_thetas,
)

__all__ = [
    "Candidates",
    "Data",
    "check_counts",
    "check_data",
    "check_features",
    "check_one_theta",
    "check_out",
    "check_rows",
    "check_theta",
    "finite",
    "for_summary",
    "no_rows",
    "overflow",
    "stack_thetas",
]

"""The best θ of any moments, with categories or without."""

from typing import TYPE_CHECKING, TypeAlias

from linloss._algebra.solution import Solved, best_thetas
from linloss._algebra.stack import Stack
from linloss._inputs.method import Method

if TYPE_CHECKING:
    from linloss._algebra.level_moments import LevelMoments

# Groups are solved many at a time or, if they have categories, one by one.
Solvable: TypeAlias = "Stack | LevelMoments"


def solve(moments: Solvable, method: Method) -> Solved:
    if isinstance(moments, Stack):
        return best_thetas(moments, method)
    # This is imported at its first use, to keep `import linloss` quick.
    from linloss._algebra.level_solution import best_theta_with_levels

    return best_theta_with_levels(moments, method)

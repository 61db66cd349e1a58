"""Type names shared by the whole package."""

from collections.abc import Hashable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Missing: TypeAlias = Literal["raise", "skip"]
Names: TypeAlias = tuple[Hashable, ...]

# What users pass is open-ended (lists, arrays, frames, paths, names), and is checked at run time.
DataLike: TypeAlias = Any
ParameterLike: TypeAlias = Any
KeysLike: TypeAlias = Any
# A float for one θ, an array for K candidates.
PerCandidate: TypeAlias = Any

from collections.abc import Callable
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]

_Codes: TypeAlias = NDArray[np.int32]

TILE_ROWS: int
N_COPIES: int

@final
class Kernel:
    name: str
    def __init__(self, name: str) -> None: ...

@final
class Batch:
    n_rows: int
    n_features: int
    def __init__(self, n_rows: int, X: Any, y: Any = None, sample_weight: Any = None) -> None: ...
    def copy_rows(self, start: int, stop: int) -> dict[str, _Floats]: ...
    def inputs(self) -> tuple[Any, Any, Any]: ...
    def arrow_memory(self) -> list[NDArray[Any]]: ...

@final
class Totals:
    n: int
    n_skipped: int
    n_missing: int
    weight: float
    weight_exponent: int
    def __add__(self, other: Totals) -> Totals: ...
    def means(self) -> dict[str, _Floats]: ...
    def gradients(self) -> _Floats: ...
    def exact_sums(self) -> _Floats: ...
    def peaks(self) -> tuple[_Floats, NDArray[np.int64]]: ...
    def moments(self) -> tuple[_Floats, _Floats]: ...

@final
class Adding:
    has_further_codes: bool
    def __init__(
        self,
        terms: str,
        columns: NDArray[np.intp],
        codes: _Codes,
        copies: _Floats,
        table: _Floats,
        weighted: bool,
        weight_scale: float,
        rows_before: int,
    ) -> None: ...
    def add(self, rows: _Floats, first_row: int, to_copies: bool) -> None: ...

@final
class Job:
    block_rows: int
    n_outputs: int
    def __init__(
        self,
        task: str,
        w: _Floats,
        b: _Floats,
        skip: bool = False,
        constants: _Floats | None = None,
        levels: dict[int, _Floats] | None = None,
    ) -> None: ...
    def start(self) -> Totals: ...
    def run(
        self,
        batch: Batch,
        totals: Totals,
        out: _Floats | None = None,
        rows: range | None = None,
        addings: tuple[Adding, ...] = (),
    ) -> range | None: ...

@final
class Numbering:
    def __len__(self) -> int: ...
    def look_up(
        self,
        numbers: NDArray[Any],
        seconds: _Codes | None,
        absent: NDArray[np.bool_] | None,
        codes_by_position: _Codes | None,
    ) -> tuple[_Codes, NDArray[np.intp]]: ...

def summary_totals(
    n: int,
    n_skipped: int,
    n_missing: int,
    weight: float,
    weight_exponent: int,
    means: _Floats,
    R: _Floats,
) -> Totals: ...
def deal_folds(n_folds: int, seed: int, first_row: int, n_rows: int) -> _Codes: ...
def vector_lengths(vectors: _Floats) -> _Floats: ...
def back_substitute(R: _Floats, columns: _Floats) -> _Floats: ...
def centred_sums(sums: _Floats, means: _Floats, means_lo: _Floats) -> _Floats: ...
def padded(n: int) -> int: ...
def count_sums(terms: str, n_columns: int) -> int: ...
def add_to_records(sums: _Floats, codes: _Codes, terms: _Floats) -> None: ...
def factor_within_levels(
    products: _Floats, level_sums: _Floats, level_weights: _Floats, noise: _Floats
) -> _Floats: ...
def translate(codes: _Codes, codes_by_position: _Codes) -> None: ...
def floats_from_list(values: Any) -> _Floats | None: ...
def reads_in_place(values: Any) -> bool: ...
def runnable_kernels() -> tuple[str, ...]: ...
def use_settings(
    get_chosen_kernel: Callable[[], Kernel | None],
    get_default_kernel: Callable[[], Kernel],
    get_thread_count: Callable[[], int],
) -> None: ...
def shortcut(
    task: str, X: Any, y: Any, w: Any, b: Any, sample_weight: Any, missing: Any
) -> Any: ...

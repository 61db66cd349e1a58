# The one source of every build. Each file uses only those above it.

from cython cimport floating, view
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, NAN, fabs, frexp, ldexp, sqrt
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
)
from libc.string cimport memcpy, memset

from linloss._core._driver cimport *
from linloss._core.lanes cimport *

include "formulas.pxi"
include "sums.pxi"
include "widen.pxi"
include "rows.pxi"
include "columns.pxi"
include "tile.pxi"
include "predict.pxi"
include "gaps.pxi"
include "moments.pxi"
include "precise.pxi"
include "merge.pxi"
include "tasks.pxi"
include "block.pxi"

cdef Kernel built = Kernel(__name__.rpartition("_")[2])
built.loops = Loops(scratch_size, run_block, copy_rows, merge)
kernel = built

# The one source of every build of the loops. Start reading at loop.pxi.

from cython cimport floating, view
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, NAN, fabs, frexp, ldexp, sqrt
from libc.stdint cimport (
    int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
)
from libc.string cimport memcpy, memset

from linloss._core._driver cimport *
from linloss._core.lanes cimport *

include "kernel/sizes.pxi"
include "kernel/widen.pxi"
include "kernel/tile.pxi"
include "kernel/sums.pxi"
include "kernel/wide.pxi"
include "kernel/rows.pxi"
include "kernel/columns.pxi"
include "kernel/predict.pxi"
include "kernel/missing.pxi"
include "kernel/dots.pxi"
include "kernel/moments.pxi"
include "kernel/merge.pxi"
include "kernel/block.pxi"
include "kernel/by_code.pxi"
include "kernel/factor.pxi"

cdef Kernel built = Kernel(__name__.rpartition("_")[2])
built.loops = Loops(scratch_size, run_block, copy_rows, merge, add_share, factor_products)
kernel = built


cdef add_task(OnTile on_tile, Task task):
    task.on_tile = <void*>on_tile
    built.tasks[task.name] = task


include "loop.pxi"
include "tasks/per_row.pxi"
include "tasks/score.pxi"
include "tasks/copy.pxi"
include "tasks/gradient.pxi"
include "tasks/gap.pxi"
include "tasks/summary.pxi"
include "tasks/gram.pxi"
include "tasks/precise_gradient.pxi"

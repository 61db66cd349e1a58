# What the driver, built once, shares with the loops, built once per instruction set.

from cython cimport view
from libc.stdint cimport int64_t

cdef enum:
    LANES = 8
    STRIP = 64  # A short tile is padded to whole strips.
    TILE = 256  # Rows handled together. Sums are pairwise within a tile.
    PITCH = 264  # Doubles from one scratch column to the next, so that they share no cache set.
    PANEL = 32  # Columns loaded together.
    GROUP = 128  # Candidates that share one loading of a tile.

cpdef enum Task:
    PREDICT
    LOSSES
    MEAN_LOSS
    SCORE
    GRADIENT
    GAP
    PRECISE_GRADIENT
    SUMMARY

cdef enum Kind:
    KIND_FLOAT64
    KIND_FLOAT32
    KIND_FLOAT16
    KIND_LONG_DOUBLE
    KIND_INT8
    KIND_INT16
    KIND_INT32
    KIND_INT64
    KIND_UINT8
    KIND_UINT16
    KIND_UINT32
    KIND_UINT64
    KIND_BOOL
    KIND_BIT

# The struct of Arrow's C data interface.
cdef struct ArrowArray:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    const void** buffers
    void* children
    void* dictionary
    void (*release)(ArrowArray*) noexcept nogil
    void* private_data

# Consecutive rows of one column, or of all the columns of a matrix. Strides are in bytes.
cdef struct Segment:
    const char* values
    Py_ssize_t first_row
    Py_ssize_t end_row
    Py_ssize_t stride
    Py_ssize_t column_stride
    Kind kind
    Py_ssize_t item_size
    bint swapped
    bint unaligned
    bint is_plain  # Contiguous, and with none of these complications.
    const char* mask  # NumPy: a byte that is set where the value is missing.
    Py_ssize_t mask_stride
    Py_ssize_t mask_column_stride
    const unsigned char* validity  # Arrow: a bit that is set where the value is present.
    ArrowArray arrow

cdef struct Column:
    Py_ssize_t first_segment
    Py_ssize_t n_segments  # 0 for a column that is not given.

cdef enum Layout:
    SCATTERED
    BY_ROW  # A matrix of floats whose rows are contiguous.
    BY_COLUMN  # One whose columns are.
    BY_ROW_TO_WIDEN  # A matrix of another type whose rows are contiguous.

cdef class Batch:
    cdef readonly Py_ssize_t n_rows
    cdef readonly Py_ssize_t n_features
    cdef Layout layout
    cdef bint is_float32
    cdef const double[:, :] X64
    cdef const float[:, :] X32
    cdef Column matrix
    cdef Column* columns  # Instead of the matrix, for a table.
    cdef Column y
    cdef Column sample_weight
    cdef Segment* segments
    cdef Py_ssize_t n_segments
    cdef Py_ssize_t capacity
    cdef object X_owner, y_owner, sample_weight_owner, mask_owners

# A number held as hi + lo, which carries about 32 digits.
cdef struct Sum:
    double hi
    double lo

cdef struct Peak:
    double value
    double rows_through  # Position of its row plus one: 0 means no row yet.

# The totals of one group of candidates are a slot: this header, then the arrays of a Shape.
cdef struct Slot:
    double n
    double n_skipped
    double n_positive
    double weight_exponent  # Sample weights were divided by 2 to this power.
    Sum weight

cdef struct Shape:
    Py_ssize_t n_candidates
    Py_ssize_t group_size
    Py_ssize_t n_groups
    Py_ssize_t sums_per_candidate
    Py_ssize_t n_peaks
    Py_ssize_t n_moments  # Columns whose means and triangular factor R are kept.
    int weight_degree  # The power of the sample weights in the sums.
    Py_ssize_t slot_bytes

cdef inline Sum* sums_of(const Slot* slot) noexcept nogil:
    return <Sum*>(slot + 1)

cdef inline Peak* peaks_of(const Shape* shape, const Slot* slot) noexcept nogil:
    return <Peak*>(sums_of(slot) + shape.group_size * shape.sums_per_candidate)

cdef inline Sum* means_of(const Shape* shape, const Slot* slot) noexcept nogil:
    return <Sum*>(peaks_of(shape, slot) + shape.n_peaks)

cdef inline Sum* triangle_of(const Shape* shape, const Slot* slot) noexcept nogil:
    return means_of(shape, slot) + shape.n_moments

cdef class Job:
    cdef Task task
    cdef Shape shape
    cdef Py_ssize_t n_features
    cdef Py_ssize_t block_rows
    cdef bint skip
    cdef const double[:, ::view.contiguous] w
    cdef const double[::1] b_values
    cdef double[:, ::1] own_row  # For the shortcut, which copies a short w here.
    cdef double only_b
    cdef const double* b
    cdef const double[::1] mean_losses  # For GAP, with the position of the best.
    cdef Py_ssize_t best

cdef struct Output:
    char* values
    Py_ssize_t stride
    Py_ssize_t column_stride

# One thread's side of a run.
cdef struct Worker:
    double* scratch
    Output out
    bint expects_gaps
    Py_ssize_t claimed_end  # It will take every row up to this one.
    Py_ssize_t span_start  # The rows whose ŷ it has computed ahead.
    Py_ssize_t span_end
    Py_ssize_t effort  # Values handled since `keep_going` was last asked.
    bint (*keep_going)(Worker*) noexcept nogil

cdef struct Loops:
    Py_ssize_t (*scratch_size)(const Shape*, Py_ssize_t) noexcept nogil
    void (*run_block)(Job, Batch, Worker*, Py_ssize_t, Py_ssize_t, Slot*) noexcept nogil
    void (*copy_rows)(Batch, Py_ssize_t, Py_ssize_t, double*) noexcept nogil
    bint (*merge)(const Shape*, Slot*, Slot*, double*) noexcept nogil

cdef class Kernel:
    cdef readonly str name
    cdef Loops loops

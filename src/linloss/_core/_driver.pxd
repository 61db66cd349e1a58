# What the driver, built once, shares with the loops, built once per instruction set.

from cython cimport view
from libc.stdint cimport int32_t, int64_t

cdef enum:
    LANES = 8  # Rows that one vector operation handles.
    STRIP = 64  # A short tile is padded to a multiple of this many rows.
    TILE = 256  # Rows that are handled together, and whose values stay in the nearest cache.
    PITCH = 264  # Doubles from one scratch column to the next, so that they share no cache set.
    PANEL = 32  # Columns of a tile that are loaded together.
    PACK = 128  # Candidates that share one loading of a tile.
    COPIES = 8  # The records of the first groups or levels are kept this many times over.
    FEW_MOMENTS = 16  # More columns than this are factorised eight at a time.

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
    bint is_plain  # The values are contiguous, aligned, native and all present.
    const char* mask  # NumPy: a byte that is set where the value is missing.
    Py_ssize_t mask_stride
    Py_ssize_t mask_column_stride
    const unsigned char* validity  # Arrow: a bit that is set where the value is present.
    ArrowArray arrow

# The segments that make up one column, or a matrix.
cdef struct SegmentRange:
    Py_ssize_t first_segment
    Py_ssize_t n_segments  # 0 for a column that is not given.

cdef enum MemoryOrder:
    SCATTERED
    BY_ROW  # A matrix of floats whose rows are contiguous.
    BY_COLUMN  # A matrix of floats whose columns are contiguous.
    BY_ROW_TO_WIDEN  # A matrix of another type whose rows are contiguous.

cdef class Batch:
    cdef readonly Py_ssize_t n_rows
    cdef readonly Py_ssize_t n_features
    cdef MemoryOrder order
    cdef bint is_float32
    cdef const double[:, :] X64
    cdef const float[:, :] X32
    cdef SegmentRange matrix
    cdef SegmentRange* columns  # A table has these in place of the matrix.
    cdef SegmentRange y
    cdef SegmentRange sample_weight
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
    double rows_through  # The position of its row plus one, or 0 if there is no row yet.

# A slot holds the totals of one pack of candidates. This header comes first, and is followed by
# the sums, the peaks, the means and the triangular factor, in the numbers that a Shape gives.
cdef struct Slot:
    double n_rows
    double n_missing  # Rows that lack a value.
    double n_used  # Rows that have all their values, and some weight.
    double weight_exponent  # Sample weights were divided by 2 to this power.
    Sum weight

cdef struct Shape:
    Py_ssize_t n_candidates
    Py_ssize_t n_features
    Py_ssize_t pack_size
    Py_ssize_t n_packs
    Py_ssize_t sums_per_candidate
    Py_ssize_t n_peaks
    Py_ssize_t n_moments  # Columns whose means and triangular factor R are kept.
    Py_ssize_t n_held  # Scratch columns that are needed at once, padding included.
    int weight_degree  # The power of the sample weights in the sums.
    Py_ssize_t slot_bytes

cdef inline Sum* sums_of(const Slot* slot) noexcept nogil:
    return <Sum*>(slot + 1)

cdef inline Peak* peaks_of(const Shape* shape, const Slot* slot) noexcept nogil:
    return <Peak*>(sums_of(slot) + shape.pack_size * shape.sums_per_candidate)

cdef inline Sum* means_of(const Shape* shape, const Slot* slot) noexcept nogil:
    return <Sum*>(peaks_of(shape, slot) + shape.n_peaks)

cdef inline Sum* triangle_of(const Shape* shape, const Slot* slot) noexcept nogil:
    return means_of(shape, slot) + shape.n_moments

cdef class Task:
    cdef readonly str name
    cdef tuple sums
    cdef bint sums_per_parameter, sums_per_pair, holds_all_columns, keeps_peak
    cdef bint moments_of_x, moments_of_y
    cdef bint writes_rows, copies_roles, needs_y, needs_y_hat
    cdef int weight_degree
    cdef void* on_tile  # The function that does its work on a tile.

cdef class Job:
    cdef Kernel kernel
    cdef Task task
    cdef Shape shape
    cdef readonly Py_ssize_t block_rows
    cdef bint skip
    cdef const double[:, ::view.contiguous] w
    cdef const double[::1] b_values
    cdef double[:, ::1] own_row  # For the shortcut, which copies a short w here.
    cdef double only_b
    cdef const double* b
    cdef const double[::1] constants  # Any other numbers that the task needs.
    cdef dict levels  # What the job was given for its categories.
    cdef bint has_levels
    # For each candidate, the weights of all categories' levels. A NaN comes before each category.
    cdef const double[:, ::1] level_weights
    cdef const Py_ssize_t[:, ::1] level_spans  # Each column's first level there, and how many.

cdef struct Output:
    char* values
    Py_ssize_t stride
    Py_ssize_t column_stride
    Py_ssize_t first_row  # The row of the batch that is written first.

# What one thread keeps while it works on a batch.
cdef struct Worker:
    double* scratch
    Output out
    bint expects_missing  # Its last block had a missing value, so it looks for them at once.
    Py_ssize_t claimed_end  # The thread will take every row up to this one.
    Py_ssize_t span_start  # The rows whose ŷ it has computed ahead.
    Py_ssize_t span_end
    Py_ssize_t effort  # Values handled since `keep_going` was last asked.
    bint (*keep_going)(Worker*) noexcept nogil

cdef enum Terms:
    SUMS
    PRODUCTS
    SCORES

# This starts the record of a group or of a level.
cdef struct Counts:
    double n_rows
    double n_used
    Peak peak

# Rows that are to be added to the records of their codes.
cdef struct Tallying:
    Terms terms
    Py_ssize_t n_terms  # For each row, padding included.
    Py_ssize_t n_sums  # For each code, padding included.
    double* table
    Py_ssize_t first_code  # Only the rows with a code from this one up to `n_codes` are taken.
    Py_ssize_t n_codes
    int n_shares
    int share_shift  # A code's share is in its bits from this one on.
    const int32_t* codes
    Py_ssize_t n_rows
    double rows_before
    const double* rows
    Py_ssize_t pitch  # From one column of the rows to the next.
    const Py_ssize_t* columns  # Those that give the terms, and then that of s.
    Py_ssize_t n_columns
    bint weighted  # If not, s is 1, or 0 in a row that is skipped.
    double weight_scale

# The sums of one set of rows, and where their factor goes.
cdef struct Factoring:
    Py_ssize_t n_columns
    Py_ssize_t pitch
    Py_ssize_t n_levels
    double* products
    double* level_sums
    const double* level_weights
    double noise
    double* scratch
    double* R
    bint (*is_interrupted)(const Factoring*) noexcept nogil
    void* interruptions  # A list that receives what a signal handler raises.

cdef struct Loops:
    Py_ssize_t (*scratch_size)(const Shape*) noexcept nogil
    void (*run_block)(Job, Batch, Worker*, Py_ssize_t, Py_ssize_t, Slot*) noexcept nogil
    void (*copy_rows)(
        Batch, SegmentRange, Py_ssize_t, Py_ssize_t, Py_ssize_t, double*
    ) noexcept nogil
    bint (*merge)(const Shape*, Slot*, Slot*, double*) noexcept nogil
    void (*add_share)(const Tallying*, int, double*) noexcept nogil
    void (*factor_products)(const Factoring*) noexcept nogil

cdef class Kernel:
    cdef readonly str name
    cdef Loops loops
    cdef dict tasks

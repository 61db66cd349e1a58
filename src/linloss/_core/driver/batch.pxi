# A batch describes rows where they lie; nothing is copied.

cdef dict KINDS = {
    ("f", 8): KIND_FLOAT64, ("f", 4): KIND_FLOAT32, ("f", 2): KIND_FLOAT16,
    ("i", 1): KIND_INT8, ("i", 2): KIND_INT16, ("i", 4): KIND_INT32, ("i", 8): KIND_INT64,
    ("u", 1): KIND_UINT8, ("u", 2): KIND_UINT16, ("u", 4): KIND_UINT32, ("u", 8): KIND_UINT64,
    ("f", 16): KIND_LONG_DOUBLE, ("b", 1): KIND_BOOL,
}

cdef struct Buffer:
    char* values
    Py_ssize_t item_size
    Py_ssize_t n_rows
    Py_ssize_t stride
    Py_ssize_t n_columns
    Py_ssize_t column_stride


@cython.final
@cython.no_gc
cdef class Batch:
    """Rows of X, and maybe of y and the sample weights.

    X is a 2-D array or a list of columns. A column is a 1-D array or has `__arrow_c_stream__`.
    Arrays may be masked.
    """

    def __init__(self, Py_ssize_t n_rows, X, y=None, sample_weight=None):
        describe(self, n_rows, X, y, sample_weight)

    def __dealloc__(self):
        cdef Py_ssize_t i
        for i in range(self.n_segments):
            if self.segments[i].arrow.release:
                self.segments[i].arrow.release(&self.segments[i].arrow)
        free(self.segments)
        free(self.columns)

    def copy_rows(self, Py_ssize_t start, Py_ssize_t stop):
        """Copy some rows in float64, by role, with NaN where a value is missing."""
        if not 0 <= start < stop <= self.n_rows:
            raise IndexError(f"no rows from {start} to {stop}")
        cdef Kernel kernel = kernel_in_force()
        cdef Py_ssize_t i
        cdef SegmentRange column
        cdef double[::1] values
        copies = {"X": empty((stop - start, self.n_features), order="F")}
        cdef double[::1, :] X = copies["X"]
        for i in range(self.n_features):
            column = self.columns[i] if self.columns else self.matrix
            kernel.loops.copy_rows(self, column, 0 if self.columns else i, start, stop, &X[0, i])
        for role, column in (("y", self.y), ("sample_weight", self.sample_weight)):
            if column.n_segments:
                values = copies[role] = empty(stop - start)
                kernel.loops.copy_rows(self, column, 0, start, stop, &values[0])
        return copies

    def inputs(self):
        """Give X, y and the sample weights as the batch was given them."""
        X = list(self.X_owner) if self.columns else self.X_owner
        return X, self.y_owner, self.sample_weight_owner

    def arrow_memory(self):
        """Views of the bytes in which the Arrow values lie, valid while the batch lives."""
        cdef Segment segment
        return [
            np.asarray(<char[:segment.arrow.length * segment.item_size]><char*>segment.values)
            for segment in self.segments[:self.n_segments]
            if segment.arrow.release and segment.item_size
        ]


cdef int describe(Batch batch, Py_ssize_t n_rows, X, y, sample_weight) except -1:
    cdef Py_ssize_t i
    batch.n_rows = n_rows
    batch.X_owner, batch.y_owner, batch.sample_weight_owner = X, y, sample_weight
    if type(X) is list:
        batch.X_owner = tuple(X)
        batch.n_features = len(X)
        batch.columns = <SegmentRange*>allocated(calloc(batch.n_features + 1, sizeof(SegmentRange)))
        for i in range(batch.n_features):
            add_column(batch, &batch.columns[i], X[i])
    else:
        add_matrix(batch, X)
    if y is not None:
        add_column(batch, &batch.y, y)
    if sample_weight is not None:
        add_column(batch, &batch.sample_weight, sample_weight)
    return 0


cdef inline void* allocated(void* memory) except NULL:
    if not memory:
        raise MemoryError("linloss could not get its working memory: try fewer keys or threads")
    return memory


cdef Segment* add_segment(Batch batch, SegmentRange* column, Py_ssize_t n_rows) except NULL:
    cdef Segment* segment
    if batch.n_segments == batch.capacity:
        batch.segments = <Segment*>allocated(
            realloc(batch.segments, (2 * batch.capacity + 3) * sizeof(Segment))
        )
        batch.capacity = 2 * batch.capacity + 3
    segment = batch.segments + batch.n_segments
    memset(segment, 0, sizeof(Segment))
    if column.n_segments:
        segment.first_row = (segment - 1).end_row
    else:
        column.first_segment = batch.n_segments
    segment.end_row = segment.first_row + n_rows
    column.n_segments += 1
    batch.n_segments += 1
    return segment


cdef void place_values(
    Segment* segment, Kind kind, Py_ssize_t item_size, const char* values,
    Py_ssize_t stride, Py_ssize_t column_stride,
) noexcept:
    segment.kind, segment.item_size, segment.values = kind, item_size, values
    segment.stride, segment.column_stride = stride, column_stride
    segment.unaligned = (<size_t>values | stride | column_stride) & (item_size - 1) != 0
    segment.is_plain = stride == item_size and not segment.unaligned


cdef int locate(array, int ndim, Buffer* buffer) except -1:
    """Find an array's values. The caller keeps the array alive."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_STRIDES)
    cdef bint fits = view.ndim == ndim
    if fits:
        buffer[0] = Buffer(<char*>view.buf, view.itemsize, view.shape[0], view.strides[0], 1, 0)
        if ndim == 2:
            buffer.n_columns, buffer.column_stride = view.shape[1], view.strides[1]
    PyBuffer_Release(&view)
    if not fits:
        raise ValueError(f"expected an array of {ndim} dimensions")
    return 0


cdef Py_ssize_t add_array(Batch batch, SegmentRange* column, array, int ndim) except -1:
    """Describe an array of any real type, masked or not, and return its width."""
    cdef Buffer buffer
    cdef Segment* segment
    cdef Kind kind = KIND_FLOAT64
    dtype = array.dtype
    if dtype is FLOAT32:
        kind = KIND_FLOAT32
    elif dtype is not FLOAT64:
        if (code := (dtype.kind, dtype.itemsize)) not in KINDS:
            raise TypeError(f"expected real numbers, got {dtype}")
        kind = KINDS[code]
    locate(array, ndim, &buffer)
    segment = add_segment(batch, column, buffer.n_rows)
    place_values(
        segment, kind, buffer.item_size, buffer.values, buffer.stride, buffer.column_stride
    )
    segment.swapped = dtype is not FLOAT64 and not dtype.isnative
    if type(array) is not ndarray and isinstance(mask := getattr(array, "mask", None), ndarray):
        batch.mask_owners = mask, batch.mask_owners
        locate(mask, ndim, &buffer)
        segment.mask = buffer.values
        segment.mask_stride, segment.mask_column_stride = buffer.stride, buffer.column_stride
    segment.is_plain &= not (segment.swapped or segment.mask)
    return buffer.n_columns


cdef int add_matrix(Batch batch, X) except -1:
    batch.n_features = add_array(batch, &batch.matrix, X, 2)
    cdef const Segment* segment = batch.segments + batch.matrix.first_segment
    batch.is_float32 = segment.kind == KIND_FLOAT32
    cdef bint is_float = batch.is_float32 or segment.kind == KIND_FLOAT64
    if batch.n_features == 0 or segment.unaligned or segment.swapped or segment.mask:
        batch.order = SCATTERED
    elif segment.stride == segment.item_size:
        batch.order = BY_COLUMN if is_float else SCATTERED
    elif segment.column_stride == segment.item_size:
        batch.order = BY_ROW if is_float else BY_ROW_TO_WIDEN
    if batch.order == BY_ROW or batch.order == BY_COLUMN:
        if batch.is_float32:
            batch.X32 = X
        else:
            # On Windows and Apple silicon, long double is float64 under another name.
            batch.X64 = X if X.dtype is FLOAT64 else X.view(FLOAT64)
    return check_length(batch, batch.matrix)


cdef int add_column(Batch batch, SegmentRange* column, values) except -1:
    if type(values) is ndarray or isinstance(values, ndarray):
        add_array(batch, column, values, 1)
    else:
        add_arrow_column(batch, column, values)
    return check_length(batch, column[0])


cdef int check_length(Batch batch, SegmentRange column) except -1:
    cdef Py_ssize_t n_rows = 0
    if column.n_segments:
        n_rows = batch.segments[column.first_segment + column.n_segments - 1].end_row
    if n_rows != batch.n_rows:
        raise ValueError(f"expected {batch.n_rows} rows in each column, got {n_rows}")
    return 0

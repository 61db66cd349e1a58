# A batch describes rows where they lie; nothing is copied.

cdef dict KINDS = {
    "f8": KIND_FLOAT64, "f4": KIND_FLOAT32, "f2": KIND_FLOAT16, "f16": KIND_LONG_DOUBLE,
    "i1": KIND_INT8, "i2": KIND_INT16, "i4": KIND_INT32, "i8": KIND_INT64,
    "u1": KIND_UINT8, "u2": KIND_UINT16, "u4": KIND_UINT32, "u8": KIND_UINT64, "b1": KIND_BOOL,
}
cdef object UINT8 = np.dtype(np.uint8)


@cython.final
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
        """Some rows of [X, y, s] in float64, with NaN where a value is missing."""
        if not 0 <= start < stop <= self.n_rows:
            raise IndexError(f"no rows from {start} to {stop}")
        cdef Kernel kernel = kernel_in_force()
        result = empty((stop - start, self.n_features + 2), order="F")
        cdef double[::1, :] rows = result
        kernel.loops.copy_rows(self, start, stop, &rows[0, 0])
        return result

    def arrow_memory(self):
        """Views of the bytes in which the Arrow values lie, valid while the batch lives."""
        cdef Segment segment
        return [
            np.asarray(<char[:segment.arrow.length * segment.item_size]><char*>segment.values)
            for segment in self.segments[:self.n_segments]
            if segment.arrow.release and segment.item_size
        ]


cdef epsilons_of(Batch batch):
    cdef Py_ssize_t i
    cdef Column column
    cdef Kind kind
    result = np.zeros(batch.n_features)
    cdef double[::1] epsilons = result
    for i in range(batch.n_features if batch.n_rows else 0):
        column = batch.columns[i] if batch.columns else batch.matrix
        kind = batch.segments[column.first_segment].kind
        epsilons[i] = 2.0 ** (-10 if kind == KIND_FLOAT16 else -23 if kind == KIND_FLOAT32 else -52)
    return result


cdef int describe(Batch batch, Py_ssize_t n_rows, X, y, sample_weight) except -1:
    cdef Py_ssize_t i
    batch.n_rows = n_rows
    batch.owners = [X, y, sample_weight]
    if type(X) is list:
        batch.n_features = len(X)
        batch.columns = <Column*>allocated(calloc(batch.n_features + 1, sizeof(Column)))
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
        raise MemoryError
    return memory


cdef Segment* add_segment(Batch batch, Column* column, Py_ssize_t n_rows) except NULL:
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


cdef Segment* add_floats(Batch batch, Column* column, const cython.floating[:, :] X) except NULL:
    cdef Segment* segment = add_segment(batch, column, X.shape[0])
    place_values(
        segment, KIND_FLOAT64 if cython.floating is double else KIND_FLOAT32,
        sizeof(cython.floating), first_address(X), X.strides[0], X.strides[1],
    )
    return segment


@cython.boundscheck(False)  # An empty array has an address too.
cdef inline const char* first_address(const cython.floating[:, :] X) noexcept:
    return <const char*>&X[0, 0]


@cython.boundscheck(False)
cdef Py_ssize_t add_any_array(Batch batch, Column* column, array) except -1:
    """Describe a 2-D array of any real type through its bytes, and return its width."""
    cdef const unsigned char[:, :, :] items
    cdef Segment* segment
    mask = None
    if type(array) is not ndarray:
        mask = np.ma.getmask(array) if hasattr(array, "mask") else None
        array = np.asarray(array)
    dtype = array.dtype
    kind = KINDS.get(dtype.str[1:])
    if kind is None:
        raise TypeError(f"expected real numbers, got {dtype}")
    items = array[:, :, None].view(UINT8)
    segment = add_segment(batch, column, items.shape[0])
    place_values(
        segment, kind, items.shape[2], <const char*>&items[0, 0, 0],
        items.strides[0], items.strides[1],
    )
    segment.swapped = not dtype.isnative
    if isinstance(mask, ndarray):
        items = mask[:, :, None].view(UINT8)
        segment.mask = <const char*>&items[0, 0, 0]
        segment.mask_stride, segment.mask_column_stride = items.strides[0], items.strides[1]
    return items.shape[1]


cdef int add_matrix(Batch batch, X) except -1:
    cdef Segment* segment
    dtype = X.dtype if type(X) is ndarray else None
    if dtype is FLOAT64:
        batch.X64 = X
        batch.n_features = batch.X64.shape[1]
        segment = add_floats(batch, &batch.matrix, batch.X64)
    elif dtype is FLOAT32:
        batch.X32 = X
        batch.n_features = batch.X32.shape[1]
        segment = add_floats(batch, &batch.matrix, batch.X32)
    else:
        batch.n_features = add_any_array(batch, &batch.matrix, X)
        return check_length(batch, batch.matrix)
    if batch.n_features > 1 and segment.column_stride == segment.item_size:
        if not segment.unaligned:
            batch.layout = FLOAT64_ROWS if dtype is FLOAT64 else FLOAT32_ROWS
    return check_length(batch, batch.matrix)


cdef int add_column(Batch batch, Column* column, values) except -1:
    cdef const double[:] doubles
    cdef const double[:, :] matrix
    if type(values) is ndarray and values.dtype is FLOAT64:
        doubles = values
        matrix = doubles[:, None]
        add_floats(batch, column, matrix)
    elif isinstance(values, ndarray):
        if values.ndim != 1:
            raise ValueError("a column has one dimension")
        add_any_array(batch, column, values[:, None])
    else:
        add_arrow_column(batch, column, values)
    return check_length(batch, column[0])


cdef int check_length(Batch batch, Column column) except -1:
    cdef Py_ssize_t n_rows = 0
    if column.n_segments:
        n_rows = batch.segments[column.first_segment + column.n_segments - 1].end_row
    if n_rows != batch.n_rows:
        raise ValueError(f"expected {batch.n_rows} rows in each column, got {n_rows}")
    return 0

# Loading from a matrix stored row after row: eight rows at a time become columns, in registers.

# Consecutive rows of such a matrix, and where to prefetch while reading them. Distances are bytes.
cdef struct Stretch:
    Py_ssize_t first
    Py_ssize_t count  # They are read eight at a time, so this is rounded up.
    Py_ssize_t n_features
    Py_ssize_t stride
    Py_ssize_t ahead  # 0 stands for no prefetching.
    Py_ssize_t last_features  # From this one on, the distance leads into the next eight rows.

cdef enum:
    NEVER = 0x7FFFFFFF


cdef inline void prefetch_bytes(size_t address, Py_ssize_t n_bytes) noexcept nogil:
    cdef Py_ssize_t line
    for line in range((n_bytes + LINE - 1) // LINE):
        prefetch(address + line * LINE)


cdef inline void prefetch_eight_rows(size_t address, Py_ssize_t stride) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(LANES):
        prefetch(address + row * stride)


cdef inline void prefetch_rows(
    const floating* start, Stretch rows, Py_ssize_t first, Py_ssize_t n
) noexcept nogil:
    """Prefetch each cache line of the coming rows once, a few at each step along these rows."""
    cdef Py_ssize_t size = sizeof(floating), row_bytes = rows.n_features * size
    cdef size_t address = <size_t>start + rows.ahead
    if first >= rows.last_features:
        address += LANES * rows.stride - row_bytes
    if n == 4:
        if first * size % LINE == 0 and rows.stride >= LINE:
            prefetch_eight_rows(address + first * size, rows.stride)
    elif rows.stride < LINE:
        prefetch_bytes(address, LANES * rows.stride)
    else:
        if n and first * size % LINE == 0:
            prefetch_eight_rows(address + first * size, rows.stride)
        if rows.stride > max(row_bytes, <int>LINE):  # Rows that do not touch may end in a new line.
            prefetch_eight_rows(address + row_bytes - size, rows.stride)


cdef inline void load_features(
    const floating* start, Stretch rows, Py_ssize_t first, Py_ssize_t n, lanes* x
) noexcept nogil:
    """Load n features, from `first` on, of eight rows. Each row ends with a step of n < 4."""
    cdef const char* values = <const char*>(start + first)
    if rows.ahead:
        prefetch_rows(start, rows, first, n)
    if n == 4:
        transpose_4(floating is float, values, rows.stride, x)
    elif n == 1:
        transpose_1(floating is float, values, rows.stride, x)
    elif DEALS_ROWS and n and first == 0 and rows.stride == n * <int>sizeof(floating):
        deal_rows(floating is float, values, 2 if n == 2 else 3, x)
    elif n:
        transpose_2(floating is float, values, rows.stride, x)
        if n == 3:
            transpose_1(floating is float, values + 2 * sizeof(floating), rows.stride, x + 2)


cdef inline void transpose_features(
    const floating* start, Stretch rows, Py_ssize_t first, Py_ssize_t n, double* columns
) noexcept nogil:
    cdef lanes x[4]
    cdef Py_ssize_t i
    load_features(start, rows, first, n, x)
    for i in range(4):
        if i < n:
            store(columns + (first + i) * PITCH, x[i])


cdef inline void transpose_rows(
    const floating* start, Stretch rows, double* columns
) noexcept nogil:
    """Copy rows into scratch columns."""
    cdef Py_ssize_t row, first, d = rows.n_features
    for row in range(0, rows.count, 8):
        for first in range(0, d - 3, 4):
            transpose_features(start, rows, first, 4, columns + row)
        transpose_features(start, rows, d - d % 4, d % 4, columns + row)
        start = <const floating*>(<const char*>start + LANES * rows.stride)


cdef inline void use_rows(
    bint predicts, Job job, const floating[:, :] X, const Tile* tile,
    Py_ssize_t first, Py_ssize_t n, Py_ssize_t stride, double* target,
) noexcept nogil:
    """Handle the tile's rows, up to the last whole eight."""
    cdef Py_ssize_t size = sizeof(floating)
    cdef Stretch rows = Stretch(tile.first_row, tile.n_rows // LANES * LANES, n, stride, 0, NEVER)
    if tile.prefetches and n * size > 2 * STREAM_LOOKAHEAD:
        # Eight long rows would not stay in the nearest cache, so look ahead along each instead.
        rows.ahead, rows.last_features = STREAM_LOOKAHEAD, n - STREAM_LOOKAHEAD // size
    elif tile.prefetches:
        rows.ahead = stride * max(<Py_ssize_t>LANES, LOOKAHEAD // (n * size))
    if predicts:
        predict_rows(X, rows, job.w, job.b[0], target)
    else:
        transpose_rows(&X[rows.first, first], rows, target)


cdef inline void read_rows(
    bint predicts, Job job, const floating[:, :] X, const Tile* tile,
    Py_ssize_t first, Py_ssize_t n, double* target,
) noexcept nogil:
    """Write the tile's ŷ if `predicts`, or else its n features from `first` on, as columns."""
    cdef Py_ssize_t row, size = sizeof(floating)
    cdef Py_ssize_t packed_width = n if X.strides[0] == n * size else 0
    cdef Stretch alone
    # Narrow rows are mostly overhead, unless the compiler knows their width.
    if packed_width == 2:
        use_rows(predicts, job, X, tile, first, 2, 2 * size, target)
    elif packed_width == 3:
        use_rows(predicts, job, X, tile, first, 3, 3 * size, target)
    elif packed_width == 4:
        use_rows(predicts, job, X, tile, first, 4, 4 * size, target)
    elif packed_width == 5:
        use_rows(predicts, job, X, tile, first, 5, 5 * size, target)
    elif packed_width == 6:
        use_rows(predicts, job, X, tile, first, 6, 6 * size, target)
    elif packed_width == 7:
        use_rows(predicts, job, X, tile, first, 7, 7 * size, target)
    elif packed_width == 8:
        use_rows(predicts, job, X, tile, first, 8, 8 * size, target)
    else:
        use_rows(predicts, job, X, tile, first, n, X.strides[0], target)
    # With a stride of 0, a row left over fills all eight lanes. The next overwrites seven of them.
    for row in range(tile.n_rows // LANES * LANES, tile.n_rows):
        alone = Stretch(tile.first_row + row, LANES, n, 0, 0, NEVER)
        if predicts:
            predict_rows(X, alone, job.w, job.b[0], target + row)
        else:
            transpose_rows(&X[alone.first, first], alone, target + row)


cdef void widen_rows(
    const Segment* matrix, Py_ssize_t first_row, Py_ssize_t n_rows,
    Py_ssize_t first_column, Py_ssize_t n_columns, bint prefetches, double* target,
) noexcept nogil:
    """Widen a few rows along their length, where they are contiguous, and then transpose them."""
    cdef double rows[STRIP * PANEL]
    cdef const char* values
    cdef Py_ssize_t i, n, done = 0, size = matrix.item_size, row_bytes = n_columns * size
    cdef Py_ssize_t rows_at_once = STRIP if matrix.stride == row_bytes else 1
    while done < n_rows:
        n = min(<Py_ssize_t>STRIP, n_rows - done)
        for i in range(n if rows_at_once == 1 else 1):
            values = address_in(matrix, first_row + done + i, first_column)
            if prefetches:
                prefetch_bytes(<size_t>values + STRIP * matrix.stride, rows_at_once * row_bytes)
            widen_values(
                matrix.kind, values, size, min(n, rows_at_once) * n_columns, rows + i * n_columns
            )
        fill(rows + n * n_columns, 0, (-n & (LANES - 1)) * n_columns)  # Up to a multiple of eight.
        transpose_rows(
            <const double*>rows, Stretch(0, n, n_columns, n_columns * 8, 0, NEVER), target + done
        )
        done += n

# Matrices stored row after row: eight rows at a time are turned into columns, in registers.

cdef enum:
    LINE = 64  # Bytes in a cache line.
    LOOKAHEAD = 6144  # Bytes read between a prefetch and its use,
    STREAM_LOOKAHEAD = 1024  # or in each stream, where eight or so are read side by side.


cdef inline void prefetch_bytes(size_t address, Py_ssize_t n_bytes) noexcept nogil:
    cdef Py_ssize_t line
    for line in range((n_bytes + LINE - 1) // LINE):
        prefetch(address + line * LINE)


cdef inline lanes use_columns(
    bint predicts, int width, const lanes* x, Py_ssize_t i,
    lanes y_hat, const double* w, double* target,
) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(width):
        if predicts:
            y_hat = add_term(y_hat, w[i + j], x[j])
        else:
            store(target + (i + j) * PITCH, x[j])
    return y_hat


cdef inline void sweep_eight_rows(
    bint predicts, const floating* first, Py_ssize_t stride, Py_ssize_t n_columns,
    Py_ssize_t ahead, const double* w, double b, double* target,
) noexcept nogil:
    cdef lanes x[4]
    cdef lanes y_hat = splat(b)
    cdef Py_ssize_t i = 0, step, row
    cdef Py_ssize_t per_line = LINE // sizeof(floating)
    cdef Py_ssize_t row_bytes = n_columns * sizeof(floating), turning_column = n_columns
    if ahead and row_bytes > 2 * STREAM_LOOKAHEAD:
        # Eight long rows would not wait in the nearest cache: look ahead along each instead.
        ahead = STREAM_LOOKAHEAD
        turning_column = n_columns - ahead // <int>sizeof(floating)
    while i + per_line <= n_columns:
        if i >= turning_column:
            ahead, turning_column = ahead + LANES * stride - row_bytes, n_columns
        if ahead:
            for row in range(LANES):
                prefetch(<size_t>(first + i) + row * stride + ahead)
        for step in range(per_line // 4):
            transpose_4(floating is float, <const char*>(first + i), stride, x)
            y_hat = use_columns(predicts, 4, x, i, y_hat, w, target)
            i += 4
    if ahead and i < n_columns:
        if 0 < stride < LINE:
            prefetch_bytes(<size_t>first + ahead, LANES * stride)
        else:
            for row in range(LANES):
                prefetch(<size_t>(first + i) + row * stride + ahead)
    if ahead and stride > max(row_bytes, <Py_ssize_t>LINE):
        for row in range(LANES):
            prefetch(<size_t>(first + n_columns - 1) + row * stride + ahead)
    if DEALS_ROWS and 2 <= n_columns <= 3 and stride == n_columns * <int>sizeof(floating):
        deal_rows(floating is float, <const char*>first, <int>n_columns, x)
        y_hat = use_columns(predicts, <int>n_columns, x, 0, y_hat, w, target)
        i = n_columns
    while i + 4 <= n_columns:
        transpose_4(floating is float, <const char*>(first + i), stride, x)
        y_hat = use_columns(predicts, 4, x, i, y_hat, w, target)
        i += 4
    if i + 2 <= n_columns:
        transpose_2(floating is float, <const char*>(first + i), stride, x)
        y_hat = use_columns(predicts, 2, x, i, y_hat, w, target)
        i += 2
    if i < n_columns:
        transpose_1(floating is float, <const char*>(first + i), stride, x)
        y_hat = use_columns(predicts, 1, x, i, y_hat, w, target)
    if predicts:
        store(target, y_hat)


cdef inline void sweep_rows(
    bint predicts, const floating* first, Py_ssize_t stride, Py_ssize_t n_rows,
    Py_ssize_t n_columns, bint streams, const double* w, double b, double* target,
) noexcept nogil:
    cdef Py_ssize_t ahead = 0, row = 0
    if streams:
        ahead = stride * max(<Py_ssize_t>LANES, LOOKAHEAD // (n_columns * <int>sizeof(floating)))
    while row + LANES <= n_rows:
        sweep_eight_rows(
            predicts, <const floating*>(<const char*>first + row * stride), stride, n_columns,
            ahead, w, b, target + row,
        )
        row += LANES


cdef inline void read_rows(
    bint predicts, const floating[:, :] X, Py_ssize_t first_row, Py_ssize_t n_rows,
    Py_ssize_t first_column, Py_ssize_t n_columns, bint streams,
    const double* w, double b, double* target,
) noexcept nogil:
    """Write the rows' ŷ if `predicts`, else the columns themselves, PITCH apart."""
    cdef const floating* first = &X[first_row, first_column]
    cdef Py_ssize_t row, stride = X.strides[0], size = sizeof(floating)
    # Narrow rows are mostly overhead, unless the compiler knows their width.
    if n_columns == 2 and stride == 2 * size:
        sweep_rows(predicts, first, 2 * size, n_rows, 2, streams, w, b, target)
    elif n_columns == 3 and stride == 3 * size:
        sweep_rows(predicts, first, 3 * size, n_rows, 3, streams, w, b, target)
    elif n_columns == 4 and stride == 4 * size:
        sweep_rows(predicts, first, 4 * size, n_rows, 4, streams, w, b, target)
    elif n_columns == 5 and stride == 5 * size:
        sweep_rows(predicts, first, 5 * size, n_rows, 5, streams, w, b, target)
    elif n_columns == 6 and stride == 6 * size:
        sweep_rows(predicts, first, 6 * size, n_rows, 6, streams, w, b, target)
    elif n_columns == 7 and stride == 7 * size:
        sweep_rows(predicts, first, 7 * size, n_rows, 7, streams, w, b, target)
    elif n_columns == 8 and stride == 8 * size:
        sweep_rows(predicts, first, 8 * size, n_rows, 8, streams, w, b, target)
    else:
        sweep_rows(predicts, first, stride, n_rows, n_columns, streams, w, b, target)
    # Each row left over fills all the lanes, and the next overwrites all but the first.
    for row in range(n_rows // LANES * LANES, n_rows):
        first = &X[first_row + row, first_column]
        sweep_eight_rows(predicts, first, 0, n_columns, 0, w, b, target + row)


cdef void widen_rows(
    const Segment* matrix, Py_ssize_t first_row, Py_ssize_t n_rows,
    Py_ssize_t first_column, Py_ssize_t n_columns, bint streams, double* target,
) noexcept nogil:
    """Widen a few rows along their length, where they are contiguous, and then turn them."""
    cdef double rows[STRIP * PANEL]
    cdef const char* values
    cdef Py_ssize_t i, n, done = 0, size = matrix.item_size, row_bytes = n_columns * size
    cdef Py_ssize_t rows_at_once = STRIP if matrix.stride == row_bytes else 1
    while done < n_rows:
        n = min(<Py_ssize_t>STRIP, n_rows - done)
        for i in range(n if rows_at_once == 1 else 1):
            values = address_in(matrix, first_row + done + i, first_column)
            if streams:
                prefetch_bytes(<size_t>values + STRIP * matrix.stride, rows_at_once * row_bytes)
            widen_values(
                matrix.kind, values, size, min(n, rows_at_once) * n_columns, rows + i * n_columns
            )
        fill(rows + n * n_columns, 0, (-n & (LANES - 1)) * n_columns)  # Up to a multiple of eight.
        sweep_rows(
            False, <const double*>rows, n_columns * 8, n + LANES - 1, n_columns, False,
            NULL, 0, target + done,
        )
        done += n

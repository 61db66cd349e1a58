# Matrices stored row after row: eight rows at a time are turned into columns, in registers.

cdef enum:
    LINE = 64  # Bytes in a cache line.
    LOOKAHEAD = 4096  # Bytes read between a prefetch and its use.


cdef inline lanes add_term(lanes y_hat, double w, lanes x) noexcept nogil:
    """The one step of ŷ = b + Σ wᵢxᵢ, rounded twice as the reference rounds it."""
    return add(y_hat, mul(splat(w), x))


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
    while i + per_line <= n_columns:
        if ahead:
            for row in range(LANES):
                prefetch(<size_t>(first + i) + row * stride + ahead)
        for step in range(per_line // 4):
            transpose_4(floating is float, <const char*>(first + i), stride, x)
            y_hat = use_columns(predicts, 4, x, i, y_hat, w, target)
            i += 4
    if ahead and i < n_columns:
        step = max(stride, <Py_ssize_t>LINE)
        row = 0
        while row < LANES * stride:
            prefetch(<size_t>(first + n_columns - 1) + row + ahead)
            row += step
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
    bint predicts, const floating[:, :] X, Py_ssize_t first_row, Py_ssize_t n_rows,
    Py_ssize_t first_column, Py_ssize_t n_columns, bint streams,
    const double* w, double b, double* target,
) noexcept nogil:
    """Write the rows' ŷ if `predicts`, else the columns themselves, PITCH apart."""
    cdef Py_ssize_t stride = X.strides[0], step = LANES, last = n_rows - LANES
    cdef Py_ssize_t ahead = 0, row = 0, start
    if streams:
        ahead = stride * max(<Py_ssize_t>LANES, LOOKAHEAD // (n_columns * <int>sizeof(floating)))
    if n_rows < LANES:
        # Each row fills all the lanes, and the next row overwrites all but the first.
        stride, step, last = 0, 1, n_rows - 1
    while row < n_rows:
        start = min(row, last)  # The last eight rows may overlap the eight before.
        sweep_eight_rows(
            predicts, &X[first_row + start, first_column], stride, n_columns,
            ahead, w, b, target + start,
        )
        row += step

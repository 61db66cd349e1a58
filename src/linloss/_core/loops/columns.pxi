# Matrices stored column after column: ŷ for one θ, from a few columns at a time.

cdef enum:
    SWEEP = 8  # Columns that one θ reads side by side.
    COLUMN_LOOKAHEAD = 2048  # Bytes between a prefetch and its use, in each column.


cdef inline void add_columns(
    int width, const floating[:, :] X, Py_ssize_t first_row, Py_ssize_t n_rows, Py_ssize_t first,
    bint streams, const double* w, double b, double* y_hat,
) noexcept nogil:
    cdef const floating* x[SWEEP]
    cdef double weights[SWEEP]
    cdef lanes z
    cdef Py_ssize_t i, step, row, ahead = COLUMN_LOOKAHEAD, size = sizeof(floating)
    cdef Py_ssize_t turning_row = n_rows - COLUMN_LOOKAHEAD // size
    for i in range(width):
        x[i], weights[i] = &X[first_row, first + i], w[first + i]
    for step in range(n_rows // LANES):
        row = step * LANES
        if row == turning_row and n_rows > TILE and first + width < X.shape[1]:
            ahead += width * X.strides[1] - n_rows * size  # On to the top of the next columns.
        z = splat(b) if first == 0 else load(y_hat + row)
        for i in range(width):
            if streams:
                prefetch(<size_t>(x[i] + row) + ahead)
            if floating is float:
                z = add_term(z, weights[i], load_float32(x[i] + row))
            else:
                z = add_term(z, weights[i], load(x[i] + row))
        store(y_hat + row, z)


cdef void sweep_columns(
    const floating[:, :] X, Py_ssize_t first_row, Py_ssize_t n_rows, bint streams,
    const double* w, double b, double* y_hat,
) noexcept nogil:
    cdef Py_ssize_t first = 0, left = X.shape[1]
    while left:
        if left >= SWEEP:
            add_columns(SWEEP, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += SWEEP
        elif left >= 4:
            add_columns(4, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += 4
        elif left == 3:
            add_columns(3, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += 3
        elif left == 2:
            add_columns(2, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += 2
        else:
            add_columns(1, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += 1
        left = X.shape[1] - first

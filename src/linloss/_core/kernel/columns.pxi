# The loop of loop.pxi for one θ, reordered for columns that are each stored in one piece. A sweep
# adds the terms of a few columns to the ŷ of many rows, and the next sweep goes on from there.

# Where a sweep prefetches, in bytes from where it reads. 0 is not at all.
cdef struct Ahead:
    Py_ssize_t at_first
    Py_ssize_t at_last  # For the last rows, when other columns come next.


cdef inline void add_some_columns(
    int width, const floating* const* columns, Py_ssize_t n_rows, Ahead lookahead,
    const double* w, const double* b, double* y_hat,
) noexcept nogil:
    cdef const floating* x[SWEEP]
    cdef double weights[SWEEP]
    cdef lanes z
    cdef Py_ssize_t i, step, row, ahead = lookahead.at_first
    cdef Py_ssize_t last_rows = max(0, n_rows - ahead // <int>sizeof(floating))
    for i in range(width):
        x[i], weights[i] = columns[i], w[i]
    for step in range(n_rows // LANES):
        row = step * LANES
        if row == last_rows:
            ahead = lookahead.at_last
        if ahead:
            for i in range(width):
                prefetch(<size_t>(x[i] + row) + ahead)
        z = splat(b[0]) if b else load(y_hat + row)
        for i in range(width):
            if floating is float:
                z = add_term(z, weights[i], load_float32(x[i] + row))
            else:
                z = add_term(z, weights[i], load(x[i] + row))
        store(y_hat + row, z)


cdef void add_columns(
    Py_ssize_t width, const floating* const* x, Py_ssize_t n_rows, Ahead ahead,
    const double* w, const double* b, double* y_hat,
) noexcept nogil:
    """Add the terms of up to SWEEP columns to ŷ, which starts from b if that is given."""
    # With one load instruction per column, the processor learns to follow each.
    if width == 8:
        add_some_columns(8, x, n_rows, ahead, w, b, y_hat)
    elif width == 7:
        add_some_columns(7, x, n_rows, ahead, w, b, y_hat)
    elif width == 6:
        add_some_columns(6, x, n_rows, ahead, w, b, y_hat)
    elif width == 5:
        add_some_columns(5, x, n_rows, ahead, w, b, y_hat)
    elif width == 4:
        add_some_columns(4, x, n_rows, ahead, w, b, y_hat)
    elif width == 3:
        add_some_columns(3, x, n_rows, ahead, w, b, y_hat)
    elif width == 2:
        add_some_columns(2, x, n_rows, ahead, w, b, y_hat)
    else:
        add_some_columns(1, x, n_rows, ahead, w, b, y_hat)


cdef inline Py_ssize_t lookahead_for(Py_ssize_t n_columns) noexcept nogil:
    """Fewer streams must each look further, to keep as many reads under way."""
    return STREAM_LOOKAHEAD * (4 if n_columns <= 2 else 2 if n_columns <= 4 else 1)


cdef inline Py_ssize_t sweep_width(Py_ssize_t n_left) noexcept nogil:
    """Share the last two sweeps evenly: a few columns alone do not keep memory busy."""
    if n_left <= SWEEP:
        return n_left
    return (n_left + 1) // 2 if n_left < 2 * SWEEP else SWEEP


cdef inline void sweep_columns(
    const floating[:, :] X, Py_ssize_t first_row, Py_ssize_t n_rows, bint prefetches,
    const double* w, const double* b, double* y_hat,
) noexcept nogil:
    """Write ŷ for a multiple of eight rows."""
    cdef const floating* x[SWEEP]
    cdef Py_ssize_t i, width, first = 0, d = X.shape[1]
    cdef Ahead ahead = Ahead(0, 0)
    while first < d:
        width = sweep_width(d - first)
        for i in range(width):
            x[i] = &X[first_row, first + i]
        if prefetches:
            ahead = Ahead(lookahead_for(d), lookahead_for(d))
            if first + width < d:
                ahead.at_last += width * X.strides[1] - n_rows * X.strides[0]
            else:
                ahead.at_last -= first * X.strides[1]
        add_columns(width, x, n_rows, ahead, w + first, b if first == 0 else NULL, y_hat)
        first += width

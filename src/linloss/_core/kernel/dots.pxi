# Many dot products of scratch columns at once, and the matching subtraction. A square of SIDE by
# SIDE sums stays in registers, so that each value that is loaded serves several times. These use
# fused multiply-add where the build has it, so they are for summaries alone, and never for ŷ or ℓ.

cdef inline void dot_square(
    const double* first, const double* second, Py_ssize_t n, double* dots, Py_ssize_t pitch
) noexcept nogil:
    """Write at (i, j) the dot product of the columns i from `first` and j from `second`."""
    cdef lanes sums[SIDE][SIDE]
    cdef lanes a
    cdef lanes b[SIDE]
    cdef Py_ssize_t i, j, row
    for i in range(SIDE):
        for j in range(SIDE):
            sums[i][j] = splat(0)
    for row in range(0, n, 8):
        for j in range(SIDE):
            b[j] = load(second + j * PITCH + row)
        for i in range(SIDE):
            a = load(first + i * PITCH + row)
            for j in range(SIDE):
                sums[i][j] = mul_add(a, b[j], sums[i][j])
    for i in range(SIDE):
        for j in range(SIDE):
            dots[i * pitch + j] = sum_of_lanes(sums[i][j])


cdef void dot_eight_by_eight(
    const double* first, const double* second, Py_ssize_t n, double* dots
) noexcept nogil:
    cdef Py_ssize_t i, j
    for i in range(8 // SIDE):
        for j in range(8 // SIDE):
            dot_square(
                first + i * SIDE * PITCH, second + j * SIDE * PITCH, n, dots + (i * 8 + j) * SIDE, 8
            )


cdef void add_eight_by_eight(
    double* columns, const double* others, const double* factors, Py_ssize_t n
) noexcept nogil:
    """Add to each of eight columns j the eight other columns i, each times factors[i, j]."""
    cdef lanes sums[SIDE][SIDE]
    cdef lanes other[SIDE]
    cdef Py_ssize_t i, j, k, row, step, part
    for part in range(8 // SIDE):
        for step in range(n // (SIDE * LANES)):
            row = step * SIDE * LANES
            for j in range(SIDE):
                for k in range(SIDE):
                    sums[j][k] = load(columns + j * PITCH + row + k * LANES)
            for i in range(8):
                for k in range(SIDE):
                    other[k] = load(others + i * PITCH + row + k * LANES)
                for j in range(SIDE):
                    for k in range(SIDE):
                        sums[j][k] = mul_add(splat(factors[8 * i + j]), other[k], sums[j][k])
            for j in range(SIDE):
                for k in range(SIDE):
                    store(columns + j * PITCH + row + k * LANES, sums[j][k])
        columns += SIDE * PITCH
        factors += SIDE

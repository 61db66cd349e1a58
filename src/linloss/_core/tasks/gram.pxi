# The quick way to a summary, which `_engine/gram.py` takes only where it loses no digit: the sums
# of the products of each two of 1, the features and y. The job's constants are first subtracted
# from the features and from y, and then y gives way to what the job's w leaves of it.

cdef enum:
    COLUMNS_IN_REACH = 64  # This many stay in the second cache, while the others pass by.


cdef void load_shifted(Job job, Batch batch, Tile* tile) noexcept nogil:
    """Fill the scratch columns with √s times 1, each shifted feature, and what is left of y."""
    cdef Py_ssize_t i, row, width, first = 0, n = tile.n_padded, d = job.shape.n_features
    cdef double* root_s = tile.columns
    cdef double* y = tile.columns + (d + 1) * PITCH
    cdef bint is_plain = tile.all_live and not tile.weighted
    for row in range(0, n, 8):
        store(root_s + row, splat(1) if is_plain else root(load(tile.s + row)))
        store(y + row, sub(load(tile.y + row), splat(job.constants[d])))
    while first < d:
        width = min(<Py_ssize_t>PANEL, d - first)
        load_columns(job, batch, tile, first, width, False, root_s + (1 + first) * PITCH)
        for i in range(first, first + width):
            prefetch_next_tile(tile, tile.x[i - first])
            shift_column(
                clear_void(tile, tile.x[i - first], tile.spare), job.constants[i], job.w[0, i],
                NULL if is_plain else root_s, n, root_s + (1 + i) * PITCH, y,
            )
        first += width
    prefetch_next_tile(tile, tile.y)
    for row in range(0, n, 8):
        store(y + row, mul(load(y + row), load(root_s + row)))


cdef inline void shift_column(
    const double* x, double shift, double w, const double* root_s, Py_ssize_t n, double* target,
    double* y,
) noexcept nogil:
    cdef Py_ssize_t row
    cdef lanes shifted
    for row in range(0, n, 8):
        shifted = sub(load(x + row), splat(shift))
        store(y + row, mul_add(splat(-w), shifted, load(y + row)))
        store(target + row, mul(shifted, load(root_s + row)) if root_s else shifted)


cdef void add_gram(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Add to the lower triangle, line by line. Within a block, plain sums are exact enough."""
    cdef Py_ssize_t i, j, reach, m = job.shape.n_features + 2
    cdef Py_ssize_t n_squares = (m + SIDE - 1) // SIDE, in_reach = COLUMNS_IN_REACH // SIDE
    load_shifted(job, batch, tile)
    fill(tile.columns + m * PITCH, 0, (n_squares * SIDE - m) * PITCH)
    for reach in range((n_squares + in_reach - 1) // in_reach):
        for i in range(reach * in_reach, n_squares):
            for j in range(reach * in_reach, min(i + 1, (reach + 1) * in_reach)):
                add_square(tile, i * SIDE, j * SIDE, m, sums_of(slot))


cdef inline void add_square(
    const Tile* tile, Py_ssize_t line, Py_ssize_t first, Py_ssize_t m, Sum* triangle
) noexcept nogil:
    cdef double dots[SIDE * SIDE]
    cdef Py_ssize_t i, j
    cdef Sum* sums
    dot_square(tile.columns + line * PITCH, tile.columns + first * PITCH, tile.n_padded, dots, SIDE)
    for i in range(SIDE):
        sums = triangle + (line + i) * (line + i + 1) // 2 + first
        for j in range(SIDE):
            if first + j <= line + i < m:
                sums[j].hi += dots[i * SIDE + j]


cdef void add_last_line(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Add only the products with what is left of y."""
    cdef Py_ssize_t i, m = job.shape.n_features + 2
    cdef const double* y = tile.columns + (m - 1) * PITCH
    load_shifted(job, batch, tile)
    for i in range(m):
        accumulate(sums_of(slot) + i, dot(tile.columns + i * PITCH, y, tile.n_padded))


add_task(add_gram, Task("gram", sums_per_pair=True, holds_all_columns=True, needs_y_hat=False))
add_task(
    add_last_line,
    Task(
        "last_line_of_gram", sums=["with_one"], sums_per_parameter=True, holds_all_columns=True,
        needs_y_hat=False,
    ),
)

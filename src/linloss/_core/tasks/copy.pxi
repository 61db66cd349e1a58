# The tasks that copy rows out, to be added up by group or by level. Each writes some columns, then
# y, then the sample weights. A row that is skipped is 0 throughout.

cdef void copy_errors(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Write ŷ − y for each candidate."""
    cdef Py_ssize_t k, row
    cdef double* values
    for k in range(tile.n_candidates):
        values = y_hat_of(job, batch, tile, k)
        for row in range(0, tile.n_padded, 8):
            store(values + row, sub(load(values + row), load(tile.y + row)))
        copy_out(tile, tile.first_candidate + k, values, slot)
    if tile.first_candidate == 0:
        copy_y_and_weights(tile, job.shape.n_candidates, slot)


cdef void copy_features(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    cdef Py_ssize_t i, width, first = 0
    while first < job.shape.n_features:
        width = load_panel(job, batch, tile, first)
        for i in range(width):
            prefetch_next_tile(tile, tile.x[i])
            copy_out(tile, first + i, clear_void(tile, tile.x[i], tile.spare), slot)
        first += width
    copy_y_and_weights(tile, job.shape.n_features, slot)


cdef void copy_y_and_weights(Tile* tile, Py_ssize_t column, Slot* slot) noexcept nogil:
    copy_out(tile, column, tile.y, slot)
    scale(tile.spare, tile.s, ldexp(1, <int>slot.weight_exponent), tile.n_padded)
    copy_out(tile, column + 1, tile.spare, slot)


cdef void copy_out(
    const Tile* tile, Py_ssize_t column, const double* values, Slot* slot
) noexcept nogil:
    sums_of(slot).hi += column_sum(nan_unless_finite, values, tile.n_padded)
    write_out(tile, column, values)


add_task(copy_errors, Task("errors", sums=["check"], writes_rows=True, copies_roles=True))
add_task(
    copy_features,
    Task("features", sums=["check"], writes_rows=True, copies_roles=True, needs_y_hat=False),
)

# The tasks that copy rows out, to be added up by group or by level. Each writes some columns, then
# y, then the sample weights. A row that is skipped is 0 throughout.

cdef void copy_errors(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Write ŷ − y for each candidate."""
    cdef Py_ssize_t k, row
    cdef const double* y_hat
    for k in range(tile.n_candidates):
        y_hat = y_hat_of(job, batch, tile, k)
        for row in range(0, tile.n_padded, 8):
            store(tile.spare + row, sub(load(y_hat + row), load(tile.y + row)))
        copy_out(tile, tile.first_candidate + k, tile.spare, slot)
    if tile.first_candidate == 0:
        copy_y_and_weights(tile, job.shape.n_candidates, slot)


cdef void copy_errors_and_add_score(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Do two tasks with one reading of the rows."""
    copy_errors(job, batch, tile, slot)
    if tile.y_hat_start:  # The first candidates' ŷ has made way for that of later ones.
        tile.y_hat_end = 0
    add_score(job, batch, tile, slot)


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
    copy_errors_and_add_score,
    Task("score_and_errors", writes_rows=True, copies_roles=True, **SCORE_TOTALS),
)
add_task(
    copy_features,
    Task("features", sums=["check"], writes_rows=True, copies_roles=True, needs_y_hat=False),
)

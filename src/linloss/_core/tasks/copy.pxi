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
        sums_of(slot).hi += column_sum(nan_unless_finite, tile.spare, tile.n_padded)
        write_out(tile, tile.first_candidate + k, tile.spare)
    if tile.first_candidate == 0:
        copy_y_and_weights(tile, job.shape.n_candidates, slot)


cdef void copy_errors_and_add_score(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Do two tasks with one reading of the rows."""
    copy_errors(job, batch, tile, slot)
    if tile.y_hat_start:  # The first candidates' ŷ has made way for that of later ones.
        tile.y_hat_end = 0
    add_score(job, batch, tile, slot)


cdef void copy_features(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Also add up the magnitudes of each feature and of y."""
    cdef Py_ssize_t i, width, first = 0
    cdef const double* x
    while first < job.shape.n_features:
        width = load_panel(job, batch, tile, first)
        for i in range(width):
            prefetch_next_tile(tile, tile.x[i])
            x = clear_void(tile, tile.x[i], tile.spare)
            sums_of(slot)[first + i].hi += column_sum(magnitude, x, tile.n_padded)
            write_out(tile, first + i, x)
        first += width
    sums_of(slot)[first].hi += column_sum(magnitude, tile.y, tile.n_padded)
    copy_y_and_weights(tile, job.shape.n_features, slot)


cdef void copy_y_and_weights(Tile* tile, Py_ssize_t column, Slot* slot) noexcept nogil:
    prefetch_next_tile(tile, tile.y)
    write_out(tile, column, tile.y)
    scale(tile.spare, tile.s, ldexp(1, <int>slot.weight_exponent), tile.n_padded)
    write_out(tile, column + 1, tile.spare)


cdef inline lanes magnitude(lanes a, lanes _) noexcept nogil:
    return absolute(a)


add_task(copy_errors, Task("errors", sums=["check"], writes_rows=True, copies_roles=True))
add_task(
    copy_errors_and_add_score,
    Task("score_and_errors", writes_rows=True, copies_roles=True, **SCORE_TOTALS),
)
add_task(
    copy_features,
    Task(
        "features", sums_per_parameter=True, weight_degree=0, writes_rows=True, copies_roles=True,
        needs_y_hat=False,
    ),
)

# The task of `summarize` and `fit`: the moments of the features and of y.

cdef void add_summary(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    cdef Py_ssize_t i, n, first = 0, d = job.shape.n_features
    cdef double* columns = tile.columns
    while first < d:
        n = min(<Py_ssize_t>PANEL, d - first)
        load_columns(job, batch, tile, first, n, True, columns + first * PITCH)
        first += PANEL
    for i in range(d):
        clear_void(tile, columns + i * PITCH, columns + i * PITCH)
    memcpy(columns + d * PITCH, tile.y, 8 * tile.n_padded)
    prefetch_next_tile(tile, tile.y)
    add_moments(&job.shape, tile, columns, slot)


add_task(add_summary, Task("summary", needs_y_hat=False, moments_of_x=True, moments_of_y=True))

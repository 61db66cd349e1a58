# The task of `loss_and_gradient`: Σ s·ℓ, then Σ s·(ŷ − y)·xᵢ for each feature, then Σ s·(ŷ − y).

cdef void add_gradients(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    cdef Py_ssize_t k, n, row, done = 0, d = job.shape.n_features
    cdef double* errors
    cdef lanes error
    cdef Sum* sums
    if d <= panel_width(&job.shape, batch):
        load_panel(job, batch, tile, 0)  # The slopes need this panel, so ŷ may as well use it.
    while done < tile.n_candidates:
        n = min(n_y_hat_columns(&job.shape), tile.n_candidates - done)
        for k in range(done, done + n):
            errors, sums = y_hat_of(job, batch, tile, k), sums_of_candidate(job, slot, k)
            accumulate(&sums[0], sum_over_tile(row_loss, errors, tile))
            for row in range(0, tile.n_padded, 8):
                error = sub(load(errors + row), load(tile.y + row))
                store(errors + row, mul(error, load(tile.s + row)))
            accumulate(&sums[1 + d], column_sum(itself, errors, tile.n_padded))
        add_slopes(job, batch, tile, n, sums_of_candidate(job, slot, done) + 1)
        done += n


cdef void add_slopes(
    Job job, Batch batch, Tile* tile, Py_ssize_t n_candidates, Sum* sums
) noexcept nogil:
    """Add Σ s·(ŷ − y)·xᵢ, now that the columns of `tile.y_hat` hold s·(ŷ − y)."""
    cdef Py_ssize_t i, k, width, first = 0, step = job.shape.sums_per_candidate
    cdef const double* x
    while first < job.shape.n_features:
        width = load_panel(job, batch, tile, first)
        for i in range(width):
            prefetch_next_tile(tile, tile.x[i])
            x = clear_void(tile, tile.x[i], tile.spare)
            for k in range(n_candidates):
                accumulate(
                    &sums[k * step + first + i], dot(tile.y_hat + k * PITCH, x, tile.n_padded)
                )
        first += width


add_task(add_gradients, Task("gradient", sums=["mean_loss"], sums_per_parameter=True))

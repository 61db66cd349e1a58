# The tasks of `predict` and `losses`, which write one value per row and candidate.

cdef void write_predictions(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(tile.n_candidates):
        write_column(tile, k, y_hat_of(job, batch, tile, k), sums_of_candidate(job, slot, k))


cdef void write_losses(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    cdef Py_ssize_t k
    cdef double* values
    for k in range(tile.n_candidates):
        values = y_hat_of(job, batch, tile, k)
        store_losses(tile, values, values)
        write_column(tile, k, values, sums_of_candidate(job, slot, k))


cdef void store_losses(const Tile* tile, const double* y_hat, double* losses) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(0, tile.n_padded, 8):
        store(losses + row, row_loss(load(y_hat + row), load(tile.y + row)))


cdef void write_column(const Tile* tile, Py_ssize_t k, double* values, Sum* check) noexcept nogil:
    """Copy a candidate's values out, with NaN in skipped rows. A fault makes `check` NaN."""
    cdef Py_ssize_t row
    cdef lanes nan_or_zero
    check.hi += column_sum(nan_unless_finite, values, tile.n_padded)
    if tile.n_live < tile.n_rows:
        for row in range(0, tile.n_padded, 8):
            nan_or_zero = where_positive(sub(splat(1), load(tile.live + row)), splat(NAN))
            # Subtracting 0 keeps the sign of a zero.
            store(values + row, sub(load(values + row), nan_or_zero))
    write_out(tile, tile.first_candidate + k, values)


cdef inline void write_out(
    const Tile* tile, Py_ssize_t column, const double* values
) noexcept nogil:
    cdef Output output = tile.worker.out
    cdef char* out = output.values + column * output.column_stride
    cdef Py_ssize_t row
    out += (tile.first_row - output.first_row) * output.stride
    if output.stride == 8:
        prefetch_next_tile(tile, <const double*>out)
        memcpy(out, values, 8 * tile.n_rows)
    else:
        for row in range(tile.n_rows):
            memcpy(out + row * output.stride, values + row, 8)


add_task(write_predictions, Task("predict", sums=["check"], writes_rows=True, needs_y=False))
add_task(write_losses, Task("losses", sums=["check"], writes_rows=True))

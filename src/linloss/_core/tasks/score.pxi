# The task of `score`. Each sum, once divided by Σ s, becomes the field of `Score` with its name.

cdef inline lanes absolute_error(lanes y_hat, lanes y) noexcept nogil:
    return absolute(sub(y_hat, y))


cdef void add_score(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    cdef Py_ssize_t k, rows_before = <Py_ssize_t>slot.n_rows - tile.n_rows
    cdef const double* y_hat
    cdef Sum* sums
    for k in range(tile.n_candidates):
        y_hat, sums = y_hat_of(job, batch, tile, k), sums_of_candidate(job, slot, k)
        accumulate(&sums[0], sum_over_tile(row_loss, y_hat, tile))
        accumulate(&sums[1], sum_over_tile(absolute_error, y_hat, tile))
        accumulate(&sums[2], sum_over_tile(difference, y_hat, tile))
        note_peak(tile, y_hat, rows_before, peaks_of(&job.shape, slot) + k)
    if tile.first_candidate == 0:  # R² needs the variance of y, which is the same for all.
        memcpy(tile.columns, tile.y, 8 * tile.n_padded)
        add_moments(&job.shape, tile, tile.columns, slot)


cdef void note_peak(
    const Tile* tile, const double* y_hat, Py_ssize_t rows_before, Peak* peak
) noexcept nogil:
    """Note the largest |ŷ − y| among the rows with some weight, and the first row that has it."""
    cdef Py_ssize_t step, half, lane, row, worst_row = TILE, n = tile.n_padded
    cdef double by_lane[LANES]
    cdef double max_error
    cdef lanes error
    cdef lanes peaks[2]  # With two running maxima, neither waits for the other.
    peaks[0] = peaks[1] = splat(0)
    for step in range(n // (2 * LANES)):
        for half in range(2):
            row = (2 * step + half) * LANES
            error = absolute_error(load(y_hat + row), load(tile.y + row))
            peaks[half] = larger(where_positive(load(tile.s + row), error), peaks[half])
    store(by_lane, larger(peaks[0], peaks[1]))
    max_error = largest_lane(load(by_lane))
    if peak.rows_through and max_error <= peak.value:
        return
    for lane in range(LANES):
        row = lane if by_lane[lane] == max_error else TILE
        while row < min(n, worst_row):
            if fabs(y_hat[row] - tile.y[row]) == max_error and tile.s[row] > 0:
                worst_row = row
            row += LANES
    if worst_row < TILE:
        peak[0] = Peak(max_error, rows_before + worst_row + 1)


SCORE_TOTALS = dict(sums=["mean_loss", "mae", "mean_error"], keeps_peak=True, moments_of_y=True)
add_task(add_score, Task("score", **SCORE_TOTALS))

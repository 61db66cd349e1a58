# What each task does with an open tile.

cdef inline void add_loss(const Tile* tile, const double* y_hat, Sum* running) noexcept nogil:
    """Add the tile's Σ ℓ, the numerator of 𝓛."""
    if tile.weighted:
        accumulate(running, weighted_sum(LOSS, y_hat, tile.y, tile.s, tile.n_padded))
    else:
        accumulate(running, tile_sum(LOSS, y_hat, tile.y, tile.n_padded))


cdef void store_losses(const Tile* tile, const double* y_hat, double* losses) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(tile.n_padded // LANES):
        store(losses + i * LANES, loss_of(load(y_hat + i * LANES), load(tile.y + i * LANES)))


cdef void write_column(
    const Tile* tile, const Worker* worker, Py_ssize_t index, const double* values
) noexcept nogil:
    cdef Py_ssize_t row, stride = worker.out.stride
    cdef char* out = worker.out.values + tile.first_row * stride + index * worker.out.column_stride
    if stride == 8:
        prefetch_next_tile(tile, <const double*>out)
        memcpy(out, values, 8 * tile.n_rows)
    else:
        for row in range(tile.n_rows):
            memcpy(out + row * stride, values + row, 8)


cdef void write_result(
    const Tile* tile, const Worker* worker, Py_ssize_t candidate, double* values, Sum* check
) noexcept nogil:
    cdef Py_ssize_t i
    cdef lanes nan_or_zero
    check.hi += tile_sum(NAN_UNLESS_FINITE, values, NULL, tile.n_padded)
    if tile.n_live < tile.n_rows:
        for i in range(tile.n_padded // LANES):
            nan_or_zero = where_positive(sub(splat(1), load(tile.live + i * LANES)), splat(NAN))
            # Subtracting 0 keeps the sign of a zero.
            store(values + i * LANES, sub(load(values + i * LANES), nan_or_zero))
    write_column(tile, worker, candidate, values)


cdef void add_errors(
    Tile* tile, const double* y_hat, Py_ssize_t rows_before, Sum* sums, Peak* peak
) noexcept nogil:
    """Add Σ s·|e| and Σ s·e, and note the first row with the largest |e| and some weight."""
    cdef Py_ssize_t i, lane, row, worst_row = TILE, n = tile.n_padded
    cdef double by_lane[LANES]
    cdef double max_error
    cdef lanes peaks[2]
    accumulate(&sums[1], weighted_sum(ABSOLUTE_ERROR, y_hat, tile.y, tile.s, n))
    accumulate(&sums[2], weighted_sum(ERROR, y_hat, tile.y, tile.s, n))
    peaks[0] = peaks[1] = splat(0)
    for i in range(n // (2 * LANES)):
        for lane in range(2):
            row = (2 * i + lane) * LANES
            peaks[lane] = larger(
                where_positive(
                    load(tile.s + row), term_at(ABSOLUTE_ERROR, False, y_hat, tile.y, NULL, row)
                ),
                peaks[lane],
            )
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


cdef void add_gradients(
    Job job, Batch batch, Tile* tile, Py_ssize_t n_candidates, Sum* sums
) noexcept nogil:
    """After each candidate's Σ s·ℓ, add Σ s·e·xᵢ for each feature, then Σ s·e, where e = ŷ − y."""
    cdef Py_ssize_t i, k, width, first = 0, n = tile.n_padded, step = job.shape.sums_per_candidate
    cdef double* errors
    cdef const double* x
    for k in range(n_candidates):
        errors = tile.y_hat + k * PITCH
        for i in range(n // LANES):
            store(errors + i * LANES, term_at(ERROR, True, errors, tile.y, tile.s, i * LANES))
        accumulate(&sums[(k + 1) * step - 1], tile_sum(VALUE, errors, NULL, n))
    while first < job.n_features:
        width = load_panel(job, batch, tile, first)
        for i in range(width):
            prefetch_next_tile(tile, tile.x[i])
            x = clear_void(tile, tile.x[i], tile.spare)
            for k in range(n_candidates):
                accumulate(&sums[k * step + 1 + first + i], dot(tile.y_hat + k * PITCH, x, n))
        first += width


cdef void add_gap(
    Job job, Tile* tile, Py_ssize_t candidate, double* y_hat, const double* best_losses, Sum* sums
) noexcept nogil:
    """Add Σ (s·(δ − δ̄)/𝓛)², where δ = ℓ − ℓ of the best. Dividing by 𝓛 keeps it in range."""
    cdef Py_ssize_t i, row
    cdef double mean_loss = job.mean_losses[candidate]
    cdef lanes gap = splat(mean_loss - job.mean_losses[job.best])
    cdef lanes inverse = splat(1 / mean_loss if mean_loss > 1e-300 else 0)
    cdef lanes delta
    for i in range(tile.n_padded // LANES):
        row = i * LANES
        delta = sub(loss_of(load(y_hat + row), load(tile.y + row)), load(best_losses + row))
        store(y_hat + row, mul(mul(sub(delta, gap), load(tile.s + row)), inverse))
    accumulate(&sums[0], dot(y_hat, y_hat, tile.n_padded))
    if candidate == 0:
        accumulate(&sums[1], dot(tile.s, tile.s, tile.n_padded))


cdef void run_candidates(
    Job job, Batch batch, Tile* tile, const Worker* worker, Py_ssize_t group, Slot* slot
) noexcept nogil:
    cdef Py_ssize_t first = group * job.shape.group_size, done = 0, k, n
    cdef Py_ssize_t n_candidates = min(job.shape.group_size, job.shape.n_candidates - first)
    cdef double* y_hat
    cdef Sum* sums
    if job.task == GAP:
        predict_tile(job, batch, tile, job.best, 1)
        store_losses(tile, tile.y_hat, tile.spare)
    elif job.task == MEAN_LOSS and n_candidates >= CANDIDATES and tile.n_live == TILE:
        done = n_candidates // CANDIDATES * CANDIDATES
        prefetch_next_tile(tile, tile.y)
        predict_by_panel(job, batch, tile, first, done, sums_of(slot))
    while done < n_candidates:
        n = min(n_y_hat_columns(&job.shape, job.n_features), n_candidates - done)
        predict_tile(job, batch, tile, first + done, n)
        if done == 0 and tile.y:
            prefetch_next_tile(tile, tile.y)
        for k in range(done, done + n):
            y_hat = tile.y_hat + (k - done) * PITCH
            sums = sums_of(slot) + k * job.shape.sums_per_candidate
            if job.task == PREDICT or job.task == LOSSES:
                if job.task == LOSSES:
                    store_losses(tile, y_hat, y_hat)
                write_result(tile, worker, first + k, y_hat, sums)
            elif job.task == GAP:
                add_gap(job, tile, first + k, y_hat, tile.spare, sums)
            else:
                add_loss(tile, y_hat, sums)
                if job.task == SCORE:
                    add_errors(
                        tile, y_hat, tile.first_row & (job.block_rows - 1), sums,
                        peaks_of(&job.shape, slot) + k,
                    )
        if job.task == GRADIENT:
            add_gradients(job, batch, tile, n, sums_of(slot) + done * job.shape.sums_per_candidate)
        done += n


cdef void summarize_tile(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Add the moments of the last `n_moments` columns of [X, y]."""
    cdef Py_ssize_t j, first = 0, n_features = job.shape.n_moments - 1
    cdef double* columns = tile.columns
    while first < n_features:
        load_columns(
            batch, tile, first, min(<Py_ssize_t>PANEL, n_features - first), True,
            columns + first * PITCH,
        )
        first += PANEL
    for j in range(n_features):
        clear_void(tile, columns + j * PITCH, columns + j * PITCH)
    memcpy(columns + n_features * PITCH, tile.y, 8 * tile.n_padded)
    if job.task == SUMMARY:
        prefetch_next_tile(tile, tile.y)
    add_moments(&job.shape, tile, columns, slot)


cdef void run_tile(
    Job job, Batch batch, Tile* tile, const Worker* worker, Py_ssize_t group, Slot* slot
) noexcept nogil:
    if job.task == PRECISE_GRADIENT:
        add_precise_gradient(job, batch, tile, sums_of(slot))
    elif job.task != SUMMARY:
        run_candidates(job, batch, tile, worker, group, slot)
    if job.shape.n_moments:
        summarize_tile(job, batch, tile, slot)
    accumulate(&slot.weight, tile.weight)

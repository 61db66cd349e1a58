# ŷ = b + Σ wᵢxᵢ for a tile: each lane is one row, and adds its terms in w's order.

cdef enum:
    COLUMN_LOOKAHEAD = 2048  # Bytes between a prefetch and its use, in each column.


cdef inline void add_terms(
    int n_candidates, int depth, const Tile* tile, Py_ssize_t n_columns,
    const double[:, ::view.contiguous] w, const double* b,
    Py_ssize_t candidate, Py_ssize_t first_column, bint sums_losses, double* y_hat,
) noexcept nogil:
    """Add the loaded panel's terms for a few candidates, `depth` × 8 rows at a time.

    With `sums_losses`, ŷ is not stored. Each step leaves instead the pairwise sum of its ℓ.
    """
    cdef lanes z[CANDIDATES * DEPTH * 2]
    cdef lanes x[DEPTH * 2]
    cdef Py_ssize_t i, j, k, row, step
    for step in range(tile.n_padded // (depth * LANES)):
        row = step * depth * LANES
        for k in range(n_candidates):
            for j in range(depth):
                if first_column == 0:
                    z[k * depth + j] = splat(b[candidate + k])
                else:
                    z[k * depth + j] = load(y_hat + k * PITCH + row + j * LANES)
        for i in range(n_columns):
            for j in range(depth):
                x[j] = load(tile.x[i] + row + j * LANES)
            for k in range(n_candidates):
                for j in range(depth):
                    z[k * depth + j] = add_term(
                        z[k * depth + j], w[candidate + k, first_column + i], x[j]
                    )
        if sums_losses:
            for j in range(depth):
                x[j] = load(tile.y + row + j * LANES)
                for k in range(n_candidates):
                    z[k * depth + j] = loss_of(z[k * depth + j], x[j])
            if tile.weighted:
                for j in range(depth):
                    x[j] = load(tile.s + row + j * LANES)
                    for k in range(n_candidates):
                        z[k * depth + j] = mul(z[k * depth + j], x[j])
            for k in range(n_candidates):
                store(y_hat + k * PITCH + step * LANES, add_pairwise(&z[k * depth], depth))
        else:
            for k in range(n_candidates):
                for j in range(depth):
                    store(y_hat + k * PITCH + row + j * LANES, z[k * depth + j])


cdef void predict_by_panel(
    Job job, Batch batch, Tile* tile, Py_ssize_t candidate, Py_ssize_t n_candidates,
    Sum* mean_loss_sums,
) noexcept nogil:
    """Write ŷ; or, given their sums, add the ℓ of a whole tile for CANDIDATES at a time."""
    cdef Py_ssize_t j, k, n, first = 0
    cdef double* y_hat
    while True:
        n = load_panel(job, batch, tile, first)
        k = 0
        while k + CANDIDATES <= n_candidates:
            y_hat = tile.y_hat + k * PITCH
            if mean_loss_sums and first + n == job.n_features:
                if first == 0:
                    y_hat = tile.y_hat
                add_terms(CANDIDATES, DEPTH, tile, n, job.w, job.b, candidate + k, first, True, y_hat)
                for j in range(CANDIDATES):
                    accumulate(
                        &mean_loss_sums[k + j],
                        tile_sum(VALUE, y_hat + j * PITCH, NULL, TILE // DEPTH),
                    )
            else:
                add_terms(CANDIDATES, DEPTH, tile, n, job.w, job.b, candidate + k, first, False, y_hat)
            k += CANDIDATES
        while k < n_candidates:
            y_hat = tile.y_hat + k * PITCH
            add_terms(1, 2 * DEPTH, tile, n, job.w, job.b, candidate + k, first, False, y_hat)
            k += 1
        first += n
        if first == job.n_features:
            return


cdef inline void add_columns(
    int width, const floating[:, :] X, Py_ssize_t first_row, Py_ssize_t n_rows, Py_ssize_t first,
    bint streams, const double* w, double b, double* y_hat,
) noexcept nogil:
    cdef const floating* x[SWEEP]
    cdef double weights[SWEEP]
    cdef lanes z
    cdef Py_ssize_t i, step, row, ahead = COLUMN_LOOKAHEAD, size = sizeof(floating)
    cdef Py_ssize_t turning_row = n_rows - COLUMN_LOOKAHEAD // size
    for i in range(width):
        x[i], weights[i] = &X[first_row, first + i], w[first + i]
    for step in range(n_rows // LANES):
        row = step * LANES
        if row == turning_row and n_rows > TILE and first + width < X.shape[1]:
            ahead += width * X.strides[1] - n_rows * size  # On to the top of the next columns.
        z = splat(b) if first == 0 else load(y_hat + row)
        for i in range(width):
            if streams:
                prefetch(<size_t>(x[i] + row) + ahead)
            if floating is float:
                z = add_term(z, weights[i], load_float32(x[i] + row))
            else:
                z = add_term(z, weights[i], load(x[i] + row))
        store(y_hat + row, z)


cdef void sweep_columns(
    const floating[:, :] X, Py_ssize_t first_row, Py_ssize_t n_rows, bint streams,
    const double* w, double b, double* y_hat,
) noexcept nogil:
    cdef Py_ssize_t first = 0, left = X.shape[1]
    while left:
        if left >= SWEEP:
            add_columns(SWEEP, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += SWEEP
        elif left >= 4:
            add_columns(4, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += 4
        elif left == 3:
            add_columns(3, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += 3
        elif left == 2:
            add_columns(2, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += 2
        else:
            add_columns(1, X, first_row, n_rows, first, streams, w, b, y_hat)
            first += 1
        left = X.shape[1] - first


cdef inline void predict_matrix(
    Job job, Batch batch, const floating[:, :] X, Tile* tile
) noexcept nogil:
    cdef Worker* worker = tile.worker
    cdef Py_ssize_t row = tile.first_row, n_rows = tile.n_rows // LANES * LANES, n_tiles
    cdef double* y_hat = tile.y_hat
    if batch.layout == BY_ROW:
        read_rows(
            True, X, row, tile.n_rows, 0, job.n_features, tile.streams,
            &job.w[0, 0], job.b[0], y_hat,
        )
    elif n_rows < TILE:
        sweep_columns(X, row, n_rows, False, &job.w[0, 0], job.b[0], y_hat)
        if n_rows < tile.n_rows:  # The last eight rows overlap the eight before.
            n_rows = tile.n_rows - LANES
            sweep_columns(X, row + n_rows, LANES, False, &job.w[0, 0], job.b[0], y_hat + n_rows)
    elif job.n_features <= SWEEP:
        sweep_columns(X, row, TILE, tile.streams, &job.w[0, 0], job.b[0], y_hat)
    else:
        # The processor cannot follow many columns at once: read a long stretch of each in turn.
        if not worker.span_start <= row < worker.span_end:
            n_tiles = (min(worker.claimed_end, batch.n_rows) - row) // TILE
            n_rows = TILE * min(n_tiles, <Py_ssize_t>SPAN_TILES)
            sweep_columns(X, row, n_rows, tile.streams, &job.w[0, 0], job.b[0], tile.span)
            worker.span_start, worker.span_end = row, row + n_rows
        scale(y_hat, tile.span + row - worker.span_start, 1, TILE)


cdef inline bint can_predict_in_place(Job job, Batch batch, const Tile* tile) noexcept nogil:
    return job.shape.n_candidates == 1 and (
        batch.layout == BY_ROW or (batch.layout == BY_COLUMN and tile.n_rows >= LANES)
    )


cdef void predict_in_place(Job job, Batch batch, Tile* tile) noexcept nogil:
    """One θ uses each value once, so the values go from the matrix straight to the registers."""
    if tile.is_predicted:
        return
    if batch.is_float32:
        predict_matrix(job, batch, batch.X32, tile)
    else:
        predict_matrix(job, batch, batch.X64, tile)
    tile.is_predicted = True


cdef void predict_tile(
    Job job, Batch batch, Tile* tile, Py_ssize_t candidate, Py_ssize_t n_candidates
) noexcept nogil:
    """Write ŷ for consecutive candidates to the columns of `tile.y_hat`, with 0 in void rows."""
    cdef Py_ssize_t k
    cdef bint panel_is_free = tile.panel_start == 0 or (
        job.task == GRADIENT and job.n_features <= panel_width(job, batch)
    )
    if tile.is_predicted or (can_predict_in_place(job, batch, tile) and not panel_is_free):
        predict_in_place(job, batch, tile)
    else:
        predict_by_panel(job, batch, tile, candidate, n_candidates, NULL)
    if not tile.all_live:
        for k in range(n_candidates):
            clear_void(tile, tile.y_hat + k * PITCH, tile.y_hat + k * PITCH)

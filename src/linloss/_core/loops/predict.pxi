# ŷ = b + Σ wᵢxᵢ for a tile: each lane is one row, and adds its terms in w's order.

cdef inline void add_terms(
    const Tile* tile, Py_ssize_t n_columns, const double[:, ::view.contiguous] w, const double* b,
    Py_ssize_t candidate, Py_ssize_t first_column, bint sums_losses, double* y_hat,
) noexcept nogil:
    """Add the loaded panel's terms for CANDIDATES candidates, DEPTH × 8 rows at a time.

    With `sums_losses`, ŷ is not stored. Each step leaves instead the pairwise sum of its ℓ.
    """
    cdef lanes z[CANDIDATES][DEPTH]
    cdef lanes x[DEPTH]
    cdef Py_ssize_t i, j, k, row, step
    for step in range(tile.n_padded // (DEPTH * LANES)):
        row = step * DEPTH * LANES
        for k in range(CANDIDATES):
            for j in range(DEPTH):
                if first_column == 0:
                    z[k][j] = splat(b[candidate + k])
                else:
                    z[k][j] = load(y_hat + k * PITCH + row + j * LANES)
        for i in range(n_columns):
            for j in range(DEPTH):
                x[j] = load(tile.x[i] + row + j * LANES)
            for k in range(CANDIDATES):
                for j in range(DEPTH):
                    z[k][j] = add_term(z[k][j], w[candidate + k, first_column + i], x[j])
        if sums_losses:
            for j in range(DEPTH):
                for k in range(CANDIDATES):
                    z[k][j] = loss_of(z[k][j], load(tile.y + row + j * LANES))
            if tile.weighted:
                for j in range(DEPTH):
                    for k in range(CANDIDATES):
                        z[k][j] = mul(z[k][j], load(tile.s + row + j * LANES))
            for k in range(CANDIDATES):
                store(y_hat + k * PITCH + step * LANES, add_pairwise(z[k], DEPTH))
        else:
            for k in range(CANDIDATES):
                for j in range(DEPTH):
                    store(y_hat + k * PITCH + row + j * LANES, z[k][j])


cdef inline void add_panel(
    Job job, const Tile* tile, Py_ssize_t candidate, Py_ssize_t first, Py_ssize_t n, double* y_hat
) noexcept nogil:
    """Add the loaded panel's terms for one candidate."""
    cdef Py_ssize_t width, done = 0
    cdef Py_ssize_t ahead = lookahead_for(n) if tile.prefetches_x else 0
    cdef const double* b = job.b + candidate if first == 0 else NULL
    if n == 0:
        fill(y_hat, job.b[candidate], tile.n_padded)
    while done < n:
        width = sweep_width(n - done)
        add_columns(
            width, &tile.x[done], tile.n_padded, Ahead(ahead, ahead),
            &job.w[candidate, first + done], b if done == 0 else NULL, y_hat,
        )
        done += width


cdef void predict_by_panel(
    Job job, Batch batch, Tile* tile, Py_ssize_t candidate, Py_ssize_t n_candidates, Sum* sums
) noexcept nogil:
    """Write ŷ; or, given their `sums`, add the ℓ of a whole tile for a multiple of CANDIDATES."""
    cdef Py_ssize_t j, k, n, first = 0
    cdef double* z
    while True:
        n = load_panel(job, batch, tile, first)
        k = 0
        while k + CANDIDATES <= n_candidates:
            z = tile.y_hat + k * PITCH if job.n_features > PANEL else tile.y_hat
            if sums and first + n == job.n_features:
                add_terms(tile, n, job.w, job.b, candidate + k, first, True, z)
                for j in range(CANDIDATES):
                    accumulate(&sums[k + j], tile_sum(VALUE, z + j * PITCH, NULL, TILE // DEPTH))
            else:
                add_terms(tile, n, job.w, job.b, candidate + k, first, False, z)
            k += CANDIDATES
        while k < n_candidates:
            add_panel(job, tile, candidate + k, first, n, tile.y_hat + k * PITCH)
            k += 1
        first += n
        if first == job.n_features:
            return


cdef inline void predict_matrix(
    Job job, Batch batch, const floating[:, :] X, Tile* tile
) noexcept nogil:
    cdef Worker* worker = tile.worker
    cdef Py_ssize_t row = tile.first_row, n_rows = tile.n_rows // LANES * LANES, n_tiles
    cdef double* y_hat = tile.y_hat
    cdef const double* w = &job.w[0, 0]
    if batch.layout == BY_ROW:
        read_rows(True, X, row, tile.n_rows, 0, job.n_features, tile.streams, w, job.b[0], y_hat)
    elif n_rows < TILE or job.n_features <= SWEEP:
        sweep_columns(X, row, n_rows, tile.streams, w, job.b, y_hat)
        if n_rows < tile.n_rows:  # The last eight rows overlap the eight before.
            n_rows = tile.n_rows - LANES
            sweep_columns(X, row + n_rows, LANES, False, w, job.b, y_hat + n_rows)
    else:
        # The processor cannot follow many columns at once: read a long stretch of each in turn.
        if not worker.span_start <= row < worker.span_end:
            n_tiles = (min(worker.claimed_end, batch.n_rows) - row) // TILE
            n_rows = TILE * min(n_tiles, <Py_ssize_t>SPAN_TILES)
            sweep_columns(X, row, n_rows, tile.streams, w, job.b, tile.span)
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

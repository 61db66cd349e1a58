# Which form of the loop computes a tile's ŷ, and the form for several candidates. All forms start
# from b and call `add_term` of loop.pxi for each feature in w's order, so they give the same bits.

cdef inline void add_panel_for_several(
    const double[:, ::view.contiguous] w, const double* b, const Tile* tile, Py_ssize_t candidate,
    Py_ssize_t first_column, Py_ssize_t n_columns, bint sums_losses, double* y_hat,
) noexcept nogil:
    """Add the loaded panel's terms for IN_REGISTERS candidates, DEPTH × 8 rows at a time.

    With `sums_losses`, ŷ is not stored. Each step leaves instead the pairwise sum of its ℓ.
    """
    cdef lanes z[IN_REGISTERS][DEPTH]
    cdef lanes x[DEPTH]
    cdef Py_ssize_t i, j, k, row, step
    for step in range(tile.n_padded // (DEPTH * LANES)):
        row = step * DEPTH * LANES
        for k in range(IN_REGISTERS):
            for j in range(DEPTH):
                if first_column == 0:
                    z[k][j] = splat(b[candidate + k])
                else:
                    z[k][j] = load(y_hat + k * PITCH + row + j * LANES)
        for i in range(n_columns):
            for j in range(DEPTH):
                x[j] = load(tile.x[i] + row + j * LANES)
            for k in range(IN_REGISTERS):
                for j in range(DEPTH):
                    z[k][j] = add_term(z[k][j], w[candidate + k, first_column + i], x[j])
        if sums_losses:
            for j in range(DEPTH):
                for k in range(IN_REGISTERS):
                    z[k][j] = row_loss(z[k][j], load(tile.y + row + j * LANES))
            if tile.weighted:
                for j in range(DEPTH):
                    for k in range(IN_REGISTERS):
                        z[k][j] = mul(z[k][j], load(tile.s + row + j * LANES))
            for k in range(IN_REGISTERS):
                store(y_hat + k * PITCH + step * LANES, add_pairwise(z[k], DEPTH))
        else:
            for k in range(IN_REGISTERS):
                for j in range(DEPTH):
                    store(y_hat + k * PITCH + row + j * LANES, z[k][j])


cdef inline void add_panel_for_one(
    Job job, const Tile* tile, Py_ssize_t candidate, Py_ssize_t first, Py_ssize_t n, double* y_hat
) noexcept nogil:
    """Add the loaded panel's terms for one candidate."""
    cdef Py_ssize_t width, done = 0
    cdef Py_ssize_t ahead = lookahead_for(n) if tile.prefetches_x else 0
    cdef const double* b = job.b + candidate if first == 0 else NULL
    if n == 0 or (b and count_features(job, 0, 1) == 0):
        fill(y_hat, job.b[candidate], tile.n_padded)
    while done < n:
        width = sweep_width(count_features(job, first + done, n - done))
        if width == 0:
            add_category(job, candidate, first + done, tile.x[done], tile.n_padded, y_hat)
        else:
            add_columns(
                width, &tile.x[done], tile.n_padded, Ahead(ahead, ahead),
                &job.w[candidate, first + done], b if done == 0 else NULL, y_hat,
            )
        done += max(width, 1)


cdef inline Py_ssize_t count_features(Job job, Py_ssize_t first, Py_ssize_t n) noexcept nogil:
    """Count those of n columns that come before the first category among them."""
    cdef Py_ssize_t i
    for i in range(n if job.has_levels else 0):
        if job.level_spans[first + i, 0]:
            return i
    return n


cdef void add_category(
    Job job, Py_ssize_t candidate, Py_ssize_t column, const double* codes, Py_ssize_t n_rows,
    double* y_hat,
) noexcept nogil:
    cdef const double* weights = &job.level_weights[candidate, job.level_spans[column, 0] - 1] + 1
    cdef lanes level, last = splat(job.level_spans[column, 1] - 1)
    cdef Py_ssize_t row
    for row in range(0, n_rows, 8):
        # A missing level is NaN, and becomes −1, whose weight is NaN in its turn.
        level = smaller(larger(load(codes + row), splat(-1)), last)
        store(y_hat + row, add_level(load(y_hat + row), weights, level))


cdef void predict_by_panel(
    Job job, Batch batch, Tile* tile, Py_ssize_t candidate, Py_ssize_t n_candidates, Sum* sums
) noexcept nogil:
    """Write these candidates' ŷ or, if their `sums` are given, add their Σ ℓ to those instead."""
    cdef Py_ssize_t j, k, n, first = 0
    cdef double* z
    while True:
        n = load_panel(job, batch, tile, first)
        k = 0
        while k + IN_REGISTERS <= n_candidates and not job.has_levels:
            z = tile.y_hat + k * PITCH if keeps_whole_pack(&job.shape) else tile.y_hat
            if sums and first + n == job.shape.n_features:
                add_panel_for_several(job.w, job.b, tile, candidate + k, first, n, True, z)
                for j in range(IN_REGISTERS):
                    accumulate(&sums[k + j], column_sum(itself, z + j * PITCH, TILE // DEPTH))
            else:
                add_panel_for_several(job.w, job.b, tile, candidate + k, first, n, False, z)
            k += IN_REGISTERS
        while k < n_candidates:
            add_panel_for_one(job, tile, candidate + k, first, n, tile.y_hat + k * PITCH)
            k += 1
        first += n
        if first == job.shape.n_features:
            return


cdef inline void predict_matrix(
    Job job, Batch batch, const floating[:, :] X, Tile* tile
) noexcept nogil:
    cdef Worker* worker = tile.worker
    cdef Py_ssize_t row = tile.first_row, n_rows = tile.n_rows // LANES * LANES, n_tiles
    cdef double* y_hat = tile.y_hat
    cdef const double* w = &job.w[0, 0]
    if batch.order == BY_ROW:
        read_rows(True, job, X, tile, 0, job.shape.n_features, y_hat)
    elif n_rows < TILE or job.shape.n_features <= SWEEP:
        sweep_columns(X, row, n_rows, tile.prefetches, w, job.b, y_hat)
        if n_rows < tile.n_rows:  # The last eight rows overlap the eight before.
            n_rows = tile.n_rows - LANES
            sweep_columns(X, row + n_rows, LANES, False, w, job.b, y_hat + n_rows)
    else:
        # The processor cannot follow many columns at once: read a long stretch of each in turn.
        if not worker.span_start <= row < worker.span_end:
            n_tiles = (min(worker.claimed_end, batch.n_rows) - row) // TILE
            n_rows = TILE * min(n_tiles, <Py_ssize_t>SPAN_TILES)
            sweep_columns(X, row, n_rows, tile.prefetches, w, job.b, tile.span)
            worker.span_start, worker.span_end = row, row + n_rows
        scale(y_hat, tile.span + row - worker.span_start, 1, TILE)


cdef inline bint can_predict_in_place(Job job, Batch batch, const Tile* tile) noexcept nogil:
    return job.shape.n_candidates == 1 and not job.has_levels and (
        batch.order == BY_ROW or (batch.order == BY_COLUMN and tile.n_rows >= LANES)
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
    cdef bint is_loaded = tile.panel_start == 0
    if tile.is_predicted or (can_predict_in_place(job, batch, tile) and not is_loaded):
        predict_in_place(job, batch, tile)
    else:
        predict_by_panel(job, batch, tile, candidate, n_candidates, NULL)
    if not tile.all_live:
        for k in range(n_candidates):
            clear_void(tile, tile.y_hat + k * PITCH, tile.y_hat + k * PITCH)


cdef inline double* y_hat_of(Job job, Batch batch, Tile* tile, Py_ssize_t k) noexcept nogil:
    """Give ŷ for the tile's candidate k. Ask in rising order, as a few are computed together."""
    if k >= tile.y_hat_end:
        tile.y_hat_start = k
        tile.y_hat_end = min(k + n_y_hat_columns(&job.shape), tile.n_candidates)
        predict_tile(job, batch, tile, tile.first_candidate + k, tile.y_hat_end - k)
        if k == 0 and tile.y:
            prefetch_next_tile(tile, tile.y)
    return tile.y_hat + (k - tile.y_hat_start) * PITCH


cdef inline Py_ssize_t add_losses_of_many(
    Job job, Batch batch, Tile* tile, Slot* slot
) noexcept nogil:
    """Add Σ ℓ for as many candidates as can be done without storing ŷ, and say how many."""
    cdef Py_ssize_t n = tile.n_candidates // IN_REGISTERS * IN_REGISTERS
    if n == 0 or tile.n_live < TILE or job.has_levels:
        return 0
    prefetch_next_tile(tile, tile.y)
    predict_by_panel(job, batch, tile, tile.first_candidate, n, sums_of(slot))
    return n

# ŷ = b + Σ wᵢxᵢ for a tile: each lane is one row, and adds its terms in w's order.

cdef inline void add_terms(
    int n_candidates, int depth, const Tile* tile, Py_ssize_t n_columns,
    const double[:, ::view.contiguous] w, const double* b,
    Py_ssize_t candidate, Py_ssize_t first_column, double* y_hat,
) noexcept nogil:
    """Add the loaded panel's terms for a few candidates, `depth` × 8 rows at a time."""
    cdef lanes z[CANDIDATES * DEPTH * 2]
    cdef lanes x[DEPTH * 2]
    cdef Py_ssize_t i, j, k, row = 0, n_rows = tile.n_padded
    while row < n_rows:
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
        for k in range(n_candidates):
            for j in range(depth):
                store(y_hat + k * PITCH + row + j * LANES, z[k * depth + j])
        row += depth * LANES


cdef void predict_by_panel(
    Job job, Batch batch, Tile* tile, Py_ssize_t candidate, Py_ssize_t n_candidates
) noexcept nogil:
    cdef Py_ssize_t k, n, first = 0
    while True:
        n = load_panel(job, batch, tile, first)
        k = 0
        while k + CANDIDATES <= n_candidates:
            add_terms(
                CANDIDATES, DEPTH, tile, n, job.w, job.b, candidate + k, first,
                tile.y_hat + k * PITCH,
            )
            k += CANDIDATES
        while k < n_candidates:
            add_terms(
                1, 2 * DEPTH, tile, n, job.w, job.b, candidate + k, first, tile.y_hat + k * PITCH
            )
            k += 1
        first += n
        if first == job.n_features:
            return


cdef void predict_by_row(
    Job job, const floating[:, :] X, Tile* tile, Py_ssize_t candidate
) noexcept nogil:
    sweep_rows(
        True, X, tile.first_row, tile.n_rows, 0, job.n_features, tile.streams,
        &job.w[candidate, 0], job.b[candidate], tile.y_hat,
    )


cdef void predict_tile(
    Job job, Batch batch, Tile* tile, Py_ssize_t candidate, Py_ssize_t n_candidates
) noexcept nogil:
    """Write ŷ for consecutive candidates to the columns of `tile.y_hat`, with 0 in void rows."""
    cdef Py_ssize_t k
    # One θ uses each value once, so it is not worth storing, unless that is done or is due.
    cdef bint by_row = job.shape.group_size == 1 and tile.panel_start != 0 and job.task != GRADIENT
    if by_row and batch.layout == FLOAT64_ROWS:
        predict_by_row(job, batch.X64, tile, candidate)
    elif by_row and batch.layout == FLOAT32_ROWS:
        predict_by_row(job, batch.X32, tile, candidate)
    else:
        predict_by_panel(job, batch, tile, candidate, n_candidates)
    if not tile.all_live:
        for k in range(n_candidates):
            clear_void(tile, tile.y_hat + k * PITCH, tile.y_hat + k * PITCH)

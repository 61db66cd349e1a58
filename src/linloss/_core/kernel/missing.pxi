# With missing="skip", these functions find the rows of a tile that lack a value.

cdef double screen(Tile* tile, const double* const* columns, Py_ssize_t n) noexcept nogil:
    """Make `live` NaN in the rows that are not finite, and return the largest magnitude."""
    cdef Py_ssize_t step, i, j, row
    cdef lanes x
    cdef lanes live[2]
    cdef lanes peaks[2]
    peaks[0] = peaks[1] = splat(0)
    for step in range(tile.n_padded // (2 * LANES)):
        row = step * 2 * LANES
        for j in range(2):
            live[j] = load(tile.live + row + j * LANES)
        for i in range(n):
            for j in range(2):
                x = load(columns[i] + row + j * LANES)
                live[j] = add(live[j], sub(x, x))
                peaks[j] = larger(absolute(x), peaks[j])
        for j in range(2):
            store(tile.live + row + j * LANES, live[j])
    return largest_lane(larger(peaks[0], peaks[1]))


cdef double screen_suspects(const floating[:, :] X, Tile* tile) noexcept nogil:
    """Screen only the rows whose ŷ is not finite: in any other, every x is."""
    cdef Py_ssize_t row, i
    cdef floating x
    cdef bint has_nan, has_infinity = False
    for row in range(tile.n_rows):
        if not fabs(tile.y_hat[row]) <= DBL_MAX:
            has_nan = False
            for i in range(X.shape[1]):
                x = X[tile.first_row + row, i]
                has_nan |= x != x
                has_infinity |= fabs(x) == INFINITY
            if has_nan:
                tile.live[row] = NAN
    return INFINITY if has_infinity else 0


cdef bint void_missing_rows(Job job, Batch batch, Tile* tile) noexcept nogil:
    """Make void each row with a NaN. Return False on an infinity, which is always an error."""
    cdef Py_ssize_t i, n, first = 0, d = job.shape.n_features
    cdef double magnitude = screen(tile, &tile.s, 1) if tile.weighted else 0
    if tile.y:
        magnitude = max(magnitude, screen(tile, &tile.y, 1))
    if job.task.needs_y_hat and d > SWEEP and can_predict_in_place(job, batch, tile):
        predict_in_place(job, batch, tile)
        if batch.is_float32:
            magnitude = max(magnitude, screen_suspects(batch.X32, tile))
        else:
            magnitude = max(magnitude, screen_suspects(batch.X64, tile))
        first = d
    while first < d:
        n = load_panel(job, batch, tile, first)
        magnitude = max(magnitude, screen(tile, tile.x, n))
        first += n
    for i in range(tile.n_padded // LANES):
        store(tile.live + i * LANES, where_positive(load(tile.live + i * LANES), splat(1)))
    tile.n_live = <Py_ssize_t>column_sum(itself, tile.live, tile.n_padded)
    return magnitude <= DBL_MAX

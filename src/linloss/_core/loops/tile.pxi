# The tile loader: up to TILE rows of any batch, as contiguous float64 columns.
#
# A void row is padding or a skipped row. Its y and its weight are 0, and `clear_void` makes any
# other column 0 there, so that it adds nothing to any sum.

cdef enum:
    STREAMS_FROM = 131072  # Values in a batch past which it is unlikely to sit in a near cache.

cdef struct Tile:
    Py_ssize_t first_row
    Py_ssize_t n_rows
    Py_ssize_t n_padded
    Py_ssize_t n_live
    bint streams
    bint prefetches_x  # Whether computing ŷ asks for the next tile of the panel.
    bint weighted
    const double* y
    const double* s
    double weight  # Σ s
    double heaviest  # The largest weight of the block so far, before scaling.
    Py_ssize_t panel_start  # First column now in `x`, or −1.
    const double* x[PANEL]
    bint is_predicted  # Whether `y_hat` already holds the only θ's ŷ.
    # Scratch columns.
    double* live  # 1, or 0 in a void row.
    bint all_live
    double* y_copy
    double* s_copy
    double* spare
    double* second_spare
    double* span
    double* y_hat
    Worker* worker
    double* columns
    double* scratch_end

cdef enum:
    SPAN_TILES = 8  # Tiles whose ŷ may be computed ahead.
    SINGLE_COLUMNS = 5 + SPAN_TILES


cdef inline Py_ssize_t n_y_hat_columns(const Shape* shape, Py_ssize_t n_features) noexcept nogil:
    """With one panel, candidates are finished a few at a time; with more, all wait for the last."""
    if n_features > PANEL:
        return shape.group_size
    return min(shape.group_size, <Py_ssize_t>CANDIDATES)


cdef Py_ssize_t scratch_size(const Shape* shape, Py_ssize_t n_features) noexcept nogil:
    cdef Py_ssize_t n_columns = max(min(n_features, <Py_ssize_t>PANEL), shape.n_moments)
    return PITCH * (SINGLE_COLUMNS + n_y_hat_columns(shape, n_features) + n_columns)


cdef inline bint is_by_row(Batch batch) noexcept nogil:
    return batch.layout == BY_ROW or batch.layout == BY_ROW_TO_WIDEN


cdef void lay_out_tile(Job job, Batch batch, Worker* worker, Tile* tile) noexcept nogil:
    cdef double* scratch = worker.scratch
    tile.worker = worker
    tile.streams = batch.n_rows * (batch.n_features + 1) > STREAMS_FROM
    tile.prefetches_x = (
        tile.streams and not is_by_row(batch) and job.shape.group_size < CANDIDATES
    )
    tile.weighted = batch.sample_weight.n_segments > 0
    tile.heaviest = 0
    tile.all_live = False
    tile.live = scratch
    tile.y_copy = scratch + PITCH
    tile.s_copy = scratch + 2 * PITCH
    tile.spare = scratch + 3 * PITCH
    tile.second_spare = scratch + 4 * PITCH
    tile.span = scratch + 5 * PITCH
    tile.y_hat = scratch + SINGLE_COLUMNS * PITCH
    tile.columns = tile.y_hat + n_y_hat_columns(&job.shape, job.n_features) * PITCH
    tile.scratch_end = scratch + scratch_size(&job.shape, job.n_features)


cdef inline void prefetch_next_tile(const Tile* tile, const double* values) noexcept nogil:
    """Ask for what follows a column that was read in place. Spread such calls through the work."""
    if tile.streams and not tile.live <= values < tile.scratch_end:
        prefetch_bytes(<size_t>values + TILE * 8, TILE * 8)


cdef void copy_tile_of(
    const Segment* segment, Py_ssize_t index, const Tile* tile, double* target
) noexcept nogil:
    cdef Py_ssize_t i, row = tile.first_row
    cdef const char* values = address_in(segment, row, index)
    cdef size_t following = <size_t>values + TILE * segment.stride
    cdef bint is_whole = segment.is_plain and row + TILE <= segment.end_row
    if is_whole and segment.kind == KIND_FLOAT64:
        for i in range(TILE // LANES):
            prefetch(following + i * LINE)
            store(target + i * LANES, load(<const double*>values + i * LANES))
    elif is_whole and segment.kind == KIND_FLOAT32:
        for i in range(TILE // LANES):
            if i % 2 == 0:
                prefetch(following + TILE * 4 + i // 2 * LINE)
            store(target + i * LANES, load_float32(<const float*>values + i * LANES))
    else:
        if tile.streams and 0 < segment.stride < LINE:
            prefetch_bytes(following, TILE * segment.stride)
        copy_column(segment, index, row, row + tile.n_rows, target)
        fill(target + tile.n_rows, 0, tile.n_padded - tile.n_rows)


cdef inline const double* load_column(
    Batch batch, const Tile* tile, Column column, Py_ssize_t index, bint copies, double* target
) noexcept nogil:
    """Point at the tile's values where they lie, if they need no change, else at a copy."""
    cdef const Segment* segment = segment_at(batch, column, tile.first_row)
    if segment.is_plain and segment.kind == KIND_FLOAT64 and not copies:
        if tile.first_row + TILE <= segment.end_row:
            return <const double*>address_in(segment, tile.first_row, index)
    copy_tile_of(segment, index, tile, target)
    return target


cdef void load_columns(
    Batch batch, Tile* tile, Py_ssize_t first, Py_ssize_t n, bint copies, double* target
) noexcept nogil:
    """Point `tile.x` at n ≤ PANEL features. Copies go to `target`, PITCH apart."""
    cdef Py_ssize_t i
    cdef double* column
    if batch.layout == BY_ROW and not batch.is_float32:
        read_rows(
            False, batch.X64, tile.first_row, tile.n_rows, first, n, tile.streams, NULL, 0, target
        )
    elif batch.layout == BY_ROW:
        read_rows(
            False, batch.X32, tile.first_row, tile.n_rows, first, n, tile.streams, NULL, 0, target
        )
    elif batch.layout == BY_ROW_TO_WIDEN:
        widen_rows(batch.segments, tile.first_row, tile.n_rows, first, n, tile.streams, target)
    for i in range(n):
        column = target + i * PITCH
        if is_by_row(batch):
            fill(column + tile.n_rows, 0, tile.n_padded - tile.n_rows)
            tile.x[i] = column
        elif batch.columns:
            tile.x[i] = load_column(batch, tile, batch.columns[first + i], 0, copies, column)
        else:
            tile.x[i] = load_column(batch, tile, batch.matrix, first + i, copies, column)
    tile.panel_start = -1


cdef inline Py_ssize_t panel_width(Job job, Batch batch) noexcept nogil:
    return SWEEP if job.shape.group_size == 1 and not is_by_row(batch) else PANEL


cdef inline Py_ssize_t load_panel(
    Job job, Batch batch, Tile* tile, Py_ssize_t first
) noexcept nogil:
    """Point `tile.x` at the features from `first` on, and say how many."""
    cdef Py_ssize_t n = min(panel_width(job, batch), job.n_features - first)
    if tile.panel_start != first:
        # Columns that several candidates read are worth an aligned copy.
        load_columns(batch, tile, first, n, job.shape.group_size >= CANDIDATES, tile.columns)
        tile.panel_start = first
    return n


cdef const double* clear_void(
    const Tile* tile, const double* values, double* target
) noexcept nogil:
    cdef Py_ssize_t i
    if tile.all_live:
        return values
    for i in range(tile.n_padded // LANES):
        store(
            target + i * LANES,
            where_positive(load(tile.live + i * LANES), load(values + i * LANES)),
        )
    return target

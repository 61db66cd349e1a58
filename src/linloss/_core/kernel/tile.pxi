# A tile presents up to TILE rows of any batch as contiguous float64 columns.
#
# A void row is padding or a skipped row. Its y and its weight are 0, and `clear_void` makes any
# other column 0 there, so that it adds nothing to any sum.

cdef struct Tile:
    Py_ssize_t first_row
    Py_ssize_t n_rows
    Py_ssize_t n_padded  # The rows and their padding.
    Py_ssize_t n_live  # The rows that are not void.
    Py_ssize_t first_candidate  # The pack of candidates that the tile is loaded for.
    Py_ssize_t n_candidates
    bint prefetches  # Whether the batch comes from main memory, so that prefetching pays.
    bint prefetches_x  # Whether computing ŷ asks for the next tile of the panel.
    bint weighted
    bint all_live
    Worker* worker
    const double* y
    const double* s
    double weight  # Σ s
    double heaviest  # The largest weight of the block so far, before scaling.
    Py_ssize_t panel_start  # First column now in `x`, or −1.
    const double* x[PANEL]
    bint is_predicted  # Whether `y_hat` already holds the only θ's ŷ.
    Py_ssize_t y_hat_start, y_hat_end  # The candidates whose ŷ is in the columns of `y_hat`.
    # The rest are scratch columns.
    double* live  # 1, or 0 in a void row.
    double* y_copy
    double* s_copy
    double* spare
    double* second_spare
    double* span
    double* y_hat
    double* columns
    double* scratch_end

cdef enum:
    SINGLE_COLUMNS = 5 + SPAN_TILES  # The scratch columns that come before `y_hat`.


cdef inline Py_ssize_t panel_width(const Shape* shape, Batch batch) noexcept nogil:
    """A lone candidate reads columns where they lie, and the processor can follow only a few."""
    return SWEEP if shape.pack_size == 1 and not is_by_row(batch) else PANEL


cdef inline bint keeps_whole_pack(const Shape* shape) noexcept nogil:
    """Whether every candidate's unfinished ŷ must be kept while the next panel is loaded."""
    return shape.pack_size == 1 or shape.n_features > PANEL


cdef inline Py_ssize_t n_y_hat_columns(const Shape* shape) noexcept nogil:
    if keeps_whole_pack(shape):
        return shape.pack_size
    return min(shape.pack_size, <Py_ssize_t>IN_REGISTERS)


cdef Py_ssize_t scratch_size(const Shape* shape) noexcept nogil:
    cdef Py_ssize_t n_columns = max(min(shape.n_features, <Py_ssize_t>PANEL), shape.n_held)
    return PITCH * (SINGLE_COLUMNS + n_y_hat_columns(shape) + n_columns)


cdef inline Sum* sums_of_candidate(Job job, const Slot* slot, Py_ssize_t k) noexcept nogil:
    return sums_of(slot) + k * job.shape.sums_per_candidate


cdef inline bint is_by_row(Batch batch) noexcept nogil:
    return batch.order == BY_ROW or batch.order == BY_ROW_TO_WIDEN


cdef void lay_out_tile(
    Job job, Batch batch, Worker* worker, Py_ssize_t pack, Tile* tile
) noexcept nogil:
    cdef double* scratch = worker.scratch
    tile.worker = worker
    tile.first_candidate = pack * job.shape.pack_size
    tile.n_candidates = min(job.shape.pack_size, job.shape.n_candidates - tile.first_candidate)
    tile.prefetches = batch.n_rows * (batch.n_features + 1) > PREFETCH_FROM
    tile.prefetches_x = (
        tile.prefetches and not is_by_row(batch) and job.shape.pack_size < IN_REGISTERS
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
    tile.columns = tile.y_hat + n_y_hat_columns(&job.shape) * PITCH
    tile.scratch_end = scratch + scratch_size(&job.shape)


cdef inline void prefetch_next_tile(const Tile* tile, const double* values) noexcept nogil:
    """Ask for what follows a column that was read in place. Spread such calls through the work."""
    if tile.prefetches and not tile.live <= values < tile.scratch_end:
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
        if tile.prefetches and 0 < segment.stride < LINE:
            prefetch_bytes(following, TILE * segment.stride)
        copy_column(segment, index, row, row + tile.n_rows, target)
        fill(target + tile.n_rows, 0, tile.n_padded - tile.n_rows)


cdef inline const double* load_column(
    Batch batch, const Tile* tile, SegmentRange column, Py_ssize_t index, bint copies,
    double* target,
) noexcept nogil:
    """Point at the tile's values where they lie, if they need no change, else at a copy."""
    cdef const Segment* segment = segment_at(batch, column, tile.first_row)
    if segment.is_plain and segment.kind == KIND_FLOAT64 and not copies:
        if tile.first_row + TILE <= segment.end_row:
            return <const double*>address_in(segment, tile.first_row, index)
    copy_tile_of(segment, index, tile, target)
    return target


cdef void load_columns(
    Job job, Batch batch, Tile* tile, Py_ssize_t first, Py_ssize_t n, bint copies, double* target
) noexcept nogil:
    """Point `tile.x` at n ≤ PANEL features. Copies go to `target`, PITCH apart."""
    cdef Py_ssize_t i
    cdef double* column
    if batch.order == BY_ROW and not batch.is_float32:
        read_rows(False, job, batch.X64, tile, first, n, target)
    elif batch.order == BY_ROW:
        read_rows(False, job, batch.X32, tile, first, n, target)
    elif batch.order == BY_ROW_TO_WIDEN:
        widen_rows(batch.segments, tile.first_row, tile.n_rows, first, n, tile.prefetches, target)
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


cdef inline Py_ssize_t load_panel(
    Job job, Batch batch, Tile* tile, Py_ssize_t first
) noexcept nogil:
    """Point `tile.x` at the features from `first` on, and say how many."""
    cdef Py_ssize_t n = min(panel_width(&job.shape, batch), job.shape.n_features - first)
    if tile.panel_start != first:
        # Columns that several candidates read are worth an aligned copy.
        load_columns(job, batch, tile, first, n, job.shape.pack_size >= IN_REGISTERS, tile.columns)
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

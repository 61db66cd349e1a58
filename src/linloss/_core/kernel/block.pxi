# A block is a fixed run of tiles with totals of its own, whichever thread takes it.

# A task's work on a tile: it adds to the slot, for the candidates of the tile.
ctypedef void (*OnTile)(Job, Batch, Tile*, Slot*) noexcept nogil

cdef enum:
    EFFORT_BETWEEN_CHECKS = 262144


cdef void open_tile(
    Job job, Batch batch, Tile* tile, Py_ssize_t first_row, bint screens, Slot* slot
) noexcept nogil:
    """Load y and the weights, find the void rows, and count. A bad value makes Σ s NaN."""
    cdef bint sound = True
    cdef Extremes weights = Extremes(1, 1)
    tile.first_row = first_row
    tile.n_rows = tile.n_live = min(<Py_ssize_t>TILE, batch.n_rows - first_row)
    tile.n_padded = (tile.n_rows + STRIP - 1) // STRIP * STRIP
    tile.panel_start, tile.is_predicted, tile.y_hat_end = -1, False, 0
    if not tile.all_live or tile.n_rows < TILE:
        fill(tile.live, 1, tile.n_rows)
        fill(tile.live + tile.n_rows, 0, tile.n_padded - tile.n_rows)
    tile.y, tile.s = NULL, tile.live
    if batch.y.n_segments:
        tile.y = load_column(batch, tile, batch.y, 0, False, tile.y_copy)
    if tile.weighted:
        tile.s = load_column(batch, tile, batch.sample_weight, 0, False, tile.s_copy)
        prefetch_next_tile(tile, tile.s)
        weights = extremes(tile.s, tile.n_padded)
        sound = weights.least >= 0
    if screens:
        sound &= void_missing_rows(job, batch, tile)
    tile.all_live = tile.n_live == tile.n_padded
    if tile.y and tile.n_live < tile.n_rows:
        tile.y = clear_void(tile, tile.y, tile.y_copy)

    slot.n_rows += tile.n_rows
    slot.n_missing += tile.n_rows - tile.n_live
    if tile.weighted:
        if tile.n_live < tile.n_rows:
            tile.s = clear_void(tile, tile.s, tile.s_copy)
            weights = extremes(tile.s, tile.n_padded)
        tile.heaviest = max(tile.heaviest, weights.greatest)
        if weights.least > 0:
            slot.n_used += tile.n_live
        else:
            slot.n_used += column_sum(one_if_positive, tile.s, tile.n_padded)
        if slot.weight_exponent:
            scale(tile.s_copy, tile.s, ldexp(1, -<int>slot.weight_exponent), tile.n_padded)
            tile.s = tile.s_copy
        tile.weight = column_sum(itself, tile.s, tile.n_padded)
    else:
        slot.n_used += tile.n_live
        tile.weight = tile.n_live
    if not sound:
        tile.weight = NAN


cdef bint sweep_block(
    Job job, Batch batch, Worker* worker, Tile* tile, Py_ssize_t block, Py_ssize_t pack,
    int weight_exponent, Slot* slot,
) noexcept nogil:
    cdef const Shape* shape = &job.shape
    cdef Py_ssize_t row = block * job.block_rows
    cdef Py_ssize_t end = min(row + job.block_rows, batch.n_rows)
    memset(slot, 0, job.shape.slot_bytes)
    slot.weight_exponent = weight_exponent
    lay_out_tile(job, batch, worker, pack, tile)
    while row < end:
        open_tile(job, batch, tile, row, worker.expects_missing, slot)
        (<OnTile>job.task.on_tile)(job, batch, tile, slot)
        accumulate(&slot.weight, tile.weight)
        row += TILE
        worker.effort += TILE * (shape.n_features + 1) * (shape.pack_size + shape.n_held)
        if worker.effort > EFFORT_BETWEEN_CHECKS:
            worker.effort = 0
            if not worker.keep_going(worker):
                return False
    return True


cdef void run_block(
    Job job, Batch batch, Worker* worker, Py_ssize_t block, Py_ssize_t pack, Slot* slot
) noexcept nogil:
    """Fill the slot with the totals of a block.

    Looking for missing values would slow clean data down, so the first try does not. A NaN then
    shows in the totals, and the block, which is still in cache, is done again without those rows.
    """
    cdef Tile tile
    cdef int weight_exponent = 0
    while sweep_block(job, batch, worker, &tile, block, pack, weight_exponent, slot):
        if job.skip and not worker.expects_missing and not is_finite(&job.shape, slot):
            worker.expects_missing = True
        elif not weight_exponent and (0 < tile.heaviest < 1e-12 or 1e12 < tile.heaviest < INFINITY):
            # Weights are relative: a power of two brings them into range and changes no digit.
            weight_exponent = safe_exponent(tile.heaviest)
        else:
            worker.expects_missing = slot.n_missing > 0
            return
